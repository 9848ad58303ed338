//! Extracts a request's newest picture, and puts it back into the body with heat on it.

use std::ops::Range;

use axum::body::Bytes;
use base64::prelude::{BASE64_STANDARD, Engine};
use foveal_core::geometry::Size;
use foveal_core::image_format::ImageFormat;
use foveal_vision::{Picture, draw_heat, draw_markers, upright_size};
use foveal_web::data_url;

use super::heat::Gesture;

const JPEG_QUALITY: u8 = 90;

pub struct RequestPicture {
    /// The file, as the upstream gets it.
    pub bytes: Vec<u8>,
    pub size: Size,
    /// The proxy encoded it, so it is a valid PNG.
    is_own_png: bool,
    span: Range<usize>,
    /// Some local servers take base64 with no `data:` before it.
    is_bare: bool,
}

pub fn passed_through(why: impl std::fmt::Display) -> String {
    format!("The picture went to the upstream as it was, with no heat, and is not in the record: {why}.")
}

impl RequestPicture {
    /// Reads the picture at `span` without decoding its pixels. An error says why it cannot be used.
    pub fn at(span: Range<usize>, body: &[u8]) -> Result<Self, String> {
        let url: String = serde_json::from_slice(&body[span.clone()]).map_err(|_| "its URL is not text")?;
        let payload = data_url::payload(&url);
        let is_bare = payload.is_none();
        if is_bare && url.contains(':') {
            return Err("it is a link, and the proxy fetches none".into());
        }
        let bytes = data_url::decode(payload.unwrap_or(&url))
            .ok_or("it cannot be decoded, since it is not base64")?;
        let size = upright_size(&bytes).map_err(undecodable)?;
        Ok(Self { bytes, size, is_own_png: false, span, is_bare })
    }

    /// Returns the body with the new picture in it.
    pub fn add_heat(&mut self, heat: &[Gesture], body: &[u8]) -> Result<Bytes, String> {
        let mut picture = Picture::decode(&self.bytes).map_err(undecodable)?;
        let actions: Vec<_> = heat.iter().map(|it| it.on(picture.size())).collect();
        draw_heat(&mut picture, &actions, &[]);
        draw_markers(&mut picture, &actions);
        let format = ImageFormat::of(&self.bytes).unwrap_or(ImageFormat::Png);
        let bytes = match format {
            ImageFormat::Png => picture.to_png(),
            ImageFormat::Jpeg => picture.to_jpeg(JPEG_QUALITY),
        };
        (self.bytes, self.is_own_png) =
            (bytes.map_err(|error| error.to_string())?, format == ImageFormat::Png);
        let prefix =
            if self.is_bare { String::new() } else { format!("data:{};base64,", format.media_type()) };
        let (before, after) = (&body[..=self.span.start], &body[self.span.end - 1..]);
        Ok([before, prefix.as_bytes(), BASE64_STANDARD.encode(&self.bytes).as_bytes(), after].concat().into())
    }

    pub fn into_png(self) -> Result<Vec<u8>, String> {
        if self.is_own_png {
            return Ok(self.bytes);
        }
        let picture = Picture::decode(&self.bytes).map_err(undecodable)?;
        if ImageFormat::of(&self.bytes) == Some(ImageFormat::Png) {
            Ok(self.bytes)
        } else {
            picture.to_png().map_err(undecodable)
        }
    }
}

fn undecodable(error: impl std::fmt::Display) -> String {
    format!("it cannot be decoded ({error})")
}
