//! Every command, written once: the command line and the daemon's socket both parse into these
//! types, and the help text comes from their comments.

mod act;
mod flag_text;
mod observe;
mod open;
mod target;

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use act::{Action, ActionName, Click, Direction, Eval, Hover, Press, Scroll, Select, SetValue, Type};
pub use observe::{Expect, Find, Look, Read, Screenshot};
pub use open::Open;
pub use target::{Narrow, Spot, Target};

use crate::error::Result;

const TIMEOUT: Duration = Duration::from_secs(10);
const LOAD_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, clap::Subcommand)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Command {
    /// Open a page, starting the browser if need be
    #[command(after_help = "Examples:
  foveal open https://example.com
  foveal open localhost:3000 --viewport 390x844
  foveal open ./report.html --headed
  foveal open https://example.com --cdp http://127.0.0.1:9222")]
    Open(Open),
    /// End the session: its browser and its daemon
    #[command(after_help = "Examples:\n  foveal close\n  foveal close --session checkout")]
    Close {},
    /// List the session's tabs
    #[command(after_help = "Examples:\n  foveal list")]
    List {},
    /// List the elements: the front layer and the viewport first, within 8 KB
    #[command(
        after_help = "Examples:\n  foveal read\n  foveal read --all --format json\n  foveal read --scope-id 42"
    )]
    Read(Read),
    /// List the elements that match, the front layer first
    #[command(after_help = "Examples:\n  foveal find --text Invoice\n  foveal find --roles input,select")]
    Find(Find),
    /// Click an element or a point
    #[command(after_help = "Examples:
  foveal click --text Save
  foveal click --text Delete --near \"Invoice 17\"
  foveal click --id 42 --double
  foveal click --x 120 --y 88 --space image")]
    Click(Click),
    /// Move the pointer over an element or a point
    #[command(after_help = "Examples:\n  foveal hover --text Account")]
    Hover(Hover),
    /// Type into a field, replacing its text, and check that it arrived
    #[command(after_help = "Examples:
  foveal type --target Subject --text \"Lunch on Friday\"
  foveal type --target Search --text otters --key Enter
  foveal type --text \" and more\"")]
    Type(Type),
    /// Set a field, slider, checkbox or list to a value in one go
    #[command(after_help = "Examples:
  foveal set-value --text Subject --value Hello
  foveal set-value --text Volume --value 40
  foveal set-value --text \"Start date\" --value 2027-03-01")]
    SetValue(SetValue),
    /// Carry out one of an element's actions
    #[command(
        after_help = "Examples:\n  foveal action --text Send\n  foveal action --text Newsletter --action check"
    )]
    Action(Action),
    /// Choose an option of a native or custom list
    #[command(after_help = "Examples:
  foveal select --target Country --option Portugal
  foveal select --target Toppings --option Olives --option Basil")]
    Select(Select),
    /// Press keys
    #[command(
        after_help = "Examples:\n  foveal press Escape\n  foveal press Mod+S\n  foveal press \"Down Down Enter\""
    )]
    Press(Press),
    /// Scroll the page or an element, or bring an element into view
    #[command(after_help = "Examples:
  foveal scroll down
  foveal scroll down --text Messages --amount 300
  foveal scroll --text \"Terms of use\"")]
    Scroll(Scroll),
    /// Wait until something is so
    #[command(after_help = "Examples:
  foveal wait --text Saved
  foveal wait --text Loading --gone --timeout 30
  foveal wait --url \"*/dashboard\"")]
    Wait(Expect),
    /// Check that something is so, retrying until the deadline
    #[command(after_help = "Examples:
  foveal assert --text Subject --value Hello
  foveal assert --text Newsletter --checked
  foveal assert --selector .row --count 3")]
    Assert(Expect),
    /// Run a script in the page, and return its last value
    #[command(after_help = "Examples:\n  foveal eval document.title")]
    Eval(Eval),
    /// Save a picture of the viewport, a region, an element or the whole page
    #[command(after_help = "Examples:
  foveal screenshot --out page.png
  foveal screenshot --clip 0,0,400,300
  foveal screenshot --full-page --marks")]
    Screenshot(Screenshot),
    /// Save the picture for a model: cropped to what just appeared, marked, with a legend
    #[command(after_help = "Examples:\n  foveal look\n  foveal look --no-focus --out now.png")]
    Look(Look),
}

impl Command {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Open(_) => "open",
            Self::Close {} => "close",
            Self::List {} => "list",
            Self::Read(_) => "read",
            Self::Find(_) => "find",
            Self::Click(_) => "click",
            Self::Hover(_) => "hover",
            Self::Type(_) => "type",
            Self::SetValue(_) => "set-value",
            Self::Action(_) => "action",
            Self::Select(_) => "select",
            Self::Press(_) => "press",
            Self::Scroll(_) => "scroll",
            Self::Wait(_) => "wait",
            Self::Assert(_) => "assert",
            Self::Eval(_) => "eval",
            Self::Screenshot(_) => "screenshot",
            Self::Look(_) => "look",
        }
    }

    pub fn default_timeout(&self) -> Duration {
        if matches!(self, Self::Open(_)) { LOAD_TIMEOUT } else { TIMEOUT }
    }

    /// Refuses what no surface could carry out, before anything is started or touched.
    pub fn validate(&self) -> Result<()> {
        match self {
            Self::Close {} | Self::List {} | Self::Read(_) | Self::Look(_) => Ok(()),
            Self::Open(open) => open.validate(),
            Self::Find(find) => find.target().require(),
            Self::Click(click) => click.validate(),
            Self::Hover(hover) => hover.spot.require_it_or(hover.target()),
            Self::Type(typing) => typing.validate(),
            Self::SetValue(set) => set.validate(),
            Self::Action(action) => action.target().require(),
            Self::Select(select) => select.validate(),
            Self::Press(press) => press.chords().map(drop),
            Self::Scroll(scroll) => scroll.validate(),
            Self::Wait(expect) | Self::Assert(expect) => expect.validate(),
            Self::Eval(eval) => eval.validate(),
            Self::Screenshot(screenshot) => screenshot.validate(),
        }
    }

    /// The paths in it, which the client makes absolute: the daemon runs in another folder.
    pub fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        match self {
            Self::Screenshot(Screenshot { out, .. }) | Self::Look(Look { out, .. }) => {
                out.iter_mut().collect()
            }
            _ => Vec::new(),
        }
    }
}
