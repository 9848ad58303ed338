//! Commands for a desktop's applications, and the flags that say which of them a command is for.

use serde::{Deserialize, Serialize};

use foveal_core::error::{Code, Error, Result, refuse_if};
use foveal_core::geometry::{Point, Size};
use foveal_core::matching::Needle;

const SMALLEST_SCREEN_SIDE: u32 = 200;
const LONGEST_SCREEN_SIDE: u32 = 8192;
const LONGEST_MENU_PATH: usize = 12;

// The flags that send one command to a part of the desktop, instead of the session's own surface.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
#[command(next_help_heading = "Desktop")]
pub struct DesktopArgs {
    /// Act on this running application: its exact name, or a unique part of it
    #[arg(long, global = true, value_name = "NAME")]
    pub app: Option<String>,
    /// Act on this window and its dialogs: its id from `list`, or its title
    #[arg(long, global = true, value_name = "ID|TITLE")]
    pub window: Option<String>,
    /// Act on the application with this process id
    #[arg(long, global = true, value_name = "N")]
    pub pid: Option<u32>,
    /// Act on the whole screen
    #[arg(long, global = true)]
    pub desktop: bool,
}

impl DesktopArgs {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    pub fn validate(&self) -> Result<()> {
        for (flag, name) in [("--app", &self.app), ("--window", &self.window)] {
            refuse_if(
                name.as_ref().is_some_and(|name| Needle::new(name, false).is_none()),
                format!("{flag} is empty"),
                "`list` shows the applications and their windows",
            )?;
        }
        if self.desktop && *self != (Self { desktop: true, ..Self::default() }) {
            return Err(Error::bad_input(
                "--desktop is the whole screen",
                "give it without --app, --window and --pid",
            ));
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Launch {
    /// Start it on a private desktop with no screen, which ends with the session
    #[arg(long)]
    pub r#virtual: bool,
    /// The size of the virtual desktop [default: 1440x900]
    #[arg(long, value_name = "WxH")]
    pub viewport: Option<Size>,
    /// The program and its arguments, after `--`; they are not passed through a shell
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    pub program: Vec<String>,
}

impl Launch {
    pub(super) fn validate(&self) -> Result<()> {
        refuse_if(
            self.program.first().is_none_or(|name| name.trim().is_empty())
                || self.program.concat().contains('\0'),
            "no program was given",
            "name one: `foveal launch -- mousepad`",
        )?;
        let sides = format!("each side may be from {SMALLEST_SCREEN_SIDE} to {LONGEST_SCREEN_SIDE} pixels");
        match self.viewport {
            Some(_) if !self.r#virtual => {
                Err(Error::bad_input("--viewport is the size of a virtual desktop", "add --virtual"))
            }
            Some(size) if size.width.max(size.height) > LONGEST_SCREEN_SIDE => {
                Err(Error::new(Code::TooLarge, format!("a desktop of {size} is too large")).hint(sides))
            }
            Some(size) if size.width.min(size.height) < SMALLEST_SCREEN_SIDE => {
                Err(Error::bad_input(format!("a desktop of {size} is too small"), sides))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Clipboard {
    /// Put this text on the clipboard, instead of reading it
    #[arg(long, value_name = "TEXT", alias = "text", allow_hyphen_values = true)]
    pub set: Option<String>,
    /// Return all of the text, however long it is
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Menu {
    /// The items from the menu bar down, such as "File > Save As"
    pub path: String,
    /// Use the context menu of the element with this text
    #[arg(long, value_name = "TEXT")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<String>,
}

impl Menu {
    /// Splits the path into names. If any ">" has spaces around it, one without them is part of a name.
    pub fn names(&self) -> Vec<&str> {
        self.path.split(if self.path.contains(" > ") { " > " } else { ">" }).map(str::trim).collect()
    }

    pub(super) fn validate(&self) -> Result<()> {
        let is_on_nothing = self.on.as_ref().is_some_and(|it| Needle::new(it, false).is_none());
        refuse_if(is_on_nothing, "--on is empty", "give the text of an element, or leave it out")?;
        let names = self.names();
        let is_blank = |name: &&str| Needle::new(name.trim_matches('>'), false).is_none();
        let hint = format!("give up to {LONGEST_MENU_PATH} names, such as \"File > Save As\"");
        refuse_if(
            names.len() > LONGEST_MENU_PATH
                || names.iter().any(is_blank)
                || self.path.trim_end().ends_with(" >"),
            "the menu's path has an empty name, or too many",
            hint,
        )
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Window {
    /// Put its top left corner here
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    pub r#move: Option<Point>,
    /// Give it this size, with its title bar
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Have it fill the screen
    #[arg(long, conflicts_with_all = ["move", "size", "minimize"])]
    pub maximize: bool,
    /// Hide it, until `focus` or input brings it back
    #[arg(long, conflicts_with_all = ["move", "size"])]
    pub minimize: bool,
}

impl Window {
    pub(super) fn validate(&self) -> Result<()> {
        refuse_if(
            *self == Self::default(),
            "nothing was asked of the window",
            "give --move, --size, --maximize or --minimize",
        )?;
        let farthest = f64::from(LONGEST_SCREEN_SIDE * 2);
        let is_near = self.r#move.is_none_or(|it| it.x.abs() <= farthest && it.y.abs() <= farthest);
        let fits = self.size.is_none_or(|it| it.width.max(it.height) <= LONGEST_SCREEN_SIDE);
        refuse_if(!(is_near && fits), "the window would not be on any screen", "`list` gives the monitors")
    }
}
