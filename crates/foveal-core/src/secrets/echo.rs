//! Tells an echo of a common password, such as "admin" or "1234", from an ordinary use of the same word.
//!
//! A page does not say where a word came from. So the more pages have passed since the password was entered, the more
//! clearly the surrounding words must call it a password.

use std::ops::Range;

use super::contexts::{words_after, words_before};
use crate::tree::Tree;

const PASSWORD_WORDS: [&str; 6] = ["pw", "pwd", "pass", "pin", "passcode", "secret"];
const REFUSAL_WORDS: [&str; 7] = ["wrong", "incorrect", "invalid", "failed", "rejected", "typed", "entered"];

/// How far the page that is shown is from the one in which a password was entered.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum PageDistance {
    /// That page itself, or the next one if it asks for a password again. Any new whole value is an echo.
    #[default]
    AtTheForm,
    /// The next page. An echo stands alone, is given as a value, or is spoken of as an entry.
    NextPage,
    /// An echo is the value of a parameter, or is called a password.
    Later,
}

impl PageDistance {
    pub fn is_an_echo(self, text: &str, range: &Range<usize>) -> bool {
        if self == Self::AtTheForm {
            return true;
        }
        let (before, after) = (words_before(text, range), words_after(text, range));
        let lead = text[..range.start].trim_end();
        // In "user admin, password admin", only the words since the previous "admin" count.
        let mut own_words = before.iter().take_while(|word| **word != text[range.clone()]);
        let is_a_parameter = ["=", ":\"", ": \""].iter().any(|sign| lead.ends_with(sign));
        if is_a_parameter || own_words.any(|word| names_a_password(word)) {
            return true;
        }
        let is_refused =
            before.iter().chain(&after).any(|word| REFUSAL_WORDS.contains(&word.to_lowercase().as_str()));
        let is_alone = before.is_empty() && after.is_empty();
        self == Self::NextPage && (is_refused || is_alone || lead.ends_with([':', '"', '\'', '“', '‘']))
    }
}

fn names_a_password(word: &str) -> bool {
    let word = word.to_lowercase();
    word.contains("passw") || PASSWORD_WORDS.contains(&word.as_str())
}

/// Follows the pages that are shown after a password's entry.
#[derive(Debug, Default)]
pub struct PageTracker {
    /// The document's serial and the URL of the entry's page, and then of the next.
    first_two: Vec<(u64, String)>,
    pub distance: PageDistance,
    /// The document of the entry is no longer the one that is shown, so no script can read its field.
    pub has_left_the_field: bool,
}

impl PageTracker {
    pub fn note(&mut self, tree: &Tree) {
        let page = (tree.document.serial, tree.document.url.clone());
        if self.first_two.len() < 2 && !self.first_two.contains(&page) {
            self.first_two.push(page.clone());
        }
        self.has_left_the_field = self.first_two[0].0 != page.0;
        self.distance = match self.first_two.iter().position(|it| *it == page) {
            Some(0) => PageDistance::AtTheForm,
            Some(_) if tree.elements().iter().any(|it| it.state.secret) => PageDistance::AtTheForm,
            Some(_) => PageDistance::NextPage,
            None => PageDistance::Later,
        };
    }
}
