//! The system's own controls, by the pointer and by their actions.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::Desk;

#[test]
fn boxes_lists_and_sliders_are_set_and_tell_their_program() {
    let desk = Desk::with_form();
    desk.ok("action --text Subscribe --action check");
    desk.ok("click --text Small");
    desk.ok("action --text Large");
    desk.ok("assert --text Large --checked");
    desk.saw(&["ticks [1, 0, 0]", "ticks [1, 1, 0]", "ticks [1, 0, 1]"]);

    assert_eq!(desk.ok("select --target Colour --option Blue")["value"], "Blue");
    desk.ok("click --text Colour");
    assert!(desk.ok("click --text Green")["auto_scoped"].is_string());
    desk.ok("set-value --text Volume --value 7");
    desk.ok("action --text Volume --action increment");
    desk.fails("set-value --text Volume --value 11", "value_mismatch");
    desk.saw(&["colour 2", "colour 1", "volume 7", "volume 8"]);
}

#[test]
fn a_long_list_is_read_by_its_rows_in_view_and_scrolls() {
    let desk = Desk::with_form();
    let rows = || desk.ok("find --text Row --roles row")["elements"].as_array().unwrap().clone();
    assert!((3..20).contains(&rows().len()));
    assert!(
        desk.ok("scroll down --text Rows --roles list --amount 400")["scroll"]["by"][1].as_i64().unwrap()
            > 380
    );
    let name = rows()[1]["t"].as_str().unwrap().to_lowercase();
    assert!(name[4..].parse::<u32>().unwrap() > 15, "{name}");
    desk.ok(&format!("click --text '{name}'"));
    desk.ok("select --target Rows --option 'Row 1999' --timeout 120");
    desk.saw(&[&name, "row 1999"]);
}

#[test]
fn tabs_list_views_and_trees_have_their_items() {
    let desk = Desk::with_form();
    desk.ok("click --text Sharing");
    desk.ok("action --text General");
    desk.ok("assert --text 3.40");
    desk.ok("click --text Quince");
    desk.ok("action --text Apple");
    desk.saw(&["tab 1", "tab 0", "fruit 1", "fruit 0"]);
    desk.ok("action --text Animals --action expand");
    desk.ok("action --text Otter");
    desk.saw(&["branch 1"]);
}

#[test]
fn observe_tells_of_a_change() {
    let desk = Desk::with_form();
    let mut observer = desk.command("observe --count 1 --timeout 60").stdout(Stdio::piped()).spawn().unwrap();
    let mut events = BufReader::new(observer.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(events.next().unwrap().contains(r#""event":0"#));
    desk.ok("action --text Subscribe");
    assert!(events.next().unwrap().contains("Subscribe"));
    assert!(observer.wait().unwrap().success());
}
