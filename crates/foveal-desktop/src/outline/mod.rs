//! The back end that Windows and macOS share, since the accessibility calls of both block.
//!
//! The system implements `BlockingApp`, which reads one application as an `Outline` of nested nodes.
//! `AppWorker` runs that on a thread of its own, and turns the outline into a `Reading`.

mod compose;
mod worker;

use std::time::Duration;

use foveal_core::element::Element;
use foveal_core::error::Result;
use foveal_core::geometry::Point;
use foveal_core::surface::{Caret, Choice, ElementAction};

pub use compose::compose;
pub use worker::{AppWorker, AppWorkers};

use crate::screen::{Handle, NativeWindow};

/// A read stops at this many objects, or this deep, and says so.
pub const MAX_NODES: usize = 20_000;
pub const DEEPEST: usize = 128;

/// How a node lies in relation to its parent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Stacking {
    #[default]
    Inline,
    /// It cuts its children off at its edge, as a box that scrolls does.
    Clipping,
    /// It floats over the rest of its host, as a web page's dialog does.
    Floating { modal: bool },
    /// A menu, a list or a popover that the system stacks. With no handle it is drawn in its window.
    Popup { host: Option<Handle>, modal: bool },
    /// A window, a dialog or a sheet, wherever the system's tree has it. `floating` is true of the last two.
    Window { host: Option<Handle>, floating: bool, modal: bool },
}

/// One of the system's objects.
#[derive(Debug, Clone, Default)]
pub struct Node {
    /// Unique to the object, and stable for as long as it exists.
    pub key: String,
    /// Its role, names, value, states, bounds on the screen and scroll. The rest is filled in.
    pub element: Element,
    pub stacking: Stacking,
    pub children: Vec<Node>,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// Windows from the bottom to the top. Any other root belongs to the window before it.
    pub roots: Vec<Node>,
    /// Whether the application reports that one of its windows has the keyboard.
    pub is_active: bool,
    /// It changed while it was read.
    pub is_in_flux: bool,
    pub caveat: Option<String>,
}

/// The blocking form of `Application`, with a node's key in place of an id. No call may block for ever.
pub trait BlockingApp: 'static {
    fn name(&mut self) -> Option<String>;

    fn catch_up(&mut self) -> bool;

    fn outline(&mut self, windows: &[NativeWindow]) -> Result<Outline>;

    /// It must not wait for a dialog that the action opens to close.
    fn perform(&mut self, key: &str, action: ElementAction) -> Result<Option<Duration>>;

    fn assign(&mut self, key: &str, value: &str) -> Result<bool>;

    fn value(&mut self, key: &str) -> Result<String>;

    fn place_caret(&mut self, key: &str, caret: Caret) -> Result<bool>;

    /// Returns the key of another object that would get a press at this point, given as fractions of the size.
    fn cover_at(&mut self, key: &str, shares: Point) -> Option<String>;

    fn reveal(&mut self, key: &str) -> Result<bool>;

    fn scroll_by(&mut self, key: &str, shares: Point) -> Result<bool>;

    fn choices(&mut self, key: &str) -> Result<Vec<Choice>>;

    fn choose(&mut self, key: &str, position: usize) -> Result<()>;
}
