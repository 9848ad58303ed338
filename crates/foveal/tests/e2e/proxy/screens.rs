//! Requests with a plain grey screen in them, and where the heat is on one.

use std::io::Cursor;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::{DynamicImage, ImageFormat, Rgb, RgbImage};
use serde_json::{Value, json};

pub const NONE: [[u32; 2]; 0] = [];

pub fn screen(width: u32, height: u32, format: ImageFormat) -> String {
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(RgbImage::from_pixel(width, height, Rgb([90; 3])))
        .write_to(&mut bytes, format)
        .unwrap();
    format!("data:{};base64,{}", format.to_mime_type(), BASE64_STANDARD.encode(bytes.into_inner()))
}

pub fn png() -> String {
    screen(200, 120, ImageFormat::Png)
}

pub fn showing(text: &str, url: &str) -> Value {
    let content = json!([{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": url}}]);
    json!({"model": "some-model", "messages": [{"role": "user", "content": content}]})
}

pub fn asking(text: &str) -> Value {
    showing(text, &png())
}

/// The last picture in a body.
pub fn file_in(body: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(body);
    let data = text.rsplit_once(";base64,").unwrap().1.split('"').next().unwrap();
    BASE64_STANDARD.decode(data).unwrap()
}

pub fn picture_in(body: &[u8]) -> RgbImage {
    image::load_from_memory(&file_in(body)).unwrap().into_rgb8()
}

pub fn heat_in(body: &[u8]) -> Vec<[u32; 2]> {
    heat_on(&picture_in(body))
}

/// The points of a grid, in thousandths, that have both a glow around them and a marker on them.
pub fn heat_on(picture: &RgbImage) -> Vec<[u32; 2]> {
    let grid = [250, 500, 750];
    let is_hot = |&[x, y]: &[u32; 2]| {
        let (x, y) = (x * picture.width() / 1000, y * picture.height() / 1000);
        let is_glow =
            |step| matches!(picture[(x + step, y + step)].0, [red, _, blue] if red > blue.saturating_add(60));
        picture[(x, y)].0.iter().all(|level| *level > 180) && (4..11).any(is_glow)
    };
    grid.iter().flat_map(|x| grid.map(|y| [*x, y])).filter(is_hot).collect()
}
