//! Copies a tile with its surroundings, so that code which reads it need not check for the picture's edge.

use super::tiles::SIDE;
use crate::picture::{Picture, Rgb};

pub(super) const MARGIN: usize = 4;
pub(super) const PATCH: usize = SIDE as usize + 2 * MARGIN;

pub(super) type Patch = [[Rgb; PATCH]; PATCH];

/// Fills `patch` from around the tile at `origin`. Beyond the picture, its edge is repeated.
pub(super) fn load(patch: &mut Patch, picture: &Picture, (left, top): (i32, i32)) {
    let (left, top) = (left - MARGIN as i32, top - MARGIN as i32);
    let inside = |at: i32, side: u32| at.clamp(0, side as i32 - 1);
    for (y, line) in (top..).zip(patch) {
        let row = picture.row(inside(y, picture.height()));
        match usize::try_from(left).ok().and_then(|left| row[left..].first_chunk()) {
            Some(pixels) => *line = *pixels,
            None => *line = std::array::from_fn(|x| row[inside(left + x as i32, picture.width()) as usize]),
        }
    }
}
