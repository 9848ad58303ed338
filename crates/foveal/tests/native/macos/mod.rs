//! The desktop of a real Mac. They need `swiftc`, and the Accessibility and Screen Recording permissions.

use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::harness::{Session, eventually, picture};

const TEXT: &str = "Grüße, 世界 😀";

/// There is one pointer and one keyboard.
static SCREEN: Mutex<()> = Mutex::new(());

struct Desk {
    session: Session,
    _screen: MutexGuard<'static, ()>,
}

impl Desk {
    /// A missing permission fails here, with doctor's words on how to give it.
    fn new() -> Self {
        let desk =
            Self { _screen: SCREEN.lock().unwrap_or_else(PoisonError::into_inner), session: Session::new() };
        desk.session.ok("doctor --desktop");
        desk
    }

    fn with_twins() -> Self {
        let desk = Self::new();
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/native/macos/twins.swift");
        let built = Command::new("swiftc").arg(source).arg("-o").arg(desk.session.path("twins")).status();
        assert!(built.expect("swiftc is needed: `xcode-select --install`").success());
        std::fs::write(desk.session.path("seen.log"), "").unwrap();
        desk.session.ok("launch -- ./twins");
        desk.session.ok("wait --text Patch");
        desk
    }

    #[track_caller]
    fn saw(&self, lines: &[&str]) {
        let seen = || std::fs::read_to_string(self.session.path("seen.log")).unwrap();
        eventually("the program has told of it all", || seen().lines().count() >= lines.len());
        assert_eq!(seen().lines().collect::<Vec<_>>(), lines);
    }
}

#[test]
fn doctor_shows_both_permissions() {
    let checks = Desk::new().session.ok("doctor --desktop")["checks"].to_string();
    for permission in ["Screen Recording permission", "Accessibility permission"] {
        assert!(checks.contains(permission), "{checks}");
    }
}

#[test]
fn a_sheet_takes_the_names_of_its_twins_and_unicode_arrives() {
    let desk = Desk::with_twins();
    let session = &desk.session;
    for opening in ["menu 'File > Save As'", "press Mod+S"] {
        session.ok(opening);
        session.ok("wait --roles sheet");
        let typed = session.ok(&format!("type --target Name --text '{TEXT}'"));
        assert!(typed["auto_scoped"].as_str().unwrap().starts_with("sheet"), "{typed}");
        session.ok("click --text Save");
        session.ok("wait --roles sheet --gone");
    }
    session.ok("action --text Save");
    let in_the_sheet = format!("sheet save {TEXT}");
    desk.saw(&[&in_the_sheet, &in_the_sheet, "main save "]);
}

#[test]
fn a_point_in_a_picture_is_clicked_where_it_was_seen() {
    let desk = Desk::with_twins();
    let shot = picture(&desk.session.ok("screenshot"));
    let red = shot.enumerate_pixels().filter(|(.., it)| it[0] > 240 && it[1] < 24 && it[2] < 24);
    let (x, y, _) = red.last().expect("the red patch is not in the picture");
    desk.session.ok(&format!("click --space image --x {} --y {} --double", x - 8, y - 8));
    desk.saw(&["patch right 1", "patch right 2"]);
}

#[test]
fn the_whole_screen_is_pictured_with_no_session_open() {
    let desk = Desk::new();
    let reply = desk.session.ok("screenshot --desktop");
    let (shot, main) = (picture(&reply), &desk.session.ok("list --desktop")["monitors"][0]);
    assert!(u64::from(shot.width()) >= main[2].as_u64().unwrap(), "{reply}");
    assert!(shot.pixels().any(|it| it != shot.get_pixel(0, 0)), "the picture is blank");
}

#[test]
fn two_sessions_take_pictures_by_turns() {
    let (desk, other) = (Desk::new(), Session::new());
    for session in [&desk.session, &other, &desk.session] {
        assert!(picture(&session.ok("screenshot --desktop")).width() > 0);
    }
}

#[test]
fn the_clipboard_is_the_system_s() {
    let desk = Desk::new();
    desk.session.ok(&format!("clipboard --desktop --set '{TEXT}'"));
    let pasted = Command::new("pbpaste").env("LC_ALL", "en_US.UTF-8").output().unwrap().stdout;
    assert_eq!(String::from_utf8_lossy(&pasted), TEXT);
    assert_eq!(desk.session.ok("clipboard --desktop")["text"], TEXT);
}
