//! Turns a plan's actions into commands. All are checked before any runs.

use std::time::Duration;

use foveal_core::error::{Result, refuse_if};
use foveal_protocol::catalogue::{Invocation, Spec};
use foveal_protocol::steps::{Script, StepKind, Variables};
use serde_json::{Map, Value, json};

use super::points::PointMapper;
use crate::reply::Action;

const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub struct ParsedAction {
    /// The name that `--only` checks.
    pub name: String,
    /// The step as the model wrote it, with a command's keys under their full names.
    pub step: Value,
    pub operation: Operation,
}

pub enum Operation {
    Run(Box<Invocation>),
    If { test: Box<Invocation>, needs_focus: bool, then: Vec<ParsedAction>, otherwise: Vec<ParsedAction> },
    ForEach { test: Box<Invocation>, actions: Vec<ParsedAction> },
    Try(Vec<ParsedAction>),
    Sleep(Duration),
    Remember(String),
    Recall,
}

pub struct ActionParser<'a> {
    pub variables: &'a Variables,
    pub mapper: &'a mut PointMapper,
    pub takes_notes: bool,
}

impl ActionParser<'_> {
    pub fn actions(&mut self, actions: &[Action]) -> Result<Vec<ParsedAction>> {
        let read = |(at, action): (usize, &Action)| {
            self.action(Some(&action.name), &action.step)
                .map_err(|error| error.prefixed(format_args!("action {}", at + 1)))
        };
        actions.iter().enumerate().map(read).collect()
    }

    fn branch(&mut self, steps: &Value) -> Result<Vec<ParsedAction>> {
        steps.as_array().into_iter().flatten().map(|step| self.action(None, step)).collect()
    }

    fn action(&mut self, name: Option<&str>, step: &Value) -> Result<ParsedAction> {
        let mut step = step.clone();
        let action = |own_name: &str, step: Value, operation: Operation| {
            Ok(ParsedAction { name: name.unwrap_or(own_name).into(), step, operation })
        };
        if let Some(note) = step["remember"]["text"].as_str().filter(|_| self.takes_notes) {
            return action("remember", step.clone(), Operation::Remember(note.into()));
        } else if self.takes_notes && step.get("recall").is_some() {
            return action("recall", step, Operation::Recall);
        }
        self.mapper.complete(&mut step);
        match Script::single(&step, self.variables)?.steps.remove(0).kind {
            StepKind::Run(mut invocation) => {
                check_wait(invocation.timeout)?;
                self.mapper.apply(&mut invocation.command)?;
                let own_name = invocation.command.name();
                action(own_name, json!({own_name: full_keys(own_name, &step)}), Operation::Run(invocation))
            }
            StepKind::If { test, needs_focus, .. } => {
                check_wait(test.timeout)?;
                let (then, otherwise) = (self.branch(&step["then"])?, self.branch(&step["else"])?);
                // Its branches are recorded as they run.
                step.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, _| key.starts_with("if")));
                action("if-exists", step, Operation::If { test, needs_focus, then, otherwise })
            }
            StepKind::ForEach { test, .. } => {
                check_wait(test.timeout)?;
                let actions = self.branch(&step["steps"])?;
                step.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, _| key != "steps"));
                action("for-each", step, Operation::ForEach { test, actions })
            }
            StepKind::Try(_) => action("try", step.clone(), Operation::Try(self.branch(&step["try"])?)),
            StepKind::Sleep(time) => {
                check_wait(Some(time)).and_then(|()| action("sleep", step, Operation::Sleep(time)))
            }
        }
    }
}

fn check_wait(time: Option<Duration>) -> Result<()> {
    let hint = format!("wait up to {} seconds at a time", LONGEST_WAIT.as_secs());
    refuse_if(time.is_some_and(|time| time > LONGEST_WAIT), "that is too long to wait", hint)
}

/// Returns the keys of a valid step, each under its full name.
fn full_keys(command: &str, step: &Value) -> Map<String, Value> {
    let (Some(spec), Some(given)) =
        (Spec::named(command), step.as_object().and_then(|it| it.values().next()))
    else {
        return Map::new();
    };
    let pairs: Vec<_> = match given {
        Value::Object(keys) => keys.iter().map(|(name, value)| (spec.key(name), value)).collect(),
        bare => vec![(spec.main_key(), bare)],
    };
    let set_keys = pairs.into_iter().filter(|(_, value)| !value.is_null());
    set_keys.filter_map(|(key, value)| Some((key?.name.clone(), value.clone()))).collect()
}
