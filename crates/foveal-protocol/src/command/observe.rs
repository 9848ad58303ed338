//! Commands that read the elements, or check them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{FilterArgs, Tolerance};
use foveal_core::error::{Result, refuse_if};
use foveal_core::short_ids::ShortId;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Read {
    /// List every element with its whole text, however long the reply gets
    #[arg(long)]
    pub all: bool,
    /// Go on with what the last reply left out
    #[arg(long)]
    pub more: bool,
    /// List only this element and what is inside it
    #[arg(long, value_name = "N")]
    pub scope_id: Option<ShortId>,
}

impl Read {
    pub(super) fn validate(&self) -> Result<()> {
        refuse_if(
            self.more && self.scope_id.is_some(),
            "--more takes no --scope-id",
            "it goes on where the last reply ended",
        )
    }
}

// The flags that shape a reply.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
#[command(next_help_heading = "Settings")]
pub struct ReplyArgs {
    /// The most bytes that a reply spends on elements [default: 8000]
    #[arg(long, global = true, value_name = "BYTES", value_parser = clap::value_parser!(u32).range(200..))]
    pub budget: Option<u32>,
    /// Give each element's box in the text format
    #[arg(long, global = true)]
    pub boxes: bool,
    /// When to read names from pixels; on `open` or `launch`, for later commands too [default: auto]
    #[arg(long, global = true, value_name = "WHEN", value_parser = crate::choices::ocr_mode())]
    pub ocr: Option<foveal_core::surface::OcrMode>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Find {
    /// The name to look for
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// List every match with its whole text, however long the reply gets
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Observe {
    /// End after this many changes
    #[arg(long, value_name = "N")]
    pub count: Option<usize>,
}

// What an action can cause, for `--brought`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Trigger {
    Dialog,
    Alert,
    Download,
    Tab,
}

// The flags of `wait` and `assert`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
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
    /// The element is checked or selected; `--checked false` for the opposite
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    pub checked: Option<bool>,
    /// The element is enabled; `--enabled false` for the opposite
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    pub enabled: Option<bool>,
    /// The element comes before the one with exactly this name, in reading order
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub before: Option<String>,
    /// Exactly this many elements match
    #[arg(long, value_name = "N")]
    pub count: Option<usize>,
    /// The whole URL fits this pattern, in which * is anything
    #[arg(long, value_name = "GLOB")]
    pub url: Option<String>,
    /// The whole title of the page or the window fits this pattern
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    pub title: Option<String>,
    /// The last action caused each of these; only for `assert`
    #[arg(long, value_delimiter = ',', value_name = "KINDS")]
    pub brought: Vec<Trigger>,
    /// The last action caused none of these; only for `assert`
    #[arg(long, value_delimiter = ',', value_name = "KINDS")]
    pub not_brought: Vec<Trigger>,
    /// The viewport, or the target, looks like this picture
    #[arg(long, value_name = "BASELINE")]
    pub looks_like: Option<PathBuf>,
    /// Save the baseline instead of comparing with it
    #[arg(long)]
    pub update: bool,
    /// Leave the elements that this CSS selector picks out of the comparison; may be repeated
    #[arg(long, value_name = "CSS")]
    pub mask: Vec<String>,
    /// Leave the elements with this name out of the comparison; may be repeated
    #[arg(long, value_name = "NAME")]
    pub mask_text: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub tolerance: Tolerance,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
}

impl Expect {
    pub fn checks_state(&self) -> bool {
        self.value.is_some() || self.checked.is_some() || self.enabled.is_some() || self.before.is_some()
    }

    pub fn is_about_the_last_action(&self) -> bool {
        !self.brought.is_empty() || !self.not_brought.is_empty()
    }

    /// Whether it asks anything of the surface as it is now.
    pub fn is_about_the_surface(&self) -> bool {
        Self { brought: Vec::new(), not_brought: Vec::new(), ..self.clone() } != Self::default()
    }

    pub(super) fn validate_as_a_wait(&self) -> Result<()> {
        refuse_if(
            self.is_about_the_last_action(),
            "`wait` does not take --brought or --not-brought",
            "use `assert`, or `download`, which waits for its file",
        )?;
        self.validate()
    }

    pub(super) fn validate(&self) -> Result<()> {
        refuse_if(
            self.brought.iter().any(|it| self.not_brought.contains(it)),
            "--brought and --not-brought name the same thing",
            "leave it out of one of them",
        )?;
        let about_an_element = self.checks_state() || self.count.is_some();
        let hint = "use --gone alone, or check the value, state or count without it";
        refuse_if(
            self.gone && about_an_element,
            "--gone cannot be combined with a value, a state or a count",
            hint,
        )?;
        self.tolerance.validate()?;
        let has_masks = !self.mask.is_empty() || !self.mask_text.is_empty();
        refuse_if(
            self.looks_like.is_none() && (self.update || has_masks || self.tolerance != Tolerance::default()),
            "these flags are for comparing pictures",
            "add --looks-like BASELINE",
        )?;
        refuse_if(
            self.mask.iter().chain(&self.mask_text).any(|mask| mask.trim().is_empty()),
            "a mask is empty",
            "give --mask a CSS selector, and --mask-text a name",
        )?;
        refuse_if(
            self.looks_like.is_some() && (self.gone || self.count.is_some()),
            "--looks-like needs one visible element or the viewport",
            "leave out --gone and --count",
        )?;
        for (flag, glob, example) in [("--url", &self.url, "*/inbox"), ("--title", &self.title, "Inbox*")] {
            refuse_if(
                glob.as_ref().is_some_and(|it| it.trim().is_empty()),
                format!("{flag} is empty"),
                format!("give a pattern such as {example}"),
            )?;
        }
        let stands_alone = self.url.is_some()
            || self.title.is_some()
            || self.looks_like.is_some()
            || self.is_about_the_last_action();
        match stands_alone && !self.gone && !about_an_element {
            true => self.target().validate(),
            false => self.target().require(),
        }
    }
}
