//! `${NAME}` in steps. Only names that the user gave are filled in, never the environment's.

use std::collections::BTreeMap;

use super::node::Node;
use foveal_core::error::{Code, Error, Result};
use foveal_core::secrets::SHORTEST;
use foveal_core::text::excerpt;

/// Variables may be made of variables, so their length needs a limit of its own.
const LONGEST_VALUE: usize = 1_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    User,
    Model,
    /// It has variables of its own, so its text is taken as it is.
    Program,
}

/// Where a value goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Destination {
    Plain,
    /// Into a field.
    Typed,
    /// Into JavaScript, which has a `${…}` of its own.
    Script,
}

#[derive(Debug, Clone, Default)]
pub struct Variables {
    plain: BTreeMap<String, String>,
    secret: BTreeMap<String, String>,
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

const NAME_HINT: &str = "a name has letters, digits and `_`, and no digit first";

impl Variables {
    pub fn set(&mut self, name: &str, value: String, is_secret: bool) -> Result<()> {
        if !is_name(name) {
            // An invalid name may be a secret that was given without a name, so it is not shown.
            let shown = if is_secret { "a --secret".into() } else { excerpt(name) };
            return Err(Error::bad_input(
                format!("{shown} has no proper name"),
                format!("write NAME=VALUE; {NAME_HINT}"),
            ));
        }
        if is_secret && value.chars().count() < SHORTEST {
            let message = format!(
                "the secret {name} has under {SHORTEST} characters, so it cannot be kept out of replies"
            );
            return Err(Error::bad_input(message, "give it with --var instead"));
        }
        if is_secret { &mut self.secret } else { &mut self.plain }.insert(name.into(), value);
        Ok(())
    }

    pub fn secrets(&self) -> Vec<String> {
        self.secret.values().cloned().collect()
    }

    /// Each name, and whether it is a secret's.
    pub fn names(&self) -> impl Iterator<Item = (&str, bool)> {
        let plain = self.plain.keys().map(|name| (name.as_str(), false));
        plain.chain(self.secret.keys().map(|name| (name.as_str(), true)))
    }

    pub fn get(&self, name: &str) -> Option<&String> {
        self.secret.get(name).or_else(|| self.plain.get(name))
    }

    /// Adds a file's `vars`, which are defaults. Each may use those before it.
    pub(super) fn declare(&mut self, vars: &Node) -> Result<()> {
        const HINT: &str = "write `vars: {NAME: value}`";
        if !matches!(vars.shape, super::node::Shape::Map(_)) {
            return Err(vars.error("vars must be a map", HINT));
        }
        for (key, value) in vars.entries() {
            let name = key.text().unwrap_or_default();
            // A variable with no value only declares that the user must give one.
            if self.get(name).is_none() && !value.is_null() {
                let value = self.fill_in(value, Author::User, Destination::Plain)?;
                self.set(name, value, false).map_err(|error| key.locate(error))?;
            }
        }
        Ok(())
    }

    /// Substitutes each `${NAME}`. Substituted text is not expanded again, and `$${` is a plain `${`.
    pub(super) fn fill_in(&self, node: &Node, author: Author, destination: Destination) -> Result<String> {
        let mut rest = node.text().ok_or_else(|| {
            node.error("this must be one plain value", "quote text that begins with `[` or `{`")
        })?;
        if author == Author::Program {
            return Ok(rest.into());
        }
        let mut filled = String::new();
        while let Some((before, after)) = rest.split_once("${") {
            filled += before;
            rest = after;
            let name = after
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
                .filter(|name| is_name(name) && after[name.len()..].starts_with('}'));
            match (name, name.and_then(|name| self.get(name))) {
                _ if before.ends_with('$') => filled.push('{'),
                (Some(name), Some(_))
                    if author == Author::Model
                        && destination != Destination::Typed
                        && self.secret.contains_key(name) =>
                {
                    return Err(Error::new(Code::Denied, format!("the secret {name} is filled in only at the keyboard"))
                        .hint("use it in type's `text` or set-value's `value`; only --var makes a name usable elsewhere"));
                }
                (Some(name), Some(value)) => {
                    filled += value;
                    rest = &after[name.len() + 1..];
                }
                (Some(name), None) if author == Author::User && destination != Destination::Script => {
                    let hint = format!(
                        "give it under `vars`, or with --var {name}=VALUE or --secret {name}; `$${{` is a plain `${{`"
                    );
                    return Err(node.error(format!("the variable {name} has no value"), hint));
                }
                _ => filled += "${",
            }
            if filled.len() > LONGEST_VALUE {
                let message = format!("a value is over {LONGEST_VALUE} bytes, with its variables filled in");
                return Err(node.locate(Error::new(Code::TooLarge, message).hint("use less text")));
            }
        }
        Ok(filled + rest)
    }
}
