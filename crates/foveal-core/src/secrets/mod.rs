//! Keeps passwords and keys out of what foveal says and saves.
//!
//! [`Secret`] finds one value in text. [`Masker`] decides, for a session's passwords, which of those places
//! came from the password. [`Keys`] is for API keys and tokens, which are masked wherever they stand.
//! [`Credentials`] is for the cookies and tokens in a page's requests.

mod contexts;
mod credentials;
mod echo;
mod escapes;
mod html;
mod masker;
mod replies;
mod secret;

use std::ops::Range;

pub use contexts::{Contexts, words_before};
pub use credentials::{Credentials, masked_header, names_a_credential};
pub use masker::{BeforeEntry, Masker};
pub use secret::Secret;

/// The same for every secret, so that not even its length shows.
pub const MASK: &str = "********";
/// A shorter value stands in ordinary text too often to be looked for everywhere.
pub const SHORTEST: usize = 4;

#[derive(Debug, Default)]
pub struct Keys(Vec<Secret>);

impl Keys {
    pub fn add(&mut self, key: &str) {
        self.0.extend(Secret::new(key).filter(|_| key.chars().count() >= SHORTEST));
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|key| !key.anywhere_in(text).is_empty())
    }

    pub fn mask(&self, text: &mut String) {
        let ranges = self.0.iter().flat_map(|key| key.anywhere_in(text)).map(|range| (range, MASK)).collect();
        replace(text, ranges);
    }
}

/// Replaces each range of `text`. Ranges that overlap become one, with the replacement of the first.
pub fn replace(text: &mut String, mut ranges: Vec<(Range<usize>, &str)>) {
    if ranges.is_empty() {
        return;
    }
    ranges.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in ranges {
        if range.start >= copied {
            out.extend([&text[copied..range.start], replacement]);
        }
        copied = copied.max(range.end);
    }
    *text = out + &text[copied..];
}
