//! Where a toolkit's tree says one thing, and its window shows another.

use super::desk::{Desk, fixture};
use crate::harness::eventually;

#[track_caller]
fn answer_of(desk: &Desk, expected: &str) {
    eventually(&format!("it answers {expected}"), || !desk.file("answer.txt").is_empty());
    assert_eq!(desk.file("answer.txt").trim_end(), expected);
}

fn zenity(arguments: &str) -> Desk {
    Desk::with(&format!("sh -c 'zenity {arguments} > answer.txt'"))
}

#[test]
fn a_gtk3_grid_s_fields_take_the_labels_beside_them() {
    let desk = zenity("--forms --add-entry First --add-entry Last --add-password Pin");
    desk.ok("type --target Last --text Smith");
    desk.ok("set-value --text First --value Ann");
    desk.ok("click --text OK");
    answer_of(&desk, "Ann|Smith|");
}

#[test]
fn a_gtk3_row_is_pressed_by_selecting_it_and_found_out_of_view() {
    let desk = zenity("--list --column Item $(seq -f item%g 40)");
    desk.fails("assert --text item35 --gone --timeout 0", "assertion_failed");
    desk.ok("click --text item35");
    desk.ok("assert --text item35 --checked");
    desk.ok("action --text item33");
    desk.ok("action --text OK");
    answer_of(&desk, "item33");
}

#[test]
fn focusing_a_list_does_not_select_all_of_its_rows() {
    let desk = zenity("--list --multiple --column Fruit apple pear");
    desk.ok("action --roles table --action focus");
    desk.ok("assert --text pear --checked false");
}

#[test]
fn a_gtk3_row_s_tick_box_is_not_its_selection() {
    let desk = zenity("--list --checklist --column Tick --column Fruit FALSE apple FALSE pear");
    desk.ok("action --text pear --roles chk --action check");
    desk.fails("action --text apple --roles cell --action check", "unsupported");
    desk.ok("click --text OK");
    answer_of(&desk, "pear");
}

#[test]
fn a_focus_that_the_application_moves_while_a_list_is_read_stays_where_it_went() {
    let desk = Desk::with(&fixture("gtk3_moving_focus"));
    // The window itself has the focus at first, and a field the second time.
    for colour in ["Blue", "Green"] {
        assert_eq!(desk.ok(&format!("select --target Colour --option {colour}"))["value"], colour);
        desk.ok("type --text dark");
        desk.ok(&format!("assert --text 'Shade of {colour}' --roles input --value dark"));
    }
    desk.saw(&["colour Blue", "colour Green"]);
}

#[test]
fn what_gtk4_keeps_under_other_widgets_is_not_clicked() {
    let desk = Desk::with(&fixture("gtk4_pages"));
    desk.ok("click --text Next");
    desk.fails("click --text Next", "not_found");
    desk.fails("click --text Under", "covered");
    desk.ok("click --text Over");
    desk.saw(&["Next", "Over"]);
    desk.fails("assert --text Some --checked false --timeout 0", "assertion_failed");
}

#[test]
fn qt_s_spin_boxes_combo_boxes_and_inner_windows_work() {
    let desk = Desk::with(&fixture("qt_forms"));
    desk.ok("set-value --text Count --value 7");
    desk.ok("type --target Count --text 12 --key Enter");
    desk.ok("select --target City --option 'City 60' --timeout 60");
    desk.ok("select --target Fruit --option apricot");
    desk.ok("type --target Fruit --text quince --key Enter");
    desk.saw(&["Count 7", "Count 12", "City City 60", "Fruit apricot", "Fruit quince"]);

    let leaf = desk.id_of("--text 'Leaf 0'");
    desk.ok("click --text 'Leaf 25'");
    desk.ok(&format!("click --id {leaf}"));
    desk.saw(&["Leaf 25", "Leaf 0"]);

    // The first lies under the bar's arrows, and the others beyond its ends.
    for number in [4, 9, 0] {
        desk.ok(&format!("click --text 'Sheet {number}'"));
    }
    desk.saw(&["Sheet 4", "Sheet 9", "Sheet 0"]);

    desk.ok("click --text 'Tally words' --exact");
    desk.saw(&["Tally"]);

    desk.fails("action --text Olives --action check", "unsupported");
    desk.ok("click --text Wide");
    desk.ok("click --text Proxy");
    desk.fails("click --text 'Go Back'", "covered");
    desk.ok("click --text 'Go Front'");
    desk.saw(&["Wide True", "Proxy False", "Front"]);
}

#[test]
fn a_terminal_takes_text_by_its_name() {
    let desk = Desk::with(&fixture("gtk3_terminal"));
    assert_eq!(desk.ok("type --target Terminal --text 'echo é > answer.txt' --key Enter")["verified"], false);
    answer_of(&desk, "é");
}

#[test]
fn a_column_of_labels_names_the_column_of_fields_beside_it() {
    let desk = zenity("--password --username");
    desk.ok("type --target Username --text ada");
    desk.ok("type --target Password --text hunter22 --key Enter");
    answer_of(&desk, "ada|hunter22");
}

#[test]
fn an_answer_from_a_timer_is_awaited_although_the_action_has_changed_something_already() {
    let desk = Desk::with(&fixture("gtk3_slow"));
    let answers = |line: &str, answer: &str| {
        let reply = desk.ok(line);
        assert!(reply["changes"]["changed"].to_string().contains(answer), "{line}: {reply}");
    };
    answers("type --target City --text Oslo --key Enter", "Found Oslo");
    desk.ok("type --target City --text Li");
    desk.ok("wait --text Lisbon");
    answers("press Enter", "Found Li");
    desk.ok("click --text Tools");
    answers("click --text Sync", "Sync done");
    answers("menu 'Tools > Purge'", "Purge done");
    desk.ok("click --text Tools");
    answers("press 'Down Enter'", "Sync done");
}

#[test]
fn what_a_timer_shows_for_a_newly_selected_row_is_awaited() {
    let desk = Desk::with(&fixture("gtk3_notes"));
    for (line, note) in [
        ("click --text Beta", "Beta"),
        ("press Up", "Alpha"),
        ("click --text Gamma", "Gamma"),
        ("press Down", "Delta"),
    ] {
        let reply = desk.ok(line);
        assert!(reply["changes"].to_string().contains(&format!("Showing {note}")), "{line}: {reply}");
    }
    std::fs::write(desk.path("erase.yaml"), "- click: {text: Beta}\n- click: {text: Erase}").unwrap();
    desk.ok("do erase.yaml");
    desk.saw(&["erase Beta"]);
}

#[test]
fn a_list_of_completions_does_not_keep_the_next_click_from_its_button() {
    let desk = zenity("--file-selection --save");
    for name in ["note.txt", "note.txt.old"] {
        std::fs::write(desk.path(name), "").unwrap();
    }
    let path = desk.path("note.txt").display().to_string();
    desk.ok(&format!("type --target Name --text {path}"));
    desk.ok("wait --roles popover");
    assert!(desk.ok("click --text OK")["note"].as_str().unwrap().contains("suggestions"));
    answer_of(&desk, &path);
}
