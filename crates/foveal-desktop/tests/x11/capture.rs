use foveal_core::error::Code;
use foveal_core::geometry::Rect;
use foveal_desktop::screen::Screen;
use x11rb::connection::Connection;
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::*;

use crate::desktop::TestDesktop;

const WHOLE: Rect = Rect::new(0.0, 0.0, 800.0, 600.0);
const RED: Option<[u8; 3]> = Some([255, 0, 0]);
const BLUE: Option<[u8; 3]> = Some([0, 0, 255]);

#[tokio::test]
async fn colours_are_right_at_every_depth_and_without_shared_memory() {
    let servers: [(&[&str], u32, u32); 4] = [
        (&[], 0xff_0000, 0xff),
        (&["-extension", "MIT-SHM"], 0xff_0000, 0xff),
        (&["-screen", "0", "800x600x16"], 0xf800, 0x1f),
        (&["-screen", "0", "800x600x30"], 0x3ff0_0000, 0x3ff),
    ];
    for (options, red, blue) in servers {
        let desktop = TestDesktop::with(options).await;
        let client = desktop.client();
        client.window([0, 0, 100, 100], red);
        client.window([20, 30, 100, 100], blue);
        let picture = desktop.screen.capture(Rect::new(10.0, 10.0, 33.0, 41.0), &[]).await.unwrap();
        assert_eq!((picture.width(), picture.height()), (33, 41));
        let seen =
            [picture.pixel(9, 20), picture.pixel(10, 19), picture.pixel(10, 20), picture.pixel(32, 40)];
        assert_eq!(seen, [RED, RED, BLUE, BLUE], "{options:?}");
        assert_eq!(desktop.screen.capture(WHOLE, &[]).await.unwrap().pixel(119, 129), BLUE);
        assert_eq!(
            desktop.screen.capture(WHOLE.moved(1.0, 0.0), &[]).await.unwrap_err().code,
            Code::BadInput
        );
    }
}

#[tokio::test]
async fn a_covered_window_is_shown_with_its_frame_and_stays_covered() {
    let desktop = TestDesktop::managed().await;
    let client = desktop.client();
    let window = desktop.shown(client.window([0, 0, 200, 100], 0xff_0000)).await;
    client.popup([0, 0, 800, 600], 0xff);
    let picture = desktop.screen.capture(WHOLE, &[window.handle]).await.unwrap();
    let (x, y) = (window.canvas.center().x as u32, window.canvas.y as u32);
    assert_eq!(picture.pixel(x, y), RED);
    assert!(![RED, BLUE].contains(&picture.pixel(x, y - 5)));
    assert_eq!(picture.pixel(x, window.bounds.bottom() as u32), BLUE);
    assert_eq!(desktop.screen.capture(WHOLE, &[]).await.unwrap().pixel(x, y), BLUE);
}

#[tokio::test]
async fn a_shape_and_a_shadow_are_not_drawn_in_front() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let window = client.window([100, 100, 100, 100], 0xff_0000);
    let left = [Rectangle { x: 0, y: 0, width: 50, height: 100 }];
    client.conn.shape_rectangles(SO::SET, SK::BOUNDING, ClipOrdering::UNSORTED, window, 0, 0, &left).unwrap();
    client.set(window, "_GTK_FRAME_EXTENTS", AtomEnum::CARDINAL, &[10; 4]);
    client.window([0, 0, 800, 600], 0xff);
    let picture = desktop.screen.capture(WHOLE, &[window.into()]).await.unwrap();
    assert_eq!([109, 110, 149, 150].map(|x| picture.pixel(x, 150)), [BLUE, RED, RED, BLUE]);
}

#[tokio::test]
async fn a_translucent_window_is_blended_only_under_a_compositor() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let conn = &client.conn;
    let deep = conn.setup().roots[0].allowed_depths.iter().find(|it| it.depth == 32).unwrap();
    let (visual, colours, window) =
        (deep.visuals[0].visual_id, conn.generate_id().unwrap(), conn.generate_id().unwrap());
    conn.create_colormap(ColormapAlloc::NONE, colours, client.root, visual).unwrap();
    let options = CreateWindowAux::new().background_pixel(0x8080_0000).border_pixel(0).colormap(colours);
    conn.create_window(32, window, client.root, 0, 0, 50, 50, 0, WindowClass::INPUT_OUTPUT, visual, &options)
        .unwrap();
    client.map(window);
    let cover = client.window([0, 0, 800, 600], 0xff);
    let seen = async || desktop.screen.capture(WHOLE, &[window.into()]).await.unwrap().pixel(5, 5);
    assert_eq!(seen().await, Some([128, 0, 0]));
    conn.set_selection_owner(cover, client.atom("_NET_WM_CM_S0"), 0u32).unwrap().check().unwrap();
    assert_eq!(seen().await, Some([128, 0, 127]));
}
