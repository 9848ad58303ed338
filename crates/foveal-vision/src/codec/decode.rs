//! Reading PNG, JPEG, GIF and WebP.

use std::io::Cursor;

use foveal_core::geometry::Size;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{PictureError, damaged, structure};
use crate::picture::{Picture, blend};

/// The width and height of a PNG, from its header alone.
pub fn dimensions(bytes: &[u8]) -> Result<(u32, u32), PictureError> {
    Ok(png::Decoder::new(Cursor::new(bytes)).read_header_info().map_err(damaged)?.size())
}

/// The size that [`Picture::decode`] would give, with no pixel decoded.
pub fn upright_size(bytes: &[u8]) -> Result<Size, PictureError> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let format = structure::check(bytes)?;
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    Ok(match decoder.orientation() {
        Ok(Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH) => Size { width: height, height: width },
        _ => Size { width, height },
    })
}

impl Picture {
    /// Reads an image as a browser shows it: turned upright, and with whatever is transparent laid on white.
    /// Of an animation it takes the first frame.
    pub fn decode(bytes: &[u8]) -> Result<Picture, PictureError> {
        let image = read(bytes)?;
        let (width, height) = (image.width(), image.height());
        // A screenshot is 8-bit RGB already, so its buffer is taken over as it is.
        let samples = if image.has_alpha() {
            on_white(image.into_rgba8().as_raw())
        } else {
            image.into_rgb8().into_raw()
        };
        Ok(Picture::from_rgb(width, height, samples))
    }
}

pub(super) fn read(bytes: &[u8]) -> Result<DynamicImage, PictureError> {
    let format = structure::check(bytes)?;
    if format == ImageFormat::Jpeg {
        check_jpeg_data(bytes)?;
    }
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// `image` runs this same decoder in its lenient mode, which makes up whatever data is missing.
fn check_jpeg_data(bytes: &[u8]) -> Result<(), PictureError> {
    let strict =
        DecoderOptions::default().set_strict_mode(true).set_max_width(usize::MAX).set_max_height(usize::MAX);
    JpegDecoder::new_with_options(ZCursor::new(bytes), strict).decode().map(drop).map_err(damaged)
}

fn on_white(rgba: &[u8]) -> Vec<u8> {
    let lay = |&[r, g, b, a]: &[u8; 4]| if a == 255 { [r, g, b] } else { blend([255; 3], [r, g, b], a) };
    rgba.as_chunks().0.iter().map(lay).collect::<Vec<_>>().into_flattened()
}
