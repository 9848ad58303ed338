//! `launch`: when it returns, what it refuses, and that nothing outlives the session.

use std::process::Command;

use super::desk::{Desk, fixture, is_running};
use crate::harness::{Outcome, Session, eventually, signal};

/// It leaves behind a process that is in no group of foveal's, and that ignores a request to end.
const UNRULY: &str =
    r#"sh -c "(setsid sh -c 'trap \"\" TERM; exec sleep 600' &) ; sleep 0.3; zenity --info""#;

/// The processes on the virtual desktop, which all have its key's path among their variables.
fn on_the_desktop(desk: &Desk) -> Vec<i64> {
    let mark = format!("XAUTHORITY={}", desk.launched["xauthority"].as_str().unwrap());
    let ids = std::fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let has_mark = |id: &i64| {
        std::fs::read(format!("/proc/{id}/environ"))
            .is_ok_and(|it| String::from_utf8_lossy(&it).contains(&mark))
    };
    ids.filter(has_mark).collect()
}

#[test]
fn close_ends_the_desktop_and_all_that_was_started_on_it() {
    let desk = Desk::with(UNRULY);
    assert_eq!(desk.launched["app"], "zenity", "the window is a child's");
    let started = on_the_desktop(&desk);
    assert!(started.len() > 8, "{started:?}");
    desk.ok("close");
    assert_eq!(started.into_iter().filter(|&id| is_running(id)).collect::<Vec<_>>(), [0; 0]);
    assert!(!std::path::Path::new(desk.launched["xauthority"].as_str().unwrap()).exists());
}

#[test]
fn a_killed_daemon_takes_them_with_it() {
    let desk = Desk::with(UNRULY);
    let daemon = desk.processes().into_iter().find(|(_, line)| line.contains(" daemon ")).unwrap().0;
    signal("KILL", daemon);
    eventually("all have ended", || on_the_desktop(&desk).is_empty());
    desk.fails("read", "no_surface");
    assert_eq!(desk.run("launch --virtual -- zenity --info").status, 0);
}

#[test]
fn a_command_for_a_browser_says_that_the_desktops_session_has_none() {
    let refusal = Desk::with("zenity --info").fails("cookies", "no_surface");
    assert_eq!(refusal["message"], "no browser is open in the session test");
}

#[test]
fn a_virtual_desktop_admits_only_those_who_have_its_key() {
    let desk = Desk::with("zenity --info");
    let mut stranger = Command::new("xdotool");
    stranger.arg("getmouselocation").envs(desk.address()).env("XAUTHORITY", "/dev/null");
    assert_ne!(Outcome::of(&mut stranger).status, 0);
}

#[test]
fn commands_follow_a_script_from_one_window_to_its_next() {
    let desk =
        Desk::with(r#"sh -c 'zenity --question && zenity --entry --text "$0" > answer.txt' 'a $b; c'"#);
    desk.ok("click --text Yes");
    desk.ok("wait --text 'a $b; c' --desktop");
    desk.ok("type --text next --key Enter");
    eventually("the second one answers", || desk.file("answer.txt") == "next\n");
}

#[test]
fn a_program_that_hands_over_to_its_running_self_is_found() {
    let desk = Desk::with("mousepad");
    assert_eq!(desk.launch("mousepad --opening-mode=window second.txt"), desk.pid());
    assert_eq!(desk.ok("list")["apps"][0]["windows"].as_array().unwrap().len(), 2);
    desk.ok("type --text second");
    desk.ok("menu 'File > Save'");
    eventually("the window in front is saved", || desk.file("second.txt") == "second");
}

#[test]
fn a_window_that_is_shown_empty_is_reported_with_what_it_then_gets() {
    let desk = Desk::with(&fixture("gtk3_empty_at_first"));
    assert!(desk.launched.to_string().contains("Continue"), "{}", desk.launched);
}

#[test]
fn a_program_that_shows_no_window_says_why() {
    let session = Session::with_own_browser();
    let refusal = |line: &str| session.run(&format!("launch --format json {line}")).json()["error"].clone();
    assert_eq!(refusal("--virtual -- no-such-program")["code"], "not_found");
    assert_eq!(refusal("-- true")["code"], "unavailable");
    assert_eq!(refusal("--virtual --viewport 9x9 -- true")["code"], "bad_input");
    eventually("no daemon is left", || session.processes().is_empty());

    let failed = refusal("--virtual -- sh -c 'echo no such file >&2; exit 3'");
    assert_eq!(failed["message"], r#""sh" ended with status 3 and showed no window: "no such file""#);
    let slow = refusal("--timeout 0.5 -- sleep 600");
    assert_eq!((&slow["code"], &slow["acted"]), (&"timeout".into(), &"yes".into()));

    let bare = Session::with_own_browser();
    for line in ["launch --format json --virtual -- /bin/true", "doctor --desktop --format json"] {
        let error = Outcome::of(bare.command(line).env("PATH", "/nowhere")).json()["error"].clone();
        assert!(
            error["code"] == "unavailable" && error["hint"].as_str().unwrap().contains("xvfb"),
            "{error}"
        );
    }
}

#[test]
fn a_browser_and_a_desktop_share_a_session() {
    let desk = Desk::with("zenity --info --title Native");
    desk.show("<title>Page</title>");
    assert_eq!(desk.ok("read")["title"], "Page");
    let listed = desk.ok("list");
    assert_eq!((&listed["tabs"][0]["title"], &listed["apps"][0]["name"]), (&"Page".into(), &"zenity".into()));
    desk.ok("focus --app zenity");
    assert_eq!(desk.ok("read")["title"], "Native");
    desk.ok(&format!("tab {}", listed["tabs"][0]["id"]));
    assert_eq!(desk.ok("read")["title"], "Page");
}

#[test]
fn a_stranger_s_window_is_not_taken_for_the_program_s() {
    let desk =
        Desk::with(r#"xterm -e sh -c 'while :; do printf "\033]0;%s\007" $(date +%N); sleep 0.1; done'"#);
    assert_eq!(desk.run("launch --format json -- true").json()["error"]["code"], "gone");
}
