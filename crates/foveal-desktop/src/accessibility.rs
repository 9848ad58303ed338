//! The traits for a system's accessibility interface: each application's elements, and actions that need
//! neither pointer nor keyboard.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::element::{Element, ElementId};
use foveal_core::error::Result;
use foveal_core::geometry::Point;
use foveal_core::surface::{Caret, Choice, ElementAction};

use crate::screen::{Handle, NativeWindow};

/// An element, and where it is drawn.
#[derive(Debug, Clone)]
pub struct Hosted {
    /// Its `layer.z` counts layers only within `host`, the native window that it is drawn in.
    pub element: Element,
    pub host: Option<Handle>,
    /// Whether its bounds are real screen coordinates, which the pointer can use.
    pub is_placed: bool,
}

/// The result of reading one application: its elements, and what is known about them.
#[derive(Debug, Default)]
pub struct Reading {
    /// Each window, with no parent, followed by its descendants. Popups come last among a window's children.
    pub elements: Vec<Hosted>,
    /// Popup windows with no elements, and whether each is known to take all input.
    pub blind_popups: Vec<(Handle, bool)>,
    pub secrets: Vec<String>,
    /// The application and the display server disagree on what is shown, as while a window opens.
    pub is_in_flux: bool,
    /// Whether the application reports that one of its windows has the keyboard.
    pub is_active: bool,
    pub caveat: Option<String>,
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

    /// Returns how long the toolkit may take to begin the action, or `None` if the element does not support it.
    async fn perform(&self, id: ElementId, action: ElementAction) -> Result<Option<Duration>>;

    /// False if the element has no way to take a value, or cannot hold this one.
    async fn assign(&self, id: ElementId, value: &str) -> Result<bool>;

    async fn value(&self, id: ElementId) -> Result<String>;

    /// Moves the caret or selects all. Returns false if that has to be done with keys.
    async fn place_caret(&self, id: ElementId, caret: Caret) -> Result<bool>;

    /// Returns another element that would get a press at this point, given as fractions of the element's size.
    async fn cover_at(&self, id: ElementId, shares: Point) -> Option<ElementId>;

    /// Scrolls it into view. False if that has to be done with the wheel.
    async fn reveal(&self, id: ElementId) -> Result<bool>;

    /// Scrolls a box by that share of its range, across and down. False if that has to be done with the wheel.
    async fn scroll_by(&self, id: ElementId, shares: Point) -> Result<bool>;

    /// How far a notch of the wheel scrolls a box of this length.
    fn notch(&self, length: f64) -> f64;

    async fn choices(&self, id: ElementId) -> Result<Vec<Choice>>;

    async fn choose(&self, id: ElementId, position: usize) -> Result<()>;
}
