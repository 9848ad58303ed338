//! `/events` and `/state`. A reader that has fallen behind the event log gets a snapshot instead.

use std::sync::Arc;
use std::task::Poll;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use foveal_core::lock;
use foveal_web::{self as web, sse};

use crate::Dashboard;

pub async fn events(State(dashboard): State<Arc<Dashboard>>, headers: HeaderMap) -> Response {
    let mut last_id = headers.get("last-event-id").and_then(|it| it.to_str().ok()?.trim().parse().ok());
    sse::respond(dashboard.updates.subscribe(), move || {
        let state = lock(&dashboard.state);
        let log = &state.log;
        if let Some(event) = last_id.and_then(|id| log.after(id)) {
            last_id = last_id.map(|id| id + 1);
            Poll::Ready(Some(event))
        } else if last_id.replace(log.last_id()) != Some(log.last_id()) {
            Poll::Ready(Some(log.with_last_id("state", &state.snapshot().to_string())))
        } else if state.is_over {
            Poll::Ready(None)
        } else {
            Poll::Pending
        }
    })
}

pub async fn state(State(dashboard): State<Arc<Dashboard>>) -> Response {
    dashboard.steering.check_pause_file();
    dashboard.change(|_| {});
    web::json(&lock(&dashboard.state).snapshot())
}
