//! Reading PNG, JPEG, GIF and WebP.

use std::io::Cursor;

use foveal_core::geometry::Size;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;

use super::check::{check, check_size};
use super::{PictureError, damaged, jpeg_options};
use crate::picture::{Picture, blend};

/// The width and height that a file's header declares.
pub fn dimensions(bytes: &[u8]) -> Result<(u32, u32), PictureError> {
    let size = imagesize::blob_size(bytes).map_err(damaged)?;
    Ok((size.width as u32, size.height as u32))
}

/// The size that [`Picture::decode`] would give, with no pixel decoded.
pub fn upright_size(bytes: &[u8]) -> Result<Size, PictureError> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let (_, mut decoder) = open(bytes)?;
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

fn open(bytes: &[u8]) -> Result<(ImageFormat, impl ImageDecoder), PictureError> {
    let format = check(bytes)?;
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
    check_size(decoder.dimensions())?;
    Ok((format, decoder))
}

pub(super) fn read(bytes: &[u8]) -> Result<DynamicImage, PictureError> {
    let (format, mut decoder) = open(bytes)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = if format == ImageFormat::Jpeg {
        let (width, height) = decoder.dimensions();
        let rgb =
            JpegDecoder::new_with_options(ZCursor::new(bytes), jpeg_options()).decode().map_err(damaged)?;
        RgbImage::from_raw(width, height, rgb).ok_or_else(|| damaged("it has too few pixels"))?.into()
    } else {
        DynamicImage::from_decoder(decoder).map_err(damaged)?
    };
    image.apply_orientation(orientation);
    Ok(image)
}

fn on_white(rgba: &[u8]) -> Vec<u8> {
    let lay = |&[r, g, b, a]: &[u8; 4]| if a == 255 { [r, g, b] } else { blend([255; 3], [r, g, b], a) };
    rgba.as_chunks().0.iter().map(lay).collect::<Vec<_>>().into_flattened()
}
