//! Changing a picture's size.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use foveal_core::geometry::Size;

use crate::picture::Picture;

const MODEL_EDGE: u32 = 1568;
const MODEL_TOKENS: u32 = 1568;
/// The side of the square that costs one token.
const PATCH: u32 = 28;

/// `size` shrunk to fit `within`, keeping its shape. It is never enlarged, and no side is zero.
pub fn fit(size: Size, within: Size) -> Size {
    let share = |room: u32, side: u32| f64::from(room.max(1)) / f64::from(side.max(1));
    let scale = share(within.width, size.width).min(share(within.height, size.height)).min(1.0);
    let scaled = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
    Size { width: scaled(size.width), height: scaled(size.height) }
}

/// The largest size of this shape that a model's API passes on without rescaling it.
pub fn fit_for_model(size: Size) -> Size {
    fit_to_tokens(size, MODEL_EDGE, MODEL_TOKENS)
}

/// The largest size of this shape that has no side over `longest`, and costs at most `tokens`.
pub fn fit_to_tokens(size: Size, longest: u32, tokens: u32) -> Size {
    let is_taken = |it: &Size| it.width.div_ceil(PATCH) * it.height.div_ceil(PATCH) <= tokens;
    let mut sizes = (1..=longest).rev().map(|edge| fit(size, Size { width: edge, height: edge }));
    sizes.find(is_taken).unwrap_or(size)
}

impl Picture {
    /// A copy of the size that [`fit`] gives.
    pub fn fitted(&self, within: Size) -> Picture {
        self.resized(fit(self.size(), within))
    }

    /// A copy of exactly this size, of which no side may be zero.
    pub fn resized(&self, wanted: Size) -> Picture {
        let (size, Size { width, height }) = (self.size(), wanted);
        if wanted == size {
            return self.clone();
        }
        let mut bytes = vec![0; width as usize * height as usize * 3];
        // The typed views keep the code for every other pixel type out of the build.
        let source = TypedImageRef::<U8x3>::from_buffer(size.width, size.height, self.bytes())
            .expect("a picture has three bytes for each pixel");
        let mut target = TypedImage::<U8x3>::from_buffer(width, height, &mut bytes)
            .expect("the buffer was made for this size");
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Lanczos3));
        Resizer::new().resize_typed(&source, &mut target, &options).expect("only a crop box can be refused");
        Picture::from_rgb(width, height, bytes)
    }
}
