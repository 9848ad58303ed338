//! Synthetic pages, and a way to read a picture's pixels back.

use std::io::Cursor;

use foveal_core::geometry::Rect;
use foveal_vision::Picture;
use png::{ColorType, Decoder, Encoder};

pub const WHITE: [u8; 3] = [255; 3];
pub const BLACK: [u8; 3] = [0; 3];

pub fn encode(width: u32, height: u32, layout: ColorType, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width, height);
    encoder.set_color(layout);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

pub struct Sketch {
    width: u32,
    height: u32,
    pub pixels: Vec<[u8; 3]>,
}

impl Sketch {
    pub fn new(width: u32, height: u32, ground: [u8; 3]) -> Self {
        Self { width, height, pixels: vec![ground; (width * height) as usize] }
    }

    pub fn of(picture: &Picture) -> Self {
        let mut reader = Decoder::new(Cursor::new(picture.to_png().unwrap())).read_info().unwrap();
        let mut sketch = Self::new(picture.width(), picture.height(), BLACK);
        reader.next_frame(sketch.pixels.as_flattened_mut()).unwrap();
        sketch
    }

    /// Fills `line` with letters that look like an H.
    pub fn write(&mut self, line: Rect, colour: [u8; 3]) {
        let [left, top, width, height] = line.rounded();
        for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
            if x % 7 == 0 || x % 7 == 4 || x % 7 < 4 && y == height / 2 {
                self.pixels[((top + y) * i64::from(self.width) + left + x) as usize] = colour;
            }
        }
    }

    pub fn at(&self, x: f64, y: f64) -> [u8; 3] {
        self.pixels[y as usize * self.width as usize + x as usize]
    }

    /// Whether every pixel of this colour is still so in `picture`.
    pub fn survives_in(&self, colour: [u8; 3], picture: &Picture) -> bool {
        self.pixels
            .iter()
            .zip(Self::of(picture).pixels)
            .all(|(&before, after)| before != colour || after == colour)
    }

    pub fn picture(&self) -> Picture {
        Picture::decode(&encode(self.width, self.height, ColorType::Rgb, self.pixels.as_flattened())).unwrap()
    }
}
