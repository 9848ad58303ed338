//! The events that a run reports to its watcher. A watcher must not block.

use std::path::Path;
use std::sync::Arc;

use foveal_model::Delta;
use serde_json::Value;

use crate::record::{Run, Turn};
use crate::session::RunSession;

#[derive(Clone, Copy)]
pub enum Event<'a> {
    Began {
        run: &'a Run,
        /// `None` if no record is kept.
        folder: Option<&'a Path>,
        /// `None` for a proxy, which takes no actions and so has no session.
        session: Option<&'a Arc<RunSession>>,
    },
    /// `run.json` may have been rewritten. If it names a new secret, the turns were rewritten too.
    Revised(&'a Run),
    /// The turn has its prompt, and its picture is in the folder.
    Asking(&'a Turn),
    /// A piece of the model's reply, with secrets removed. A proxy's turns may overlap.
    ReplyDelta {
        turn: u32,
        delta: &'a Delta,
    },
    /// The turn has its reply, and none of its actions has run.
    Answered(&'a Turn),
    Acted {
        action: &'a Value,
        result: &'a Value,
    },
    /// The turn under way, with a new secret taken out of it.
    Scrubbed(&'a Turn),
    /// The turn is in the record.
    TurnRecorded(&'a Turn),
    /// The model's vendor wants the user to confirm this action.
    SafetyCheck {
        warning: &'a str,
        action: &'a Value,
    },
    Notice(&'a str),
    Paused(&'a str),
    Resumed,
    Ended(&'a Run),
}

pub type Watcher<'a> = &'a (dyn Fn(Event) + Sync);
