//! Reads a reply of `pixels` mode: prose, with calls on lines of their own.

use foveal_core::error::Result;
use foveal_core::text::excerpt;
use foveal_model::without_thinking;

use super::builder::PlanBuilder;
use super::verbs::Dialect;
use super::{Plan, line, tool};

/// Reads our calls, Qwen's and UI-TARS's. An error means that nothing in the reply is to be done.
pub fn read_calls(text: &str) -> Result<Plan> {
    let text = without_thinking(text);
    let (mut builder, mut prose, mut rest) = (PlanBuilder::default(), Vec::new(), text.as_str());
    // The line's end is found only once, however many tool calls the line holds.
    let mut after_line = rest.len();
    while !rest.is_empty() {
        let starts_line = rest.len() <= after_line;
        if starts_line {
            after_line = rest.find('\n').map_or(0, |end| rest.len() - end - 1);
        }
        let (whole_line, next) = rest.split_at(rest.len() - after_line);
        let (thought, candidate) = if starts_line { split_label(whole_line.trim()) } else { ("", "") };
        if let Some((verb, arguments)) = line::call(candidate)? {
            verb.add(&mut builder, arguments, Dialect::Call, &excerpt(line::undecorated(candidate)))?;
            prose.extend((!thought.is_empty()).then_some(thought));
            rest = next;
        } else if let Some(start) = tool::start(rest, whole_line.len()) {
            prose.extend(Some(rest[..start].trim()).filter(|it| !it.is_empty()));
            rest = tool::read(&mut builder, &rest[start..])?;
        } else {
            prose.extend(Some(whole_line.trim_end()).filter(|it| !is_scaffolding(it)));
            rest = next;
        }
    }
    prose.dedup_by(|a, b| a.is_empty() && b.is_empty());
    let thought = prose.join("\n");
    Ok(Plan { thought: without_label(&thought).into(), ..builder.plan })
}

/// UI-TARS sometimes puts its thought and its action on one line.
pub fn split_label(line: &str) -> (&str, &str) {
    let is_labelled = without_label(line) != line.trim();
    let split = || [" Action:", "Action："].iter().find_map(|label| line.split_once(label));
    is_labelled.then(split).flatten().unwrap_or(("", line))
}

pub fn without_label(thought: &str) -> &str {
    thought
        .trim()
        .strip_prefix("Thought")
        .and_then(|it| it.strip_prefix(line::COLONS))
        .unwrap_or(thought)
        .trim()
}

/// Whether a line is only a code fence or a label, which says nothing once the calls are taken out.
pub fn is_scaffolding(line: &str) -> bool {
    let is_fence = line.trim().strip_prefix("```").is_some_and(|it| it.chars().all(char::is_alphanumeric));
    is_fence || line.contains(line::COLONS) && line::undecorated(line).is_empty()
}
