use foveal_core::error::Code;
use foveal_desktop::linux::x11::X11;
use foveal_desktop::screen::Screen;
use foveal_test_support::wait_for;
use x11rb::protocol::xproto::ConnectionExt as _;

use crate::client::socket_name;
use crate::desktop::{TestDesktop, Xvfb, stays_pending};

fn authority(cookie: &[u8; 16]) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    let for_any_display = b"\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10";
    std::fs::write(&file, [for_any_display.as_slice(), cookie].concat()).unwrap();
    file
}

#[tokio::test]
async fn the_cookie_comes_from_the_given_file() {
    let (right, wrong) = (authority(&[1; 16]), authority(&[2; 16]));
    let xvfb = Xvfb::start(&["-auth", right.path().to_str().unwrap()]);
    let refusal = X11::connect(&xvfb.display, Some(wrong.path()), Default::default()).await.err().unwrap();
    assert_eq!(refusal.code, Code::Unavailable);
    assert!(refusal.hint.contains("XAUTHORITY"), "{refusal:?}");
    X11::connect(&xvfb.display, Some(right.path()), Default::default()).await.unwrap();
}

#[tokio::test]
async fn a_server_whose_socket_file_was_removed_is_still_reached() {
    let xvfb = Xvfb::start(&[]);
    let file = socket_name(&xvfb.display);
    let _ = std::fs::remove_file(&file);
    assert!(!std::fs::exists(&file).unwrap());
    let screen = X11::connect(&xvfb.display, None, Default::default()).await.unwrap();
    assert_eq!(screen.layout().await.unwrap().monitors[0].width, 800.0);
}

#[tokio::test]
async fn a_name_that_is_no_display_is_unavailable() {
    for name in ["", "nonsense"] {
        assert_eq!(X11::connect(name, None, Default::default()).await.err().unwrap().code, Code::Unavailable);
    }
}

#[tokio::test]
async fn a_grabbed_server_blocks_no_runtime_and_gets_no_keys_late() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    desktop.screen.activate(client.window([0, 0, 100, 100], 0).into()).await.unwrap();
    client.conn.grab_server().unwrap().check().unwrap();
    assert!(stays_pending(desktop.screen.layout()).await);
    assert!(stays_pending(desktop.screen.type_text("late", None)).await);
    client.conn.ungrab_server().unwrap().check().unwrap();
    desktop.screen.type_text("a", None).await.unwrap();
    assert_eq!(client.key_presses().len(), 1);
}

#[tokio::test]
async fn a_lost_server_is_gone() {
    let mut desktop = TestDesktop::bare().await;
    desktop.xvfb.program.signal("TERM");
    desktop.xvfb.program.ended().await;
    assert_eq!(desktop.screen.layout().await.unwrap_err().code, Code::Gone);
    assert_eq!(desktop.screen.type_text("a", None).await.unwrap_err().code, Code::Gone);
}

#[tokio::test]
async fn dropping_ends_every_thread_even_with_the_server_stopped() {
    let desktop = TestDesktop::bare().await;
    desktop.xvfb.program.signal("STOP");
    assert!(stays_pending(desktop.screen.layout()).await);
    drop(desktop.screen);
    let alone = async || (std::sync::Arc::strong_count(&desktop.activity) == 1).then_some(());
    wait_for("the threads let go of the activity", alone).await;
}
