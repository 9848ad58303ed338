//! What Chat Completions servers send, and what each of them refuses.

use serde_json::{Value, json};

use crate::mock::{Mock, Received, Reply};

pub fn delta(delta: Value) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]})
}

pub fn words(text: &str) -> Value {
    delta(json!({"content": text}))
}

pub fn finish(reason: &str) -> Value {
    json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
}

pub fn events(chunks: &[Value]) -> String {
    chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).collect()
}

pub fn stream(chunks: &[Value]) -> Reply {
    Reply::stream(events(chunks) + "data: [DONE]\n\n")
}

pub fn says(text: &str) -> Reply {
    stream(&[words(text), finish("stop")])
}

pub fn refusal(status: u16, message: &str) -> Reply {
    Reply::json(status, json!({"error": {"message": message, "type": "invalid_request_error", "code": null}}))
}

pub fn list(entries: Value) -> Reply {
    Reply::json(200, json!({"object": "list", "data": entries}))
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// Lists the model `m`, refuses what every such server would, and then asks `answer`.
pub async fn service(answer: impl Fn(&Received) -> Reply + Send + Sync + 'static) -> Mock {
    Mock::new(move |seen| match (seen.method.as_str(), seen.path.as_str()) {
        ("GET", "/v1/models") => list(json!([{"id": "m"}])),
        ("POST", "/v1/chat/completions") => {
            validation_error(seen).map_or_else(|| answer(seen), |it| refusal(400, it))
        }
        _ => Reply::of(404, "404 page not found"),
    })
    .await
}

/// Applies the strictest rule that any server has for each field.
fn validation_error(seen: &Received) -> Option<&'static str> {
    let (body, messages) = (&seen.body, items(&seen.body["messages"]));
    let mut open_calls: Vec<&Value> = Vec::new();
    for message in messages {
        let images: Vec<&str> =
            items(&message["content"]).iter().filter_map(|it| it["image_url"]["url"].as_str()).collect();
        let is_taken = |url: &&str| {
            ["png", "jpeg"].iter().any(|it| url.starts_with(&format!("data:image/{it};base64,")))
        };
        if !images.iter().all(is_taken) {
            return Some("'url' field must be a base64 encoded image.");
        }
        if !images.is_empty() && message["role"] != "user" {
            return Some("Image URLs are only allowed for messages with role 'user'");
        }
        if message["role"] == "tool" {
            open_calls.retain(|id| **id != message["tool_call_id"]);
        } else if !open_calls.is_empty() {
            return Some("An assistant message with 'tool_calls' must be followed by tool messages");
        }
        for call in items(&message["tool_calls"]) {
            open_calls.push(&call["id"]);
            if call["function"]["arguments"].as_str().is_none_or(|it| it.parse::<Value>().is_err()) {
                return Some("Failed to parse tool call arguments as JSON");
            }
        }
    }
    let objections = [
        (seen.header("content-type") != Some("application/json"), "the body must be JSON"),
        (body["tool_choice"].is_object(), "Invalid tool_choice type: 'object'"),
        (body["tools"] == json!([]), "'tools': empty array"),
        (
            body["response_format"]["type"] == "json_object",
            "'response_format.type' must be 'json_schema' or 'text'",
        ),
        (
            body["response_format"]["json_schema"]["strict"] == true,
            "'additionalProperties' is required to be false",
        ),
        (
            messages.windows(2).any(|it| it[0]["role"] == "user" && it[1]["role"] == "user"),
            "roles must alternate",
        ),
    ];
    objections.into_iter().find(|it| it.0).map(|it| it.1)
}
