//! What a run is asked to do, where, and with which options.

use foveal_core::error::{Code, Error, Result, refuse_if};

use crate::options::Options;
use crate::record::{Folder, Persona};
use crate::session_config::SessionConfig;

const LONGEST_GOAL: usize = 20_000;

#[derive(Debug, Clone)]
pub struct Task {
    pub goal: String,
    pub persona: Option<Persona>,
    pub options: Options,
    pub config: SessionConfig,
    pub folder: Folder,
}

impl Task {
    pub fn validate(&self) -> Result<()> {
        refuse_if(
            self.goal.trim().is_empty(),
            "the goal is empty",
            "say what to do: foveal run \"Find the opening hours\" --url URL",
        )?;
        if self.goal.len() > LONGEST_GOAL {
            let error = Error::new(Code::TooLarge, format!("the goal is over {LONGEST_GOAL} bytes"));
            return Err(
                error.hint("shorten it; give a long text with --var NAME, and write ${NAME} in the goal")
            );
        }
        self.options.validate()?;
        self.config.validate()
    }
}
