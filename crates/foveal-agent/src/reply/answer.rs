//! Reads a model's whole answer as a plan, in the syntax of the run's mode.

use foveal_core::error::{Code, Error, Result};
use foveal_model::{Answer, End};

use super::{MOST_ACTIONS, Plan, read_calls, read_json, read_tool_call, steps};
use crate::record::Mode;

pub fn read_answer(answer: &Answer, mode: Mode) -> Result<Plan> {
    let fault = |message: &str, hint: &str| Err(Error::new(Code::ModelError, message).hint(hint));
    match answer.end {
        End::CutOff | End::ContextFull => {
            return fault("the reply was cut off at the length limit", "think less, and reply more briefly");
        }
        End::Refused => {
            return fault("the service withheld the reply", "give up if the goal cannot be pursued");
        }
        End::Complete => {}
    }
    if answer.calls.is_empty() {
        return if mode == Mode::Pixels { read_calls(&answer.text) } else { read_json(&answer.text) };
    }
    // Some servers turn a model's own syntax into tool calls, unasked.
    let mut plan = Plan { thought: answer.text.trim().into(), ..Plan::default() };
    for call in &answer.calls {
        let arguments = serde_json::from_str(&call.arguments).map_err(|error| {
            Error::bad_input(format!("a call's arguments are not JSON: {error}"), "write the reply as text")
        })?;
        let part = read_tool_call(&call.name, &arguments)?;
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
