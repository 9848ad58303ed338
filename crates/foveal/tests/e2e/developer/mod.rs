//! The commands for a page's developer.

mod attaching;
mod emulating;
mod exporting;
mod inspecting;
mod network;
mod recording;
mod routes;
mod site_data;
mod watching;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::{Response, Session};

fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn json_response(status: u16, body: &str) -> Response {
    Response::new(status, body).header("Content-Type", "application/json")
}

/// The status and body that the page gets for a request, or "failed".
#[track_caller]
fn fetched(session: &Session, arguments: &str) -> Value {
    session.eval(&format!(
        "fetch({arguments}).then(async it => `${{it.status}} ${{await it.text()}}`, () => 'failed')"
    ))
}
