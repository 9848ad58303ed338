//! Finds the ink, which a mark must not hide: text and icons, but not fills or plain borders.

use super::mask::{Axis, Mask};
use super::metrics::Metrics;
use crate::picture::{Picture, Rgb};

/// The step in brightness that counts as an edge: less than disabled text has, more than a shadow.
const CONTRAST: u8 = 28;
/// In CSS pixels, a straight edge this long is a border rather than the stroke of a letter or an icon.
const BORDER: i32 = 18;

/// Returns the pixels on both sides of every sharp edge that is not a long straight line.
pub(super) fn find(picture: &Picture, metrics: Metrics) -> Mask {
    let (mut vertical, mut horizontal) = edges(picture);
    let border = metrics.px(BORDER) as usize;
    vertical.remove_runs(Axis::Down, border);
    horizontal.remove_runs(Axis::Across, border);
    vertical.extend(Axis::Across, 1);
    horizontal.extend(Axis::Down, 1);
    vertical.add(&horizontal);
    vertical
}

/// Returns the pixels that differ from the one to their right, and those that differ from the one below.
fn edges(picture: &Picture) -> (Mask, Mask) {
    let width = picture.width() as usize;
    let (mut vertical, mut horizontal) = (Mask::new(picture.area()), Mask::new(picture.area()));
    let (mut above, mut here) = (vec![0; width], vec![0; width]);
    let mut flags = vec![0; width.next_multiple_of(64)];
    let mut previous: &[Rgb] = &[];
    for (y, row) in picture.rows().enumerate() {
        measure(row, previous, &mut here);
        compare(&here, &here[1..], &mut flags);
        flags[width - 1] = 0;
        vertical.set_row(y, &flags);
        if y > 0 {
            compare(&above, &here, &mut flags);
            horizontal.set_row(y - 1, &flags);
        }
        above.copy_from_slice(&here);
        previous = row;
    }
    (vertical, horizontal)
}

/// Updates `brightness` from the previous row to this one. Most of a page repeats the row above, and is skipped.
fn measure(row: &[Rgb], previous: &[Rgb], brightness: &mut [u8]) {
    const BLOCK: usize = 64;
    let mut previous = previous.chunks(BLOCK);
    for (pixels, brightness) in row.chunks(BLOCK).zip(brightness.chunks_mut(BLOCK)) {
        if previous.next().map(<[Rgb]>::as_flattened) != Some(pixels.as_flattened()) {
            for (&[r, g, b], out) in pixels.iter().zip(brightness) {
                *out = ((u16::from(r) + 2 * u16::from(g) + u16::from(b)) / 4) as u8;
            }
        }
    }
}

fn compare(these: &[u8], those: &[u8], flags: &mut [u8]) {
    for ((this, that), flag) in these.iter().zip(those).zip(flags) {
        *flag = u8::from(this.abs_diff(*that) >= CONTRAST);
    }
}
