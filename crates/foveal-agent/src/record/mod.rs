//! Reads and writes the files in a run's folder.

mod folder;
mod format;
mod reader;
mod session;
mod writer;

pub use folder::Folder;
pub use format::*;
pub use reader::{Recorded, turns_in};
use serde_json::Value;
pub use session::{CommandTaken, SessionRecord, Shot};
pub use writer::Record;

/// Returns how an action went, in one line.
pub fn outcome_line(result: &Value) -> String {
    let text = |value: &Value| foveal_core::text::inert(value.as_str().unwrap_or_default());
    match &result["error"] {
        _ if result["skipped"] == true => "not run".into(),
        Value::Null => "ok".into(),
        error => format!("failed, {}: {}", text(&error["code"]), text(&error["message"])),
    }
}
