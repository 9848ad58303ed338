//! Turns a plan's actions into commands. All are checked before any runs.

use std::time::Duration;

use foveal_core::error::{Result, refuse_if};
use foveal_protocol::catalogue::{Invocation, Spec};
use foveal_protocol::steps::{Script, Variables, Work};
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
    pub fn tasks(&mut self, actions: &[Action]) -> Result<Vec<ParsedAction>> {
        let read = |(at, action): (usize, &Action)| {
            self.task(Some(&action.name), &action.step)
                .map_err(|error| error.prefixed(format_args!("action {}", at + 1)))
        };
        actions.iter().enumerate().map(read).collect()
    }

    fn branch(&mut self, steps: &Value) -> Result<Vec<ParsedAction>> {
        steps.as_array().into_iter().flatten().map(|step| self.task(None, step)).collect()
    }

    fn task(&mut self, name: Option<&str>, step: &Value) -> Result<ParsedAction> {
        let mut step = step.clone();
        let task = |own_name: &str, step: Value, operation: Operation| {
            Ok(ParsedAction { name: name.unwrap_or(own_name).into(), step, operation })
        };
        if let Some(note) = step["remember"]["text"].as_str().filter(|_| self.takes_notes) {
            return task("remember", step.clone(), Operation::Remember(note.into()));
        } else if self.takes_notes && step.get("recall").is_some() {
            return task("recall", step, Operation::Recall);
        }
        self.mapper.complete(&mut step);
        match Script::single(&step, self.variables)?.steps.remove(0).work {
            Work::Run(mut invocation) => {
                check_wait(invocation.timeout)?;
                self.mapper.apply(&mut invocation.command)?;
                let own_name = invocation.command.name();
                task(own_name, json!({own_name: spelt_out(own_name, &step)}), Operation::Run(invocation))
            }
            Work::If { test, needs_focus, .. } => {
                check_wait(test.timeout)?;
                let (then, otherwise) = (self.branch(&step["then"])?, self.branch(&step["else"])?);
                // Its branches are recorded as they run.
                step.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, _| key.starts_with("if")));
                task("if-exists", step, Operation::If { test, needs_focus, then, otherwise })
            }
            Work::Try(_) => task("try", step.clone(), Operation::Try(self.branch(&step["try"])?)),
            Work::Sleep(time) => {
                check_wait(Some(time)).and_then(|()| task("sleep", step, Operation::Sleep(time)))
            }
        }
    }
}

fn check_wait(time: Option<Duration>) -> Result<()> {
    let hint = format!("wait up to {} seconds at a time", LONGEST_WAIT.as_secs());
    refuse_if(time.is_some_and(|time| time > LONGEST_WAIT), "that is too long to wait", hint)
}

/// Returns the keys of a valid step, each under its full name.
fn spelt_out(command: &str, step: &Value) -> Map<String, Value> {
    let (Some(spec), Some(given)) =
        (Spec::named(command), step.as_object().and_then(|it| it.values().next()))
    else {
        return Map::new();
    };
    let pairs: Vec<_> = match given {
        Value::Object(keys) => keys.iter().map(|(name, value)| (spec.key(name), value)).collect(),
        bare => vec![(spec.main_key(), bare)],
    };
    let said = pairs.into_iter().filter(|(_, value)| !value.is_null());
    said.filter_map(|(key, value)| Some((key?.name.clone(), value.clone()))).collect()
}
