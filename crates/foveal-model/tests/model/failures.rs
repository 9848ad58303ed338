//! What is tried again, what is not, and what the user is told.

use std::time::Duration;

use foveal_core::error::Code;
use foveal_model::{Delta, Request};
use foveal_os::ReservedPort;
use serde_json::json;

use crate::mock::{Ending, Mock, Reply};
use crate::rig::{
    ask, ask_with_deltas, assert_error, greeting, model, model_with, outcome, setup, start, waits,
};
use crate::services::{events, finish, refusal, says, stream, words};

#[tokio::test]
async fn every_shape_of_error_gives_its_message() {
    let upstream =
        json!({"error": {"code": 400, "message": "Provider returned error", "metadata": {"raw": "no good"}}});
    for reply in [
        refusal(400, "no good"),
        Reply::json(400, json!({"error": {"message": "no good", "code": "bad_thing"}})),
        Reply::json(400, json!({"error": {"message": "no good", "code": 400}})),
        Reply::json(400, json!({"error": "no good"})),
        Reply::json(
            400,
            json!([{"error": {"message": "no good", "code": 400, "status": "INVALID_ARGUMENT"}}]),
        ),
        Reply::json(400, json!({"object": "error", "message": "no good"})),
        Reply::json(400, json!({"detail": "no good"})),
        Reply::of(400, "no\ngood\n"),
        Reply::json(200, upstream.clone()),
        Reply::json(200, json!({"error": "no good"})),
        stream(&[words("Half"), upstream]),
    ] {
        let mock = Mock::giving([reply]).await;
        let error = ask(&model(&mock, "").await, &greeting()).await.unwrap_err();
        assert!(error.code == Code::ModelError && error.message.ends_with(": no good"), "{error:?}");
        assert_eq!(mock.seen().len(), 1);
    }
}

#[tokio::test]
async fn a_permanent_failure_is_not_retried_and_has_its_own_hint() {
    let quota =
        json!({"error": {"message": "You exceeded your current quota", "code": "insufficient_quota"}});
    for (reply, hint) in [
        (Reply::json(429, quota), "billing"),
        (refusal(402, "Insufficient credits"), "billing"),
        (refusal(401, "Invalid API Key"), "set FOVEAL_API_KEY"),
        (refusal(400, "API key not valid. Please pass a valid API key."), "FOVEAL_API_KEY"),
        (refusal(404, "model 'm' not found"), "check --model"),
        (refusal(413, "Request exceeds the maximum size"), "smaller"),
        (refusal(400, "This model's maximum context length is 8192 tokens."), "--context N"),
        (
            refusal(400, "request (1807 tokens) exceeds the available context size (512 tokens)"),
            "--context N",
        ),
        (refusal(400, "prompt is too long: 210000 tokens > 200000 maximum"), "--context N"),
        (refusal(500, "Context size has been exceeded."), "--context N"),
        (refusal(400, "Invalid content type. image_url is only supported by certain models."), "--mode tree"),
        (
            refusal(500, "image input is not supported - hint: you may need to provide the mmproj"),
            "--mode tree",
        ),
        (refusal(404, "No endpoints found that support image input"), "--mode tree"),
        (Reply::json(400, json!({"error": "Model does not support images."})), "--mode tree"),
    ] {
        let mock = Mock::giving([reply]).await;
        let request = Request { schema: Some(json!({})), ..greeting() };
        assert_error(
            &ask(&model(&mock, "").await, &request).await.unwrap_err(),
            Code::ModelError,
            "answered",
            hint,
        );
        assert_eq!(mock.seen().len(), 1, "{hint}");
    }
}

fn transient_failures() -> Vec<Reply> {
    let half = events(&[words("Half")]);
    let in_stream =
        json!({"error": {"code": "server_error", "message": "gone"}, "choices": finish("error")["choices"]});
    vec![
        refusal(429, "slow down").header("retry-after", 0),
        refusal(429, "slow down").header("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT"),
        refusal(500, "oops"),
        refusal(503, "Loading model"),
        refusal(529, "Overloaded"),
        Reply::of(502, "<html><title>502 Bad Gateway</title></html>"),
        Reply::json(200, json!({"error": {"code": 502, "message": "upstream"}})),
        Reply::stream(half.clone()).ending(Ending::Dropped),
        Reply::stream(half.clone()),
        Reply::stream(format!("{half}data: {{\"choi")),
        Reply::stream(format!("{half}data: oops\n\n{}", events(&[finish("stop")]))),
        Reply::stream("data: [DONE]\n\n"),
        Reply::stream(""),
        Reply::of(200, "{\"choices\": [{\"message\""),
        stream(&[words("Half"), in_stream]),
        stream(&[words("Half"), finish("error")]),
    ]
}

#[tokio::test]
async fn a_transient_failure_is_retried_and_half_a_reply_is_discarded() {
    for (number, fault) in transient_failures().into_iter().enumerate() {
        let mock = Mock::giving([fault, says("Whole")]).await;
        let (answer, deltas) = ask_with_deltas(&model(&mock, "").await, &greeting()).await;
        assert_eq!(answer.unwrap().text, "Whole", "fault {number}");
        assert!(
            matches!(&deltas[..], [.., Delta::Retry { .. }, Delta::Text(text)] if text == "Whole"),
            "{deltas:?}"
        );
    }
}

#[tokio::test]
async fn retries_are_bounded_and_never_end_in_half_a_reply() {
    for fault in transient_failures() {
        let mock = Mock::giving([fault]).await;
        let error = ask(&model(&mock, "").await, &greeting()).await.unwrap_err();
        assert_error(&error, Code::ModelError, "(tried 5 times)", "");
        assert_eq!(mock.seen().len(), 5);
    }
}

#[tokio::test]
async fn with_no_retry_after_the_waits_double_and_are_longer_for_a_rate_limit() {
    for (status, expected) in [(500, [1, 2, 4, 8]), (429, [8, 16, 32, 64])] {
        let mock = Mock::giving([refusal(status, "no")]).await;
        let (_, deltas) = ask_with_deltas(&model(&mock, "").await, &greeting()).await;
        assert_eq!(waits(&deltas), expected.map(Duration::from_millis));
    }
}

#[tokio::test]
async fn retry_after_is_obeyed_up_to_a_minute() {
    for (header, seconds) in [("7", 7), ("86400", 60)] {
        let mock = Mock::giving([refusal(429, "slow down").header("retry-after", header)]).await;
        let (model, request) = (model(&mock, "").await, greeting());
        let (send, mut deltas) = tokio::sync::mpsc::unbounded_channel();
        let mut on_delta = |delta| send.send(delta).unwrap();
        tokio::select! {
            answer = model.ask(&request, &mut on_delta) => panic!("it did not wait: {answer:?}"),
            Some(delta) = deltas.recv() => assert_eq!(waits(&[delta]), [Duration::from_secs(seconds)]),
        }
    }
}

#[tokio::test]
async fn silence_before_or_within_a_reply_ends_the_question() {
    for ending in [Ending::Mute, Ending::Stalled] {
        let mock = Mock::giving([Reply::stream(events(&[words("Half")])).ending(ending)]).await;
        let (answer, deltas) = ask_with_deltas(&model(&mock, "--model-timeout 0.1").await, &greeting()).await;
        assert_error(&answer.unwrap_err(), Code::ModelError, "silent for 0.1 s", "--model-timeout");
        assert_eq!(waits(&deltas), []);
    }
}

#[tokio::test]
async fn no_server_is_reported_at_once_with_how_to_start_it() {
    let closed = ReservedPort::new().unwrap();
    let port = closed.number();
    for (provider, hint) in [
        ("lmstudio", "lms server start"),
        ("ollama", "ollama serve"),
        ("llamacpp", "llama-server"),
        ("vllm", "vllm serve"),
    ] {
        let setup =
            setup(&format!("--provider {provider} --base-url 127.0.0.1:{port} --model m"), &[]).unwrap();
        assert_error(&start(setup).await.0.unwrap_err(), Code::ModelError, "could not reach", hint);
    }
    let model = model_with(&format!("--base-url 127.0.0.1:{port} --model m"), &[]).await;
    let (answer, deltas) = ask_with_deltas(&model, &greeting()).await;
    assert_error(
        &answer.unwrap_err(),
        Code::ModelError,
        &format!("http://127.0.0.1:{port}/v1"),
        "--base-url",
    );
    assert_eq!(deltas, []);
}

#[tokio::test]
async fn a_response_that_is_not_a_models_reply_is_quoted_briefly() {
    let page = format!("<!DOCTYPE html><title>Sign in</title>{}", "<p>model</p>".repeat(500));
    for (reply, said) in [
        (Reply::of(404, page.clone()), "404: a web page, \"Sign in\""),
        (Reply::of(200, page), "but a web page, \"Sign in\""),
        (Reply::of(200, "Ollama is \x1b[1mrunning"), "but Ollama is \\u001b[1mrunning"),
        (Reply::json(200, json!({"status": "ok".repeat(5000)})), "but {\"status\""),
    ] {
        let error = outcome(reply).await.unwrap_err();
        assert_error(&error, Code::ModelError, said, "--base-url");
        assert!(error.message.len() < 600);
    }
}

#[tokio::test]
async fn a_reply_without_end_is_given_up() {
    let reply = Reply::of(200, format!("{{{}", " ".repeat(33 << 20))).ending(Ending::Stalled);
    assert_error(&outcome(reply).await.unwrap_err(), Code::ModelError, "over 32 MB", "cap");
}
