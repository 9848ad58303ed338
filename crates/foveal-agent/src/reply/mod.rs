//! Parses a model's reply into a plan of actions. Nothing in a reply is ever evaluated.

pub(crate) mod chords;
pub(crate) mod point;
pub mod tagged;

mod answer;
mod arguments;
mod builder;
mod calls;
mod gestures;
mod json;
mod line;
mod loose;
mod observed;
mod steps;
mod tool;
mod verbs;

use serde_json::{Value, json};

pub(crate) use answer::{read_answer, require_whole};
pub use calls::read_calls;
pub use json::read_json;
pub use observed::{Observed, observe};
pub use point::{point_flaw, with_y_first};
pub use tool::read_tool_call;

pub const MOST_ACTIONS: usize = 8;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plan {
    pub thought: String,
    /// What confuses a persona, in its own words.
    pub stuck: Option<String>,
    pub actions: Vec<Action>,
    pub ending: Option<Ending>,
}

impl Plan {
    fn is_empty(&self) -> bool {
        self.actions.is_empty() && self.ending.is_none()
    }

    /// Whether the reply names a call in its prose but makes none. The model may well think that it has acted.
    pub fn only_mentions_a_call(&self) -> bool {
        let is_mentioned = |call: &&str| self.thought.contains(*call);
        self.is_empty()
            && ["click(", "write(", "press(", "drag(", "scroll(", "done("].iter().any(is_mentioned)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Action {
    /// The name that `--only` checks: the step's, or in `pixels` mode the call's.
    pub name: String,
    /// The step as a `do` file has it, but with points in the model's own coordinates.
    pub step: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    Done { answer: String },
    GiveUp { reason: String },
}

impl Ending {
    /// Returns the ending as a step of the record.
    pub fn step(&self) -> Value {
        match self {
            Self::Done { answer } => json!({"done": {"answer": answer}}),
            Self::GiveUp { reason } => json!({"give_up": {"reason": reason}}),
        }
    }
}
