//! Reading and writing PNG.

use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, DeflateCompression, Encoder, Filter, Transformations};

use crate::picture::{Picture, blend};

/// A header can claim any size, so it is checked before memory is set aside.
const MAX_PIXELS: u64 = 1 << 28;

#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    #[error("the picture is not a readable PNG: {0}")]
    Decode(String),
    #[error("the picture is too large: {width}x{height} is more than {MAX_PIXELS} pixels")]
    TooLarge { width: u32, height: u32 },
    #[error("the picture could not be written as PNG: {0}")]
    Encode(String),
}

/// The width and height of a PNG, from its header alone.
pub fn dimensions(bytes: &[u8]) -> Result<(u32, u32), PictureError> {
    Ok(Decoder::new(Cursor::new(bytes)).read_header_info().map_err(unreadable)?.size())
}

impl Picture {
    /// Reads a PNG. Whatever is transparent is laid on white, as a browser shows it.
    pub fn decode(bytes: &[u8]) -> Result<Picture, PictureError> {
        let mut decoder = Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(Transformations::normalize_to_color8());
        let (width, height) = decoder.read_header_info().map_err(unreadable)?.size();
        let too_large = PictureError::TooLarge { width, height };
        if u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(too_large);
        }
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let mut samples = vec![0; reader.output_buffer_size().ok_or(too_large)?];
        let frame = reader.next_frame(&mut samples).map_err(unreadable)?;
        samples.truncate(frame.buffer_size());
        Ok(Picture::from_rgb(frame.width, frame.height, into_rgb(samples, frame.color_type)))
    }

    /// Writes a PNG, favouring speed over size.
    pub fn to_png(&self) -> Result<Vec<u8>, PictureError> {
        let unwritable = |error: png::EncodingError| PictureError::Encode(error.to_string());
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes, self.width(), self.height());
        encoder.set_color(ColorType::Rgb);
        encoder.set_depth(BitDepth::Eight);
        // Text repeats, so even the lightest real deflate halves what `Compression::Fast` makes of a page.
        encoder.set_deflate_compression(DeflateCompression::Level(1));
        encoder.set_filter(Filter::Sub);
        let mut writer = encoder.write_header().map_err(unwritable)?;
        writer.write_image_data(self.bytes()).map_err(unwritable)?;
        writer.finish().map_err(unwritable)?;
        Ok(bytes)
    }
}

fn unreadable(error: png::DecodingError) -> PictureError {
    PictureError::Decode(error.to_string())
}

fn into_rgb(samples: Vec<u8>, layout: ColorType) -> Vec<u8> {
    let on_white = |colour, opacity| if opacity == 255 { colour } else { blend([255; 3], colour, opacity) };
    let pixels: Vec<_> = match layout {
        // The decoder has already expanded a palette.
        ColorType::Rgb | ColorType::Indexed => return samples,
        ColorType::Rgba => samples.as_chunks().0.iter().map(|&[r, g, b, a]| on_white([r, g, b], a)).collect(),
        ColorType::Grayscale => samples.iter().map(|&grey| [grey; 3]).collect(),
        ColorType::GrayscaleAlpha => {
            samples.as_chunks().0.iter().map(|&[grey, a]| on_white([grey; 3], a)).collect()
        }
    };
    pixels.into_flattened()
}
