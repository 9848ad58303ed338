//! The pictures that a model is shown: one red square among squares of other colours.

use foveal_core::geometry::{Rect, Size};
use foveal_vision::{Picture, sketch};

/// Each side is almost half of 28 away from a multiple of it, where `image` and `resized` differ most, and far from
/// 1000. No service shrinks a picture of these sizes.
const SIZES: [[u32; 2]; 3] = [[657, 405], [1219, 659], [433, 741]];
/// About the height of a large button.
pub const SIDE: f64 = 44.0;
const RED: [u8; 3] = [220, 20, 20];
const OTHERS: [[u8; 3]; 5] = [[30, 90, 210], [30, 150, 70], [235, 200, 30], [120, 124, 132], [25, 25, 30]];
const PAPER: [u8; 3] = [246, 246, 244];

#[derive(Clone, Copy)]
pub struct Target {
    pub size: Size,
    pub centre: [f64; 2],
    number: u32,
}

impl Target {
    /// Returns a target that is the same in every calibration, so that two can be compared.
    pub fn nth(number: u32) -> Self {
        let [width, height] = SIZES[(number as usize + 2) % SIZES.len()];
        let size = Size { width, height };
        Self { size, centre: place(number, size), number }
    }

    pub fn picture(&self) -> Picture {
        let square = |[x, y]: [f64; 2]| Rect::new(x - SIDE / 2.0, y - SIDE / 2.0, SIDE, SIDE);
        let (mut picture, target) = (sketch(self.size, PAPER, &[]), square(self.centre));
        let places = (1..).map(|step| square(place(self.number * 11 + step, self.size)));
        for (other, colour) in places.filter(|it| it.gap_to(&target) >= SIDE).zip(OTHERS) {
            picture.fill(other, colour);
        }
        picture.fill(target, RED);
        picture
    }
}

/// Steps of an irrational length spread any number of places evenly, so that no constant answer is near many.
fn place(number: u32, size: Size) -> [f64; 2] {
    let along = |side: u32, step: f64| {
        (SIDE + (f64::from(side) - 2.0 * SIDE) * (0.1 + f64::from(number) * step).fract()).round()
    };
    [along(size.width, 0.754_877_666), along(size.height, 0.569_840_291)]
}
