//! Streamable HTTP and its guard.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::peer::{NEWEST, REVISIONS, listen, request};
use crate::harness::{Session, eventually};

struct Endpoint {
    host: String,
    token: String,
}

impl Endpoint {
    fn at(url: &str) -> Self {
        let (host, token) = url.strip_prefix("http://").unwrap().split_once("/mcp?token=").unwrap();
        assert!(host.starts_with("127.0.0.1:"));
        Self { host: host.into(), token: token.into() }
    }

    /// HTTP/1.0, whose answers are not chunked.
    fn begin(&self, target: &str, headers: &str, body: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        let host = if headers.contains("Host:") { String::new() } else { format!("Host: {}\r\n", self.host) };
        let kinds = "Content-Type: application/json\r\nAccept: application/json, text/event-stream";
        write!(
            stream,
            "POST {target} HTTP/1.0\r\n{host}{headers}{kinds}\r\nContent-Length: {}\r\n\r\n",
            body.len()
        )
        .unwrap();
        // The server may refuse before it has read it all.
        let _ = stream.write_all(body);
        stream
    }

    fn begin_rpc(&self, revision: &str, headers: &str, message: &Value) -> TcpStream {
        let mut headers =
            format!("{headers}Authorization: Bearer {}\r\nMCP-Protocol-Version: {revision}\r\n", self.token);
        for (name, value) in [("Mcp-Method", &message["method"]), ("Mcp-Name", &message["params"]["name"])] {
            headers.extend(value.as_str().map(|value| format!("{name}: {value}\r\n")));
        }
        self.begin("/mcp", &headers, message.to_string().as_bytes())
    }

    fn status(&self, target: &str, headers: &str, body: &[u8]) -> u16 {
        answer(self.begin(target, headers, body))[9..12].parse().unwrap()
    }
}

fn answer(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    let _ = stream.read_to_end(&mut bytes);
    String::from_utf8(bytes).unwrap()
}

#[test]
fn only_a_local_caller_with_the_token_gets_in() {
    let session = Session::new();
    let (_server, url) = listen(session.command("mcp --port 0").env("FOVEAL_TOKEN", "open+sesame"));
    let at = Endpoint::at(&url);
    assert_eq!(at.token, "open%2Bsesame");
    let hello = request("2025-11-25", &json!({}), 1, "initialize", json!({})).to_string();
    let (keyed, own) = ("/mcp?token=open%2Bsesame", format!("Origin: http://{}\r\n", at.host));
    let cases = [
        ("/mcp", "", 401),
        ("/other", "", 401),
        ("/mcp?token=", "", 401),
        ("/mcp?token=open", "", 401),
        ("/mcp", "Authorization: Bearer open+sesamf\r\n", 401),
        ("/mcp", "Authorization: Basic open+sesame\r\n", 401),
        (keyed, "Host: evil.example\r\n", 403),
        (keyed, "Host: localhost.evil.example:80\r\n", 403),
        (keyed, "Origin: http://evil.example\r\n", 403),
        (keyed, "Origin: http://127.0.0.1:1\r\n", 403),
        (keyed, "Origin: null\r\n", 403),
        (keyed, &own, 200),
        (keyed, "Host: localhost:9\r\n", 200),
        ("/mcp", "Authorization: bearer open+sesame\r\n", 200),
    ];
    for (target, headers, status) in cases {
        assert_eq!(at.status(target, headers, hello.as_bytes()), status, "{target} {headers}");
    }
    assert_eq!(at.status(keyed, "", &vec![b' '; (8 << 20) + 1]), 413);
    for body in [&b"{not json"[..], b"\xff\xfe", b"", format!("[{hello}]").as_bytes()] {
        assert!((400..500).contains(&at.status(keyed, "", body)));
    }
    assert_eq!(at.status(keyed, "", hello.as_bytes()), 200);

    let random = || Endpoint::at(&listen(session.command("mcp --port 0").env_remove("FOVEAL_TOKEN")).1).token;
    assert!(random().len() == 32 && random() != random());
}

#[test]
fn every_revision_acts_over_http_and_can_cancel() {
    let session = Session::with_own_browser();
    let page = session
        .site
        .page("/", "<button id=go onclick='fetch(`/go`)'>Go</button><button id=late hidden>Late</button>");
    let (mut server, url) = listen(&mut session.command("mcp --port 0"));
    let at = Endpoint::at(&url);
    for (round, revision) in REVISIONS.into_iter().enumerate() {
        let mut client = String::new();
        let notice = |what: &str| json!({"jsonrpc": "2.0", "method": format!("notifications/{what}"), "params": {"requestId": 3}});
        if revision != NEWEST {
            let greeting = answer(at.begin_rpc(
                revision,
                "",
                &request(revision, &json!({}), 1, "initialize", json!({})),
            ));
            assert!(greeting.contains(&format!("\"protocolVersion\":\"{revision}\"")), "{greeting}");
            client = format!("{}\r\n", greeting.lines().find(|it| it.starts_with("mcp-session-id")).unwrap());
            answer(at.begin_rpc(revision, &client, &notice("initialized")));
        }
        let call = |id, name: &str, arguments: Value| {
            let params = json!({"name": name, "arguments": arguments});
            at.begin_rpc(revision, &client, &request(revision, &json!({}), id, "tools/call", params))
        };
        assert!(answer(call(2, "open", json!({"url": page}))).contains("\"isError\":false"));
        let script =
            call(3, "do", json!({"steps": [{"click": "Go"}, {"click": {"text": "Late", "timeout": 50}}]}));
        eventually("it has begun", || {
            session.site.requests().iter().filter(|it| it.target == "/go").count() > round
        });
        if revision == NEWEST {
            drop(script);
        } else {
            answer(at.begin_rpc(revision, &client, &notice("cancelled")));
        }
        assert!(answer(call(4, "fly", json!({}))).contains("-32602"));
        session.eval("late.hidden = false");
        answer(call(5, "do", json!({"steps": [{"sleep": {"ms": 300}}, "read"]})));
        assert_eq!(session.seen(), ["go"], "{revision}");
    }
    server.signal("TERM");
    assert!(server.exit().success());
    assert_eq!(server.0.stdout.take().unwrap().read(&mut [0]).unwrap(), 0);
    eventually("no process is left", || session.processes().is_empty());
}
