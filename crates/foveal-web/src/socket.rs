//! Serves any stream of server-sent events over a WebSocket too. A browser keeps only six HTTP connections to a
//! server, so with six pages on streams every other request would hang.

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{FromRequestParts, Request};
use axum::http::header;
use axum::middleware::Next;
use axum::response::Response;
use futures_util::StreamExt;

pub async fn upgrade_streams(request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    let upgrade = WebSocketUpgrade::from_request_parts(&mut head, &()).await.ok();
    let response = next.run(Request::from_parts(head, body)).await;
    let is_a_stream =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|it| it == "text/event-stream");
    match upgrade.filter(|_| is_a_stream) {
        Some(upgrade) => upgrade.on_upgrade(|socket| pass_on(response, socket)),
        None => response,
    }
}

/// Each chunk of the body is one whole event.
async fn pass_on(response: Response, mut socket: WebSocket) {
    let mut events = response.into_body().into_data_stream();
    loop {
        let message = tokio::select! {
            event = events.next() => event.and_then(Result::ok).and_then(|it| it.try_into().ok()).map(Message::Text),
            // A page sends nothing but its close.
            _ = socket.recv() => None,
        };
        let is_last = message.is_none();
        if socket.send(message.unwrap_or(Message::Close(None))).await.is_err() || is_last {
            return;
        }
    }
}
