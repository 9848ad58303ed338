//! Pixels in, pixels out: decoding, cropping, numbered marks and encoding, with no I/O.
//!
//! Internal to foveal: this crate offers no stable API.

mod area;
mod codec;
mod marks;
mod picture;

pub use codec::{PictureError, dimensions};
pub use marks::{Mark, draw_marks};
pub use picture::Picture;
