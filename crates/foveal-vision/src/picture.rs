//! A picture in memory.

use std::fmt;

use foveal_core::geometry::{Rect, Size};

use crate::area::Area;

pub(crate) type Rgb = [u8; 3];

/// Opaque 8-bit RGB pixels, at least one of them.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    bytes: Vec<u8>,
}

impl Picture {
    pub(crate) fn from_rgb(width: u32, height: u32, bytes: Vec<u8>) -> Self {
        debug_assert_eq!(bytes.len(), width as usize * height as usize * 3);
        Self { width, height, bytes }
    }

    /// Builds a picture from pixels, row by row. Returns `None` if they do not make up that size.
    pub fn from_pixels(width: u32, height: u32, pixels: impl Iterator<Item = [u8; 3]>) -> Option<Self> {
        let count = width as usize * height as usize;
        let mut rgb: Vec<Rgb> = Vec::with_capacity(count);
        rgb.extend(pixels);
        (count > 0 && rgb.len() == count).then(|| Self::from_rgb(width, height, rgb.into_flattened()))
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn height(&self) -> u32 {
        self.height
    }

    pub fn size(&self) -> Size {
        Size { width: self.width, height: self.height }
    }

    /// The colour of a pixel, if it lies in the picture.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[u8; 3]> {
        (x < self.width && y < self.height).then(|| self.at(x as i32, y as i32))
    }

    /// A copy of a region, clamped to the picture. A region with nothing in it gives the nearest pixels.
    pub fn cropped(&self, x: u32, y: u32, width: u32, height: u32) -> Picture {
        let (x, y) = (x.min(self.width - 1), y.min(self.height - 1));
        let (width, height) = (width.clamp(1, self.width - x), height.clamp(1, self.height - y));
        let mut bytes = Vec::with_capacity(width as usize * height as usize * 3);
        for row in self.rows().skip(y as usize).take(height as usize) {
            bytes.extend_from_slice(row[x as usize..][..width as usize].as_flattened());
        }
        Self::from_rgb(width, height, bytes)
    }

    pub fn fill(&mut self, rect: Rect, colour: [u8; 3]) {
        let [x, y, width, height] = rect.rounded().map(|side| side.clamp(-(1 << 28), 1 << 28) as i32);
        self.paint(Area::new(x, y, width, height), |_, _, pixel| *pixel = colour);
    }

    /// Paints `colour` wherever `other`, if it is as large, has it.
    pub fn copy_colour_from(&mut self, other: &Picture, colour: [u8; 3]) {
        if (self.width, self.height) == (other.width, other.height) {
            let pairs = self.bytes.as_chunks_mut().0.iter_mut().zip(other.bytes.as_chunks().0);
            pairs.filter(|(_, theirs)| **theirs == colour).for_each(|(ours, _)| *ours = colour);
        }
    }

    pub fn area(&self) -> Area {
        Area::new(0, 0, self.width as i32, self.height as i32)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[Rgb]> {
        self.bytes.as_chunks().0.chunks_exact(self.width as usize)
    }

    /// The point must lie in the picture.
    #[inline]
    pub fn at(&self, x: i32, y: i32) -> Rgb {
        self.bytes.as_chunks().0[y as usize * self.width as usize + x as usize]
    }

    /// The row must lie in the picture.
    #[inline]
    pub fn row(&self, y: i32) -> &[Rgb] {
        &self.bytes.as_chunks().0[y as usize * self.width as usize..][..self.width as usize]
    }

    /// Visits the pixels of `area` that lie in the picture.
    pub(crate) fn paint(&mut self, area: Area, mut brush: impl FnMut(i32, i32, &mut Rgb)) {
        let area = area.within(self.area());
        if area.is_empty() {
            return;
        }
        let pixels = self.bytes.as_chunks_mut().0;
        for y in area.top..area.bottom {
            let row = &mut pixels[y as usize * self.width as usize..];
            for (x, pixel) in (area.left..area.right).zip(&mut row[area.left as usize..]) {
                brush(x, y, pixel);
            }
        }
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Picture({}x{})", self.width, self.height)
    }
}

/// `over` laid on `under`, with an opacity out of 255.
pub(crate) fn blend(under: Rgb, over: Rgb, opacity: u8) -> Rgb {
    let opacity = u32::from(opacity);
    [0, 1, 2]
        .map(|c| ((u32::from(under[c]) * (255 - opacity) + u32::from(over[c]) * opacity + 127) / 255) as u8)
}
