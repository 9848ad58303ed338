//! What the back ends with blocking calls share: ids, tasks and composing.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use foveal_core::element::{Element, ElementId, Role};
use foveal_core::error::Code;
use foveal_core::geometry::Rect;
use foveal_core::surface::ElementAction;
use foveal_desktop::accessibility::{Application, Operation};
use foveal_desktop::macos::object::Value;
use foveal_desktop::macos::quirks::Quirks;
use foveal_desktop::macos::reader::Reader;
use foveal_desktop::outline::{AppWorker, MAX_DEPTH, Node, Outline, Stacking, compose};
use futures_util::FutureExt;

use crate::desktop::{FakeMac, IdCounter};
use crate::fake::{FakeObject, button};

const PRESS: Operation = Operation::Perform(ElementAction::Press);

fn worker(mac: &FakeMac) -> AppWorker<Reader<FakeObject>> {
    let app = mac.app.clone();
    let make = move || Reader::new(app, Quirks::default(), || {});
    AppWorker::start(1, Duration::ZERO, Arc::new(IdCounter::default()), make).unwrap()
}

async fn button_ids(worker: &dyn Application) -> Vec<ElementId> {
    let reading = worker.read(None, false).await.unwrap();
    reading.elements.iter().filter(|it| it.element.role == Role::Btn).map(|it| it.element.id).collect()
}

#[tokio::test]
async fn an_id_follows_its_object_and_never_passes_to_a_lookalike() {
    let (first, second) = (button("Save", 120, 140), button("Save", 220, 140));
    let (mac, window) = FakeMac::with([&first, &second]);
    let worker = worker(&mac);
    let before = button_ids(&worker).await;

    window
        .with("AXChildren", Value::Objects(vec![second.text("AXTitle", "Saved"), button("Save", 120, 140)]));
    let after = button_ids(&worker).await;
    assert!(after[0] == before[1] && !before.contains(&after[1]), "{before:?} became {after:?}");
    assert_eq!(worker.operate(before[0], PRESS).await.unwrap_err().code, Code::Stale);
    assert!(first.log().is_empty());

    window.holding([&first]);
    assert_eq!(button_ids(&worker).await[2], before[0]);
}

#[tokio::test]
async fn a_task_that_is_dropped_while_the_application_hangs_never_acts() {
    let (slow, delete) = (button("Slow", 120, 140), button("Delete", 220, 140));
    let gate = Arc::new(Barrier::new(2));
    let hang = gate.clone();
    slow.on_press(move || [(); 2].into_iter().for_each(|()| _ = hang.wait()));
    let worker = worker(&FakeMac::with([&slow, &delete]).0);
    let ids = button_ids(&worker).await;

    let mut hanging = worker.operate(ids[0], PRESS);
    assert!((&mut hanging).now_or_never().is_none());
    gate.wait();
    assert!(worker.operate(ids[1], PRESS).now_or_never().is_none());
    gate.wait();
    assert!(hanging.await.is_ok() && worker.catch_up().await);
    assert!(delete.log().is_empty());
}

#[test]
fn a_malformed_outline_gives_each_key_once_with_parents_before_children() {
    let node = |key: &str, stacking, children| {
        let bounds = Rect::new(0.0, 0.0, if key == "nan" { f64::NAN } else { 50.0 }, 50.0);
        let element = Element { role: Role::Btn, text: key.into(), bounds, ..Element::default() };
        Node { key: key.into(), element, stacking, children, ..Node::default() }
    };
    let leaf = |key: &str| node(key, Stacking::Inline, Vec::new());
    let window = Stacking::Window { host: Some(404), floating: false, modal: false };
    let popup = Stacking::Popup { host: None, modal: true };
    let deep_chain = (0..2 * MAX_DEPTH)
        .fold(leaf("bottom"), |inner, at| node(&at.to_string(), Stacking::Inline, vec![inner]));
    let children =
        vec![leaf("twice"), leaf("twice"), leaf("nan"), node("window", window, vec![]), deep_chain];
    let roots = vec![
        node("stray", popup, vec![leaf("item")]),
        node("window", window, children),
        node("window", window, vec![]),
    ];

    let reading = compose(&Outline { roots, ..Outline::default() }, &[]);
    let keys: Vec<&str> = reading.elements.iter().map(|it| it.key.as_str()).collect();
    assert_eq!(keys[..4], ["stray", "item", "window", "twice"]);
    assert_eq!(keys.len(), 4 + MAX_DEPTH);
    assert!(
        reading
            .elements
            .iter()
            .enumerate()
            .all(|(at, it)| it.element.parent.is_none_or(|parent| parent < at))
    );
}

#[test]
fn text_that_a_control_or_a_heading_already_shows_is_no_element_of_its_own() {
    let node = |key: &str, role, text: &str, children| {
        let element = Element {
            role,
            text: text.into(),
            bounds: Rect::new(0.0, 0.0, 50.0, 50.0),
            ..Element::default()
        };
        Node { key: key.into(), element, children, ..Node::default() }
    };
    let text = |words: &str| node(words, Role::Txt, words, Vec::new());
    let mut expander = node("expander", Role::Group, "Folder", Vec::new());
    expander.element.state.expanded = Some(true);
    let mut row = node("row", Role::Row, "Folder", vec![text("Folder"), expander]);
    row.element.state.pressable = true;
    let children = vec![
        node("button", Role::Btn, "", vec![text("Save")]),
        node("heading", Role::Txt, "Some bold words", vec![text("bold"), text("An aside")]),
        row,
    ];
    let outline =
        Outline { roots: vec![node("window", Role::Window, "Notes", children)], ..Outline::default() };

    let reading = compose(&outline, &[]);
    let names: Vec<&str> = reading.elements.iter().map(|it| it.element.name()).collect();
    assert_eq!(names, ["Notes", "Save", "Some bold words", "An aside", "Folder", "Folder"]);
    assert_eq!(reading.elements.last().unwrap().key, "expander");
}
