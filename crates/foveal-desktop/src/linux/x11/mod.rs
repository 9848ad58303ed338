//! A screen on an X server.
//!
//! Every request is made on a thread of this module's, so a stopped server never blocks the runtime.

mod arrange;
mod authority;
mod barrier;
mod batch;
mod call;
mod capture;
mod clipboard;
mod events;
mod focus;
mod input;
mod keyboard;
mod keymap;
mod loan;
mod painting;
mod pixels;
mod pointer;
mod server;
mod stack;
mod watch;
mod windows;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Chord, Modifier};
use foveal_core::surface::{Arrangement, Button};
use foveal_vision::Picture;
use x11rb::protocol::xproto::Window;

use self::call::{Call, Outcome};
use self::input::Input;
use self::server::{Server, Socket};
use super::atspi::is_a_local_socket;
use crate::activity::Activity;
use crate::screen::{ClipboardFormats, Handle, Layout, NativeWindow, Screen, Watch};

const CONNECT_TIME: Duration = Duration::from_secs(5);

pub struct X11 {
    display: String,
    server: Arc<Server>,
    input: Input,
}

impl X11 {
    /// Without an `authority`, the cookie comes from `~/.Xauthority`.
    pub async fn connect(display: &str, authority: Option<&Path>, activity: Arc<Activity>) -> Result<X11> {
        let cause = match tokio::time::timeout(CONNECT_TIME, Self::open(display, authority, activity)).await {
            Ok(Ok(screen)) => return Ok(screen),
            Ok(Err(error)) => error,
            Err(_) => Error::new(Code::Unavailable, "it does not answer")
                .hint("check that the X server is not stopped, and that no program has grabbed it"),
        };
        let message = format!("could not use the X display {display:?}: {cause}");
        Err(Error::new(Code::Unavailable, message).hint(cause.hint))
    }

    async fn open(display: &str, authority: Option<&Path>, activity: Arc<Activity>) -> Result<X11> {
        let (name, authority) = (display.to_owned(), authority.map(Path::to_owned));
        let (socket, connection_guard) =
            call::on_thread(move |_| Socket::open(&name, authority.as_deref())).await?;
        let server = call::on_thread(move |_| {
            let server = Arc::new(Server::handshake(socket, activity)?);
            events::start(&server)?;
            painting::start(&server)?;
            Ok(server)
        })
        .await?;
        let input = Input::start(server.clone(), connection_guard)?;
        Ok(X11 { display: display.to_owned(), server, input })
    }

    /// The address that the accessibility bus has announced on this display.
    pub async fn accessibility_bus(&self) -> Option<String> {
        let read = self.ask(|server, _| server.property(server.root, server.atoms.AT_SPI_BUS)?.bytes());
        String::from_utf8(read.await.ok()?.1).ok().filter(|address| is_a_local_socket(address))
    }

    async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Server, &Call) -> Outcome<T> + Send + 'static,
    ) -> Result<T> {
        let server = self.server.clone();
        call::on_thread(move |call| work(&server, call)).await
    }
}

/// A handle too large for X names no window, as 0 does.
fn window_of(handle: Handle) -> Window {
    Window::try_from(handle).unwrap_or(x11rb::NONE)
}

#[async_trait]
impl Screen for X11 {
    fn describe(&self) -> String {
        format!("X11 on {}", self.display)
    }

    fn input(&self) -> Result<String> {
        let lack = || {
            Error::new(Code::Unsupported, "the X server lacks XTEST or XKB").hint("use `launch --virtual`")
        };
        self.server.extensions.input.then(|| "XTest".into()).ok_or_else(lack)
    }

    fn reports_painting(&self) -> bool {
        self.server.extensions.damage
    }

    async fn is_connected(&self) -> bool {
        !self.server.is_lost.load(Ordering::Relaxed)
    }

    async fn layout(&self) -> Result<Layout> {
        self.ask(windows::layout).await
    }

    async fn activate(&self, window: Handle) -> Result<()> {
        self.ask(move |server, call| focus::activate(server, call, window_of(window))).await
    }

    async fn close_window(&self, window: Handle) -> Result<()> {
        self.ask(move |server, call| windows::close(server, call, window_of(window))).await
    }

    async fn arrange(&self, window: &NativeWindow, how: Arrangement) -> Result<()> {
        let window = window.clone();
        self.ask(move |server, call| arrange::arrange(server, call, &window, how)).await
    }

    async fn capture(&self, region: Rect, in_front: &[Handle]) -> Result<Picture> {
        let in_front: Vec<Window> = in_front.iter().copied().map(window_of).collect();
        self.ask(move |server, call| capture::capture(server, call, region, &in_front)).await
    }

    async fn window_at(&self, point: Point) -> Result<Option<Handle>> {
        self.ask(move |server, _| Ok(pointer::window_at(server, point)?.map(Handle::from))).await
    }

    async fn move_pointer(&self, to: Point) -> Result<()> {
        self.input.run(move |sender, call| sender.pointer.move_to(call, to)).await
    }

    async fn click(&self, button: Button, count: u8, modifiers: &[Modifier]) -> Result<()> {
        let modifiers = modifiers.to_vec();
        self.input.run(move |sender, call| sender.pointer.click(call, button, count, &modifiers)).await
    }

    async fn hold_button(&self, down: bool) -> Result<()> {
        self.input.hold_button(down).await
    }

    async fn turn_wheel(&self, across: i32, down: i32) -> Result<()> {
        self.input.run(move |sender, call| sender.pointer.turn_wheel(call, across, down)).await
    }

    async fn press(&self, chord: &Chord, only_to: Option<Handle>) -> Result<()> {
        let chord = chord.clone();
        self.input.run(move |sender, call| sender.keyboard.press(call, chord, only_to.map(window_of))).await
    }

    async fn type_text(&self, text: &str, only_to: Option<Handle>) -> Result<()> {
        let text = text.to_owned();
        self.input
            .run(move |sender, call| sender.keyboard.type_text(call, &text, only_to.map(window_of)))
            .await
    }

    fn release_all(&self) {
        self.input.release_all();
    }

    async fn await_input_taken(&self, window: Handle) -> Result<()> {
        self.ask(move |server, call| barrier::input_taken(server, call, window_of(window))).await
    }

    async fn watch_user(&self) -> Result<Watch> {
        let server = self.server.clone();
        call::on_thread(move |_| watch::begin(&server)).await
    }

    async fn clipboard(&self) -> Result<Option<String>> {
        self.ask(clipboard::read).await
    }

    async fn set_clipboard(&self, text: &str) -> Result<()> {
        let text = text.to_owned();
        self.ask(move |server, call| clipboard::own(server, call, text)).await
    }

    async fn save_clipboard(&self) -> Result<ClipboardFormats> {
        self.ask(clipboard::save).await
    }

    async fn restore_clipboard(&self, formats: ClipboardFormats) -> Result<()> {
        self.ask(move |server, call| clipboard::restore(server, call, formats)).await
    }
}
