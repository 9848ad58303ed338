//! Ranks a screen's lines by the goal, and cuts a long screen into pages.

use std::collections::HashSet;

use super::calendar::Date;
use super::screen::{Kind, Line};

/// Shorter words, such as "a" and "to", are in every sentence.
const SHORTEST_WORD: usize = 3;

/// Words that begin with this many equal letters count as one, such as "invited" and "invitee".
const STEM: usize = 6;

/// The `t` is that of "don't".
const NEGATIONS: [&str; 6] = ["not", "no", "t", "never", "except", "without"];
/// In words.
const REACH_OF_A_NEGATION: usize = 2;

const ORDINALS: [&str; 10] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];

pub fn words_of(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).map(str::to_lowercase).collect()
}

fn ordinal(word: &str) -> Option<usize> {
    let number = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)?.parse().ok());
    number.or_else(|| Some(ORDINALS.iter().position(|it| *it == word)? + 1)).filter(|it| *it > 0)
}

/// What the user wants: the goal, and any hints.
pub struct Wish {
    text: String,
    words: Vec<String>,
}

impl Wish {
    pub fn new(text: String) -> Self {
        Self { words: words_of(&text), text }
    }

    pub fn is(&self, text: &str) -> bool {
        let words = words_of(text);
        words.len() > 2 && self.words.starts_with(&words[..words.len() - 1])
    }

    /// Returns the place, in words, at which it has all of this text.
    pub fn place_of(&self, text: &str) -> Option<usize> {
        let words = words_of(text);
        self.words.windows(words.len().max(1)).position(|it| it == words)
    }

    /// Whether it has this text in quotes, letter for letter.
    pub fn quotes(&self, text: &str) -> bool {
        [('"', '"'), ('\'', '\''), ('“', '”')]
            .iter()
            .any(|(open, close)| self.text.contains(&format!("{open}{text}{close}")))
    }

    pub fn quotations(&self) -> impl Iterator<Item = &str> {
        self.text.split(['"', '“', '”']).skip(1).step_by(2).filter(|it| !it.trim().is_empty())
    }

    /// Returns what reads as a value: its quotations, its names and its numbers.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        let unquoted = self.text.split(['"', '“', '”']).step_by(2).flat_map(|it| it.split(". "));
        let is_a_value = |word: &&str| {
            word.starts_with(|c: char| c.is_uppercase() || c.is_numeric())
                && ordinal(word).is_none()
                && *word != "I"
        };
        let words = unquoted.flat_map(|it| it.split(' ').skip(1));
        self.quotations()
            .chain(words.map(|it| it.trim_matches(|c: char| !c.is_alphanumeric())).filter(is_a_value))
    }

    /// Returns each ordinal's place and number, and the two words after it, which say what it counts.
    pub fn ordinals(&self) -> impl Iterator<Item = (usize, usize, &[String])> {
        let after = |at: usize| &self.words[at + 1..self.words.len().min(at + 3)];
        self.words.iter().enumerate().filter_map(move |(at, word)| Some((at, ordinal(word)?, after(at))))
    }

    pub fn has_any(&self, words: &[&str]) -> bool {
        self.words.iter().any(|it| words.contains(&it.as_str()))
    }

    pub fn date(&self) -> Option<Date> {
        Date::first_in(&self.text)
    }

    /// Whether it can mean this name. A very short one is also a word of any sentence, unless the letter case agrees.
    pub fn may_spell(&self, name: &str) -> bool {
        name.chars().count() >= SHORTEST_WORD
            || name.is_empty()
            || self.text.split(|c: char| !c.is_alphanumeric()).any(|it| it == name)
            || self.quotations().any(|it| it.eq_ignore_ascii_case(name))
    }

    /// Whether one of its words says enough by itself to pick a control.
    pub fn is_telling(&self, word: &str) -> bool {
        word.chars().count() > SHORTEST_WORD || word.starts_with(char::is_numeric)
    }

    /// Whether the words just before this place say that it is not wanted.
    pub fn is_denied(&self, place: usize) -> bool {
        self.words[place.saturating_sub(REACH_OF_A_NEGATION)..place]
            .iter()
            .any(|it| NEGATIONS.contains(&it.as_str()))
    }

    /// Returns how many of the text's words it has, with a word's start counting as the word.
    pub fn shared_words(&self, text: &str) -> usize {
        let is_shared = |word: &&String| {
            let is_long = |it: &str| it.len() >= SHORTEST_WORD || it.starts_with(char::is_numeric);
            is_long(word)
                && self.words.iter().any(|own| {
                    own == *word
                        || own.get(..STEM).is_some_and(|stem| word.starts_with(stem))
                        || (word.len().min(own.len()) > SHORTEST_WORD
                            && (word.starts_with(own) || own.starts_with(*word)))
                })
        };
        HashSet::<&String>::from_iter(words_of(text).iter().filter(is_shared)).len()
    }

    fn rank(&self, line: &Line, is_new: bool) -> i32 {
        let is_named = self.place_of(&line.label).is_some();
        let by_kind = match line.kind {
            Kind::Field | Kind::List | Kind::Button | Kind::Checkbox | Kind::Radio => 2,
            Kind::Text => 0,
            _ => 1,
        };
        let facts =
            [(line.is_in_front, 20), (is_named, 6), (is_new, 2), (line.is_in_view, 2), (line.is_aside, -2)];
        by_kind
            + 4 * self.shared_words(&line.name).min(3) as i32
            + facts.iter().filter(|it| it.0).map(|it| it.1).sum::<i32>()
    }

    /// Returns the lines in pages of about `size` characters, the best page first and each in reading order.
    pub fn pages(&self, lines: Vec<Line>, is_new: impl Fn(&Line) -> bool, size: usize) -> Vec<Vec<Line>> {
        let mut ranked = Vec::from_iter(lines.into_iter().enumerate());
        ranked.sort_by_cached_key(|(_, line)| -self.rank(line, is_new(line)));
        let (mut pages, mut used) = (vec![Vec::new()], 0);
        for (at, line) in ranked {
            let length = line.written().len();
            if used > 0 && used + length > size {
                pages.push(Vec::new());
                used = 0;
            }
            used += length;
            pages.last_mut().into_iter().for_each(|page| page.push((at, line.clone())));
        }
        pages.iter_mut().for_each(|page| page.sort_by_key(|it| it.0));
        pages.into_iter().map(|page| page.into_iter().map(|it| it.1).collect()).collect()
    }
}
