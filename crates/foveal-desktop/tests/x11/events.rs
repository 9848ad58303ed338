use std::time::Instant;

use foveal_core::geometry::Rect;
use foveal_desktop::activity::ActivityEvent;
use foveal_desktop::screen::Screen;
use foveal_test_support::wait_for;
use x11rb::protocol::xproto::*;

use crate::client::Client;
use crate::desktop::{TIMEOUT, TestDesktop};

/// Returns the events that `change` has raised by the time the next layout returns.
async fn events_of(desktop: &TestDesktop, change: impl FnOnce()) -> Vec<ActivityEvent> {
    desktop.windows().await;
    let (mut position, mut events) = (desktop.activity.position(), Vec::new());
    change();
    desktop.windows().await;
    desktop.activity.catch_up(&mut position, |_, event| events.push(event.clone()));
    events
}

fn paint(client: &Client, window: Window, corners: &[(i16, i16)]) {
    let pen = GcontextWrapper::create_gc(&client.conn, window, &CreateGCAux::new()).unwrap();
    for &(x, y) in corners {
        let patch = [Rectangle { x, y, width: 5, height: 5 }];
        client.conn.poly_fill_rectangle(window, pen.gcontext(), &patch).unwrap().check().unwrap();
    }
}

#[tokio::test]
async fn painting_under_cover_is_told_patch_by_patch() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let window = client.window([100, 50, 300, 300], 0);
    client.window([0, 0, 800, 600], 0);
    let events = events_of(&desktop, || paint(&client, window, &[(10, 10), (200, 250)])).await;
    let patch = |x, y| ActivityEvent::Painted(window.into(), Rect::new(x, y, 5.0, 5.0));
    assert_eq!(events, [patch(110.0, 60.0), patch(300.0, 300.0)]);
}

#[tokio::test]
async fn a_new_popup_is_followed_without_being_asked_for() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let (mut position, popup) = (desktop.activity.position(), client.popup([20, 20, 100, 100], 0));
    let patch = ActivityEvent::Painted(popup.into(), Rect::new(20.0, 20.0, 5.0, 5.0));
    wait_for("its painting is told", async || {
        paint(&client, popup, &[(0, 0)]);
        let mut told = None;
        desktop.activity.catch_up(&mut position, |_, event| told = told.or((*event == patch).then_some(())));
        told
    })
    .await;
}

#[tokio::test]
async fn a_busy_animation_is_told_at_a_low_rate() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let window = client.window([0, 0, 100, 100], 0);
    let start = Instant::now();
    let animate = || {
        let enough = desktop.activity.position() + 20;
        while desktop.activity.position() < enough {
            assert!(start.elapsed() < TIMEOUT, "the painting is not reported");
            paint(&client, window, &[(0, 0)]);
        }
    };
    let told = events_of(&desktop, animate).await.len() as u128;
    assert!(told <= start.elapsed().as_millis() / 16 + 3, "{told}");
}

#[tokio::test]
async fn changes_to_windows_raise_events_and_our_own_calls_do_not() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let (conn, window) = (&client.conn, client.create([0, 0, 100, 100], 0, false));
    let changes: [&dyn Fn(); 5] = [
        &|| _ = client.map(window),
        &|| client.set_text(window, "WM_NAME", "STRING", b"new"),
        &|| conn.configure_window(window, &ConfigureWindowAux::new().x(9)).unwrap().check().unwrap(),
        &|| conn.set_input_focus(InputFocus::NONE, window, 0u32).unwrap().check().unwrap(),
        &|| conn.unmap_window(window).unwrap().check().unwrap(),
    ];
    for (at, change) in changes.into_iter().enumerate() {
        assert!(events_of(&desktop, change).await.contains(&ActivityEvent::Windows), "change {at}");
    }
    let window = desktop.shown(client.map(window)).await.handle;
    desktop.screen.activate(window).await.unwrap();
    desktop.windows().await;
    let position = desktop.activity.position();
    desktop.screen.type_text("é\n", Some(window)).await.unwrap();
    desktop.screen.set_clipboard("text").await.unwrap();
    desktop.screen.clipboard().await.unwrap();
    desktop.screen.capture(Rect::new(0.0, 0.0, 99.0, 99.0), &[window]).await.unwrap();
    desktop.windows().await;
    assert_eq!(desktop.activity.position(), position);
}
