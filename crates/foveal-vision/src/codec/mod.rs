//! Decodes and encodes image files.

mod canvas;
mod check;
mod decode;
mod encode;

use std::fmt::Display;

use zune_jpeg::zune_core::options::DecoderOptions;

pub use canvas::{is_blank, rgba_sha256};
pub use decode::{dimensions, upright_size};

const MAX_MEGAPIXELS: u64 = 100;

#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    #[error("not an image: the bytes are not PNG, JPEG, GIF or WebP")]
    NotAnImage,
    /// Cut short, or corrupt.
    #[error("the image is damaged: {0}")]
    Damaged(String),
    #[error("the image is too large: {width}x{height} is more than {MAX_MEGAPIXELS} megapixels")]
    TooLarge { width: u32, height: u32 },
    #[error("the picture could not be encoded: {0}")]
    Encode(String),
}

/// In its lenient mode, which `image` uses, the JPEG decoder makes up whatever data is missing.
fn jpeg_options() -> DecoderOptions {
    DecoderOptions::default().set_strict_mode(true).set_max_width(usize::MAX).set_max_height(usize::MAX)
}

fn damaged(cause: impl Display) -> PictureError {
    PictureError::Damaged(cause.to_string().trim().to_owned())
}

pub(crate) fn unwritable(cause: impl Display) -> PictureError {
    PictureError::Encode(cause.to_string())
}
