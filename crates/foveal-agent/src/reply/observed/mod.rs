//! Reads the actions in a reply that another agent will carry out. Nothing here is run, so each action is read
//! by itself, and one that cannot be read does not spoil the others.

mod foreign;
mod values;

use foveal_core::text::excerpt;
use foveal_model::{ToolCall, without_thinking};
use serde_json::Value;

use super::arguments::Arguments;
use super::point::Pair;
use super::verbs::Verb;
use super::{calls, json, line, loose, steps, tagged};
use foreign::{Kind, snake_case};

const MOST_STEPS: usize = 100;
const MOST_FAULTS: usize = 16;
/// A limit on the bytes scanned in vain. Each bracket or tag that is never closed costs a pass over the rest.
const MOST_WASTED_BYTES: usize = 1 << 20;

#[derive(Debug, Default)]
pub struct Observed {
    pub thought: String,
    /// In the shape of a `do` file where foveal has such a step, with points in the model's own numbers.
    pub steps: Vec<Value>,
    /// What could not be read.
    pub faults: Vec<String>,
    /// Where the steps leave the pointer.
    pub pointer: Option<Pair>,
    wasted_bytes: usize,
}

/// Reads the actions in a reply's text and tool calls. `pointer` is where earlier replies left the pointer.
pub fn observe(text: &str, calls: &[ToolCall], pointer: Option<Pair>) -> Observed {
    let mut observed = Observed { pointer, ..Observed::default() };
    let text = without_thinking(text);
    let mut at = 0;
    while at < text.len() {
        let end = text[at..].find('\n').map_or(text.len(), |it| at + it + 1);
        at = observed.line(&text, at, end);
    }
    for call in calls {
        observed.tool(&call.name, &call.arguments.as_str().into());
    }
    if observed.steps.len() > MOST_STEPS {
        observed.steps.truncate(MOST_STEPS);
        observed.faults.insert(0, format!("only the first {MOST_STEPS} actions are read"));
    }
    observed.faults.truncate(MOST_FAULTS);
    observed.thought = calls::without_label(&observed.thought).into();
    observed
}

impl Observed {
    /// Reads one line, and returns where the next starts, which is later than `end` if JSON ran on.
    fn line(&mut self, text: &str, mut at: usize, end: usize) -> usize {
        let (thought, candidate) = calls::split_label(text[at..end].trim());
        if self.calls(line::undecorated(candidate)) {
            self.note(thought);
            return end;
        }
        let mut prose_from = at;
        while let Some(start) = text.get(at..end).and_then(|it| Some(at + it.find(['{', '[', '<'])?)) {
            let before = self.thought.len();
            let (length, is_read) = self.embedded(text, start);
            at = start + length;
            if is_read {
                let prose = text[prose_from..start].trim();
                if !calls::is_scaffolding(prose) && !prose.is_empty() {
                    self.thought.insert_str(before, &format!("{prose}\n"));
                }
                prose_from = at;
            }
        }
        self.note(&text[prose_from..end.max(at)]);
        end.max(at)
    }

    fn note(&mut self, prose: &str) {
        if !prose.trim().is_empty() && !calls::is_scaffolding(prose) {
            self.thought.extend([prose.trim_end(), "\n"]);
        }
    }

    /// Reads a line that consists only of calls. Returns false for any other line.
    fn calls(&mut self, mut rest: &str) -> bool {
        let mut found = Vec::new();
        while found.is_empty() || !line::is_decoration(rest) {
            let call = rest.trim_start_matches([' ', ';', ',', '`']);
            let Some((name, is_spaced, inside)) = line::opening(call) else { return false };
            // The name keeps its letter case, since capitals separate its words.
            let name = &call[..name.len()];
            let parsed = Arguments::parse(inside);
            let is_known = Kind::named(name).is_some() || Verb::named(&snake_case(name)).is_some();
            if !is_known || is_spaced && parsed.is_err() {
                return false;
            }
            rest = parsed.as_ref().map_or_else(|_| line::after_parenthesis(inside), |it| it.1);
            found.push((name, parsed.map(|it| it.0)));
        }
        for (name, arguments) in found {
            match arguments {
                Ok(arguments) => self.action(name, arguments),
                Err(fault) => self.fault(name, &fault),
            }
        }
        true
    }

    /// Reads the tool call or JSON at `start`. Returns its length in bytes, and whether it was meant as actions.
    fn embedded(&mut self, text: &str, start: usize) -> (usize, bool) {
        let (before, rest) = text.split_at(start);
        if self.wasted_bytes > MOST_WASTED_BYTES {
            return (1, false);
        } else if let Some(body) = rest.strip_prefix(tagged::OPENING).map(str::trim_start) {
            let is_mention = before.ends_with(['`', '"', '\'']);
            return match body.starts_with(['{', '[', '<']) {
                true if is_mention => {
                    // Its JSON is passed over, but not a real call on a later line.
                    let is_end =
                        |(at, c): &(usize, char)| *c == '\n' || rest[*at..].starts_with(tagged::CLOSING);
                    (rest.char_indices().find(is_end).map_or(rest.len(), |it| it.0), false)
                }
                true => (rest.len() - self.tool_call(body).len(), true),
                false => (1, false),
            };
        } else if !loose::opens(rest) {
            return (1, false);
        }
        let (value, length) = loose::read(rest);
        let is_plan = |it| steps::is_full_plan(it) || json::stands_alone(text, start..start + length);
        match &value {
            Ok(value) if is_plan(value) => {
                let before = (self.steps.len(), self.faults.len(), self.thought.len());
                self.json(value, false);
                (length, before != (self.steps.len(), self.faults.len(), self.thought.len()))
            }
            Ok(_) => (length, false),
            Err(fault) => {
                self.wasted_bytes += length;
                let list = rest[..length].split_once("actions").and_then(|it| it.1.split_once('['));
                let Some((_, list)) = list else { return (1, false) };
                self.fault("the plan", fault);
                (length - self.salvage(list).len(), true)
            }
        }
    }

    /// Reads the steps of a list that is broken somewhere, and returns what follows them.
    fn salvage<'a>(&mut self, mut list: &'a str) -> &'a str {
        loop {
            list = list.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
            if !list.starts_with('{') {
                return list;
            }
            let (step, length) = loose::read(list);
            step.iter().for_each(|step| self.json(step, true));
            list = &list[length..];
        }
    }

    /// Reads the body of a tool call, and returns what follows it.
    fn tool_call<'a>(&mut self, body: &'a str) -> &'a str {
        if let Ok((content, rest)) = tagged::read(body) {
            self.json(&content, true);
            return rest;
        }
        self.wasted_bytes += body.len();
        self.fault("a tool call", "its JSON or its tags are broken");
        let end = [tagged::CLOSING, tagged::OPENING].iter().filter_map(|tag| body.find(tag)).min();
        let rest = &body[end.or(body.find('\n')).unwrap_or(body.len())..];
        rest.trim_start().strip_prefix(tagged::CLOSING).unwrap_or(rest)
    }

    fn fault(&mut self, what: &str, fault: &str) {
        self.faults.push(format!("{} cannot be read: {fault}", excerpt(what).trim_matches('"')));
    }
}
