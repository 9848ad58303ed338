//! Writes the part of a prompt that tells a model how its last turn went.

use foveal_core::error::Error;
use foveal_core::render::{self, Format};
use foveal_core::reply_text;
use foveal_core::text::{one_line, shortened};
use serde_json::Value;

use super::tokens;
use crate::record::{Mode, Turn, outcome_line};

const LONGEST_SHORT_BLOCK: u64 = 600;
const LONGEST_EARLIER_HINT: usize = 300;
const LONGEST_STEP: usize = 200;
/// The keys of a reply that are of no use to a model that has the next picture.
const OMITTED_KEYS: [&str; 4] = ["image", "legend", "skipped", "by_user"];

#[derive(Debug, Default)]
pub struct Feedback {
    /// Why the last reply caused no action.
    pub fault: Option<Error>,
    pub results: Vec<(Value, Value)>,
    pub notices: Vec<String>,
    pub hints: Vec<String>,
    pub earlier_hints: Vec<String>,
    pub notes: Option<Vec<String>>,
}

impl Feedback {
    pub fn on(turn: &Turn) -> Self {
        Self {
            fault: turn.error.clone(),
            results: turn.actions.iter().cloned().zip(turn.results.iter().cloned()).collect(),
            notices: turn.notices.clone(),
            ..Self::default()
        }
    }

    pub fn ends_in_waiting(&self) -> bool {
        let gave_no_input = |result: &Value| result["ok"] == true && result["changes"].is_null();
        self.fault.is_none() && self.results.last().is_none_or(|(_, result)| gave_no_input(result))
    }

    /// Returns all but the results.
    pub(super) fn remarks(&self) -> String {
        let hints = self.hints.iter().map(|hint| format!("The user says: {}\n", one_line(hint)));
        let fault = self
            .fault
            .iter()
            .map(|it| format!("Your last reply caused no action: {}; {}\n", it.message, it.hint));
        let notices = self.notices.iter().map(|notice| format!("{notice}\n"));
        let earlier = self.earlier_hints.iter().map(|hint| {
            format!("Earlier the user said: {}\n", shortened(&one_line(hint), LONGEST_EARLIER_HINT))
        });
        hints.chain(fault).chain(notices).chain(earlier).collect()
    }

    pub(super) fn within(&self, mode: Mode, room: u64) -> String {
        let head = self.remarks();
        let room =
            if mode == Mode::Pixels { room.min(LONGEST_SHORT_BLOCK + tokens::estimate(&head)) } else { room };
        let left = room.saturating_sub(tokens::estimate(&head));
        let rest = if mode == Mode::Pixels { self.failures() + &self.recalled() } else { self.in_full(left) };
        tokens::first_lines(&(head + &rest), room)
    }

    /// Describes the first failed call. The error's hint is left out, since it names keys and ids, which calls lack.
    fn failures(&self) -> String {
        let failed = self.results.iter().position(|(_, result)| !result["error"].is_null());
        failed.map_or_else(String::new, |at| {
            let (action, result) = &self.results[at];
            let why = match result["error"]["code"].as_str() {
                Some("stale") => "the view has moved since that picture",
                _ => result["error"]["message"].as_str().unwrap_or_default(),
            };
            let name = action.as_object().and_then(|it| it.keys().next()).map_or("", String::as_str);
            let rest = if at + 1 < self.results.len() { " The calls after it were not run." } else { "" };
            let name = if name == "type" { "write" } else { name };
            format!("Call {} ({name}) failed: {why}.{rest}\n", at + 1)
        })
    }

    /// Lists the model's notes, the latest first, since the block may be cut.
    fn recalled(&self) -> String {
        match &self.notes {
            None => String::new(),
            Some(notes) if notes.is_empty() => "You have no notes.\n".into(),
            Some(notes) => notes
                .iter()
                .rev()
                .fold("Your notes, the latest first:\n".into(), |text, note| text + "- " + note + "\n"),
        }
    }

    /// Describes each step in a line, and shares the remaining tokens among their details.
    fn in_full(&self, room: u64) -> String {
        if self.results.is_empty() {
            return String::new();
        }
        let heading = |(at, (action, result)): (usize, &(Value, Value))| {
            let step = render::inline(action, Format::Json);
            format!("{}. {} → {}\n", at + 1, shortened(&step, LONGEST_STEP), outcome_line(result))
        };
        let headings: Vec<String> = self.results.iter().enumerate().map(heading).collect();
        let mut left = room.saturating_sub(headings.iter().map(|it| tokens::estimate(it)).sum::<u64>() + 8);
        let mut details: Vec<String> = self.results.iter().map(|(_, result)| details(result)).collect();
        let mut order: Vec<usize> = (0..details.len()).collect();
        order.sort_by_key(|&at| details[at].len());
        for (done, &at) in order.iter().enumerate() {
            let share = left / (order.len() - done) as u64;
            details[at] = if share < 20 { String::new() } else { tokens::first_lines(&details[at], share) };
            left = left.saturating_sub(tokens::estimate(&details[at]));
        }
        let steps: String =
            headings.into_iter().zip(details).map(|(heading, details)| heading + &details).collect();
        format!("How your steps went:\n{steps}")
    }
}

fn details(result: &Value) -> String {
    let mut fields = result.as_object().cloned().unwrap_or_default();
    fields.retain(|key, _| !OMITTED_KEYS.contains(&key.as_str()));
    if let Some(Value::Object(error)) = fields.get_mut("error") {
        error.retain(|key, value| key != "acted" || *value != "no");
    }
    let target =
        result.get("target").filter(|_| result["ok"] == true).map(|_| reply_text::summary(result) + "\n");
    reply_text::indented(&(target.unwrap_or_default() + &reply_text::details(&fields)))
}
