use foveal_core::error::Code;
use foveal_core::geometry::Rect;
use foveal_desktop::screen::{Screen, WindowKind};
use x11rb::protocol::xproto::*;

use crate::desktop::{TestDesktop, stays_pending};

#[tokio::test]
async fn without_a_window_manager_windows_come_in_stacking_order() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let (low, high) = (client.window([10, 20, 200, 100], 0), client.window([50, 50, 200, 100], 0));
    let menu = client.popup([60, 60, 50, 50], 0);
    client.popup([-100, -100, 10, 10], 0);
    client.create([0, 0, 50, 50], 0, false);
    client.set_text(low, "WM_NAME", "STRING", b"caf\xe9");
    client.set_text(low, "WM_CLASS", "STRING", b"pad\0Pad\0");
    client.set_text(high, "WM_NAME", "STRING", b"old");
    client.set_text(high, "_NET_WM_NAME", "UTF8_STRING", "日本".as_bytes());
    client.set(high, "_GTK_FRAME_EXTENTS", AtomEnum::CARDINAL, &[1, 2, 3, 4]);

    let windows = desktop.windows().await;
    let seen: Vec<_> = windows.iter().map(|it| (it.handle as u32, it.title.as_str(), it.kind)).collect();
    let normal = WindowKind::Normal;
    assert_eq!(seen, [(low, "café", normal), (high, "日本", normal), (menu, "", WindowKind::Popup)]);
    assert_eq!((windows[0].class.as_str(), windows[0].pid), ("Pad", Some(std::process::id())));
    assert_eq!(windows[1].canvas, Rect::new(50.0, 50.0, 200.0, 100.0));
    assert_eq!(windows[1].bounds, Rect::new(51.0, 53.0, 197.0, 93.0));

    desktop.screen.activate(low.into()).await.unwrap();
    assert_eq!(client.focus(), low);
    assert_eq!(desktop.windows().await.last().unwrap().handle, u64::from(low));
}

#[tokio::test]
async fn focus_in_a_child_makes_its_window_active() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let (window, child) = (client.window([0, 0, 99, 99], 0), client.window([0, 0, 9, 9], 0));
    client.conn.reparent_window(child, window, 0, 0).unwrap();
    client.conn.set_input_focus(InputFocus::PARENT, child, 0u32).unwrap().check().unwrap();
    assert_eq!(desktop.screen.layout().await.unwrap().active, Some(window.into()));
}

#[tokio::test]
async fn a_modal_dialog_has_a_frame_an_owner_and_the_keyboard() {
    let desktop = TestDesktop::managed().await;
    let client = desktop.client();
    let main = desktop.shown(client.window([0, 0, 300, 200], 0)).await.handle;
    let dialog = client.create([0, 0, 100, 80], 0, false);
    client.set(dialog, "WM_TRANSIENT_FOR", AtomEnum::WINDOW, &[main as u32]);
    client.set(dialog, "_NET_WM_STATE", AtomEnum::ATOM, &[client.atom("_NET_WM_STATE_MODAL")]);
    let seen = desktop.shown(client.map(dialog)).await;
    assert_eq!((seen.kind, seen.modal, seen.owner), (WindowKind::Dialog, true, Some(main)));
    assert!(seen.bounds.encloses(&seen.canvas) && seen.bounds.y < seen.canvas.y - 5.0, "{seen:?}");
    assert_eq!(desktop.windows().await.len(), 2);
    let title_bar = Rect { height: 6.0, ..seen.bounds }.center();
    assert_eq!(desktop.screen.window_at(title_bar).await.unwrap(), Some(seen.handle));

    desktop.screen.activate(main).await.unwrap();
    assert_eq!(client.focus(), dialog);
}

#[tokio::test]
async fn activating_brings_a_window_back_from_the_icon_or_another_workspace() {
    let desktop = TestDesktop::managed().await;
    let client = desktop.client();
    let window = client.window([0, 0, 300, 200], 0);
    for (message, value) in [("WM_CHANGE_STATE", 3), ("_NET_WM_DESKTOP", 1)] {
        let handle = desktop.shown(window).await.handle;
        client.tell_window_manager(window, message, value);
        desktop.window(|it| it.hidden).await;
        desktop.screen.activate(handle).await.unwrap();
        assert_eq!(client.focus(), window);
        assert!(!desktop.windows().await[0].hidden);
    }
}

#[tokio::test]
async fn activation_that_does_not_happen_is_an_error() {
    let desktop = TestDesktop::managed().await;
    let client = desktop.client();
    let [first, second] = [(); 2].map(|()| client.window([0, 0, 300, 200], 0));
    desktop.screen.activate(desktop.shown(second).await.handle).await.unwrap();
    desktop.stop(desktop.window_manager.as_ref().unwrap()).await;
    desktop.screen.activate(second.into()).await.unwrap();
    assert_eq!(desktop.screen.activate(first.into()).await.unwrap_err().code, Code::Covered);
    client.conn.destroy_window(first).unwrap().check().unwrap();
    assert_eq!(desktop.screen.activate(first.into()).await.unwrap_err().code, Code::Gone);
}

#[tokio::test]
async fn windows_that_come_and_go_never_fail_a_layout() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let churn = std::thread::spawn(move || {
        for _ in 0..500 {
            client.conn.destroy_window(client.window([0, 0, 50, 50], 0)).unwrap();
        }
    });
    while !churn.is_finished() {
        desktop.windows().await;
    }
    churn.join().unwrap();
}

#[tokio::test]
async fn each_monitor_is_listed() {
    let desktop = TestDesktop::bare().await;
    desktop.run("xrandr", &["--setmonitor", "left", "500/100x600/100+0+0", "screen"]);
    desktop.run("xrandr", &["--setmonitor", "right", "300/100x400/100+500+0", "none"]);
    let mut monitors = desktop.screen.layout().await.unwrap().monitors;
    monitors.sort_by(|a, b| a.x.total_cmp(&b.x));
    assert_eq!(monitors, [Rect::new(0.0, 0.0, 500.0, 600.0), Rect::new(500.0, 0.0, 300.0, 400.0)]);
}

#[tokio::test]
async fn a_stopped_application_holds_up_only_the_wait_for_it() {
    let desktop = TestDesktop::managed().await;
    let (mut zenity, window) = desktop.open("ask", "zenity", &["--entry", "--title=ask"]).await;
    desktop.stop(&zenity).await;
    let mut taken = desktop.screen.await_input_taken(window);
    assert!(stays_pending(&mut taken).await);
    desktop.windows().await;
    zenity.signal("CONT");
    taken.await.unwrap();
    desktop.screen.close_window(window).await.unwrap();
    zenity.ended().await;
    desktop.screen.await_input_taken(window).await.unwrap();
}

#[tokio::test]
async fn a_window_that_cannot_be_asked_to_close_is_not_killed() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let window = client.window([0, 0, 50, 50], 0);
    assert_eq!(desktop.screen.close_window(window.into()).await.unwrap_err().code, Code::Unsupported);
    assert_eq!(desktop.windows().await.len(), 1);
}
