//! What each command answers, as one type for each. Fields appear in this order, and only when they are set.

mod action;
mod developer;
mod parts;

use std::path::PathBuf;

use foveal_core::changes::Changes;
use foveal_core::listing::{ElementView, Omitted};
use foveal_core::resolve::MatchingRows;
use foveal_core::surface::TabInfo;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use action::*;
pub use developer::*;
pub use parts::*;

/// The result of `read`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReadResult {
    pub url: Option<String>,
    pub title: Option<String>,
    /// The overlay that is in front.
    pub overlay: Option<String>,
    pub elements: Vec<ElementView>,
    /// What the budget left out.
    pub omitted: Option<Omitted>,
}

/// The result of `find`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FindResult {
    /// The overlay that is in front.
    pub overlay: Option<String>,
    /// How many elements match, including any that are left out.
    pub count: usize,
    pub elements: Vec<ElementView>,
    /// What the budget left out.
    pub omitted: Option<Omitted>,
}

/// The result of `list`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListResult {
    pub tabs: Option<Vec<TabInfo>>,
    pub apps: Option<Vec<AppView>>,
    pub monitors: Option<Vec<[i64; 4]>>,
}

/// The result of `wait` and `assert`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExpectResult {
    pub url: Option<String>,
    pub title: Option<String>,
    pub target: Option<ElementView>,
    /// `word` or `substring`, if the name did not match exactly.
    pub r#match: Option<String>,
    pub count: Option<usize>,
    #[serde(flatten)]
    pub comparison: Option<Comparison>,
    pub baseline: Option<PathBuf>,
    /// False if a part of the surface could not be read.
    pub verified: Option<bool>,
}

/// The result of `screenshot`, `look` and `read-image`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PictureResult {
    pub url: Option<String>,
    pub title: Option<String>,
    /// The overlay that is in front.
    pub overlay: Option<String>,
    pub image: Option<Image>,
    /// The hash of a canvas's own pixels, as RGBA bytes row by row.
    pub sha256: Option<String>,
    pub legend: Option<String>,
    /// The full-sized file of `--out`, if `image` is a smaller one for a model.
    pub path: Option<PathBuf>,
}

/// The result of `crop`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CropResult {
    pub crop: Option<[i64; 4]>,
}

/// The result of `pixel`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PixelResult {
    pub point: [f64; 2],
    pub color: Option<String>,
    pub rgb: Option<[u8; 3]>,
}

/// The result of `console`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ConsoleResult {
    pub console: Vec<String>,
}

/// The result of `markdown`. With `--out` it has `path` instead of the text.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MarkdownResult {
    pub url: String,
    /// What the budget left out.
    pub omitted: Option<Omitted>,
    pub path: Option<PathBuf>,
    pub markdown: Option<String>,
}

/// The result of `table`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TableResult {
    /// The cells of a spreadsheet that the rows are from.
    pub range: Option<String>,
    /// How many rows there are in all.
    pub count: usize,
    /// The headings, or a spreadsheet's column letters.
    pub columns: Vec<String>,
    pub rows: Option<Vec<Vec<String>>>,
    /// What the budget left out.
    pub omitted: Option<Omitted>,
    pub path: Option<PathBuf>,
}

/// The result of a command that only writes or shows a file, such as `pdf`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileResult {
    pub path: PathBuf,
}

/// The result of `save-state` and `load-state`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StateResult {
    pub path: Option<PathBuf>,
    pub cookies: usize,
    pub origins: usize,
}

/// The result of `clipboard`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ClipboardResult {
    /// How many characters it holds.
    pub count: usize,
    pub text: Option<String>,
}

/// An event of `observe`, or the reply that ends it.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ObserveResult {
    /// The overlay that is in front.
    pub overlay: Option<String>,
    /// How many events there were.
    pub count: Option<usize>,
    pub changes: Option<Changes>,
    /// For a library, which gets no stream: the changes of each event.
    pub events: Option<Vec<Changes>>,
}

/// The result of an `if-exists` or `if-focused` step.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ConditionResult {
    pub result: bool,
}

/// The result of a `for-each` step.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RowsResult {
    pub count: usize,
    /// `word` or `substring`, if the name did not match exactly.
    pub r#match: Option<String>,
    /// On the daemon's socket only.
    #[schemars(skip)]
    pub rows: Option<MatchingRows>,
}

/// The first event of the watch for a stop by the user.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WatchStopResult {
    /// Whether a user shares the surface.
    pub is_real: bool,
}

/// The result of `record`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RecordResult {
    /// The record's folder.
    pub path: PathBuf,
    pub turns: Option<u32>,
    pub report: Option<PathBuf>,
}

/// The result of `ask`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AskResult {
    /// What the person wrote, or "done".
    pub answer: String,
}

/// An event of a session that is watched.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FollowResult {
    /// The folder of the record that is kept for the watcher.
    pub folder: Option<PathBuf>,
    /// The turn that has just been added to it.
    pub turn: Option<serde_json::Value>,
    pub question: Option<Question>,
    /// Whether a command waits for the pause to end.
    pub is_held: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    pub id: u64,
    pub message: String,
}

/// The result of `doctor`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DoctorResult {
    pub checks: Vec<Check>,
}
