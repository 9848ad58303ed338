//! Tells a caret that blinked or moved from a change of content.

use super::tiles::Tiles;
use crate::area::Area;
use crate::picture::{Picture, Rgb};

/// In CSS pixels.
const MAX_WIDTH: f64 = 3.0;
const MIN_HEIGHT: f64 = 8.0;
const MAX_HEIGHT: f64 = 64.0;
/// The share of its box that a caret changes, and the least when it lies on a stroke of its own colour.
const FILL: f64 = 0.75;
const FILL_ON_STROKE: f64 = 0.25;

/// Whether the changes in `region` are no more than a bar that went and a bar that came.
pub(super) fn explains(region: Area, changes: &Tiles, [before, after]: [&Picture; 2], scale: f64) -> bool {
    let scale = if scale > 0.0 && scale.is_finite() { scale } else { 1.0 };
    // This avoids scanning the pixels of a large region.
    if f64::from(region.width().max(region.height())) > 3.0 * MAX_HEIGHT * scale {
        return false;
    }
    let is_bar = |pixels: &[Area]| {
        pixels.iter().copied().reduce(Area::union).is_none_or(|bar| {
            let heights = (MIN_HEIGHT * scale).floor()..=(MAX_HEIGHT * scale).ceil();
            let fill = pixels.len() as f64 / bar.pixels() as f64;
            f64::from(bar.width()) <= (MAX_WIDTH * scale).ceil()
                && heights.contains(&f64::from(bar.height()))
                && (fill >= FILL || fill >= FILL_ON_STROKE && (is_plain(bar, before) || is_plain(bar, after)))
        })
    };
    let (darker, lighter): (Vec<_>, Vec<_>) = (region.top..region.bottom)
        .flat_map(|y| (region.left..region.right).map(move |x| Area::new(x, y, 1, 1)))
        .filter(|pixel| changes.contains(pixel.left, pixel.top))
        .partition(|pixel| light(after.at(pixel.left, pixel.top)) < light(before.at(pixel.left, pixel.top)));
    is_bar(&darker) && is_bar(&lighter)
}

/// Whether each column of `bar` is much the same from top to bottom.
fn is_plain(bar: Area, picture: &Picture) -> bool {
    (bar.left..bar.right).all(|x| {
        let top = light(picture.at(x, bar.top));
        (bar.top..bar.bottom).all(|y| light(picture.at(x, y)).abs_diff(top) <= 3 * 16)
    })
}

fn light(colour: Rgb) -> u16 {
    colour.map(u16::from).iter().sum()
}
