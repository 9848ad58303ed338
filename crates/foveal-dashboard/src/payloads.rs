//! The JSON that the page gets for a run and its turns: the record's fields, plus the report's wording.

use foveal_agent::Pending;
use foveal_agent::record::{Run, Turn};
use foveal_agent::report::{action_summaries, status_label, verdict_of};
use foveal_core::text::{one_line, shortened};
use serde_json::{Value, json};

const LONGEST_TITLE: usize = 90;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Asking,
    Acting,
    Recorded,
}

pub fn run(run: &Run) -> Value {
    let (mut payload, verdict) = (json!(run), status_label(run.outcome.status));
    payload["verdict"] =
        json!({"label": verdict.label, "tone": verdict.tone.class(), "meaning": verdict.meaning});
    payload
}

/// Returns a notice of how a run ended, shown when a persona's next goal replaces it.
pub fn ending_notice(run: &Run) -> String {
    let outcome = &run.outcome;
    let text = outcome.answer.as_ref().or(outcome.error.as_ref().map(|it| &it.message));
    let [goal, text] = [Some(&run.goal), text].map(|it| shortened(it.map_or("", |it| it), LONGEST_TITLE));
    format!("The goal before, “{goal}”: {}. {text}", status_label(outcome.status).label)
}

pub fn pending(pending: &Pending) -> Value {
    let mut payload = json!(pending);
    payload["told"] = planned_action(&pending.action, json!(pending.target));
    payload
}

/// Describes an action that has no result yet.
pub fn planned_action(action: &Value, target: Value) -> Value {
    let (actions, results) = (vec![action.clone()], vec![json!({"target": target})]);
    action_rows(&Turn { actions, results, ..Turn::default() }).pop().into()
}

pub fn turn(turn: &Turn, phase: Phase) -> Value {
    let mut payload = json!(turn);
    payload["told"] = action_rows(turn).into();
    payload["brief"] = timeline_entry(turn, phase);
    payload
}

fn action_rows(turn: &Turn) -> Vec<Value> {
    action_summaries(turn)
        .map(|it| json!({"name": it.name, "given": it.given, "tone": it.tone.class(), "verdict": it.verdict, "lines": it.lines}))
        .collect()
}

pub fn timeline_entry(turn: &Turn, phase: Phase) -> Value {
    let actions: Vec<_> = action_summaries(turn).map(|it| format!("{} {}", it.name, it.given)).collect();
    let title = match &turn.error {
        _ if !actions.is_empty() => actions.join(", "),
        Some(error) => error.message.clone(),
        None if phase == Phase::Recorded => turn.reply.clone(),
        None => String::new(),
    };
    let (tone, tag) = verdict_of(turn);
    json!({
        "turn": turn.turn,
        "phase": format!("{phase:?}").to_lowercase(),
        "conversation": turn.conversation,
        "title": one_line(&shortened(&title, LONGEST_TITLE)),
        "tone": tone.class(),
        "tag": tag,
        "tokens": turn.usage.total(),
        "ms": turn.timings.total_ms,
    })
}
