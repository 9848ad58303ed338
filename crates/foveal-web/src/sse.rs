//! Server-sent events, for the dashboard and the chat.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::stream::{Stream, StreamExt, unfold};
use serde_json::Value;
use tokio::time::timeout;

/// Writing is the only way to learn that a reader has gone.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// An empty comment, which readers ignore.
pub const COMMENT: Bytes = Bytes::from_static(b":\n\n");

pub fn encode(id: Option<&str>, name: &str, data: &Value) -> Bytes {
    let id = id.map(|id| format!("id: {id}\n")).unwrap_or_default();
    format!("{id}event: {name}\ndata: {data}\n\n").into()
}

/// Streams the events. One is polled only when the connection can take it, so nothing queues for a slow reader.
pub fn respond(events: impl Stream<Item = Bytes> + Send + 'static) -> Response {
    let body = unfold(events.boxed(), |mut events| async move {
        let event = timeout(HEARTBEAT, events.next()).await.unwrap_or(Some(COMMENT))?;
        Some((Ok::<_, Infallible>(event), events))
    });
    ([(header::CONTENT_TYPE, "text/event-stream")], Body::from_stream(body)).into_response()
}
