//! Finds one secret in text, also where it has been escaped or cut short.

use std::ops::Range;

use super::SHORTEST;
use super::escapes::{ends_with_an_escape, readings};
use crate::invisible::is_invisible;
use crate::text::one_line;

const LONGEST_COMMON: usize = 16;
/// A mix of letters with digits or signs that is this long cannot be part of an ordinary word.
const SHORTEST_UNMISTAKABLE: usize = 12;

#[derive(Debug, Clone, PartialEq)]
pub struct Secret {
    /// The value as a page would show it, with single spaces and no invisible characters.
    value: String,
    length: usize,
    /// Its longest run of ASCII letters and digits. No escape changes that, so it rules most texts out quickly.
    anchor: String,
    is_a_word: bool,
    is_a_number: bool,
}

impl Secret {
    /// Returns `None` for a single character, which cannot be told from other text.
    pub fn new(value: &str) -> Option<Self> {
        let value = one_line(value);
        let anchor = value.split(|c: char| !c.is_ascii_alphanumeric()).max_by_key(|it| it.len())?.to_owned();
        let value = value.replace(is_invisible, "");
        let (is_a_word, is_a_number) =
            (value.chars().all(char::is_alphabetic), value.chars().all(char::is_numeric));
        let length = value.chars().count();
        (length > 1).then_some(Self { value, length, anchor, is_a_word, is_a_number })
    }

    pub fn value(&self) -> &str {
        &self.value
    }

    /// Whether a page may well hold it by chance, as it may "admin" or "1234".
    pub fn is_common(&self) -> bool {
        self.length < SHORTEST || ((self.is_a_word || self.is_a_number) && self.length <= LONGEST_COMMON)
    }

    /// Returns every occurrence, even inside a longer word.
    pub fn anywhere_in(&self, text: &str) -> Vec<Range<usize>> {
        if !text.contains(&self.anchor) {
            return Vec::new();
        }
        let whole = |(start, _)| match self.read_from(text, start) {
            (read, end) if read == self.length => Some(start..end),
            _ => None,
        };
        text.char_indices().filter_map(whole).collect()
    }

    /// Returns the occurrences that are whole values, and not part of a word or a number.
    pub fn whole_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges = self.anywhere_in(text);
        if !self.is_common() && text.contains('…') {
            ranges.extend(self.cut_in(text));
        }
        ranges.retain(|range| self.stands_alone(text, range));
        ranges
    }

    /// Whether `text` is an incomplete prefix of it.
    pub fn begins_with(&self, text: &str) -> bool {
        let (read, end) = self.read_from(text, 0);
        let is_half_an_escape = text[end..].starts_with(['\\', '%']) && text.len() - end < 12;
        read < self.length && (end == text.len() || (read > 0 && is_half_an_escape))
    }

    /// Returns its prefixes before an ellipsis and its suffixes after one, which is how replies shorten text.
    fn cut_in(&self, text: &str) -> Vec<Range<usize>> {
        let starts = text.char_indices().filter_map(|(start, _)| {
            let (read, end) = self.read_from(text, start);
            (read >= SHORTEST && text[end..].starts_with('…')).then_some(start..end)
        });
        let ends = text.match_indices('…').filter_map(|(at, ellipsis)| {
            let start = at + ellipsis.len();
            let mut ends = self.value.char_indices().map(|(from, _)| &self.value[from..]);
            let end = ends.find(|end| end.len() >= SHORTEST && text[start..].starts_with(end))?;
            Some(start..start + end.len())
        });
        starts.chain(ends).collect()
    }

    /// Returns how many of its characters match `text` from `start`, and where they end.
    fn read_from(&self, text: &str, start: usize) -> (usize, usize) {
        let after = |at: usize, wanted: char| {
            let fits = move |c: char| c == wanted || (wanted == ' ' && c.is_whitespace());
            readings(&text[at..]).filter(move |(c, _)| fits(*c)).map(move |(_, length)| at + length)
        };
        if self.value.chars().next().is_none_or(|first| after(start, first).next().is_none()) {
            return (0, start);
        }
        // A `%` may be itself or begin an escape, so several readings are followed at once.
        let (mut ends, mut read) = (vec![start], 0);
        let past_invisible = |at: &usize| {
            readings(&text[*at..]).find(|(c, _)| is_invisible(*c)).map(|(_, length)| at + length)
        };
        for wanted in self.value.chars() {
            let starts = ends.iter().flat_map(|&at| std::iter::successors(Some(at), past_invisible));
            let mut next: Vec<usize> = starts.flat_map(|at| after(at, wanted)).collect();
            while let Some(more) = next.last().filter(|_| wanted == ' ').and_then(|&at| after(at, ' ').next())
            {
                next.push(more);
            }
            if next.is_empty() {
                break;
            }
            next.sort_unstable();
            next.dedup();
            (ends, read) = (next, read + 1);
        }
        (read, ends.last().copied().unwrap_or(start))
    }

    fn stands_alone(&self, text: &str, range: &Range<usize>) -> bool {
        let is_mixed = !self.is_a_word && !self.is_a_number && !self.value.contains(' ');
        if is_mixed && self.length >= SHORTEST_UNMISTAKABLE {
            return true;
        }
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let before = if ends_with_an_escape(before) { "=" } else { before };
        let is_a_percentage = after.starts_with('%') && readings(after).nth(1).is_none();
        let is_an_amount = before.ends_with(['$', '€', '£', '¥', '#']) || is_a_percentage;
        let is_given_as_a_value = before.trim_end().ends_with(['=', ':', '"', '\'']);
        let (first, last) = (self.value.chars().next(), self.value.chars().next_back());
        let is_joined = self.runs_on(first, before.chars().rev()) || self.runs_on(last, after.chars());
        !(is_joined || (self.is_a_number && is_an_amount)) && (self.length >= SHORTEST || is_given_as_a_value)
    }

    /// Whether the characters beside one of its ends, the nearest first, belong to the same word or number.
    fn runs_on(&self, end: Option<char>, mut beside: impl Iterator<Item = char>) -> bool {
        let (Some(end), Some(next)) = (end.filter(|it| it.is_alphanumeric()), beside.next()) else {
            return false;
        };
        let continues =
            |c: char| c.is_alphanumeric() && is_written_without_spaces(c) == is_written_without_spaces(end);
        match (next, beside.next()) {
            ('-' | '_' | '.' | '@', Some(further)) if self.is_a_word || self.is_a_number => {
                continues(further)
            }
            (',' | '/', Some(further)) if self.is_a_number => further.is_ascii_digit(),
            (':', Some(further)) if self.is_a_number && self.length == 2 => further.is_ascii_digit(),
            _ => continues(next),
        }
    }
}

/// In Thai, Chinese, Japanese and Korean, a Latin word touches the words around it.
fn is_written_without_spaces(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{d7ff}')
}
