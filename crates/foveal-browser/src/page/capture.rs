//! Pictures of a tab, and its viewport and scroll position.

use std::pin::pin;
use std::time::Duration;

use base64::Engine;
use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::frame::Frame;
use foveal_core::geometry::{Rect, Size};
use foveal_core::surface::{Capture, SettleTimeouts, View};
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use super::tab::Tab;
use crate::cdp::{CdpError, Clip};

const FRAME_TIMEOUT: Duration = Duration::from_millis(500);
const LONGEST_LAZY_LOAD: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
struct FrameView {
    viewport: Rect,
    page: Rect,
    scale: f64,
    stamp: String,
}

#[derive(Deserialize)]
struct CanvasPixels {
    data: String,
    /// The content box, as fractions of the border box.
    content: Rect,
    /// The canvas is drawn by the GPU, which clears it once it is on screen.
    volatile: bool,
}

fn decoded(base64: &str) -> Result<Vec<u8>, CdpError> {
    base64::engine::general_purpose::STANDARD.decode(base64).map_err(unreadable)
}

fn unreadable(error: impl std::fmt::Display) -> CdpError {
    CdpError::Refused(format!("an unreadable picture: {error}"))
}

fn png_size(png: &[u8]) -> Result<Size, CdpError> {
    foveal_vision::dimensions(png).map(|(width, height)| Size { width, height }).map_err(unreadable)
}

impl Tab {
    pub async fn view(&self) -> Result<View> {
        let (main, FrameView { viewport, page, scale, stamp }) =
            self.call_main_world("view", json!([])).await?;
        let mut frames: Vec<_> =
            self.state().worlds.values().filter(|it| it.serial != main.serial).cloned().collect();
        frames.sort_by_key(|world| world.serial);
        let stamps = frames
            .iter()
            .map(|world| timeout(FRAME_TIMEOUT, self.call::<String>(world, "scrollStamp", json!([]))));
        let scrolled: Vec<String> =
            join_all(stamps).await.into_iter().flatten().flatten().filter(|it| it != "0,0").collect();
        let stamp = format!("{} {stamp} {}", main.serial, scrolled.join(" "));
        Ok(View { viewport, page, scale, stamp, document: Some(main.serial) })
    }

    pub async fn capture(&self, view: &View, region: Rect, zoom: f64) -> Result<Capture> {
        let is_beyond = !view.viewport.encloses(&region);
        // A clip makes Chromium draw the page again, so it is used only when the viewport is not enough.
        let (mut shown, mut screenshot_clip) = (view.viewport, None);
        if is_beyond || zoom != 1.0 {
            // A clip is in whole pixels of the page before the browser's own zoom.
            let page_zoom = self.session.page_zoom().await?;
            let clip = region.moved(-view.page.x, -view.page.y).scaled(page_zoom).padded(-1e-3).snapped_out();
            screenshot_clip = Some(Clip { rect: clip, zoom, is_beyond_viewport: is_beyond });
            shown = clip.scaled(1.0 / page_zoom).moved(view.page.x, view.page.y);
        }
        let png = decoded(&self.screenshot(view, screenshot_clip).await?)?;
        let size = png_size(&png)?;
        // A page knows its size only to a whole pixel; the picture and the scale know it exactly.
        let exact =
            Rect::new(0.0, 0.0, size.width.into(), size.height.into()).scaled(1.0 / (view.scale * zoom));
        if (exact.width - shown.width).abs() <= 1.0 && (exact.height - shown.height).abs() <= 1.0 {
            shown = exact.moved(shown.x, shown.y);
        }
        Ok(Capture { png, frame: Frame { clip: shown, size } })
    }

    /// Returns the zoom at which a picture needs no resize of the page, which would close an open list.
    pub fn unresized_zoom(&self) -> Result<f64> {
        let settings = self.tabs()?.shared().settings.clone();
        let emulated = settings.emulation.scale.or(settings.emulation.device()?.map(|it| it.scale));
        // A headless browser's own scale is 1.
        Ok(emulated.filter(|_| settings.usual_viewport.is_some()).map_or(1.0, f64::recip))
    }

    /// If the page is replaced meanwhile, Chromium fails a capture, never answers it, or shows the new page.
    async fn screenshot(&self, view: &View, clip: Option<Clip>) -> Result<String> {
        let _scale = self.scale_lock.lock().await;
        let mut replaced = pin!(self.until(|state| (self.page_serial(state) != view.document).then_some(())));
        tokio::select! {
            biased;
            outcome = &mut replaced => outcome?,
            captured = self.session.screenshot(clip) => match captured {
                // The refusal may arrive before the event that reports the new page.
                Err(CdpError::Refused(_)) if timeout(FRAME_TIMEOUT, &mut replaced).await.is_ok() => {}
                captured => return Ok(captured?),
            },
        }
        Err(Error::replaced())
    }

    /// Returns false if there was not time to reach all of it.
    pub async fn draw_lazy_content(&self, longest: Duration) -> Result<bool> {
        self.state().requests.begin_action();
        let reached: Option<bool> =
            self.call_main("drawLazyContent", json!([longest.as_millis() as u64])).await?;
        let Some(has_reached_all) = reached else { return Ok(true) };
        let timeouts = SettleTimeouts {
            may_skip_frame: false,
            cap: LONGEST_LAZY_LOAD.min(longest),
            load: longest,
            longest_timer: FRAME_TIMEOUT,
        };
        Ok(self.settle(timeouts).await? && has_reached_all)
    }

    pub fn release_lazy_content(&self) {
        let mut state = self.state();
        state.requests.end_action();
        state.worlds.get(&self.target).inspect(|it| it.context.post("foveal.call('releaseLazyContent', [])"));
    }

    pub async fn canvas(&self, id: ElementId) -> Result<Option<Capture>> {
        let Some(CanvasPixels { data, content, volatile }) =
            self.call_on(id, "canvasPixels", json!([])).await?
        else {
            return Ok(None);
        };
        let png = decoded(&data)?;
        if volatile && foveal_vision::is_blank(&png).map_err(unreadable)? {
            return Ok(None);
        }
        let Some(bounds) = self.read().await?.get(id).map(|canvas| canvas.bounds) else { return Ok(None) };
        let (width, height) = (bounds.width, bounds.height);
        let clip =
            Rect::new(content.x * width, content.y * height, content.width * width, content.height * height);
        Ok(Some(Capture {
            frame: Frame { clip: clip.moved(bounds.x, bounds.y), size: png_size(&png)? },
            png,
        }))
    }

    pub async fn pdf(&self, landscape: bool) -> Result<Vec<u8>> {
        // Printing a PDF would give a picture of its viewer.
        match self.call_main::<Option<String>>("shownPdf", json!([])).await? {
            None => Ok(decoded(&self.session.pdf(landscape).await?)?),
            Some(file) if !file.is_empty() => Ok(decoded(&file)?),
            Some(_) => Err(Error::new(
                Code::Unsupported,
                "the tab shows a PDF already, which could not be fetched again",
            )
            .hint("copy the file, or use `download` on what opens it")),
        }
    }
}
