mod any_reply;
mod calls;
mod json;
mod native;
mod observed;
mod pointing;
mod report;

use foveal_agent::reply::{Ending, Plan};
use serde_json::Value;

fn steps(plan: &Plan) -> Value {
    plan.actions.iter().map(|it| it.step.clone()).collect()
}

fn names(plan: &Plan) -> Vec<&str> {
    plan.actions.iter().map(|it| it.name.as_str()).collect()
}

fn done(answer: &str) -> Option<Ending> {
    Some(Ending::Done { answer: answer.into() })
}
