//! Converts a model's coordinates to points in the picture that it was shown.

use foveal_core::error::{Error, Result};
use foveal_core::frame::Space;
use foveal_core::geometry::{Point, Size};
use foveal_model::{Coords, VisionProfile};
use foveal_protocol::command::{Command, PointArgs};
use foveal_protocol::results::Image;
use serde_json::{Value, json};

use crate::reply::point_flaw;

pub struct PointMapper {
    pub vision: VisionProfile,
    /// If there is no picture, points are in the surface's coordinates.
    pub picture: Option<Image>,
    /// The picture has another size than the one that the session knows it by.
    pub is_resized: bool,
    /// The last point that the model gave, in its own numbers.
    pub pointer: Option<Value>,
}

impl PointMapper {
    /// Fills in the start of a drag that has only an end, since Qwen's drag begins wherever the pointer is.
    /// It also rewrites each point in the one form that records have.
    pub(super) fn complete(&mut self, step: &mut Value) {
        for keys in
            step.as_object_mut().into_iter().flat_map(|it| it.values_mut()).filter_map(Value::as_object_mut)
        {
            let point = keys.get("point").and_then(|it| match it {
                Value::String(text) => text.parse::<Point>().ok().map(|it| [it.x, it.y]),
                other => serde_json::from_value(other.clone()).ok(),
            });
            if let Some([x, y]) = point {
                keys.shift_remove("point");
                keys.extend([("x".into(), json!(x)), ("y".into(), json!(y))]);
            }
            for end in ["from", "to"] {
                let [x, y] = ["x", "y"].map(|axis| format!("{end}_{axis}"));
                if keys.contains_key(&x) && keys.contains_key(&y) {
                    let point = json!([keys.shift_remove(&x), keys.shift_remove(&y)]);
                    keys.insert(end.into(), point);
                }
            }
        }
        if let (Some(Value::Object(keys)), Some(pointer)) = (step.get_mut("drag"), &self.pointer)
            && keys.keys().eq(["to"])
        {
            keys.shift_insert(0, "from".into(), pointer.clone());
        }
        let Some(keys) = step.as_object().and_then(|it| it.values().next()) else { return };
        let point = keys.get("x").zip(keys.get("y")).map(|point| json!(point));
        self.pointer = point.or_else(|| keys.get("to").cloned()).or(self.pointer.take());
    }

    pub(super) fn apply(&self, command: &mut Command) -> Result<()> {
        let convert_args = |point_args: &mut PointArgs| {
            let mut point = point_args.coordinates().map(|(x, y)| Point { x, y });
            self.convert(point.iter_mut().collect(), &mut point_args.space, &mut point_args.image)?;
            (point_args.x, point_args.y) = (point.map(|it| it.x), point.map(|it| it.y));
            Ok(())
        };
        match command {
            Command::Click(click) => convert_args(&mut click.point_args),
            Command::Hover(hover) => convert_args(&mut hover.point_args),
            Command::Scroll(scroll) => convert_args(&mut scroll.point_args),
            Command::Pixel(pixel) => convert_args(&mut pixel.point_args),
            Command::Drag(drag) => self.convert(
                drag.from.iter_mut().chain(&mut drag.via).chain(&mut drag.to).collect(),
                &mut drag.space,
                &mut drag.image,
            ),
            _ => Ok(()),
        }
    }

    /// Converts the points in place. A `space` that the model names overrides its usual convention.
    fn convert(
        &self,
        points: Vec<&mut Point>,
        space: &mut Option<Space>,
        image: &mut Option<u64>,
    ) -> Result<()> {
        let Some(picture) = self.picture.as_ref().filter(|_| !points.is_empty()) else { return Ok(()) };
        let mut vision = self.vision;
        vision.coords = match space {
            None => vision.coords,
            Some(Space::Norm) => Coords::Norm,
            Some(Space::Image) => Coords::Image,
            Some(Space::Surface) => return Ok(()),
        };
        let size = Size { width: picture.width, height: picture.height };
        let [across, down] = vision.extent(size);
        for point in points {
            let Point { x, y } = *point;
            if let Some(flaw) = point_flaw([x, y], [across, down]) {
                let range = format!("x runs from 0 to {across}, and y from 0 to {down}, across the picture");
                return Err(Error::bad_input(flaw, range));
            }
            if self.is_resized {
                *point = Point { x: x * 1000.0 / across, y: y * 1000.0 / down };
            } else if vision.coords != Coords::Norm {
                let pixel = |at: f64, extent: f64, side: u32| {
                    (at * f64::from(side) / extent).min(f64::from(side) - 1.0)
                };
                *point = Point { x: pixel(x, across, size.width), y: pixel(y, down, size.height) };
            }
        }
        *space =
            Some(if vision.coords == Coords::Norm || self.is_resized { Space::Norm } else { Space::Image });
        *image = Some(picture.id);
        Ok(())
    }
}
