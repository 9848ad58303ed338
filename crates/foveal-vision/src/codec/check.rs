//! Checks a file's size and its end before it is decoded.
//!
//! Decoders allocate whatever memory a header asks for, and stop as soon as they have their pixels, so they would
//! notice a huge size too late, and a missing end not at all.

use std::io::Cursor;

use image::ImageFormat;
use zune_jpeg::JpegDecoder;

use super::{MAX_MEGAPIXELS, PictureError, damaged, dimensions};

/// Returns the file's format, if the file is complete and declares no size over the limit.
pub(super) fn check(bytes: &[u8]) -> Result<ImageFormat, PictureError> {
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let format = format.ok_or(PictureError::NotAnImage)?;
    // The size is checked even in a file that is cut short, so that a caller need read only a large file's start.
    dimensions(bytes).map_or(Ok(()), check_size)?;
    // Any format may have other data after its end.
    let has_after = |start: usize, mark: &[u8]| bytes[start..].windows(mark.len()).any(|it| it == mark);
    let is_complete = match format {
        ImageFormat::Png => has_after(0, b"\0\0\0\0IEND\xAE\x42\x60\x82"),
        // A thumbnail in the headers has an end mark of its own.
        ImageFormat::Jpeg => jpeg_header_length(bytes).is_some_and(|start| has_after(start, b"\xFF\xD9")),
        ImageFormat::Gif => gif_reaches_its_end(bytes)?,
        // WebP's header has the length of the rest.
        _ => bytes[4..]
            .split_first_chunk()
            .is_some_and(|(length, rest)| rest.len() >= u32::from_le_bytes(*length) as usize),
    };
    if is_complete { Ok(format) } else { Err(damaged("it is cut short")) }
}

pub(super) fn check_size((width, height): (u32, u32)) -> Result<(), PictureError> {
    match u64::from(width) * u64::from(height) {
        0 => Err(damaged(format_args!("it declares a size of {width}x{height}"))),
        pixels if pixels > MAX_MEGAPIXELS * 1_000_000 => Err(PictureError::TooLarge { width, height }),
        _ => Ok(()),
    }
}

fn jpeg_header_length(bytes: &[u8]) -> Option<usize> {
    let mut file = Cursor::new(bytes);
    JpegDecoder::new_with_options(&mut file, super::jpeg_options()).decode_headers().ok()?;
    Some((file.position() as usize).min(bytes.len()))
}

/// This also checks each frame's size, which may be larger than the one in the file's header.
fn gif_reaches_its_end(bytes: &[u8]) -> Result<bool, PictureError> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let Ok(mut decoder) = options.read_info(bytes) else { return Ok(false) };
    loop {
        match decoder.next_frame_info() {
            Ok(Some(frame)) => check_size((frame.width.into(), frame.height.into()))?,
            end => return Ok(end.is_ok()),
        }
    }
}
