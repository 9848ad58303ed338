//! Remembers the words around a value, to recognise text that contains a password only by coincidence.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Secret;

const WORDS: usize = 3;
/// Two words tell "Default password" from "Wrong password", and still recognise a title by its end.
const WORDS_KEPT: usize = 2;
/// Words more than this many characters away say nothing about a value.
const REACH: usize = 80;

/// The contexts in which a value appeared as ordinary text, and not as a password.
#[derive(Debug, Clone, Default)]
pub struct Contexts {
    /// The words on one side, the nearest first.
    before: BTreeSet<Vec<String>>,
    after: BTreeSet<Vec<String>>,
    /// It has been a whole text by itself, such as a link's.
    pub has_stood_alone: bool,
}

impl Contexts {
    pub fn add(&mut self, secret: &Secret, text: &str) {
        for range in secret.whole_in(text) {
            let (before, after) = (words_before(text, &range), words_after(text, &range));
            self.has_stood_alone |= before.is_empty() && after.is_empty();
            let nearest = |words: Vec<String>| {
                (!words.is_empty()).then(|| words[..words.len().min(WORDS_KEPT)].to_vec())
            };
            self.before.extend(nearest(before));
            self.after.extend(nearest(after));
        }
    }

    /// Whether the words on either side of this place are known ones.
    pub fn cover(&self, text: &str, range: &Range<usize>) -> bool {
        let (before, after) = (words_before(text, range), words_after(text, range));
        // A text that is known may since have been joined to others, as in a page's Markdown.
        let is_known = |known: &BTreeSet<Vec<String>>, words: &[String]| {
            (1..=words.len()).any(|count| known.contains(&words[..count]))
        };
        let is_alone = before.is_empty() && after.is_empty();
        is_known(&self.before, &before) || is_known(&self.after, &after) || (is_alone && self.has_stood_alone)
    }
}

/// The few words before a place in its line, the nearest first.
pub fn words_before(text: &str, range: &Range<usize>) -> Vec<String> {
    let backwards = words(text[..range.start].chars().rev());
    backwards.iter().map(|word| word.chars().rev().collect()).collect()
}

pub fn words_after(text: &str, range: &Range<usize>) -> Vec<String> {
    words(text[range.end..].chars())
}

fn words(characters: impl Iterator<Item = char>) -> Vec<String> {
    let near: String = characters.take(REACH).take_while(|&c| c != '\n').collect();
    near.split(|c: char| !c.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .take(WORDS)
        .map(String::from)
        .collect()
}
