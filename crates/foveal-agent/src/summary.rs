//! The reply of `run` and `replay`.

use std::path::PathBuf;

use foveal_core::error::{Code, Error, Result};
use serde::Serialize;
use serde_json::Value;

use crate::record::{Blocker, REPORT_FILE, Record, Status, Usage};

#[serde_with::skip_serializing_none]
#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")])]
#[derive(Debug, Clone, Default, Serialize)]
pub struct Summary {
    pub ok: bool,
    pub action: Option<&'static str>,
    pub persona: Option<String>,
    pub goal: Option<String>,
    /// Which of several replays this is: the folder that was repeated.
    pub run: Option<PathBuf>,
    pub status: Option<Status>,
    pub answer: Option<String>,
    pub error: Option<Error>,
    /// How many steps a replay repeated, and how many effects it checked.
    pub repeated: Option<usize>,
    pub checked: Option<usize>,
    /// The step at which a replay stopped.
    pub failed_step: Option<Value>,
    /// What was on the screen then.
    pub picture: Option<PathBuf>,
    pub turns: Option<u32>,
    pub usage: Option<Usage>,
    pub stuck: Vec<Blocker>,
    /// One for each of a persona's goals.
    pub goals: Vec<Summary>,
    /// One for each of several replays.
    pub replays: Vec<Summary>,
    /// The run's folder, or the file that was exported.
    pub path: Option<PathBuf>,
    pub report: Option<PathBuf>,
    pub junit: Option<PathBuf>,
    pub warnings: Vec<String>,
    /// Kept to scrub the records of a persona's other goals, which may hold them.
    #[serde(skip)]
    pub passwords: Vec<String>,
}

impl Summary {
    /// Returns the summary for a job of a batch that was interrupted before it ran.
    pub fn unrun() -> Self {
        Error::new(Code::Stopped, "the batch was interrupted before this had run").hint("run it again").into()
    }

    /// Sums up a finished run. A record that could not be saved makes it a failure.
    pub fn of(record: &Record, saved: Result<()>) -> Self {
        let outcome = record.run().outcome.clone();
        let report = saved.is_ok().then(|| record.folder().join(REPORT_FILE));
        let error = outcome.error.or(saved.err());
        Self {
            ok: error.is_none(),
            status: Some(outcome.status),
            answer: outcome.answer,
            error,
            turns: Some(outcome.turns),
            usage: Some(outcome.usage),
            stuck: outcome.stuck,
            path: Some(record.folder().into()),
            report,
            passwords: record.placeholders.values(),
            ..Self::default()
        }
    }
}

impl From<Error> for Summary {
    fn from(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}
