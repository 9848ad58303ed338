//! Commands that give the surface input.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{FilterArgs, PointArgs};
use crate::choices;
use foveal_core::error::{Code, Error, Result, refuse_if};
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::surface::{Button, Gesture};
use foveal_core::target::Target;
use foveal_core::text::excerpt;

const LONGEST_ENTRY: usize = 1_000_000;
const LONGEST_HOLD: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Click {
    /// The element's name
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Click twice
    #[arg(long)]
    pub double: bool,
    /// Click three times, which selects a line or a paragraph
    #[arg(long, conflicts_with = "double")]
    pub triple: bool,
    /// Use the right button; short for --button right
    #[arg(long)]
    pub right: bool,
    /// The mouse button [default: left]
    #[arg(long, value_parser = choices::button())]
    pub button: Option<Button>,
    /// Keys to hold during the click, such as Shift or Ctrl+Alt
    #[arg(long, value_name = "KEYS")]
    pub modifiers: Option<String>,
    /// Keep the button down for this long
    #[arg(long, value_name = "SECONDS", conflicts_with_all = ["double", "triple", "right", "button"])]
    pub hold: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
    #[command(flatten)]
    #[serde(flatten)]
    pub point_args: PointArgs,
}

impl Click {
    pub fn gesture(&self) -> Result<Gesture> {
        let button = match (self.right, self.button) {
            (true, None | Some(Button::Right)) => Button::Right,
            (true, Some(_)) => {
                return Err(Error::bad_input("--right and --button disagree", "give only one"));
            }
            (false, button) => button.unwrap_or_default(),
        };
        Ok(Gesture::Click {
            button,
            count: if self.triple { 3 } else { 1 + u8::from(self.double) },
            modifiers: self.held_keys()?,
        })
    }

    pub fn held_keys(&self) -> Result<Vec<Modifier>> {
        self.modifiers.as_deref().map_or(Ok(Vec::new()), held_keys)
    }

    pub fn hold(&self) -> Option<Duration> {
        self.hold
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
            .filter(|it| *it <= LONGEST_HOLD)
    }

    pub(super) fn validate(&self) -> Result<()> {
        self.gesture()?;
        refuse_if(
            self.hold.is_some() && self.hold().is_none(),
            "--hold is out of range",
            format!("give from 0 to {} seconds", LONGEST_HOLD.as_secs()),
        )?;
        self.point_args.require_it_or(self.target())
    }
}

pub(super) fn held_keys(keys: &str) -> Result<Vec<Modifier>> {
    match Chord::parse_all(keys).as_deref() {
        Ok([Chord { modifiers, key: Key::Modifier(last) }]) => Ok([modifiers.as_slice(), &[*last]].concat()),
        _ => Err(Error::bad_input(
            format!("{} are not keys to hold", excerpt(keys)),
            "--modifiers takes Shift, Ctrl, Alt, Meta and Mod, joined by +",
        )),
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Hover {
    /// The element's name
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub text: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
    #[command(flatten)]
    #[serde(flatten)]
    pub point_args: PointArgs,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct Type {
    /// The field's name [default: the focused field, at its caret]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub target: Option<String>,
    /// What to type
    #[arg(long, allow_hyphen_values = true)]
    pub text: String,
    /// Keys to press afterwards, such as Enter
    #[arg(long, value_name = "KEYS")]
    pub key: Option<String>,
    /// Add to the field's text instead of replacing it
    #[arg(long)]
    #[serde(default)]
    pub append: bool,
    /// Insert the text whole, as a paste; text with a line break always goes this way
    #[arg(long)]
    #[serde(default)]
    pub paste: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
}

impl Type {
    pub fn chords(&self) -> Result<Vec<Chord>> {
        self.key.as_deref().map_or(Ok(Vec::new()), Chord::parse_all)
    }

    pub(super) fn validate(&self) -> Result<()> {
        check_length(&self.text)?;
        self.chords()?;
        self.target().validate()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum CaretSide {
    Before,
    After,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct SelectText {
    /// The words to select
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub text: String,
    /// The field or document that has them [default: wherever they are]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub target: Option<String>,
    /// Put the caret beside the words, and select nothing
    #[arg(long, ignore_case = true)]
    pub caret: Option<CaretSide>,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
}

impl SelectText {
    pub(super) fn validate(&self) -> Result<()> {
        refuse_if(self.text.trim().is_empty(), "--text is empty", "give the words to select")?;
        check_length(&self.text)?;
        let words = Target { name: Some(&self.text), ..self.target() };
        if self.target().is_given() { self.target() } else { words }.validate()
    }
}

pub(super) fn check_length(text: &str) -> Result<()> {
    if text.len() <= LONGEST_ENTRY {
        return Ok(());
    }
    Err(Error::new(Code::TooLarge, format!("the text is {} bytes long", text.len()))
        .hint(format!("enter at most {LONGEST_ENTRY} bytes at a time")))
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct SetValue {
    /// The field's name
    #[arg(long, alias = "target", value_name = "NAME", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// The new value; true or false for a checkbox, YYYY-MM-DD for a date
    #[arg(long, allow_hyphen_values = true)]
    pub value: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
}

impl SetValue {
    pub(super) fn validate(&self) -> Result<()> {
        check_length(&self.value)?;
        self.target().require()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ActionName {
    #[default]
    #[value(alias = "click", alias = "toggle")]
    Press,
    Focus,
    #[value(alias = "showmenu")]
    ShowMenu,
    Check,
    Uncheck,
    Expand,
    Collapse,
    Increment,
    Decrement,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Action {
    /// The element's name
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// The action; with --format json, an element's `a` lists those that it offers
    #[arg(long, value_name = "NAME", default_value = "press", ignore_case = true)]
    pub action: ActionName,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Select {
    /// The list's name
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub target: Option<String>,
    /// The option's text; repeat it for a list that takes several
    #[arg(long, value_name = "TEXT", required = true, allow_hyphen_values = true)]
    pub option: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
}

impl Select {
    pub(super) fn validate(&self) -> Result<()> {
        refuse_if(
            self.option.is_empty() || self.option.iter().any(|option| option.trim().is_empty()),
            "--option is empty",
            "give the text of the option to choose",
        )?;
        self.target().require()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct Press {
    /// Chords such as Enter, Ctrl+Shift+T or Mod+S (Cmd on macOS); spaces separate chords
    pub keys: String,
}

impl Press {
    pub fn chords(&self) -> Result<Vec<Chord>> {
        Chord::parse_all(&self.keys)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
    Top,
    Bottom,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Scroll {
    /// The direction [default: down; with a target, bring it into view]
    #[arg(ignore_case = true)]
    pub direction: Option<Direction>,
    /// How far, in pixels [default: most of what is in view]
    #[arg(long, value_name = "PX")]
    pub amount: Option<u32>,
    /// The name of the element to scroll in, or to
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub text: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterArgs,
    #[command(flatten)]
    #[serde(flatten)]
    pub point_args: PointArgs,
}

impl Scroll {
    pub(super) fn validate(&self) -> Result<()> {
        refuse_if(self.amount == Some(0), "--amount is 0", "give a distance in pixels, or leave it out")?;
        refuse_if(
            self.amount.is_some() && matches!(self.direction, Some(Direction::Top | Direction::Bottom)),
            "top and bottom take no --amount",
            "use up or down, or leave it out",
        )?;
        self.point_args.validate(self.target())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Eval {
    /// The JavaScript to run; a promise is awaited
    #[arg(allow_negative_numbers = true)]
    pub js: String,
}

impl Eval {
    pub(super) fn validate(&self) -> Result<()> {
        refuse_if(
            self.js.trim().is_empty(),
            "the script is empty",
            "give one: `foveal eval document.title`",
        )?;
        check_length(&self.js)
    }
}
