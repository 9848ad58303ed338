//! The picture of a diff.

use super::Diff;
use crate::area::Area;
use crate::picture::{Picture, Rgb, blend};

const CHANGED: Rgb = [255, 0, 0];
const FRAME: Rgb = [190, 0, 220];
const IGNORED: Rgb = [40, 110, 230];

impl Diff {
    /// `b` faded to grey, with changed pixels in red, a purple frame around each region, and blue hatching
    /// on what was ignored.
    pub fn highlighted(&self, b: &Picture) -> Picture {
        let mut picture = b.clone();
        picture.paint(b.area(), |x, y, pixel| {
            *pixel = if self.changes.contains(x, y) {
                CHANGED
            } else if self.ignored.contains(x, y) {
                blend(faded(*pixel), IGNORED, if (x + y) % 8 < 2 { 130 } else { 35 })
            } else {
                faded(*pixel)
            };
        });
        // Regions lie well apart, so a frame just outside one hides no change.
        for region in self.regions.iter().filter_map(|region| Area::visible(region, b.area())) {
            for side in region.padded(4).sides(2) {
                picture.paint(side, |_, _, pixel| *pixel = FRAME);
            }
        }
        picture
    }
}

fn faded([r, g, b]: Rgb) -> Rgb {
    let grey = (u16::from(r) + 2 * u16::from(g) + u16::from(b)) / 4;
    blend([255; 3], [grey as u8; 3], 80)
}
