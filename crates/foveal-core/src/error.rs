//! Why a command was refused or failed, in the shape that replies carry.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::element_view::ElementView;
use crate::short_ids::ShortId;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    NotFound,
    Ambiguous,
    Covered,
    Disabled,
    Readonly,
    Stale,
    ValueMismatch,
    AssertionFailed,
    NavigationFailed,
    ScriptError,
    Timeout,
    Gone,
    NoSurface,
    Unavailable,
    Denied,
    Unsupported,
    BadInput,
    TooLarge,
    Io,
    ModelError,
    GaveUp,
    LimitReached,
    Stopped,
}

/// Whether the surface got any input before the command failed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Acted {
    #[default]
    No,
    Yes,
    Unknown,
}

/// A cause that foveal's own code acts on. Users see only the code, the message and the hint.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// The page was replaced while it was measured, so the work can be begun again.
    PageReplaced,
    /// A grid has lost the browser or its node. A closed tab is `gone` too, but has no cause.
    GridLostBrowser,
    /// A request was too long for the model or its server.
    RequestTooLong,
    ModelTakesNoPictures,
    ModelTakesNoTools,
    /// The message of a step's error already has the step's number.
    InNumberedStep,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// What the user can do about it.
    pub hint: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<ElementView>,
    pub acted: Acted,
    #[serde(skip)]
    pub cause: Option<Cause>,
}

/// Returns a `bad_input` error if `is_wrong`.
pub fn refuse_if(is_wrong: bool, message: impl Into<String>, hint: impl Into<String>) -> Result<()> {
    if is_wrong { Err(Error::bad_input(message, hint)) } else { Ok(()) }
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let hint = match code {
            Code::Timeout => {
                "try again with a longer --timeout; if it is frozen, `close` it or `open` the page again"
            }
            Code::Gone | Code::NoSurface => {
                "start with `foveal open URL` or `foveal launch -- PROGRAM`, or give --app NAME"
            }
            Code::Stale => "`read` or `look` again, and use the new id",
            Code::Unavailable => "`foveal doctor` says what is missing",
            Code::Io => "check that the folder exists, may be written to, and has room",
            Code::ModelError => "try again, or see the log of the model's server",
            _ => "`foveal help COMMAND` shows what a command takes",
        };
        Self {
            code,
            message: message.into(),
            hint: hint.into(),
            candidates: Vec::new(),
            acted: Acted::No,
            cause: None,
        }
    }

    pub fn bad_input(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Code::BadInput, message).hint(hint)
    }

    /// Returns the error for an element that went away while it was being used.
    pub fn vanished() -> Self {
        Self::new(Code::Stale, "the element is gone, or no longer shown")
    }

    pub fn stale(id: ShortId) -> Self {
        Self::new(Code::Stale, format!("element {id} is gone, or its place now shows something else"))
    }

    /// Returns the error that makes the engine retake a picture, because its page was replaced.
    pub fn replaced() -> Self {
        Self::new(Code::Stale, "the page was replaced while its picture was taken").cause(Cause::PageReplaced)
    }

    pub fn io(doing: impl std::fmt::Display, cause: impl std::fmt::Display) -> Self {
        Self::new(Code::Io, format!("could not {doing}: {cause}"))
    }

    /// Puts the place where the error arose before its message.
    #[must_use]
    pub fn prefixed(self, place: impl std::fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// Adds more advice after the hint.
    #[must_use]
    pub fn add_hint(self, more: impl std::fmt::Display) -> Self {
        Self { hint: format!("{}; {more}", self.hint), ..self }
    }

    #[must_use]
    pub fn candidates(self, candidates: Vec<ElementView>) -> Self {
        Self { candidates, ..self }
    }

    #[must_use]
    pub fn cause(self, cause: Cause) -> Self {
        Self { cause: Some(cause), ..self }
    }

    pub fn is(&self, cause: Cause) -> bool {
        self.cause == Some(cause)
    }

    #[must_use]
    pub fn acted(self, acted: Acted) -> Self {
        Self { acted, ..self }
    }
}
