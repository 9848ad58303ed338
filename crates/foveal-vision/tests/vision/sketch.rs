//! Synthetic pages, and a way to read a picture's pixels back.

use std::io::Cursor;

use ab_glyph::{Font, FontRef, ScaleFont, point};
use foveal_core::geometry::Rect;
use foveal_vision::Picture;
use png::{ColorType, Decoder, Encoder};

pub const WHITE: [u8; 3] = [255; 3];
pub const BLACK: [u8; 3] = [0; 3];

/// A white page of 203x121, which is no whole number of tiles, with what `draw` puts on it.
pub fn drawn(draw: impl FnOnce(&mut Sketch)) -> Picture {
    let mut page = Sketch::new(203, 121, WHITE);
    draw(&mut page);
    page.picture()
}

pub fn encode(width: u32, height: u32, layout: ColorType, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width, height);
    encoder.set_color(layout);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

#[derive(Clone)]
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

    /// Writes real, anti-aliased text in a 12 px font, from the start of its baseline.
    pub fn text(&mut self, text: &str, (mut left, baseline): (f32, f32), colour: [u8; 3]) {
        let font = FontRef::try_from_slice(dejavu::sans::regular()).unwrap();
        let font = font.as_scaled(12.0 * font.height_unscaled() / font.units_per_em().unwrap());
        for mut glyph in text.chars().map(|letter| font.scaled_glyph(letter)) {
            glyph.position = point(left, baseline);
            left += font.h_advance(glyph.id);
            if let Some(outline) = font.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, share| {
                    self.mix(corner.x as u32 + x, corner.y as u32 + y, colour, share.into())
                });
            }
        }
    }

    /// Fills a rectangle, covering in part the pixels that its edges cross.
    pub fn fill(&mut self, rect: Rect, colour: [u8; 3]) {
        self.shade(rect, colour, |x, y| rect.share_of(&Rect::new(x, y, 1.0, 1.0)));
    }

    /// Fills a circle, with `samples` by `samples` points for each pixel: 1 gives a hard edge.
    pub fn disc(&mut self, (cx, cy): (f64, f64), radius: f64, samples: u32, colour: [u8; 3]) {
        let offset = |n: u32| (f64::from(n) + 0.5) / f64::from(samples);
        self.shade(Rect::new(cx, cy, 0.0, 0.0).padded(radius), colour, |x, y| {
            let inside =
                |n: &u32| (x + offset(n % samples) - cx).hypot(y + offset(n / samples) - cy) < radius;
            (0..samples * samples).filter(inside).count() as f64 / f64::from(samples * samples)
        });
    }

    fn shade(&mut self, bounds: Rect, colour: [u8; 3], coverage: impl Fn(f64, f64) -> f64) {
        let [left, top, width, height] = bounds.snapped_out().rounded().map(|side| side as u32);
        for (x, y) in (top..top + height).flat_map(|y| (left..left + width).map(move |x| (x, y))) {
            self.mix(x, y, colour, coverage(x.into(), y.into()));
        }
    }

    fn mix(&mut self, x: u32, y: u32, colour: [u8; 3], share: f64) {
        let share = share.min(1.0);
        for (level, over) in self.pixels[(y * self.width + x) as usize].iter_mut().zip(colour) {
            *level = (f64::from(*level) * (1.0 - share) + f64::from(over) * share).round() as u8;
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
