//! From a capture to the picture that a client gets: cut, shrink, heat, marks, encode, in that order,
//! so that markers and marks are crisp at any size.

use foveal_core::changes::{LONGEST_TITLE, LONGEST_URL};
use foveal_core::error::Result;
use foveal_core::focus::Focus;
use foveal_core::frame::Frame;
use foveal_core::geometry::{Rect, Size};
use foveal_core::image_format::ImageFormat;
use foveal_core::legend::{Legend, Occluders, part_in};
use foveal_core::scene::Scene;
use foveal_core::secrets::Masker;
use foveal_core::surface::{Capture, View};
use foveal_core::text::shortened;
use foveal_protocol::command::Output;
use foveal_protocol::results::PictureResult;
use foveal_vision::{Mark, Picture, draw_marks, fit, fit_for_model};

use super::screenshots::save_picture;
use super::{HeatTrail, decode, unusable};
use crate::execution::Execution;

const JPEG_QUALITY: u8 = 85;

pub struct Processing<'a> {
    pub region: Rect,
    pub output: &'a Output,
    /// Needed for marks and for heat.
    pub scene: Option<&'a Scene>,
    pub marks: bool,
    pub focus: Option<Focus>,
    /// Report the SHA-256 of the region's pixels.
    pub hash: bool,
}

pub async fn postprocess(
    exec: &Execution<'_>,
    capture: Capture,
    processing: Processing<'_>,
    view: View,
) -> Result<PictureResult> {
    let Processing { region, output, scene, marks, focus, hash } = processing;
    let format = output.format()?;
    let is_whole = capture.frame.cut(region).is_none_or(|(_, cut)| cut.size == capture.frame.size);
    let mut result = PictureResult::default();
    // A run's record says where each picture was taken.
    if let Some(document) = scene.filter(|_| exec.options.is_recorded).map(|it| &it.tree.document) {
        result.url = Some(shortened(&document.url, LONGEST_URL).into());
        result.title = Some(shortened(&document.title, LONGEST_TITLE).into());
    }
    if hash {
        let cut_png =
            (!is_whole).then(|| encode(&cut(&capture, region)?.0, ImageFormat::Png, None)).transpose()?;
        result.sha256 =
            Some(foveal_vision::rgba_sha256(cut_png.as_ref().unwrap_or(&capture.png)).map_err(unusable)?);
    }
    let mut render = |for_model: bool| -> Result<(Vec<u8>, Frame)> {
        let fits = delivered_size(capture.frame.size, output.size, for_model) == capture.frame.size;
        if is_whole && fits && scene.is_none() && format == ImageFormat::Png {
            return Ok((capture.png.clone(), capture.frame));
        }
        let (mut picture, mut frame) = cut(&capture, region)?;
        let size = delivered_size(frame.size, output.size, for_model);
        if size != frame.size {
            (picture, frame.size) = (picture.resized(size), size);
        }
        if let Some(scene) = scene.filter(|_| output.heat) {
            exec.memory().trail.draw(&mut picture, &frame, scene);
        }
        result.legend =
            scene.filter(|_| marks).map(|scene| mark(&mut picture, &frame, scene, focus, &exec.masker()));
        Ok((encode(&picture, format, output.quality)?, frame))
    };
    // Points are taken from the picture that the model sees, so that one is the `image`.
    let (out, full_size_out) =
        if output.for_model { (None, output.out.clone()) } else { (output.out.as_deref(), None) };
    if let Some(path) = &full_size_out {
        exec.write_output(path, render(false)?.0).await?;
    }
    let (bytes, frame) = render(output.for_model)?;
    result.image = Some(save_picture(exec, bytes, format, frame, view.stamp, out, focus.is_some()).await?);
    result.path = full_size_out;
    // This comes last, since heat that was never delivered belongs in the next picture.
    if output.heat {
        exec.memory().trail = HeatTrail::default();
    }
    Ok(result)
}

/// The size at which a client gets a picture.
pub fn delivered_size(size: Size, within: Option<Size>, for_model: bool) -> Size {
    let size = within.map_or(size, |within| fit(size, within));
    if for_model { fit_for_model(size) } else { size }
}

pub fn cut(capture: &Capture, region: Rect) -> Result<(Picture, Frame)> {
    let picture = decode(&capture.png)?;
    Ok(match capture.frame.cut(region).filter(|(_, cut)| cut.size != capture.frame.size) {
        Some(([x, y, width, height], frame)) => (picture.cropped(x, y, width, height), frame),
        None => (picture, capture.frame),
    })
}

pub fn encode(picture: &Picture, format: ImageFormat, quality: Option<u8>) -> Result<Vec<u8>> {
    match format {
        ImageFormat::Png => picture.to_png(),
        ImageFormat::Jpeg => picture.to_jpeg(quality.unwrap_or(JPEG_QUALITY)),
    }
    .map_err(unusable)
}

fn mark(
    picture: &mut Picture,
    frame: &Frame,
    scene: &Scene,
    focus: Option<Focus>,
    masker: &Masker,
) -> String {
    let Legend { text, marked } = Legend::of(scene, frame.clip, focus, masker);
    let mark = |index| {
        let bounds = frame.project(part_in(scene, index, frame.clip)?);
        Some((index, Mark { id: scene.tree[index].short_id().0, bounds }))
    };
    let (indices, marks): (Vec<usize>, Vec<Mark>) = marked.into_iter().filter_map(mark).unzip();
    let in_front = Occluders::in_scene(scene);
    let covers = |at: usize| in_front.of(indices[at]).map(|it| frame.project(it)).collect();
    // Labels as large as a zoomed page's own text would crowd it.
    draw_marks(picture, &marks, frame.scale().min(2.0), covers);
    text
}
