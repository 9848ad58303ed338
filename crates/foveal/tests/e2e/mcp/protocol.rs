//! Revisions, bad messages, and what goes to standard output.

use serde_json::json;

use super::peer::{NEWEST, Peer, REVISIONS, pictures, text};
use crate::harness::Session;

#[test]
fn every_revision_lists_acts_and_sees() {
    let session = Session::on("<button id=save>Save</button>");
    for revision in REVISIONS {
        let mut peer = Peer::spawn(&session, "", revision, json!({}));
        let greeting = peer.greet();
        if revision == NEWEST {
            assert_eq!(greeting["supportedVersions"].as_array().unwrap().len(), REVISIONS.len());
        } else {
            assert_eq!(greeting["protocolVersion"], revision);
        }
        assert!((1..600).contains(&greeting["instructions"].as_str().unwrap().len()));
        assert_eq!(peer.ask("tools/list", json!({}))["result"]["tools"][0]["name"], "open");
        let clicked = peer.call("click", json!({"text": "Save"}));
        assert!(text(&clicked).starts_with("ok: click ["), "{clicked}");
        assert_eq!(clicked["resultType"] == "complete", revision == NEWEST);
        assert_eq!(session.seen(), ["save"]);
        assert_eq!(pictures(&peer.call("look", json!({"size": "200x200"}))).len(), 1);
        assert_eq!(peer.call("click", json!({"text": "Nothing"}))["isError"], true);
        assert_eq!(peer.ask("tools/call", json!({"name": "eval"}))["error"]["code"], -32602);
    }
}

#[test]
fn malformed_messages_leave_the_server_up() {
    let session = Session::new();
    let huge = json!({"jsonrpc": "2.0", "id": 900, "method": "ping", "params": {"a": "a".repeat(9 << 20)}})
        .to_string();
    let deep = "[".repeat(100_000);
    let lines: [&[u8]; 11] = [
        b"",
        b"{not json",
        b"\xff\xfe\"\xc3\x28",
        b"42",
        b"{}",
        br#"[{"jsonrpc":"2.0","id":901,"method":"ping"}]"#,
        br#"{"jsonrpc":"1.0","id":902,"method":"ping"}"#,
        br#"{"jsonrpc":"2.0","id":903,"result":{}}"#,
        br#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":904}}"#,
        deep.as_bytes(),
        huge.as_bytes(),
    ];
    for revision in ["2025-03-26", NEWEST] {
        let mut peer = Peer::spawn(&session, "", revision, json!({}));
        for is_greeted in [false, true] {
            lines.iter().for_each(|line| peer.write(line));
            assert_eq!(peer.response(900)["error"]["code"], -32600);
            if !is_greeted {
                peer.greet();
            }
            assert_eq!(peer.call("help", json!({}))["isError"], false);
        }
        assert_eq!(peer.ask("no/such", json!({}))["error"]["code"], -32601);
        assert_eq!(peer.ask("tools/call", json!({}))["error"]["code"], -32602);
        assert_eq!(peer.ask("tools/call", json!({"name": "read", "arguments": 3}))["error"]["code"], -32602);
    }
}

#[test]
fn a_failure_to_start_goes_to_standard_error() {
    let session = Session::new();
    let taken = format!("mcp --port {}", session.site.port());
    let lines = [
        ("mcp --bogus", 2),
        ("--bogus mcp", 2),
        ("--session open mcp --allow everything", 2),
        ("mcp --port 70000 --format json", 2),
        ("mcp --session ../up", 2),
        ("mcp --secret NOT_SET_ANYWHERE", 2),
        ("mcp --desktop --app one", 2),
        (&taken, 1),
    ];
    for (line, status) in lines {
        let output = session.command(line).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(status), &b""[..]), "{line}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("hint:"), "{line}");
    }
    assert!(session.run("click --bogus mcp").text.contains("bad_input"));
    let silent = session.run("mcp");
    assert_eq!((silent.status, silent.text.as_str()), (0, ""));
}
