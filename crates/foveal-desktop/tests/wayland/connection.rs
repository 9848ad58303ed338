use std::process::Command;
use std::sync::Arc;

use foveal_core::error::Code;
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::Key;
use foveal_core::surface::Button;
use foveal_desktop::linux::wayland::Wayland;
use foveal_desktop::screen::Screen;
use foveal_test_support::poll_until;

use crate::desktop::{App, ENTRY, Stopped, TestDesktop, stays_pending};
use crate::sway::Sway;

const CORNER: Rect = Rect::new(0.0, 0.0, 10.0, 10.0);

#[tokio::test]
async fn weston_gives_its_monitors_and_says_what_it_lacks() {
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--shell=kiosk-shell.so", "--no-config", "--socket=w"]);
    let _weston =
        App::spawn(weston.args(["--width=640", "--height=480"]).env("XDG_RUNTIME_DIR", folder.path()));
    let socket = folder.path().join("w");
    poll_until(async || std::os::unix::net::UnixStream::connect(&socket), Result::is_ok).await.unwrap();
    let screen = Wayland::connect(&socket, None, Arc::default()).await.unwrap();

    assert_eq!(screen.describe(), "Wayland on w (no capture, no input, no windows)");
    let layout = screen.layout().await.unwrap();
    assert_eq!((layout.monitors, layout.windows), (vec![Rect::new(0.0, 0.0, 640.0, 480.0)], None));
    let refusals = [
        (screen.capture(CORNER, &[]).await.map(drop), "wlr-screencopy"),
        (screen.move_pointer(Point::default()).await, "wlr-virtual-pointer"),
        (screen.click(Button::Left, 1, &[]).await, "wlr-virtual-pointer"),
        (screen.hold_button(true).await, "wlr-virtual-pointer"),
        (screen.turn_wheel(0, 1).await, "wlr-virtual-pointer"),
        (screen.press(&Key::Enter.into(), None).await, "virtual-keyboard"),
        (screen.type_text("a", None).await, "virtual-keyboard"),
        (screen.clipboard().await.map(drop), "wlr-data-control"),
        (screen.set_clipboard("a").await, "wlr-data-control"),
        (screen.activate(1).await, "sway's IPC"),
        (screen.close_window(1).await, "sway's IPC"),
    ];
    for (result, lacked) in refusals {
        let error = result.unwrap_err();
        assert_eq!(error.code, Code::Unsupported);
        assert!(error.message.contains(lacked) && error.hint.contains("launch --virtual"), "{error:?}");
    }
    screen.release_all();
    screen.await_input_taken(1).await.unwrap();
    assert_eq!(screen.window_at(Point::default()).await.unwrap(), None);
}

#[tokio::test]
async fn without_sways_ipc_pixels_and_keys_still_work() {
    let sway = Sway::start("");
    let app = App::start(&sway, ENTRY);
    app.await_window(&sway).await;
    let elsewhere = tempfile::tempdir_in("/tmp").unwrap();
    let socket = elsewhere.path().join("w");
    std::os::unix::fs::symlink(sway.socket(), &socket).unwrap();
    let screen = Wayland::connect(&socket, None, Arc::default()).await.unwrap();

    assert_eq!(screen.describe(), "Wayland on w (capture, input, no windows)");
    assert_eq!(screen.layout().await.unwrap().windows, None);
    assert_eq!(screen.capture(CORNER, &[]).await.unwrap().width(), 10);
    assert_eq!(screen.type_text("no", Some(1)).await.unwrap_err().code, Code::Unsupported);
    screen.type_text("Señor\n", None).await.unwrap();
    assert_eq!(app.finish().await, "Señor\n");

    let told = Wayland::connect(&socket, Some(&sway.ipc_socket()), Arc::default()).await.unwrap();
    assert_eq!(told.describe(), "Wayland on w (capture, input, windows)");
}

#[tokio::test]
async fn a_wrong_socket_is_unavailable() {
    let (sway, other) = (Sway::start(""), Sway::start(""));
    let missing = sway.socket().with_file_name("missing");
    for (socket, ipc, cause) in [
        (missing.clone(), None, "No such file"),
        (sway.socket(), Some(missing), "No such file"),
        (sway.socket(), Some(other.ipc_socket()), "another compositor"),
    ] {
        let error = Wayland::connect(&socket, ipc.as_deref(), Arc::default()).await.err().unwrap();
        assert!(error.code == Code::Unavailable && error.message.contains(cause), "{error:?}");
    }
}

#[tokio::test]
async fn a_stopped_compositor_blocks_nothing_and_an_ended_one_is_gone() {
    let TestDesktop { screen, sway } = TestDesktop::start("").await;
    let stopped = Stopped::new(sway.pid()).await;
    let calls = async {
        tokio::select! {
            _ = screen.layout() => {}
            _ = screen.capture(CORNER, &[]) => {}
            _ = screen.type_text("é", None) => {}
            _ = screen.activate(1) => {}
        }
    };
    stays_pending(calls).await;
    drop(stopped);
    assert_eq!(screen.layout().await.unwrap().windows, Some(Vec::new()));

    drop(sway);
    assert_eq!(screen.layout().await.unwrap_err().code, Code::Gone);
    assert_eq!(screen.click(Button::Left, 1, &[]).await.unwrap_err().code, Code::Gone);
    assert_eq!(screen.clipboard().await.unwrap_err().code, Code::Gone);
    drop(screen);
    let tasks = async || tokio::runtime::Handle::current().metrics().num_alive_tasks();
    poll_until(tasks, |&tasks| tasks == 0).await;
}
