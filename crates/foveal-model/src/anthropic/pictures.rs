//! Anthropic's limits on a request's pictures.

use foveal_core::error::{Code, Error, Result};

use crate::conversation::{Image, Message, Request};

const LONGEST_SIDE: u32 = 8000;
/// This limit and the next are in bytes of base64.
const LARGEST: usize = 10_000_000;
/// A request may have 32 MB, and this leaves some for its text.
const LARGEST_TOTAL: usize = 28_000_000;
const MOST: usize = 100;
/// With more pictures than this, each must be within `LONGEST_SIDE_OF_MANY`.
const MANY: usize = 20;
const LONGEST_SIDE_OF_MANY: u32 = 2000;

/// Returns how many of the oldest pictures to leave out. Shrinking them would move the model's coordinates.
pub(super) fn surplus(request: &Request) -> Result<usize> {
    let images: Vec<&Image> = request.messages.iter().flat_map(Message::images).collect();
    let (mut total, mut longest) = (0, 0);
    for (newer, image) in images.iter().rev().enumerate() {
        let length = image.bytes.len().div_ceil(3) * 4;
        let (width, height) = foveal_vision::dimensions(&image.bytes).map_err(|error| {
            Error::bad_input(
                format!("a picture for the model cannot be read: {error}"),
                "send a whole PNG or JPEG",
            )
        })?;
        let side = width.max(height);
        if length > LARGEST || side > LONGEST_SIDE {
            let kilobytes = image.bytes.len() / 1000;
            let message =
                format!("a picture of {width}x{height} and {kilobytes} kB is too large for Anthropic");
            return Err(
                Error::new(Code::TooLarge, message).hint("shrink it to 8000 pixels a side and 7.5 MB")
            );
        }
        (total, longest) = (total + length, longest.max(side));
        if newer == MOST || total > LARGEST_TOTAL || (newer >= MANY && longest > LONGEST_SIDE_OF_MANY) {
            return Ok(images.len() - newer);
        }
    }
    Ok(0)
}
