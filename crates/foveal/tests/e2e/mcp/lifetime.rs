//! Whose sessions end with the server.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use super::peer::{NEWEST, Peer, Process, request};
use crate::harness::{Session, eventually};

#[test]
fn however_the_server_ends_it_leaves_no_browser() {
    let session = Session::with_own_browser();
    let url = session.site.page("/", "<button onclick='fetch(`/begun`)'>Begin</button>");
    for (round, how) in ["EOF", "TERM", "INT", "HUP", "KILL"].into_iter().enumerate() {
        let mut peer = Peer::start(&session, "");
        peer.begin("do", json!({"steps": [{"open": url}, {"click": "Begin"}, {"sleep": {"ms": 600_000}}]}));
        eventually("it is under way", || {
            session.site.requests().iter().filter(|it| it.target == "/begun").count() > round
        });
        assert!(!session.processes().is_empty());
        if how == "EOF" {
            peer.input = None
        } else {
            peer.process.signal(how)
        }
        assert_eq!(peer.process.exit().success(), !matches!(how, "HUP" | "KILL"), "{how}");
        eventually("no process is left", || session.processes().is_empty());
    }
}

#[test]
fn a_client_that_stops_reading_ends_the_server() {
    let session = Session::with_own_browser();
    let mut server =
        Process(session.command("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    server.0.stdout = None;
    let open = json!({"name": "open", "arguments": {"url": session.site.page("/", "Hello")}});
    writeln!(server.0.stdin.as_mut().unwrap(), "{}", request(NEWEST, &json!({}), 1, "tools/call", open))
        .unwrap();
    assert!(server.exit().success());
    assert!(!session.site.requests().is_empty());
    eventually("no process is left", || session.processes().is_empty());
}

#[test]
fn only_the_sessions_that_it_opened_are_closed() {
    let session = Session::with_own_browser();
    session.show("<button id=users>Go</button>");
    let mut peer = Peer::start(&session, "");
    peer.ok(
        "open",
        json!({"url": session.site.page("/other", "<button id=guests>Go</button>"), "session": "other"}),
    );
    peer.ok("click", json!({"text": "Go", "session": "other"}));
    peer.ok("click", json!({"text": "Go"}));
    assert_eq!(session.ok("eval seen --session other")["result"], json!(["guests"]));
    peer.fails("do", json!({"steps": ["close"]}), "denied");
    peer.input = None;
    assert!(peer.process.exit().success());
    session.fails("read --session other", "no_surface");
    assert_eq!(session.seen(), ["users"]);
}

#[test]
fn other_sessions_are_capped_while_they_are_in_use() {
    let session = Session::with_own_browser();
    let mut peer = Peer::start(&session, "");
    for number in 0..10 {
        peer.fails("read", json!({"session": format!("idle-{number}")}), "no_surface");
    }
    peer.ok("open", json!({"url": "about:blank", "session": "open"}));
    for name in ["a", "b", "c"] {
        peer.fails("read", json!({"session": name}), "no_surface");
        peer.begin("do", json!({"steps": [{"sleep": {"ms": 600_000}}], "session": name}));
    }
    assert!(
        peer.fails("open", json!({"url": "about:blank", "session": "more"}), "too_large")
            .contains("a, b, c, open")
    );
    peer.fails("read", json!({}), "no_surface");
    peer.ok("do", json!({"steps": ["close"], "session": "open"}));
    peer.fails("read", json!({"session": "more"}), "no_surface");
}
