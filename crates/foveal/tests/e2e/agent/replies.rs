//! Replies as models really give them, and servers as they really fail.

use foveal_os::ReservedPort;
use serde_json::json;

use super::{run, turns};
use crate::harness::model::{ScriptedModel, done, plan, streamed};
use crate::harness::{Response, Session};

const PAGE: &str = "<button id=go>Go</button>";

#[test]
fn a_reply_that_is_cut_off_unreadable_or_out_of_range_causes_no_action() {
    let session = Session::on(PAGE);
    let go = || json!({"click": "Go"});
    let faults = [
        (plan(json!([go()])), "length", "cut off"),
        ("I would press Go.".into(), "stop", "JSON"),
        (r#"{"thought": "", "actions": [{"click": "Go"}, {"cli"#.into(), "stop", "caused no action"),
        (plan(json!([go(), {"click": {"x": 500, "y": 1001}}])), "stop", "out of range"),
        (plan(json!([go(), {"click": {"x": 0.5, "y": 0.25}}])), "stop", "fractions"),
        (plan(json!([go(), {"clik": "Go"}])), "stop", "did you mean click?"),
        (plan(json!([go(), {"wait": {"text": "Go", "timeout": 9000}}])), "stop", "too long"),
        (plan(json!(vec![go(); 9])), "stop", "8"),
        (format!("<think>{}", plan(json!([go()]))), "stop", "caused no action"),
    ];
    let script = faults.clone();
    let model = ScriptedModel::responding(move |number, _| match script.get(number - 1) {
        Some((reply, finish, _)) => streamed(reply, finish),
        None => streamed(
            &format!(
                "<think>{}</think>\n```json\n{}\n```",
                plan(json!([go(), go()])),
                plan(json!([go(), {"done": {"answer": "ok"}}]))
            ),
            "stop",
        ),
    });
    assert_eq!(run(&session, &model, "Go --max-repeats 0 --out run")["status"], "done");
    assert_eq!(session.seen(), ["go"]);
    let (asked, turns) = (model.asked(), turns(&session, "run"));
    for (at, (_, _, why)) in faults.iter().enumerate() {
        let told = asked[at + 1].latest();
        assert!(told.contains("caused no action") && told.contains(why), "{why}: {told}");
        assert!(turns[at]["actions"] == json!([]) && turns[at]["error"]["message"].is_string());
    }
}

#[test]
fn a_busy_server_and_a_dropped_stream_are_tried_again_and_act_once() {
    let session = Session::on(PAGE);
    let reply = plan(json!([{"click": "Go"}, {"done": {"answer": ""}}]));
    let model = ScriptedModel::responding(move |number, _| match number {
        1 => Response::new(429, r#"{"error": {"message": "slow down"}}"#).header("Retry-After", "0"),
        2 => Response::new(503, "<h1>Busy</h1>").header("Retry-After", "0"),
        3 => Response::new(200, format!("data: {}\n\n", json!({"choices": [{"delta": {"content": reply}}]})))
            .header("Content-Type", "text/event-stream"),
        _ => streamed(&reply, "stop"),
    });
    assert_eq!(run(&session, &model, "Go")["turns"], 1);
    assert_eq!((session.seen(), model.asked().len()), (vec!["go".to_owned()], 4));
}

#[test]
fn a_server_that_keeps_failing_or_is_not_there_ends_the_run_with_its_record() {
    let session = Session::on(PAGE);
    let model = ScriptedModel::responding(|number, _| match number {
        1 => streamed(&plan(json!([{"click": "Go"}])), "stop"),
        _ => Response::new(500, r#"{"error": "out of memory"}"#).header("Retry-After", "0"),
    });
    let reply = run(&session, &model, "Go --out run");
    assert_eq!((&reply["status"], &reply["error"]["code"]), (&json!("error"), &json!("model_error")));
    assert!(
        reply["error"]["message"].as_str().unwrap().contains("out of memory") && model.asked().len() < 10
    );
    assert!(
        turns(&session, "run")[0]["results"][0]["ok"] == true && session.path("run/report.html").exists()
    );

    let closed = ReservedPort::new().unwrap();
    let port = closed.number();
    let error =
        session.fails(&format!("run Go --model any --base-url http://127.0.0.1:{port}/v1"), "model_error");
    assert!(error["message"].as_str().unwrap().contains(&port.to_string()), "{error}");
    session.fails("run Go", "unavailable");
}

#[test]
fn calls_that_a_server_has_parsed_are_carried_out() {
    let session = Session::on("<button id=go style='position: fixed; inset: 0'>Go</button>");
    let model = ScriptedModel::responding(|number, _| {
        let arguments = json!({"action": "left_click", "coordinate": [5, 10]}).to_string();
        let call = json!({"index": 0, "id": "1", "type": "function", "function": {"name": "computer_use", "arguments": arguments}});
        let whole = json!({"choices": [{"message": {"content": null, "tool_calls": [call]}, "finish_reason": "tool_calls"}]});
        match number {
            1 => Response::new(200, whole.to_string()).header("Content-Type", "application/json"),
            _ => streamed(&done(""), "stop"),
        }
    });
    assert_eq!(run(&session, &model, "Go")["usage"]["estimated"], true);
    assert_eq!(session.seen(), ["go"]);
}
