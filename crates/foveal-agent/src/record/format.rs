//! The shapes of `run.json` and of a line of `turns.jsonl`. Users keep these files, so a field may be added,
//! but any other change needs a new version and a migration.

use std::collections::BTreeMap;

use foveal_core::error::Error;
use foveal_core::recording::AriaFacts;
use foveal_protocol::command::Trigger;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::options::Options;

pub const FORMAT_VERSION: u64 = 1;
pub const RUN_FILE: &str = "run.json";
pub const TURNS_FILE: &str = "turns.jsonl";
pub const REPORT_FILE: &str = "report.html";
pub const ANIMATION_FILE: &str = "run.gif";
pub const OWN_FILES: [&str; 4] = [RUN_FILE, TURNS_FILE, REPORT_FILE, ANIMATION_FILE];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The `look` picture and its legend
    #[default]
    Sight,
    /// The `read` text and no picture, for text-only models
    Tree,
    /// One small picture and the model's own last reply, for small local models
    Pixels,
    /// A few words for each control, and only the actions that the screen permits, for small local models
    Choose,
    /// The vendor's own computer or browser tool, for the models of Anthropic, OpenAI and Gemini
    Native,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// A run that was killed also keeps this status.
    #[default]
    Running,
    Done,
    GaveUp,
    MaxTurns,
    TokenBudget,
    /// The run was in a loop that changed nothing.
    Stuck,
    /// The user stopped the run.
    Stopped,
    Error,
    /// A replay in which every step had its recorded effect.
    Passed,
    /// A replay in which a step lacked its effect, or that a model did not bring to the run's end state.
    Failed,
    /// A replay that failed, and that a model then brought to its goal.
    Healed,
    /// The record of a session, which has no goal to meet.
    Recorded,
}

impl Status {
    pub fn reached_the_goal(self) -> bool {
        matches!(self, Self::Done | Self::Passed | Self::Healed | Self::Recorded)
    }
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub version: u64,
    pub goal: String,
    pub mode: Mode,
    pub model: String,
    /// RFC 3339, in UTC.
    pub started: String,
    pub persona: Option<Persona>,
    /// The keys of the `open` step that leads to the first page, less those that may hold a password.
    pub open: Option<Map<String, Value>>,
    /// The part of a desktop: `app`, `window`, `pid` or `desktop`.
    pub on: Option<Map<String, Value>>,
    /// In a proxy's record, the server that it forwarded to.
    pub upstream: Option<String>,
    /// In a session's record, the session's name.
    pub session: Option<String>,
    pub options: Options,
    pub vars: BTreeMap<String, String>,
    /// The names of the secrets, without their values.
    pub secrets: Vec<String>,
    /// What the model was told before the goal, in the first turn.
    pub instructions: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub status: Status,
    pub answer: Option<String>,
    /// Why the goal was not reached.
    pub error: Option<Error>,
    pub turns: u32,
    pub usage: Usage,
    pub seconds: f64,
    /// Where a persona had trouble.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stuck: Vec<Blocker>,
    /// In a stored record: what was missing from the end state of a run that is marked `healed`. It is read as a
    /// failure, and never written.
    #[serde(skip_serializing)]
    pub doubt: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Persona {
    pub name: String,
    pub background: String,
    pub jobs_to_be_done: Vec<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Blocker {
    pub turn: u32,
    /// The page's URL, or the window's title.
    pub at: Option<String>,
    pub why: String,
    /// What the persona was thinking.
    pub thought: Option<String>,
}

/// Token counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    /// The part of `input` that the server had in its cache.
    #[serde(skip_serializing_if = "is_zero")]
    pub cached: u64,
    /// At least one count is an estimate, because the server gave none.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub estimated: bool,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input.saturating_add(self.output)
    }

    pub fn add(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
        self.cached = self.cached.saturating_add(more.cached);
        self.estimated |= more.estimated;
    }
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub version: u64,
    /// Counts from 1.
    pub turn: u32,
    /// Which of a proxy's conversations it belongs to.
    pub conversation: Option<String>,
    /// What the model was told before the goal, if that differs from the run's `instructions`.
    pub instructions: Option<String>,
    /// What the model was told of earlier turns. In `pixels` mode that is its own last reply.
    pub story: String,
    /// The rest of the turn's text: feedback, and the legend or the elements.
    pub prompt: String,
    pub picture: Option<ShownPicture>,
    /// The page's URL, or the window's title.
    pub at: Option<String>,
    /// What the model reasoned apart from its reply.
    pub thinking: Option<String>,
    pub reply: String,
    /// The `thought` of a JSON reply, or the prose of one in `pixels` mode.
    pub thought: Option<String>,
    /// The steps that were tried, as `{"click": {…}}`, with a closing `done` or `give_up`.
    pub actions: Vec<Value>,
    /// One for each action: foveal's reply, or `{"ok": false, "skipped": true}` for one that was not reached.
    pub results: Vec<Value>,
    /// Why the reply caused no action, or why the turn broke off.
    pub error: Option<Error>,
    /// What foveal warned of, such as a loop.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replay: Vec<RecordedStep>,
    /// Its actions came from an earlier run's record, and no model was asked.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replayed: bool,
    /// Before this turn, the user gave input that no step records.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub taken_over: bool,
    /// The user's hints that the model got in this turn.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<String>,
    pub usage: Usage,
    pub timings: Timings,
}

/// Why the user kept an action from running. It is a result's `by_user`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ByUser {
    Refused,
    TakenOver,
    NewCrop,
    Hint,
}

/// The picture that the model got.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShownPicture {
    /// `turn_NNNN.png`, in the run's folder.
    pub file: String,
    pub width: u32,
    pub height: u32,
    /// The rectangle of the surface that it shows.
    pub clip: [i64; 4],
    pub focused: bool,
}

/// Returns a turn's file name. Readers use this, since a foreign record could point `ShownPicture::file` at any path.
pub fn picture_file(turn: u32) -> String {
    format!("turn_{turn:04}.png")
}

/// How to do an action again, in the terms of a `do` file.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordedStep {
    pub step: Value,
    /// The keys of an `assert` step for each thing that the action brought about.
    pub expect: Vec<Value>,
    /// What the action triggered, such as a download. `None`, as for a step that gave no input, skips the check.
    pub brings: Option<Vec<Trigger>>,
    /// For a step that goes by a point: the kind of element that was there, or "nothing".
    pub lands_on: Option<String>,
    /// This is a wait for effects of the previous action, which came while the model watched.
    #[serde(rename = "late", skip_serializing_if = "std::ops::Not::not")]
    pub is_late: bool,
    /// Why a change of layout would mislead it.
    pub warning: Option<String>,
    /// For an export as a test: the facts of its target, and of the elements that its checks name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aria: Vec<AriaFacts>,
}

impl RecordedStep {
    /// Whether its step has one of these names.
    pub fn is_one_of(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.step.get(name).is_some())
    }
}

/// A turn's durations in milliseconds, without pauses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timings {
    pub observe_ms: f64,
    pub model_ms: f64,
    pub act_ms: f64,
    pub total_ms: f64,
}
