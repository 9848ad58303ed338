//! The remote screen's pixels, as the server's updates leave them.

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Rect;
use foveal_vision::Picture;

/// A change that is no wider is a caret's blinking.
const WIDEST_CARET: usize = 3;

#[derive(Default)]
pub struct Framebuffer {
    width: usize,
    pixels: Vec<[u8; 3]>,
    /// How many pixels have arrived since it got its size.
    received: usize,
    /// How many updates have changed more than a caret.
    pub drawings: u64,
    /// Why the connection has ended, if it has.
    pub end: Option<String>,
}

impl Framebuffer {
    fn height(&self) -> usize {
        self.pixels.len() / self.width.max(1)
    }

    pub fn bounds(&self) -> Rect {
        Rect::new(0.0, 0.0, self.width as f64, self.height() as f64)
    }

    pub fn is_whole(&self) -> bool {
        self.received >= self.pixels.len().max(1)
    }

    pub fn picture(&self) -> Result<Picture> {
        let picture =
            Picture::from_pixels(self.width as u32, self.height() as u32, self.pixels.iter().copied());
        picture.ok_or_else(|| {
            Error::new(Code::Unavailable, "the remote screen has no size").hint("`open` it again")
        })
    }

    pub fn resize(&mut self, width: usize, height: usize) {
        if (width, height) != (self.width, self.height()) {
            *self = Self {
                width,
                pixels: vec![[0; 3]; width * height],
                drawings: self.drawings + 1,
                ..Self::default()
            };
        }
    }

    fn row(&mut self, area: vnc::Rect, y: usize) -> Option<&mut [[u8; 3]]> {
        let start = (usize::from(area.y) + y) * self.width;
        self.pixels
            .get_mut(start..start + self.width)?
            .get_mut(area.x.into()..usize::from(area.x) + usize::from(area.width))
    }

    /// The pixels come row by row. What lies outside the screen is dropped.
    pub fn draw(&mut self, area: vnc::Rect, mut pixels: impl Iterator<Item = [u8; 3]>) {
        let (mut leftmost, mut rightmost) = (usize::MAX, 0);
        for y in 0..area.height.into() {
            for ((x, old), new) in self.row(area, y).into_iter().flatten().enumerate().zip(&mut pixels) {
                if std::mem::replace(old, new) != new {
                    (leftmost, rightmost) = (leftmost.min(x), rightmost.max(x));
                }
            }
        }
        self.received += usize::from(area.width) * usize::from(area.height);
        self.drawings += u64::from(rightmost.saturating_sub(leftmost) >= WIDEST_CARET);
    }

    pub fn copy(&mut self, to: vnc::Rect, from: vnc::Rect) {
        let mut pixels = Vec::new();
        (0..from.height.into()).for_each(|y| pixels.extend_from_slice(self.row(from, y).unwrap_or_default()));
        self.draw(to, pixels.into_iter());
    }
}
