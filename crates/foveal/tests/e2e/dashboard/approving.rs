//! Approval of each action.

use serde_json::json;

use super::{DESK, Served, Viewer};
use crate::harness::model::{ScriptedModel, done, plan};
use crate::harness::{Session, eventually};

fn asking_each_time(session: &Session, model: &ScriptedModel) -> Served {
    let served = Served::run(session, model, "Go");
    served.post("/approve", r#"{"each": true}"#);
    served.post("/unpause", "");
    served
}

#[test]
fn an_action_after_a_scroll_is_marked_on_the_live_view_and_named_with_its_row() {
    let rows = String::from_iter((0..60).map(|n| {
        format!("<p style='height: 50px; margin: 0'>Invoice {n} <button id=b{n}>Delete</button></p>")
    }));
    let session = Session::on(&rows);
    let steps = json!([{"scroll": {"direction": "down", "amount": 1000}}, {"click": {"text": "Delete", "near": "Invoice 25"}}]);
    let model = ScriptedModel::saying([plan(steps), done("")]);
    let served = asking_each_time(&session, &model);
    let viewer = Viewer::of(&served);
    viewer.sees("#message", "scroll");
    viewer.press("Approve");
    viewer.sees("#message", "beside “Invoice 25”");
    let marked = || viewer.0.eval("document.querySelector('#screen .target')?.getBoundingClientRect().y");
    eventually("the live view is marked", || marked().is_number());
    let (_, y) = viewer.on_the_preview(0.0, session.eval("b25.getBoundingClientRect().y").as_f64().unwrap());
    assert!((marked().as_f64().unwrap() - y).abs() < 2.0, "{} is not {y}", marked());
    assert_eq!(viewer.0.eval("canvas.contentDocument.querySelectorAll('.target').length"), 0);
}

#[test]
fn a_slow_double_click_approves_only_one_action() {
    let session = Session::on(DESK);
    let model = ScriptedModel::saying([
        plan(json!([{"click": {"text": "Add"}}, {"click": {"text": "Wipe"}}])),
        done(""),
    ]);
    let served = asking_each_time(&session, &model);
    let viewer = Viewer::of(&served);
    viewer.sees("#message", "Add");
    // The page's timers stand still, so the second click is in time however slow this machine is.
    viewer.0.eval("window.later = []; const real = setTimeout; setTimeout = (work, ms) => ms === 800 ? later.push(work) : real(work, ms); 0");
    viewer.press("Approve");
    viewer.sees("#message", "Wipe");
    viewer.0.fails("click --text Approve --exact", "disabled");
    assert_eq!(
        (served.get("/state").json()["pending"]["id"].clone(), session.seen()),
        (json!(2), vec!["add".to_owned()])
    );
    viewer.0.eval("later.forEach(work => work())");
    viewer.press("Approve");
    assert_eq!((served.end().0, session.seen()), (0, vec!["wipe".to_owned()]));
}
