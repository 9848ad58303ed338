//! Shows where the pointer has acted: a glow that a small model cannot miss, and a marker on the very spot.

mod blobs;
mod markers;

use foveal_core::geometry::Point;

pub use blobs::draw_heat;
pub use markers::draw_markers;

/// A pointer action that was carried out. Its points may lie outside the picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PointerAction {
    Click(Point),
    DoubleClick(Point),
    RightClick(Point),
    /// From the first point to the second.
    Drag(Point, Point),
}

impl PointerAction {
    /// Returns the same action with each of its points moved.
    #[must_use]
    pub fn map(self, place: impl Fn(Point) -> Point) -> Self {
        match self {
            Self::Click(at) => Self::Click(place(at)),
            Self::DoubleClick(at) => Self::DoubleClick(place(at)),
            Self::RightClick(at) => Self::RightClick(place(at)),
            Self::Drag(from, to) => Self::Drag(place(from), place(to)),
        }
    }
}

/// The unit step from `from` towards `to`, and the distance, unless they are the same or not finite.
fn heading(from: Point, to: Point) -> Option<(Point, f64)> {
    let (x, y) = (to.x - from.x, to.y - from.y);
    let length = x.hypot(y);
    length.is_normal().then(|| (Point { x: x / length, y: y / length }, length))
}
