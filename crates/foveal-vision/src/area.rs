//! Rectangles of whole pixels.

use foveal_core::geometry::{Point, Rect};

/// `right` and `bottom` are exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Area {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Area {
    pub fn new(left: i32, top: i32, width: i32, height: i32) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    /// The pixels of `canvas` that `rect` shows on, if any.
    pub fn visible(rect: &Rect, canvas: Area) -> Option<Self> {
        if rect.right().is_nan() || rect.bottom().is_nan() {
            return None;
        }
        let shown = rect.intersection(&canvas.into())?;
        // Rounding, as browsers do, keeps boxes that touch from overlapping.
        let left = (shown.x.round() as i32).min(canvas.right - 1);
        let top = (shown.y.round() as i32).min(canvas.bottom - 1);
        let right = (shown.right().round() as i32).max(left + 1);
        let bottom = (shown.bottom().round() as i32).max(top + 1);
        Some(Self { left, top, right, bottom })
    }

    /// Like `visible`, but with every pixel that `rect` so much as touches.
    pub fn touched(rect: &Rect, canvas: Area) -> Option<Self> {
        if rect.is_empty() { None } else { Self::visible(&rect.snapped_out(), canvas) }
    }

    /// The pixels of `canvas` in the square that reaches `radius` from `centre`, if any.
    pub fn around(centre: Point, radius: f64, canvas: Area) -> Option<Self> {
        Self::touched(&Rect::new(centre.x, centre.y, 0.0, 0.0).padded(radius), canvas)
    }

    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn is_empty(self) -> bool {
        self.width() <= 0 || self.height() <= 0
    }

    pub fn pixels(self) -> i64 {
        i64::from(self.width().max(0)) * i64::from(self.height().max(0))
    }

    pub fn padded(self, by: i32) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    pub fn moved(self, dx: i32, dy: i32) -> Self {
        Self::new(self.left + dx, self.top + dy, self.width(), self.height())
    }

    /// The part inside `other`, which may be empty.
    pub fn within(self, other: Area) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn union(self, other: Area) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn encloses(self, other: Area) -> bool {
        other.within(self) == other
    }

    /// The steps across and down between the nearest edges; 0 when they touch or overlap.
    pub fn gap_to(self, other: Area) -> i32 {
        let shared = self.within(other);
        (-shared.width()).max(0) + (-shared.height()).max(0)
    }

    /// The top, bottom, left and right strips just inside the edge.
    pub fn sides(self, thickness: i32) -> [Area; 4] {
        [
            Self { bottom: self.top + thickness, ..self },
            Self { top: self.bottom - thickness, ..self },
            Self { right: self.left + thickness, ..self },
            Self { left: self.right - thickness, ..self },
        ]
    }
}

impl From<Area> for Rect {
    fn from(area: Area) -> Rect {
        Rect::new(area.left.into(), area.top.into(), area.width().into(), area.height().into())
    }
}
