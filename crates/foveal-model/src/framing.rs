//! Splits a reply's body into JSON values, whether it is a stream of server-sent events, lines of JSON or a single value.
//!
//! A value is returned as soon as it is complete. A proxy's client need not wait for the blank line after an event,
//! or for the end of the body, and the proxy must have read the reply before that client asks again.

use serde_json::Value;

pub(crate) enum Payload {
    Json(Value),
    /// The data of an event, or a whole body, that is not JSON.
    Malformed(Vec<u8>),
    /// Nothing more of the reply follows.
    Done,
}

#[derive(Default)]
pub(crate) struct BodyParser {
    /// The body's first byte decides this, since content types are often wrong.
    is_stream: Option<bool>,
    /// The unfinished line of a stream, or all of any other body.
    buffer: Vec<u8>,
    /// The data of the current event.
    data: Vec<u8>,
    is_after_cr: bool,
    has_json_lines: bool,
}

impl BodyParser {
    pub fn for_json_lines() -> Self {
        Self { is_stream: Some(true), has_json_lines: true, ..Self::default() }
    }

    pub fn push(&mut self, mut bytes: &[u8]) -> Vec<Payload> {
        if self.is_stream.is_none() {
            // The standard for event streams allows a byte order mark.
            bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
            self.is_stream = bytes.first().map(|it| !b"{[<".contains(it));
        }
        if !self.is_stream() {
            self.buffer.extend_from_slice(bytes);
            let may_be_complete = matches!(bytes.trim_ascii_end().last(), Some(b'}' | b']'));
            let json = may_be_complete.then(|| parse(&self.buffer)).flatten();
            return json.map_or_else(Vec::new, |json| vec![Payload::Json(json), Payload::Done]);
        }
        let mut payloads = Vec::new();
        for piece in bytes.split_inclusive(|it| b"\r\n".contains(it)) {
            let ends_a_crlf =
                std::mem::replace(&mut self.is_after_cr, piece.ends_with(b"\r")) && piece == b"\n";
            self.buffer.extend_from_slice(piece);
            if self.is_after_cr || piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.buffer);
                payloads.extend(if ends_a_crlf { None } else { self.read_line(&line) });
            }
        }
        payloads
    }

    /// Returns what is left at the body's end. Some servers leave out the blank line after their last event.
    pub fn finish(&mut self) -> Vec<Payload> {
        match self.is_stream() {
            true => self.push(b"\r\r"),
            false => vec![Payload::Malformed(std::mem::take(&mut self.buffer))],
        }
    }

    pub fn is_stream(&self) -> bool {
        self.is_stream != Some(false)
    }

    fn read_line(&mut self, line: &[u8]) -> Option<Payload> {
        if self.has_json_lines {
            let line = Some(line.trim_ascii()).filter(|it| !it.is_empty())?;
            return Some(parse(line).map_or_else(|| Payload::Malformed(line.into()), Payload::Json));
        }
        if line.trim_ascii().is_empty() && !self.data.is_empty() {
            let data = std::mem::take(&mut self.data);
            return Some(parse(&data).map_or(Payload::Malformed(data), Payload::Json));
        }
        let data = line.strip_prefix(b"data:")?.trim_ascii();
        let payload = match data {
            _ if !self.data.is_empty() => None,
            b"[DONE]" => Some(Payload::Done),
            _ => parse(data).map(Payload::Json),
        };
        if payload.is_none() {
            self.data.extend_from_slice(data);
        }
        payload
    }
}

fn parse(bytes: &[u8]) -> Option<Value> {
    serde_json::from_str(&String::from_utf8_lossy(bytes)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe(payload: Payload) -> String {
        match payload {
            Payload::Json(json) => json.to_string(),
            Payload::Malformed(bytes) => format!("not JSON: {}", String::from_utf8_lossy(&bytes)),
            Payload::Done => "done".into(),
        }
    }

    #[test]
    fn events_are_read_with_any_line_ending_and_in_chunks_of_any_length() {
        let stream = ": ping\n\nevent: a\ndata: [1,\ndata: 2]\n\ndata: oops\n\ndata:[3]\n\ndata: [DONE]";
        for (ending, length) in ["\n", "\r\n", "\r"].into_iter().flat_map(|it| [(it, 1), (it, 5), (it, 99)]) {
            let (text, mut parser) = (stream.replace('\n', ending), BodyParser::default());
            let mut all: Vec<_> = text.as_bytes().chunks(length).flat_map(|it| parser.push(it)).collect();
            all.extend(parser.finish());
            assert_eq!(
                Vec::from_iter(all.into_iter().map(describe)),
                ["[1,2]", "not JSON: oops", "[3]", "done"]
            );
        }
    }

    #[test]
    fn a_value_is_returned_before_the_blank_line_or_the_end_of_the_body() {
        for body in ["data: {}\n", "\u{feff}data: {}\n", "\n{}"] {
            assert_eq!(describe(BodyParser::default().push(body.as_bytes()).remove(0)), "{}");
        }
    }
}
