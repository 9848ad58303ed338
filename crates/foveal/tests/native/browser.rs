//! The browser that this system has is found, driven and ended.

use foveal_os::is_running;
use serde_json::json;

use crate::harness::{Session, Site, descendants, eventually, picture};

/// A dialog whose field and button have twins behind it.
pub const TWINS: &str = r#"
    <label>Name <input id="behind"></label><button id="save-behind">Save</button>
    <dialog aria-label="Rename" style="background: #ff0000">
        <label>Name <input id="front"></label><button id="save-in-front">Save</button>
    </dialog>
    <script>document.querySelector("dialog").showModal()</script>"#;

#[test]
fn a_dialog_is_scoped_to_typed_in_and_pictured_and_close_leaves_no_process() {
    let (session, site) = (Session::new(), Site::start(None));
    session.ok(&format!("open {}", site.page("/", TWINS)));
    session.ok("type --target Name --text 'Zoë 日本 \"q\" \\'");
    session.ok("click --text Save");
    let saw = session.ok("eval '[front.value, behind.value, seen.at(-1)]'");
    assert_eq!(saw["result"], json!(["Zoë 日本 \"q\" \\", "", "save-in-front"]));

    let look = session.ok("look");
    assert!(picture(&look).pixels().filter(|it| it.0 == [255, 0, 0]).count() > 1000, "{look}");
    assert!(!look["image"]["path"].as_str().unwrap().starts_with(r"\\?\"), "{look}");

    let mut processes = descendants(session.daemon());
    assert!(processes.len() >= 2, "a browser has helpers: {processes:?}");
    processes.push(session.daemon());
    session.ok("close");
    eventually("all have ended", || !processes.iter().copied().any(is_running));
    let left = std::fs::read_dir(session.path("home/sessions/test")).unwrap().flatten();
    assert_eq!(left.filter(|it| it.file_name().to_string_lossy().starts_with("profile-")).count(), 0);
}

#[test]
fn the_system_s_editing_shortcuts_work_in_a_field() {
    let (session, site) = (Session::new(), Site::start(None));
    session.ok(&format!("open {}", site.page("/", TWINS)));
    session.ok("type --target Name --text gone");
    for (keys, left) in [("Mod+A Backspace", ""), ("Mod+Z", "gone"), ("Mod+Shift+Z", "")] {
        session.ok(&format!("press '{keys}'"));
        assert_eq!(session.ok("eval front.value")["result"], left, "{keys}");
    }
}

#[test]
fn what_is_no_browser_is_unavailable() {
    let session = Session::new();
    let foveal = std::path::absolute(env!("CARGO_BIN_EXE_foveal")).unwrap();
    for (program, why) in
        [("no-such-browser".into(), "is not a program"), (foveal, "ended without answering")]
    {
        let output = session.command("open about:blank").env("FOVEAL_BROWSER", program).output().unwrap();
        let reply = String::from_utf8(output.stdout).unwrap();
        assert!(reply.contains("unavailable") && reply.contains(why), "{reply}");
    }
}
