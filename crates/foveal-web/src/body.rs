//! Reads a request's body, up to a limit.

use std::time::Duration;

use axum::body::{Body, BodyDataStream};
use foveal_core::error::{Code, Error, Result};
use futures_util::TryStreamExt;
use serde_json::Value;

const LONGEST_DRAIN: Duration = Duration::from_secs(10);

/// Returns the body, or `None` if it has more than `limit` bytes.
pub async fn read_bytes(body: Body, limit: usize) -> Result<Option<Vec<u8>>> {
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    let broken = |_| Error::bad_input("the request's body broke off", "send it again");
    while let Some(chunk) = chunks.try_next().await.map_err(broken)? {
        if bytes.len() + chunk.len() > limit {
            drain(chunks);
            return Ok(None);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(Some(bytes))
}

/// Parses a body as JSON, whatever its content type says.
pub async fn read_json(body: Body, limit: usize) -> Result<Value> {
    let bytes = read_bytes(body, limit).await?.ok_or_else(|| {
        Error::new(Code::TooLarge, format!("the body is over {limit} bytes")).hint("send less at a time")
    })?;
    serde_json::from_slice(&bytes)
        .map_err(|error| Error::bad_input(format!("the body is not JSON: {error}"), "send JSON, in UTF-8"))
}

/// Discards the rest of a body. Most clients read no answer until they have sent all, and would see only a broken pipe.
pub fn drain(chunks: BodyDataStream) {
    tokio::spawn(tokio::time::timeout(LONGEST_DRAIN, chunks.try_for_each(async |_| Ok(()))));
}
