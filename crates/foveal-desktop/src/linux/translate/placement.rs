//! Which native window a toolkit's window or popup is, and so where on the screen its elements are.

use foveal_core::geometry::Rect;

use crate::linux::atspi::vocabulary::Toolkit;
use crate::screen::{Handle, NativeWindow};

/// Toolkits measure in their own units, which on a dense screen are this many of the pointer's.
const SCALES: [f64; 7] = [1.0, 2.0, 1.5, 1.25, 1.75, 2.5, 3.0];
/// The most that a popup's window may add around its content, for shadows and margins.
const WIDEST_MARGIN: f64 = 48.0;
const SWING_BORDERS: f64 = 12.0;

/// From a toolkit's units to the screen's.
#[derive(Debug, Clone, Copy)]
pub struct Placement {
    pub host: Option<Handle>,
    pub is_sure: bool,
    pub scale: f64,
    dx: f64,
    dy: f64,
}

impl Placement {
    pub const UNKNOWN: Self = Self { host: None, is_sure: false, scale: 1.0, dx: 0.0, dy: 0.0 };

    pub fn apply(&self, extents: Rect) -> Rect {
        extents.scaled(self.scale).moved(self.dx, self.dy)
    }

    pub fn sure_if(self, is_sure: bool) -> Self {
        Self { is_sure, ..self }
    }

    /// Moves the placement by a distance in the toolkit's units.
    pub fn shifted(self, dx: f64, dy: f64) -> Self {
        Self { dx: self.dx + dx * self.scale, dy: self.dy + dy * self.scale, ..self }
    }

    /// Puts the middle of `extents` on the middle of `on`.
    fn centring(host: Handle, scale: f64, extents: Rect, on: Rect) -> Self {
        let (from, to) = (extents.scaled(scale).center(), on.center());
        Self {
            host: Some(host),
            is_sure: true,
            scale,
            dx: (to.x - from.x).floor(),
            dy: (to.y - from.y).floor(),
        }
    }

    /// `content` is the box around the window's children: on Wayland, the window without its shadow.
    pub fn of_window(extents: Rect, content: Rect, native: &NativeWindow, toolkit: Toolkit) -> (Self, f64) {
        let client = native.canvas.intersection(&native.bounds).unwrap_or(native.canvas);
        // Java may miss a move of its window.
        let knows_its_place = native.knows_its_place && !matches!(toolkit, Toolkit::Gtk4 | Toolkit::Java);
        let mut best = (Self::UNKNOWN, f64::INFINITY);
        for scale in SCALES {
            let scaled = extents.scaled(scale);
            let candidate = if knows_its_place {
                let misfit = [native.bounds, native.canvas, client].map(|it| distance(scaled, it));
                let placement = Self { host: Some(native.handle), is_sure: true, scale, dx: 0.0, dy: 0.0 };
                (placement, misfit.into_iter().fold(f64::INFINITY, f64::min))
            } else {
                let [whole, inner] = [extents, content].map(|it| size_gap(it.scaled(scale), client));
                let fitting = if whole <= inner { extents } else { content };
                (Self::centring(native.handle, scale, fitting, client), whole.min(inner))
            };
            // Borders make for some misfit at the true scale too.
            if candidate.1 + WIDEST_MARGIN < best.1 {
                best = candidate;
            }
        }
        best
    }

    /// Places a popup of this window, and returns the misfit. `None` if `native` cannot be the popup's window.
    pub fn of_popup(&self, extents: Rect, native: &NativeWindow, toolkit: Toolkit) -> Option<(Self, f64)> {
        let (shown, canvas) = (self.apply(extents), native.canvas);
        // Swing does not tell that it has turned a menu away from the screen's edge.
        if toolkit == Toolkit::Java && size_gap(shown, canvas) <= SWING_BORDERS {
            return Some((
                Self::centring(native.handle, self.scale, extents, canvas),
                distance(shown, canvas),
            ));
        }
        if toolkit != Toolkit::Gtk4 {
            let shared = shown.intersection(&canvas)?;
            let is_it = shared.share_of(&shown).max(shared.share_of(&canvas)) > 0.8;
            return is_it.then(|| {
                (Self { host: Some(native.handle), is_sure: true, ..*self }, distance(shown, canvas))
            });
        }
        // GTK 4 reports a popover at its anchor, and its window has the popover's margin at the top.
        let misfit = size_gap(shown, canvas);
        let on = Rect::new(canvas.x, canvas.bottom() - shown.height, canvas.width, shown.height);
        (misfit <= WIDEST_MARGIN).then(|| (Self::centring(native.handle, self.scale, extents, on), misfit))
    }
}

fn size_gap(a: Rect, b: Rect) -> f64 {
    (a.width - b.width).abs() + (a.height - b.height).abs()
}

fn distance(a: Rect, b: Rect) -> f64 {
    (a.x - b.x).abs() + (a.y - b.y).abs() + size_gap(a, b)
}

/// Whether something with these extents takes up that whole window, at some scale.
pub fn fills(extents: Rect, canvas: Rect) -> bool {
    SCALES.iter().any(|&scale| distance(extents.scaled(scale), canvas) <= 4.0 * scale)
}
