//! Processes images in memory, with no I/O. Start from `Picture::decode`, then crop, resize or encode the
//! picture, draw on it with `draw_marks` and `draw_heat`, or compare it with another by `diff`.
//!
//! Points and rectangles are in picture pixels: the centre of the first pixel is at 0.5, 0.5.
//!
//! Internal to foveal: this crate offers no stable API.

mod animation;
mod area;
mod codec;
mod diff;
mod heat;
mod marks;
mod native_list;
mod palette;
mod picture;
mod resize;
mod sketch;

pub use animation::Animation;
pub use area::Area;
pub use codec::{PictureError, dimensions, is_blank, rgba_sha256, upright_size};
pub use diff::{Diff, DiffOptions, changed_area, diff};
pub use heat::{PointerAction, draw_heat, draw_markers};
pub use marks::{Mark, draw_marks};
pub use native_list::{ListPart, OpenList};
pub use picture::Picture;
pub use resize::{fit, fit_for_model, fit_to_tokens};
pub use sketch::{Panel, sketch};
