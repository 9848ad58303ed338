use foveal_core::error::Code;
use foveal_core::geometry::Point;
use foveal_core::keys::Modifier;
use foveal_core::surface::Button;
use foveal_desktop::screen::Screen;
use foveal_test_support::wait_for;
use x11rb::protocol::Event;
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::*;

use crate::client::Client;
use crate::desktop::TestDesktop;

const HERE: Point = Point { x: 30.0, y: 40.0 };
const CONTROL: u16 = 4;
const LEFT_HELD: u16 = 0x100;

/// The button and the modifiers of each press.
fn presses(client: &Client) -> Vec<(u8, u16)> {
    let press = |event| match event {
        Event::ButtonPress(press) => {
            assert_eq!((press.root_x, press.root_y), (30, 40));
            Some((press.detail, press.state.into()))
        }
        _ => None,
    };
    client.events().into_iter().filter_map(press).collect()
}

#[tokio::test]
async fn clicks_and_notches_arrive_as_meant_on_a_left_handed_mouse_too() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    client.window([0, 0, 100, 100], 0);
    desktop.screen.move_pointer(HERE).await.unwrap();
    for _ in 0..2 {
        desktop.screen.click(Button::Left, 2, &[Modifier::Control]).await.unwrap();
        desktop.screen.click(Button::Right, 1, &[]).await.unwrap();
        desktop.screen.turn_wheel(-1, 2).await.unwrap();
        assert_eq!(presses(&client), [(1, CONTROL), (1, CONTROL), (3, 0), (6, 0), (5, 0), (5, 0)]);
        assert_eq!(client.state(), 0);
        let mut map = client.conn.get_pointer_mapping().unwrap().reply().unwrap().map;
        map.swap(0, 2);
        client.conn.set_pointer_mapping(&map).unwrap().reply().unwrap();
    }
}

#[tokio::test]
async fn a_held_button_is_let_go_on_request_and_on_drop() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    let let_go = async || (client.state() == 0).then_some(());
    desktop.screen.hold_button(true).await.unwrap();
    assert_eq!(client.state(), LEFT_HELD);
    desktop.screen.release_all();
    wait_for("the button is up", let_go).await;
    desktop.screen.hold_button(true).await.unwrap();
    assert_eq!(client.state(), LEFT_HELD);
    drop(desktop.screen);
    wait_for("the button is up", let_go).await;
}

#[tokio::test]
async fn a_pointer_that_cannot_get_there_is_an_error() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    assert_eq!(
        desktop.screen.move_pointer(Point { x: 800.0, y: 0.0 }).await.unwrap_err().code,
        Code::BadInput
    );
    let (cage, mode) = (client.window([200, 200, 50, 50], 0), GrabMode::ASYNC);
    client
        .conn
        .grab_pointer(false, cage, EventMask::NO_EVENT, mode, mode, cage, 0u32, 0u32)
        .unwrap()
        .reply()
        .unwrap();
    assert_eq!(desktop.screen.move_pointer(HERE).await.unwrap_err().code, Code::Covered);
}

#[tokio::test]
async fn a_press_goes_through_a_window_without_an_input_shape() {
    let desktop = TestDesktop::bare().await;
    let client = desktop.client();
    assert_eq!(desktop.screen.window_at(HERE).await.unwrap(), None);
    let (under, over) = (client.window([0, 0, 100, 100], 0), client.popup([0, 0, 100, 100], 0));
    assert_eq!(desktop.screen.window_at(HERE).await.unwrap(), Some(over.into()));
    let shaped = client.conn.shape_rectangles(SO::SET, SK::INPUT, ClipOrdering::UNSORTED, over, 0, 0, &[]);
    shaped.unwrap().check().unwrap();
    assert_eq!(desktop.screen.window_at(HERE).await.unwrap(), Some(under.into()));
}
