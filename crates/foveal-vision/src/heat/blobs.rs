//! The glow: radial gradients that add up on a layer of their own, as a canvas's `lighter` adds them.

use std::sync::LazyLock;

use foveal_core::geometry::{Point, Rect};

use super::{PointerAction, heading};
use crate::area::Area;
use crate::picture::Picture;

/// The glow's radius, as a fraction of the picture's shorter side.
const RADIUS: f64 = 0.22;
/// The size and spacing of the blobs along a drag, in radii.
const TRAIL_RADIUS: f64 = 0.75;
const TRAIL_SPACING: f64 = 0.4;
/// Offset, green and alpha. Red is 255 and blue is 0 throughout.
const STOPS: [[f64; 3]; 4] = [[0.0, 40.0, 0.88], [0.25, 80.0, 0.70], [0.55, 120.0, 0.35], [1.0, 120.0, 0.0]];
const STEPS: usize = 1023;

/// Green, premultiplied, and alpha, which is also the premultiplied red.
type Glow = [u8; 2];

/// The gradient from the centre to the rim. Like a canvas, it interpolates and then premultiplies.
static GRADIENT: LazyLock<[Glow; STEPS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        let offset = step as f64 / STEPS as f64;
        let next = STOPS.partition_point(|stop| stop[0] < offset).max(1);
        let (inner, outer) = (STOPS[next - 1], STOPS[next]);
        let share = (offset - inner[0]) / (outer[0] - inner[0]);
        let [green, alpha] = [1, 2].map(|i| inner[i] + (outer[i] - inner[i]) * share);
        [green * alpha, 255.0 * alpha].map(|level| level.round() as u8)
    })
});

/// Lays the glow of `actions` over the picture, except on the pixels that `excluded` touches.
pub fn draw_heat(picture: &mut Picture, actions: &[PointerAction], excluded: &[Rect]) {
    if actions.is_empty() {
        return;
    }
    let canvas = picture.area();
    let radius = RADIUS * f64::from(canvas.width().min(canvas.height()));
    let mut layer = Layer { canvas, glow: vec![[0; 2]; canvas.pixels() as usize] };
    for &action in actions {
        match action {
            PointerAction::Click(at) | PointerAction::DoubleClick(at) | PointerAction::RightClick(at) => {
                layer.add(at, radius)
            }
            PointerAction::Drag(from, to) => {
                layer.add(from, radius);
                layer.add(to, radius);
                for at in trail(from, to, radius, canvas.into()) {
                    layer.add(at, TRAIL_RADIUS * radius);
                }
            }
        }
    }
    for area in excluded.iter().filter_map(|rect| Area::touched(rect, canvas)) {
        layer.rows(area).for_each(|(_, row)| row.fill([0; 2]));
    }
    layer.lay_over(picture);
}

/// The centres between a drag's ends. Only those near `canvas` are visited, however long the drag is.
fn trail(from: Point, to: Point, radius: f64, canvas: Rect) -> Vec<Point> {
    let Some((step, length)) = heading(from, to) else { return Vec::new() };
    let spacing = TRAIL_SPACING * radius;
    let reach = canvas.width.hypot(canvas.height) / 2.0 + radius;
    let nearest = (canvas.center().x - from.x) * step.x + (canvas.center().y - from.y) * step.y;
    let first = ((nearest - reach) / spacing).ceil().max(1.0);
    (0..=(2.0 * reach / spacing) as u64)
        .map(|n| (first + n as f64) * spacing)
        .take_while(|&distance| distance < length)
        .map(|distance| Point { x: from.x + step.x * distance, y: from.y + step.y * distance })
        .collect()
}

/// Adding 2^23 leaves a float's whole part in its low bits. A cast would check its range, one at a time.
fn nearest_step(distance: f32) -> u32 {
    const SHIFT: f32 = (1 << 23) as f32;
    (distance.min(STEPS as f32) + SHIFT).to_bits() - SHIFT.to_bits()
}

struct Layer {
    canvas: Area,
    glow: Vec<Glow>,
}

impl Layer {
    fn add(&mut self, centre: Point, radius: f64) {
        let Some(area) = Area::around(centre, radius, self.canvas) else { return };
        let gradient = &*GRADIENT;
        let squared = |pixel: i32, centre: f64| {
            ((f64::from(pixel) + 0.5 - centre) * STEPS as f64 / radius).powi(2) as f32
        };
        let across: Vec<_> = (area.left..area.right).map(|x| squared(x, centre.x)).collect();
        let (mut steps, mut blob) = (vec![0; across.len()], vec![[0; 2]; across.len()]);
        for (y, row) in self.rows(area) {
            // Three loops, so that the first and last vectorise although the look-up cannot.
            let down = squared(y, centre.y);
            for (step, across) in steps.iter_mut().zip(&across) {
                *step = nearest_step((across + down).sqrt());
            }
            for (glow, &step) in blob.iter_mut().zip(&steps) {
                *glow = gradient[step as usize % gradient.len()];
            }
            for (sum, level) in row.as_flattened_mut().iter_mut().zip(blob.as_flattened()) {
                *sum = sum.saturating_add(*level);
            }
        }
    }

    fn rows(&mut self, area: Area) -> impl Iterator<Item = (i32, &mut [Glow])> {
        let rows = self.glow.chunks_exact_mut(self.canvas.width() as usize).skip(area.top as usize);
        (area.top..area.bottom).zip(rows.map(move |row| &mut row[area.left as usize..area.right as usize]))
    }

    fn lay_over(&self, picture: &mut Picture) {
        let width = self.canvas.width() as usize;
        picture.paint(self.canvas, |x, y, pixel| {
            let [green, alpha] = self.glow[y as usize * width + x as usize];
            if alpha > 0 {
                let [r, g, b] =
                    pixel.map(|level| ((u16::from(level) * u16::from(255 - alpha) + 127) / 255) as u8);
                *pixel = [r + alpha, g + green, b];
            }
        });
    }
}
