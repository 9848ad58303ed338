//! The HTTP layer that the dashboard, the proxy, the chat and the MCP server share.
//!
//! Open a `guard::GuardedListener` and hand it routes: it listens on loopback and checks each request's token and
//! origin. Handlers return `HttpResult`, and serve their scripts and styles with `files`.
//!
//! Internal to foveal: this crate offers no stable API.

pub mod body;
pub mod data_url;
pub mod guard;
pub mod opener;
mod socket;
pub mod sse;

use axum::Router;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use foveal_core::error::{Code, Error};
use foveal_protocol::permissions::DASHBOARD_TITLE;
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

pub use body::read_json;

const CSS: &str = "text/css; charset=utf-8";
static SHARED: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");

/// Serves the scripts, styles and icons that lie directly in an embedded folder, each at `prefix` and its name.
pub fn files<S: Clone + Send + Sync + 'static>(prefix: &str, folder: &'static Dir) -> Router<S> {
    folder.files().fold(Router::new(), |routes, file| {
        let kind = match file.path().extension().and_then(|it| it.to_str()) {
            Some("css") => CSS,
            Some("js") => "text/javascript; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => return routes,
        };
        let response = ([(header::CONTENT_TYPE, kind)], file.contents());
        routes.route(&format!("{prefix}/{}", file.path().display()), get(response))
    })
}

/// Serves the files that all pages load. `theme` is the style sheet that pages share with a run's report.
pub fn shared_files<S: Clone + Send + Sync + 'static>(theme: &'static str) -> Router<S> {
    files("/assets", &SHARED).route("/assets/theme.css", get(([(header::CONTENT_TYPE, CSS)], theme)))
}

/// Fills in a page's `{title}`, which keeps an agent on the real desktop from operating the page.
pub fn with_title(page: &str) -> String {
    page.replace("{title}", DASHBOARD_TITLE)
}

pub struct HttpError(StatusCode, Error);

pub type HttpResult = Result<Response, HttpError>;

impl From<Error> for HttpError {
    fn from(error: Error) -> Self {
        let status = match error.code {
            Code::BadInput => StatusCode::BAD_REQUEST,
            Code::Denied => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::LimitReached => StatusCode::TOO_MANY_REQUESTS,
            Code::Io => StatusCode::INTERNAL_SERVER_ERROR,
            Code::Timeout | Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::CONFLICT,
        };
        Self(status, error)
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let Self(status, Error { code, message, hint, .. }) = self;
        let body = json!({"ok": false, "error": {"code": code, "message": message, "hint": hint}});
        (status, json(&body)).into_response()
    }
}

pub fn json(value: &Value) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

pub fn ok() -> Response {
    json(&json!({"ok": true}))
}
