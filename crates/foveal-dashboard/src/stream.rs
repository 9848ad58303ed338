//! `/events` and `/state`. A reader that has fallen behind the event log gets a snapshot instead.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use foveal_core::lock;
use futures_util::stream::unfold;
use tokio::sync::watch;

use crate::Dashboard;
use foveal_web::{self as web, sse};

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
            self.bell.changed().await.ok()?;
        }
    }
}

pub async fn events(State(dashboard): State<Arc<Dashboard>>, headers: HeaderMap) -> Response {
    let last_id = headers.get("last-event-id").and_then(|it| it.to_str().ok()?.trim().parse().ok());
    let reader = Reader { bell: dashboard.bell.subscribe(), dashboard, last_id };
    sse::respond(unfold(reader, |mut reader| async move { Some((reader.next().await?, reader)) }))
}

pub async fn state(State(dashboard): State<Arc<Dashboard>>) -> Response {
    dashboard.steering.heed_file();
    dashboard.change(|_| {});
    web::json(&lock(&dashboard.board).state())
}
