//! What a display server offers: windows, pixels, input and the clipboard. It knows no elements.
//!
//! Points and rectangles are in the pointer's own units, over all monitors.

use std::time::Instant;

use async_trait::async_trait;
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Chord, Modifier};
use foveal_core::surface::{Arrangement, Button};
use foveal_vision::Picture;
use tokio::sync::broadcast;

/// The display server's id for a window.
pub type Handle = u64;

/// The clipboard's content in each of its formats, under the system's own name for that.
pub type ClipboardFormats = Vec<(String, Vec<u8>)>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum WindowKind {
    #[default]
    Normal,
    Dialog,
    /// A palette or a torn-off toolbar.
    Utility,
    /// A menu, a combo list or a popover: no window manager handles it.
    Popup,
    /// A tooltip, a notification, a splash screen or a drag icon.
    Notice,
    /// A panel or the wallpaper.
    Shell,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct NativeWindow {
    pub handle: Handle,
    pub pid: Option<u32>,
    pub title: String,
    /// What the window calls its application, such as `Mousepad`.
    pub class: String,
    pub kind: WindowKind,
    /// All that the application draws, its own shadow included.
    pub canvas: Rect,
    /// What a person sees: with the window manager's title bar, and without the shadow.
    pub bounds: Rect,
    pub modal: bool,
    /// The window that it is a dialog or a popup of.
    pub owner: Option<Handle>,
    /// Minimised, or on another workspace.
    pub hidden: bool,
    /// The application knows where on the screen it is. On Wayland it does not.
    pub knows_its_place: bool,
}

impl NativeWindow {
    /// Whether it is a window that a person can switch to.
    pub fn is_managed(&self) -> bool {
        !matches!(self.kind, WindowKind::Popup | WindowKind::Notice)
    }

    /// Whether it is on the screen and hides what lies below it, which a tooltip hardly does.
    pub fn is_opaque(&self) -> bool {
        !self.hidden && self.kind != WindowKind::Notice
    }

    /// The window, its owner among `all`, and so on up. Owners may form a ring.
    pub fn self_and_owners<'a>(&'a self, all: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        let owner = |it: &&Self| all.iter().find(|other| Some(other.handle) == it.owner);
        std::iter::successors(Some(self), owner).take(all.len() + 1)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Layout {
    pub monitors: Vec<Rect>,
    /// Device pixels to one unit.
    pub scale: f64,
    /// From the bottom to the top. `None` if the display server does not tell.
    pub windows: Option<Vec<NativeWindow>>,
    /// The window that keys go to.
    pub active: Option<Handle>,
}

impl Layout {
    /// Returns the windows from the bottom to the top, or none if the display server does not tell.
    pub fn all(&self) -> &[NativeWindow] {
        self.windows.as_deref().unwrap_or_default()
    }

    pub fn window(&self, handle: Handle) -> Option<&NativeWindow> {
        self.all().iter().find(|it| it.handle == handle)
    }

    pub fn active_window(&self) -> Option<&NativeWindow> {
        self.window(self.active?)
    }
}

/// How the user asked foveal to stop.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    Corner,
    /// A stop key, with its name.
    Key(&'static str),
}

#[derive(Debug, Clone, Copy)]
pub struct Alarm {
    pub signal: Signal,
    /// When foveal last pressed a key or a button, or moved the pointer.
    pub last_input: Option<Instant>,
}

/// A watch for the user's signals, which lasts until it is dropped.
pub struct Watch {
    /// It closes if the display server is lost.
    pub alarms: broadcast::Receiver<Alarm>,
    /// Which signal cannot be seen here, and why.
    pub gap: Option<String>,
}

/// Any call may be dropped half way, and must leave no key or button down if it is.
/// What a display server cannot do is `unsupported`, with a workaround as the hint. A lost server is `gone`.
#[async_trait]
pub trait Screen: Send + Sync {
    /// Such as "X11 on :0", for `doctor`.
    fn describe(&self) -> String;

    /// How input is sent, or why it cannot be.
    fn input(&self) -> Result<String>;

    /// Whether it tells `Activity` of all painting. If not, frames must be compared.
    fn reports_painting(&self) -> bool {
        false
    }

    /// False once the connection has ended.
    async fn is_connected(&self) -> bool;

    /// Returns the current layout. All earlier events have reached `Activity` when it returns.
    async fn layout(&self) -> Result<Layout>;

    /// Shows the window, raises it and gives it the keyboard. Returns once it has the keyboard, or
    /// the window manager has given that to one of its dialogs instead.
    async fn activate(&self, window: Handle) -> Result<()>;

    /// Asks the window to close, as its close button does.
    async fn close_window(&self, window: Handle) -> Result<()>;

    /// Asks the window manager for the change, and may return before that is done.
    async fn arrange(&self, window: &NativeWindow, how: Arrangement) -> Result<()>;

    /// `region` has whole-number sides and lies within the box around the monitors. The windows in
    /// `in_front`, bottom first, are shown even where others cover them, if the server allows it.
    async fn capture(&self, region: Rect, in_front: &[Handle]) -> Result<Picture>;

    /// Whether `capture` heeds `in_front`.
    fn shows_covered_windows(&self) -> bool {
        true
    }

    /// The window that a press at the point would go to, where that can be told.
    async fn window_at(&self, point: Point) -> Result<Option<Handle>>;

    async fn move_pointer(&self, to: Point) -> Result<()>;

    /// Presses and releases where the pointer is.
    async fn click(&self, button: Button, count: u8, modifiers: &[Modifier]) -> Result<()>;

    /// Presses the left button, or releases it.
    async fn hold_button(&self, down: bool) -> Result<()>;

    /// Positive notches go right and down.
    async fn turn_wheel(&self, across: i32, down: i32) -> Result<()>;

    /// With `only_to`, the keys go to that window or to none: `covered` if it does not have the keyboard.
    async fn press(&self, chord: &Chord, only_to: Option<Handle>) -> Result<()>;

    /// Any Unicode text, on any layout. It stops with `covered` if `only_to` loses the keyboard meanwhile.
    async fn type_text(&self, text: &str, only_to: Option<Handle>) -> Result<()>;

    /// Whether the Escape that closes a menu leaves the keys with its menu bar.
    fn escape_stops_at_the_menu_bar(&self) -> bool {
        false
    }

    /// Lets go of whatever is still held.
    fn release_all(&self);

    /// Returns once the window's application has taken all input so far off its queue, or the window
    /// is gone. With one that cannot be asked, it returns once the display server has.
    async fn await_input_taken(&self, window: Handle) -> Result<()>;

    /// Starts watching for the user's stop signals. Input that this screen sends raises no alarm.
    async fn watch_user(&self) -> Result<Watch>;

    /// Returns the clipboard's text, or `None` if it holds none.
    async fn clipboard(&self) -> Result<Option<String>>;

    async fn set_clipboard(&self, text: &str) -> Result<()>;

    /// Returns all that the clipboard holds, be it text, a picture or files.
    async fn save_clipboard(&self) -> Result<ClipboardFormats>;

    async fn restore_clipboard(&self, formats: ClipboardFormats) -> Result<()>;
}

/// The characters for `Screen::type_text` to send, with one for each line's end.
pub fn typable(text: &str) -> Result<Vec<char>> {
    if let Some(odd) = text.chars().find(|&it| it.is_control() && !matches!(it, '\n' | '\r' | '\t')) {
        let message = format!("no key types the control character U+{:04X}", u32::from(odd));
        return Err(Error::bad_input(message, "leave it out, or `press` the key that you mean"));
    }
    Ok(text.replace("\r\n", "\n").chars().collect())
}

/// Adds how much of a text had gone out before the error.
pub fn partly_typed(mut error: Error, sent: usize, total: usize) -> Error {
    if (1..total).contains(&sent) {
        error.message += &format!(", after {sent} of {total} characters");
    }
    if sent > 0 { error.acted(Acted::Yes) } else { error }
}

pub fn window_closed() -> Error {
    Error::new(Code::Gone, "the window has closed").hint("`list` shows the windows that are open")
}

pub fn off_screen(region: Rect) -> Error {
    let message = format!("the region {region} is not on the screen");
    Error::bad_input(message, "`look` again, and give a region that lies on the monitors")
}
