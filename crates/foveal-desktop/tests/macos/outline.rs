//! What the back ends with blocking calls share: ids, errands and composing.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use foveal_core::element::{Element, ElementId, Role};
use foveal_core::error::Code;
use foveal_core::geometry::Rect;
use foveal_core::surface::ElementAction;
use foveal_desktop::accessibility::Application;
use foveal_desktop::macos::habits::Habits;
use foveal_desktop::macos::object::Value;
use foveal_desktop::macos::reader::Reader;
use foveal_desktop::outline::{DEEPEST, Envoy, Node, Outline, Standing, compose};
use futures_util::FutureExt;

use crate::desk::{Counter, Mac};
use crate::thing::{Thing, button};

fn envoy(mac: &Mac) -> Envoy<Reader<Thing>> {
    let app = mac.app.clone();
    let make = move || Reader::new(app, Habits::default(), || {});
    Envoy::start(1, Duration::ZERO, Arc::new(Counter::default()), make).unwrap()
}

async fn button_ids(envoy: &dyn Application) -> Vec<ElementId> {
    let reading = envoy.read(None, false).await.unwrap();
    reading.elements.iter().filter(|it| it.element.role == Role::Btn).map(|it| it.element.id).collect()
}

#[tokio::test]
async fn an_id_follows_its_object_and_never_passes_to_a_lookalike() {
    let (first, second) = (button("Save", 120, 140), button("Save", 220, 140));
    let (mac, window) = Mac::with([&first, &second]);
    let envoy = envoy(&mac);
    let before = button_ids(&envoy).await;

    window
        .with("AXChildren", Value::Objects(vec![second.text("AXTitle", "Saved"), button("Save", 120, 140)]));
    let after = button_ids(&envoy).await;
    assert!(after[0] == before[1] && !before.contains(&after[1]), "{before:?} became {after:?}");
    assert_eq!(envoy.perform(before[0], ElementAction::Press).await.unwrap_err().code, Code::Stale);
    assert!(first.log().is_empty());

    window.holding([&first]);
    assert_eq!(button_ids(&envoy).await[2], before[0]);
}

#[tokio::test]
async fn an_errand_that_is_dropped_while_the_application_hangs_never_acts() {
    let (slow, delete) = (button("Slow", 120, 140), button("Delete", 220, 140));
    let gate = Arc::new(Barrier::new(2));
    let hang = gate.clone();
    slow.on_press(move || [(); 2].into_iter().for_each(|()| _ = hang.wait()));
    let envoy = envoy(&Mac::with([&slow, &delete]).0);
    let ids = button_ids(&envoy).await;

    let mut hanging = envoy.perform(ids[0], ElementAction::Press);
    assert!((&mut hanging).now_or_never().is_none());
    gate.wait();
    assert!(envoy.perform(ids[1], ElementAction::Press).now_or_never().is_none());
    gate.wait();
    assert!(hanging.await.is_ok() && envoy.catch_up().await);
    assert!(delete.log().is_empty());
}

#[test]
fn a_malformed_outline_gives_each_key_once_with_parents_before_children() {
    let node = |key: &str, standing, children| {
        let bounds = Rect::new(0.0, 0.0, if key == "nan" { f64::NAN } else { 50.0 }, 50.0);
        let element = Element { role: Role::Btn, text: key.into(), bounds, ..Element::default() };
        Node { key: key.into(), element, standing, children }
    };
    let leaf = |key: &str| node(key, Standing::Inline, Vec::new());
    let window = Standing::Window { host: Some(404), floating: false, modal: false };
    let popup = Standing::Popup { host: None, modal: true };
    let pit = (0..2 * DEEPEST)
        .fold(leaf("bottom"), |inner, at| node(&at.to_string(), Standing::Inline, vec![inner]));
    let children = vec![leaf("twice"), leaf("twice"), leaf("nan"), node("window", window, vec![]), pit];
    let roots = vec![
        node("stray", popup, vec![leaf("item")]),
        node("window", window, children),
        node("window", window, vec![]),
    ];

    let (reading, keys) = compose(&Outline { roots, ..Outline::default() }, &[]);
    assert_eq!(keys[..4], ["stray", "item", "window", "twice"]);
    assert_eq!((keys.len(), reading.elements.len()), (4 + DEEPEST, 4 + DEEPEST));
    assert!(
        reading
            .elements
            .iter()
            .enumerate()
            .all(|(at, it)| it.element.parent.is_none_or(|parent| parent < at))
    );
}
