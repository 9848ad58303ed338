//! Pictures: `screenshot`, `look` and `pixel` here, and what they share in the modules beside this one.

pub mod baseline;
mod compare;
pub mod crop;
mod file;
mod heat;
mod postprocess;
mod screenshots;

use std::sync::Arc;

use foveal_core::element::ElementId;
use foveal_core::error::{Cause, Code, Error, Result};
use foveal_core::focus::{self, Focus};
use foveal_core::geometry::Rect;
use foveal_core::legend::part_in;
use foveal_core::resolve::Wanted;
use foveal_core::scene::Scene;
use foveal_core::surface::{Capture, Dom, View};
use foveal_core::target::{Filter, Target};
use foveal_protocol::command::{FocusOn, Look, Pixel, Screenshot};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{PictureResult, PixelResult};
use foveal_vision::{Picture, PictureError};

pub use compare::diff_files;
pub use crop::CROP_HINT;
pub use file::read_image;
pub use heat::{HeatTrail, add_heat};
pub use screenshots::{ScreenshotStore, locate};

use crate::execution::Execution;
use crop::cropped;
use postprocess::{Processing, postprocess};

const MOST_PIXELS: f64 = 100e6;

/// What a `look` saw, for the next one to compare with.
pub struct LastLook {
    scene: Arc<Scene>,
    viewport: Capture,
}

/// Lets the page undraw its lazy content again when it is dropped.
struct LazyContent<'a>(&'a dyn Dom);

impl Drop for LazyContent<'_> {
    fn drop(&mut self) {
        self.0.release_lazy_content();
    }
}

pub async fn screenshot(exec: &Execution<'_>, screenshot: &Screenshot) -> Result<Reply> {
    let output = &screenshot.output;
    let lazy_content = exec.surface.dom().filter(|_| screenshot.full_page).map(LazyContent);
    let has_drawn_all = match &lazy_content {
        Some(LazyContent(dom)) => dom.draw_lazy_content(exec.progress.left() / 3).await?,
        None => true,
    };
    let filter = Filter { selector: screenshot.selector.clone(), ..Filter::default() };
    let target = Target::new("--selector", &None, &filter);
    let measure = async { Ok((find_subject(exec, target).await?, exec.view().await?)) };
    let (subject, view) = if target.is_given() { on_one_page(exec, measure).await? } else { measure.await? };
    let asked = match (screenshot.clip, &subject) {
        (Some(clip), _) => within_page(clip, &view)?,
        (None, Some(subject)) => subject.bounds.intersection(&view.page).unwrap_or(subject.bounds),
        (None, None) if screenshot.full_page => view.page,
        (None, None) => view.viewport,
    };
    let region = cropped(exec, asked)?;
    let scene = if screenshot.marks || output.heat || exec.options.is_recorded {
        Some(exec.scene().await?)
    } else {
        None
    };
    for scene in subject.iter().map(|it| &it.scene).chain(&scene) {
        require_one_page(&view, scene)?;
    }
    let subject_id = subject.as_ref().map(|it| it.id);
    let canvas = subject.filter(|it| it.is_canvas);
    let own_pixels = match canvas.as_ref().filter(|_| output.zoom.is_none()).zip(exec.surface.dom()) {
        Some((canvas, dom)) => {
            let pixels = dom.canvas(canvas.id).await;
            require_documents_of(exec, [canvas.id])?;
            pixels?
        }
        None => None,
    };
    let is_off_screen = canvas.is_some() && own_pixels.is_none();
    let capture = match own_pixels {
        Some(capture) => capture,
        None => capture_region(exec, &view, region, output.zoom).await?,
    };
    require_documents_of(exec, subject_id)?;
    let processing = Processing {
        region,
        output,
        scene: scene.as_deref(),
        marks: screenshot.marks,
        focus: None,
        hash: canvas.is_some(),
    };
    let mut reply = Reply::with(postprocess(exec, capture, processing, view).await?);
    if !has_drawn_all {
        reply.add_note("the page draws parts only as they are scrolled to, and some may be missing: try a longer --timeout");
    }
    if is_off_screen {
        reply.add_note("these are the canvas's pixels as they are on screen");
    }
    note_cover(exec, &mut reply, region).await?;
    Ok(reply)
}

pub async fn look(exec: &Execution<'_>, look: &Look) -> Result<Reply> {
    let view = exec.view().await?;
    let area = cropped(exec, view.viewport)?;
    let (viewport, scene) = tokio::try_join!(capture_region(exec, &view, view.viewport, None), exec.scene())?;
    require_one_page(&view, &scene)?;
    let previous = exec.memory().last_look.clone();
    let clicked = exec.memory().clicked.map(|(id, was)| scene.tree.get(id).map_or(was, |now| now.bounds));
    let previous =
        previous.filter(|it| it.scene.tree.document.serial == scene.tree.document.serial && !look.no_focus);
    // An application's viewport hugs its windows, so a region is measured against the screen.
    let measure = cropped(exec, scene.tree.document.viewport)?;
    let usual = if scene.tree.document.has_no_tree { FocusOn::Pixels } else { FocusOn::Tree };
    let focus = match (previous, look.focus.unwrap_or(usual)) {
        (Some(previous), FocusOn::Tree) => {
            focus::focus(Some(&previous.scene), &scene, clicked, Some(measure))
        }
        (Some(previous), FocusOn::Pixels) if previous.viewport.frame == viewport.frame => {
            focus_on_pixels(&previous.viewport, &viewport, area)?
        }
        _ => None,
    };
    let focus = focus.and_then(|it| Some(Focus { region: it.region.intersection(&area)?, ..it }));
    let region = focus.map_or(area, |it| it.region);
    let capture = match look.output.zoom {
        Some(zoom) => capture_region(exec, &view, region, Some(zoom)).await?,
        None => viewport.clone(),
    };
    let processing =
        Processing { region, output: &look.output, scene: Some(&scene), marks: true, focus, hash: false };
    let picture = postprocess(exec, capture, processing, view).await?;
    let mut reply = Reply::with(PictureResult { overlay: scene.front_title(), ..picture });
    note_cover(exec, &mut reply, region).await?;
    // This comes last, since a look that failed has shown nobody what was new.
    let mut memory = exec.memory();
    (memory.last_look, memory.clicked) = (Some(Arc::new(LastLook { scene, viewport })), None);
    Ok(reply)
}

pub async fn pixel(exec: &Execution<'_>, pixel: &Pixel) -> Result<Reply> {
    let measure =
        async { Ok((locate(exec, &pixel.point_args).await?.unwrap_or_default(), exec.view().await?)) };
    let (point, view) = on_one_page(exec, measure).await?;
    let Capture { png, frame } = capture_region(exec, &view, view.viewport, None).await?;
    let at = frame.project(Rect::new(point.x, point.y, 0.0, 0.0));
    let whole = |at: f64, length: u32| ((at + 1e-6) as u32).min(length - 1);
    let rgb = decode(&png)?.pixel(whole(at.x, frame.size.width), whole(at.y, frame.size.height));
    let color = rgb.map(|[red, green, blue]| format!("#{red:02x}{green:02x}{blue:02x}"));
    Ok(Reply::with(PixelResult { point: point.shown(), color, rgb }))
}

async fn note_cover(exec: &Execution<'_>, reply: &mut Reply, region: Rect) -> Result<()> {
    if let Some(windows) = exec.surface.native_windows()
        && let Some(cover) = windows.cover_in(region).await?
    {
        reply.add_note(format!("{cover} lies in front, and is in the picture: `focus` raises this one"));
    }
    Ok(())
}

/// Does the work, and returns `Error::replaced` if the page was replaced meanwhile. That also goes for work that
/// failed, since a target is missed when its selector is matched in one page and looked up in the next.
async fn on_one_page<T>(exec: &Execution<'_>, work: impl Future<Output = Result<T>>) -> Result<T> {
    if exec.surface.dom().is_none() {
        return work.await;
    }
    let before = exec.view().await?.document;
    let outcome = work.await;
    if exec.view().await?.document == before { outcome } else { Err(Error::replaced()) }
}

/// An element may be in a frame, whose document can be replaced while the page stays.
fn require_documents_of(exec: &Execution<'_>, ids: impl IntoIterator<Item = ElementId>) -> Result<()> {
    let is_shown = |id| exec.surface.dom().is_none_or(|dom| dom.has_document_of(id));
    if ids.into_iter().all(is_shown) { Ok(()) } else { Err(Error::replaced()) }
}

/// The one element that a picture is to show, if the target names any.
async fn find_subject(exec: &Execution<'_>, target: Target<'_>) -> Result<Option<Subject>> {
    if !target.is_given() {
        return Ok(None);
    }
    let queried = exec.query(target).await?;
    let (scene, search) = (&queried.scene, queried.search(target, Wanted::Anything));
    let index = match search.foremost()?.as_slice() {
        [] => return Err(search.miss(false, &[])),
        [only] => only.index,
        several => return Err(search.ambiguous(several).hint("narrow it to one element")),
    };
    let element = &scene.tree[index];
    let bounds = part_in(scene, index, element.bounds).ok_or_else(|| {
        Error::new(Code::Covered, format!("{element} is scrolled out of the box that holds it"))
            .hint("bring it into view with `scroll`")
    })?;
    let is_canvas = element.subrole == "canvas";
    Ok(Some(Subject { scene: scene.clone(), id: element.id, bounds, is_canvas }))
}

async fn capture_region(
    exec: &Execution<'_>,
    view: &View,
    region: Rect,
    zoom: Option<f64>,
) -> Result<Capture> {
    let zoom = zoom.unwrap_or(1.0);
    if region.scaled(view.scale * zoom).area() > MOST_PIXELS {
        let message = format!("a picture of {region} would be over 100 megapixels");
        return Err(
            Error::new(Code::TooLarge, message).hint("take it in parts with --clip, or with less --zoom")
        );
    }
    exec.progress.wait_for("the picture");
    // A preview must not resize the page, which closes an open list.
    let page = exec.surface.dom().filter(|_| exec.options.is_out_of_band);
    exec.surface.capture(view, region, page.map_or(Ok(zoom.max(1.0)), Dom::unresized_zoom)?).await
}

struct Subject {
    scene: Arc<Scene>,
    id: ElementId,
    bounds: Rect,
    is_canvas: bool,
}

/// Takes the picture again if its page was replaced, since the region and the marks belonged to the old page.
pub(crate) async fn retry_if_replaced<T, F: Future<Output = Result<T>>>(take: impl Fn() -> F) -> Result<T> {
    loop {
        match take().await {
            Err(error) if error.is(Cause::PageReplaced) => {}
            taken => return taken,
        }
    }
}

fn require_one_page(view: &View, scene: &Scene) -> Result<()> {
    match view.document {
        Some(serial) if serial != scene.tree.document.serial => Err(Error::replaced()),
        _ => Ok(()),
    }
}

fn focus_on_pixels(before: &Capture, after: &Capture, area: Rect) -> Result<Option<Focus>> {
    let ((before, _), (after, frame)) = (postprocess::cut(before, area)?, postprocess::cut(after, area)?);
    let changed =
        foveal_vision::changed_area(&before, &after, frame.scale()).map(|area| frame.unproject(area));
    Ok(changed
        .and_then(|changed| focus::region(&[changed], None, area))
        .map(|region| Focus { region, subject: "changed" }))
}

fn within_page(clip: Rect, view: &View) -> Result<Rect> {
    if view.page.encloses(&clip) {
        return Ok(clip);
    }
    let View { page, viewport, .. } = view;
    let hint = format!("measured from the viewport's corner, the page is {page} and the viewport {viewport}");
    Err(Error::bad_input(format!("the clip {clip} reaches outside the page"), hint))
}

pub fn decode(png: &[u8]) -> Result<Picture> {
    Picture::decode(png).map_err(unusable)
}

fn unusable(error: PictureError) -> Error {
    Error::new(Code::Unavailable, format!("the picture is unusable: {error}"))
        .hint("try again, or a smaller region")
}
