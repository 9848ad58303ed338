//! The markers: white with a dark edge, so that they show on any ground.
//!
//! A shape is a function from a place, relative to the point, to its distance outside the white.

use foveal_core::geometry::Point;

use super::{PointerAction, heading};
use crate::area::Area;
use crate::picture::{Picture, Rgb, blend};

/// No marker, with its edge, goes further from its point.
const REACH: f64 = 14.0;
const HALF_STROKE: f64 = 1.1;
const EDGE: f64 = 1.2;
const DARK: Rgb = [20; 3];
const RIGHTWARDS: Point = Point { x: 1.0, y: 0.0 };

/// Draws a cross for a click, two rings for a double click, a square for a right click, and for a drag a
/// disc with a tail at its start and an arrowhead at its end.
pub fn draw_markers(picture: &mut Picture, actions: &[PointerAction]) {
    for &action in actions {
        match action {
            PointerAction::Click(at) => draw_marker(picture, at, RIGHTWARDS, cross),
            PointerAction::DoubleClick(at) => draw_marker(picture, at, RIGHTWARDS, |x, y| {
                ring(x, y, 6.0).min(ring(x, y, 10.4)).min(dot(x, y))
            }),
            PointerAction::RightClick(at) => {
                draw_marker(picture, at, RIGHTWARDS, |x, y| square(x, y).min(dot(x, y)))
            }
            PointerAction::Drag(from, to) => {
                let forwards = heading(from, to).map_or(RIGHTWARDS, |(step, _)| step);
                draw_marker(picture, from, forwards, disc_with_tail);
                draw_marker(picture, to, forwards, arrowhead);
            }
        }
    }
}

/// Draws `shape` with its x axis along `forwards`.
fn draw_marker(picture: &mut Picture, at: Point, forwards: Point, shape: fn(f64, f64) -> f64) {
    let Some(area) = Area::around(at, REACH, picture.area()) else { return };
    let coverage = |outside: f64| ((0.5 - outside).clamp(0.0, 1.0) * 255.0).round() as u8;
    picture.paint(area, |x, y, pixel| {
        let (x, y) = (f64::from(x) + 0.5 - at.x, f64::from(y) + 0.5 - at.y);
        let outside = shape(x * forwards.x + y * forwards.y, y * forwards.x - x * forwards.y);
        *pixel = blend(blend(*pixel, DARK, coverage(outside - EDGE)), [255; 3], coverage(outside));
    });
}

fn dot(x: f64, y: f64) -> f64 {
    x.hypot(y) - 1.8
}

fn ring(x: f64, y: f64, radius: f64) -> f64 {
    (x.hypot(y) - radius).abs() - HALF_STROKE
}

fn cross(x: f64, y: f64) -> f64 {
    let arm = |along: f64, aside: f64| (along.abs() - 9.0).max(0.0).hypot(aside) - 1.5;
    arm(x, y).min(arm(y, x))
}

fn square(x: f64, y: f64) -> f64 {
    let (x, y) = (x.abs() - 7.3, y.abs() - 7.3);
    let to_outline = if x.max(y) > 0.0 { x.max(0.0).hypot(y.max(0.0)) } else { -x.max(y) };
    to_outline - HALF_STROKE
}

fn disc_with_tail(x: f64, y: f64) -> f64 {
    let tail = (x - x.clamp(0.0, 10.0)).hypot(y) - 1.4;
    tail.min(x.hypot(y) - 4.5)
}

fn arrowhead(x: f64, y: f64) -> f64 {
    let flanks = (x - 8.0) * 0.45 + y.abs() * 0.89;
    let notch = -(x + 3.0) * 0.89 - y.abs() * 0.45;
    // The edge around a sharp corner would reach far beyond it.
    flanks.max(notch).max(x.hypot(y) - 11.0)
}
