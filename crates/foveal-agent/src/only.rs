//! `--only`: limits a model to some of the actions that the policy allows.

use std::collections::BTreeSet;

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::{closest, excerpt};
use foveal_protocol::catalogue::COMMANDS;
use serde::Serialize;

use crate::record::Mode;

/// The calls of `pixels` mode that act. `hover` comes only from a model's own syntax.
const CALLS: [&str; 8] =
    ["click", "right_click", "double_click", "drag", "write", "press", "scroll", "hover"];
/// These touch nothing, so they are always permitted. Naming them is no error.
const HARMLESS: [&str; 9] =
    ["done", "give_up", "remember", "recall", "if-exists", "if-focused", "for-each", "try", "sleep"];

/// The permitted actions. `None` permits all.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Only(Option<BTreeSet<&'static str>>);

impl Only {
    /// Returns the actions that can be named in a mode.
    pub fn choices(mode: Mode) -> Vec<&'static str> {
        match mode {
            Mode::Pixels => CALLS.into(),
            _ => COMMANDS.iter().map(|spec| spec.name.as_str()).collect(),
        }
    }

    pub fn parse(names: &[String], mode: Mode) -> Result<Self> {
        let choices = Self::choices(mode);
        let is_like =
            |given: &str, name: &str| given.replace('-', "_").eq_ignore_ascii_case(&name.replace('-', "_"));
        let mut permitted = BTreeSet::new();
        for given in names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            let meant = match (given, mode) {
                ("type", Mode::Pixels) => "write",
                (_, Mode::Pixels) => given,
                ("write", _) => "type",
                ("right_click" | "double_click", Mode::Choose | Mode::Native) => "click",
                _ => given,
            };
            match choices.iter().find(|name| is_like(meant, name)) {
                Some(name) => drop(permitted.insert(*name)),
                None if HARMLESS.iter().any(|name| is_like(meant, name)) => {}
                None => {
                    let hint = closest(given, choices.iter().copied())
                        .unwrap_or_else(|| format!("in this mode they are: {}", choices.join(", ")));
                    return Err(Error::bad_input(
                        format!("{} is not an action to permit", excerpt(given)),
                        hint,
                    ));
                }
            }
        }
        Ok(Self(Some(permitted)))
    }

    pub fn names(&self) -> Option<Vec<&'static str>> {
        self.0.as_ref().map(|names| names.iter().copied().collect())
    }

    pub fn permits(&self, name: &str) -> bool {
        HARMLESS.contains(&name) || self.0.as_ref().is_none_or(|names| names.contains(name))
    }

    pub(crate) fn require(&self, name: &str) -> Result<()> {
        let Some(names) = self.0.as_ref().filter(|_| !self.permits(name)) else { return Ok(()) };
        let hint = match names.iter().copied().collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => "no action is permitted: answer from what is shown".into(),
            names => format!("permitted: {names}"),
        };
        let message = format!("the user has not permitted {name}, by --only or on the dashboard");
        Err(Error::new(Code::Denied, message).hint(hint))
    }
}
