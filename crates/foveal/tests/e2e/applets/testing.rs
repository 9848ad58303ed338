//! `test_applet`, `capture_applet_screenshot` and `foveal applet test`.

use std::fs;

use serde_json::json;

use super::{folder, run_test, write_by_hand};
use crate::harness::{Session, each, eventually};
use crate::mcp::peer::{Peer, pictures, reply};

#[test]
fn a_buggy_applet_fails_its_test_and_passes_once_mended() {
    let session = Session::new();
    let mut peer = Peer::start(&session, "");
    let script = |name: &str| {
        format!(
            "let count = (await loadState()) ?? 0;\nfunction add() {{\n  total.textContent = `Total ${{++{name}}}`;\n  saveState(count);\n}}"
        )
    };
    let html = "<button onclick='add()'>Add</button><p id=total>";
    let test = json!([{"click": "Add"}, {"assert": {"text": "Total 1", "timeout": 1}}, {"assert": {"selector": "body", "count": 1}}]);
    peer.ok("save_applet", json!({"slug": "counter", "html": html, "js": script("cuont"), "test": test}));
    let saved = folder(&session, ".state").join("counter.json");
    fs::create_dir(saved.parent().unwrap()).unwrap();
    fs::write(&saved, "41").unwrap();

    let failed = peer.call("test_applet", json!({"slug": "counter"}));
    assert_eq!(failed["isError"], true);
    assert_eq!(pictures(&failed)[0].dimensions(), (800, 600));
    assert_eq!(each(&reply(&failed)["failures"], "code"), ["assertion_failed"]);
    assert_eq!(
        reply(&failed)["console_errors"],
        json!(["script.js:3: Uncaught ReferenceError: cuont is not defined"])
    );

    peer.ok("save_applet", json!({"slug": "counter", "js": script("count")}));
    assert_eq!(peer.ok("test_applet", json!({"slug": "counter"}))["state"], 1);
    assert_eq!(fs::read_to_string(saved).unwrap(), "41");
}

#[test]
fn a_headless_capture_says_so_and_has_the_saved_state_and_the_errors() {
    let session = Session::new();
    let html =
        "<p>\n<script>loadState().then((it) => (document.body.style.background = it));\nnull.x</script>";
    write_by_hand(&session, "tint", &[("content.html", html), ("script.js", "let a;\nlet b = ;")]);
    write_by_hand(&session, ".state", &[("tint.json", "\"lime\"")]);
    let result = Peer::start(&session, "").call("capture_applet_screenshot", json!({"slug": "tint"}));
    assert_eq!(reply(&result)["source"], "headless");
    assert_eq!(pictures(&result)[0].get_pixel(799, 599).0, [0, 255, 0]);
    let errors: Vec<String> = serde_json::from_value(reply(&result)["console_errors"].take()).unwrap();
    assert!(errors[0].starts_with("content.html:3: Uncaught TypeError"), "{errors:?}");
    assert!(errors[1].starts_with("script.js:2: Uncaught SyntaxError"), "{errors:?}");
}

#[test]
fn a_picture_that_leaves_its_baseline_fails_and_says_where() {
    let session = Session::new();
    let html =
        "<div id=box style='position: fixed; inset: 100px auto auto 200px; width: 40px; height: 30px'></div>";
    write_by_hand(&session, "box", &[("content.html", html)]);
    assert_eq!(run_test(&session, "box --update-baseline", 0)["baseline"]["saved"], true);
    fs::write(session.path("paint.yaml"), "- eval: box.style.background = 'red'").unwrap();
    let verdict = run_test(&session, "box --steps paint.yaml", 1);
    assert_eq!(verdict["baseline"]["regions"], json!([[200, 100, 40, 30]]));
}

#[test]
fn steps_that_reach_outside_the_applet_are_refused_before_any_runs() {
    let session = Session::new();
    let mut peer = Peer::start(&session, "");
    let elsewhere = tempfile::tempdir().unwrap();
    for step in [
        json!({"open": session.site.url("/")}),
        json!({"try": [{"launch": {"program": ["true"]}}]}),
        json!({"click": {"text": "OK", "desktop": true}}),
        json!({"screenshot": {"out": elsewhere.path().join("x.png")}}),
    ] {
        peer.fails("test_applet", json!({"slug": "sketch-pad", "steps": [step]}), "denied");
    }
    assert!(!session.path("home/sessions").exists());
}

#[test]
fn an_applet_that_spins_hangs_neither_a_capture_nor_a_test_and_leaves_nothing() {
    let session = Session::with_own_browser();
    write_by_hand(&session, "at-load", &[("content.html", "<script>for (;;);</script>")]);
    let files =
        [("content.html", "<button onclick='for (;;);'>Spin</button>"), ("test.yaml", "- click: Spin")];
    write_by_hand(&session, "on-click", &files);
    let mut peer = Peer::start(&session, "");
    let capture = peer.begin("capture_applet_screenshot", json!({"slug": "at-load"}));

    assert!(run_test(&session, "on-click", 1)["failures"].to_string().contains("did not respond"));
    let captured = reply(&peer.response(capture)["result"]);
    assert!(captured["error"]["message"].as_str().unwrap().contains("did not respond"), "{captured}");
    eventually("no browser is left", || session.processes().is_empty());
    assert_eq!(fs::read_dir(session.path("home/sessions")).unwrap().count(), 0);
}
