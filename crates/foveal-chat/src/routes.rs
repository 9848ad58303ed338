//! The chat's routes, and the smaller handlers.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{Extension, Path, State};
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use foveal_core::error::{Code, Error};
use foveal_core::image_format::ImageFormat;
use foveal_core::lock;
use foveal_web::guard::{Routes, Visitor};
use foveal_web::{self as web, HttpResult};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_json::json;

use crate::body::read_body;
use crate::{Chat, feed, markdown, message, pane, prompt_limit, stream};

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/chat");

pub fn all(chat: &Arc<Chat>) -> Routes {
    let files = web::files("/assets/chat", &ASSETS);
    let guarded = Router::new()
        .route("/api/message", post(message::from_user))
        .route("/api/applet-prompt", post(message::from_applet))
        .route("/api/stream/{id}", get(stream::read))
        .route("/api/stop", post(stop))
        .route("/api/conversations", get(list))
        .route("/api/conversations/{id}", get(entries).delete(delete))
        .route("/api/conversations/{id}/events", get(feed::read))
        .route("/api/conversations/{id}/pictures/{name}", get(picture))
        .route("/api/conversations/{id}/verdict", post(decide))
        .route("/api/pages/{id}", post(pane::report))
        .route("/api/model", get(model).post(retry_model))
        .route("/api/markdown", post(markup))
        .with_state(chat.clone());
    Routes {
        public: web::shared_files(foveal_agent::report::THEME).merge(files).route("/", get(page)),
        guarded,
    }
}

async fn page(Extension(visitor): Extension<Visitor>) -> Html<String> {
    visitor.page(&web::with_title(include_str!("../assets/chat/index.html")))
}

async fn stop(State(chat): State<Arc<Chat>>, body: Body) -> HttpResult {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Stop {
        conversation_id: Option<String>,
    }
    let Stop { conversation_id } = read_body(body, r#"{"conversationId": ID}, or nothing"#).await?;
    Ok(web::json(&json!({"ok": true, "stopped": chat.store.open(conversation_id.as_deref())?.stop()})))
}

async fn list(State(chat): State<Arc<Chat>>) -> Response {
    web::json(&chat.store.list())
}

async fn entries(State(chat): State<Arc<Chat>>, Path(id): Path<String>) -> HttpResult {
    chat.store.require(&id)?;
    let conversation = chat.store.open(Some(&id))?;
    let state = lock(&conversation.state);
    let left = prompt_limit::automatic_left(&state.entries);
    Ok(web::json(&json!({"id": id, "entries": state.entries, "automaticLeft": left})))
}

async fn delete(State(chat): State<Arc<Chat>>, Path(id): Path<String>) -> HttpResult {
    chat.store.delete(&id)?;
    chat.streams.forget(&id);
    Ok(web::ok())
}

async fn picture(State(chat): State<Arc<Chat>>, Path((id, name)): Path<(String, String)>) -> HttpResult {
    let missing =
        || Error::new(Code::NotFound, "the conversation has no such picture").hint("use an event's `url`");
    let bytes = chat.store.folder(&id)?.picture(&name).ok_or_else(missing)?;
    let kind = ImageFormat::of(&bytes).ok_or_else(missing)?.media_type();
    Ok(([(header::CONTENT_TYPE, kind)], bytes).into_response())
}

async fn decide(State(chat): State<Arc<Chat>>, Path(id): Path<String>, body: Body) -> HttpResult {
    #[derive(Deserialize)]
    struct Decision {
        question: String,
        allow: bool,
    }
    let Decision { question, allow } = read_body(body, r#"{"question": ID, "allow": BOOLEAN}"#).await?;
    prompt_limit::answer(&*chat.store.open(Some(&id))?, &question, allow)?;
    Ok(web::ok())
}

async fn model(State(chat): State<Arc<Chat>>) -> Response {
    web::json(&chat.model.status())
}

async fn retry_model(State(chat): State<Arc<Chat>>) -> HttpResult {
    chat.model.start()?;
    Ok(web::json(&chat.model.status()))
}

/// Parses the Markdown of a reply that is still being written.
async fn markup(body: Body) -> HttpResult {
    #[derive(Deserialize)]
    struct Markdown {
        text: String,
    }
    let Markdown { text } = read_body(body, r#"{"text": MARKDOWN}"#).await?;
    Ok(web::json(&markdown::pieces(&text).into()))
}
