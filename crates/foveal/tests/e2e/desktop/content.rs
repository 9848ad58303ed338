//! What is inside an application's documents, lists and terminals. `scripts/test-apps` has the heavy applications.

use serde_json::json;

use super::desk::{Desk, fixture};
use crate::harness::eventually;

#[test]
fn a_terminal_gives_its_newest_lines_and_all_of_its_scrollback() {
    let desk = Desk::with(&fixture("gtk3_terminal"));
    desk.ok("type --target Terminal --text 'seq -f line%g 100; echo ERROR-$((40+2))' --key Enter");
    assert_eq!(desk.ok("wait --text ERROR-42")["target"]["t"], "ERROR-42");
    let shown = desk.run("read --format text").text;
    assert!(shown.contains("line100") && !shown.contains("line50"), "{shown}");
    let whole = desk.ok("markdown")["markdown"].as_str().unwrap().to_owned();
    let numbers = whole.lines().filter_map(|line| line.strip_prefix("line")?.parse::<u32>().ok());
    assert!(numbers.eq(1..=100), "{whole}");
    assert_eq!(desk.ok("assert --text line50 --gone")["verified"], false);
    desk.ok("scroll up");
    desk.ok("assert --text line70");
}

#[test]
fn words_are_selected_and_pasted_over_and_the_clipboard_is_put_back() {
    let desk = Desk::with(
        "sh -c 'printf \"é😀 one two\\nthree\" > note.txt; exec mousepad --disable-server note.txt'",
    );
    desk.ok("clipboard --set mine");
    assert_eq!(desk.ok("select-text --text two")["selection"], "two");
    desk.ok("type --paste --text 'teh (2)'");
    assert_eq!(desk.ok("clipboard")["text"], "mine");
    desk.ok("click --text three --double");
    desk.ok("type --text 3");
    assert!(desk.ok("markdown")["markdown"].as_str().unwrap().contains("one teh (2)\n3"));
    desk.ok("press Ctrl+S");
    eventually("it is saved", || desk.file("note.txt").trim_end() == "é😀 one teh (2)\n3");
}

#[test]
fn a_list_of_files_is_a_table_whose_rows_have_a_context_menu() {
    let desk = Desk::with(&fixture("gtk3_files"));
    let table = desk.ok("table");
    assert_eq!(table["columns"], json!(["Name", "Size"]));
    assert_eq!(table["rows"], json!([["alpha.txt", "6 bytes"], ["=delta.txt", "9 bytes"]]));
    desk.ok("table --out files.csv");
    assert_eq!(desk.file("files.csv"), "Name,Size\nalpha.txt,6 bytes\n'=delta.txt,9 bytes\n");
    desk.fails("find --text delta.txt --roles chk", "not_found");
    desk.ok("menu Rename --on delta.txt");
    desk.saw(&["Rename =delta.txt"]);
    desk.fails("menu Print --on alpha.txt", "not_found");
}

#[test]
fn a_child_process_s_dialog_is_the_application_s_own() {
    let desk = Desk::with(&fixture("gtk3_files"));
    desk.ok("menu 'Filters > Blur'");
    desk.ok("wait --title 'Blur Settings'");
    desk.fails("assert --text 'Blur Settings' --gone --timeout 0", "assertion_failed");
    desk.ok("wait --text Apply");
    desk.ok("click --text Apply");
    desk.saw(&["blur True"]);
}

#[test]
fn a_window_is_arranged_and_its_menus_go_with_it() {
    let desk = Desk::with(&fixture("gtk3_files"));
    desk.ok("menu 'File > Save'");
    assert_eq!(desk.ok("window --move 300,200 --size 500x400")["b"], json!([300, 200, 500, 400]));
    let width = desk.outside("xdotool getactivewindow getwindowgeometry --shell");
    assert!(width.contains("WIDTH=498"), "{width}");
    desk.ok("menu 'File > Print'");
    assert_eq!(desk.ok("window --maximize")["b"], json!([0, 0, 1440, 900]));
    desk.ok("window --minimize");
    assert_eq!(desk.ok("list")["apps"][0]["windows"][0]["hidden"], true);
    desk.ok("menu 'File > Save'");
    desk.saw(&["Save", "Print", "Save"]);
    desk.fails("window --size 5x5", "value_mismatch");
}
