//! What the engine needs from a browser or a desktop.
//!
//! A back end implements [`Surface`], [`Input`] and [`Fields`], and whichever capabilities it has. It reports facts
//! and carries out input. Which element is meant, and whether an action worked, is decided elsewhere.
//!
//! No call has a deadline of its own: the engine drops a call that outlasts its command's.

mod capabilities;
mod input;
mod inspection;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use capabilities::*;
pub use input::*;
pub use inspection::*;

use crate::error::Result;
use crate::frame::Frame;
use crate::geometry::Rect;
use crate::short_ids::ShortIds;
use crate::tree::Tree;

#[async_trait]
pub trait Surface: Input + Fields {
    /// What messages call the thing that takes input, such as "the page".
    fn noun(&self) -> &'static str;

    /// Returns the elements of the active tab or window, frames included. A back end may return the same tree
    /// again when nothing has changed. Reading changes nothing on the surface.
    async fn read(&self) -> Result<Arc<Tree>>;

    /// Returns what has happened since the last call, apart from changes to elements.
    async fn side_effects(&self) -> SideEffects;

    async fn view(&self) -> Result<View>;

    /// Returns a picture that holds at least `region`, which may reach beyond the viewport, at `zoom` times the
    /// surface's own resolution. It fails with `Error::replaced` if the view's document has gone.
    async fn capture(&self, view: &View, region: Rect, zoom: f64) -> Result<Capture>;

    /// Returns when something may have changed, or after `longest`.
    async fn await_change(&self, longest: Duration) -> Result<()>;

    fn recognition(&self) -> Option<&dyn Recognition> {
        None
    }

    fn tabs(&self) -> Option<&dyn Tabs> {
        None
    }

    fn navigation(&self) -> Option<&dyn Navigation> {
        None
    }

    fn files(&self) -> Option<&dyn Files> {
        None
    }

    fn dom(&self) -> Option<&dyn Dom> {
        None
    }

    fn text_selection(&self) -> Option<&dyn TextSelection> {
        None
    }

    fn documents(&self) -> Option<&dyn Documents> {
        None
    }

    fn scripting(&self) -> Option<&dyn Scripting> {
        None
    }

    fn accessibility_actions(&self) -> Option<&dyn AccessibilityActions> {
        None
    }

    fn native_windows(&self) -> Option<&dyn NativeWindows> {
        None
    }
}

/// Issues ids, and never the same one twice.
pub trait IdSource: Send + Sync {
    /// Reserves `count` consecutive ids, and returns the first.
    fn take(&self, count: u64) -> Result<u64>;

    /// Whether the id was ever issued, which tells a stale id from an invented one.
    fn has_issued(&self, id: u64) -> bool;

    /// Returns the table by which clients know the elements that get their ids here.
    fn short_ids(&self) -> ShortIds {
        ShortIds::default()
    }
}

/// A browser tab, as replies list it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TabInfo {
    pub id: u64,
    pub title: String,
    pub url: String,
    /// Commands go to this one.
    pub active: bool,
}

impl TabInfo {
    /// Returns a sentence for a model about the tabs that a person has left open, if there are several.
    pub fn describe_all(tabs: &[Self]) -> Option<String> {
        let describe = |tab: &Self| {
            let [title, url] = [&tab.title, &tab.url].map(|it| crate::text::excerpt(it));
            format!("tab {} {title} at {url}{}", tab.id, if tab.active { ", which you are on" } else { "" })
        };
        (tabs.len() > 1).then(|| {
            format!("These tabs are open: {}.", Vec::from_iter(tabs.iter().map(describe)).join("; "))
        })
    }
}

/// What has happened since the last action's reply, apart from changes to elements.
#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")])]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SideEffects {
    pub tabs_opened: Vec<TabInfo>,
    pub tabs_closed: Vec<u64>,
    pub downloads: Vec<Downloaded>,
    pub console_errors: Vec<String>,
    pub failed_requests: Vec<String>,
    /// Messages that came and went while the action settled.
    pub flashed: Vec<String>,
    /// For the reply's `note`.
    #[serde(skip)]
    pub remarks: Vec<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Downloaded {
    pub name: String,
    /// `done`, `running` or `failed`.
    pub state: String,
    pub path: Option<PathBuf>,
    pub bytes: u64,
    pub cause: Option<String>,
}

/// The surface's size, scale and scroll position, which are cheaper to get than its tree.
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
