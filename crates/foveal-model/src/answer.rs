//! A model's reply, independent of any server's format.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::conversation::{ProviderData, ToolCall};

/// A piece of a reply, to show while it comes. Only the [`Answer`] is final: a lone `</think>` can
/// turn out to have made thinking of the text before it.
#[derive(Debug, Clone, PartialEq)]
pub enum Delta {
    Text(String),
    Thinking(String),
    /// The request is sent again after `wait`, and all earlier pieces must be discarded.
    Retry {
        reason: String,
        cause: Option<foveal_core::error::Cause>,
        wait: Duration,
    },
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    /// The reply's text, without the thinking.
    pub text: String,
    pub thinking: String,
    pub calls: Vec<ToolCall>,
    pub echo: ProviderData,
    pub end: End,
    pub usage: Option<Usage>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    #[default]
    Complete,
    /// The reply reached the cap on its tokens, which thinking counts toward.
    CutOff,
    Refused,
    /// Cut off because the prompt and the reply filled the model's window.
    ContextFull,
}

/// Token counts. `input` includes cached tokens, and `output` includes thinking.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    /// The part of `input` that the server had in its cache.
    pub cached: u64,
}
