//! The smaller types that results are made of.

use std::path::PathBuf;

use foveal_core::geometry::Size;
use foveal_core::short_ids::ShortId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Image {
    pub id: u64,
    pub path: PathBuf,
    pub width: u32,
    pub height: u32,
    pub clip: [i64; 4],
    pub focused: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AppView {
    pub name: String,
    pub pid: u32,
    /// Whether it has elements to read. If not, it can be operated only by pixels.
    pub tree: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stopped: bool,
    /// Its windows, the frontmost first.
    pub windows: Vec<WindowView>,
}

#[serde_with::skip_serializing_none]
#[serde_with::apply(bool => #[serde(skip_serializing_if = "std::ops::Not::not")])]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WindowView {
    /// Also its element's id.
    pub id: ShortId,
    pub title: String,
    pub b: Option<[i64; 4]>,
    pub dialog: bool,
    pub modal: bool,
    /// It has the keyboard.
    pub active: bool,
    /// Minimised, or on another workspace.
    pub hidden: bool,
}

/// How two pictures differ. With `sizes`, they could not be compared further.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    pub same: bool,
    pub sizes: Option<[Size; 2]>,
    pub changed_pixels: Option<u64>,
    /// From 0 to 1, of the pixels that were compared.
    pub changed_share: Option<f64>,
    pub regions: Option<Vec<[i64; 4]>>,
    pub highlighted: Option<PathBuf>,
    /// What the page looked like, when that was not its baseline.
    pub actual: Option<PathBuf>,
}

/// How far a scroll moved, where it is now, and its limit. Each pair is x, then y.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Scrolled {
    pub by: [i64; 2],
    pub at: [i64; 2],
    pub max: [i64; 2],
}

/// One finding of `doctor`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub check: String,
    pub ok: bool,
    pub found: String,
    pub fix: Option<String>,
}
