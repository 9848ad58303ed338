//! Tells an edge that was rasterised again from a real change.
//!
//! Asking only whether a pixel's new colour is found beside it would ignore a 6 that became an 8. So a
//! tile is ignored only if all its changes lie on the edges of solid shapes, or one small shift accounts
//! for them.

use super::patch::{self, MARGIN, PATCH, Patch};
use super::shift;
use super::tiles::Tiles;
use crate::picture::{Picture, Rgb, blend};

/// The levels by which a flat fill may vary.
const FILL_TOLERANCE: u8 = 3;
/// A pixel that goes through this share of the contrast around it was painted over, not partly covered.
const REPAINTED: f32 = 0.95;

/// Takes out of `changes` those that are only anti-aliasing.
pub(super) fn remove_from(changes: &mut Tiles, a: &Picture, b: &Picture) {
    let [mut patch_a, mut patch_b] = [[[[0; 3]; PATCH]; PATCH]; 2];
    // No edge is as wide as a tile, and most tiles of a large change are full.
    let mut real: Vec<_> = (0..changes.total()).map(|tile| changes.is_full(tile)).collect();
    for tile in (0..changes.total()).filter(|&tile| !changes.is_clean(tile) && !changes.is_full(tile)) {
        patch::load(&mut patch_a, a, changes.origin(tile));
        patch::load(&mut patch_b, b, changes.origin(tile));
        real[tile] = is_real(changes.pixels(tile).map(|(x, y)| (x + MARGIN, y + MARGIN)), &patch_a, &patch_b);
    }
    for tile in 0..changes.total() {
        // The fringe of a real change, taken alone, can look like a moved edge.
        if !changes.is_clean(tile) && !real[tile] && !changes.around(tile).any(|near| real[near]) {
            changes.clear(tile);
        }
    }
}

fn is_real(changed: impl Iterator<Item = (usize, usize)> + Clone, a: &Patch, b: &Patch) -> bool {
    if !changed.clone().all(|at| could_be_coverage(at, a, b)) {
        return true;
    }
    // A line of a third colour along an edge is a border, however thin.
    let is_foreign = |(x, y): (usize, usize), fills| !is_mix(a[y][x], fills) || !is_mix(b[y][x], fills);
    let on_solid_edges = changed
        .clone()
        .try_fold(false, |foreign, at| solid_edge(at, a, b).map(|fills| foreign || is_foreign(at, fills)));
    if let Some(foreign) = on_solid_edges {
        return foreign;
    }
    let steps = changed.map(|(x, y)| strongest(a[y][x], b[y][x]));
    let (channel, _) = steps.max_by_key(|&(_, step)| step).unwrap_or_default();
    !shift::explains(a, b, channel)
}

/// The channel that differs most, and by how much.
fn strongest(a: Rgb, b: Rgb) -> (usize, u8) {
    let steps = [0, 1, 2].map(|channel| (channel, a[channel].abs_diff(b[channel])));
    steps.into_iter().fold((0, 0), |most, next| if next.1 > most.1 { next } else { most })
}

/// Whether the pixel is on an edge in both pictures, changed only in part, and did not change alone.
fn could_be_coverage((x, y): (usize, usize), a: &Patch, b: &Patch) -> bool {
    let (channel, step) = strongest(a[y][x], b[y][x]);
    let (mut low_a, mut high_a, mut low_b, mut high_b, mut differing) = (u32::MAX, 0, u32::MAX, 0, 0);
    for (dx, dy) in (0..9).map(|n| (n % 3, n / 3)) {
        let (x, y) = (x - 1 + dx, y - 1 + dy);
        let (a, b) = (u32::from(a[y][x][channel]), u32::from(b[y][x][channel]));
        (low_a, high_a, low_b, high_b) = (low_a.min(a), high_a.max(a), low_b.min(b), high_b.max(b));
        differing += u32::from(a != b);
    }
    let weaker = (high_a - low_a).min(high_b - low_b) as f32;
    let whole = (high_a.max(high_b) - low_a.min(low_b)) as f32;
    // A dot that spreads over four pixels keeps a quarter of its contrast.
    differing > 1 && f32::from(step) <= 4.0 * weaker && f32::from(step) < REPAINTED * whole
}

/// The two fills between which both pictures go steadily, on some line through the pixel.
fn solid_edge((x, y): (usize, usize), a: &Patch, b: &Patch) -> Option<[Rgb; 2]> {
    [(1, 0), (0, 1), (1, 1), (1, -1)].into_iter().find_map(|(dx, dy)| {
        let on_line =
            |patch: &Patch, i: isize| patch[y.wrapping_add_signed(i * dy)][x.wrapping_add_signed(i * dx)];
        let is_fill = |side: isize| {
            let fill = on_line(a, 3 * side);
            [(a, 2), (b, 2), (b, 3)]
                .iter()
                .all(|&(patch, i)| strongest(on_line(patch, i * side), fill).1 <= FILL_TOLERANCE)
        };
        let is_edge = is_fill(-1)
            && is_fill(1)
            && [a, b].iter().all(|patch| is_steady([-2, -1, 0, 1, 2].map(|i| on_line(patch, i))));
        is_edge.then(|| [on_line(a, -3), on_line(a, 3)])
    })
}

fn is_mix(colour: Rgb, [one, other]: [Rgb; 2]) -> bool {
    let (main, contrast) = strongest(one, other);
    let share = u32::from(colour[main].abs_diff(one[main])) * 255 / u32::from(contrast.max(1));
    strongest(colour, blend(one, other, share.min(255) as u8)).1 <= contrast / 8 + FILL_TOLERANCE
}

fn is_steady(line: [Rgb; 5]) -> bool {
    (0..3).all(|channel| {
        let levels = line.map(|colour| colour[channel]);
        let travelled: u16 = levels.windows(2).map(|pair| u16::from(pair[0].abs_diff(pair[1]))).sum();
        travelled <= u16::from(levels[0].abs_diff(levels[4])) + 2 * u16::from(FILL_TOLERANCE)
    })
}
