//! An applet's name in paths and URLs. It is one plain folder name on every system.

use std::fmt;

use foveal_core::error::{Error, Result};
use foveal_core::text::excerpt;

const LONGEST: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slug(String);

impl Slug {
    /// Lower case only, so that no two slugs are one folder on a file system that ignores case.
    pub fn parse(text: &str) -> Result<Self> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        let is_valid = text.len() <= LONGEST
            && text.starts_with(is_plain)
            && text.chars().all(|c| is_plain(c) || c == '-' || c == '_');
        let hint = format!("use up to {LONGEST} of a-z, 0-9, '-' and '_', such as tip-calculator");
        match is_valid {
            true if foveal_os::is_device_name(text) => Err(Error::bad_input(
                format!("{} cannot be a slug: Windows reserves that name", excerpt(text)),
                "choose another, or add a word to it",
            )),
            true => Ok(Self(text.into())),
            false => Err(Error::bad_input(format!("{} cannot be a slug", excerpt(text)), hint)),
        }
    }

    /// "Tip calculator" gives `tip-calculator`.
    pub fn from_name(name: &str) -> Result<Self> {
        if name.contains(['/', '\\']) || name.starts_with('.') {
            return Self::parse(name);
        }
        let name = name.to_ascii_lowercase();
        let words: Vec<_> = name
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|it| !it.is_empty())
            .collect();
        let mut slug = words.join("-");
        slug.truncate(LONGEST);
        Self::parse(&slug).map_err(|error| Error {
            message: format!("the name {} makes no slug, so give `slug` too", excerpt(&name)),
            ..error
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Slug {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
