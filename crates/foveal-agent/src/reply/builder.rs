//! Builds a plan while a reply is read, and enforces the rules that hold in every syntax.

use foveal_core::error::{Result, refuse_if};
use foveal_core::text::excerpt;
use serde_json::Value;

use super::point::Pair;
use super::{Action, Ending, MOST_ACTIONS, Plan};

#[derive(Default)]
pub struct PlanBuilder {
    pub plan: Plan,
    /// Where the actions so far leave the pointer.
    pub pointer: Option<Pair>,
    steps: usize,
}

impl PlanBuilder {
    /// Counts a step, at any depth.
    pub fn count(&mut self, name: &str) -> Result<()> {
        self.require_open(name)?;
        self.steps += 1;
        refuse_if(
            self.steps > MOST_ACTIONS,
            format!("the reply has more than {MOST_ACTIONS} actions"),
            format!("give at most {MOST_ACTIONS}, nested ones included, and the rest in the next turn"),
        )
    }

    pub fn act(&mut self, name: &str, step: Value) -> Result<()> {
        self.count(name)?;
        self.plan.actions.push(Action { name: name.into(), step });
        Ok(())
    }

    pub fn end(&mut self, ending: Ending) -> Result<()> {
        self.require_open(if matches!(ending, Ending::Done { .. }) { "done" } else { "give_up" })?;
        self.plan.ending = Some(ending);
        Ok(())
    }

    fn require_open(&self, name: &str) -> Result<()> {
        let hint = "write done or give_up once, last of all, and only when nothing is left to do";
        refuse_if(
            self.plan.ending.is_some(),
            format!("{} comes after the run has ended", excerpt(name)),
            hint,
        )
    }
}

/// Returns a value as text. A model may give an answer or a reason as a number, a list or an object.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
