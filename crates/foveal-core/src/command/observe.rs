//! Commands that only look.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Narrow;
use crate::element::ElementId;
use crate::error::{Error, Result};
use crate::geometry::Rect;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Read {
    /// List every element with its whole text, however long the reply gets
    #[arg(long)]
    pub all: bool,
    /// List only this element and what is inside it
    #[arg(long, value_name = "N")]
    pub scope_id: Option<ElementId>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Find {
    /// The name to look for
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// List every match with its whole text, however long the reply gets
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub narrow: Narrow,
}

/// What `wait` and `assert` take.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    /// The element's name
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Nothing on the whole surface matches
    #[arg(long)]
    pub gone: bool,
    /// It holds exactly this value
    #[arg(long, allow_hyphen_values = true)]
    pub value: Option<String>,
    /// It is checked or selected; `--checked false` for the opposite
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    pub checked: Option<bool>,
    /// It is enabled; `--enabled false` for the opposite
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    pub enabled: Option<bool>,
    /// Exactly this many elements match
    #[arg(long, value_name = "N")]
    pub count: Option<usize>,
    /// The whole URL fits this pattern, in which * is anything
    #[arg(long, value_name = "GLOB")]
    pub url: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub narrow: Narrow,
}

impl Expect {
    pub fn checks_state(&self) -> bool {
        self.value.is_some() || self.checked.is_some() || self.enabled.is_some()
    }

    pub(super) fn validate(&self) -> Result<()> {
        let about_an_element = self.checks_state() || self.count.is_some();
        if self.gone && about_an_element {
            let hint = "use --gone alone, or check the value, state or count without it";
            return Err(Error::bad_input("what is gone has no value, state or count", hint));
        }
        match &self.url {
            Some(glob) if glob.trim().is_empty() => {
                Err(Error::bad_input("--url is empty", "give a pattern such as */inbox"))
            }
            Some(_) if !self.gone && !about_an_element => self.target().validate(),
            _ => self.target().require(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Screenshot {
    /// Where to save the PNG [default: the session's pictures folder]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Only this rectangle, measured from the viewport's top left corner
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    #[serde(deserialize_with = "super::flag_text::rect")]
    pub clip: Option<Rect>,
    /// Only the element that this CSS selector picks
    #[arg(long, value_name = "CSS")]
    pub selector: Option<String>,
    /// The whole page, not just the viewport
    #[arg(long)]
    pub full_page: bool,
    /// Number the controls, and add a legend
    #[arg(long)]
    pub marks: bool,
}

impl Screenshot {
    pub(super) fn validate(&self) -> Result<()> {
        if [self.clip.is_some(), self.selector.is_some(), self.full_page].into_iter().filter(|&it| it).count()
            > 1
        {
            return Err(Error::bad_input(
                "the region is given twice",
                "give only one of --clip, --selector and --full-page",
            ));
        }
        if self.selector.as_ref().is_some_and(|css| css.trim().is_empty()) {
            return Err(Error::bad_input("--selector is empty", "give a CSS selector, such as #chart"));
        }
        match self.clip {
            Some(clip) if clip.width < 1.0 || clip.height < 1.0 => Err(Error::bad_input(
                format!("the clip {clip} is empty"),
                "its width and height must be 1 or more",
            )),
            _ => Ok(()),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Look {
    /// Where to save the PNG [default: the session's pictures folder]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Show the whole viewport, whatever appeared
    #[arg(long)]
    pub no_focus: bool,
}
