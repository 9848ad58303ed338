//! A running proxy, with the socket that its upstream listens on.

use std::cell::RefCell;
use std::fs::{self, File};
use std::net::TcpListener;
use std::process::{Child, Stdio};

use serde_json::Value;

use super::wire::{Message, Wire, saying};
use crate::harness::{Outcome, Session, eventually, signal};

pub const TOKEN: &str = "the-dashboards-token";
pub const KEY: &str = "sk-the-clients-own-key";
pub const CHAT: &str = "POST /v1/chat/completions";

pub struct Rig {
    pub session: Session,
    pub port: u16,
    upstream: TcpListener,
    process: Child,
}

impl Rig {
    pub fn start(flags: &str) -> Self {
        Self::before("http://127.0.0.1:PORT/api/v1", flags)
    }

    /// `PORT` stands for that of the rig's own upstream.
    pub fn before(base: &str, flags: &str) -> Self {
        let (session, upstream) = (Session::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        upstream.set_nonblocking(true).unwrap();
        let base = base.replace("PORT", &upstream.local_addr().unwrap().port().to_string());
        let mut command =
            session.command(&format!("proxy --upstream {base} --out run --no-open --format json {flags}"));
        let file = |name| File::create(session.path(name)).unwrap();
        command.env("FOVEAL_TOKEN", TOKEN).stdin(Stdio::null()).stdout(file("reply")).stderr(file("log"));
        let mut rig = Self { process: command.spawn().unwrap(), session, upstream, port: 0 };
        eventually("the proxy listens", || rig.log().contains("Record: "));
        rig.port =
            rig.log().split_once("127.0.0.1:").unwrap().1.split_once("/v1\n").unwrap().0.parse().unwrap();
        rig
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.session.path("log")).unwrap()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// `line` is a method and a target.
    pub fn send(&self, line: &str, headers: &str, body: impl AsRef<[u8]>) -> Wire {
        let mut wire = Wire::to(self.port);
        let headers = format!("Host: 127.0.0.1:{}\r\n{headers}", self.port);
        wire.send(&format!("{line} HTTP/1.1"), &headers, body.as_ref());
        wire
    }

    pub fn try_receive(&self) -> Option<Message> {
        Some(Wire::new(self.upstream.accept().ok()?.0).message())
    }

    /// The next request that reaches the upstream.
    #[track_caller]
    pub fn receive(&self) -> Message {
        let got = RefCell::new(None);
        eventually("the upstream got a request", || {
            got.replace(self.try_receive());
            got.borrow().is_some()
        });
        got.take().unwrap()
    }

    /// Gives the client's connection, the upstream's, and the body that the upstream got.
    #[track_caller]
    pub fn open(&self, headers: &str, body: &impl ToString) -> (Wire, Wire, Vec<u8>) {
        let client = self.send(CHAT, &format!("Authorization: Bearer {KEY}\r\n{headers}"), body.to_string());
        let mut request = self.receive();
        let got = request.body();
        (client, request.wire, got)
    }

    /// A whole exchange, whose reply must reach the client unchanged. Gives the body that the upstream got.
    #[track_caller]
    pub fn exchange(&self, headers: &str, body: &impl ToString, status: u16, reply: &str) -> Vec<u8> {
        let (client, mut upstream, got) = self.open(headers, body);
        upstream.respond(status, "", reply);
        let mut response = client.message();
        assert_eq!((response.status(), response.body()), (status, reply.into()));
        got
    }

    #[track_caller]
    pub fn turn(&self, body: &impl ToString, reply: &str) -> Vec<u8> {
        self.exchange("", body, 200, &saying(reply))
    }

    #[track_caller]
    pub fn control(&self, line: &str) -> Value {
        let mut response = self.send(line, &format!("Authorization: Bearer {TOKEN}\r\n"), "").message();
        assert_eq!(response.status(), 200, "{line}");
        response.json()
    }

    /// Its reply, once it has ended by itself.
    pub fn outcome(&mut self) -> Outcome {
        let status = self.process.wait().unwrap().code().unwrap_or(-1);
        Outcome { status, text: fs::read_to_string(self.session.path("reply")).unwrap() }
    }

    /// As Ctrl-C does. Gives the record's turns.
    #[track_caller]
    pub fn interrupt(&mut self) -> Vec<Value> {
        signal("INT", self.process.id().into());
        let outcome = self.outcome();
        assert_eq!(outcome.status, 0, "{}", outcome.text);
        let lines = fs::read_to_string(self.session.path("run/turns.jsonl")).unwrap();
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
