//! What a model's reply asks for. Replies are parsed, and never evaluated.

use serde_json::Value;

pub const MOST_ACTIONS: usize = 8;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plan {
    pub thought: String,
    /// What confuses a persona, in its own words.
    pub stuck: Option<String>,
    pub actions: Vec<Action>,
    pub ending: Option<Ending>,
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
