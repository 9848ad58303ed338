//! Sends one request and reads what comes back, within the bounds on silence and size.

use std::time::Duration;

use bytes::Bytes;
use reqwest::{RequestBuilder, Response};
use serde_json::Value;
use tokio::time::timeout;

use crate::OnDelta;
use crate::api::Api;
use crate::api_error::{ApiError, error_message_in};
use crate::framing::{BodyParser, Payload};
use crate::http::display_url;
use crate::partial::PartialAnswer;
use crate::request_error::RequestError;

/// A stream spends some 250 bytes on each token.
const MOST_MEGABYTES: usize = 32;
/// How long to wait for the body's end after the last event. Reading it saves the connection for reuse.
const LINGER: Duration = Duration::from_millis(10);

pub(crate) struct Body {
    response: Response,
    silence: Duration,
    length: usize,
}

impl Body {
    /// Sends a request, and returns the body of a 2xx response. Any other status is an error.
    pub async fn of(request: RequestBuilder, silence: Duration) -> Result<Self, RequestError> {
        let response =
            timeout(silence, request.send()).await.map_err(|_| RequestError::Silent(silence))??;
        let (status, location) = (response.status(), response.headers().get("location"));
        if let Some(to) = location.and_then(|it| response.url().join(it.to_str().ok()?).ok())
            && status.is_redirection()
        {
            return Err(RequestError::Redirected(display_url(&to)));
        }
        let mut body = Self { response, silence, length: 0 };
        if status.is_success() {
            return Ok(body);
        }
        let bytes = body.rest().await.unwrap_or_default();
        Err(RequestError::Refused(ApiError::of_response(status.as_u16(), body.response.headers(), &bytes)))
    }

    async fn next(&mut self) -> Result<Option<Bytes>, RequestError> {
        let chunk = timeout(self.silence, self.response.chunk())
            .await
            .map_err(|_| RequestError::Silent(self.silence))??;
        self.length += chunk.as_ref().map_or(0, Bytes::len);
        if self.length > MOST_MEGABYTES << 20 {
            Err(RequestError::TooLarge { megabytes: MOST_MEGABYTES })
        } else {
            Ok(chunk)
        }
    }

    async fn rest(&mut self) -> Result<Vec<u8>, RequestError> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.next().await? {
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    }

    pub async fn json(mut self) -> Result<Value, RequestError> {
        let bytes = self.rest().await?;
        unless_error(serde_json::from_slice(&bytes).map_err(|_| not_json(&bytes))?)
    }

    /// Reads a whole reply, streamed or not.
    pub async fn reply(mut self, api: Api, on_delta: OnDelta<'_>) -> Result<PartialAnswer, RequestError> {
        let mut partial = PartialAnswer::default();
        match self.read_into(&mut partial, api, on_delta).await {
            // The reply has ended, so only the count of tokens can be missing.
            Ok(()) | Err(RequestError::Dropped(_) | RequestError::Silent(_)) if partial.end.is_some() => {
                Ok(partial)
            }
            Ok(()) => Err(RequestError::Dropped("the stream ended before the reply did".into())),
            Err(failure) => Err(failure),
        }
    }

    async fn read_into(
        &mut self,
        partial: &mut PartialAnswer,
        api: Api,
        on_delta: OnDelta<'_>,
    ) -> Result<(), RequestError> {
        // `start` has all that came before the reply began, to quote if it never does.
        let (mut start, mut is_over) = (Vec::new(), false);
        let mut parser =
            if api == Api::Ollama { BodyParser::for_json_lines() } else { BodyParser::default() };
        while !partial.is_closed && !is_over {
            let chunk = self.next().await?;
            is_over = chunk.is_none();
            if let Some(chunk) = chunk.as_ref().filter(|_| !partial.has_begun) {
                start.extend_from_slice(chunk);
            }
            for payload in if let Some(chunk) = chunk { parser.push(&chunk) } else { parser.finish() } {
                match payload {
                    _ if partial.is_closed => break,
                    Payload::Json(json) => api
                        .add_event(&unless_error(json)?, partial, on_delta)
                        .map_err(RequestError::Dropped)?,
                    Payload::Done => partial.close(),
                    Payload::Malformed(body) if !parser.is_stream() => return Err(not_json(&body)),
                    // To pass over it would leave a hole in the reply.
                    Payload::Malformed(_) => {
                        return Err(RequestError::Dropped("an event is not JSON".into()));
                    }
                }
            }
        }
        let kind = self.response.headers().get("content-type").map(|it| it.as_bytes()).unwrap_or_default();
        if partial.has_begun || (parser.is_stream() && kind.starts_with(b"text/event-stream")) {
            let _ = timeout(LINGER, self.rest()).await;
            Ok(())
        } else if start.trim_ascii().is_empty() {
            Err(RequestError::Dropped("it was empty".into()))
        } else {
            Err(RequestError::Unreadable(String::from_utf8_lossy(&start).into()))
        }
    }
}

/// A response whose status is a success may still hold an error.
fn unless_error(json: Value) -> Result<Value, RequestError> {
    ApiError::within(&json).map_or(Ok(json), |it| Err(RequestError::Refused(it)))
}

fn not_json(body: &[u8]) -> RequestError {
    match serde_json::from_slice::<Value>(body) {
        Err(error) if error.is_eof() => RequestError::Dropped("its JSON stops short".into()),
        _ => RequestError::Unreadable(error_message_in(body)),
    }
}
