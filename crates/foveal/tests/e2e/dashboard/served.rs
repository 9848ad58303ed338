//! A foveal process that serves a dashboard, and plain HTTP to it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::harness::model::ScriptedModel;
use crate::harness::{Session, eventually, signal};

pub struct Served {
    child: Child,
    pub url: String,
    pub host: String,
    pub token: String,
}

pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|error| panic!("{error}: {}", self.head))
    }

    pub fn header(&self, name: &str) -> &str {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }
}

impl Served {
    pub fn run(session: &Session, model: &ScriptedModel, flags: &str) -> Self {
        Self::start(session, &format!("run {} --dashboard --no-open --quiet {flags}", model.flags()))
    }

    /// What it writes on standard error goes to the file `log`.
    pub fn start(session: &Session, line: &str) -> Self {
        let mut command = session.command(&format!("{line} --format json"));
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(File::create(session.path("log")).unwrap());
        let mut served = Self {
            child: command.spawn().unwrap(),
            url: String::new(),
            host: String::new(),
            token: String::new(),
        };
        let log = || fs::read_to_string(session.path("log")).unwrap();
        eventually("it prints its URL", || log().contains("?token="));
        served.url = log().split_whitespace().find(|word| word.starts_with("http://")).unwrap().into();
        let (host, token) = served.url["http://".len()..].split_once("/?token=").unwrap();
        (served.host, served.token) = (host.into(), token.into());
        served
    }

    /// HTTP/1.0, whose answers are not chunked.
    pub fn begin(&self, route: &str, headers: &str, body: &str) -> BufReader<TcpStream> {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let host = if headers.contains("Host:") { String::new() } else { format!("Host: {}\r\n", self.host) };
        let request =
            format!("{route} HTTP/1.0\r\n{host}{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        // The server may refuse before it has read it all.
        let _ = stream.write_all(request.as_bytes());
        BufReader::new(stream)
    }

    /// With no token, unless `headers` has it.
    pub fn ask(&self, route: &str, headers: &str, body: &str) -> Answer {
        let (mut reader, mut head, mut bytes) = (self.begin(route, headers, body), String::new(), Vec::new());
        while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).unwrap() > 0 {}
        let _ = reader.read_to_end(&mut bytes);
        Answer { status: head[9..12].parse().unwrap(), head, body: bytes }
    }

    pub fn bearer(&self) -> String {
        format!("Authorization: Bearer {}\r\n", self.token)
    }

    pub fn get(&self, path: &str) -> Answer {
        self.ask(&format!("GET {path}"), &self.bearer(), "")
    }

    pub fn post(&self, path: &str, body: &str) -> Answer {
        self.ask(&format!("POST {path}"), &self.bearer(), body)
    }

    /// The state, once it is so.
    #[track_caller]
    pub fn once(&self, what: &str, is_so: impl Fn(&Value) -> bool) -> Value {
        eventually(what, || is_so(&self.get("/state").json()));
        self.get("/state").json()
    }

    /// Each event's id, name and data. It reads only as far as it is asked to.
    pub fn events(&self, headers: &str) -> impl Iterator<Item = (u64, String, Value)> + use<> {
        let mut lines =
            self.begin("GET /events", &(self.bearer() + headers), "").lines().map_while(Result::ok);
        std::iter::from_fn(move || {
            let mut field = |name: &str| lines.find_map(|line| line.strip_prefix(name).map(String::from));
            Some((field("id: ")?.parse().unwrap(), field("event: ")?, field("data: ")?.parse().unwrap()))
        })
    }

    pub fn interrupt(&self) {
        signal("INT", self.child.id().into());
    }

    /// Its exit status and its reply.
    pub fn end(mut self) -> (i32, Value) {
        let reply = serde_json::from_reader(self.child.stdout.take().unwrap()).unwrap();
        (self.child.wait().unwrap().code().unwrap(), reply)
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
