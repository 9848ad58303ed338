//! Outlines and leaders: thin lines that keep off the text.

use super::mask::Mask;
use super::metrics::Metrics;
use crate::area::Area;
use crate::picture::{Picture, Rgb};

/// How far a side may move outwards, in CSS pixels, best first.
const SHIFTS: [i32; 5] = [0, 1, 2, -1, 3];

/// Moves each side of `bounds` a little, to where it crosses the least ink.
pub(super) fn fit(bounds: Area, ink: &Mask, canvas: Area, metrics: Metrics) -> Area {
    let clearest = |around: Area, side: usize| {
        let shifts = SHIFTS.iter().map(|css| css * metrics.stroke);
        let strips =
            shifts.filter(|&by| by >= 0 || around.width().min(around.height()) > metrics.px(8)).map(|by| {
                let (dx, dy) = [(0, -by), (0, by), (-by, 0), (by, 0)][side];
                around.sides(metrics.stroke)[side].moved(dx, dy).within(canvas)
            });
        let mut best = (u32::MAX, around.sides(metrics.stroke)[side]);
        for strip in strips.filter(|strip| strip.width().min(strip.height()) >= metrics.stroke) {
            let crossed = ink.count(strip);
            if crossed < best.0 {
                best = (crossed, strip);
            }
            if crossed == 0 {
                break;
            }
        }
        best.1
    };
    let wide = Area { left: clearest(bounds, 2).left, right: clearest(bounds, 3).right, ..bounds };
    Area { top: clearest(wide, 0).top, bottom: clearest(wide, 1).bottom, ..wide }.within(canvas)
}

/// Draws a straight line that breaks for ink, as an underline does for descenders.
pub(super) fn draw_line(
    picture: &mut Picture,
    line: Area,
    colour: Rgb,
    ink: &Mask,
    covers: &[Area],
    metrics: Metrics,
) {
    // On a photograph nearly everything is ink, and the line would vanish.
    let is_long = line.width().max(line.height()) > metrics.px(32);
    let crossed = i64::from(ink.count(line));
    let solid = crossed == 0 || is_long && crossed * 10 > line.pixels() * 9;
    picture.paint(line, |x, y, pixel| {
        if (solid || !ink.get(x, y)) && !covers.iter().any(|it| it.encloses(Area::new(x, y, 1, 1))) {
            *pixel = colour;
        }
    });
}
