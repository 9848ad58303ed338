//! Which key goes where, and that it goes nowhere else.

use foveal_core::error::Code;
use foveal_os::ReservedPort;

use crate::mock::{Mock, Reply};
use crate::rig::{ask, ask_with_deltas, assert_error, flags, greeting, model_with, setup, start};
use crate::services::{refusal, says};

const SECRET: &str = "sk-0123456789abcdef";

#[test]
fn a_providers_key_goes_elsewhere_only_when_the_provider_is_named() {
    let own = [
        ("OPENAI_API_KEY", "a"),
        ("ANTHROPIC_API_KEY", "b"),
        ("GOOGLE_API_KEY", "c"),
        ("OPENROUTER_API_KEY", "d"),
    ];
    let all = [own.as_slice(), &[("FOVEAL_API_KEY", "e")]].concat();
    for (line, with_own, with_all) in [
        ("--provider openai", Some("OPENAI_API_KEY"), "OPENAI_API_KEY"),
        ("--provider gemini", Some("GOOGLE_API_KEY"), "GOOGLE_API_KEY"),
        ("--base-url https://openrouter.ai/api/v1", Some("OPENROUTER_API_KEY"), "OPENROUTER_API_KEY"),
        ("--provider anthropic --base-url https://a.test", Some("ANTHROPIC_API_KEY"), "FOVEAL_API_KEY"),
        ("--provider openai --base-url http://a.test", None, "FOVEAL_API_KEY"),
        ("--base-url https://a.test --api anthropic", None, "FOVEAL_API_KEY"),
        ("--base-url https://api.openai.com.a.test/v1", None, "FOVEAL_API_KEY"),
        ("--provider ollama", None, "FOVEAL_API_KEY"),
    ] {
        assert_eq!(setup(line, &own).unwrap().key_variable(), with_own, "{line}");
        assert_eq!(setup(line, &all).unwrap().key_variable(), Some(with_all), "{line}");
    }
}

#[test]
fn a_missing_or_mangled_key_is_told_before_any_request() {
    assert_error(
        &setup("--provider gemini", &[]).unwrap_err(),
        Code::Unavailable,
        "needs a key",
        "GEMINI_API_KEY",
    );
    let error = setup("--provider openai", &[("OPENAI_API_KEY", "“sk-1”")]).unwrap_err();
    assert_error(&error, Code::BadInput, "OPENAI_API_KEY", "copy");
}

#[tokio::test]
async fn a_key_that_the_server_repeats_is_shown_nowhere() {
    let repeated = format!("Incorrect API key provided: {SECRET}");
    let at_the_cut = format!("{}{SECRET}", "x".repeat(490));
    let mock = Mock::giving([refusal(500, &at_the_cut), refusal(401, &repeated)]).await;
    let key = format!(" {SECRET}\r\n");
    let setup = setup(&format!("--base-url {} --model m", mock.url), &[("FOVEAL_API_KEY", &key)]).unwrap();
    let before = format!("{setup:?}");
    let model = start(setup).await.0.unwrap();
    let (answer, deltas) = ask_with_deltas(&model, &greeting()).await;
    assert_eq!(mock.last().header("authorization"), Some(&*format!("Bearer {SECRET}")));
    assert_eq!(model.key(), Some(SECRET));
    assert_error(
        answer.as_ref().unwrap_err(),
        Code::ModelError,
        "provided: ****",
        "check the key in FOVEAL_API_KEY",
    );
    let shown = format!("{before} {model:?} {answer:?} {deltas:?}");
    assert!(!shown.contains(&SECRET[..6]), "{shown}");
}

#[tokio::test]
async fn credentials_in_the_url_are_sent_and_shown_nowhere() {
    let mock = Mock::new(|seen| refusal(400, &format!("{} {:?} p@ssword", seen.path, seen.headers))).await;
    let closed = ReservedPort::new().unwrap();
    for port in [mock.port, closed.number()] {
        let line = format!("--base-url http://me:p%40ssword@127.0.0.1:{port}/v1?key={SECRET} --model m");
        let model = model_with(&line, &[]).await;
        let shown = format!(
            "{:?} {:?} {model:?} {:?}",
            flags(&line),
            setup(&line, &[]),
            ask(&model, &greeting()).await
        );
        assert!(["ssword", SECRET, "bWU6cEBzc3dvcmQ"].iter().all(|it| !shown.contains(it)), "{shown}");
    }
    assert_eq!(mock.last().header("authorization"), Some("Basic bWU6cEBzc3dvcmQ="));
    assert_eq!(mock.last().path, format!("/v1/chat/completions?key={SECRET}"));
}

#[tokio::test]
async fn a_redirect_is_followed_only_within_the_origin() {
    let elsewhere = Mock::giving([says("Hi")]).await;
    let moved = |to: &str| Reply::of(307, "").header("location", to);
    let mock = Mock::giving([moved("/v2/chat/completions"), says("Hi"), moved(&elsewhere.url)]).await;
    let model =
        model_with(&format!("--base-url {} --model m", mock.url), &[("FOVEAL_API_KEY", SECRET)]).await;
    assert_eq!(ask(&model, &greeting()).await.unwrap().text, "Hi");
    assert_error(
        &ask(&model, &greeting()).await.unwrap_err(),
        Code::ModelError,
        &elsewhere.url,
        "--base-url",
    );
    assert!(elsewhere.seen().is_empty());
}
