//! Whether fine detail, such as text or a thin line, has only moved by part of a pixel.
//!
//! After a slight blur, a small shift changes each pixel by the shift times the slope there. The shift that
//! fits best is found by least squares, as in optical flow; a real change is what it leaves over.

use super::patch::{PATCH, Patch};

/// The blur and the slope each use up a pixel on every side.
const BLURRED: usize = PATCH - 2;
const JUDGED: usize = BLURRED - 2;

/// Slopes between neighbours understate a thin stroke's, so its shift is overstated.
const MAX_SHIFT: f32 = 1.1;
/// The residual at the worst pixel, as a share of the contrast: what rasterisers differ by, and the most
/// that a true shift leaves.
const NEGLIGIBLE: f32 = 0.04;
const MAX_RESIDUAL: f32 = 0.16;
/// The share of the whole change, in squares, that a true shift may leave.
const MAX_UNEXPLAINED: f32 = 0.35;

type Square<const N: usize> = [[f32; N]; N];

/// Whether a small shift explains the difference between two patches, in one colour channel.
pub(super) fn explains(a: &Patch, b: &Patch, channel: usize) -> bool {
    let mut levels = [[0; PATCH * PATCH]; 2];
    for (levels, patch) in levels.iter_mut().zip([a, b]) {
        levels.iter_mut().zip(patch.as_flattened()).for_each(|(level, pixel)| *level = pixel[channel]);
    }
    let low = levels.as_flattened().iter().fold(u8::MAX, |low, &level| low.min(level));
    let high = levels.as_flattened().iter().fold(0, |high, &level| high.max(level));
    let (mut change, mut mean) = ([[0.0; PATCH]; PATCH], [[0.0; PATCH]; PATCH]);
    for (i, (&a, &b)) in levels[0].iter().zip(&levels[1]).enumerate() {
        let (a, b) = (f32::from(a), f32::from(b));
        change.as_flattened_mut()[i] = b - a;
        mean.as_flattened_mut()[i] = (a + b) / 2.0;
    }
    let (change, mean) = (blurred(&change), blurred(&mean));
    let change = square(|x, y| change[y + 1][x + 1]);
    // Unchanged pixels may belong to another shape, so they are left out of the fit.
    let slope = |x: usize, y: usize, rise: f32| if change[y][x] == 0.0 { 0.0 } else { rise / 2.0 };
    let across = square(|x, y| slope(x, y, mean[y + 1][x + 2] - mean[y + 1][x]));
    let down = square(|x, y| slope(x, y, mean[y + 2][x + 1] - mean[y][x + 1]));

    let (dx, dy) = best_shift(&change, &across, &down);
    let left_over = square(|x, y| change[y][x] - dx * across[y][x] - dy * down[y][x]);
    let is_within = |share: f32| {
        let limit = share * f32::from(high - low);
        left_over.as_flattened().iter().all(|level| level.abs() <= limit)
    };
    is_within(NEGLIGIBLE)
        || is_within(MAX_RESIDUAL) && dot(&left_over, &left_over) <= MAX_UNEXPLAINED * dot(&change, &change)
}

fn best_shift(change: &Square<JUDGED>, across: &Square<JUDGED>, down: &Square<JUDGED>) -> (f32, f32) {
    let (xx, xy, yy) = (dot(across, across), dot(across, down), dot(down, down));
    // Along a straight line any shift fits; this prefers none.
    let damping = 0.01 * (xx + yy) + 1.0;
    let (xx, yy) = (xx + damping, yy + damping);
    let (x, y) = (dot(across, change), dot(down, change));
    let solve = |numerator: f32| (numerator / (xx * yy - xy * xy)).clamp(-MAX_SHIFT, MAX_SHIFT);
    (solve(x * yy - y * xy), solve(y * xx - x * xy))
}

fn blurred(patch: &Square<PATCH>) -> Square<BLURRED> {
    let mut blurred = [[0.0; BLURRED]; BLURRED];
    for (out, rows) in blurred.iter_mut().zip(patch.windows(3)) {
        let down = |x: usize| rows[0][x] + 2.0 * rows[1][x] + rows[2][x];
        for (x, out) in out.iter_mut().enumerate() {
            *out = (down(x) + 2.0 * down(x + 1) + down(x + 2)) / 16.0;
        }
    }
    blurred
}

fn square(level: impl Fn(usize, usize) -> f32) -> Square<JUDGED> {
    let mut square = [[0.0; JUDGED]; JUDGED];
    for (y, row) in square.iter_mut().enumerate() {
        row.iter_mut().enumerate().for_each(|(x, out)| *out = level(x, y));
    }
    square
}

/// Sums column by column, which vectorises as a single running sum of floats cannot.
fn dot(one: &Square<JUDGED>, other: &Square<JUDGED>) -> f32 {
    let mut columns = [0.0; JUDGED];
    for (one, other) in one.iter().zip(other) {
        (0..JUDGED).for_each(|x| columns[x] += one[x] * other[x]);
    }
    columns.iter().sum()
}
