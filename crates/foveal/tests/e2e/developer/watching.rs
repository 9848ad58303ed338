//! `watch` and `ask`.

use std::cell::RefCell;

use serde_json::json;

use crate::dashboard::served::Served;
use crate::dashboard::{DESK, Viewer};
use crate::harness::{Background, Session, eventually};
use crate::mcp::peer::{Peer, reply};

#[test]
fn a_person_sees_each_command_and_holds_the_next_one_back() {
    let session = Session::new();
    session.fails("watch --no-open", "no_surface");
    session.show(DESK);
    let served = Served::start(&session, "watch --no-open");
    let viewer = Viewer::of(&served);
    viewer.on_the_preview(0.0, 0.0);
    session.ok("click --text Add");
    viewer.sees("#turns", "Add");

    viewer.press("Pause");
    served.once("it is paused", |state| state["paused"] == true);
    let held = Background::start(&session, "click --text Wipe --timeout 5 --format json");
    viewer.sees("#message", "A command is waiting");
    viewer.press("Resume");
    assert_eq!(held.end().status, 0);
    assert_eq!(session.seen(), ["add", "wipe"]);

    viewer.press("Pause");
    served.once("it is paused again", |state| state["paused"] == true);
    let held = Background::start(&session, "click --text Wipe --format json");
    served.once("the command waits", |state| state["held"] == true);
    assert_eq!(served.post("/input", r#"{"click": {"x": 500, "y": 350}}"#).status, 200);
    drop(served);
    assert_eq!(held.end().json()["error"]["code"], "stale");
    assert_eq!(session.seen(), ["add"]);
}

#[test]
fn ask_opens_a_dashboard_on_which_a_person_logs_in_and_answers() {
    let session = Session::on(DESK);
    session.fails("ask 'Anyone?' --no-open --timeout 1", "timeout");
    let asking = Served::start(&session, "ask '<b>Please log in</b>' --no-open");
    let viewer = Viewer::of(&asking);
    viewer.sees("#message", "<b>Please log in</b>");
    let (x, y) = viewer.on_the_preview(1200.0, 750.0);
    viewer.0.ok(&format!("click --x {x} --y {y}"));
    viewer.0.ok("press 'o t t e r 9 Enter'");
    viewer.0.ok("type --target Answer --text 'I am in'");
    viewer.press("Done");
    let (status, answer) = asking.end();
    assert_eq!((status, &answer["answer"]), (0, &json!("I am in")));
    assert!(!answer.to_string().contains("otter") && !answer.to_string().contains("token"), "{answer}");
    assert_eq!(session.seen(), ["pin", "o,t,t,e,r,9"]);
    viewer.sees("#status", "Ended");
}

#[test]
fn the_ask_tool_reports_progress_until_the_person_is_done() {
    let session = Session::on(DESK);
    let served = Served::start(&session, "watch --no-open");
    let mut peer = Peer::start(&session, "--session test");
    let call = peer.send(
        "tools/call",
        json!({"name": "ask", "arguments": {"message": "Enter the code"}, "_meta": {"progressToken": "p"}}),
    );
    served.once("the question is shown", |state| state["question"]["message"] == "Enter the code");
    let peer = RefCell::new(peer);
    eventually("two notifications have come", || {
        peer.borrow_mut().ask("ping", json!({}));
        peer.borrow().heard.matches("notifications/progress").count() > 1
    });
    let mut peer = peer.into_inner();
    assert_eq!(served.post("/answer", "{}").status, 200);
    assert_eq!(reply(&peer.response(call)["result"])["answer"], "done");
    served.once("the session goes on", |state| state["paused"] == false);
    peer.ok("click", json!({"text": "Add"}));
    assert!(!peer.heard.contains(&served.token));
}
