//! Locators and effects, for doing an action again.

use foveal_core::element::{ElementId, Role};
use foveal_core::recording::{Locator, QuotingRules, effects};
use foveal_core::scene::Scene;
use foveal_core::secrets::{BeforeEntry, Masker, Secret};
use serde_json::{Value, json};

use crate::screen::{Node, Screen, button, field, group, node, scene, text};

fn locator(scene: &Scene, id: u64) -> Value {
    let index = scene.tree.index_of(ElementId(id)).unwrap();
    Locator::of(scene, index, QuotingRules { secrets: &Masker::default(), given: &[] })
        .unwrap()
        .keys("text")
        .into()
}

fn row(id: u64, cells: &[&str]) -> Node {
    let texts = cells.iter().zip(id + 1..).map(|(words, id)| text(id, words));
    node(id, Role::Row, "").holding(texts.chain([button(id + 9, "Delete")]))
}

#[test]
fn a_twin_is_told_by_words_that_only_its_row_has() {
    let table = scene([row(10, &["12:03", "1", "Paid", "Ada"]), row(20, &["12:04", "2", "Paid", "Grace"])]);
    let expected =
        json!({"text": "Delete", "roles": ["btn"], "exact": true, "scope": "page", "row": ["Paid", "Grace"]});
    assert_eq!(locator(&table, 29), expected);
}

#[test]
fn twins_with_nothing_to_tell_them_apart_go_by_their_place() {
    assert_eq!(locator(&scene([row(10, &["Paid"]), row(20, &["Paid"])]), 29)["nth"], 2);
}

fn effects_of(earlier: Option<Vec<Node>>, before: Vec<Node>, after: Vec<Node>, secrets: &Masker) -> Value {
    let mut screen = Screen::default();
    let earlier = earlier.map(|nodes| screen.show(nodes));
    effects(
        earlier.as_ref(),
        &screen.show(before),
        &screen.show(after),
        true,
        QuotingRules { secrets, given: &[] },
    )
    .into()
}

#[test]
fn effects_are_what_holds_afterwards_and_did_not_before() {
    let before = vec![field(1, "Name"), row(10, &["Ada"]), row(20, &["Grace"]), text(2, "Always here")];
    let after = vec![
        field(1, "Name").value("x"),
        row(20, &["Grace"]),
        text(2, "Always here"),
        text(3, "Saved at 12:03"),
    ];
    let expected = json!([
        {"text": "Name", "roles": ["input"], "exact": true, "scope": "page", "value": "x"},
        {"like": "Saved at #", "roles": ["txt"]},
        {"text": "Ada", "roles": ["txt"], "exact": true, "gone": true},
        {"text": "Delete", "roles": ["btn"], "exact": true, "count": 1},
    ]);
    assert_eq!(effects_of(None, before, after, &Masker::default()), expected);
}

#[test]
fn what_changes_by_itself_or_shows_a_secret_is_no_effect() {
    let mut secrets = Masker::default();
    secrets.add(Secret::new("hunter2").unwrap(), &BeforeEntry::default());
    let ticker = |seconds: u32| text(1, &format!("{seconds} seconds left"));
    let after = vec![ticker(7), text(2, "hunter2")];
    assert_eq!(effects_of(Some(vec![ticker(9)]), vec![ticker(8)], after, &secrets), json!([]));
}

#[test]
fn a_field_keeps_its_scope_when_another_dialog_walls_it_off() {
    let form = || group(1, "dialog").at(100, 100, 400, 300).fixed(5).holding([field(2, "Name").value("x")]);
    let question =
        group(3, "alertdialog").at(150, 150, 300, 100).fixed(9).holding([button(4, "OK").focused()]);
    let walled = scene([form(), question]);
    let name = walled.tree.index_of(ElementId(2)).unwrap();
    assert!(walled.layers.placement(name).is_behind());
    assert_eq!(walled.scope_of(name), "dialog");
}
