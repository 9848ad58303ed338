//! The official clients, on the demo's mail page.

use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::peer::{NEWEST, Peer, listen, pictures, save_image, text};
use crate::desktop::desk::{Desk, twins};
use crate::harness::{Session, each, eventually, installed};

const REPORT: &str = "<script>addEventListener('submit', ({ target }) =>
  fetch('/sent?' + new URLSearchParams(new FormData(target))), true)</script>";

fn compose(program: &str, script: &str, is_http: bool) {
    let (session, root) = (Session::with_own_browser(), TempDir::new().unwrap());
    let page = include_str!("../../../assets/mail.html")
        .replace("/* mail.js */", include_str!("../../../assets/mail.js"));
    let page = session.site.page("/", &(page + REPORT));
    save_image(&root.path().join("a.png"));
    let server = is_http.then(|| listen(&mut session.command("mcp --port 0")));
    for (round, (mode, revision)) in [("auto", NEWEST), ("legacy", "2025-11-25")].into_iter().enumerate() {
        let mut client = session.program(program);
        client.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/clients").join(script));
        client.args([mode, &page, server.as_ref().map_or(env!("CARGO_BIN_EXE_foveal"), |it| &it.1)]);
        client.env("PYTHONPATH", installed("mcp-python")).env("no_proxy", "127.0.0.1");
        client
            .env("ROOT", format!("file://{}", root.path().display()))
            .env("ROOTED_IMAGE", root.path().join("a.png"));
        let output = client.output().unwrap();
        assert!(output.status.success(), "{mode}: {}", String::from_utf8_lossy(&output.stderr));

        let got: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(got["revision"], revision);
        assert!(each(&got["tools"], "name").contains(&"do".into()));
        let results = got["results"].as_array().unwrap();
        let replies: String = results.iter().map(text).collect();
        println!("{script} {mode}: {} calls, {} bytes of text", results.len(), replies.len());
        assert!(
            results.iter().all(|it| it["isError"] == false) && replies.contains("Sent: Lunch on Friday"),
            "{replies}"
        );
        assert!(results.len() <= 3 && replies.len() <= 6000, "{replies}");
        let shown: Vec<_> = results.iter().flat_map(pictures).collect();
        assert!(shown.len() == 1 && shown[0].width() > 500);
        assert_eq!(pictures(&got["rooted"]).len(), 1, "{mode}: {}", got["rooted"]);
        let sent = "/sent?to=ada%40example.com&subject=Lunch+on+Friday&body=Noon%2C+at+the+usual+place%3F";
        eventually("the page sent it", || {
            session.site.requests().iter().filter(|it| it.target == sent).count() == round + 1
        });
        if !is_http {
            eventually("the browser went with the client", || session.processes().is_empty());
        }
    }
}

#[test]
fn the_typescript_client_sends_a_message_over_stdio() {
    compose("node", "compose.js", false);
}

#[test]
fn the_typescript_client_sends_a_message_over_http() {
    compose("node", "compose.js", true);
}

#[test]
fn the_python_client_sends_a_message_over_stdio() {
    compose("python3", "compose.py", false);
}

#[test]
fn the_python_client_sends_a_message_over_http() {
    compose("python3", "compose.py", true);
}

#[test]
fn the_readmes_set_up_for_codex_reaches_the_users_desktop() {
    let readme = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../README.md")).unwrap();
    let list_of = |key: &str| -> Vec<String> {
        let rest = readme.split(&format!("\n{key} = ")).nth(1).unwrap();
        serde_json::from_str(rest.split_inclusive(']').next().unwrap()).unwrap()
    };
    let (flags, passed) = (list_of("args")[1..].join(" "), list_of("env_vars"));
    let (users, mut session) = (Desk::with(&twins("gtk3")), Session::with_own_browser());
    let list = json!({"steps": [{"list": {"desktop": true}}]});
    assert!(Peer::start(&session, &flags).fails("do", list.clone(), "unavailable").contains("env_vars"));

    session.variables.extend(users.address().into_iter().filter(|(name, _)| passed.contains(name)));
    let app = Peer::start(&session, &flags).ok("do", list)["steps"][0]["apps"][0].take();
    assert_eq!((&app["pid"], &app["tree"]), (&users.pid().into(), &true.into()));
}
