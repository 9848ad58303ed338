//! Which events mean that the user says stop.

use foveal_core::geometry::{Point, Rect};

use super::keys::{CONTROL, ESCAPE, Flags, KeyCode, OPTION};
use crate::fail_safe::FailSafe;
use crate::screen::Signal;

/// Each event that foveal posts carries this as its source's user data.
pub const OWN_INPUT: i64 = i64::from_be_bytes(*b"\0\0foveal");
/// A Mac's keyboard has no Pause key.
const STOP_KEYS: &str = "Ctrl+Option+Escape";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Event {
    Move(Point),
    KeyDown(KeyCode, Flags),
    Other,
}

pub fn handle_event(fail_safe: &mut FailSafe, event: Event, mark: i64, monitors: impl FnOnce() -> Vec<Rect>) {
    let is_ours = mark == OWN_INPUT;
    match event {
        Event::Move(Point { x, y }) => {
            let pointer = Point { x: x.floor(), y: y.floor() };
            if is_ours {
                fail_safe.expect_move(pointer);
            }
            fail_safe.see(pointer, monitors);
        }
        _ if is_ours => fail_safe.expect_input(),
        Event::KeyDown(ESCAPE, flags) if flags & (CONTROL | OPTION) == CONTROL | OPTION => {
            fail_safe.raise(Signal::Key(STOP_KEYS));
        }
        _ => {}
    }
}
