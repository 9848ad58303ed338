//! A surface on a VNC server's screen. It has pixels, a pointer and a keyboard, and its one element stands for the pixels.
//!
//! Internal to foveal: this crate offers no stable API.

mod connection;
mod framebuffer;
mod input;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::element::{Element, ElementId, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::frame::Frame;
use foveal_core::geometry::{Rect, Size};
use foveal_core::lock;
use foveal_core::surface::{Capture, HistoryNavigation, IdSource, Navigation, SideEffects, Surface, View};
use foveal_core::tree::{Document, Tree};

use connection::Connection;
use input::Hands;

/// An animation must not turn a wait into a busy loop.
const SHORTEST_WAIT: Duration = Duration::from_millis(25);

pub struct RemoteScreen {
    url: String,
    connection: Connection,
    id_source: Arc<dyn IdSource>,
    /// That of the screen's element. Its pixels have the next one.
    id: u64,
    hands: Mutex<Hands>,
}

impl RemoteScreen {
    /// Returns once the first picture has arrived.
    pub async fn connect(url: &str, password: Option<&str>, id_source: Arc<dyn IdSource>) -> Result<Self> {
        let (connection, id) = (Connection::open(url, password).await?, id_source.take(2)?);
        Ok(Self { url: url.into(), connection, id_source, id, hands: Mutex::default() })
    }
}

#[async_trait]
impl Surface for RemoteScreen {
    fn noun(&self) -> &'static str {
        "the remote screen"
    }

    async fn read(&self) -> Result<Arc<Tree>> {
        let bounds = self.connection.screen()?.bounds();
        let mut screen = Element {
            id: ElementId(self.id),
            role: Role::Window,
            bounds,
            visible: Some(bounds),
            ..Element::default()
        };
        screen.state.incidental = true;
        let pixels = Element {
            id: ElementId(self.id + 1),
            parent: Some(0),
            role: Role::Img,
            subrole: "canvas".into(),
            branch_depth: 1,
            ..screen.clone()
        };
        (screen.state.focused, screen.layer.native) = (true, true);
        let why = "there are no elements, since a remote screen has only pixels: work with `look`, `click --x --y`, `type --text` and `press`";
        let document = Document {
            serial: self.id,
            url: self.url.clone(),
            viewport: bounds,
            revision: lock(&self.hands).revision,
            has_no_tree: true,
            why_incomplete: Some(why.into()),
            short_ids: self.id_source.short_ids(),
            ..Document::default()
        };
        Ok(Arc::new(Tree::new(document, vec![screen, pixels])))
    }

    async fn side_effects(&self) -> SideEffects {
        SideEffects::default()
    }

    async fn view(&self) -> Result<View> {
        let viewport = self.connection.screen()?.bounds();
        let stamp = format!("{viewport} {}", lock(&self.hands).turns_of_the_wheel);
        Ok(View { viewport, page: viewport, scale: 1.0, stamp, document: None })
    }

    async fn capture(&self, view: &View, region: Rect, zoom: f64) -> Result<Capture> {
        let clip = region.snapped_out().intersection(&view.page).unwrap_or(view.page);
        let [x, y, width, height] = clip.rounded().map(|it| it as u32);
        let picture = self.connection.screen()?.picture()?.cropped(x, y, width, height);
        let [width, height] = [width, height].map(|side| (f64::from(side) * zoom).round().max(1.0) as u32);
        let size = Size { width, height };
        let png = picture
            .resized(size)
            .to_png()
            .map_err(|error| Error::new(Code::Unavailable, error.to_string()))?;
        Ok(Capture { png, frame: Frame { clip, size } })
    }

    async fn await_change(&self, longest: Duration) -> Result<()> {
        let (outcome, ()) = tokio::join!(
            self.connection.await_drawing(longest),
            tokio::time::sleep(SHORTEST_WAIT.min(longest))
        );
        outcome.map(drop)
    }

    fn navigation(&self) -> Option<&dyn Navigation> {
        Some(self)
    }
}

#[async_trait]
impl Navigation for RemoteScreen {
    /// Each `open` makes a new connection, so there is nowhere to go.
    async fn navigate(&self, _: &str) -> Result<()> {
        Ok(())
    }

    async fn navigate_history(&self, _: HistoryNavigation) -> Result<()> {
        Err(Error::new(Code::Unsupported, "a remote screen has no history")
            .hint("use the application's own controls"))
    }
}
