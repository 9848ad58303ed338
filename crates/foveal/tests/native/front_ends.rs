//! The MCP server and the agent.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use foveal_os::is_running;
use serde_json::{Value, json};

use crate::browser::TWINS;
use crate::harness::model::{ScriptedModel, done, plan};
use crate::harness::{Session, Site, descendants, eventually};

#[test]
fn mcp_on_stdio_drives_a_page_keeps_to_its_folder_and_takes_its_session_along_when_killed() {
    let (session, site) = (Session::new(), Site::start(None));
    let mut server = session.command("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut ask = |method: &str, params: Value| {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
            .unwrap();
        serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()
    };
    let client = json!({"name": "test", "version": "1"});
    ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
    let mut call = |name: &str, arguments: Value| {
        let answer = ask("tools/call", json!({"name": name, "arguments": arguments}));
        (answer["result"]["isError"] == true, answer["result"]["content"][0]["text"].to_string())
    };

    for (name, arguments) in
        [("open", json!({"url": site.page("/", TWINS)})), ("click", json!({"text": "Save"}))]
    {
        let (has_failed, text) = call(name, arguments);
        assert!(!has_failed, "{text}");
    }
    assert_eq!(session.ok("eval seen")["result"], json!(["save-in-front"]));

    let elsewhere = tempfile::tempdir().unwrap();
    let mut refused = vec![elsewhere.path().join("a.png"), "../a.png".into(), "home/profiles/a.png".into()];
    if cfg!(windows) {
        refused.extend(["HOME/a.png", "home./a.png", "con.png", "a.txt:b.png"].map(Into::into));
    }
    for path in refused {
        let (has_failed, text) = call("do", json!({"steps": [{"screenshot": {"out": path}}]}));
        assert!(has_failed && text.contains("--allow-dir"), "{}: {text}", path.display());
    }
    let (has_failed, text) = call("do", json!({"steps": [{"screenshot": {"out": "new/a.png"}}]}));
    assert!(!has_failed && session.path("new/a.png").is_file(), "{text}");

    let mut processes = descendants(session.daemon());
    processes.push(session.daemon());
    server.kill().unwrap();
    server.wait().unwrap();
    eventually("its session has ended", || !processes.iter().copied().any(is_running));
}

#[test]
fn a_run_writes_its_record_and_takes_a_password_out_of_earlier_turns() {
    let (session, site) = (Session::new(), Site::start(None));
    let page = site.page(
        "/",
        r#"<form action="/sent"><input name="word" type="password" aria-label="Word"><button>Send"#,
    );
    let model = ScriptedModel::saying([
        plan(json!([{"hover": {"text": "Send"}}])).replace("On with it.", "It is sw0rdfish."),
        plan(json!([{"type": {"target": "Word", "text": "sw0rdfish"}}, {"click": {"text": "Send"}}])),
        done("Sent."),
    ]);
    let reply = session.ok(&format!("run 'Send the word' --url {page} {}", model.flags()));
    assert_eq!(reply["status"], "done");
    assert!(site.requests().iter().any(|it| it.target == "/sent?word=sw0rdfish"), "{reply}");

    let runs: Vec<_> = std::fs::read_dir(session.path("home/runs")).unwrap().flatten().collect();
    let [run] = &runs[..] else { panic!("{runs:?}") };
    let text = |name| std::fs::read_to_string(run.path().join(name)).unwrap();
    assert_eq!(text("turns.jsonl").lines().count(), 3);
    for name in ["run.json", "turns.jsonl", "report.html"] {
        assert!(text(name).contains("Sent.") && !text(name).contains("sw0rdfish"), "{name}");
    }
}
