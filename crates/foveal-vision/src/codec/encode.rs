//! Writing PNG and JPEG.

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use png::{BitDepth, ColorType, DeflateCompression, Encoder, Filter};

use super::{PictureError, unwritable};
use crate::picture::Picture;

impl Picture {
    /// Writes a PNG, favouring speed over size.
    pub fn to_png(&self) -> Result<Vec<u8>, PictureError> {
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

    /// Writes a JPEG. `quality` is held to 1..=100. The format allows no side over 65,535 pixels.
    pub fn to_jpeg(&self, quality: u8) -> Result<Vec<u8>, PictureError> {
        let mut bytes = Vec::new();
        JpegEncoder::new_with_quality(&mut bytes, quality.clamp(1, 100))
            .encode(self.bytes(), self.width(), self.height(), ExtendedColorType::Rgb8)
            .map_err(unwritable)?;
        Ok(bytes)
    }
}
