//! The answer to a command. Fields appear in this order, and only when they are set.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use foveal_core::changes::Changes;
use foveal_core::element::ElementId;
use foveal_core::error::{Cause, Code, Error};
use foveal_core::geometry::Size;
use foveal_core::listing::{ElementView, Omitted};
use foveal_core::recording::Recording;
use foveal_core::render::{self, Format};
use foveal_core::surface::{SideEffects, TabInfo};

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    /// Its number in a script.
    pub step: Option<usize>,
    pub ok: bool,
    pub action: Option<String>,
    /// Its number in a stream. The reply that ends a stream has none.
    pub event: Option<usize>,
    pub error: Option<Error>,
    /// The error's cause, on the daemon's socket only.
    pub cause: Option<Cause>,
    pub session: Option<String>,
    /// The application that commands now go to.
    pub app: Option<String>,
    pub pid: Option<u32>,
    /// A virtual desktop's X display, and the file with its key.
    pub display: Option<String>,
    pub xauthority: Option<PathBuf>,
    /// The file that gets what a launched program writes.
    pub output: Option<PathBuf>,
    pub url: Option<String>,
    pub title: Option<String>,
    /// The overlay in front.
    pub overlay: Option<String>,
    pub auto_scoped: Option<String>,
    pub target: Option<ElementView>,
    /// `word` or `substring`, when the name did not match exactly.
    pub r#match: Option<String>,
    /// How a tie was broken.
    pub chosen_by: Option<String>,
    /// Where on the surface a point in a picture landed.
    pub point: Option<[f64; 2]>,
    /// Where a drag ended, and on what.
    pub to: Option<[f64; 2]>,
    pub dropped_on: Option<ElementView>,
    /// What the field holds now.
    pub value: Option<String>,
    /// The field holds what was entered, but in another form.
    pub reformatted: Option<bool>,
    pub options: Option<Vec<String>>,
    pub scroll: Option<Scrolled>,
    #[serde(with = "serde_with::rust::unwrap_or_skip")]
    pub result: Option<Value>,
    pub count: Option<usize>,
    pub elements: Option<Vec<ElementView>>,
    pub omitted: Option<Omitted>,
    pub tabs: Option<Vec<TabInfo>>,
    pub apps: Option<Vec<AppView>>,
    pub monitors: Option<Vec<[i64; 4]>>,
    /// What the clipboard holds.
    pub text: Option<String>,
    pub image: Option<Image>,
    /// Of a canvas's own pixels, as RGBA bytes row by row.
    pub sha256: Option<String>,
    pub legend: Option<String>,
    pub crop: Option<[i64; 4]>,
    pub color: Option<String>,
    pub rgb: Option<[u8; 3]>,
    #[serde(flatten)]
    pub comparison: Option<Comparison>,
    pub baseline: Option<PathBuf>,
    pub checks: Option<Vec<Check>>,
    /// The file that the command wrote.
    pub path: Option<PathBuf>,
    pub cookies: Option<usize>,
    pub origins: Option<usize>,
    pub markdown: Option<String>,
    pub console: Option<Vec<String>>,
    /// A script's file, and what was saved of its failure.
    pub file: Option<PathBuf>,
    pub picture: Option<PathBuf>,
    pub console_log: Option<PathBuf>,
    /// The steps that ran, in that order.
    pub steps: Option<Vec<Reply>>,
    /// One for each of several scripts.
    pub files: Option<Vec<Reply>>,
    pub changes: Option<Changes>,
    #[serde(flatten)]
    pub side_effects: SideEffects,
    pub settled: Option<bool>,
    pub verified: Option<bool>,
    pub note: Option<String>,
    /// For a run's record. No other client asks for it.
    pub recording: Option<Recording>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub id: u64,
    pub path: PathBuf,
    pub width: u32,
    pub height: u32,
    pub clip: [i64; 4],
    pub focused: bool,
}

fn is_false(flag: &bool) -> bool {
    !flag
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AppView {
    pub name: String,
    pub pid: u32,
    /// It has elements to read. Without them it works by pixels.
    pub tree: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub stopped: bool,
    /// The frontmost first.
    pub windows: Vec<WindowView>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WindowView {
    /// Also its element's id.
    pub id: ElementId,
    pub title: String,
    pub b: Option<[i64; 4]>,
    #[serde(skip_serializing_if = "is_false")]
    pub dialog: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub modal: bool,
    /// It has the keyboard.
    #[serde(skip_serializing_if = "is_false")]
    pub active: bool,
    /// Minimised, or on another workspace.
    #[serde(skip_serializing_if = "is_false")]
    pub hidden: bool,
}

/// How two pictures differ. With `sizes`, they could not be compared further.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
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

/// Each pair is across, then down.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scrolled {
    pub by: [i64; 2],
    pub at: [i64; 2],
    pub max: [i64; 2],
}

/// One finding of `doctor`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub check: String,
    pub ok: bool,
    pub found: String,
    pub fix: Option<String>,
}

impl Reply {
    pub fn done() -> Self {
        Self { ok: true, ..Self::default() }
    }

    pub fn add_note(&mut self, note: impl Into<String>) {
        self.note = Some(match self.note.take() {
            Some(earlier) => format!("{earlier}; {}", note.into()),
            None => note.into(),
        });
    }

    /// Returns what `render::document` does, in a fifth of the time where there are thousands of elements.
    pub fn render(mut self, format: Format) -> String {
        let elements = self.elements.as_mut().filter(|_| format == Format::Yaml).map(std::mem::take);
        let text = render::document(&self, format);
        let elements = elements.filter(|elements| !elements.is_empty());
        let Some((elements, (before, after))) = elements.zip(text.split_once("\nelements: []\n")) else {
            return text;
        };
        let mut out = format!("{before}\nelements:\n");
        for element in &elements {
            out.push_str("- ");
            render::write_element(element, &mut out);
            out.push('\n');
        }
        out + after
    }

    pub fn into_result(mut self) -> Result<Self, Error> {
        self.error.take().map_or(Ok(self), Err)
    }

    /// 0 done, 1 refused or failed, 2 bad usage. For `diff`: 0 same, 1 different, 2 trouble.
    pub fn exit_status(&self) -> u8 {
        match &self.error {
            Some(error) if error.code == Code::BadInput || self.action.as_deref() == Some("diff") => 2,
            _ => u8::from(!self.ok || self.comparison.as_ref().is_some_and(|it| !it.same)),
        }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}
