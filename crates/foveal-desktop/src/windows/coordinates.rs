//! Points of the virtual screen, which begins left of or above zero if a monitor does.

use foveal_core::geometry::{Point, Rect};

const STEPS: f64 = 65536.0;

/// The pixel that the pointer comes to: that of the point, or the nearest on a monitor.
pub fn pixel_for(point: Point, monitors: &[Rect]) -> Point {
    let Point { x, y } = Point { x: point.x.floor(), y: point.y.floor() };
    let on =
        |it: &Rect| Point { x: x.min(it.right() - 1.0).max(it.x), y: y.min(it.bottom() - 1.0).max(it.y) };
    let distance = |it: &Point| (it.x - x).hypot(it.y - y);
    monitors.iter().map(on).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(Point { x, y })
}

/// `SendInput` counts from 0 to 65535 across the virtual screen. The pixel's middle survives any rounding.
pub fn absolute(pixel: Point, screen: Rect) -> [i32; 2] {
    [(pixel.x - screen.x, screen.width), (pixel.y - screen.y, screen.height)]
        .map(|(at, length)| ((at + 0.5) * STEPS / length).clamp(0.0, STEPS - 1.0) as i32)
}

pub fn between(left: i32, top: i32, right: i32, bottom: i32) -> Rect {
    let [left, top, right, bottom] = [left, top, right, bottom].map(f64::from);
    Rect::new(left, top, (right - left).max(0.0), (bottom - top).max(0.0))
}

/// A control answers in its own pixels, which the system stretches if its program ignores the monitor's DPI.
pub fn on_screen(inside: Rect, client: Rect, dpi_scale: f64) -> Rect {
    inside.scaled(dpi_scale).moved(client.x, client.y)
}
