//! The forms in which a page's server speaks: JSON bodies, and errors as JSON.

use axum::body::{Body, to_bytes};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use foveal_core::error::{Code, Error};
use serde_json::{Value, json};

pub struct Refusal(pub StatusCode, pub Error);

pub type Answer = Result<Response, Refusal>;

impl From<Error> for Refusal {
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

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(status, Error { code, message, hint, .. }) = self;
        let body = json!({"ok": false, "error": {"code": code, "message": message, "hint": hint}});
        (status, json(&body)).into_response()
    }
}

pub fn json(value: &Value) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

/// Whatever its content type says. An empty body is an error, unless `when_empty` stands for it.
pub async fn read_json(body: Body, limit: usize, when_empty: Option<Value>) -> Result<Value, Error> {
    let bytes = to_bytes(body, limit).await.map_err(|_| {
        Error::new(Code::TooLarge, format!("the body is over {limit} bytes")).hint("send less at a time")
    })?;
    when_empty.filter(|_| bytes.trim_ascii().is_empty()).map(Ok).unwrap_or_else(|| {
        serde_json::from_slice(&bytes).map_err(|error| {
            Error::bad_input(format!("the body is not JSON: {error}"), "send JSON, in UTF-8")
        })
    })
}
