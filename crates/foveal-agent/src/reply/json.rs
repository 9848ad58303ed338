//! Finds the one JSON plan in a reply of `sight` or `tree` mode.

use std::ops::Range;

use foveal_core::error::{Error, Result};
use foveal_model::without_thinking;
use serde_json::Value;

use super::steps::{self, FORM};
use super::{Plan, calls, loose, tagged};

/// Reads `{"note": "…", "actions": [STEP, …]}`. An error means that nothing in the reply is to be done.
pub fn read_json(text: &str) -> Result<Plan> {
    // In a reply that is JSON from end to end, a think tag can only be text within a string.
    let whole = text.trim().trim_start_matches("```json").trim_matches('`').trim();
    let is_all_json = loose::opens(whole) && matches!(loose::read(whole), (Ok(_), end) if end == whole.len());
    let text = if is_all_json { whole.to_owned() } else { without_thinking(text) };

    let Search { plans, prose, fault } = search(&text)?;
    let mut plans = plans.into_iter().map(steps::plan);
    let Some(mut plan) = plans.next().transpose()? else { return in_native_syntax(&text, fault) };
    let in_prose = calls::read_calls(&prose).unwrap_or_default();
    let has_tool_call = prose.contains(tagged::OPENING) && !in_prose.is_empty();
    if has_tool_call
        || plans.any(|it| !it.is_ok_and(|it| it.actions == plan.actions && it.ending == plan.ending))
    {
        return Err(Error::bad_input("the reply holds two different plans", FORM));
    }
    if plan.thought.is_empty() {
        plan.thought = in_prose.thought;
    }
    Ok(plan)
}

#[derive(Default)]
struct Search {
    plans: Vec<Value>,
    prose: String,
    /// What is wrong with the first JSON that could not be read.
    fault: Option<String>,
}

fn search(text: &str) -> Result<Search> {
    let (mut found, mut at, mut prose_from) = (Search::default(), 0, 0);
    while let Some(start) = text[at..].find(['{', '[']).map(|it| at + it) {
        if !loose::opens(&text[start..]) {
            at = start + 1;
            continue;
        }
        let (value, length) = loose::read(&text[start..]);
        at = start + length;
        match value {
            Ok(value) => {
                let is_bare_plan =
                    || found.fault.is_none() && steps::is_bare_plan(&value) && stands_alone(text, start..at);
                if steps::is_full_plan(&value) && !is_member(text, start) || is_bare_plan() {
                    found.prose.push_str(&text[prose_from..start]);
                    prose_from = at;
                    found.plans.push(value);
                }
            }
            Err(fault) => {
                let is_plan = ["thought", "actions"].iter().any(|key| text[start..at].contains(key));
                if is_plan || starts_line(&text[..start]) && !found.plans.is_empty() {
                    return Err(unreadable(&fault));
                }
                found.fault.get_or_insert(fault);
            }
        }
    }
    found.prose.push_str(&text[prose_from..]);
    Ok(found)
}

/// Whether what starts here is the value of a key, in an object whose start is lost.
fn is_member(text: &str, start: usize) -> bool {
    text[..start].trim_end().ends_with("\":")
}

fn starts_line(before: &str) -> bool {
    let before = before.trim_end_matches("json").trim_end_matches([' ', '\t', '`']);
    before.is_empty() || before.ends_with('\n')
}

/// A step without a plan around it counts only if it is neither part of a sentence nor of other JSON.
pub fn stands_alone(text: &str, span: Range<usize>) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let rest_of_line = after.trim_start_matches([' ', '\t', '\r', '`']);
    (starts_line(before) || before.trim_end().ends_with(':'))
        && (rest_of_line.is_empty() || rest_of_line.starts_with('\n'))
        && !is_member(text, span.start)
        && !before.trim_end().ends_with(['{', '[', ','])
        && !after.trim_start().starts_with(['}', ']', ','])
}

fn in_native_syntax(text: &str, fault: Option<String>) -> Result<Plan> {
    let mut plan = calls::read_calls(text).map_err(|error| error.hint(FORM))?;
    if plan.is_empty() {
        let missing = || Error::bad_input("the reply holds no JSON object with \"actions\"", FORM);
        return Err(fault.map_or_else(missing, |fault| unreadable(&fault)));
    }
    plan.actions.iter_mut().for_each(steps::name_by_step);
    Ok(plan)
}

fn unreadable(fault: &str) -> Error {
    Error::bad_input(format!("the reply's JSON cannot be read: {fault}"), FORM)
}
