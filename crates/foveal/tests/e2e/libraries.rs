//! Overlays from real UI libraries, each with same-named twins behind it. The pages are in `tests/libraries`.

use crate::harness::{Session, each, installed};

fn open(library: &str) -> Session {
    let session = Session::serving(installed("test-pages"));
    reload(&session, library);
    session
}

fn reload(session: &Session, library: &str) {
    session.ok(&format!("open {}", session.site.url(&format!("/{library}.html"))));
}

#[track_caller]
fn click_reaches(session: &Session, name: &str, place: &str) {
    session.seen();
    let reply = session.ok(&format!("click --text {name}"));
    assert_eq!(session.seen(), [format!("{place}:{name}")], "{reply}");
    assert_eq!(reply["auto_scoped"].is_string(), place != "page", "{reply}");
}

fn names_reach_the_panel(session: &Session, place: &str) {
    let opened = session.ok(&format!("click --text 'Open {place}'"));
    assert_eq!(opened["settled"], true);
    assert!(each(&opened["changes"]["added"], "t").contains(&"Save".to_owned()), "{opened}");
    click_reaches(session, "Save", place);
    session.ok("type --target Name --text Ada");
    assert_eq!(session.eval("values"), serde_json::json!({ place: "Ada" }));
    session.ok("set-value --text Name --value Grace");
    assert_eq!(session.eval("values"), serde_json::json!({ place: "Grace" }));
    session.ok("action --text Save");
    assert_eq!(session.seen(), [format!("{place}:Save")]);
    session.ok("click --text Dismiss");
    click_reaches(session, "Save", "page");
}

fn a_dialog_is_a_wall_with_its_own_popups(session: &Session) {
    session.ok("click --text 'Open dialog'");
    let miss = session.fails("click --text 'Only behind'", "not_found");
    assert_eq!(each(&miss["candidates"], "t"), ["Only behind"]);
    session.fails("click --text 'Only behind' --no-auto-scope", "covered");
    session.seen();

    session.ok("select --target Colour --option Purple");
    assert_eq!(session.seen(), ["dialog:Colour=Purple"]);
    if session.ok("click --text Colour")["options"].is_null() {
        let reply = session.ok("click --text Delete");
        assert_eq!(session.seen(), ["dialog:Colour=Delete"], "{reply}");
    } else {
        session.ok("select --target Colour --option Delete");
        assert_eq!(session.seen(), ["dialog:Colour=Delete"]);
    }
    for name in ["Confirm", "Save"] {
        session.ok("click --text Remove");
        click_reaches(session, name, "confirm");
    }
    click_reaches(session, "Confirm", "dialog");
}

fn check(library: &str, parts: &[&str]) {
    let session = open(library);
    click_reaches(&session, "Save", "page");
    for &part in parts {
        reload(&session, library);
        match part {
            "menu" => {
                session.ok("click --text 'Open menu'");
                click_reaches(&session, "Delete", "menu");
                click_reaches(&session, "Delete", "page");
            }
            "toast" => {
                let shown = session.ok("click --text 'Show toast'");
                assert!(shown["changes"]["overlay"].is_null(), "{shown}");
                session.fails("click --text Save", "ambiguous");
                click_reaches(&session, "Delete", "page");
            }
            panel => names_reach_the_panel(&session, panel),
        }
    }
    reload(&session, library);
    a_dialog_is_a_wall_with_its_own_popups(&session);
}

macro_rules! names_reach_the_overlays_of {
    ($($test:ident: $library:literal, $parts:expr;)+) => {$(
        #[test]
        fn $test() {
            check($library, &$parts);
        }
    )+};
}

const ALL: [&str; 5] = ["dialog", "drawer", "popover", "menu", "toast"];

names_reach_the_overlays_of! {
    names_reach_the_overlays_of_bootstrap: "bootstrap", ALL;
    names_reach_the_overlays_of_radix: "radix", ALL;
    names_reach_the_overlays_of_mui: "mui", ALL;
    names_reach_the_overlays_of_sweetalert2: "sweetalert2", ["dialog", "drawer", "toast"];
    names_reach_the_overlays_of_jquery_ui: "jquery-ui", ["dialog", "modeless", "menu"];
    names_reach_the_overlays_of_antd: "antd", ALL;
    names_reach_the_overlays_of_headless_ui: "headlessui", ["dialog", "drawer", "popover", "menu"];
    names_reach_the_overlays_of_shoelace: "shoelace", ALL;
    names_reach_the_overlays_of_element_plus: "element-plus", ALL;
}

#[test]
fn searchable_multiple_and_virtualised_selects_take_their_options() {
    let session = open("selects");
    for (line, seen) in [
        ("--target Fruit --option Grape", "page:Fruit=Grape"),
        ("--target Toppings --option Ham --option Olives", "page:Toppings=Ham,Olives"),
        ("--target Country --option Portugal", "page:Country=Portugal"),
        ("--target City --option York", "page:City=York"),
        ("--target Item --option 'Item 240'", "page:Item=Item 240"),
        ("--target Item --option 'Item 3'", "page:Item=Item 3"),
    ] {
        let reply = session.ok(&format!("select {line} --timeout 60"));
        assert_eq!(session.seen().last().map(String::as_str), Some(seen), "{reply}");
        assert!(reply["verified"].is_null(), "{reply}");
        assert!(session.ok("read")["overlay"].is_null(), "the list was left open by {line}");
    }
    let missing = session.fails("select --target Fruit --option Anvil", "not_found");
    assert!(missing["hint"].as_str().unwrap().contains("Mango"), "{missing}");
    assert!(session.seen().is_empty());
    session.ok("assert --text Fruit --value Grape");
}

#[test]
fn controlled_masked_and_split_fields_reach_the_frameworks_state() {
    let session = open("typing");
    for (name, text) in [
        ("Name", "Zoë 日本"),
        ("Day", "2027-03-31"),
        ("Count", "-12.5"),
        ("Level", "40"),
        ("Tint", "#3366ff"),
        ("Phone", "5551234567"),
    ] {
        session.ok(&format!("type --target {name} --text '{text}'"));
        assert_eq!(session.eval(&format!("values.{name}")), text);
    }
    let masked = session.ok("type --target Phone --text 4449876543");
    assert_eq!(
        (masked["value"].as_str(), masked["reformatted"].as_bool()),
        (Some("(444) 987-6543"), Some(true))
    );
    session.fails("type --target Letters --text r2d2", "value_mismatch");
    session.ok("type --target 'Digit 1' --text 482193");
    assert_eq!(session.eval("values.Code"), "482193");
}

#[test]
fn sliders_chips_cascades_and_trees_are_worked_by_name() {
    let session = open("widgets");
    session.ok("set-value --text Heat --value 35");
    session.ok("select --target Languages --option Go --option Zig");
    let branch = session.fails("select --target Region --option Europe", "value_mismatch");
    assert!(branch["hint"].as_str().unwrap().ends_with("France, Spain"), "{branch}");
    session.ok("click --text Spain");
    session.ok("type --target When --text '2027-03-04 14:30'");
    let held = serde_json::json!({"Heat": 35, "Languages": ["Go", "Zig"], "Region": ["Europe", "Spain"], "When": "2027-03-04T14:30"});
    assert_eq!(session.eval("values"), held);
    for (action, is_expanded) in [("expand", true), ("collapse", false)] {
        session.ok(&format!("action --text Docs --action {action}"));
        assert_eq!(session.eval("[docs.expanded, docs.selected]"), serde_json::json!([is_expanded, false]));
    }
    session.ok("scroll bottom");
    assert_eq!(session.eval("scrollY + innerHeight - document.documentElement.scrollHeight"), 0);
    session.ok("scroll top");
    assert_eq!(session.eval("scrollY"), 0);
}

const FUNCTION: &str = "def greet(name, marks=[]):\n    if not name:\n        raise ValueError(\"no name (at all)\")\n\n    return {'text': f\"Hi, {name}!\", 'marks': marks[0:2]}";

fn open_editor(name: &str) -> Session {
    let session = Session::serving(installed("test-pages"));
    session.ok(&format!("open {}", session.site.url(&format!("/editors.html?name={name}"))));
    session
}

/// Each editor starts with more lines than it renders.
fn holds_exactly_what_is_typed(name: &str) {
    let session = open_editor(name);
    for text in [FUNCTION, "f(a[0], \"(\")", &format!("{FUNCTION}\n").repeat(60), "", FUNCTION] {
        session.enter("--target Source", text);
        assert_eq!(session.eval("held()"), text);
    }
    session.enter("--target Source --append", "\ngreet('Ada')");
    assert_eq!(session.ok("select-text --text ValueError")["selection"], "ValueError");
    session.ok("type --text 'Oops(['");
    assert_eq!(session.eval("held()"), FUNCTION.replace("ValueError", "Oops([") + "\ngreet('Ada')");
}

#[test]
fn codemirror_5_holds_exactly_what_is_typed() {
    holds_exactly_what_is_typed("CodeMirror5");
}

#[test]
fn codemirror_6_holds_exactly_what_is_typed() {
    holds_exactly_what_is_typed("CodeMirror6");
}

#[test]
fn monaco_holds_exactly_what_is_typed() {
    holds_exactly_what_is_typed("Monaco");
    holds_exactly_what_is_typed("MonacoTextarea");
}

#[test]
fn ace_holds_exactly_what_is_typed() {
    holds_exactly_what_is_typed("Ace");
}

#[test]
fn quill_holds_exactly_what_is_typed() {
    holds_exactly_what_is_typed("Quill");
}

#[test]
fn xterm_gets_keys_and_line_breaks_only_in_a_paste() {
    let session = open_editor("Terminal");
    assert_eq!(session.ok("type --target Terminal --text 'ls -l' --key Enter")["verified"], false);
    session.ok("type --text 'a\nb'");
    assert_eq!(session.eval("held()"), "ls -l\r\x1b[200~a\rb\x1b[201~");
}

#[test]
fn table_gives_every_row_and_column_of_virtualised_grids() {
    let session = Session::serving(installed("test-pages"));
    let rows =
        Vec::from_iter((0..100).map(|n| Vec::from_iter(('a'..='l').map(|field| format!("{field}{n}")))));
    for grid in ["ag", "mui", "antd", "antd-virtual"] {
        session.ok(&format!("open {}", session.site.url(&format!("/grids.html?{grid}#{grid}"))));
        session.ok("wait --text b1");
        let table = session.ok("table --timeout 60 --budget 100000");
        assert_eq!(table["columns"], serde_json::json!(Vec::from_iter('A'..='L')), "{grid}");
        assert_eq!(table["rows"], serde_json::json!(rows), "{grid}");
    }
}
