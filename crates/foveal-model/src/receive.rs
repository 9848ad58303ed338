//! Sends one request and reads what comes back, within the bounds on silence and size.

use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream, StreamExt};
use reqwest::{RequestBuilder, Response};
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio::time::timeout;

use crate::answer::End;
use crate::api_error::ApiError;
use crate::fault::Fault;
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
    fault: Option<Fault>,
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
        let mut body = Self { response, silence, length: 0, fault: None };
        if status.is_success() {
            return Ok(body);
        }
        let bytes = body.rest(Vec::new()).await.unwrap_or_default();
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

    async fn rest(&mut self, mut bytes: Vec<u8>) -> Result<Vec<u8>, Fault> {
        while let Some(chunk) = self.next().await? {
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    }

    pub async fn json(mut self) -> Result<Value, Fault> {
        parse(&self.rest(Vec::new()).await?)
    }

    /// Reads a whole reply, streamed or not. Its first byte tells which, since content types are often wrong.
    pub async fn reply(mut self, api: Api, hear: Hear<'_>) -> Result<PartialAnswer, Fault> {
        let mut first = Bytes::new();
        while first.trim_ascii().is_empty() {
            first = self.next().await?.ok_or_else(|| Fault::Dropped("it was empty".into()))?;
        }
        let mut partial = PartialAnswer::default();
        if matches!(first.trim_ascii()[0], b'{' | b'[' | b'<') {
            let json = parse(&self.rest(first.into()).await?)?;
            take(api, &json, &mut partial, hear)?;
            partial.end.get_or_insert(End::Complete);
            return if partial.has_begun { Ok(partial) } else { Err(Fault::Unreadable(json.to_string())) };
        }
        let outcome = self.events(first.clone(), api, &mut partial, hear).await;
        let outcome = self.fault.take().map_or(outcome, Err);
        if partial.is_closed && partial.has_begun {
            partial.end.get_or_insert(End::Complete);
            let _ = timeout(LINGER, self.rest(Vec::new())).await;
        }
        let kind = self.response.headers().get("content-type").map(|it| it.as_bytes()).unwrap_or_default();
        match outcome {
            // The reply has ended, so only the count of tokens can be missing.
            Ok(()) | Err(Fault::Dropped(_) | Fault::Silent(_)) if partial.end.is_some() => Ok(partial),
            Ok(()) if !partial.has_begun && !kind.starts_with(b"text/event-stream") => {
                Err(Fault::Unreadable(String::from_utf8_lossy(&first).into()))
            }
            Ok(()) => Err(Fault::Dropped("the stream ended before the reply did".into())),
            Err(fault) => Err(fault),
        }
    }

    /// Streams the body until the first error, which it leaves in `self.fault`.
    fn chunks(&mut self, first: Bytes) -> BoxStream<'_, Result<Bytes, Infallible>> {
        let rest = stream::unfold(self, |body| async move {
            let chunk = body.next().await.map_err(|fault| body.fault = Some(fault)).ok()??;
            Some((chunk, body))
        });
        // Some servers leave out the blank line after their last event.
        let end = Bytes::from_static(b"\n\n");
        Box::pin(stream::iter([first]).chain(rest).chain(stream::iter([end])).map(Ok))
    }

    async fn events(
        &mut self,
        first: Bytes,
        api: Api,
        partial: &mut PartialAnswer,
        hear: Hear<'_>,
    ) -> Result<(), Fault> {
        let mut events = SseByteStream::new(self.chunks(first));
        while !partial.is_closed
            && let Some(event) = events.next().await
        {
            let event = event.map_err(|error| Fault::Dropped(error.to_string()))?;
            match event.data.as_deref().unwrap_or_default().trim() {
                "" => {}
                "[DONE]" => partial.is_closed = true,
                data => match parse(data.as_bytes()) {
                    // To pass over it would leave a hole in the reply.
                    Err(Fault::Unreadable(_)) => return Err(Fault::Dropped("an event is not JSON".into())),
                    json => take(api, &json?, partial, hear)?,
                },
            }
        }
        Ok(())
    }
}

fn take(api: Api, json: &Value, partial: &mut PartialAnswer, hear: Hear) -> Result<(), Fault> {
    match api {
        Api::OpenAi => openai::take(json, partial, hear)?,
        Api::Anthropic => anthropic::take(json, partial, hear),
    }
    Ok(())
}

fn parse(bytes: &[u8]) -> Result<Value, Fault> {
    match serde_json::from_slice(bytes) {
        Ok(json) => ApiError::within(&json).map_or(Ok(json), |it| Err(Fault::Refused(it))),
        Err(error) if error.is_eof() => Err(Fault::Dropped("its JSON stops short".into())),
        Err(_) => Err(Fault::Unreadable(ApiError::of_response(200, &Default::default(), bytes).said)),
    }
}
