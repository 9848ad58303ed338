//! A screen on a Wayland compositor.
//!
//! Pixels, input and the clipboard need the wlroots protocols, and windows need sway's IPC.
//! Other compositors give their monitors, and `unsupported` for the rest.

mod backlog;
mod capture;
mod clipboard;
mod input;
mod ipc;
mod keyboard;
mod keymap;
mod link;
mod outputs;
mod pixels;
mod pointer;
mod state;
mod sway;
mod throttle;
mod tree;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Chord, Modifier};
use foveal_core::surface::{Arrangement, Button};
use foveal_vision::Picture;

use self::capture::Screencopy;
use self::clipboard::Clipboard;
use self::input::Input;
use self::link::Link;
use self::sway::Sway;
use crate::activity::Activity;
use crate::screen::{ClipboardFormats, Handle, Layout, NativeWindow, Screen, Watch};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Wayland {
    name: String,
    link: Arc<Link>,
    sway: Option<Arc<Sway>>,
    screencopy: Result<Screencopy>,
    clipboard: Result<Clipboard>,
    input: Input,
}

impl Wayland {
    /// Without `sway_socket`, the compositor's own is looked for beside `socket`.
    pub async fn connect(socket: &Path, sway_socket: Option<&Path>, activity: Arc<Activity>) -> Result<Self> {
        let handshake = tokio::time::timeout(CONNECT_TIMEOUT, Self::handshake(socket, sway_socket, activity));
        match handshake.await {
            Ok(Err(error)) if error.code == Code::Gone => Err(unreachable_at(socket, error)),
            Ok(result) => result,
            Err(_) => Err(unreachable_at(socket, "it does not answer")),
        }
    }

    async fn handshake(socket: &Path, sway_socket: Option<&Path>, activity: Arc<Activity>) -> Result<Self> {
        let link = Arc::new(Link::open(socket).await.map_err(|cause| unreachable_at(socket, cause))?);
        link.sync().await?;
        let sway = Sway::find(socket, sway_socket, link.peer(), activity).await?.map(Arc::new);
        let wayland = Self {
            name: socket.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            screencopy: Screencopy::new(&link),
            clipboard: Clipboard::new(&link),
            input: Input::new(link.clone(), sway.clone()).await?,
            sway,
            link,
        };
        wayland.link.sync().await?;
        Ok(wayland)
    }

    fn sway(&self) -> Result<&Sway> {
        self.sway.as_deref().ok_or_else(no_windows)
    }
}

fn unreachable_at(socket: &Path, cause: impl std::fmt::Display) -> Error {
    let message = format!("could not reach a Wayland compositor at {}: {cause}", socket.display());
    Error::new(Code::Unavailable, message)
        .hint("set WAYLAND_DISPLAY and XDG_RUNTIME_DIR as in a running session, or use `launch --virtual`")
}

fn lacks(what: &str, doing: &str) -> Error {
    Error::new(Code::Unsupported, format!("this Wayland compositor lacks {what}, so foveal cannot {doing}"))
        .hint("use `launch --virtual`, or log in to an X11 session")
}

fn no_windows() -> Error {
    lacks("sway's IPC", "tell its windows apart")
}

fn gone(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Gone, format!("the Wayland compositor is gone: {cause}"))
        .hint("start the desktop again, or use `launch --virtual`")
}

#[async_trait]
impl Screen for Wayland {
    fn describe(&self) -> String {
        let offers = [
            ("capture", self.screencopy.is_ok()),
            ("input", self.input.is_offered()),
            ("windows", self.sway.is_some()),
        ];
        let offers = offers.map(|(what, offered)| format!("{}{what}", if offered { "" } else { "no " }));
        format!("Wayland on {} ({})", self.name, offers.join(", "))
    }

    fn input(&self) -> Result<String> {
        let lack =
            || lacks("the virtual pointer and keyboard", "send input; `action` and `set-value` still work");
        self.input.is_offered().then(|| "a virtual pointer and keyboard".into()).ok_or_else(lack)
    }

    async fn is_connected(&self) -> bool {
        self.link.sync().await.is_ok()
    }

    async fn layout(&self) -> Result<Layout> {
        let monitors = outputs::monitors(&self.link).await?;
        let (scale, monitors) =
            (outputs::largest_scale(&monitors), monitors.iter().map(|it| it.rect).collect());
        Ok(Layout { scale, monitors, ..self.input.layout().await? })
    }

    async fn activate(&self, window: Handle) -> Result<()> {
        self.sway()?.activate(window).await
    }

    async fn close_window(&self, window: Handle) -> Result<()> {
        self.sway()?.close(window).await
    }

    async fn arrange(&self, window: &NativeWindow, how: Arrangement) -> Result<()> {
        self.sway()?.arrange(window.handle, how).await
    }

    async fn capture(&self, region: Rect, _in_front: &[Handle]) -> Result<Picture> {
        self.screencopy.as_ref().map_err(Error::clone)?.capture(&self.link, region).await
    }

    async fn window_at(&self, point: Point) -> Result<Option<Handle>> {
        Ok(tree::window_at(&self.input.layout().await?, point).map(|window| window.handle))
    }

    async fn move_pointer(&self, to: Point) -> Result<()> {
        self.input.move_pointer(to).await
    }

    async fn click(&self, button: Button, count: u8, modifiers: &[Modifier]) -> Result<()> {
        self.input.click(button, count, modifiers).await
    }

    async fn hold_button(&self, down: bool) -> Result<()> {
        self.input.hold_button(down).await
    }

    async fn turn_wheel(&self, across: i32, down: i32) -> Result<()> {
        self.input.turn_wheel(across, down).await
    }

    async fn press(&self, chord: &Chord, only_to: Option<Handle>) -> Result<()> {
        self.input.press(chord, only_to).await
    }

    async fn type_text(&self, text: &str, only_to: Option<Handle>) -> Result<()> {
        self.input.type_text(text, only_to).await
    }

    fn release_all(&self) {
        self.input.release_all();
    }

    async fn await_input_taken(&self, window: Handle) -> Result<()> {
        self.input.await_taken(window).await
    }

    async fn watch_user(&self) -> Result<Watch> {
        let message = "Wayland tells no program where the pointer is or which keys are pressed";
        Err(Error::new(Code::Unsupported, message)
            .hint("use `launch --virtual`, or log in to an X11 session"))
    }

    async fn clipboard(&self) -> Result<Option<String>> {
        self.clipboard.as_ref().map_err(Error::clone)?.read(&self.link).await
    }

    async fn set_clipboard(&self, text: &str) -> Result<()> {
        self.clipboard.as_ref().map_err(Error::clone)?.own(&self.link, text).await
    }

    async fn save_clipboard(&self) -> Result<ClipboardFormats> {
        self.clipboard.as_ref().map_err(Error::clone)?.save(&self.link).await
    }

    async fn restore_clipboard(&self, formats: ClipboardFormats) -> Result<()> {
        self.clipboard.as_ref().map_err(Error::clone)?.offer(&self.link, formats).await
    }
}
