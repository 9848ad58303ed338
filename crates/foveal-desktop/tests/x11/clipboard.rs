use foveal_core::error::Code;
use foveal_desktop::screen::Screen;
use foveal_test_support::wait_for;
use x11rb::protocol::xproto::ConnectionExt as _;

use crate::desktop::{Program, TestDesktop, stays_pending};

async fn copy(desktop: &TestDesktop, target: &str, bytes: &[u8]) -> Program {
    let client = desktop.client();
    let selection = client.atom("CLIPBOARD");
    client.conn.set_selection_owner(0u32, selection, 0u32).unwrap().check().unwrap();
    std::fs::write(desktop.home.path().join("copied"), bytes).unwrap();
    let xclip =
        desktop.command("xclip", &["-quiet", "-selection", "clipboard", "-t", target, "copied"]).spawn();
    let xclip = Program(xclip.expect("xclip is installed"));
    let owner = || client.conn.get_selection_owner(selection).unwrap().reply().unwrap().owner;
    wait_for("xclip owns the clipboard", async || (owner() != 0).then_some(())).await;
    xclip
}

#[tokio::test]
async fn other_programs_paste_our_text() {
    let desktop = TestDesktop::bare().await;
    let paste = |target| desktop.run("xclip", &["-o", "-selection", "clipboard", "-t", target]);
    for text in ["naïve 日本😀\n".repeat(200_000), "café".into()] {
        desktop.screen.set_clipboard(&text).await.unwrap();
        assert!(paste("UTF8_STRING") == text.as_bytes());
        assert!(desktop.screen.clipboard().await.unwrap() == Some(text));
    }
    assert_eq!(desktop.screen.set_clipboard(&"x".repeat(9 << 20)).await.unwrap_err().code, Code::TooLarge);
    assert_eq!(paste("STRING"), b"caf\xe9");
}

#[tokio::test]
async fn text_is_read_in_any_size_and_nothing_else_is() {
    let desktop = TestDesktop::bare().await;
    assert_eq!(desktop.screen.clipboard().await.unwrap(), None);
    let long = "naïve 日本😀\n".repeat(200_000);
    let cases: [(&str, &[u8], Option<&str>); 3] = [
        ("UTF8_STRING", long.as_bytes(), Some(&long)),
        ("STRING", b"caf\xe9", Some("café")),
        ("image/png", b"\x89PNG", None),
    ];
    for (target, bytes, text) in cases {
        let _xclip = copy(&desktop, target, bytes).await;
        assert!(desktop.screen.clipboard().await.unwrap().as_deref() == text, "{target}");
    }
    let _xclip = copy(&desktop, "UTF8_STRING", &vec![b'x'; 9 << 20]).await;
    assert_eq!(desktop.screen.clipboard().await.unwrap_err().code, Code::TooLarge);
}

#[tokio::test]
async fn a_stopped_owner_holds_up_no_other_call() {
    let desktop = TestDesktop::bare().await;
    let xclip = copy(&desktop, "UTF8_STRING", b"theirs").await;
    desktop.stop(&xclip).await;
    let mut reading = desktop.screen.clipboard();
    assert!(stays_pending(&mut reading).await);
    desktop.windows().await;
    desktop.screen.set_clipboard("ours").await.unwrap();
    assert_eq!(desktop.screen.clipboard().await.unwrap().as_deref(), Some("ours"));
}
