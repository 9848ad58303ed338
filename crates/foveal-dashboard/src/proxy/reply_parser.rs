//! Reads a reply from the bytes that pass, whether it is a stream of events or one JSON value.

use foveal_model::{Hear, StreamAccumulator};
use serde_json::Value;

#[derive(Default)]
pub struct ReplyParser {
    pub reply: StreamAccumulator,
    /// The reply has said that nothing more will come.
    pub is_closed: bool,
    /// Decided by the first byte, since content types are often wrong.
    is_stream: Option<bool>,
    /// The unfinished line of a stream, or all of any other reply.
    rest: Vec<u8>,
    /// The data of the event under way.
    data: Vec<u8>,
}

pub enum ReplyError {
    /// The upstream reported a failure, or its reply is incomplete.
    Failed(String),
    /// The proxy cannot read the reply, but the client may be able to.
    Unreadable(String),
}

impl ReplyParser {
    pub fn push(&mut self, mut bytes: &[u8], on_delta: Hear) -> Result<(), ReplyError> {
        if self.is_stream.is_none() {
            bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
            self.is_stream = bytes.first().map(|it| !b"{[<".contains(it));
        }
        if self.is_stream == Some(false) {
            self.rest.extend_from_slice(bytes);
            // The client has the reply with its last byte, and may ask again before the body is seen to end.
            let may_be_whole = matches!(bytes.trim_ascii_end().last(), Some(b'}' | b']'));
            if let Some(json) = may_be_whole.then(|| parse(&self.rest).ok()).flatten() {
                self.reply.take(json, on_delta).map_err(ReplyError::Failed)?;
                self.close();
            }
            return Ok(());
        }
        for piece in bytes.split_inclusive(|it| *it == b'\n') {
            self.rest.extend_from_slice(piece);
            if piece.ends_with(b"\n") && !self.is_closed {
                self.take_line(on_delta)?;
            }
        }
        Ok(())
    }

    /// Called at the body's end. Some servers leave out the blank line after their last event.
    pub fn finish(&mut self, on_delta: Hear) -> Result<(), ReplyError> {
        match self.is_stream {
            Some(true) => self.push(b"\n\n", on_delta).map_err(|error| match error {
                ReplyError::Unreadable(_) => ReplyError::Failed("its last event stops short".into()),
                failure => failure,
            }),
            _ => Err(ReplyError::Failed("it is not JSON, or stops short".into())),
        }
    }

    pub fn is_stream(&self) -> bool {
        self.is_stream != Some(false)
    }

    fn close(&mut self) {
        self.reply.close();
        self.is_closed = true;
    }

    /// An event is taken as soon as its data is whole, since lax clients do not wait for the blank line.
    fn take_line(&mut self, on_delta: Hear) -> Result<(), ReplyError> {
        let line = std::mem::take(&mut self.rest);
        let Some(data) = line.strip_prefix(b"data:").map(<[u8]>::trim_ascii) else {
            return match line.trim_ascii().is_empty() && !self.data.is_empty() {
                true => self.take_data(on_delta).unwrap_or(Ok(())),
                false => Ok(()),
            };
        };
        let is_first = self.data.is_empty();
        self.data.extend_from_slice(data);
        if self.data == b"[DONE]" {
            self.close();
        } else if let Some(json) = is_first.then(|| parse(data).ok()).flatten() {
            self.data.clear();
            self.reply.take(json, on_delta).map_err(ReplyError::Failed)?;
        }
        Ok(())
    }

    /// `None` for an event that is no part of the reply, such as a ping.
    fn take_data(&mut self, on_delta: Hear) -> Option<Result<(), ReplyError>> {
        let data = std::mem::take(&mut self.data);
        data.starts_with(b"{").then(|| match parse(&data) {
            Ok(json) => self.reply.take(json, on_delta).map_err(ReplyError::Failed),
            // It leaves a hole in the reply, which could move a point.
            Err(_) => Err(ReplyError::Unreadable("one of its events is not JSON".into())),
        })
    }
}

fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_str(&String::from_utf8_lossy(bytes))
}
