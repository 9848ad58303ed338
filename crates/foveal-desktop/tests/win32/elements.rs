//! UI Automation's control types and patterns, and MSAA's roles and states, as elements.

use foveal_core::element::{Element, Entry, Role};
use foveal_core::geometry::Rect;
use foveal_desktop::windows::describe::{Ancestry, node};
use foveal_desktop::windows::msaa::Facts;
use foveal_desktop::windows::uia::Property::*;
use foveal_desktop::windows::uia::Value;
use serde_json::json;

use crate::desktop::{TestDesktop, main_window};
use crate::ui::*;

const BOX: [i32; 4] = [200, 200, 200, 24];

fn element(of: &FakeElement) -> Element {
    node(of.widget(), Ancestry::default()).element
}

#[test]
fn control_types_and_patterns_give_roles_and_states() {
    let of = |control_type| ui(control_type, "Name", BOX);
    for (given, role, selected) in [
        (of(BUTTON), Role::Btn, None),
        (of(BUTTON).number(ToggleToggleState, 1), Role::Toggle, Some(true)),
        (of(CHECK_BOX).number(ToggleToggleState, 0), Role::Chk, Some(false)),
        (of(CHECK_BOX).number(ToggleToggleState, 2), Role::Chk, None),
        (of(RADIO_BUTTON).flag(SelectionItemIsSelected, true), Role::Radio, Some(true)),
        (of(TAB_ITEM).flag(SelectionItemIsSelected, false), Role::Tab, Some(false)),
        (of(HYPERLINK).text(ValueValue, "https://example.com/"), Role::Lnk, None),
        (of(COMBO_BOX), Role::Select, None),
        (of(DOCUMENT).text(ValueValue, ""), Role::Input, None),
        (of(EDIT).text(ClassName, "UIProperty"), Role::Cell, None),
        (of(PANE).flag(ValueIsReadOnly, false).flag(IsKeyboardFocusable, true), Role::Input, None),
        (of(59999), Role::Group, None),
    ] {
        let element = element(&given);
        assert_eq!((element.role, element.state.selected, element.name()), (role, selected, "Name"));
    }
    let folded =
        |state| element(&of(TREE_ITEM).number(ExpandCollapseExpandCollapseState, state)).state.expanded;
    assert_eq!([0, 1, 2, 3].map(folded), [Some(false), Some(true), Some(true), None]);
    assert!(element(&of(BUTTON).flag(IsEnabled, false)).state.disabled);
}

#[test]
fn values_are_plain_numbers_and_lines() {
    let slider = ui(SLIDER, "Volume", BOX).number(RangeValueValue, 0.1 + 0.2).text(ValueValue, "30%");
    assert_eq!(element(&slider).value.unwrap(), "0.3");
    let notes = element(&field("Notes", 0, 0).text(ValueValue, "one\rtwo\r\nthree"));
    assert_eq!((notes.value.unwrap().as_str(), notes.entry), ("one\ntwo\nthree", Entry::Lines));
}

#[test]
fn a_scroll_percentage_becomes_pixels_and_minus_one_does_not_scroll() {
    let pane = |percent: f64, view: f64| {
        ui(PANE, "", [0, 0, 300, 200])
            .number(ScrollHorizontalScrollPercent, -1)
            .number(ScrollHorizontalViewSize, 100)
            .number(ScrollVerticalScrollPercent, percent)
            .number(ScrollVerticalViewSize, view)
    };
    let scroll = element(&pane(50.0, 25.0)).scroll.unwrap();
    assert_eq!([scroll.range.x, scroll.range.y, scroll.offset.y], [0.0, 600.0, 300.0]);
    for (percent, view) in [(-1.0, 100.0), (f64::NAN, 25.0), (0.0, 0.0), (0.0, f64::NAN)] {
        assert_eq!(element(&pane(percent, view)).scroll, None);
    }
}

#[tokio::test]
async fn a_password_what_is_not_drawn_and_a_box_that_is_no_number_are_in_no_reply() {
    let password = field("Password", 200, 200).flag(IsPassword, true).text(ValueValue, "sw0rdfish");
    let parked = button("Parked", 200, 300).flag(IsOffscreen, true);
    let lost = button("Lost", 0, 0).with(BoundingRectangle, Value::Numbers(vec![f64::INFINITY; 4]));
    let bar = ui(SCROLL_BAR, "Vertical", BOX).holding([&button("Line up", 200, 400)]);
    let desktop = TestDesktop::new([main_window([&password, &parked, &lost, &bar])], 1);

    let all = desktop.reply("read", json!({"all": true})).await.to_string();
    assert!(all.contains("********"), "{all}");
    assert!(["sw0rdfish", "Parked", "Lost", "Line up"].iter().all(|it| !all.contains(it)), "{all}");
}

#[tokio::test]
async fn of_a_long_list_only_the_rows_in_view_are_read_and_the_reply_says_so() {
    let row = |at: i32| ui(LIST_ITEM, &format!("Row {}", at + 1), [200, 200 + (at - 500) * 20, 200, 20]);
    let list = ui(LIST, "Files", [200, 200, 200, 100])
        .number(ScrollVerticalScrollPercent, 50)
        .number(ScrollVerticalViewSize, 0.5)
        .holding(&(0..1000).map(row).collect::<Vec<_>>());
    let desktop = TestDesktop::new([main_window([&list])], 1);

    assert_eq!(desktop.found("Files").await[0]["v"], "rows 501 to 505 of 1000");
    assert!(desktop.reply("read", json!({})).await["note"].as_str().unwrap().contains("rows in view"));
}

#[test]
fn msaa_roles_and_states_give_the_same_elements() {
    let facts = |role, state| {
        let bounds = Rect::new(0.0, 0.0, 80.0, 24.0);
        Facts { role, state, name: "Save\tCtrl+S".into(), value: None, bounds }
    };
    let of = |role, state| node(facts(role, state).widget("here"), Ancestry::default()).element;
    assert_eq!((of(43, 0).role, of(43, 0x1).state.disabled), (Role::Btn, true));
    assert_eq!([0, 0x10, 0x20].map(|state| of(44, state).state.selected), [Some(false), Some(true), None]);
    assert_eq!((of(12, 0x4000_0000).name(), of(12, 0x4000_0000).state.expanded), ("Save", Some(false)));
    assert_eq!([0, 0x40, 0x10_0040].map(|state| of(42, state).role), [Role::Input, Role::Txt, Role::Input]);
    assert!(of(42, 0x2000_0000).state.secret);
    assert!(facts(43, 0x8000).is_hidden() && !facts(43, 0x1_8000).is_hidden());
}
