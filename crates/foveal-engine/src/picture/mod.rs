//! `screenshot` and `look`.

mod album;

use std::path::Path;

use foveal_core::command::{Look, Narrow, Screenshot, Target};
use foveal_core::error::{Code, Error, Result};
use foveal_core::focus::{Focus, focus};
use foveal_core::frame::Frame;
use foveal_core::geometry::{Rect, Size};
use foveal_core::legend::{Legend, part_in};
use foveal_core::reply::Reply;
use foveal_core::resolve::Wanted;
use foveal_core::scene::Scene;
use foveal_core::surface::View;
use foveal_vision::{Mark, Picture, PictureError, draw_marks};

pub use album::Album;

use crate::job::Job;

const MOST_PIXELS: f64 = 100e6;

/// A picture as the surface gave it.
struct Capture {
    png: Vec<u8>,
    frame: Frame,
}

/// What to make of a capture.
#[derive(Default)]
struct Treatment<'a> {
    region: Option<Rect>,
    marks_from: Option<&'a Scene>,
    focus: Option<Focus>,
}

impl Job<'_> {
    pub async fn screenshot(&self, screenshot: &Screenshot) -> Result<Reply> {
        self.progress.wait_for("the page to answer");
        let element = match &screenshot.selector {
            Some(css) => Some(self.bounds_of(css).await?),
            None => None,
        };
        let view = self.surface.view().await?;
        let region = match (screenshot.clip, element) {
            (Some(clip), _) => Some(within_page(clip, &view)?),
            (None, Some(bounds)) => bounds.intersection(&view.page),
            (None, None) => screenshot.full_page.then_some(view.page),
        };
        let scene = if screenshot.marks { Some(self.scene().await?) } else { None };
        let capture = self.capture(&view, region).await?;
        let treatment = Treatment { region, marks_from: scene.as_deref(), focus: None };
        self.develop(capture, treatment, view, screenshot.out.as_deref())
    }

    pub async fn look(&self, look: &Look) -> Result<Reply> {
        self.progress.wait_for("the page to answer");
        let view = self.surface.view().await?;
        let (capture, scene) = tokio::try_join!(self.capture(&view, None), self.scene())?;
        let focus = {
            let memory = self.memory();
            let clicked = memory.clicked.map(|(id, was)| scene.tree.get(id).map_or(was, |now| now.bounds));
            focus(memory.last_look.as_deref(), &scene, clicked).filter(|_| !look.no_focus)
        };
        let treatment = Treatment { region: focus.map(|it| it.region), marks_from: Some(&scene), focus };
        let reply = self.develop(capture, treatment, view, look.out.as_deref())?;
        // Only now: a look that failed has shown nobody what was new.
        let mut memory = self.memory();
        (memory.last_look, memory.clicked) = (Some(scene.clone()), None);
        Ok(Reply { overlay: scene.front_title(), ..reply })
    }

    async fn bounds_of(&self, css: &str) -> Result<Rect> {
        let narrow = Narrow { selector: Some(css.to_owned()), ..Narrow::default() };
        let target = Target::new("--selector", &None, &narrow);
        let sighting = self.sight(target).await?;
        let search = sighting.search(target, Wanted::Anything);
        let scene = &sighting.scene;
        let index = match search.foremost()?.as_slice() {
            [] => return Err(search.miss(false, &[])),
            [only] => only.index,
            several => return Err(search.ambiguous(several).hint("narrow the selector to one element")),
        };
        let element = &scene.tree[index];
        part_in(scene, index, element.bounds).ok_or_else(|| {
            Error::new(Code::Covered, format!("{element} is scrolled out of the box that holds it"))
                .hint("bring it into view with `scroll --selector`")
        })
    }

    /// The viewport, unless the region reaches beyond it.
    async fn capture(&self, view: &View, region: Option<Rect>) -> Result<Capture> {
        let beyond = region.filter(|it| !view.viewport.encloses(it)).map(|it| it.snapped_out());
        if let Some(region) = beyond.filter(|it| it.area() > MOST_PIXELS) {
            return Err(Error::new(
                Code::TooLarge,
                format!("a picture of {region} would be over 100 megapixels"),
            )
            .hint("take it in parts with --clip"));
        }
        self.progress.wait_for("the picture");
        let png = self.surface.capture(beyond).await?;
        let (width, height) = foveal_vision::dimensions(&png).map_err(unreadable)?;
        Ok(Capture {
            png,
            frame: Frame { clip: beyond.unwrap_or(view.viewport), size: Size { width, height } },
        })
    }

    fn develop(
        &self,
        capture: Capture,
        treatment: Treatment,
        view: View,
        out: Option<&Path>,
    ) -> Result<Reply> {
        let Capture { mut png, mut frame } = capture;
        let cut =
            treatment.region.and_then(|region| frame.cut(region)).filter(|(_, cut)| cut.size != frame.size);
        let mut legend = None;
        if cut.is_some() || treatment.marks_from.is_some() {
            let mut picture = Picture::decode(&png).map_err(unreadable)?;
            if let Some(([x, y, width, height], cut)) = cut {
                (picture, frame) = (picture.cropped(x, y, width, height), cut);
            }
            legend = treatment.marks_from.map(|scene| mark(&mut picture, &frame, scene, treatment.focus));
            png = picture.to_png().map_err(unreadable)?;
        }
        let image = self.file(&png, frame, view.stamp, out, treatment.focus.is_some())?;
        Ok(Reply { image: Some(image), legend, ..Reply::done() })
    }
}

fn mark(picture: &mut Picture, frame: &Frame, scene: &Scene, focus: Option<Focus>) -> String {
    let Legend { text, marked } = Legend::of(scene, frame.clip, focus);
    let mark = |index| {
        Some(Mark { id: scene.tree[index].id.0, bounds: frame.project(part_in(scene, index, frame.clip)?) })
    };
    draw_marks(picture, &marked.into_iter().filter_map(mark).collect::<Vec<_>>(), frame.scale());
    text
}

fn within_page(clip: Rect, view: &View) -> Result<Rect> {
    if view.page.encloses(&clip) {
        return Ok(clip);
    }
    Err(Error::bad_input(
        format!("the clip {clip} reaches outside the page"),
        format!(
            "measured from the viewport's corner, the page is {} and the viewport {}",
            view.page, view.viewport
        ),
    ))
}

fn unreadable(error: PictureError) -> Error {
    Error::new(Code::Unavailable, format!("the surface's picture is unusable: {error}"))
        .hint("try again, or a smaller region")
}
