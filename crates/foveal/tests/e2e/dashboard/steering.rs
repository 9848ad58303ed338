//! The page's controls, by what they do to the surface and to the model's requests.

use serde_json::json;

use super::{DESK, Served, Viewer};
use crate::harness::model::{Asked, ScriptedModel, done, plan};
use crate::harness::{Session, eventually};

#[test]
fn the_user_steps_hints_approves_switches_takes_over_and_stops() {
    let session = Session::on(DESK);
    // In a crop of the top left 1000x500, these are Add and Wipe.
    let model = ScriptedModel::saying(["click(500, 700)", "click(800, 700)\nclick(500, 700)"]);
    let served = Served::run(&session, &model, "Count --mode pixels --only click,press,scroll --out run");
    let viewer = Viewer::of(&served);
    viewer.on_the_preview(0.0, 0.0);
    viewer.0.ok("type --target 'Crop width' --text 1000");
    viewer.0.ok("type --target 'Crop height' --text 500 --key Enter");
    served.once("the crop is set by keys", |state| state["crop"] == json!([0, 0, 1000, 500]));
    let step = |turns: usize| {
        viewer.press("Step");
        eventually("the model is asked", || model.asked().len() == turns);
    };
    let until_held =
        || served.once("it waits at its gate", |state| state["held"] == true && state["paused"] == true);

    viewer.0.ok("type --target Hint --text 'Try the left one' --key Enter");
    viewer.sees("#hints", "1 hint waiting");
    step(1);
    until_held();
    assert_eq!((model.asked().len(), session.seen()), (1, vec!["add".to_owned()]));
    assert!(model.asked()[0].latest().contains("The user says: Try the left one"));

    viewer.press("Approve each action");
    served.once("it will ask", |state| state["approve_each"] == true);
    step(2);
    viewer.sees("#status", "Needs approval");
    let pending = served.get("/state").json()["pending"].clone();
    assert_eq!((&pending["points"], session.seen().len()), (&json!([[800.0, 350.0]]), 0));
    eventually("the point is on the picture", || {
        viewer.0.eval("canvas.contentDocument.querySelector('.point')?.style.left") == "80%"
    });
    viewer.press("Approve");
    served.once("the next action waits", |state| state["pending"]["id"] == 2);
    assert_eq!(served.post("/approve", r#"{"id": 1, "approve": true}"#).status, 409);
    viewer.sees("#message", "500");
    viewer.press("Refuse");
    until_held();
    assert_eq!(session.seen(), ["wipe"]);
    assert_eq!(served.get("/turn/2").json()["results"][1]["error"]["code"], "denied");

    step(3);
    assert!(model.asked()[2].latest().contains("the user refused this action"));
    viewer.sees("#status", "Needs approval");
    assert_eq!(served.post("/input", r#"{"click": {"x": 500, "y": 350}}"#).status, 409);
    viewer.press("Pause");
    served.once("it is paused", |state| state["paused"] == true);
    viewer.sees("#advice", "Click and type");
    let (x, y) = viewer.on_the_preview(1200.0, 750.0);
    viewer.0.ok(&format!("click --x {x} --y {y}"));
    viewer.0.ok("press 'o t t e r 9 x Backspace Enter'");
    viewer.0.ok(&format!("scroll down --amount 120 --x {x} --y {y}"));
    eventually("the surface has scrolled", || session.eval("scrollY") == 120);
    let (x, y) = viewer.on_the_preview(800.0, 350.0);
    viewer.0.ok(&format!("click --x {x} --y {y}"));
    eventually("the click has arrived", || session.eval("seen.at(-1)") == "wipe");
    session
        .eval("history.pushState(0, '', '/moved'); addEventListener('keydown', (event) => saw(event.key))");
    viewer.0.eval(
        "for (const _ of [1, 2]) document.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape' }))",
    );
    assert_eq!(
        viewer.0.eval("new Promise(requestAnimationFrame).then(() => !document.querySelector('.taken'))"),
        true
    );
    viewer.press("Step");
    viewer.sees("#actions", "the user took over");
    until_held();
    assert_eq!(session.seen(), ["pin", "o,t,t,e,r,9", "wipe"]);

    viewer.0.ok("click --text 'Allowed actions'");
    viewer.0.ok("click --exact --text click --roles chk");
    served.once("click is off", |state| state["allowed_tools"] == json!(["press", "scroll"]));
    step(4);
    viewer.sees("#actions", "has not permitted click");
    let [before, after] = [2, 3].map(|at| model.asked().swap_remove(at));
    assert!(after.latest().contains("The user took over") && session.seen().is_empty());
    assert!(served.get("/turn/4").json()["at"].as_str().unwrap().ends_with("/moved"));
    let offers_click = |asked: &Asked| asked.messages()[0].to_string().contains("click(x");
    assert!(offers_click(&before) && !offers_click(&after));
    let is_hot = |pixel: &image::Rgb<u8>| pixel[0] > 200 && pixel[2] < 120;
    assert!(before.picture().pixels().any(is_hot) && !after.picture().pixels().any(is_hot));
    assert_eq!(served.post("/allowed_tools", r#"["click", "drag"]"#).status, 400);
    assert_eq!(
        served.post("/allowed_tools", r#"{"tools": ["click"]}"#).json()["allowed_tools"],
        json!(["click"])
    );

    viewer.press("Stop");
    let (status, reply) = served.end();
    assert_eq!((status, &reply["status"]), (1, &json!("stopped")));
    viewer.sees("#status", "Stopped");
    for name in ["log", "run/turns.jsonl", "run/report.html", "home/sessions/test/daemon.log"] {
        assert!(!std::fs::read_to_string(session.path(name)).unwrap().contains("otter"), "{name}");
    }
    let replayed = session.ok("replay run");
    assert_eq!(replayed["repeated"], 2);
    assert!(replayed["warnings"].to_string().contains("a user took over before turn 4"), "{replayed}");
}

#[test]
fn an_action_that_a_take_over_drops_is_no_longer_shown_as_held() {
    let session = Session::on(DESK);
    let model = ScriptedModel::saying(["click(347, 389)"]);
    let served = Served::run(&session, &model, "Count --mode pixels");
    served.once("it has begun", |state| state["held"] == true);
    served.post("/approve", r#"{"each": true}"#);
    served.post("/unpause", "");
    served.once("the action waits", |state| !state["pending"].is_null());
    served.post("/pause", "");
    served.post("/approve", r#"{"approve": true}"#);
    let viewer = Viewer::of(&served);
    viewer.sees("#actions", "Held by the pause.");
    viewer.sees("#message", "The rest of the reply runs");

    served.post("/input", r#"{"click": {"x": 800, "y": 350}}"#);
    viewer.sees("#actions", "No action yet.");
    assert!(!viewer.text_of("#message").contains("The rest of the reply runs"));
    viewer.press("Step");
    viewer.sees("#actions", "the user took over");
    assert_eq!(session.seen(), ["wipe"]);
    viewer.press("Stop");
    assert_eq!(served.end().1["status"], "stopped");
}

#[test]
fn a_hint_outlasts_its_turn() {
    let session = Session::on(DESK);
    let model = ScriptedModel::saying([plan(json!([{"press": "Tab"}])), done("")]);
    let served = Served::run(&session, &model, "Count --mode tree");
    served.once("it has begun", |state| state["held"] == true);
    served.post("/hint", r#"{"text": "Do not wipe"}"#);
    served.post("/unpause", "");
    assert_eq!(served.end().1["status"], "done");
    assert!(model.asked()[1].latest().contains("Earlier the user said: Do not wipe"));
}
