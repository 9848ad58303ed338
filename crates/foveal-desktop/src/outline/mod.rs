//! The one way from a system's accessibility tree to elements.
//!
//! Each system translates one application's objects into an `Outline` of nested nodes. `compose` decides what is
//! kept, what is in view and how it is layered, and an `IdRegistry` numbers the result. Windows and macOS, whose
//! calls block, do so through a `BlockingApp`, which an `AppWorker` runs on a thread of its own.

mod compose;
mod ids;
mod worker;

use foveal_core::element::Element;
use foveal_core::geometry::Rect;

pub use compose::compose;
pub(crate) use compose::window_element;
pub(crate) use ids::IdRegistry;
pub use worker::{AppWorker, AppWorkers, BlockingApp};

use crate::screen::Handle;

/// A read stops at this many objects, or this deep.
pub const MAX_NODES: usize = 20_000;
pub const MAX_DEPTH: usize = 200;

/// How a node lies in relation to its parent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Stacking {
    #[default]
    Inline,
    /// It cuts its children off at its edge, as a box that scrolls does.
    Clipping,
    /// It floats over the rest of its host, as a web page's dialog does.
    Floating { modal: bool },
    /// A window that is drawn inside another. It clips, and lies over those of a lower level.
    Subwindow { level: u32 },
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
    /// The part of its parent that it can be seen in, if not all: rows scroll on under a table's headers.
    pub clip: Option<Rect>,
    /// It is out of view, and the system does not tell where.
    pub is_scrolled_away: bool,
    /// It is a table or a list of which only the rows in view were read.
    pub has_unread_rows: bool,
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
    /// The read stopped at `MAX_NODES` or `MAX_DEPTH`.
    pub is_cut_short: bool,
    /// The application's popup windows take all input, even those that the display server does not call modal.
    pub has_modal_popups: bool,
    pub warnings: Vec<String>,
}
