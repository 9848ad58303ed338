//! Sends one request and reads what comes back, within the bounds on silence and size.

use std::time::Duration;

use bytes::Bytes;
use reqwest::{RequestBuilder, Response};
use serde_json::Value;
use tokio::time::timeout;

use crate::api_error::{ApiError, error_message_in};
use crate::fault::Fault;
use crate::framing::{BodyParser, Payload};
use crate::http::shown;
use crate::partial::PartialAnswer;
use crate::provider::Api;
use crate::{Hear, anthropic, openai};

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
    pub async fn of(request: RequestBuilder, silence: Duration) -> Result<Self, Fault> {
        let response = timeout(silence, request.send()).await.map_err(|_| Fault::Silent(silence))??;
        let (status, location) = (response.status(), response.headers().get("location"));
        if let Some(to) = location.and_then(|it| response.url().join(it.to_str().ok()?).ok())
            && status.is_redirection()
        {
            return Err(Fault::Redirected(shown(&to)));
        }
        let mut body = Self { response, silence, length: 0 };
        if status.is_success() {
            return Ok(body);
        }
        let bytes = body.rest().await.unwrap_or_default();
        Err(Fault::Refused(ApiError::of_response(status.as_u16(), body.response.headers(), &bytes)))
    }

    async fn next(&mut self) -> Result<Option<Bytes>, Fault> {
        let chunk =
            timeout(self.silence, self.response.chunk()).await.map_err(|_| Fault::Silent(self.silence))??;
        self.length += chunk.as_ref().map_or(0, Bytes::len);
        if self.length > MOST_MEGABYTES << 20 {
            Err(Fault::Endless { megabytes: MOST_MEGABYTES })
        } else {
            Ok(chunk)
        }
    }

    async fn rest(&mut self) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.next().await? {
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    }

    pub async fn json(mut self) -> Result<Value, Fault> {
        let bytes = self.rest().await?;
        unless_error(serde_json::from_slice(&bytes).map_err(|_| not_json(&bytes))?)
    }

    /// Reads a whole reply, streamed or not.
    pub async fn reply(mut self, api: Api, hear: Hear<'_>) -> Result<PartialAnswer, Fault> {
        let mut partial = PartialAnswer::default();
        match self.read_into(&mut partial, api, hear).await {
            // The reply has ended, so only the count of tokens can be missing.
            Ok(()) | Err(Fault::Dropped(_) | Fault::Silent(_)) if partial.end.is_some() => Ok(partial),
            Ok(()) => Err(Fault::Dropped("the stream ended before the reply did".into())),
            Err(fault) => Err(fault),
        }
    }

    async fn read_into(
        &mut self,
        partial: &mut PartialAnswer,
        api: Api,
        hear: Hear<'_>,
    ) -> Result<(), Fault> {
        // `start` has all that came before the reply began, to quote if it never does.
        let (mut parser, mut start, mut is_over) = (BodyParser::default(), Vec::new(), false);
        while !partial.is_closed && !is_over {
            let chunk = self.next().await?;
            is_over = chunk.is_none();
            if let Some(chunk) = chunk.as_ref().filter(|_| !partial.has_begun) {
                start.extend_from_slice(chunk);
            }
            for payload in if let Some(chunk) = chunk { parser.push(&chunk) } else { parser.finish() } {
                match (payload, api) {
                    _ if partial.is_closed => break,
                    (Payload::Json(json), Api::OpenAi) => {
                        openai::take(&unless_error(json)?, partial, hear).map_err(Fault::Dropped)?
                    }
                    (Payload::Json(json), Api::Anthropic) => {
                        anthropic::take(&unless_error(json)?, partial, hear)
                    }
                    (Payload::Done, _) => partial.close(),
                    (Payload::Malformed(body), _) if !parser.is_stream() => return Err(not_json(&body)),
                    // To pass over it would leave a hole in the reply.
                    (Payload::Malformed(_), _) => return Err(Fault::Dropped("an event is not JSON".into())),
                }
            }
        }
        let kind = self.response.headers().get("content-type").map(|it| it.as_bytes()).unwrap_or_default();
        if partial.has_begun || (parser.is_stream() && kind.starts_with(b"text/event-stream")) {
            let _ = timeout(LINGER, self.rest()).await;
            Ok(())
        } else if start.trim_ascii().is_empty() {
            Err(Fault::Dropped("it was empty".into()))
        } else {
            Err(Fault::Unreadable(String::from_utf8_lossy(&start).into()))
        }
    }
}

/// A response whose status is a success may still hold an error.
fn unless_error(json: Value) -> Result<Value, Fault> {
    ApiError::within(&json).map_or(Ok(json), |it| Err(Fault::Refused(it)))
}

fn not_json(body: &[u8]) -> Fault {
    match serde_json::from_slice::<Value>(body) {
        Err(error) if error.is_eof() => Fault::Dropped("its JSON stops short".into()),
        _ => Fault::Unreadable(error_message_in(body)),
    }
}
