//! Outputs' buffers, however they are packed and turned, as one upright picture.

use foveal_core::geometry::Rect;
use foveal_vision::Picture;
use wayland_client::protocol::wl_output::Transform;
use wayland_client::protocol::wl_shm::Format;

use super::outputs::is_sideways;

/// Where red, green and blue are in a pixel.
#[derive(Clone, Copy)]
pub enum PixelFormat {
    Bytes {
        size: usize,
        at: [usize; 3],
    },
    /// The shifts that bring each one's top eight bits to the bottom of a little-endian word.
    TenBits([u32; 3]),
    Rgb565,
}

impl PixelFormat {
    pub fn of(format: Format) -> Option<Self> {
        Some(match format {
            Format::Xrgb8888 | Format::Argb8888 => Self::Bytes { size: 4, at: [2, 1, 0] },
            Format::Xbgr8888 | Format::Abgr8888 => Self::Bytes { size: 4, at: [0, 1, 2] },
            Format::Rgbx8888 | Format::Rgba8888 => Self::Bytes { size: 4, at: [3, 2, 1] },
            Format::Bgrx8888 | Format::Bgra8888 => Self::Bytes { size: 4, at: [1, 2, 3] },
            Format::Rgb888 => Self::Bytes { size: 3, at: [2, 1, 0] },
            Format::Bgr888 => Self::Bytes { size: 3, at: [0, 1, 2] },
            Format::Xrgb2101010 | Format::Argb2101010 => Self::TenBits([22, 12, 2]),
            Format::Xbgr2101010 | Format::Abgr2101010 => Self::TenBits([2, 12, 22]),
            Format::Rgb565 => Self::Rgb565,
            _ => return None,
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::Bytes { size, .. } => size,
            Self::TenBits(_) => 4,
            Self::Rgb565 => 2,
        }
    }

    fn colour(self, bytes: &[u8], from: usize) -> [u8; 3] {
        match self {
            Self::Bytes { at: [r, g, b], .. } => [bytes[from + r], bytes[from + g], bytes[from + b]],
            Self::TenBits(shifts) => {
                let word = u32::from_le_bytes([0, 1, 2, 3].map(|at| bytes[from + at]));
                shifts.map(|shift| (word >> shift) as u8)
            }
            Self::Rgb565 => {
                let word = u16::from_le_bytes([bytes[from], bytes[from + 1]]);
                [(11, 31), (5, 63), (0, 31)].map(|(shift, most)| ((word >> shift & most) * 255 / most) as u8)
            }
        }
    }
}

/// One output's buffer, and its place in the layout.
pub struct OutputBuffer {
    pub bytes: Vec<u8>,
    pub pixel_format: PixelFormat,
    pub width: usize,
    pub height: usize,
    pub stride: usize,
    pub y_inverted: bool,
    pub rect: Rect,
    pub scale: f64,
    pub transform: Transform,
}

/// One of a buffer's two directions.
struct Axis {
    pixels: usize,
    step: usize,
    backwards: bool,
}

impl OutputBuffer {
    /// The buffer's directions that run rightwards and downwards on the screen.
    fn axes(&self) -> (Axis, Axis) {
        use Transform as T;
        let x_backwards = matches!(self.transform, T::_180 | T::_270 | T::Flipped | T::Flipped270);
        let y_backwards = matches!(self.transform, T::_90 | T::_180 | T::Flipped180 | T::Flipped270);
        let x = Axis { pixels: self.width, step: self.pixel_format.size(), backwards: x_backwards };
        let y = Axis { pixels: self.height, step: self.stride, backwards: y_backwards != self.y_inverted };
        if is_sideways(self.transform) { (y, x) } else { (x, y) }
    }

    /// For each of `count` picture pixels that lies on the output, its index and its offset in the buffer.
    /// The picture starts `start` units into the output's `length`.
    fn samples(&self, axis: &Axis, start: f64, length: f64, count: usize, scale: f64) -> Vec<(usize, usize)> {
        let sample = |index: usize| {
            let units = start + (index as f64 + 0.5) / scale;
            let pixel = ((units * self.scale) as usize).min(axis.pixels - 1);
            let pixel = if axis.backwards { axis.pixels - 1 - pixel } else { pixel };
            (0.0..length).contains(&units).then_some((index, pixel * axis.step))
        };
        (0..count).filter_map(sample).collect()
    }
}

/// What lies between the outputs is black.
pub fn stitch(buffers: &[OutputBuffer], region: Rect, scale: f64) -> Option<Picture> {
    let [width, height] = [region.width, region.height].map(|side| (side * scale).round() as usize);
    let mut picture = vec![[0; 3]; width * height];
    for buffer in buffers {
        let (across, down) = buffer.axes();
        let columns = buffer.samples(&across, region.x - buffer.rect.x, buffer.rect.width, width, scale);
        for (y, row_at) in buffer.samples(&down, region.y - buffer.rect.y, buffer.rect.height, height, scale)
        {
            let row = &mut picture[y * width..];
            for &(x, column_at) in &columns {
                row[x] = buffer.pixel_format.colour(&buffer.bytes, row_at + column_at);
            }
        }
    }
    Picture::from_pixels(width as u32, height as u32, picture.into_iter())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_gives_the_same_colour() {
        let packed: [(Format, &[u8]); 9] = [
            (Format::Xrgb8888, &[0, 0x55, 0xff, 9]),
            (Format::Abgr8888, &[0xff, 0x55, 0, 9]),
            (Format::Rgbx8888, &[9, 0, 0x55, 0xff]),
            (Format::Bgra8888, &[9, 0xff, 0x55, 0]),
            (Format::Rgb888, &[0, 0x55, 0xff]),
            (Format::Bgr888, &[0xff, 0x55, 0]),
            (Format::Xrgb2101010, &(0x3ff_u32 << 20 | 0x155 << 10).to_le_bytes()),
            (Format::Xbgr2101010, &(0x3ff_u32 | 0x155 << 10).to_le_bytes()),
            (Format::Rgb565, &(31_u16 << 11 | 21 << 5).to_le_bytes()),
        ];
        for (format, bytes) in packed {
            let pixel_format = PixelFormat::of(format).unwrap();
            assert_eq!(
                (pixel_format.size(), pixel_format.colour(bytes, 0)),
                (bytes.len(), [0xff, 0x55, 0]),
                "{format:?}"
            );
        }
    }

    #[test]
    fn an_inverted_buffer_with_padded_rows_is_put_upright() {
        let rect = Rect::new(0.0, 0.0, 1.0, 2.0);
        let buffer = OutputBuffer {
            bytes: vec![1, 1, 1, 9, 2, 2, 2, 9],
            pixel_format: PixelFormat::of(Format::Bgr888).unwrap(),
            width: 1,
            height: 2,
            stride: 4,
            y_inverted: true,
            rect,
            scale: 1.0,
            transform: Transform::Normal,
        };
        let picture = stitch(&[buffer], rect, 1.0).unwrap();
        assert_eq!([picture.pixel(0, 0), picture.pixel(0, 1)], [Some([2; 3]), Some([1; 3])]);
    }
}
