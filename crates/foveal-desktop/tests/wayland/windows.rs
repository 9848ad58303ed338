use foveal_core::error::Code;
use foveal_desktop::screen::{Handle, Screen, WindowKind};
use foveal_test_support::poll_until;

use crate::desktop::{TestDesktop, WEV};

async fn shown(desktop: &TestDesktop) -> Vec<Handle> {
    desktop.windows().await.iter().filter(|window| !window.hidden).map(|window| window.handle).collect()
}

#[tokio::test]
async fn windows_are_stacked_hidden_and_brought_back() {
    let desktop = TestDesktop::start("").await;
    let (_a, a) = desktop.open(WEV).await;
    let (_b, b) = desktop.open(WEV).await;
    let (_c, c) = desktop.open(WEV).await;
    let [a, b, c] = [a.handle, b.handle, c.handle];
    desktop.sway.run(&format!("[con_id={b}] floating enable; [con_id={a}] floating enable"));
    assert_eq!(shown(&desktop).await, [c, b, a]);
    let middle = desktop.windows().await[2].canvas.center();
    assert_eq!(desktop.screen.window_at(middle).await.unwrap(), Some(a));
    desktop.screen.activate(b).await.unwrap();
    assert_eq!(shown(&desktop).await, [c, a, b]);
    desktop.sway.run(&format!("[con_id={c}] fullscreen enable"));
    assert_eq!(shown(&desktop).await, [a, b, c]);
    desktop.screen.activate(a).await.unwrap();
    assert_eq!(desktop.screen.window_at(middle).await.unwrap(), Some(a));

    for away in ["move scratchpad", "move workspace 2"] {
        desktop.sway.run(&format!("[con_id={a}] {away}"));
        assert_eq!(shown(&desktop).await, [c, b]);
        desktop.screen.activate(a).await.unwrap();
        assert!(shown(&desktop).await.contains(&a));
        assert_eq!(desktop.screen.layout().await.unwrap().active, Some(a));
    }

    desktop.sway.run(&format!("[con_id={b}] floating disable, focus, layout tabbed"));
    assert_eq!(shown(&desktop).await, [b]);
    desktop.screen.activate(c).await.unwrap();
    assert_eq!(shown(&desktop).await, [c]);
}

#[tokio::test]
async fn a_dialog_belongs_to_its_window_and_can_be_closed() {
    let desktop = TestDesktop::start("").await;
    let (app, main) = desktop.open(&["mousepad", "--disable-server"]).await;
    assert_eq!(
        (main.class.as_str(), main.kind, main.knows_its_place),
        ("mousepad", WindowKind::Normal, false)
    );
    assert!(main.title.contains("Mousepad"));
    desktop.press("Ctrl+S").await;
    let dialog = poll_until(async || desktop.windows().await, |windows| windows.len() == 2).await.remove(1);
    assert_eq!((dialog.kind, dialog.owner), (WindowKind::Dialog, Some(main.handle)));

    desktop.screen.close_window(dialog.handle).await.unwrap();
    poll_until(async || shown(&desktop).await, |shown| *shown == [main.handle]).await;
    assert_eq!(desktop.screen.activate(dialog.handle).await.unwrap_err().code, Code::Stale);
    desktop.screen.await_input_taken(dialog.handle).await.unwrap();
    desktop.screen.close_window(main.handle).await.unwrap();
    app.finish().await;
}
