//! Converts a step's coordinates to positions that can be drawn on a picture of any size.

use foveal_agent::reply::point_flaw;
use foveal_core::geometry::{Point, Size};
use foveal_model::{Coords, VisionProfile};
use foveal_vision::PointerAction;
use serde_json::Value;

/// A pointer action, with points from 0 at a picture's first pixel to 1 at its last.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Gesture(PointerAction);

impl Gesture {
    /// `None` for a step that leaves no heat. `size` is that of the picture that the model was looking at.
    pub fn of(step: &Value, vision: VisionProfile, size: Option<Size>) -> Result<Option<Self>, String> {
        let (click, drag) = (&step["click"], &step["drag"]);
        let pair = |x: &Value, y: &Value| Some([x.as_f64()?, y.as_f64()?]);
        let end = |key: &str| pair(&drag[key][0], &drag[key][1]);
        let action = if let Some(at) = pair(&click["x"], &click["y"]) {
            let at = fraction(at, &click["space"], vision, size)?;
            match (click["double"] == true, click["right"] == true) {
                (_, true) => PointerAction::RightClick(at),
                (true, _) => PointerAction::DoubleClick(at),
                _ => PointerAction::Click(at),
            }
        } else if let Some((from, to)) = end("from").zip(end("to")) {
            let [from, to] = [from, to].map(|at| fraction(at, &drag["space"], vision, size));
            PointerAction::Drag(from?, to?)
        } else {
            return Ok(None);
        };
        Ok(Some(Self(action)))
    }

    pub fn on(self, size: Size) -> PointerAction {
        let along = |fraction: f64, side: u32| fraction * (f64::from(side) - 1.0) + 0.5;
        self.0.map(|at| Point { x: along(at.x, size.width), y: along(at.y, size.height) })
    }
}

/// Converts a point to fractions of the picture. A `space` in the step overrides the model's usual one.
fn fraction(
    [x, y]: [f64; 2],
    space: &Value,
    mut vision: VisionProfile,
    size: Option<Size>,
) -> Result<Point, String> {
    let point = format!("the point ({x}, {y})");
    vision.coords = match space.as_str() {
        Some("norm") => Coords::Norm,
        Some("image") => Coords::Image,
        Some("surface") => return Err(format!("{point} is on the surface, which the proxy does not know")),
        _ => vision.coords,
    };
    let size = match (vision.coords, size) {
        (Coords::Norm, _) => None,
        (_, None) => return Err(format!("{point} is in pixels of a picture whose size is not known")),
        (_, size) => size,
    };
    let [across, down] = size.map_or([1000.0; 2], |size| vision.extent(size));
    if let Some(flaw) = point_flaw([x, y], [across, down]) {
        return Err(format!(
            "{flaw}: x runs from 0 to {across} and y from 0 to {down}, unless --coords says otherwise"
        ));
    }
    let along = |fraction: f64, side: Option<u32>| {
        side.map(f64::from).map_or(fraction, |side| (fraction * side / (side - 1.0).max(1.0)).min(1.0))
    };
    Ok(Point { x: along(x / across, size.map(|it| it.width)), y: along(y / down, size.map(|it| it.height)) })
}
