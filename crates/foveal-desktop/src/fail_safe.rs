//! The fail-safe: it raises an alarm when the user, and not foveal, moves the pointer into a corner.

use std::time::Instant;

use foveal_core::geometry::{Point, Rect};
use tokio::sync::broadcast;

use crate::screen::{Alarm, Signal};

const CORNER_SIDE: f64 = 3.0;
const ALARMS_KEPT: usize = 16;

/// Tracks the pointer while someone listens for alarms. Points are whole pixels.
pub struct FailSafe {
    alarms: broadcast::Sender<Alarm>,
    last_input: Option<Instant>,
    /// Where we have sent the pointer, until it is seen there.
    destination: Option<Point>,
    pointer: Point,
    is_in_a_corner: bool,
}

impl FailSafe {
    /// A pointer that is in a corner already has to leave it first.
    pub fn new(pointer: Point, monitors: &[Rect]) -> Self {
        let (alarms, is_in_a_corner) =
            (broadcast::Sender::new(ALARMS_KEPT), is_in_a_corner(monitors, pointer));
        Self { alarms, last_input: None, destination: None, pointer, is_in_a_corner }
    }

    pub fn alarms(&self) -> broadcast::Receiver<Alarm> {
        self.alarms.subscribe()
    }

    pub fn has_listeners(&self) -> bool {
        self.alarms.receiver_count() > 0
    }

    pub fn raise(&self, signal: Signal) {
        let _ = self.alarms.send(Alarm { signal, last_input: self.last_input });
    }

    /// Call this before sending each key or button.
    pub fn expect_input(&mut self) {
        self.last_input = Some(Instant::now());
    }

    /// Call this before each move, and after `see`: the move could take the pointer out of a corner unnoticed.
    pub fn expect_move(&mut self, to: Point) {
        self.destination = Some(to);
        self.expect_input();
    }

    /// Records where the pointer is. `monitors` is called only if it has moved.
    pub fn see(&mut self, pointer: Point, monitors: impl FnOnce() -> Vec<Rect>) {
        let is_ours = self.destination.take_if(|it| *it == pointer).is_some();
        if pointer != self.pointer {
            let is_in_a_corner = is_in_a_corner(&monitors(), pointer);
            if is_in_a_corner && !self.is_in_a_corner && !is_ours {
                self.raise(Signal::Corner);
            }
            (self.pointer, self.is_in_a_corner) = (pointer, is_in_a_corner);
        }
    }
}

/// A corner is where the pointer can go no further both across and up or down, so none lies on a seam.
fn is_in_a_corner(monitors: &[Rect], Point { x, y }: Point) -> bool {
    let is_off = |across: f64, down: f64| {
        let point = Point { x: x + 0.5 + across, y: y + 0.5 + down };
        !monitors.iter().any(|it| it.contains(point))
    };
    let steps = [-CORNER_SIDE, CORNER_SIDE];
    !is_off(0.0, 0.0) && steps.iter().any(|&it| is_off(it, 0.0)) && steps.iter().any(|&it| is_off(0.0, it))
}
