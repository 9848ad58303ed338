//! Collects a reply that a proxy is passing on to another client.

use serde_json::{Value, json};

use crate::OnDelta;
use crate::answer::Answer;
use crate::api::Api;
use crate::api_error::ApiError;
use crate::framing::{BodyParser, Payload};
use crate::partial::PartialAnswer;

pub struct StreamAccumulator {
    api: Api,
    parser: BodyParser,
    partial: PartialAnswer,
}

pub enum ReplyError {
    /// The server reported a failure, or its reply is incomplete.
    Failed(String),
    /// The proxy cannot read the reply, but its client may be able to.
    Unreadable(&'static str),
}

impl StreamAccumulator {
    pub fn new(api: Api) -> Self {
        Self { api, parser: BodyParser::default(), partial: PartialAnswer::default() }
    }

    /// Reads the next bytes of the body, or with `None` what is left at its end.
    pub fn push(&mut self, bytes: Option<&[u8]>, on_delta: OnDelta) -> Result<(), ReplyError> {
        let failed = |why: &str| Err(ReplyError::Failed(why.into()));
        for payload in if let Some(bytes) = bytes { self.parser.push(bytes) } else { self.parser.finish() } {
            match payload {
                _ if self.partial.is_closed => break,
                Payload::Json(json) => self.add(json, on_delta).map_err(ReplyError::Failed)?,
                Payload::Done => self.partial.close(),
                Payload::Malformed(_) if !self.is_stream() => {
                    return failed("it is not JSON, or stops short");
                }
                // An event such as a ping is not part of the reply.
                Payload::Malformed(data) if !data.starts_with(b"{") => {}
                Payload::Malformed(_) if bytes.is_none() => return failed("its last event stops short"),
                // It leaves a hole in the reply, which could move a point.
                Payload::Malformed(_) => return Err(ReplyError::Unreadable("one of its events is not JSON")),
            }
        }
        Ok(())
    }

    fn add(&mut self, mut json: Value, on_delta: OnDelta) -> Result<(), String> {
        if let Some(api_error) = ApiError::within(&json) {
            return Err(api_error.text);
        }
        if let Some(Value::Array(choices)) = json.get_mut("choices") {
            // Of several choices an agent takes the first.
            choices.retain(|it| it["index"].as_u64().unwrap_or(0) == 0);
            choices.iter_mut().for_each(modernize);
        }
        self.api.add_event(&json, &mut self.partial, on_delta)
    }

    pub fn is_stream(&self) -> bool {
        self.parser.is_stream()
    }

    /// Whether the reply has said that nothing more will come.
    pub fn is_closed(&self) -> bool {
        self.partial.is_closed
    }

    /// Whether the reply has said how it ended. The count of its tokens may still follow.
    pub fn has_ended(&self) -> bool {
        self.partial.end.is_some()
    }

    /// Returns the answer so far.
    pub fn answer(&self) -> Answer {
        self.partial.clone().finish("", &mut drop)
    }
}

/// Clients that still send `functions` get a `function_call` back.
fn modernize(choice: &mut Value) {
    for key in ["delta", "message"] {
        if let Some(piece) = choice.get_mut(key)
            && piece["function_call"].is_object()
            && piece["tool_calls"].as_array().is_none_or(Vec::is_empty)
        {
            piece["tool_calls"] = json!([{"function": piece["function_call"]}]);
        }
    }
}
