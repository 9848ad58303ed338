//! What the page and the report say of the user's part in a run.

use serde_json::json;

use super::{DESK, Served, Viewer, turns_of};
use crate::harness::model::{ScriptedModel, done, plan};
use crate::harness::{Gate, Session, eventually};

#[test]
fn a_hint_that_comes_while_the_model_says_done_reaches_it_and_the_run_goes_on() {
    let (session, gate) = (Session::on(DESK), Gate::shut());
    let held = gate.clone();
    let model = ScriptedModel::with(move |number, _| {
        held.pass();
        done(&format!("answer {number}"))
    });
    let served = Served::run(&session, &model, "Count --mode tree --max-turns 1 --out run");
    let viewer = Viewer::of(&served);
    viewer.press("Resume");
    eventually("the model is answering", || gate.arrivals() == 1);
    viewer.0.ok("type --target Hint --text 'Count <again>' --key Enter");
    viewer.sees("#hints", "1 hint waiting");
    gate.open();
    assert_eq!(served.end().1["answer"], "answer 2");
    assert!(model.asked()[1].latest().contains("The user says: Count <again>"));
    assert_eq!(turns_of(&session)[1]["hints"], json!(["Count <again>"]));
    assert!(
        std::fs::read_to_string(session.path("run/report.html")).unwrap().contains("Count &lt;again&gt;")
    );
}

#[test]
fn each_turn_has_its_own_instructions_and_what_the_user_ended_is_not_called_failed() {
    let session = Session::on(DESK);
    let model =
        ScriptedModel::saying([plan(json!([{"click": {"text": "Add"}}, {"click": {"text": "Wipe"}}]))]);
    let served = Served::run(&session, &model, "Count --mode tree --out run");
    let viewer = Viewer::of(&served);
    viewer.0.ok("emulate --viewport 1366x650");
    served.post("/approve", r#"{"each": true}"#);
    served.post("/unpause", "");
    let until_asked = |id: u64| served.once("an action waits", |state| state["pending"]["id"] == id);
    until_asked(1);
    served.post("/allowed_tools", r#"["click"]"#);
    served.post("/approve", r#"{"approve": false}"#);
    until_asked(2);
    served.post("/pause", "");
    served.post("/input", r#"{"click": {"x": 5, "y": 5}}"#);
    served.post("/unpause", "");
    until_asked(3);
    viewer.sees("#turn-title", "Turn 3");
    let instructions = || {
        viewer.0.eval("document.querySelector('#prompt details p').textContent").as_str().unwrap().to_owned()
    };
    let sent = |turn: usize| model.asked()[turn].messages()[0]["content"].as_str().unwrap().trim().to_owned();
    assert_ne!(sent(0), sent(2));
    assert!(instructions().ends_with(&sent(2)));
    assert!(viewer.0.eval("timeline.clientHeight").as_u64() > Some(8 * 32));
    assert_eq!(viewer.0.eval("steer.offsetTop >= live.offsetTop + live.offsetHeight"), true);
    viewer.press("Stop");
    viewer.sees("#status", "Stopped");
    assert_eq!(
        viewer.0.eval("[...document.querySelectorAll('#turns .tag')].map(it => it.textContent)"),
        json!(["refused", "taken over", "stopped"])
    );
    let listed = viewer.text_of("#actions ol");
    assert!(
        listed.contains("Add") && listed.contains("stopped before this action") && listed.contains("Wipe"),
        "{listed}"
    );
    viewer.0.ok("click --text 'Turn 1'");
    eventually("the first turn has the first instructions", || instructions().ends_with(&sent(0)));
    assert_eq!(session.seen(), [""; 0]);
}

#[test]
fn a_point_outside_the_crop_is_named_to_a_tenth_of_a_pixel() {
    let session = Session::on(DESK);
    session.ok("crop 0,0,100,100");
    let message = session.fails("click 126.36000000000003,50", "bad_input")["message"].clone();
    assert_eq!(message, "126.4,50 is outside the crop, 0,0,100,100");
}
