//! Commands about a page as a whole: tabs, files in and out, and logins.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::FilterArgs;
use crate::choices;
use foveal_core::error::{Result, refuse_if};
use foveal_core::surface::ConsoleLevel;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Tab {
    /// The tab's id, from `list` [default with --close: the active tab]
    pub id: Option<u64>,
    /// Close the tab instead of switching to it
    #[arg(long)]
    pub close: bool,
}

impl Tab {
    pub(super) fn validate(&self) -> Result<()> {
        refuse_if(
            self.id.is_none() && !self.close,
            "no tab was given",
            "`list` shows their ids: `foveal tab 2` switches",
        )
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Upload {
    /// The files to give the page, or one folder
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The file field, the button that opens a file chooser, or the drop zone [default: the page's only file field]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true, alias = "text")]
    pub target: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
}

impl Upload {
    pub(super) fn validate(&self) -> Result<()> {
        refuse_if(self.files.is_empty(), "no file was given", "give the path of one")?;
        self.target().validate()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Download {
    /// The name of the link or button that starts the download
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// A folder, or a file's path; a name that is taken gets a number [default: the downloads folder]
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Markdown {
    /// Convert only the element that this CSS selector picks
    #[arg(long, value_name = "CSS")]
    pub selector: Option<String>,
    /// Return all of the text, with the navigation that an earlier page had too, instead of the first 32 KB
    #[arg(long)]
    pub all: bool,
    /// Save all of the text to this file, instead of returning it
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Inspect {
    /// The element's name
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Give this computed style, or --custom property, in place of the usual ones; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', allow_hyphen_values = true)]
    pub style: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Pdf {
    /// Where to save the PDF [default: the session's pictures folder]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Print in landscape orientation
    #[arg(long)]
    pub landscape: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct StateFile {
    /// A JSON file in the form of Playwright's storage state
    pub file: PathBuf,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Console {
    /// Only messages of this level or above; a failed request is an error
    #[arg(long, value_parser = choices::console_level(), ignore_case = true)]
    pub level: Option<ConsoleLevel>,
    /// List the last 200 messages, including those that have been listed before
    #[arg(long)]
    pub all: bool,
}
