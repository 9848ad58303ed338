//! The traits for a system's accessibility interface: each application's elements, and actions that need
//! neither pointer nor keyboard.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::element::{Element, ElementId};
use foveal_core::error::{Error, Result};
use foveal_core::geometry::Point;
use foveal_core::surface::{Caret, Choice, Documents, ElementAction};

use crate::screen::{Handle, NativeWindow};

/// An element, and where it is drawn.
#[derive(Debug, Clone)]
pub struct HostedElement {
    /// Its `layer.z` counts layers only within `host`, the native window that it is drawn in.
    pub element: Element,
    pub host: Option<Handle>,
    /// The key of the outline's node that it was made from.
    pub key: String,
}

/// The result of reading one application: its elements, and what is known about them.
#[derive(Debug, Default)]
pub struct Reading {
    /// Each window, with no parent, followed by its descendants. Popups come last among a window's children.
    pub elements: Vec<HostedElement>,
    /// Popup windows that have no elements, and take all input.
    pub treeless_popups: Vec<Handle>,
    pub secrets: Vec<String>,
    /// The application and the display server disagree on what is shown, as while a window opens.
    pub is_in_flux: bool,
    /// Whether the application reports that one of its windows has the keyboard.
    pub is_active: bool,
    pub warnings: Vec<String>,
}

impl Reading {
    pub fn key_of(&self, id: ElementId) -> Result<&str> {
        let hosted = self.elements.iter().find(|it| it.element.id == id);
        hosted.map(|it| it.key.as_str()).ok_or_else(Error::vanished)
    }

    pub fn id_of(&self, key: &str) -> Option<ElementId> {
        self.elements.iter().find(|it| it.key == key).map(|it| it.element.id)
    }
}

/// A change to an element that needs neither the pointer nor the keyboard.
#[derive(Debug, Clone)]
pub enum Operation {
    Perform(ElementAction),
    Assign(String),
    /// Moves the caret to the end, or selects all. It is never `Caret::Unchanged`.
    PlaceCaret(Caret),
    /// Scrolls it into view.
    Reveal,
    /// Scrolls a box by that share of its range, across and down.
    ScrollBy(Point),
    /// Picks the option at that position.
    Choose(usize),
}

#[async_trait]
pub trait Accessibility: Send + Sync {
    /// Lists the applications without calling them, so that a stopped one cannot block it.
    async fn applications(&self) -> Result<Vec<Arc<dyn Application>>>;
}

#[async_trait]
pub trait Application: Send + Sync {
    fn pid(&self) -> u32;

    /// The `application` of its `ActivityEvent::Element` events.
    fn key(&self) -> &str;

    async fn name(&self) -> Option<String>;

    /// How long after input the application may take to report a change.
    fn event_latency(&self) -> Duration;

    /// Returns once it has worked through all that it was sent, and its events have reached `Activity`.
    /// False if it has ended.
    async fn catch_up(&self) -> bool;

    /// `windows` are its own, from the bottom to the top, if the display server tells them.
    /// With `is_painting_reported`, an application with no new events is not read again.
    async fn read(
        &self,
        windows: Option<&[NativeWindow]>,
        is_painting_reported: bool,
    ) -> Result<Arc<Reading>>;

    /// Returns how long the toolkit may take to begin. `None` means that the element has no way to do it, or
    /// cannot hold the value, which leaves the pointer and the keyboard.
    async fn operate(&self, id: ElementId, operation: Operation) -> Result<Option<Duration>>;

    async fn value(&self, id: ElementId) -> Result<String>;

    /// Returns another element that would get a press at this point, given as fractions of the element's size.
    async fn cover_at(&self, id: ElementId, shares: Point) -> Option<ElementId>;

    /// How far a notch of the wheel scrolls a box of this length.
    fn notch(&self, length: f64) -> f64;

    async fn choices(&self, id: ElementId) -> Result<Vec<Choice>>;

    /// Whether `choices` opens this list, and so takes the focus from where it was.
    async fn opens_list_to_read(&self, _id: ElementId) -> bool {
        false
    }

    /// Whether the element is still where it was read, and under the pointer if the toolkit shows that.
    async fn confirm_place(&self, _id: ElementId) -> bool {
        true
    }

    fn content(&self) -> Option<&dyn Content> {
        None
    }
}

/// Direct access to the text of documents and the cells of sheets. Offsets count UTF-16 units of an element's value.
#[async_trait]
pub trait Content: Documents {
    /// Returns false if the element cannot select by itself.
    async fn select(&self, id: ElementId, range: Range<usize>) -> Result<bool>;

    async fn selection(&self, id: ElementId) -> Result<String>;

    /// Returns the middle of a character, as fractions of the element's size.
    async fn place_of_character(&self, id: ElementId, offset: usize) -> Option<Point>;
}
