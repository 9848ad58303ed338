//! What a model's reply asks for. Replies are parsed, and never evaluated.

pub mod tagged;

mod answer;
mod arguments;
mod calls;
mod chords;
mod draft;
mod gestures;
mod json;
mod line;
mod loose;
mod observed;
mod point;
mod steps;
mod tool;
mod verbs;

use serde_json::{Value, json};

pub(crate) use answer::read_answer;
pub use calls::read_calls;
pub use json::read_json;
pub use observed::{Observed, observe};
pub use point::point_flaw;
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
    /// The model may well think that it has acted.
    pub fn only_mentions_a_call(&self) -> bool {
        let is_mentioned = |call: &&str| self.thought.contains(*call);
        self.actions.is_empty()
            && self.ending.is_none()
            && ["click(", "write(", "press(", "drag(", "scroll(", "done("].iter().any(is_mentioned)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Action {
    /// What `--only` knows it by: the step's name, or in `pixels` mode the call's.
    pub name: String,
    /// As a `do` file has it, but with points in the model's own numbers.
    pub step: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    Done { answer: String },
    GiveUp { reason: String },
}

impl Ending {
    /// As a record has it.
    pub fn step(&self) -> Value {
        match self {
            Self::Done { answer } => json!({"done": {"answer": answer}}),
            Self::GiveUp { reason } => json!({"give_up": {"reason": reason}}),
        }
    }
}
