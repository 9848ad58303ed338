//! The official `openai` client, through the proxy.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::rig::{KEY, Rig};
use super::screens::{NONE, heat_in, png};
use super::wire::{completion, saying};
use crate::harness::model::streamed;
use crate::harness::{Response, Site, installed};

#[test]
fn the_python_client_works_streaming_and_not() {
    let upstream = Site::start(None);
    let as_json =
        |status, body: String| Response::new(status, body).header("Content-Type", "application/json");
    upstream.handle("/v1/models", move |_| as_json(200, json!({"data": [{"id": "some-model"}]}).to_string()));
    upstream.handle("/v1/chat/completions", move |request| {
        let body: Value = serde_json::from_slice(&request.body).unwrap();
        let call = json!({"id": "a", "type": "function", "function": {"name": "click", "arguments": "{\"x\": 750, \"y\": 750}"}});
        match body["messages"].as_array().unwrap().len() {
            1 => as_json(200, saying("click(250, 250)")),
            3 if request.headers["x-stainless-retry-count"] == "0" => {
                as_json(429, "{}".into()).header("Retry-After-Ms", "1")
            }
            3 => streamed("It has not changed, so I try the middle.\nclick(500, 500)", "stop"),
            5 => as_json(200, completion(json!({"content": "", "tool_calls": [call]}), "tool_calls")),
            _ => as_json(400, json!({"error": {"message": "Too long"}}).to_string()),
        }
    });
    let rig = Rig::before(&upstream.url("/v1"), "");
    let mut client = Command::new("python3");
    client.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/clients/openai_agent.py"));
    client.args([&rig.url("/v1"), KEY, &png()]);
    let output =
        client.env("PYTHONPATH", installed("model-sdks")).env("no_proxy", "127.0.0.1").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let got: Value = serde_json::from_slice(&output.stdout).unwrap();
    let expected = json!({
        "models": ["some-model"],
        "whole": "click(250, 250)",
        "streamed": "It has not changed, so I try the middle.\nclick(500, 500)",
        "tool": "click",
        "error": [400, "Too long"],
    });
    assert_eq!(got, expected);
    let requests = upstream.requests();
    assert!(requests.iter().all(|it| it.headers["authorization"] == format!("Bearer {KEY}")));
    let heat: Vec<_> = requests[1..].iter().map(|it| heat_in(&it.body)).collect();
    assert_eq!(heat, [&NONE[..], &[[250, 250]], &[[250, 250]], &[[500, 500]], &[[750, 750]]]);
}
