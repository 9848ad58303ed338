use std::pin::pin;

use foveal_core::error::Code;
use foveal_core::geometry::Point;
use foveal_core::keys::Modifier;
use foveal_core::surface::Button;
use foveal_desktop::screen::Screen;

use crate::desktop::{App, Stopped, TestDesktop, WEV, stays_pending};
use crate::sway::Sway;

const DOWN: &str = "272 (left), state: 1";
const UP: &str = "272 (left), state: 0";
const MIDDLE: Point = Point { x: 500.0, y: 400.0 };

#[tokio::test]
async fn the_first_click_waits_for_an_application_that_has_not_seen_the_pointer_yet() {
    let sway = Sway::start("");
    let wev = App::start(&sway, WEV);
    wev.await_window(&sway).await;
    let stopped = Stopped::new(wev.pid()).await;
    let desktop = TestDesktop::on(sway).await;
    let mut clicking = pin!(async {
        desktop.screen.move_pointer(MIDDLE).await?;
        desktop.screen.click(Button::Left, 1, &[]).await
    });
    stays_pending(&mut clicking).await;
    drop(stopped);
    clicking.await.unwrap();
    wev.saw("] button:", &[DOWN, UP]).await;
}

#[tokio::test]
async fn the_pointer_lands_exactly_on_a_scaled_monitor_left_of_the_origin() {
    let desktop =
        TestDesktop::start("output HEADLESS-2 resolution 1200x900 scale 1.5 position -800 -100").await;
    desktop.sway.run("create_output");
    desktop.sway.run("focus output HEADLESS-2");
    let (wev, window) = desktop.open(WEV).await;
    assert!(window.canvas.x < 0.0);
    desktop
        .screen
        .move_pointer(Point { x: window.canvas.x + 31.0, y: window.canvas.y + 47.5 })
        .await
        .unwrap();
    wev.saw("x, y: 31.", &["x, y: 31.000000, 47.500000"]).await;
    let between = desktop.screen.move_pointer(Point { x: 10.0, y: -50.0 }).await;
    assert_eq!(between.unwrap_err().code, Code::BadInput);
}

#[tokio::test]
async fn clicks_carry_their_modifiers_and_the_wheel_its_notches() {
    let desktop = TestDesktop::start("").await;
    let (wev, _) = desktop.open(WEV).await;
    desktop.screen.move_pointer(MIDDLE).await.unwrap();
    desktop.screen.click(Button::Left, 2, &[Modifier::Control]).await.unwrap();
    desktop.screen.click(Button::Right, 1, &[]).await.unwrap();
    let (control, right) = ("key: 37; state:", "273 (right)");
    wev.saw("state: ", &[control, DOWN, UP, DOWN, UP, control, right, right]).await;
    let printed = wev.printed();
    assert!(printed[..printed.find(DOWN).unwrap()].contains("depressed: 00000004"));

    desktop.screen.turn_wheel(-1, 17).await.unwrap();
    let notches = [["(horizontal), discrete: -1"].as_slice(), &["(vertical), discrete: 1"; 17]].concat();
    wev.saw("discrete: ", &notches).await;
}

#[tokio::test]
async fn the_button_is_never_left_down() {
    let desktop = TestDesktop::start("").await;
    let (wev, _) = desktop.open(WEV).await;
    desktop.screen.move_pointer(MIDDLE).await.unwrap();
    desktop.screen.hold_button(true).await.unwrap();
    wev.saw("] button:", &[DOWN]).await;
    desktop.screen.release_all();
    wev.saw("] button:", &[DOWN, UP]).await;

    // Driven only until the application has the press, and then dropped.
    let mut pressing = desktop.screen.hold_button(true);
    while wev.printed().matches(DOWN).count() < 2 {
        assert!(futures_util::FutureExt::now_or_never(&mut pressing).is_none());
        desktop.screen.layout().await.unwrap();
        desktop.screen.await_input_taken(desktop.window_of(&wev).await.handle).await.unwrap();
        wev.await_idle().await;
    }
    drop(pressing);
    wev.saw("] button:", &[DOWN, UP, DOWN, UP]).await;

    // A second screen keeps a pointer on the seat, and sway finds the release and the hang-up together.
    let TestDesktop { screen, sway } = desktop;
    let desktop = TestDesktop::on(sway).await;
    screen.hold_button(true).await.unwrap();
    let stopped = Stopped::new(desktop.sway.pid()).await;
    drop(screen);
    tokio::task::yield_now().await;
    drop(stopped);
    wev.saw("] button:", &[DOWN, UP, DOWN, UP, DOWN, UP]).await;
}
