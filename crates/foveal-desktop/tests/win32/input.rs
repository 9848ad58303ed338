//! Points and keys as `SendInput` takes them, when it must not be used, and which keys say stop.

use foveal_core::error::{Code, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::Chord;
use foveal_desktop::screen::Signal;
use foveal_desktop::windows::coordinates::{absolute, on_screen, pixel_for};
use foveal_desktop::windows::denial::{Login, Rights, check_rights};
use foveal_desktop::windows::events::{OWN_INPUT, stop_signal};
use foveal_desktop::windows::strokes::{Stroke, Symbol, of_chord, of_text};

/// The second lies to the left of the first, and reaches higher.
const MONITORS: [Rect; 2] = [Rect::new(0.0, 0.0, 1920.0, 1080.0), Rect::new(-3840.0, -600.0, 3840.0, 2160.0)];

#[test]
fn every_pixel_of_a_screen_that_begins_below_zero_survives_the_trip_through_65536_steps() {
    let screen = Rect::around(MONITORS).unwrap();
    for x in -3840..1920 {
        let y = (x + 3840) % 2160 - 600;
        let [across, down] = absolute(Point { x: x.into(), y: y.into() }, screen);
        assert_eq!([across * 5760 / 65536 - 3840, down * 2160 / 65536 - 600], [x, y]);
    }
}

#[test]
fn a_point_comes_to_its_own_pixel_or_to_the_nearest_on_a_monitor() {
    let pixel = |x, y| pixel_for(Point { x, y }, &MONITORS).shown();
    assert_eq!(pixel(-0.5, -0.5), [-1.0, -1.0]);
    assert_eq!(pixel(1000.0, -20.0), [1000.0, 0.0]);
    assert_eq!(pixel(1920.0, 1080.0), [1919.0, 1079.0]);
}

#[test]
fn a_row_of_a_program_that_windows_stretches_is_stretched_too() {
    let (row, client) = (Rect::new(0.0, 20.0, 100.0, 20.0), Rect::new(-900.0, -300.0, 150.0, 600.0));
    assert_eq!(on_screen(row, client, 1.5), Rect::new(-900.0, -270.0, 150.0, 30.0));
}

/// What goes down, in order. All of it must come up again.
fn downs(strokes: &[Stroke]) -> Vec<u16> {
    let count = |code, is_down| strokes.iter().filter(|&&it| it == Stroke { code, is_down }).count();
    assert!(strokes.iter().all(|it| count(it.code, true) == count(it.code, false)));
    assert!(!strokes.last().unwrap().is_down);
    let number = |it: &Stroke| match it.code {
        Symbol::Key { virtual_key: number, .. } | Symbol::Unit(number) => number,
    };
    strokes.iter().filter(|it| it.is_down).map(number).collect()
}

#[test]
fn a_chord_takes_the_keys_of_the_layout_and_lets_go_of_all() {
    // German: "/" is Shift+7, and "@" is AltGr+Q. It stands for a Cyrillic one in lacking "s".
    let scan = |unit: u16| match char::from_u32(unit.into()) {
        Some('/') => 0x137,
        Some('@') => 0x651,
        _ => -1,
    };
    let keys = |chord| -> Result<_> { Ok(downs(&of_chord(&Chord::parse_all(chord)?[0], scan)?)) };
    assert_eq!(keys("Ctrl+/").unwrap(), [0xa2, 0xa0, 0x37]);
    assert_eq!(keys("Ctrl+@").unwrap(), [0xa2, 0xa4, 0x51]);
    assert_eq!(keys("Ctrl+S").unwrap(), [0xa2, 0x53]);
    assert_eq!(keys("Meta+F12").unwrap(), [0x5b, 0x7b]);
    assert_eq!(keys("é").unwrap(), [0xe9]);
    assert_eq!(keys("Ctrl+é").unwrap_err().code, Code::Unsupported);
    let arrow = of_chord(&Chord::parse_all("ArrowLeft").unwrap()[0], scan).unwrap()[0].code;
    assert_eq!(arrow, Symbol::Key { virtual_key: 0x25, is_extended: true });
}

#[test]
fn text_goes_by_real_keys_in_batches_that_end_where_the_focus_may_move() {
    let key_for =
        |it: char| it.is_ascii_alphabetic().then(|| (it.to_ascii_uppercase() as u16, it.is_uppercase()));
    let batches = of_text(&format!("aB\r\n{}🙂é", "b".repeat(15)), key_for).unwrap();
    assert_eq!(batches.iter().map(|it| it.0).collect::<Vec<_>>(), [3, 16, 1]);
    assert_eq!(downs(&batches[0].1), [0x41, 0xa0, 0x42, 0x0d]);
    assert_eq!(downs(&batches[1].1)[15..], [0xd83d, 0xde42]);
    assert_eq!(of_text("a\u{1b}", key_for).unwrap_err().code, Code::BadInput);
}

#[test]
fn a_locked_screen_a_secure_desktop_and_an_elevated_window_are_denied_with_the_reason() {
    let open =
        Login { own_desktop: "Default".into(), input_desktop: Some("default".into()), ..Login::default() };
    let rights = |own, theirs| check_rights(own, theirs, || "regedit.exe".into());
    assert!(open.check().is_ok() && rights(0x3000, Rights::Level(0x3000)).is_ok());
    assert!(rights(0x2000, Rights::Hidden { refuses_messages: false }).is_ok());
    for (outcome, reason) in [
        (Login { is_locked: true, ..open.clone() }.check(), "locked"),
        (Login { is_disconnected: true, ..open.clone() }.check(), "disconnected"),
        (Login { input_desktop: None, ..open.clone() }.check(), "UAC"),
        (Login { input_desktop: Some("Screen-saver".into()), ..open.clone() }.check(), "Screen-saver"),
        (rights(0x2000, Rights::Level(0x3000)), "administrator"),
        (rights(0x3000, Rights::Level(0x4000)), "the system"),
        (rights(0x2000, Rights::Hidden { refuses_messages: true }), "regedit.exe"),
    ] {
        let error = outcome.unwrap_err();
        assert!(error.code == Code::Denied && error.message.contains(reason), "{error:?}");
    }
}

#[test]
fn only_the_users_own_pause_or_ctrl_alt_escape_says_stop() {
    assert_eq!(stop_signal(0x13, 0, false), Some(Signal::Key("Pause")));
    assert_eq!(stop_signal(0x1b, 0, true), Some(Signal::Key("Ctrl+Alt+Escape")));
    assert_eq!([stop_signal(0x1b, 0, false), stop_signal(0x1b, OWN_INPUT, true)], [None, None]);
}
