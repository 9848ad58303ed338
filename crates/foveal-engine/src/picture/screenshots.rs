//! The pictures that a client has been given: their files, and their frames for points in them.

use std::collections::VecDeque;
use std::path::Path;

use foveal_core::error::{Code, Error, Result};
use foveal_core::frame::{Frame, ImagePoint, NormPoint, Space};
use foveal_core::geometry::{Point, Size};
use foveal_core::image_format::ImageFormat;
use foveal_core::surface::View;
use foveal_protocol::command::PointArgs;
use foveal_protocol::results::Image;

use super::CROP_HINT;
use super::crop::cropped;
use crate::execution::Execution;

/// How many frames are remembered, and how many files the session's own folder keeps.
const PICTURES_KEPT: u64 = 200;

struct Entry {
    id: u64,
    frame: Frame,
    /// The view's stamp when it was taken.
    stamp: String,
}

#[derive(Default)]
pub struct ScreenshotStore(VecDeque<Entry>);

/// Writes a picture to `out` or to the session's folder, and remembers its frame under a new id.
pub async fn save_picture(
    exec: &Execution<'_>,
    bytes: Vec<u8>,
    format: ImageFormat,
    frame: Frame,
    stamp: String,
    out: Option<&Path>,
    focused: bool,
) -> Result<Image> {
    let storage = &exec.engine.storage;
    let (Size { width, height }, clip) = (frame.size, frame.clip.rounded());
    if let Some(path) = out.filter(|_| exec.options.is_out_of_band) {
        exec.write_session_file(path, bytes).await?;
        return Ok(Image { id: 0, path: path.into(), width, height, clip, focused });
    }
    let id = storage.picture_ids.take(1)?;
    let own_path =
        |id: u64, format: ImageFormat| storage.pictures.join(format!("{id}.{}", format.extension()));
    let path = out.map_or_else(|| own_path(id, format), Path::to_owned);
    match out {
        Some(_) => exec.write_output(&path, bytes).await?,
        None => exec.write_session_file(&path, bytes).await?,
    }
    for format in ImageFormat::ALL {
        let _ = std::fs::remove_file(own_path(id.saturating_sub(PICTURES_KEPT), format));
    }
    let entries = &mut exec.memory().screenshots.0;
    if entries.len() as u64 == PICTURES_KEPT {
        entries.pop_front();
    }
    entries.push_back(Entry { id, frame, stamp });
    Ok(Image { id, path, width, height, clip, focused })
}

/// Returns the point of the surface that a command's `--x` and `--y` mean, if it has them.
pub async fn locate(exec: &Execution<'_>, point_args: &PointArgs) -> Result<Option<Point>> {
    let Some((x, y)) = point_args.coordinates() else { return Ok(None) };
    let view = exec.view().await?;
    let point = match point_args.space() {
        Space::Surface => Point { x, y },
        Space::Image => frame_for(exec, point_args.image, &view)?.to_surface(ImagePoint { x, y })?,
        Space::Norm => {
            let frame = frame_for(exec, point_args.image, &view)?;
            frame.to_surface(frame.to_image(NormPoint { x, y })?)?
        }
    };
    // A picture is cut at whole pixels, so its outermost ones may lie just outside the crop.
    let slack = if point_args.space() == Space::Surface { 0.0 } else { 1.0 / view.scale };
    let [shown_x, shown_y] = point.shown();
    if let Some(crop) = exec.crop().filter(|crop| !crop.padded(slack).contains(point)) {
        return Err(Error::bad_input(format!("{shown_x},{shown_y} is outside the crop, {crop}"), CROP_HINT));
    }
    if view.viewport.contains(point) {
        return Ok(Some(point));
    }
    let [x, y, width, height] = view.viewport.rounded();
    let corner = if (x, y) == (0, 0) { String::new() } else { format!(" at {x},{y}") };
    let message = format!("{shown_x},{shown_y} is outside the viewport, which is {width}x{height}{corner}");
    let hint = match exec.surface.native_windows() {
        None => "scroll it into view first, or name the element",
        Some(_) => "points are screen coordinates, and --desktop reaches the whole screen",
    };
    Err(Error::bad_input(message, hint))
}

fn frame_for(exec: &Execution<'_>, image: Option<u64>, view: &View) -> Result<Frame> {
    let memory = exec.memory();
    let entry = memory.screenshots.0.iter().rev().find(|entry| image.is_none_or(|id| id == entry.id));
    let stale = |id: u64| {
        let message = format!("what picture {id} shows has since navigated, scrolled, moved or been resized");
        Error::new(Code::Stale, message).hint("`look` again, and take the point from the new picture")
    };
    match (entry, image) {
        (Some(entry), _) if entry.stamp == view.stamp => Ok(entry.frame),
        (Some(entry), _) => Err(stale(entry.id)),
        (None, Some(id)) if exec.engine.storage.picture_ids.has_issued(id) => Err(stale(id)),
        (None, Some(id)) => Err(Error::new(Code::NotFound, format!("no picture has the id {id}"))
            .hint("take the id from the `image` of a `look` or `screenshot` reply")),
        (None, None) => {
            let clip = cropped(exec, view.viewport)?;
            let [_, _, width, height] = clip.scaled(view.scale).rounded().map(|side| side.max(1) as u32);
            Ok(Frame { clip, size: Size { width, height } })
        }
    }
}
