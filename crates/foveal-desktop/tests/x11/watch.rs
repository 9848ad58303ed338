use foveal_core::geometry::Point;
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_desktop::screen::{Screen, Signal, Watch};
use x11rb::protocol::xproto::{ConnectionExt as _, GrabMode};

use crate::desktop::{TIMEOUT, TestDesktop, stays_pending};

async fn next(watch: &mut Watch) -> Signal {
    tokio::time::timeout(TIMEOUT, watch.alarms.recv()).await.expect("an alarm").unwrap().signal
}

#[tokio::test]
async fn the_user_s_stop_keys_are_heard_through_a_grab_and_foveal_s_own_are_not() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let window = client.window([0, 0, 800, 600], 0);
    let mut watch = desktop.screen.watch_user().await.unwrap();
    assert_eq!(watch.gap, None);
    let own = Chord { modifiers: vec![Modifier::Control, Modifier::Alt], key: Key::Escape };
    desktop.screen.press(&own, None).await.unwrap();
    client
        .conn
        .grab_keyboard(false, window, 0u32, GrabMode::ASYNC, GrabMode::ASYNC)
        .unwrap()
        .reply()
        .unwrap();
    desktop.run("xdotool", &["key", "Escape", "ctrl+Escape", "Pause", "keydown", "ctrl+alt"]);
    assert_eq!(next(&mut watch).await, Signal::Key("Pause"));
    // Typing lifts the modifiers that the user still holds.
    desktop.screen.type_text("a", None).await.unwrap();
    desktop.run("xdotool", &["key", "Escape"]);
    assert_eq!(next(&mut watch).await, Signal::Key("Ctrl+Alt+Escape"));
}

#[tokio::test]
async fn only_the_user_s_move_into_an_outer_corner_is_an_alarm() {
    let desktop = TestDesktop::bare().await;
    desktop.run("xrandr", &["--setmonitor", "left", "400/100x600/150+0+0", "screen"]);
    desktop.run("xrandr", &["--setmonitor", "right", "400/100x300/75+400+0", "none"]);
    drop(desktop.screen.watch_user().await.unwrap());
    let mut watch = desktop.screen.watch_user().await.unwrap();
    let moves = async |x: &str, y: &str| {
        desktop.run("xdotool", &["mousemove", x, y]);
        desktop.screen.move_pointer(Point { x: 0.0, y: 0.0 }).await.unwrap();
        desktop.screen.move_pointer(Point { x: 50.0, y: 50.0 }).await.unwrap();
    };
    for (x, y) in [("399", "0"), ("400", "299"), ("0", "300")] {
        moves(x, y).await;
    }
    assert!(stays_pending(watch.alarms.recv()).await);
    for (x, y) in [("0", "0"), ("799", "299"), ("399", "599")] {
        moves(x, y).await;
        assert_eq!(next(&mut watch).await, Signal::Corner);
    }
    desktop.run("xdotool", &["mousemove", "799", "0"]);
    assert_eq!(next(&mut watch).await, Signal::Corner);
    assert!(watch.alarms.is_empty());
}
