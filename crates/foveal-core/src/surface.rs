//! What the engine needs from a browser or a desktop. A surface reports facts and carries out
//! input; which element is meant, and whether the action worked, is decided elsewhere.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::element::ElementId;
use crate::error::{Code, Error, Result};
use crate::frame::Frame;
use crate::geometry::{Point, Rect};
use crate::keys::{Chord, Modifier};
use crate::tree::Tree;

/// Numbers that a session gives out only once, whatever becomes of its daemon.
pub trait IdSource: Send + Sync {
    /// The first of `count` fresh numbers in a row.
    fn take(&self, count: u64) -> Result<u64>;

    /// Tells a stale id from a made-up one.
    fn has_issued(&self, id: u64) -> bool;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SurfaceKind {
    Browser,
    /// Its pointer and keyboard may be a person's too, and elements can be operated without them.
    Desktop,
}

impl SurfaceKind {
    /// What messages call the thing that takes input.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Browser => "the page",
            Self::Desktop => "the application",
        }
    }
}

/// A tab.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TabInfo {
    pub id: u64,
    pub title: String,
    pub url: String,
    /// Commands go to this one.
    pub active: bool,
}

/// What has happened beside the elements since the last action's reply.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SideEffects {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tabs_opened: Vec<TabInfo>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tabs_closed: Vec<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<Downloaded>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub console_errors: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_requests: Vec<String>,
    /// Messages that came and went while the action settled.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flashed: Vec<String>,
    /// For the reply's `note`.
    #[serde(skip)]
    pub remarks: Vec<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Downloaded {
    pub name: String,
    /// `done`, `running` or `failed`.
    pub state: String,
    pub path: Option<PathBuf>,
    pub bytes: u64,
    pub cause: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HistoryNavigation {
    Back,
    Forward,
    Reload,
}

/// Where the surface stands, which is cheap to ask.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct View {
    pub viewport: Rect,
    /// All that can be scrolled to, in the viewport's coordinates.
    pub page: Rect,
    /// Device pixels to one unit of the surface.
    pub scale: f64,
    /// Changes with any navigation, scroll or resize, after which a picture's points are stale.
    pub stamp: String,
    /// The serial of the document that was measured, where another may replace it.
    pub document: Option<u64>,
}

/// A picture as the surface gave it.
#[derive(Debug, Clone)]
pub struct Capture {
    pub png: Vec<u8>,
    pub frame: Frame,
}

/// What the pointer is to do at an element.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "intent", rename_all = "lowercase")]
pub enum Intent {
    /// Press or hover; on these words, if the element holds more.
    Point { words: Option<String> },
    /// Turn the wheel where no inner scroller would take the turn.
    Wheel { vertical: bool },
}

/// Whether the pointer can reach an element now.
#[derive(Debug, Clone, PartialEq)]
pub enum HitTest {
    At(Point),
    /// Still on its way; worth asking again.
    Moving,
    Covered {
        by: Option<ElementId>,
        /// The surface's own words for what is in the way.
        description: String,
        /// Something is animating, so the cover may be about to leave.
        in_motion: bool,
    },
    /// No part of it can be brought into view.
    OutOfReach,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Gesture {
    Hover,
    Click {
        button: Button,
        count: u8,
        modifiers: Vec<Modifier>,
    },
    Wheel {
        dx: f64,
        dy: f64,
    },
    /// The three parts of a drag. The end of the action lets go of a button that is still held.
    DragStart,
    DragMove,
    DragEnd,
}

impl Gesture {
    pub const CLICK: Self = Self::Click { button: Button::Left, count: 1, modifiers: Vec::new() };
}

/// What became of a press that was meant for an element.
#[derive(Debug, Clone, PartialEq)]
pub enum Delivery {
    Delivered,
    /// Something else had come under the pointer, and the press was withheld from it.
    Withheld {
        description: String,
    },
    /// The element was replaced by its like between press and release, so nothing was clicked.
    Detached,
    /// The element never saw it, and something else may have.
    Lost,
}

/// What an element can be asked to do with neither pointer nor keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ElementAction {
    Press,
    Focus,
    /// Open it if it is closed, and close it if it is open.
    Unfold,
    ContextMenu,
    Increment,
    Decrement,
}

/// Where the caret goes when a field is given the focus.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Caret {
    Unchanged,
    SelectAll,
    End,
}

/// One option of a list that the surface can read without opening it.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Choice {
    pub label: String,
    pub value: String,
    pub selected: bool,
    pub disabled: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct SettleTimeouts {
    /// How long to wait for the action's work.
    pub cap: Duration,
    /// How long to wait for a page that the action began to load.
    pub load: Duration,
    /// Timers up to this long count as the action's work.
    pub longest_timer: Duration,
}

fn for_pages<T>(what: &str, way_out: &str) -> Result<T> {
    Err(Error::new(Code::Unsupported, format!("{what} only in a browser, and this is a desktop"))
        .hint(way_out))
}

/// Calls have no deadline of their own: the engine drops one that outlasts the command's.
/// What only one medium has comes with a body for the other.
#[async_trait]
pub trait Surface: Send + Sync {
    fn kind(&self) -> SurfaceKind;

    /// The active tab or window, frames included. A back end may read only what changed, and
    /// hand back the same tree when nothing did. Reading changes nothing on the surface.
    async fn read(&self) -> Result<Arc<Tree>>;

    async fn windows(&self) -> Result<Vec<TabInfo>> {
        for_pages(
            "there are tabs to switch",
            "`list` shows the windows, and `focus --window ID` switches to one",
        )
    }

    /// Makes it the one that commands go to.
    async fn activate(&self, _window: u64) -> Result<()> {
        for_pages(
            "there are tabs to switch",
            "`list` shows the windows, and `focus --window ID` switches to one",
        )
    }

    /// On a desktop, the number is the id of the window's element.
    async fn close_window(&self, window: u64) -> Result<()>;

    /// Each piece of news is given once.
    async fn side_effects(&self) -> SideEffects;

    async fn view(&self) -> Result<View>;

    /// A picture that holds at least `region`, which may reach beyond the viewport, at `zoom` times
    /// the surface's own resolution. Fails with [`Error::replaced`] if the view's document has gone.
    async fn capture(&self, view: &View, region: Rect, zoom: f64) -> Result<Capture>;

    /// Something of another's that a picture of this region shows in place of the surface.
    async fn cover_in(&self, _region: Rect) -> Result<Option<String>> {
        Ok(None)
    }

    /// Whether the document that this element was read from, a page's or a frame's, is still shown. It is always
    /// true where documents are not replaced.
    fn has_document_of(&self, _id: ElementId) -> bool {
        true
    }

    /// A canvas's own pixels, if they can be had.
    async fn canvas(&self, _id: ElementId) -> Result<Option<Capture>> {
        Ok(None)
    }

    /// Returns when something may have changed, or after `longest`.
    async fn await_change(&self, longest: Duration) -> Result<()>;

    /// Whether the Escape that closes a menu leaves the keys with its menu bar.
    fn escape_stops_at_the_menu_bar(&self) -> bool {
        false
    }

    /// Until `end_turn`, input for foveal's own dashboard is `denied`.
    fn shield_dashboard(&self) {}

    /// Refuses a point where a drag may not end, before the drag begins.
    async fn vet_drop(&self, _at: Point) -> Result<()> {
        Ok(())
    }

    /// Gives the surface the keyboard, if another application has it.
    async fn come_forward(&self) -> Result<()> {
        Ok(())
    }

    /// From here on, requests, timers and animations count as the work of the coming action.
    async fn begin_action(&self) -> Result<()>;

    /// Waits for that work to end. False if it was still going on at the cap. A page that the
    /// action began to load, and that failed, is `navigation_failed`.
    async fn settle(&self, timeouts: SettleTimeouts) -> Result<bool>;

    /// What starts from here on is the surface's own doing.
    fn end_action(&self) {}

    /// The action is over, whether or not it gave any input.
    fn end_turn(&self) {}

    /// Scrolls the element into view.
    async fn reveal(&self, id: ElementId) -> Result<()>;

    /// Brings the element into view if need be, and finds a point, inside `crop`, where it is topmost.
    async fn aim(&self, id: ElementId, intent: &Intent, crop: Option<Rect>) -> Result<HitTest>;

    /// With `meant_for`, a press is kept from any other element.
    async fn point(&self, at: Point, gesture: &Gesture, meant_for: Option<ElementId>) -> Result<Delivery>;

    async fn press(&self, chord: &Chord) -> Result<()>;

    /// Key by key, into whatever has the focus.
    async fn type_text(&self, text: &str) -> Result<()>;

    /// All at once, as a paste does.
    async fn insert_text(&self, text: &str) -> Result<()> {
        self.type_text(text).await
    }

    /// Whether the element took the focus.
    async fn focus(&self, id: ElementId, caret: Caret) -> Result<bool>;

    /// False if the element has no way to do that. It never passes through a modal dialog.
    async fn perform(&self, _id: ElementId, _deed: ElementAction) -> Result<bool> {
        Ok(false)
    }

    /// Ends an edit as leaving the field does.
    async fn commit(&self, _id: ElementId) -> Result<()> {
        Ok(())
    }

    /// The whole value, a password's too. It is for checking, and must not reach a reply.
    async fn value(&self, id: ElementId) -> Result<String>;

    /// Sets a field of `Entry::Assigned`, or on a desktop any field. False, with the field as it was, if it cannot hold the value.
    async fn assign(&self, id: ElementId, value: &str) -> Result<bool>;

    /// The options of a field of `Entry::Listed`, or the suggestions that a page has for a text field.
    async fn choices(&self, id: ElementId) -> Result<Vec<Choice>>;

    /// Makes exactly these options the selected ones.
    async fn choose(&self, id: ElementId, positions: &[usize]) -> Result<()>;

    /// Whether something with this name exists, but is not shown.
    async fn has_hidden(&self, _name: &str) -> bool {
        false
    }

    /// The texts around a value wherever the surface holds it without showing it.
    async fn source_texts_with(&self, _value: &str) -> Vec<String> {
        Vec::new()
    }

    /// The elements that a CSS selector picks. Later reads include those of them that are shown.
    async fn query(&self, _selector: &str) -> Result<Vec<ElementId>> {
        for_pages("--selector and --test-id work", "name the element with --text or --id")
    }

    /// Returns once the new page has begun to arrive; `settle` waits for the rest.
    async fn navigate(&self, _url: &str) -> Result<()> {
        for_pages("there are pages to go to", "use the application's own controls, or `open` a page")
    }

    async fn travel(&self, _way: HistoryNavigation) -> Result<()> {
        for_pages("there are pages to go to", "use the application's own controls, or `open` a page")
    }

    /// Gives the files to a file field, even a hidden one, or else to the chooser that a click has
    /// opened. False if it is no file field, or no chooser is open.
    async fn upload(&self, _field: Option<ElementId>, _files: &[PathBuf]) -> Result<bool> {
        for_pages("files are passed this way", "use the application's file chooser")
    }

    /// Sends the next download to `to`, and gives the count to pass to `await_download`.
    fn expect_download(&self, _to: Option<&Path>) -> Result<usize> {
        for_pages("files are passed this way", "use the application's file chooser")
    }

    /// Downloads what the tab shows, if that is a file and no page. Says whether it is.
    async fn save_shown_file(&self) -> Result<bool> {
        Ok(false)
    }

    /// Returns once a download after that many has ended, well or badly.
    async fn await_download(&self, _earlier: usize) -> Result<()> {
        for_pages("files are passed this way", "use the application's file chooser")
    }

    /// What is shown of the page, or of one element, as HTML.
    async fn shown_html(&self, _element: Option<ElementId>) -> Result<String> {
        for_pages("`markdown` works", "`read --all` gives all of the text")
    }

    /// The latest messages, the oldest first.
    async fn console(&self) -> Result<Vec<String>> {
        for_pages("there is a console", "what a launched program writes is in the file that `launch` names")
    }

    async fn pdf(&self, _landscape: bool) -> Result<Vec<u8>> {
        for_pages("`pdf` works", "use `screenshot`, or the application's own way to print")
    }

    async fn evaluate(&self, _script: &str) -> Result<serde_json::Value> {
        for_pages("scripts run", "`read` and `find` tell what an application shows")
    }
}
