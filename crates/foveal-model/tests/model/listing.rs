//! Finding the server's path, its port, its model and its window.

use foveal_core::error::{Code, Result};
use foveal_model::Model;
use foveal_os::ReservedPort;
use serde_json::{Value, json};

use crate::mock::{Mock, Reply};
use crate::rig::{ask, assert_error, greeting, model_with, setup, start};
use crate::services::{list, says, service};

/// A server with these models, and one route of its own.
async fn started(flags: &str, models: Value, own: Option<(&'static str, Value)>) -> (Result<Model>, String) {
    let mock = Mock::new(move |seen| match &own {
        _ if seen.path == "/v1/models" => list(models.clone()),
        Some((path, body)) if seen.path == *path => Reply::json(200, body.clone()),
        _ => Reply::of(404, ""),
    })
    .await;
    start(setup(&format!("--base-url {} {flags}", mock.url), &[]).unwrap()).await
}

#[tokio::test]
async fn a_base_url_may_be_written_in_any_of_the_usual_ways() {
    for (served, written) in [
        ("/v1", ["", "/", "/v1", "/v1/", "/v1/chat/completions"].as_slice()),
        ("", &["", "/chat/completions/"]),
        ("/api", &["/api"]),
        ("/team/v1", &["/team", "/team/"]),
        ("/v1beta/openai", &["/v1beta/openai/"]),
    ] {
        for path in written {
            let mock = Mock::new(move |seen| match seen.path == format!("{served}/chat/completions") {
                true => says("Hi"),
                false => Reply::json(404, json!({"detail": "Not Found"})),
            })
            .await;
            let model = model_with(&format!("--base-url {}{path} --model m", mock.url), &[]).await;
            assert_eq!(ask(&model, &greeting()).await.unwrap().text, "Hi", "{path}");
            let before = mock.seen().len();
            ask(&model, &greeting()).await.unwrap();
            assert_eq!(mock.seen().len(), before + 1);
        }
    }
}

#[tokio::test]
async fn a_servers_only_loaded_model_needs_no_name() {
    let two = json!([{"id": "a"}, {"id": "b"}]);
    let studio = json!({"data": [{"id": "a", "state": "not-loaded"}, {"id": "b", "state": "loaded", "loaded_context_length": 6000}]});
    let running = json!({"models": [{"name": "b", "size_vram": 0, "context_length": 6000}]});
    let props = json!({"default_generation_settings": {"n_ctx": 6000}});
    for (flags, models, own) in [
        ("", json!([{"id": "b", "max_model_len": 6000}, {"id": "text-embedding-nomic"}]), None),
        (
            "",
            json!([{"id": "a", "status": {"value": "unloaded"}}, {"id": "b", "status": {"value": "loaded"}, "meta": {"n_ctx": 6000}}]),
            None,
        ),
        ("--provider llamacpp", json!([{"id": "b"}]), Some(("/props", props))),
        ("--provider lmstudio", two.clone(), Some(("/api/v0/models", studio))),
        ("--provider ollama", two, Some(("/api/ps", running))),
    ] {
        let (model, logged) = started(flags, models, own).await;
        let model = model.unwrap();
        assert_eq!((model.name(), model.context(), &*logged), ("b", Some(6000), ""), "{flags}");
    }
}

#[tokio::test]
async fn no_model_or_several_is_an_error_that_names_them() {
    let several = started("", json!([{"id": "a"}, {"id": "b"}]), None).await.0.unwrap_err();
    assert_error(&several, Code::BadInput, "has 2 models", "--model: a, b");
    let none = started("--provider ollama", Value::Null, None).await.0.unwrap_err();
    assert_error(&none, Code::Unavailable, "has no model", "load one");
}

#[tokio::test]
async fn a_server_that_lists_nothing_needs_the_name() {
    let mock = Mock::giving([Reply::of(404, "")]).await;
    let line = format!("--provider vllm --base-url {}", mock.url);
    assert_error(
        &start(setup(&line, &[]).unwrap()).await.0.unwrap_err(),
        Code::ModelError,
        "404",
        "give --model",
    );
    assert_eq!(model_with(&format!("{line} --model m"), &[]).await.name(), "m");
}

#[tokio::test]
async fn ollama_is_taken_to_have_its_small_default_window_unless_the_user_knows_better() {
    let (model, logged) = started("--provider ollama --model m", json!([{"id": "m:latest"}]), None).await;
    assert_eq!(model.unwrap().context(), Some(4096));
    assert!(logged.contains("OLLAMA_CONTEXT_LENGTH"), "{logged}");
    let (model, logged) = started("--provider ollama --model m --context 32000", json!([]), None).await;
    assert_eq!((model.unwrap().context(), &*logged), (Some(32000), ""));
}

#[tokio::test]
async fn a_context_beyond_the_servers_window_is_brought_down_to_it() {
    let (model, logged) = started("--context 9000", json!([{"id": "m", "max_model_len": 4000}]), None).await;
    assert_eq!(model.unwrap().context(), Some(4000));
    assert!(logged.contains("window is 4000"), "{logged}");
}

#[tokio::test]
async fn llama_server_is_found_on_its_second_port_and_another_server_on_the_first_gets_no_prompt() {
    let (llama, stranger) = (service(|_| says("Hi")).await, Mock::giving([Reply::of(200, "<html>")]).await);
    let reserved = [(); 2].map(|()| ReservedPort::new().unwrap());
    let [closed, closed_too] = reserved.each_ref().map(ReservedPort::number);
    let on = |first, second| {
        start(setup("--provider llamacpp --model m", &[]).unwrap().with_ports(first, &[second]))
    };
    for first in [closed, stranger.port] {
        assert_eq!(ask(&on(first, llama.port).await.0.unwrap(), &greeting()).await.unwrap().text, "Hi");
    }
    assert_eq!(stranger.seen().iter().map(|it| it.method.as_str()).collect::<Vec<_>>(), ["GET"]);
    let error = on(closed, closed_too).await.0.unwrap_err();
    assert_error(
        &error,
        Code::ModelError,
        &format!("; nor http://localhost:{closed_too}/v1"),
        "llama-server",
    );
}
