//! The flags with which a command names an element or a point.

use std::ops::Deref;

use clap::{ArgMatches, Args, FromArgMatches};
use serde::{Deserialize, Serialize};

use crate::choices;
use foveal_core::error::{Error, Result};
use foveal_core::frame::Space;
use foveal_core::geometry::Point;
use foveal_core::scene::SCOPES;
use foveal_core::short_ids::ShortId;
use foveal_core::target::{Filter, Target};

/// Gives each command `target()`, from the field and the flag that hold its name.
macro_rules! named_by {
    ($flag:literal, $field:ident: $($command:ident),+) => {$(
        impl super::$command {
            pub fn target(&self) -> Target<'_> {
                Target::new($flag, &self.$field, &self.filter)
            }
        }
    )+};
}
named_by!("--text", text: Click, Hover, SetValue, Action, Scroll, Find, Expect, Download, Table, Inspect);
named_by!("--target", target: Type, Select, SelectText, Upload);

/// A [`Filter`] as a part of a command. It exists because core does not depend on clap.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FilterArgs(pub Filter);

impl Deref for FilterArgs {
    type Target = Filter;

    fn deref(&self) -> &Filter {
        &self.0
    }
}

impl Args for FilterArgs {
    fn augment_args(command: clap::Command) -> clap::Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Flags::augment_args_for_update(command)
    }
}

impl FromArgMatches for FilterArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flags = Flags::from_arg_matches(matches)?;
        Ok(Self(Filter {
            id: flags.id,
            selector: flags.selector,
            test_id: flags.test_id,
            roles: flags.roles,
            exact: flags.exact,
            near: flags.near,
            row: flags.row,
            like: flags.like,
            nth: flags.nth,
            scope_id: flags.scope_id,
            scope: flags.scope,
            no_auto_scope: flags.no_auto_scope,
            each: None,
        }))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

// A doc comment here would replace the help of each command that has these flags.
#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
struct Flags {
    /// The element with this id, from `read`, `find` or `look`
    #[arg(long, value_name = "N")]
    id: Option<ShortId>,
    /// The elements that this CSS selector picks
    #[arg(long, value_name = "CSS")]
    selector: Option<String>,
    /// The element with this data-testid
    #[arg(long, value_name = "ID")]
    test_id: Option<String>,
    /// Only these roles or subroles, such as btn,lnk
    #[arg(long, value_delimiter = ',')]
    roles: Vec<String>,
    /// Match the whole name only
    #[arg(long)]
    exact: bool,
    /// Of equal matches, the one in the same row or card as this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    near: Option<String>,
    /// Only a match whose own row or card has exactly this text; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    row: Vec<String>,
    /// Only elements whose whole name fits this pattern; * is any one word, and # is a word with a digit
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    like: Option<String>,
    /// Of equal matches, this one, counting from 1
    #[arg(long, value_name = "N")]
    nth: Option<usize>,
    /// Search inside this element only
    #[arg(long, value_name = "N")]
    scope_id: Option<ShortId>,
    /// Only elements in an overlay of this kind, such as dialog or menu; `page` means in no overlay
    #[arg(long, value_name = "KIND", value_parser = SCOPES, hide_possible_values = true)]
    scope: Option<String>,
    /// Search the whole window, even with a dialog in front
    #[arg(long)]
    no_auto_scope: bool,
}

/// A point for the pointer, in whichever way it was given.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PointArgs {
    pub x: Option<f64>,
    pub y: Option<f64>,
    pub space: Option<Space>,
    pub image: Option<u64>,
}

impl Args for PointArgs {
    fn augment_args(command: clap::Command) -> clap::Command {
        PointFlags::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        PointFlags::augment_args_for_update(command)
    }
}

impl FromArgMatches for PointArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let PointFlags { point, x, y, space, image } = PointFlags::from_arg_matches(matches)?;
        Ok(point.map_or(Self { x, y, space, image }, |point| Self::at(point, space, image)))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Point")]
struct PointFlags {
    /// The point, measured from the top left corner; the same as --x and --y
    #[arg(value_name = "X,Y", conflicts_with_all = ["x", "y"])]
    point: Option<Point>,
    /// Distance from the left
    #[arg(long, allow_negative_numbers = true)]
    x: Option<f64>,
    /// Distance from the top
    #[arg(long, allow_negative_numbers = true)]
    y: Option<f64>,
    /// What x and y are measured in [default: surface]
    #[arg(long, value_parser = choices::space())]
    space: Option<Space>,
    /// The picture that the point is in [default: the last one]
    #[arg(long, value_name = "ID")]
    image: Option<u64>,
}

impl PointArgs {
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

    pub(super) fn require_it(&self) -> Result<()> {
        match self.coordinates() {
            Some((x, y)) if x.is_finite() && y.is_finite() => Ok(()),
            _ => Err(Error::bad_input(
                "a point needs two numbers",
                "give both, such as 120,88 or --x 120 --y 88",
            )),
        }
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
            None if *self == Self::default() => Ok(()),
            _ => self.require_it(),
        }
    }
}
