//! Converts between a picture's coordinates and the surface's. No other code does this.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::geometry::{Point, Rect, Size};

/// What the numbers of a point mean.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Space {
    /// CSS pixels of the viewport, the unit of `b`
    #[default]
    Surface,
    /// Pixels of the last picture
    Image,
    /// 0 to 1000 across the last picture
    Norm,
}

/// A pixel of a picture, counted from its top left one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ImagePoint {
    pub x: f64,
    pub y: f64,
}

/// A point that runs from 0 at a picture's first pixel to 1000 at its last.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NormPoint {
    pub x: f64,
    pub y: f64,
}

const NORM_MAX: f64 = 1000.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Frame {
    /// The rectangle of the surface that the picture shows.
    pub clip: Rect,
    pub size: Size,
}

impl Frame {
    fn width(&self) -> f64 {
        f64::from(self.size.width)
    }

    fn height(&self) -> f64 {
        f64::from(self.size.height)
    }

    /// Returns the picture's pixels per unit of the surface.
    pub fn scale(&self) -> f64 {
        self.width() / self.clip.width
    }

    /// Returns the surface point at the centre of a pixel.
    pub fn to_surface(&self, point: ImagePoint) -> Result<Point> {
        if !Rect::new(0.0, 0.0, self.width(), self.height()).contains(Point { x: point.x, y: point.y }) {
            return Err(Error::bad_input(
                format!("{},{} is outside the picture, which is {}", point.x, point.y, self.size),
                format!("x runs from 0 to {}, and y from 0 to {}", self.width() - 1.0, self.height() - 1.0),
            ));
        }
        let share = |at: f64, length: f64| (at.min(length - 1.0) + 0.5) / length;
        Ok(Point {
            x: self.clip.x + share(point.x, self.width()) * self.clip.width,
            y: self.clip.y + share(point.y, self.height()) * self.clip.height,
        })
    }

    pub fn to_image(&self, point: NormPoint) -> Result<ImagePoint> {
        if ![point.x, point.y].iter().all(|at| (0.0..=NORM_MAX).contains(at)) {
            let message = format!("{},{} is outside the picture", point.x, point.y);
            return Err(Error::bad_input(message, "with --space norm, x and y run from 0 to 1000"));
        }
        Ok(ImagePoint {
            x: point.x / NORM_MAX * (self.width() - 1.0),
            y: point.y / NORM_MAX * (self.height() - 1.0),
        })
    }

    /// Where a rectangle of the surface lies in the picture.
    pub fn project(&self, rect: Rect) -> Rect {
        let (across, down) = (self.width() / self.clip.width, self.height() / self.clip.height);
        let rect = rect.moved(-self.clip.x, -self.clip.y);
        Rect::new(rect.x * across, rect.y * down, rect.width * across, rect.height * down)
    }

    /// Where a rectangle of the picture lies on the surface.
    pub fn unproject(&self, pixels: Rect) -> Rect {
        let (across, down) = (self.clip.width / self.width(), self.clip.height / self.height());
        Rect::new(pixels.x * across, pixels.y * down, pixels.width * across, pixels.height * down)
            .moved(self.clip.x, self.clip.y)
    }

    /// Returns the pixels that show `region`, as x, y, width and height, and the frame of those pixels.
    pub fn cut(&self, region: Rect) -> Option<([u32; 4], Frame)> {
        let whole = Rect::new(0.0, 0.0, self.width(), self.height());
        // Without the inset, a rounding error would add a row of pixels.
        let pixels = self.project(region).padded(-1e-6).snapped_out().intersection(&whole)?;
        let [x, y, width, height] = <[f64; 4]>::from(pixels).map(|side| side as u32);
        Some(([x, y, width, height], Frame { clip: self.unproject(pixels), size: Size { width, height } }))
    }
}
