//! The Messages API, against a server that refuses what Anthropic does.

use foveal_core::error::Code;
use foveal_model::{Delta, End, Image, Message, Model, Part, ProviderData, Request, Tool, Usage};
use serde_json::{Value, json};

use crate::calls::{call, result};
use crate::mock::{Mock, Received, Reply};
use crate::rig::{
    as_message, ask, ask_with_deltas, assert_error, greeting, model_with, picture, png, saying, waits,
};
use crate::services::items;

fn error(kind: &str, message: &str) -> Value {
    json!({"type": "error", "error": {"type": kind, "message": message}})
}

fn stream(events: &[Value]) -> Reply {
    let event = |it: &Value| format!("event: {}\ndata: {it}\n\n", it["type"].as_str().unwrap());
    Reply::stream(events.iter().map(event).collect::<String>())
}

fn block(index: u64, start: Value, deltas: &[Value]) -> Vec<Value> {
    let mut events = vec![json!({"type": "content_block_start", "index": index, "content_block": start})];
    events
        .extend(deltas.iter().map(|it| json!({"type": "content_block_delta", "index": index, "delta": it})));
    events.push(json!({"type": "content_block_stop", "index": index}));
    events
}

fn text(index: u64, text: &str) -> Vec<Value> {
    block(index, json!({"type": "text", "text": ""}), &[json!({"type": "text_delta", "text": text})])
}

fn message(blocks: &[Vec<Value>], reason: &str) -> Vec<Value> {
    let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 1});
    let start =
        json!({"type": "message_start", "message": {"content": [], "stop_reason": null, "usage": usage}});
    let end =
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 25}});
    [vec![start, json!({"type": "ping"})], blocks.concat(), vec![end, json!({"type": "message_stop"})]]
        .concat()
}

fn says(words: &str) -> Reply {
    stream(&message(&[text(0, words)], "end_turn"))
}

fn blocks(body: &Value) -> Vec<&Value> {
    let outer = items(&body["messages"]).iter().flat_map(|it| items(&it["content"]));
    outer.flat_map(|it| [it].into_iter().chain(items(&it["content"]))).collect()
}

fn validation_error(seen: &Received) -> Option<&'static str> {
    let (body, blocks) = (&seen.body, blocks(&seen.body));
    let known = ["model", "stream", "max_tokens", "messages", "system", "tools", "temperature", "thinking"];
    let turns = || items(&body["messages"]).iter().map(|it| items(&it["content"]));
    let is_late = |it: &[Value]| it[0]["type"] != "tool_result" && it[1]["type"] == "tool_result";
    let objections = [
        (seen.path != "/v1/messages" || seen.header("x-api-key") != Some("sk-ant-test"), "not found"),
        (seen.header("anthropic-version") != Some("2023-06-01"), "anthropic-version: header is required"),
        (!body["max_tokens"].is_u64(), "max_tokens: Field required"),
        (body.as_object()?.keys().any(|it| !known.contains(&it.as_str())), "Extra inputs are not permitted"),
        (body.get("temperature").is_some_and(|it| it != 1.0), "`temperature` is deprecated for this model."),
        (turns().any(<[Value]>::is_empty), "all messages must have non-empty content"),
        (turns().any(|it| it.windows(2).any(is_late)), "tool_result blocks must come first"),
        (
            blocks.iter().any(|it| it["text"].as_str().is_some_and(|it| it.trim().is_empty())),
            "text must be non-empty",
        ),
        (
            blocks.iter().any(|it| it["type"] == "thinking" && it["signature"] != "s"),
            "Invalid signature in thinking block",
        ),
        (
            body["thinking"].get("block_binding").is_some() && seen.header("anthropic-beta").is_none(),
            "it is in beta",
        ),
        (
            blocks.iter().any(|it| it["type"] == "tool_use" && !it["input"].is_object()),
            "input: should be an object",
        ),
        (
            blocks.iter().any(|it| it["id"].as_str().is_some_and(|it| it.contains(['.', ':']))),
            "id: should match",
        ),
    ];
    objections.into_iter().find(|it| it.0).map(|it| it.1)
}

/// Gives the replies in turn to the requests that it does not refuse.
async fn claude(replies: impl Into<Vec<Reply>>, flags: &str) -> (Mock, Model) {
    let replies = replies.into();
    let mock = Mock::new(move |seen| match validation_error(seen) {
        Some(it) => Reply::json(400, error("invalid_request_error", it)),
        None => replies[seen.number.min(replies.len() - 1)].clone(),
    })
    .await;
    let line = format!("--provider anthropic --base-url {} --model claude-opus-5-5 {flags}", mock.url);
    let model = model_with(&line, &[("ANTHROPIC_API_KEY", "sk-ant-test")]).await;
    (mock, model)
}

#[tokio::test]
async fn thinking_text_and_calls_are_read_and_go_back_unchanged() {
    let thought = [
        json!({"type": "thinking_delta", "thinking": "Hm"}),
        json!({"type": "signature_delta", "signature": "s"}),
    ];
    let using = |id| json!({"type": "tool_use", "id": id, "name": "look", "input": {}});
    let partial = |text| json!({"type": "input_json_delta", "partial_json": text});
    let content = [
        block(0, json!({"type": "thinking", "thinking": ""}), &thought),
        text(1, "Looking"),
        block(2, using("a"), &[partial("{\"x\""), partial(": 1}")]),
        block(3, using("b"), &[partial("")]),
    ];
    let (mock, model) =
        claude([stream(&message(&content, "tool_use")).in_chunks_of(5), says("Done")], "").await;
    let (answer, deltas) = ask_with_deltas(&model, &greeting()).await;
    let answer = answer.unwrap();
    assert_eq!(deltas, [Delta::Thinking("Hm".into()), Delta::Text("Looking".into())]);
    assert_eq!(answer.calls, [call("a", "look", "{\"x\": 1}"), call("b", "look", "{}")]);
    assert_eq!(
        (answer.end, answer.usage),
        (End::Complete, Some(Usage { input: 100, output: 25, cached: 90 }))
    );

    let failed = Message::ToolResult { id: "b".into(), parts: Vec::new(), is_error: true };
    let request = Request {
        system: "Be brief".into(),
        schema: Some(json!({"type": "object"})),
        tools: vec![Tool {
            name: "look".into(),
            description: "Looks".into(),
            parameters: json!({"type": "object"}),
        }],
        messages: vec![
            Message::user("Go"),
            as_message(&answer),
            result("a", [picture()]),
            Message::user("So?"),
            failed,
        ],
        ..Request::default()
    };
    assert_eq!(ask(&model, &request).await.unwrap().text, "Done");
    let body = mock.last().body;
    assert_eq!(
        (&body["system"], &body["tools"][0]["input_schema"]),
        (&json!("Be brief"), &json!({"type": "object"}))
    );
    assert_eq!(body["messages"][1]["content"][2]["input"], json!({"x": 1}));
    assert_eq!(
        body["messages"][1]["content"][0],
        json!({"type": "thinking", "thinking": "Hm", "signature": "s"})
    );
    assert_eq!(body["thinking"]["block_binding"]["prefix_mismatch_behavior"], "drop_block");
    let results = &body["messages"][2]["content"];
    assert_eq!(results[0]["content"][0]["source"]["media_type"], "image/png");
    assert_eq!((&results[1]["is_error"], &results[2]["text"]), (&json!(true), &json!("So?")));
    assert_eq!(mock.seen().len(), 2);
}

#[tokio::test]
async fn blank_turns_and_another_servers_calls_are_made_acceptable() {
    let (mock, model) = claude([says("Fine")], "").await;
    let foreign = Message::Assistant {
        text: " ".into(),
        calls: vec![call("fn.look:0", "look", "{\"x")],
        echo: ProviderData::default(),
    };
    let history =
        [Message::user("Go"), Message::assistant(""), Message::user("On"), foreign, result("fn.look:0", [])];
    assert_eq!(ask(&model, &saying(history)).await.unwrap().text, "Fine");
    let turns = &mock.last().body["messages"];
    assert_eq!(turns[1]["content"][0]["id"], turns[2]["content"][0]["tool_use_id"]);
}

#[tokio::test]
async fn each_stop_reason_has_its_end() {
    for (reason, end) in [
        ("end_turn", End::Complete),
        ("stop_sequence", End::Complete),
        ("max_tokens", End::CutOff),
        ("pause_turn", End::CutOff),
        ("refusal", End::Refused),
        ("model_context_window_exceeded", End::ContextFull),
    ] {
        let whole =
            json!({"type": "message", "content": [{"type": "text", "text": "a"}], "stop_reason": reason});
        for reply in [stream(&message(&[text(0, "a")], reason)), Reply::json(200, whole)] {
            let answer = ask(&claude([reply], "").await.1, &greeting()).await.unwrap();
            assert_eq!((&*answer.text, answer.end), ("a", end), "{reason}");
        }
    }
}

#[tokio::test]
async fn a_temperature_is_sent_only_if_asked_for_and_dropped_if_refused() {
    let (mock, model) = claude([says("a")], "--temperature 0").await;
    ask(&model, &greeting()).await.unwrap();
    let sent: Vec<_> = mock.seen().iter().map(|it| it.body["temperature"].as_f64()).collect();
    assert_eq!(sent, [Some(0.0), None]);
}

#[tokio::test]
async fn overload_a_rate_limit_and_a_broken_stream_are_tried_again() {
    let half = &message(&[text(0, "Half")], "end_turn")[..4];
    let replies = [
        Reply::json(529, error("overloaded_error", "Overloaded")),
        Reply::json(429, error("rate_limit_error", "Slow down")).header("retry-after", 0),
        stream(&[half, &[error("overloaded_error", "Overloaded")]].concat()),
        stream(half),
        says("Whole"),
    ];
    let (answer, deltas) = ask_with_deltas(&claude(replies, "").await.1, &greeting()).await;
    assert_eq!((&*answer.unwrap().text, waits(&deltas).len()), ("Whole", 4));
}

fn padded(length: usize) -> Image {
    Image::new([&png(100, 100).bytes[..], &vec![0; length]].concat())
}

#[tokio::test]
async fn the_oldest_pictures_give_way_to_the_limits() {
    for (count, image, kept) in [
        (105, png(800, 600), 100),
        (25, png(2400, 1300), 20),
        (25, png(2000, 1100), 25),
        (3, padded(7_400_000), 2),
    ] {
        let (mock, model) = claude([says("Seen")], "").await;
        ask(&model, &saying([Message::User(vec![Part::Image(image); count])])).await.unwrap();
        let body = mock.last().body;
        let are_images: Vec<bool> = blocks(&body).iter().map(|it| it["type"] == "image").collect();
        assert_eq!(are_images, [vec![false; count - kept], vec![true; kept]].concat());
    }
}

#[tokio::test]
async fn a_picture_over_the_limits_is_not_sent() {
    let (mock, model) = claude([says("Seen")], "").await;
    for image in [png(100, 8001), padded(7_600_000)] {
        let error = ask(&model, &saying([Message::User(vec![Part::Image(image)])])).await.unwrap_err();
        assert_error(&error, Code::TooLarge, "too large for Anthropic", "shrink");
    }
    assert!(mock.seen().is_empty());
}
