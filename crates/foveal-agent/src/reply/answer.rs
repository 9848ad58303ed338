//! Reads a model's whole answer as a plan, in the syntax of the run's mode.

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::{one_line, shortened};
use foveal_model::{Answer, End};

use super::{MOST_ACTIONS, Plan, read_calls, read_json, read_tool_call, steps};
use crate::record::Mode;

const LONGEST_REASON: usize = 500;

fn fault<T>(message: &str, hint: &str) -> Result<T> {
    Err(Error::new(Code::ModelError, message).hint(hint))
}

fn withheld(answer: &Answer) -> String {
    let why = answer
        .text
        .rsplit_once("Refused: ")
        .map(|it| format!(": {}", one_line(&shortened(it.1, LONGEST_REASON))));
    format!("the service withheld the reply{}", why.unwrap_or_default())
}

pub fn require_whole(answer: &Answer) -> Result<()> {
    match answer.end {
        End::CutOff | End::ContextFull => {
            fault("the reply was cut off at the length limit", "think less, and reply more briefly")
        }
        End::Refused => fault(&withheld(answer), "give up if the goal cannot be pursued"),
        End::Complete => Ok(()),
    }
}

pub fn read_answer(answer: &Answer, mode: Mode) -> Result<Plan> {
    require_whole(answer)?;
    if answer.calls.is_empty() {
        return if mode == Mode::Pixels { read_calls(&answer.text) } else { read_json(&answer.text) };
    }
    // Some servers turn a model's own syntax into tool calls, unasked.
    let mut plan = Plan { thought: answer.text.trim().into(), ..Plan::default() };
    for call in &answer.calls {
        let arguments = serde_json::from_str(&call.arguments).map_err(|error| {
            Error::bad_input(format!("a call's arguments are not JSON: {error}"), "write the reply as text")
        })?;
        let as_step = if mode == Mode::Pixels { None } else { steps::plan_of_call(&call.name, &arguments) };
        let part = as_step.unwrap_or_else(|| read_tool_call(&call.name, &arguments))?;
        if plan.ending.is_some() || plan.actions.len() + part.actions.len() > MOST_ACTIONS {
            return fault(
                "the reply has too many calls",
                &format!("give up to {MOST_ACTIONS}, and none after the ending"),
            );
        }
        plan.actions.extend(part.actions);
        plan.ending = part.ending;
    }
    if mode != Mode::Pixels {
        plan.actions.iter_mut().for_each(steps::name_by_step);
    }
    Ok(plan)
}
