//! Commands about the session itself: its record, and a question for a person.

use std::path::PathBuf;

use foveal_core::error::{Result, refuse_if};
use serde::{Deserialize, Serialize};

const LONGEST_MESSAGE: usize = 2000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Record {
    /// Begin or end the record
    pub action: RecordAction,
    /// The folder for the record [default: a new one under FOVEAL_HOME/runs]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// What the job is for, which names its report and its test
    #[arg(long, value_name = "TEXT")]
    pub goal: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum RecordAction {
    Start,
    Stop,
}

impl Record {
    pub(super) fn validate(&self) -> Result<()> {
        let has_flags = self.out.is_some() || self.goal.is_some();
        refuse_if(
            self.action == RecordAction::Stop && has_flags,
            "`record stop` takes no flags",
            "give them to `record start`",
        )?;
        self.goal.as_deref().map_or(Ok(()), |goal| check_message("--goal", goal))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Ask {
    /// What to do
    pub message: String,
    /// If nobody watches the session, serve its dashboard on this port of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    pub port: Option<u32>,
    /// Print the dashboard's URL, and do not open it
    #[arg(long)]
    pub no_open: bool,
}

impl Ask {
    pub(super) fn validate(&self) -> Result<()> {
        refuse_if(
            self.port.is_some_and(|it| u16::try_from(it).is_err()),
            "--port is out of range",
            "give 1 to 65535",
        )?;
        check_message("the message", &self.message)
    }
}

fn check_message(what: &str, text: &str) -> Result<()> {
    let is_wrong = text.trim().is_empty() || text.chars().count() > LONGEST_MESSAGE;
    refuse_if(
        is_wrong,
        format!("{what} is empty or too long"),
        format!("give 1 to {LONGEST_MESSAGE} characters"),
    )
}
