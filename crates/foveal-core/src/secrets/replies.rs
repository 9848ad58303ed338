//! Masks the parts of a reply that come from the screen, and leaves foveal's own words alone.

use std::ops::Range;

use serde_json::Value;

use super::escapes::ends_with_an_escape;
use super::masker::Password;
use super::{MASK, Masker, Secret, replace};
use crate::changes::Changes;
use crate::error::{Code, Error};
use crate::listing::ElementView;
use crate::text::excerpt;

/// At most this many prefixes of a password are looked for in logged lines.
const MOST_KEYSTROKES: usize = 128;

impl Masker {
    /// `asked` holds the command's own words, which a message may repeat.
    pub fn mask_error(&self, error: &mut Error, asked: &[String]) {
        error.candidates.iter_mut().for_each(|view| self.mask_view(view));
        match error.code {
            Code::ScriptError => self.mask(&mut error.message),
            _ => self.mask_message(&mut error.message, asked),
        }
        self.mask_message(&mut error.hint, asked);
    }

    pub fn mask_view(&self, view: &mut ElementView) {
        view.v.iter_mut().for_each(|value| self.mask_value(view.i, &view.d, value));
        [&mut view.t, &mut view.d, &mut view.p, &mut view.formula]
            .into_iter()
            .for_each(|text| self.mask(text));
    }

    pub fn mask_changes(&self, changes: &mut Changes) {
        let Changes { url, title, added, removed, changed, revealed, focused, .. } = changes;
        url.iter_mut().chain(title).for_each(|text| self.mask(text));
        let views = [added, removed, changed, revealed].into_iter().flatten().chain(focused);
        views.for_each(|view| self.mask_view(view));
    }

    /// Masks text that may have been copied from a password field, such as the clipboard's.
    pub fn mask_copy(&self, text: &mut String) {
        self.mask_with(text, Password::ranges_in_value);
    }

    pub fn mask_result(&self, result: &mut Value) {
        match result {
            Value::String(text) => self.mask_copy(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_result(item)),
            Value::Object(map) => {
                for (mut key, mut item) in std::mem::take(map) {
                    // The script chose its keys, so a common word among them is its own.
                    self.mask_with(&mut key, |it, key| match it.secret.is_common() {
                        true => Vec::new(),
                        false => it.ranges_in(key),
                    });
                    self.mask_result(&mut item);
                    map.insert(key, item);
                }
            }
            _ => {}
        }
    }

    /// In foveal's messages, a page's text stands in quotes or is a URL. A common word is looked for only there.
    pub fn mask_message(&self, message: &mut String, asked: &[String]) {
        self.mask_with(message, |password, message| {
            if !password.secret.is_common() {
                return password.ranges_in(message);
            }
            let is_asked = |part: &str| asked.iter().any(|words| part == words || part == excerpt(words));
            let parts = quotes_and_urls(message)
                .into_iter()
                .filter(|part| password.is_declared || !is_asked(&message[part.clone()]));
            let in_part = |part: Range<usize>| {
                let ranges = password.ranges_in(&message[part.clone()]).into_iter();
                ranges.map(move |range| part.start + range.start..part.start + range.end)
            };
            parts.flat_map(in_part).collect()
        });
    }

    pub fn mask_log(&self, lines: &mut [String]) {
        let mut ranges = vec![Vec::new(); lines.len()];
        for password in self.passwords.iter().filter(|_| !lines.is_empty()) {
            let whole = lines
                .iter()
                .enumerate()
                .flat_map(|(at, line)| password.ranges_in_log(line).into_iter().map(move |it| (at, it)));
            whole
                .chain(keystrokes_in(lines, &password.secret))
                .for_each(|(line, range)| ranges[line].push((range, MASK)));
        }
        lines.iter_mut().zip(ranges).for_each(|(line, ranges)| replace(line, ranges));
    }
}

/// A page that logs or sends a field on each key reveals the password's prefixes, each one character longer than the
/// last. Returns the line and the range of each prefix in such a series.
fn keystrokes_in(lines: &[String], password: &Secret) -> Vec<(usize, Range<usize>)> {
    const SHORTEST_SERIES: usize = 3;
    let ranges_of = |start: &str| {
        let mut ranges = Vec::new();
        let Some(start) = Secret::new(start) else { return ranges };
        for (at, line) in lines.iter().enumerate() {
            let is_apart = |range: &Range<usize>| {
                let before = &line[..range.start];
                (!before.ends_with(char::is_alphanumeric) || ends_with_an_escape(before))
                    && !line[range.end..].starts_with(char::is_alphanumeric)
            };
            ranges.extend(start.anywhere_in(line).into_iter().filter(is_apart).map(|range| (at, range)));
        }
        ranges
    };
    let value = password.value();
    let starts = value.char_indices().take(MOST_KEYSTROKES).map(|(at, c)| &value[..at + c.len_utf8()]);
    let found: Vec<_> = starts.map(ranges_of).collect();
    let series = found.split(Vec::is_empty).filter(|series| series.len() >= SHORTEST_SERIES);
    series.flatten().flatten().cloned().collect()
}

/// The parts of a message that are in double quotes, with their quotes, and its words that are URLs.
fn quotes_and_urls(message: &str) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut is_quoted, mut is_escaped) = (Vec::new(), 0, false, false);
    for (at, c) in message.char_indices().chain([(message.len(), ' ')]) {
        match c {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' if is_quoted => is_escaped = true,
            '"' if is_quoted => {
                parts.push(start..at + 1);
                (start, is_quoted) = (at + 1, false);
            }
            '"' | ' ' if !is_quoted => {
                parts.extend(message[start..at].contains("://").then_some(start..at));
                (start, is_quoted) = (at + usize::from(c == ' '), c == '"');
            }
            _ => {}
        }
    }
    parts.extend(is_quoted.then_some(start..message.len()));
    parts
}
