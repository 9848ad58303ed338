//! Follows the requests of workers, and gives them the session's settings.

use std::sync::Arc;

use serde_json::json;

use super::interception::handle_paused_request;
use super::network::handle_network_event;
use super::{Session, SessionKind, Settings};
use crate::page::tabs::Tabs;

/// Sets up a worker that waits at its start, and lets it run.
pub(super) fn prepare_worker(tabs: &Tabs, session: &Session) {
    session.follow_requests(false);
    let inner_workers = json!([{"type": "worker"}, {"exclude": true}]);
    let params =
        json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": inner_workers});
    session.post("Target.setAutoAttach", params);
    tabs.shared().settings.post_changes(&Settings::default(), session, SessionKind::Worker);
    session.post("Runtime.runIfWaitingForDebugger", json!({}));
}

/// A shared worker belongs to no one tab.
pub(super) fn attach_shared_worker(tabs: &Arc<Tabs>, session: &Session) {
    let weak = Arc::downgrade(tabs);
    tabs.connection.listen(&session.id, move |event| {
        let Some(tabs) = weak.upgrade() else { return };
        let session = tabs.connection.session(event.session);
        match event.method.split_once('.') {
            Some(("Network", _)) => _ = handle_network_event(&tabs, None, event),
            Some(("Fetch", _)) => _ = handle_paused_request(&tabs, session, event),
            // It waits at its start each time that it is started again.
            _ => session.post("Runtime.runIfWaitingForDebugger", json!({})),
        }
    });
    tabs.shared().worker_sessions.push(session.id.clone());
    prepare_worker(tabs, session);
}
