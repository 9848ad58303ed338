//! The result of a command that gives input: its target, what is particular to the command, and what changed.

use std::path::PathBuf;

use foveal_core::changes::Changes;
use foveal_core::listing::ElementView;
use foveal_core::surface::{SideEffects, TabInfo};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Scrolled;

/// What every action answers. `D` is what its command adds.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ActionResultWith{D}")]
pub struct ActionResult<D = Details> {
    /// In a step of `do`: the overlay that the step opened.
    pub overlay: Option<String>,
    /// The overlay that the search for the target was narrowed to.
    pub auto_scoped: Option<String>,
    pub target: Option<ElementView>,
    /// `word` or `substring`, if the name did not match exactly.
    pub r#match: Option<String>,
    /// How a tie between matches was broken.
    pub chosen_by: Option<String>,
    /// Where on the surface a point landed.
    pub point: Option<[f64; 2]>,
    // Its type depends on the command, so it is parsed by itself.
    #[serde(flatten, skip_deserializing)]
    #[schemars(!skip_deserializing)]
    pub details: D,
    /// What the target holds now.
    pub value: Option<String>,
    /// The field holds what was entered, but in another form.
    pub reformatted: Option<bool>,
    /// The first options of a list that was clicked.
    pub options: Option<Vec<String>>,
    pub changes: Option<Changes>,
    #[serde(flatten)]
    pub side_effects: SideEffects,
    /// False if the surface was still changing when the wait for it ended.
    pub settled: Option<bool>,
    /// False if foveal could not check that the action had its effect.
    pub verified: Option<bool>,
}

impl ActionResult {
    /// Returns the element that a drag was to end on.
    pub fn dropped_on(&self) -> Option<&ElementView> {
        if let Details::Drag(drag) = &self.details { drag.dropped_on.as_ref() } else { None }
    }
}

/// For an action that adds nothing.
#[derive(Deserialize, JsonSchema)]
pub struct NoDetails {}

impl From<NoDetails> for Details {
    fn from(_: NoDetails) -> Self {
        Self::None
    }
}

macro_rules! details {
    ($($variant:ident($details:ty)),+) => {
        /// The part of an action's result that depends on its command.
        #[derive(Debug, Clone, Default, PartialEq, Serialize)]
        #[serde(untagged)]
        pub enum Details {
            #[default]
            None,
            $($variant($details),)+
        }

        $(impl From<$details> for Details {
            fn from(details: $details) -> Self {
                Self::$variant(details)
            }
        })+
    };
}

details!(
    Open(OpenDetails),
    Launch(LaunchDetails),
    Drag(DragDetails),
    SelectText(SelectTextDetails),
    Window(WindowDetails),
    Scroll(ScrollDetails),
    Eval(EvalDetails),
    Tab(TabDetails),
    Download(DownloadDetails)
);

/// What `open` adds.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OpenDetails {
    /// Where the page is after any redirects.
    pub url: Option<String>,
}

/// What `launch` and `focus` add.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LaunchDetails {
    /// The application that commands now go to.
    pub app: Option<String>,
    pub pid: Option<u32>,
    /// A virtual desktop's X display.
    pub display: Option<String>,
    /// The file with that display's key.
    pub xauthority: Option<PathBuf>,
    /// The file that gets what a launched program writes.
    pub output: Option<PathBuf>,
}

/// What `drag` adds.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DragDetails {
    /// Where it ended.
    pub to: Option<[f64; 2]>,
    pub dropped_on: Option<ElementView>,
}

/// What `select-text` adds.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SelectTextDetails {
    /// What is selected now. It is empty after `--caret`.
    pub selection: Option<String>,
}

/// What `window` adds.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WindowDetails {
    /// Where the window is now, unless it is minimised.
    pub b: Option<[i64; 4]>,
}

/// What `scroll` adds.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScrollDetails {
    pub scroll: Option<Scrolled>,
}

/// What `eval` adds.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EvalDetails {
    #[serde(default, with = "serde_with::rust::unwrap_or_skip")]
    #[schemars(with = "Option<Value>")]
    pub result: Option<Value>,
}

/// What `tab` adds.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TabDetails {
    pub tabs: Option<Vec<TabInfo>>,
}

/// What `download` adds.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DownloadDetails {
    /// Where the file was saved.
    pub path: Option<PathBuf>,
}
