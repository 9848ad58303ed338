//! A run's options, which come from flags, a persona's `options` or an earlier run's record.

use foveal_core::error::{Result, refuse_if};
use foveal_core::geometry::{Rect, Size};
use serde::{Deserialize, Serialize};

use crate::only::Only;
use crate::record::Mode;

const MAX_TURNS: u32 = 30;
const MAX_REPEATS: u32 = 8;
const SMALL_PICTURE: Size = Size { width: 512, height: 288 };
pub(crate) const LARGE_PICTURE: Size = Size { width: 1920, height: 1200 };

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
#[command(next_help_heading = "The run")]
pub struct Options {
    /// What the model gets each turn [default: sight; choose with --model local]
    #[arg(long, ignore_case = true)]
    #[serde(skip)]
    pub mode: Option<Mode>,
    /// In choose mode, send a picture too, as --size and --heat also do
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub picture: bool,
    /// Show the whole viewport each turn, instead of cropping to what just appeared
    #[arg(long)]
    pub no_focus: bool,
    /// Draw each turn's clicks and drags as a glow on the next picture [default: in pixels mode]
    #[arg(long, overrides_with = "no_heat")]
    pub heat: bool,
    /// Do not draw clicks and drags on the pictures
    #[arg(long)]
    pub no_heat: bool,
    /// Shrink each picture to fit inside this size [default: 512x288 in pixels and choose mode, else 1920x1200]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Limit the pictures and the pointer to this region
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    pub crop: Option<Rect>,
    /// End after this many turns [default: 30]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub max_turns: Option<u32>,
    /// End before a request that would take the run past this many tokens, in and out
    #[arg(long, value_name = "N", alias = "max-tokens", value_parser = clap::value_parser!(u64).range(1..))]
    pub token_budget: Option<u64>,
    /// End once the same actions have changed nothing this many times; 0 means no limit [default: 8]
    #[arg(long, value_name = "N")]
    pub max_repeats: Option<u32>,
    /// Permit only these steps, or in pixels mode these calls; --only "" permits none
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub only: Option<Vec<String>>,
}

impl Options {
    /// Fills each option that is not set from `defaults`.
    #[must_use]
    pub fn or(self, defaults: Self) -> Self {
        let says_heat = self.heat || self.no_heat;
        Self {
            mode: self.mode.or(defaults.mode),
            picture: self.picture || defaults.picture,
            no_focus: self.no_focus || defaults.no_focus,
            heat: if says_heat { self.heat } else { defaults.heat },
            no_heat: if says_heat { self.no_heat } else { defaults.no_heat },
            size: self.size.or(defaults.size),
            crop: self.crop.or(defaults.crop),
            max_turns: self.max_turns.or(defaults.max_turns),
            token_budget: self.token_budget.or(defaults.token_budget),
            max_repeats: self.max_repeats.or(defaults.max_repeats),
            only: self.only.or(defaults.only),
        }
    }

    pub fn validate(&self) -> Result<()> {
        refuse_if(
            self.mode() == Mode::Tree && self.asks_for_a_picture(),
            "--mode tree sends no picture",
            "leave out --picture, --heat and --size, or choose another mode",
        )?;
        self.permitted().map(drop)
    }

    pub fn mode(&self) -> Mode {
        self.mode.unwrap_or_default()
    }

    pub fn permitted(&self) -> Result<Only> {
        self.only.as_ref().map_or(Ok(Only::default()), |names| Only::parse(names, self.mode()))
    }

    pub(crate) fn asks_for_a_picture(&self) -> bool {
        self.picture || self.heat || self.size.is_some()
    }

    pub(crate) fn has_heat(&self) -> bool {
        self.heat || (self.mode() == Mode::Pixels && !self.no_heat)
    }

    pub(crate) fn largest_picture(&self) -> Size {
        self.size.unwrap_or(if matches!(self.mode(), Mode::Pixels | Mode::Choose) {
            SMALL_PICTURE
        } else {
            LARGE_PICTURE
        })
    }

    pub(crate) fn most_turns(&self) -> u32 {
        self.max_turns.unwrap_or(MAX_TURNS)
    }

    pub(crate) fn most_repeats(&self) -> Option<u32> {
        Some(self.max_repeats.unwrap_or(MAX_REPEATS)).filter(|&most| most > 0)
    }
}
