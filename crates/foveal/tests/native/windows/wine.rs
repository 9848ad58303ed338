//! Programs that come with Wine, and were not written for these tests.

use std::process::Command;

use super::Desk;
use crate::harness::eventually;

#[test]
fn the_doctor_finds_nothing_missing_and_the_tour_saves_its_note() {
    let desk = Desk::empty();
    assert!(desk.ok("doctor --desktop").to_string().contains("each monitor's own pixels"));
    let tour = desk.command("demo --desktop --out tour").output().unwrap();
    assert!(tour.status.success(), "{}", String::from_utf8_lossy(&tour.stdout));
    assert!(std::fs::read_to_string(desk.path("tour/note.txt")).unwrap().ends_with("café, 寿司 or 🌮?"));
}

#[test]
fn notepad_saves_what_was_typed_through_its_dialog() {
    let desk = Desk::empty();
    desk.ok("launch -- notepad");
    let typed = desk.ok("type --text 'Crème\n日本語 🙂'");
    assert!(typed["target"]["d"].is_null(), "the status bar is no label: {typed}");
    assert!(desk.fails("menu 'File > Save'", "not_found")["hint"].as_str().unwrap().contains("press Alt+F"));
    desk.ok("press Ctrl+S");
    // The dialog opens in the folder that it was last used in.
    desk.ok(&format!("type --target 'File name' --text '{}'", desk.path("lunch.txt").display()));
    desk.ok("select --target Encoding --option 'Unicode (UTF-8)'");
    assert!(desk.ok("click --text Save")["auto_scoped"].as_str().unwrap().starts_with("dialog"));
    eventually("Notepad has saved", || desk.ok("read")["title"] == "lunch.txt - Notepad");
    assert_eq!(std::fs::read_to_string(desk.path("lunch.txt")).unwrap(), "\u{feff}Crème\r\n日本語 🙂");
}

#[test]
fn regedit_changes_a_value_that_is_found_through_its_tree_and_list() {
    let desk = Desk::empty();
    let reg = |words: &str| Command::new("reg").args(words.split(' ')).output().unwrap().stdout;
    reg(r"add HKCU\Software\Foveal /v Meal /d breakfast /f");
    // It would open where it was last closed.
    reg(r"delete HKCU\Software\Microsoft\Windows\CurrentVersion\Applets\Regedit /f");
    desk.ok("launch -- regedit");
    desk.ok("action --text HKEY_CURRENT_USER --action expand");
    desk.ok("click --text Software --double");
    desk.ok("click --text Foveal");
    desk.ok("click --text Meal --double");
    desk.ok("type --target 'Value data' --text lunch");
    desk.ok("click --text OK");
    assert!(String::from_utf8_lossy(&reg(r"query HKCU\Software\Foveal")).contains("lunch"));
}

#[test]
fn winecfg_shows_each_tabs_controls_and_takes_a_choice() {
    let desk = Desk::empty();
    desk.ok("launch -- winecfg");
    desk.ok("click --text Graphics");
    desk.fails("type --target 'Desktop size' --text 640 --timeout 3", "disabled");
    desk.ok("action --text Applications");
    desk.ok("assert --text 'Desktop size' --gone");
    desk.ok("select --target 'Windows Version' --option 'Windows 8.1'");
    // The program allows that only once it has heard of a change.
    desk.ok("assert --text Apply --enabled");
}
