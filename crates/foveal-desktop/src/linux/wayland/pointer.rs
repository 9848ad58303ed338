//! The virtual pointer.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use foveal_core::error::Result;
use foveal_core::geometry::{Point, Rect};
use foveal_core::lock;
use foveal_core::surface::Button;
use rustix::time::{ClockId, clock_gettime};
use wayland_client::delegate_noop;
use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1;

use super::lacks;
use super::link::Link;
use super::state::State;

/// Positions are sent as whole numbers, so each unit is cut into this many.
const SUBPIXELS: f64 = 1024.0;
/// What libinput reports for one notch.
const NOTCH: f64 = 15.0;

pub struct Pointer {
    device: ZwlrVirtualPointerV1,
    held: AtomicBool,
    place: Mutex<Option<Point>>,
}

impl Pointer {
    pub fn new(link: &Link) -> Result<Self> {
        let manager: ZwlrVirtualPointerManagerV1 =
            link.bind().ok_or_else(|| lacks("wlr-virtual-pointer", "use the mouse"))?;
        let device = manager.create_virtual_pointer(link.state().seat.as_ref(), &link.queue, ());
        Ok(Self { device, held: AtomicBool::new(false), place: Mutex::default() })
    }

    /// Where we last put it.
    pub fn place(&self) -> Option<Point> {
        *lock(&self.place)
    }

    pub fn move_to(&self, point: Point, layout: Rect) {
        // One part more keeps rounding from putting it on the pixel before.
        let [x, y] = [point.x - layout.x, point.y - layout.y].map(|at| (at * SUBPIXELS) as u32 + 1);
        let [width, height] = [layout.width, layout.height].map(|side| (side * SUBPIXELS) as u32);
        self.device.motion_absolute(now(), x, y, width, height);
        self.device.frame();
        *lock(&self.place) = Some(point);
    }

    pub fn click(&self, button: Button) {
        if button == Button::Left {
            self.hold(false);
        }
        self.send(button, ButtonState::Pressed);
        self.send(button, ButtonState::Released);
    }

    /// The compositor counts presses, so the same state is never sent twice.
    pub fn hold(&self, down: bool) {
        if self.held.swap(down, Ordering::Relaxed) != down {
            self.send(Button::Left, if down { ButtonState::Pressed } else { ButtonState::Released });
        }
    }

    pub fn notch(&self, axis: Axis, direction: i32) {
        self.device.axis_discrete(now(), axis, NOTCH * f64::from(direction), direction);
        self.device.axis_source(AxisSource::Wheel);
        self.device.frame();
    }

    fn send(&self, button: Button, state: ButtonState) {
        let evdev_code = match button {
            Button::Left => 0x110,
            Button::Right => 0x111,
            Button::Middle => 0x112,
        };
        self.device.button(now(), evdev_code, state);
        self.device.frame();
    }
}

/// Milliseconds on the clock that real devices stamp their events with.
pub fn now() -> u32 {
    let time = clock_gettime(ClockId::Monotonic);
    (time.tv_sec as u64 * 1000 + time.tv_nsec as u64 / 1_000_000) as u32
}

delegate_noop!(State: ZwlrVirtualPointerManagerV1);
delegate_noop!(State: ZwlrVirtualPointerV1);
