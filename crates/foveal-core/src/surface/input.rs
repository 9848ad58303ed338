//! The pointer, the keyboard and the fields of a surface.

use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::element::ElementId;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::keys::{Chord, Modifier};

#[async_trait]
pub trait Input: Send + Sync {
    /// From now on, requests, timers and animations count as the work of the coming action.
    async fn begin_action(&self) -> Result<()>;

    /// Waits for that work to end, and returns false if it was still going on at the cap. It fails with
    /// `navigation_failed` if the action began to load a page that did not load.
    async fn settle(&self, timeouts: SettleTimeouts) -> Result<bool>;

    /// Stops counting new requests, timers and animations as the action's work.
    fn end_action(&self) {}

    /// Scrolls the element into view.
    async fn reveal(&self, id: ElementId) -> Result<()>;

    /// Brings the element into view if need be, and finds a point inside `crop` at which it is topmost.
    async fn aim(&self, id: ElementId, intent: &Intent, crop: Option<Rect>) -> Result<HitTest>;

    /// Moves, presses or turns the pointer. With `meant_for`, no other element gets a press.
    async fn point(&self, at: Point, gesture: &Gesture, meant_for: Option<ElementId>) -> Result<Delivery>;

    async fn press(&self, chord: &Chord) -> Result<()>;

    /// Holds these keys down, and lets go of any others. The end of the action lets go of all.
    async fn hold_keys(&self, keys: &[Modifier]) -> Result<()>;

    /// Types key by key into whatever has the focus.
    async fn type_text(&self, typing: &Typing<'_>) -> Result<()>;

    /// Enters the text all at once into an element that has the focus. It returns false if nothing took the text.
    async fn insert_text(&self, id: ElementId, text: &str, how: Insertion) -> Result<bool>;
}

#[async_trait]
pub trait Fields: Send + Sync {
    /// Returns whether the element took the focus.
    async fn focus(&self, id: ElementId, caret: Caret) -> Result<bool>;

    /// Ends an edit, as leaving the field does.
    async fn commit(&self, _id: ElementId) -> Result<()> {
        Ok(())
    }

    /// Returns the whole value, even a password's. It is for checking, and must not reach a reply.
    async fn value(&self, id: ElementId) -> Result<String>;

    /// Sets a field of `Entry::Assigned`, or any field where there are accessibility actions. It returns false, and
    /// leaves the field as it was, if the field cannot hold the value.
    async fn assign(&self, id: ElementId, value: &str) -> Result<bool>;

    /// Returns the options of a field of `Entry::Listed`, or the suggestions that a page has for a text field.
    async fn choices(&self, id: ElementId) -> Result<Vec<Choice>>;

    /// Selects exactly the options at these positions.
    async fn choose(&self, id: ElementId, positions: &[usize]) -> Result<()>;
}

/// Text to type, and how far that has got.
pub struct Typing<'a> {
    pub text: &'a str,
    /// Typing stops with `covered` if this element loses the focus.
    pub only_to: Option<ElementId>,
    /// Whether to leave a pause after each key, for an application that has lost some.
    pub is_slow: bool,
    /// How many characters have gone out, which is still known if the call is dropped.
    pub typed: AtomicUsize,
}

/// The parts of a person's input to a field that its page could miss.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct NeededInput {
    pub click: bool,
    pub keys: bool,
}

impl NeededInput {
    pub const ALL: Self = Self { click: true, keys: true };
}

/// How text is entered all at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Insertion {
    /// As an input method commits it, so that a field which forbids pasting takes it too.
    Commit,
    /// The same, for a page that listens to no keys.
    CommitWithNoKey,
    Paste,
    /// As a paste of rich text with a paragraph for each line, for an editor that drops the blank lines of plain text.
    PasteParagraphs,
    /// A paste that offers plain text alone.
    PastePlain,
}

/// What the pointer is to do at an element.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "intent", rename_all = "lowercase")]
pub enum Intent {
    /// Press or hover, on these words if the element has more text than them.
    Point { words: Option<String> },
    /// Put the caret at this offset in the element's selectable text, in UTF-16 units.
    Caret { offset: usize },
    /// Turn the wheel where no inner scroller would take the turn.
    Wheel { vertical: bool },
}

/// Whether the pointer can reach an element now.
#[derive(Debug, Clone, PartialEq)]
pub enum HitTest {
    At(Point),
    /// The element is still moving, so the caller should ask again.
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
    /// The element was re-rendered between press and release, so nothing was clicked.
    Detached,
    /// The element did not get the press, and something else may have.
    Lost,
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
    /// A page that has nothing to do in its next frame need not draw that. The input must be of a kind that the page handles at once.
    pub may_skip_frame: bool,
}
