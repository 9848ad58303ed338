//! `/events` and `/state`. An event is made for a reader only when its connection can take one, so a slow reader
//! costs nothing. One that has fallen behind the journal gets the whole state instead.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use foveal_core::lock;
use futures_util::stream;
use tokio::sync::watch;
use tokio::time::timeout;

use super::Dashboard;
use crate::web;

/// Writing is the only way to learn that a reader has gone.
const HEARTBEAT: Duration = Duration::from_secs(15);

struct Reader {
    dashboard: Arc<Dashboard>,
    bell: watch::Receiver<()>,
    last_id: Option<u64>,
}

impl Reader {
    async fn next(&mut self) -> Option<Bytes> {
        loop {
            self.bell.mark_unchanged();
            {
                let board = lock(&self.dashboard.board);
                let journal = &board.journal;
                if let Some(frame) = self.last_id.and_then(|id| journal.after(id)) {
                    self.last_id = self.last_id.map(|id| id + 1);
                    return Some(frame);
                } else if self.last_id.replace(journal.last_id()) != Some(journal.last_id()) {
                    return Some(journal.frame("state", &board.state()));
                } else if board.is_over {
                    return None;
                }
            }
            if timeout(HEARTBEAT, self.bell.changed()).await.is_err() {
                return Some(Bytes::from_static(b":\n\n"));
            }
        }
    }
}

pub async fn events(State(dashboard): State<Arc<Dashboard>>, headers: HeaderMap) -> Response {
    let last_id = headers.get("last-event-id").and_then(|it| it.to_str().ok()?.trim().parse().ok());
    let reader = Reader { bell: dashboard.bell.subscribe(), dashboard, last_id };
    let frames =
        stream::unfold(reader, async |mut reader| Some((Ok::<_, Infallible>(reader.next().await?), reader)));
    ([(header::CONTENT_TYPE, "text/event-stream")], Body::from_stream(frames)).into_response()
}

pub async fn state(State(dashboard): State<Arc<Dashboard>>) -> Response {
    dashboard.steering.heed_file();
    dashboard.change(|_| {});
    web::json(&lock(&dashboard.board).state())
}
