//! Tool calls and pictures in Chat Completions, there and back.

use foveal_core::error::Code;
use foveal_model::{End, Image, Message, Part, ProviderData, Request, Tool, ToolCall};
use serde_json::{Value, json};

use crate::rig::{as_message, ask, assert_error, greeting, model, model_with, outcome, picture, saying};
use crate::services::{delta, finish, items, refusal, says, service, stream};

fn piece(index: Option<u64>, id: Option<&str>, name: Option<&str>, arguments: impl Into<Value>) -> Value {
    let mut call =
        json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments.into()}});
    call.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    delta(json!({"tool_calls": [call]}))
}

pub fn call(id: &str, name: &str, arguments: &str) -> ToolCall {
    ToolCall { id: id.into(), name: name.into(), arguments: arguments.into() }
}

pub fn result(id: &str, parts: impl Into<Vec<Part>>) -> Message {
    Message::ToolResult { id: id.into(), parts: parts.into(), is_error: false }
}

#[tokio::test]
async fn calls_are_joined_however_each_server_cuts_them() {
    let (x, y) = (r#"{"x":1}"#, r#"{"y":2}"#);
    let first = |index, arguments: &str| piece(index, Some("a"), Some("look"), arguments);
    let second = |index, arguments: &str| piece(index, Some("b"), Some("look"), arguments);
    let more = |index, arguments: &str| piece(index, None, None, arguments);
    let (zero, one) = (Some(0), Some(1));
    for (way, mut chunks) in [
        ("interleaved", vec![first(zero, ""), second(one, "{\"y"), more(zero, x), more(one, "\":2}")]),
        ("whole, with no index", vec![first(None, x), second(None, y)]),
        ("whole, with one index", vec![first(zero, x), second(zero, y)]),
        (
            "in pieces, with no index",
            vec![first(None, "{\"x"), more(None, "\":1}"), second(None, ""), more(None, y)],
        ),
        (
            "named in each piece",
            vec![first(zero, "{\"x"), first(zero, "\":1}"), first(zero, ""), second(one, y)],
        ),
        ("parsed", vec![piece(zero, Some("a"), Some("look"), json!({"x": 1})), second(one, y)]),
    ] {
        // Gemini's reason, which does not tell of the calls.
        chunks.push(finish("stop"));
        let answer = outcome(stream(&chunks)).await.unwrap();
        assert_eq!(answer.calls, [call("a", "look", x), call("b", "look", y)], "{way}");
        assert_eq!(answer.end, End::Complete);
    }
}

#[tokio::test]
async fn calls_with_no_id_get_their_own_and_no_arguments_are_an_empty_object() {
    let nameless = |name, arguments| piece(None, Some(""), Some(name), arguments);
    let chunks = [nameless("a", "{}"), nameless("a", "{}"), nameless("b", ""), finish("tool_calls")];
    let calls = outcome(stream(&chunks)).await.unwrap().calls;
    let seen: Vec<_> = calls.iter().map(|it| (&*it.name, &*it.arguments)).collect();
    assert_eq!(seen, [("a", "{}"), ("a", "{}"), ("b", "{}")]);
    assert!(!calls[0].id.is_empty() && calls[0].id != calls[1].id);
}

#[tokio::test]
async fn a_call_that_was_cut_off_is_kept_as_it_came_and_does_not_spoil_the_next_turn() {
    let cut = stream(&[piece(Some(0), Some("a"), Some("look"), "{\"x"), finish("length")]);
    let mock = service(move |seen| if seen.number == 0 { cut.clone() } else { says("Sorry") }).await;
    let model = model(&mock, "").await;
    let answer = ask(&model, &greeting()).await.unwrap();
    assert_eq!((answer.end, &*answer.calls[0].arguments), (End::CutOff, "{\"x"));
    let failure =
        Message::ToolResult { id: "a".into(), parts: vec![Part::Text("cut off".into())], is_error: true };
    ask(&model, &saying([Message::user("Go"), as_message(&answer), failure])).await.unwrap();
    assert_eq!(mock.last().body["messages"][2]["content"], "Error: cut off");
}

#[tokio::test]
async fn a_results_pictures_follow_all_the_results_in_a_users_turn() {
    let mock = service(|_| says("Seen")).await;
    let calls = vec![call("a", "look", "{}"), call("b", "look", "{}")];
    let request = Request {
        system: "Be brief".into(),
        tools: vec![Tool {
            name: "look".into(),
            description: "Looks".into(),
            parameters: json!({"type": "object"}),
        }],
        ..saying([
            Message::user("One"),
            Message::user("Two"),
            Message::Assistant { text: String::new(), calls, echo: ProviderData::default() },
            result("a", [Part::Text("A page".into()), picture()]),
            result("b", [Part::Image(Image::new([0xFF, 0xD8, 0xFF]))]),
            Message::user("Well?"),
        ])
    };
    ask(&model(&mock, "").await, &request).await.unwrap();
    let body = mock.last().body;
    let roles: Vec<_> = items(&body["messages"]).iter().map(|it| &it["role"]).collect();
    assert_eq!(roles, ["system", "user", "assistant", "tool", "tool", "user"]);
    assert_eq!(body["messages"][1]["content"], "One\n\nTwo");
    let last = &body["messages"][5]["content"];
    assert_eq!((&last[2]["text"], &last[4]["text"]), (&json!("From the call b:"), &json!("Well?")));
    assert_eq!(last[3]["image_url"], json!({"url": "data:image/jpeg;base64,/9j/"}));
    let function = json!({"name": "look", "description": "Looks", "parameters": {"type": "object"}});
    assert_eq!(body["tools"], json!([{"type": "function", "function": function}]));
}

#[tokio::test]
async fn a_webp_picture_is_not_sent() {
    let mock = service(|_| says("Seen")).await;
    let request = saying([Message::User(vec![Part::Image(Image::new(*b"RIFF\0\0\0\0WEBPVP8 "))])]);
    assert_error(
        &ask(&model(&mock, "").await, &request).await.unwrap_err(),
        Code::BadInput,
        "neither PNG",
        "PNG",
    );
    assert!(mock.seen().is_empty());
}

#[tokio::test]
async fn signatures_go_back_to_their_model_after_being_stored_and_to_no_other() {
    let extra = json!({"google": {"thought_signature": "c2ln"}});
    let encrypted = json!({"type": "reasoning.encrypted", "data": "xyz", "index": 1});
    let detail =
        |text, signature| json!({"type": "reasoning.text", "text": text, "signature": signature, "index": 0});
    let details = json!([detail("Let me look", "signed"), encrypted]);
    let first = stream(&[
        delta(json!({"reasoning": "Let me", "reasoning_details": [detail("Let me", "")]})),
        delta(json!({"reasoning": " look", "reasoning_details": [detail(" look", "signed"), encrypted]})),
        delta(
            json!({"tool_calls": [{"id": "", "function": {"name": "look", "arguments": "{}"}, "extra_content": extra}]}),
        ),
        finish("stop"),
    ]);
    let mock = service(move |seen| {
        let turn = &seen.body["messages"][1];
        let echoed = (&turn["tool_calls"][0]["extra_content"], &turn["reasoning_details"]);
        match seen.body["model"] == "m" {
            _ if seen.number == 0 => first.clone(),
            true if echoed != (&extra, &details) => {
                refusal(400, "Function call is missing a thought_signature")
            }
            false if echoed != (&Value::Null, &Value::Null) => refusal(400, "Unknown parameter"),
            _ => says("Thanks"),
        }
    })
    .await;
    let same = model(&mock, "").await;
    let mut answer = ask(&same, &greeting()).await.unwrap();
    let stored = serde_json::to_string(&(&answer.calls, &answer.echo)).unwrap();
    let original = answer.clone();
    (answer.calls, answer.echo) = serde_json::from_str(&stored).unwrap();
    assert_eq!(answer, original);
    let history =
        [Message::User(vec![picture()]), as_message(&answer), result(&answer.calls[0].id, [picture()])];
    for model in [same, model_with(&format!("--base-url {} --model other", mock.url), &[]).await] {
        assert_eq!(ask(&model, &saying(history.clone())).await.unwrap().text, "Thanks");
    }
}
