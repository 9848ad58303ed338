//! The cap, the schema and the other fields that some servers refuse.

use foveal_core::error::Code;
use foveal_model::{Message, Request};
use serde_json::json;

use crate::mock::{Mock, Reply};
use crate::rig::{ask, assert_error, greeting, model, picture, saying, setup, start};
use crate::services::{refusal, says, service};

fn with_schema() -> Request {
    Request { schema: Some(json!({"type": "object"})), ..greeting() }
}

#[tokio::test]
async fn each_provider_gets_the_cap_that_it_heeds_and_no_temperature() {
    for provider in ["openai", "lmstudio", "ollama", "llamacpp", "vllm", "openrouter", "gemini"] {
        let mock = service(|_| says("{}")).await;
        let model = model(&mock, &format!("--provider {provider} --max-reply-tokens 77")).await;
        ask(&model, &Request { schema: with_schema().schema, ..saying([Message::User(vec![picture()])]) })
            .await
            .unwrap();
        let body = mock.last().body;
        let caps = (body["max_tokens"].as_u64(), body["max_completion_tokens"].as_u64());
        assert_eq!(
            caps,
            if provider == "openai" { (None, Some(77)) } else { (Some(77), None) },
            "{provider}"
        );
        assert_eq!(body["messages"][0]["content"][0]["image_url"]["detail"] == "high", provider == "openai");
        assert_eq!(body.get("temperature"), None);
        let format =
            json!({"type": "json_schema", "json_schema": {"name": "reply", "schema": {"type": "object"}}});
        assert_eq!(body["response_format"], format);
    }
}

#[tokio::test]
async fn a_refused_field_is_given_up_once_and_for_all() {
    let extra = json!({"loc": ["body", "stream_options"], "msg": "Extra inputs are not permitted", "input": "max_tokens"});
    let grammar = json!({"error": {"code": 500, "message": "JSON schema conversion failed"}});
    for (flags, field, reply) in [
        (
            "",
            "max_tokens",
            refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ),
        (
            "--provider openai",
            "max_completion_tokens",
            refusal(400, "Unrecognized request argument: max_completion_tokens"),
        ),
        ("", "stream_options", Reply::json(422, json!({"detail": [extra]}))),
        (
            "",
            "temperature",
            refusal(400, "Unsupported value: 'temperature' does not support 0.2 with this model."),
        ),
        ("", "response_format", refusal(400, "Request contains an invalid argument.")),
        ("", "response_format", Reply::json(500, grammar)),
    ] {
        let mock =
            service(move |seen| if seen.body.get(field).is_some() { reply.clone() } else { says("{}") })
                .await;
        let model = model(&mock, &format!("--temperature 0.2 {flags}")).await;
        for _ in 0..2 {
            assert_eq!(ask(&model, &with_schema()).await.unwrap().text, "{}");
        }
        assert_eq!(mock.seen().len(), 3, "{field}");
        let [before, after] = [&mock.seen()[0], &mock.last()].map(|it| it.body.as_object().unwrap().len());
        assert_eq!(before - after, usize::from(!field.starts_with("max")), "only {field} changes");
    }
}

#[tokio::test]
async fn a_refusal_for_another_reason_does_not_cost_later_requests_their_schema() {
    let mock = Mock::giving([refusal(400, "bad"), refusal(400, "bad"), says("{}")]).await;
    let model = model(&mock, "").await;
    assert_error(&ask(&model, &with_schema()).await.unwrap_err(), Code::ModelError, "400: bad", "--model");
    ask(&model, &with_schema()).await.unwrap();
    assert!(mock.last().body["response_format"].is_object());
}

#[tokio::test]
async fn a_server_that_refuses_both_caps_is_asked_twice_and_a_high_cap_once() {
    for (message, count) in [
        ("max_tokens and max_completion_tokens are not supported", 2),
        ("max_tokens is too large: 8192. This model supports at most 4096", 1),
    ] {
        let mock = Mock::giving([refusal(400, message)]).await;
        let error = ask(&model(&mock, "").await, &greeting()).await.unwrap_err();
        assert_error(&error, Code::ModelError, message, "--max-reply-tokens");
        assert_eq!(mock.seen().len(), count);
    }
}

#[tokio::test]
async fn the_cap_leaves_room_in_a_small_window() {
    let mock = service(|_| says("Hi")).await;
    for (flags, cap, is_told) in [
        ("", 4096, false),
        ("--provider openrouter", 8192, false),
        ("--context 2048", 512, false),
        ("--context 2048 --max-reply-tokens 900", 900, false),
        ("--context 2048 --max-reply-tokens 4000", 1024, true),
    ] {
        let (model, logged) =
            start(setup(&format!("--base-url {} --model m {flags}", mock.url), &[]).unwrap()).await;
        let model = model.unwrap();
        ask(&model, &greeting()).await.unwrap();
        assert_eq!((model.reply_tokens(), &mock.last().body["max_tokens"]), (cap, &json!(cap)));
        assert_eq!(logged.contains("half the window"), is_told);
    }
}
