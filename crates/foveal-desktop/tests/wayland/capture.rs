use std::sync::Arc;

use foveal_core::error::Code;
use foveal_core::geometry::{Point, Rect};
use foveal_desktop::linux::wayland::Wayland;
use foveal_desktop::screen::Screen;
use foveal_test_support::poll_until;

use crate::desktop::{TestDesktop, WEV};

const RED: [u8; 3] = [0xff, 0x10, 0x20];
const BLUE: [u8; 3] = [0x10, 0x20, 0xff];
const GREEN: [u8; 3] = [0x10, 0xff, 0x20];
const STYLE: &str = "
output HEADLESS-1 background #ff1020 solid_color
client.focused #10ff20 #10ff20 #10ff20 #10ff20 #10ff20
";

/// The box, in units, around the pixels of `region` that are not of the given colours.
async fn box_without(desktop: &TestDesktop, region: Rect, colours: &[[u8; 3]]) -> Option<Rect> {
    let picture = desktop.screen.capture(region, &[]).await.unwrap();
    let points = (0..picture.height()).flat_map(|y| (0..picture.width()).map(move |x| (x, y)));
    let others = points.filter(|&(x, y)| !colours.contains(&picture.pixel(x, y).unwrap()));
    let around = Rect::around(others.map(|(x, y)| Rect::new(x.into(), y.into(), 1.0, 1.0)))?;
    Some(around.scaled(region.width / f64::from(picture.width())).moved(region.x, region.y))
}

async fn await_drawn_where_listed(desktop: &TestDesktop) {
    let places = async || {
        let window = desktop.windows().await.remove(0);
        let region = window.bounds.padded(8.0);
        let drawn =
            (box_without(desktop, region, &[RED]).await, box_without(desktop, region, &[RED, GREEN]).await);
        (drawn, (Some(window.bounds), Some(window.canvas)))
    };
    poll_until(places, |(drawn, listed)| drawn == listed).await;
}

#[tokio::test]
async fn a_window_is_drawn_where_it_is_listed_however_the_monitor_is_turned() {
    let gaps = "gaps left 20\ngaps top 50\ngaps right 70\ngaps bottom 10\ndefault_border normal 3";
    let desktop = TestDesktop::start(&format!("{STYLE}output HEADLESS-1 resolution 440x400\n{gaps}")).await;
    // With no hardware to show the pointer, sway paints it into the picture.
    desktop.screen.move_pointer(Point::default()).await.unwrap();
    let _wev = desktop.open(WEV).await;
    await_drawn_where_listed(&desktop).await;
    desktop.sway.run("border pixel 4");
    await_drawn_where_listed(&desktop).await;
    // On a turned monitor, sway's software renderer leaves out parts of thin borders.
    desktop.sway.run("border none");
    for turn in ["90", "180", "270", "flipped", "flipped-90", "flipped-180", "flipped-270 scale 2"] {
        desktop.sway.run(&format!("output HEADLESS-1 transform {turn}"));
        await_drawn_where_listed(&desktop).await;
    }
}

#[tokio::test]
async fn a_new_monitor_is_stitched_on_at_the_largest_scale() {
    let second =
        "output HEADLESS-2 resolution 800x600 scale 1.5 position -533 -100 background #1020ff solid_color";
    let desktop = TestDesktop::start(&format!("{STYLE}{second}")).await;
    let monitors =
        async || desktop.screen.layout().await.map(|layout| (layout.monitors, layout.scale)).unwrap();
    let first = Rect::new(0.0, 0.0, 1024.0, 768.0);
    assert_eq!(monitors().await, (vec![first], 1.0));
    desktop.sway.run("create_output");
    assert_eq!(monitors().await, (vec![first, Rect::new(-533.0, -100.0, 533.0, 400.0)], 1.5));

    let region = Rect::new(-20.0, -10.0, 40.0, 20.0);
    let seam = async || {
        let picture = desktop.screen.capture(region, &[]).await.unwrap();
        assert_eq!((picture.width(), picture.height()), (60, 30));
        [(28, 14), (30, 14), (28, 15), (30, 15)].map(|(x, y)| picture.pixel(x, y).unwrap())
    };
    poll_until(seam, |seam| *seam == [BLUE, [0; 3], BLUE, RED]).await;
    let outside = desktop.screen.capture(region.moved(0.0, -100.0), &[]).await;
    assert_eq!(outside.unwrap_err().code, Code::BadInput);
}

/// Headless sway cannot lose an output. A nested one loses one when its window is closed.
#[tokio::test]
async fn an_unplugged_monitor_leaves_the_layout() {
    let desktop = TestDesktop::start("").await;
    std::fs::write(desktop.sway.socket().with_file_name("nested"), "xwayland disable\n").unwrap();
    // It ends with the outer one.
    desktop.sway.run("exec env -u SWAYSOCK WLR_BACKENDS=wayland WLR_WL_OUTPUTS=2 sway --config nested");
    let windows = poll_until(async || desktop.windows().await, |windows| windows.len() == 2).await;
    let socket = desktop.sway.socket().with_file_name("wayland-2");
    let screen = Wayland::connect(&socket, None, Arc::default()).await.unwrap();
    let count = async || screen.layout().await.unwrap().monitors.len();
    assert_eq!(count().await, 2);
    desktop.screen.close_window(windows[1].handle).await.unwrap();
    poll_until(count, |&count| count == 1).await;
}
