//! A model server that answers as a test scripts it, in a vendor's own protocol.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{Response, Site, installed};

pub const SIGNATURE: &str = "c2lnbmVk";

/// A reply's text, and each call's name and arguments. A call named `computer` is one of OpenAI's batches.
pub type Said = (String, Vec<(&'static str, Value)>);

pub fn calling(calls: impl Into<Vec<(&'static str, Value)>>) -> Said {
    ("On with it.".into(), calls.into())
}

pub fn saying(text: impl Into<String>) -> Said {
    (text.into(), Vec::new())
}

pub struct ScriptedVendor {
    pub site: Site,
    api: &'static str,
    model: &'static str,
    exchanges: Arc<Mutex<Vec<Value>>>,
}

impl ScriptedVendor {
    /// `reply` gets the request's number, from 1, and its body.
    pub fn with(
        api: &'static str,
        model: &'static str,
        reply: impl Fn(usize, &Value) -> Said + Send + Sync + 'static,
    ) -> Self {
        let (site, exchanges) = (Site::start(None), Arc::new(Mutex::new(Vec::new())));
        let route = match api {
            "anthropic" => "/v1/messages".into(),
            "responses" => "/v1/responses".into(),
            "gemini" => format!("/v1beta/models/{model}:streamGenerateContent"),
            _ => "/api/chat".into(),
        };
        let kept = exchanges.clone();
        site.handle(&route, move |request| {
            let (body, number) =
                (serde_json::from_slice(&request.body).unwrap(), kept.lock().unwrap().len() + 1);
            let said = reply(number, &body);
            let events = match api {
                "anthropic" => messages_events(&said, number, &body),
                "responses" => responses_events(&said, number),
                "gemini" => gemini_events(&said),
                _ => ollama_events(&said),
            };
            let line = |event: &Value| match event["type"].as_str() {
                _ if api == "ollama" => format!("{event}\n"),
                Some(name) => format!("event: {name}\ndata: {event}\n\n"),
                None => format!("data: {event}\n\n"),
            };
            let stream = String::from_iter(events.iter().map(line));
            let is_beta = request.headers.contains_key("anthropic-beta");
            kept.lock().unwrap().push(json!({"request": body, "is_beta": is_beta, "events": events}));
            Response::new(200, stream).header("Content-Type", "text/event-stream")
        });
        Self { site, api, model, exchanges }
    }

    /// The last reply is given again and again.
    pub fn giving<const N: usize>(api: &'static str, model: &'static str, replies: [Said; N]) -> Self {
        Self::with(api, model, move |number, _| replies[number.min(N) - 1].clone())
    }

    pub fn flags(&self) -> String {
        format!("--base-url {} --api {} --model {}", self.site.url(""), self.api, self.model)
    }

    pub fn bodies(&self) -> Vec<Value> {
        self.exchanges.lock().unwrap().iter().map(|it| it["request"].clone()).collect()
    }

    /// Returns the bodies, once the vendor's SDK has accepted them and every reply.
    #[track_caller]
    pub fn checked(&self) -> Vec<Value> {
        let (file, bodies) = (tempfile::NamedTempFile::new().unwrap(), self.bodies());
        std::fs::write(&file, json!(*self.exchanges.lock().unwrap()).to_string()).unwrap();
        let checked = with_sdks("check_with_sdks.py", &[self.api, file.path().to_str().unwrap()]);
        assert_eq!(checked.trim(), bodies.len().to_string());
        bodies
    }
}

/// Runs a script of tests/clients, and returns what it printed.
#[track_caller]
pub fn with_sdks(script: &str, arguments: &[&str]) -> String {
    let mut python = Command::new("python3");
    python
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/clients").join(script))
        .args(arguments);
    let output =
        python.env("PYTHONPATH", installed("model-sdks")).env("no_proxy", "127.0.0.1").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Each reply reports 500 tokens in, of which 400 were cached, and 50 out.
fn messages_events((text, calls): &Said, number: usize, body: &Value) -> Vec<Value> {
    let usage = json!({"input_tokens": 100, "cache_read_input_tokens": 400, "output_tokens": 1});
    let message = json!({"id": "msg", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage});
    let thinking = vec![
        json!({"type": "thinking_delta", "thinking": "Hm."}),
        json!({"type": "signature_delta", "signature": SIGNATURE}),
    ];
    let mut blocks = vec![
        (json!({"type": "thinking", "thinking": "", "signature": ""}), thinking),
        (json!({"type": "text", "text": ""}), vec![json!({"type": "text_delta", "text": text})]),
    ];
    let toolset = body["tools"][0]["type"].as_str().and_then(|it| it.split_once("_toolset")).map(|it| it.0);
    for (at, (name, input)) in calls.iter().enumerate() {
        let mut block =
            json!({"type": "tool_use", "id": format!("toolu_{number}_{at}"), "name": name, "input": {}});
        toolset.iter().for_each(|&it| block["toolset_name"] = it.into());
        blocks.push((block, vec![json!({"type": "input_json_delta", "partial_json": input.to_string()})]));
    }
    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.extend(
            deltas.iter().map(|it| json!({"type": "content_block_delta", "index": index, "delta": it})),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let delta = match text.strip_prefix("refusal: ") {
        Some(why) => {
            json!({"stop_reason": "refusal", "stop_details": {"type": "refusal", "category": "general_harms", "explanation": why}})
        }
        None => json!({"stop_reason": if calls.is_empty() { "end_turn" } else { "tool_use" }}),
    };
    events.extend([
        json!({"type": "message_delta", "delta": delta, "usage": {"output_tokens": 50}}),
        json!({"type": "message_stop"}),
    ]);
    events
}

fn responses_events((text, calls): &Said, number: usize) -> Vec<Value> {
    let (phase, content) = (
        if calls.is_empty() { "final_answer" } else { "commentary" },
        json!([{"type": "output_text", "text": text, "annotations": []}]),
    );
    let mut items = vec![
        json!({"type": "reasoning", "id": format!("rs_{number}"), "summary": [], "encrypted_content": SIGNATURE}),
        json!({"type": "message", "id": format!("msg_{number}"), "role": "assistant", "status": "completed", "phase": phase, "content": content}),
    ];
    for (at, (name, given)) in calls.iter().enumerate() {
        let (id, checks) =
            (format!("call_{number}_{at}"), given.get("pending_safety_checks").cloned().unwrap_or(json!([])));
        items.push(match *name {
            "computer" => json!({"type": "computer_call", "id": format!("cu_{id}"), "call_id": id, "status": "completed", "actions": given["actions"], "pending_safety_checks": checks}),
            _ => json!({"type": "function_call", "call_id": id, "name": name, "arguments": given.to_string()}),
        });
    }
    let mut events = Vec::from_iter(
        items
            .iter()
            .enumerate()
            .map(|(at, it)| json!({"type": "response.output_item.done", "output_index": at, "item": it})),
    );
    events.insert(1, json!({"type": "response.output_text.delta", "item_id": "msg", "output_index": 1, "content_index": 0, "delta": text, "logprobs": []}));
    let usage = json!({
        "input_tokens": 500, "input_tokens_details": {"cached_tokens": 400, "cache_write_tokens": 0},
        "output_tokens": 50, "output_tokens_details": {"reasoning_tokens": 0}, "total_tokens": 550,
    });
    let response = json!({
        "id": "resp", "object": "response", "created_at": 0, "model": "m", "status": "completed", "error": null, "output": items,
        "parallel_tool_calls": true, "tool_choice": "auto", "tools": [], "usage": usage,
    });
    events.push(json!({"type": "response.completed", "response": response}));
    events.iter_mut().enumerate().for_each(|(at, it)| it["sequence_number"] = at.into());
    events
}

fn gemini_events((text, calls): &Said) -> Vec<Value> {
    let mut last = Vec::from_iter(
        calls.iter().map(|(name, args)| json!({"functionCall": {"name": name, "args": args}})),
    );
    last.resize(last.len().max(1), json!({"text": ""}));
    last[0]["thoughtSignature"] = SIGNATURE.into();
    let usage = json!({"promptTokenCount": 500, "cachedContentTokenCount": 400, "candidatesTokenCount": 40, "thoughtsTokenCount": 10});
    vec![
        json!({"candidates": [{"content": {"role": "model", "parts": [{"text": "Hm.", "thought": true}, {"text": text}]}}]}),
        json!({"candidates": [{"content": {"role": "model", "parts": last}, "finishReason": "STOP"}], "usageMetadata": usage}),
    ]
}

fn ollama_events((text, calls): &Said) -> Vec<Value> {
    let calls = Vec::from_iter(
        calls.iter().map(|(name, arguments)| json!({"function": {"name": name, "arguments": arguments}})),
    );
    vec![
        json!({"message": {"role": "assistant", "content": text, "tool_calls": calls}, "done": false}),
        json!({"message": {"role": "assistant", "content": ""}, "done": true, "done_reason": "stop", "prompt_eval_count": 500, "eval_count": 50}),
    ]
}

/// Returns the pictures in a body of any API, in order.
pub fn pictures_in(body: &Value) -> Vec<image::RgbImage> {
    let decoded = |text: &str| {
        let text = text.trim_start_matches("data:image/png;base64,").replace('-', "+").replace('_', "/");
        let bytes = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, text).unwrap();
        image::load_from_memory(&bytes).unwrap().into_rgb8()
    };
    match body {
        Value::String(text) if text.trim_start_matches("data:image/png;base64,").starts_with("iVBOR") => {
            vec![decoded(text)]
        }
        Value::Array(items) => items.iter().flat_map(pictures_in).collect(),
        Value::Object(keys) => keys.values().flat_map(pictures_in).collect(),
        _ => Vec::new(),
    }
}

/// Returns the conversation in a body of any API.
pub fn messages_in(body: &Value) -> &[Value] {
    ["messages", "input", "contents"].iter().find_map(|key| body[key].as_array()).unwrap()
}
