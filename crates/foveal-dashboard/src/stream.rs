//! `/events` and `/state`. A reader that has fallen behind the event log gets a snapshot instead.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use foveal_core::lock;
use foveal_web::{self as web, sse};
use futures_util::stream::unfold;
use tokio::sync::watch;

use crate::Dashboard;

struct Reader {
    dashboard: Arc<Dashboard>,
    updates: watch::Receiver<()>,
    last_id: Option<u64>,
}

impl Reader {
    async fn next(&mut self) -> Option<Bytes> {
        loop {
            self.updates.mark_unchanged();
            {
                let state = lock(&self.dashboard.state);
                let log = &state.log;
                if let Some(event) = self.last_id.and_then(|id| log.after(id)) {
                    self.last_id = self.last_id.map(|id| id + 1);
                    return Some(event);
                } else if self.last_id.replace(log.last_id()) != Some(log.last_id()) {
                    return Some(log.encode("state", &state.snapshot()));
                } else if state.is_over {
                    return None;
                }
            }
            self.updates.changed().await.ok()?;
        }
    }
}

pub async fn events(State(dashboard): State<Arc<Dashboard>>, headers: HeaderMap) -> Response {
    let last_id = headers.get("last-event-id").and_then(|it| it.to_str().ok()?.trim().parse().ok());
    let reader = Reader { updates: dashboard.updates.subscribe(), dashboard, last_id };
    sse::respond(unfold(reader, |mut reader| async move { Some((reader.next().await?, reader)) }))
}

pub async fn state(State(dashboard): State<Arc<Dashboard>>) -> Response {
    dashboard.steering.check_pause_file();
    dashboard.change(|_| {});
    web::json(&lock(&dashboard.state).snapshot())
}
