//! The ways in which a command says what it means: a name, an id, a selector or a point.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::element::ElementId;
use crate::error::{Error, Result};
use crate::frame::Space;
use crate::geometry::Point;
use crate::matching::{Leeway, Needle};
use crate::scene::SCOPES;
use crate::text::{excerpt, quoted};

// What picks or narrows a target, beside its name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
#[command(next_help_heading = "Target")]
pub struct Narrow {
    /// The element with this id, from `read`, `find` or `look`
    #[arg(long, value_name = "N")]
    pub id: Option<ElementId>,
    /// The elements that this CSS selector picks
    #[arg(long, value_name = "CSS")]
    pub selector: Option<String>,
    /// The element with this data-testid
    #[arg(long, value_name = "ID")]
    pub test_id: Option<String>,
    /// Only these roles or subroles, such as btn,lnk
    #[arg(long, value_delimiter = ',')]
    pub roles: Vec<String>,
    /// Match the whole name only
    #[arg(long)]
    pub exact: bool,
    /// Of equal matches, the one in the same row or card as this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub near: Option<String>,
    /// Only a match whose own row or card has exactly this text; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub row: Vec<String>,
    /// Only what has a whole name like this, in which * is any one word, and # one with a digit
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    pub like: Option<String>,
    /// Of equal matches, this one, counting from 1
    #[arg(long, value_name = "N")]
    pub nth: Option<usize>,
    /// Search inside this element only
    #[arg(long, value_name = "N")]
    pub scope_id: Option<ElementId>,
    /// Only what is in an overlay of this kind, or with `page` in none
    #[arg(long, value_name = "KIND", value_parser = SCOPES, hide_possible_values = true)]
    pub scope: Option<String>,
    /// Search the whole window, even with a dialog in front
    #[arg(long)]
    pub no_auto_scope: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Target<'a> {
    pub name: Option<&'a str>,
    /// The flag that gives the name in this command.
    pub flag: &'static str,
    pub narrow: &'a Narrow,
    /// Without `--exact`.
    pub leeway: Leeway,
}

impl<'a> Target<'a> {
    pub fn new(flag: &'static str, name: &'a Option<String>, narrow: &'a Narrow) -> Self {
        Self { name: name.as_deref(), flag, narrow, leeway: Leeway::Parts }
    }

    pub fn is_given(&self) -> bool {
        let narrow = self.narrow;
        self.name.is_some()
            || narrow.id.is_some()
            || self.css().is_some()
            || !narrow.roles.is_empty()
            || narrow.like.is_some()
    }

    /// The selector that `--selector` or `--test-id` stands for.
    pub fn css(&self) -> Option<String> {
        let by_test_id = |id: &String| {
            let escaped: String = id.chars().map(|c| format!("\\{:x} ", c as u32)).collect();
            ["data-testid", "data-test-id", "data-test", "data-cy"]
                .map(|name| format!("[{name}=\"{escaped}\"]"))
                .join(",")
        };
        self.narrow.selector.clone().or_else(|| self.narrow.test_id.as_ref().map(by_test_id))
    }

    pub(super) fn require(&self) -> Result<()> {
        self.validate()?;
        if self.is_given() { Ok(()) } else { Err(self.missing()) }
    }

    fn missing(&self) -> Error {
        Error::bad_input(
            "no target was given",
            format!("name one with {} NAME, --id N or --selector CSS", self.flag),
        )
    }

    pub(super) fn validate(&self) -> Result<()> {
        let narrow = self.narrow;
        let texts = [
            (self.flag, self.name),
            ("--near", narrow.near.as_deref()),
            ("--like", narrow.like.as_deref()),
            ("--selector", narrow.selector.as_deref()),
            ("--test-id", narrow.test_id.as_deref()),
        ];
        let roles = narrow.roles.iter().map(|role| ("--roles", Some(role.as_str())));
        let row = narrow.row.iter().map(|text| ("--row", Some(text.as_str())));
        for (flag, text) in texts.into_iter().chain(roles).chain(row) {
            if text.is_some_and(|text| Needle::new(text, false).is_none()) {
                return Err(Error::bad_input(
                    format!("{flag} is empty"),
                    format!("give {flag} some text; `read` shows the names"),
                ));
            }
        }
        if narrow.nth == Some(0) {
            return Err(Error::bad_input("--nth counts from 1", "the first match is --nth 1"));
        }
        let picks = [narrow.id.is_some(), narrow.selector.is_some(), narrow.test_id.is_some()];
        if picks.into_iter().filter(|&given| given).count() > 1
            || (narrow.id.is_some() && self.name.is_some())
        {
            let hint = format!("give only one of {}, --id, --selector and --test-id", self.flag);
            return Err(Error::bad_input("the target is given twice", hint));
        }
        let narrows = narrow.exact
            || narrow.near.is_some()
            || narrow.nth.is_some()
            || narrow.scope_id.is_some()
            || narrow.scope.is_some()
            || !narrow.row.is_empty();
        if narrows && !self.is_given() { Err(self.missing()) } else { Ok(()) }
    }
}

/// For messages: `text "Save"`.
impl fmt::Display for Target<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let narrow = self.narrow;
        let parts = [
            self.name.map(|name| format!("text {}", excerpt(name))),
            narrow.like.as_deref().map(|pattern| format!("a name like {}", excerpt(pattern))),
            narrow.id.map(|id| format!("id {id}")),
            narrow.selector.as_deref().map(|css| format!("selector {}", excerpt(css))),
            narrow.test_id.as_deref().map(|id| format!("test id {}", excerpt(id))),
            (!narrow.roles.is_empty()).then(|| format!("roles {}", quoted(&narrow.roles.join(",")))),
            narrow.scope.as_deref().map(|kind| format!("scope {kind}")),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" and "))
    }
}

// A point for the pointer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
#[command(next_help_heading = "Point")]
pub struct Spot {
    /// Across, from the left
    #[arg(long, allow_negative_numbers = true)]
    pub x: Option<f64>,
    /// Down, from the top
    #[arg(long, allow_negative_numbers = true)]
    pub y: Option<f64>,
    /// What x and y are measured in [default: surface]
    #[arg(long)]
    pub space: Option<Space>,
    /// The picture that the point is in [default: the last one]
    #[arg(long, value_name = "ID")]
    pub image: Option<u64>,
}

impl Spot {
    pub fn at(point: Point, space: Option<Space>, image: Option<u64>) -> Self {
        Self { x: Some(point.x), y: Some(point.y), space, image }
    }

    pub fn coordinates(&self) -> Option<(f64, f64)> {
        self.x.zip(self.y)
    }

    /// Naming a picture implies its pixels.
    pub fn space(&self) -> Space {
        self.space.unwrap_or(if self.image.is_some() { Space::Image } else { Space::Surface })
    }

    pub(super) fn require_it_or(&self, target: Target) -> Result<()> {
        self.validate(target)?;
        if self.coordinates().is_some() { Ok(()) } else { target.require() }
    }

    pub(super) fn validate(&self, target: Target) -> Result<()> {
        target.validate()?;
        match self.coordinates() {
            Some(_) if target.is_given() => {
                Err(Error::bad_input("both an element and a point were given", "give one or the other"))
            }
            Some((x, y)) if x.is_finite() && y.is_finite() => Ok(()),
            None if *self == Self::default() => Ok(()),
            _ => Err(Error::bad_input("a point needs two numbers", "give both, such as --x 120 --y 88")),
        }
    }
}
