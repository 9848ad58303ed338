//! Messages and their streams, as a program sees them.

use std::sync::atomic::Ordering;

use serde_json::json;

use super::stalling::{HALF, Stalling};
use super::{Chat, assert_each_call_has_its_result, base64, of_type, png, saying, text_of, writing_calls};
use crate::harness::model::ScriptedModel;
use crate::harness::{Session, each, eventually};

#[test]
fn a_late_or_reconnecting_client_misses_nothing() {
    let reply = "A reply that is long enough to come in several pieces, with ünïcödé.";
    let (session, model) = (Session::new(), ScriptedModel::saying([reply]));
    let chat = Chat::start(&session, &model.flags());
    let stream = chat.send(json!({"prompt": "Hello"}));
    let live = chat.all(&stream);
    let delta = "assistant.delta";
    assert_eq!(each(&json!(live), "type"), [delta, delta, delta, "assistant.message", "done"]);
    assert_eq!([text_of(&live, delta), text_of(&live, "assistant.message")], [reply, reply]);
    assert_eq!(chat.all(&stream), live);
    assert_eq!(chat.events(&stream, "Last-Event-ID: 2\r\n").collect::<Vec<_>>(), live[2..]);
    assert_eq!(chat.0.get("/api/stream/nothing-1").status, 404);
    assert_eq!(chat.0.ask(&format!("GET /api/stream/{stream}"), "", "").status, 401);

    chat.all(&chat.send(json!({"prompt": "Elsewhere", "conversationId": "other"})));
    assert!(!model.asked()[1].text().contains("Hello"));
}

#[test]
fn a_bad_image_or_body_is_refused_and_the_conversation_goes_on() {
    let (session, model) = (Session::new(), ScriptedModel::saying(["Seen."]));
    let chat = Chat::start(&session, &model.flags());
    chat.say("First");
    let with_image = |data: String| format!(r#"{{"prompt": "Refused", "imageData": "{data}"}}"#);
    for (body, status, words) in [
        (with_image("AAAA".repeat((10 << 20) / 3 + 1)), 413, "10 MB"),
        (with_image("AAAA".repeat(12 << 20)), 413, "10 MB"),
        (with_image(format!("data:image/png;base64,{}", base64(b"<svg/>"))), 400, "not an image"),
        (with_image(base64(&png(40, 40, [9; 4])[..60])), 400, "damaged"),
        (with_image("%%%".into()), 400, "base64"),
        (r#"{"prompt": " "}"#.into(), 400, "empty"),
        (r#"{"prompt": 7}"#.into(), 400, "string"),
        (r#"{"prompt": "Refused", "conversationId": "../up"}"#.into(), 400, "id"),
    ] {
        let answer = chat.0.post("/api/message", &body);
        assert_eq!(answer.status, status, "{words}");
        assert!(answer.json()["error"]["message"].as_str().unwrap().contains(words), "{}", answer.json());
    }
    let events =
        chat.all(&chat.send(json!({"prompt": "Second", "imageData": base64(&png(3200, 200, [0; 4]))})));
    assert_eq!(text_of(&events, "assistant.message"), "Seen.");
    let asked = &model.asked()[1];
    assert!(asked.text().contains("First") && !asked.text().contains("Refused"));
    assert_eq!((asked.picture().dimensions(), asked.picture()[(0, 0)].0), ((1568, 98), [255; 3]));
}

#[test]
fn stop_hangs_up_on_the_model_and_keeps_what_it_said() {
    let (session, (model, flags)) = (Session::new(), Stalling::start());
    let chat = Chat::start(&session, &flags);
    let mut events = chat.events(&chat.send(json!({"prompt": "stall"})), "");
    assert_eq!(events.next().unwrap()["content"], HALF);
    let queued: Vec<_> = (0..16).map(|n| chat.send(json!({"prompt": format!("Queued {n}")}))).collect();
    assert_eq!(chat.0.post("/api/message", r#"{"prompt": "One too many"}"#).status, 429);

    assert_eq!(chat.0.post("/api/stop", "").json()["stopped"], 17);
    let rest: Vec<_> = events.collect();
    assert_eq!((text_of(&rest, "assistant.message").as_str(), &rest[1]["how"]), (HALF, &json!("stopped")));
    assert_eq!(chat.all(&queued[15]).last().unwrap()["how"], "stopped");
    eventually("the model is hung up on", || model.hung_up.load(Ordering::SeqCst) == 1);
    assert_eq!(text_of(&chat.say("Go on"), "assistant.message"), "The end.");
    assert!(model.latest().text().contains(HALF));
}

#[test]
fn stop_ends_a_tool_and_prompts_are_answered_in_order() {
    let model = ScriptedModel::responding(|number, asked| match number {
        1 => writing_calls(
            &[("do", r#"{"steps": [{"sleep": {"ms": 60000}}]}"#), ("list_applets", "{}")],
            "tool_calls",
        ),
        _ => saying(&format!("Re {}", asked.latest())),
    });
    let session = Session::new();
    let chat = Chat::start(&session, &model.flags());
    let mut events = chat.events(&chat.send(json!({"prompt": "Sleep"})), "");
    assert_eq!(events.next().unwrap()["name"], "do");
    chat.0.post("/api/stop", "");
    let rest: Vec<_> = events.collect();
    assert_eq!(of_type(&rest, "tool.result").iter().filter(|it| it["isError"] == true).count(), 2);

    let streams = ["a", "b", "c"].map(|prompt| chat.send(json!({"prompt": prompt})));
    assert_eq!(streams.map(|it| text_of(&chat.all(&it), "assistant.message")), ["Re a", "Re b", "Re c"]);
    assert!(model.asked()[3].text().ends_with("a\nRe a\nb\nRe b\nc"));
    assert_each_call_has_its_result(&model.asked()[3]);
}

#[test]
fn bad_model_flags_are_bad_usage() {
    Session::new().fails("chat --no-open --model local --provider ollama", "bad_input");
}
