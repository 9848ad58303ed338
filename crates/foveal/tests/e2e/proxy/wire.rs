//! HTTP on a bare socket, so that a test decides when each byte goes, and sees how a connection ends.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

pub struct Wire(BufReader<TcpStream>);

/// A request or a response, with its connection.
pub struct Message {
    pub first_line: String,
    headers: Vec<(String, String)>,
    pub wire: Wire,
}

impl Wire {
    pub fn new(stream: TcpStream) -> Self {
        stream.set_nonblocking(false).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        Self(BufReader::new(stream))
    }

    pub fn to(port: u16) -> Self {
        Self::new(TcpStream::connect(("127.0.0.1", port)).unwrap())
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    /// Each of `headers` ends in a line break.
    pub fn send(&mut self, first_line: &str, headers: &str, body: &[u8]) {
        let head = format!("{first_line}\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
        self.write([head.as_bytes(), body].concat());
    }

    pub fn respond(&mut self, status: u16, headers: &str, body: impl AsRef<[u8]>) {
        self.send(&format!("HTTP/1.1 {status} -"), &format!("Connection: close\r\n{headers}"), body.as_ref());
    }

    pub fn begin_stream(&mut self, headers: &str) {
        let usual = "Connection: close\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked";
        self.write(format!("HTTP/1.1 200 OK\r\n{headers}{usual}\r\n\r\n"));
    }

    /// An empty one ends the stream.
    pub fn write_chunk(&mut self, bytes: impl AsRef<[u8]>) {
        let bytes = bytes.as_ref();
        self.write([format!("{:x}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat());
    }

    fn line(&mut self) -> Option<String> {
        let mut line = String::new();
        (self.0.read_line(&mut line).unwrap() > 0).then(|| line.trim_end().into())
    }

    /// `None` if the connection closes instead.
    pub fn chunk(&mut self) -> Option<Vec<u8>> {
        let mut bytes = vec![0; usize::from_str_radix(&self.line()?, 16).unwrap()];
        self.0.read_exact(&mut bytes).unwrap();
        self.line().map(|_| bytes)
    }

    /// Waits for the other side to close.
    pub fn is_closed(&mut self) -> bool {
        self.line().is_none()
    }

    pub fn message(mut self) -> Message {
        let first_line = self.line().expect("the connection closed");
        let lines = std::iter::from_fn(|| self.line()).take_while(|line| !line.is_empty());
        let split =
            |line: String| line.split_once(':').map(|(name, it)| (name.to_lowercase(), it.trim().into()));
        Message { first_line, headers: lines.filter_map(split).collect(), wire: self }
    }
}

impl Message {
    pub fn status(&self) -> u16 {
        self.first_line.split(' ').nth(1).unwrap().parse().unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|it| it.0 == name).map(|it| it.1.as_str())
    }

    pub fn body(&mut self) -> Vec<u8> {
        if self.header("transfer-encoding").is_some() {
            let next =
                || Some(self.wire.chunk().expect("the stream was dropped")).filter(|it| !it.is_empty());
            return std::iter::from_fn(next).flatten().collect();
        }
        let mut bytes = vec![0; self.header("content-length").map_or(0, |it| it.parse().unwrap())];
        self.wire.0.read_exact(&mut bytes).unwrap();
        bytes
    }

    pub fn json(&mut self) -> Value {
        serde_json::from_slice(&self.body()).unwrap()
    }
}

pub fn completion(message: Value, finish: &str) -> String {
    let usage = json!({"prompt_tokens": 500, "completion_tokens": 50});
    json!({"choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": usage})
        .to_string()
}

pub fn saying(text: &str) -> String {
    completion(json!({"role": "assistant", "content": text}), "stop")
}

pub fn event(delta: Value, finish: Option<&str>) -> String {
    format!("data: {}\n\n", json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}))
}

pub fn piece(text: &str) -> String {
    event(json!({"content": text}), None)
}

pub fn closing() -> String {
    event(json!({}), Some("stop")) + "data: [DONE]\n\n"
}
