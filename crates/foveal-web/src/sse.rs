//! Server-sent events, for the dashboard and the chat.

use std::convert::Infallible;
use std::task::Poll;

use axum::http::header;
pub use axum::response::sse::Event;
use axum::response::sse::{KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::stream::unfold;
use tokio::sync::watch;

pub fn event(id: Option<String>, name: &str, data: &str) -> Event {
    id.map_or_else(Event::default, |id| Event::default().id(id)).event(name).data(data)
}

/// Streams the events that `next` returns, until it returns `None`. After `Pending` it waits for `updates` to change.
/// It is called only when the connection can take an event, so nothing queues for a slow reader.
pub fn respond<T: Send + Sync + 'static>(
    updates: watch::Receiver<T>,
    next: impl FnMut() -> Poll<Option<Event>> + Send + 'static,
) -> Response {
    let events = unfold((updates, next), |(mut updates, mut next)| async move {
        loop {
            updates.mark_unchanged();
            if let Poll::Ready(event) = next() {
                return Some((Ok::<_, Infallible>(event?), (updates, next)));
            }
            updates.changed().await.ok()?;
        }
    });
    // Writing is the only way to learn that a reader has gone.
    let events = Sse::new(events).keep_alive(KeepAlive::new());
    ([(header::CACHE_CONTROL, "no-store")], events).into_response()
}
