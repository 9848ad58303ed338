//! The sizes of a mark's parts, in picture pixels.

#[derive(Clone, Copy)]
pub(super) struct Metrics {
    pub scale: f32,
    /// The thickness of outlines and leaders.
    pub stroke: i32,
}

impl Metrics {
    /// Marks do not shrink with a reduced picture, because smaller digits cannot be read.
    pub fn new(scale: f64) -> Self {
        let scale = if scale.is_nan() { 1.0 } else { scale.clamp(1.0, 8.0) as f32 };
        Self { scale, stroke: scale.round() as i32 }
    }

    /// A length in CSS pixels as picture pixels.
    pub fn px(self, css: i32) -> i32 {
        (css as f32 * self.scale + 0.5) as i32
    }
}
