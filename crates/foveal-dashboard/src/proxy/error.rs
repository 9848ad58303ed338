//! The proxy's own errors, in the shape of OpenAI's, and its limit on a request's size.

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use foveal_core::error::{Code, Error};
use foveal_model::http::NetworkError;
use foveal_web as web;
use foveal_web::body::{drain, read_bytes};
use serde_json::json;

const MOST_MEGABYTES: usize = 64;

pub struct ProxyError {
    status: StatusCode,
    code: &'static str,
    pub error: Box<Error>,
}

impl ProxyError {
    fn new(status: StatusCode, code: &'static str, error: Error) -> Self {
        Self { status, code, error: error.into() }
    }

    pub fn unreachable(upstream: &str, cause: NetworkError) -> Self {
        let (code, what) = match cause.connect_failure {
            Some(_) => ("upstream_unreachable", "could not be reached"),
            None => ("upstream_failed", "gave no answer"),
        };
        let error =
            Error::new(Code::ModelError, format!("the upstream, {upstream}, {what}: {}", cause.message));
        let hint = "check that the model's server is running, and that --upstream is its base URL";
        Self::new(StatusCode::BAD_GATEWAY, code, error.hint(hint))
    }

    pub fn looped() -> Self {
        let error = Error::bad_input(
            "the upstream leads back to this proxy",
            "give --upstream the model server's base URL",
        );
        Self::new(StatusCode::LOOP_DETECTED, "proxy_loop", error)
    }

    pub fn outside() -> Self {
        let error = Error::bad_input("the path leads out of /v1", "leave out its `..`");
        Self::new(StatusCode::NOT_FOUND, "not_found", error)
    }

    pub fn stopped() -> Self {
        let error = Error::new(Code::Stopped, "it has been stopped");
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "proxy_stopped", error.hint("start it again"))
    }

    fn too_large() -> Self {
        let error = Error::new(Code::TooLarge, format!("the request is over {MOST_MEGABYTES} MB"));
        Self::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "request_too_large",
            error.hint("send fewer or smaller pictures"),
        )
    }
}

impl IntoResponse for ProxyError {
    fn into_response(self) -> Response {
        let message = format!("foveal proxy: {}; {}", self.error.message, self.error.hint);
        let kind = if self.status.is_client_error() { "invalid_request_error" } else { "api_error" };
        let error = json!({"message": message, "type": kind, "param": null, "code": self.code});
        (self.status, web::json(&json!({"error": error}))).into_response()
    }
}

/// Reads a request's body. A declared length over the limit is refused before any of it is read.
pub async fn read_body(headers: &HeaderMap, body: Body) -> Result<Bytes, ProxyError> {
    let declared = headers.get(header::CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse::<u64>().ok());
    let limit = MOST_MEGABYTES << 20;
    if declared.is_some_and(|length| length > limit as u64) {
        // Reading would send `100 Continue` to a client that is waiting for it.
        if !headers.contains_key(header::EXPECT) {
            drain(body.into_data_stream());
        }
        return Err(ProxyError::too_large());
    }
    let incomplete = |error| ProxyError::new(StatusCode::BAD_REQUEST, "incomplete_request", error);
    read_bytes(body, limit).await.map_err(incomplete)?.map(Bytes::from).ok_or_else(ProxyError::too_large)
}
