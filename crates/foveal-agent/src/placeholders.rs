//! Keeps secrets out of records, by writing `${NAME}` for each.
//!
//! A password such as "admin" may also be the user's name, a word of the page or a part of its URL. So what is
//! replaced depends on where a text came from, and a step that is replayed never changes its meaning.

use std::ops::Range;

use foveal_core::secrets::{Contexts, MASK, Secret, replace, words_before};
use foveal_protocol::steps::Variables;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::record::Turn;

const PASSWORD: &str = "PASSWORD";
/// Local servers take any word for a key, and such a word is no secret.
pub const SHORTEST_KEY: usize = 8;
/// The values of these keys are foveal's own words, which must survive a password that equals one of them.
const OWN_KEYS: [&str; 13] = [
    "action", "r", "sr", "roles", "scope", "space", "code", "acted", "file", "mode", "status", "started",
    "secrets",
];
/// The steps that enter or check a field's text, each with the key of that text and the key of the field's name.
const ENTRIES: [(&str, &str, &str); 4] = [
    ("type", "text", "target"),
    ("set-value", "value", "text"),
    ("assert", "value", "text"),
    ("wait", "value", "text"),
];

/// Where a text came from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// The user or the model wrote it.
    Prose,
    /// The page or foveal wrote it. The daemon has masked what the page echoed.
    Page,
    /// It is in a step that will be replayed. Text for a password field has its placeholder already.
    Replay,
}

#[derive(Debug)]
struct Named {
    name: String,
    value: String,
    secret: Option<Secret>,
    /// Where the pages of the run had the same value.
    on_pages: Contexts,
}

#[derive(Debug, Default)]
pub struct Placeholders {
    keys: Vec<Secret>,
    secrets: Vec<Named>,
    /// What the run has entered in fields that are not for passwords.
    entered_openly: Vec<String>,
    variables: Variables,
}

impl Placeholders {
    pub fn new(variables: &Variables, key: Option<&str>) -> Self {
        let mut placeholders = Self { variables: variables.clone(), ..Self::default() };
        for (name, _) in variables.names().filter(|(_, is_secret)| *is_secret) {
            placeholders.add(name, variables.get(name).map_or("", String::as_str));
        }
        placeholders.masking(key)
    }

    pub fn masking(mut self, key: Option<&str>) -> Self {
        self.keys.extend(key.filter(|key| key.len() >= SHORTEST_KEY).and_then(Secret::new));
        self
    }

    /// For streamed text: removes and returns the start of `held`, scrubbed, and leaves what may be half a secret.
    pub fn release(&self, held: &mut String) -> String {
        let all = || self.keys.iter().chain(self.secrets.iter().flat_map(|it| &it.secret));
        let whole: Vec<Range<usize>> = all().flat_map(|it| it.anywhere_in(held)).collect();
        let may_begin_one = |at: &usize| {
            !whole.iter().any(|range| range.start < *at && *at < range.end)
                && all().any(|it| it.begins_with(&held[*at..]))
        };
        let end = held.char_indices().map(|(at, _)| at).find(may_begin_one).unwrap_or(held.len());
        self.text(held.drain(..end).as_str())
    }

    fn add(&mut self, name: &str, value: &str) {
        let (secret, on_pages) = (Secret::new(value), Contexts::default());
        self.secrets.push(Named { name: name.into(), value: value.into(), secret, on_pages });
    }

    /// Registers what went into a password field, and returns its placeholder.
    pub fn learn(&mut self, password: &str) -> String {
        let known = self.secrets.iter().find(|it| it.value == password).map(|it| it.name.clone());
        let name = known.unwrap_or_else(|| {
            let name = self.name_for(password);
            self.add(&name, password);
            name
        });
        format!("${{{name}}}")
    }

    /// Takes note of what went into a field that is not for a password.
    pub fn note_open_entry(&mut self, text: &str) {
        if !self.entered_openly.iter().any(|it| it == text) {
            self.entered_openly.push(text.into());
        }
    }

    /// Takes note of where a turn contains a password's value as ordinary text.
    pub fn note_turn(&mut self, turn: &Turn) {
        for (repeat, (command, key, _)) in
            turn.replay.iter().flat_map(|it| ENTRIES[..2].iter().map(move |entry| (it, entry)))
        {
            repeat.step[command][key].as_str().into_iter().for_each(|text| self.note_open_entry(text));
        }
        let mut shown: Vec<&str> = turn.prompt.lines().filter(|line| is_from_the_page(line)).collect();
        turn.results.iter().for_each(|result| gather_texts(result, &mut shown));
        for Named { secret, on_pages, .. } in &mut self.secrets {
            let Some(secret) = secret.as_ref().filter(|it| it.is_common()) else { continue };
            shown.iter().flat_map(|line| line.split('"')).for_each(|text| on_pages.add(secret, text));
            // In prose, the value by itself is the password.
            on_pages.has_stood_alone = false;
        }
    }

    #[must_use]
    pub fn knowing(mut self, passwords: &[String]) -> Self {
        passwords.iter().for_each(|password| drop(self.learn(password)));
        self
    }

    /// Returns the name of the `--var` that holds this password, or else an unused name.
    fn name_for(&self, password: &str) -> String {
        let holds_it = |name: &&str| self.variables.get(name).is_some_and(|it| it == password);
        let given = self.variables.names().map(|(name, _)| name).find(holds_it);
        let is_free = |name: &String| {
            self.variables.get(name).is_none() && self.secrets.iter().all(|it| it.name != *name)
        };
        let numbered = (2..).map(|number| format!("{PASSWORD}_{number}"));
        let fresh = || std::iter::once(PASSWORD.to_owned()).chain(numbered).find(is_free);
        given.map(String::from).or_else(fresh).unwrap_or_default()
    }

    /// Reserves these names for secrets whose values are not known.
    pub fn reserve(&mut self, names: &[String]) {
        names.iter().for_each(|name| self.add(name, ""));
    }

    pub fn values(&self) -> Vec<String> {
        self.secrets.iter().map(|it| it.value.clone()).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.secrets.iter().map(|it| it.name.clone()).collect()
    }

    /// Scrubs the words of a user or a model.
    pub fn text(&self, text: &str) -> String {
        self.text_from(Source::Prose, text)
    }

    fn text_from(&self, source: Source, text: &str) -> String {
        let placeholders: Vec<String> = self.secrets.iter().map(|it| format!("${{{}}}", it.name)).collect();
        let mut ranges: Vec<_> =
            self.keys.iter().flat_map(|key| key.anywhere_in(text)).map(|it| (it, MASK)).collect();
        for (named, placeholder) in self.secrets.iter().zip(&placeholders) {
            let Some(secret) = &named.secret else { continue };
            let is_open = self.entered_openly.contains(&named.value);
            let is_the_password = |range: &Range<usize>| match source {
                // A placeholder may itself hold a secret: `PASSWORD` is a common one.
                _ if text[..range.start].ends_with("${") => false,
                Source::Prose if is_called_a_password(text, range) => true,
                Source::Prose => !is_open && !named.on_pages.cover(text, range),
                Source::Page | Source::Replay => !is_open && !secret.is_common(),
            };
            let found = secret.whole_in(text).into_iter().filter(is_the_password);
            ranges.extend(found.map(|it| (it, placeholder.as_str())));
        }
        let mut text = text.to_owned();
        replace(&mut text, ranges);
        text
    }

    /// Scrubs a record, a turn, a step or a reply.
    pub fn value(&self, value: &mut Value) {
        self.value_from(Source::Page, value);
    }

    fn value_from(&self, source: Source, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text_from(source, text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value_from(source, item)),
            // A step named `action` is a map, and holds the model's words.
            Value::Object(map) => map
                .iter_mut()
                .filter(|(key, it)| it.is_object() || !OWN_KEYS.contains(&key.as_str()))
                .for_each(|(key, item)| self.member(source, key, item)),
            _ => {}
        }
    }

    fn member(&self, source: Source, key: &str, value: &mut Value) {
        if let Some((_, text_key, name_key)) =
            ENTRIES.iter().find(|it| it.0 == key && value[it.1].is_string())
        {
            let (text, name) = (value[text_key].take(), value[name_key].as_str().map(String::from));
            self.value_from(source, value);
            let is_replayed_entry = source == Source::Replay && ENTRIES[..2].iter().any(|it| it.0 == key);
            value[text_key] = match text.as_str().filter(|_| !is_replayed_entry) {
                Some(text) => self.entry(source, text, name.as_deref()).into(),
                None => text,
            };
            return;
        }
        match (key, &mut *value) {
            ("prompt", Value::String(text)) => {
                let source = |line| if is_from_the_page(line) { Source::Page } else { Source::Prose };
                *text = text.split_inclusive('\n').map(|line| self.text_from(source(line), line)).collect();
            }
            ("replay", _) => self.value_from(Source::Replay, value),
            ("goal" | "persona" | "story" | "thinking" | "reply" | "thought" | "answer", _)
            | ("done" | "give_up" | "remember", _) => self.value_from(Source::Prose, value),
            _ => self.value_from(source, value),
        }
    }

    /// Scrubs the text that a step gives to the field with this name, or expects of it.
    fn entry(&self, source: Source, text: &str, field: Option<&str>) -> String {
        let is_open = source == Source::Replay || self.entered_openly.iter().any(|it| it == text);
        match self.secrets.iter().find(|it| it.value == text && !text.is_empty()) {
            Some(named) if !is_open || field.is_some_and(names_a_password) => format!("${{{}}}", named.name),
            _ => self.text_from(source, text),
        }
    }

    pub fn scrubbed<T: Serialize + DeserializeOwned + Clone + Default>(&self, record: &T) -> T {
        if self.keys.is_empty() && self.secrets.is_empty() {
            return record.clone();
        }
        let mut value = serde_json::to_value(record).unwrap_or_default();
        self.value(&mut value);
        serde_json::from_value(value).unwrap_or_default()
    }
}

pub(crate) fn names_a_password(words: &str) -> bool {
    words.to_lowercase().contains("passw")
}

/// Whether "password" comes just before this place. In "password admin and user admin", only the first counts.
fn is_called_a_password(text: &str, range: &Range<usize>) -> bool {
    let before = words_before(text, range);
    let mut own_words = before.iter().take_while(|word| **word != text[range.clone()] && *word != PASSWORD);
    own_words.any(|word| names_a_password(word))
}

/// Whether a line of a prompt is from a legend or a reply in YAML, and is no sentence of a user or a model.
fn is_from_the_page(line: &str) -> bool {
    let has_a_key = line.split_once(": ").is_some_and(|(key, _)| !key.contains(' '));
    line.starts_with(' ') || line.starts_with("- {") || has_a_key
}

fn gather_texts<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(items) => items.iter().for_each(|item| gather_texts(item, texts)),
        Value::Object(map) => map.values().for_each(|item| gather_texts(item, texts)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_that_comes_in_pieces_is_never_let_out() {
        let (mut placeholders, mut held) = (Placeholders::default(), String::new());
        placeholders.learn("hunter22");
        let released = ["a hunt", "er22 and a hu", "t."].map(|piece| {
            held += piece;
            placeholders.release(&mut held)
        });
        assert_eq!(released, ["a ", "${PASSWORD} and a ", "hut."]);
    }

    #[test]
    fn scrubbing_twice_changes_nothing_more() {
        let mut placeholders = Placeholders::default();
        assert_eq!(placeholders.learn("PASS"), "${PASSWORD}");
        let once = placeholders.text("type PASS here");
        assert_eq!(once, "type ${PASSWORD} here");
        assert_eq!(placeholders.text(&once), once);
    }

    #[test]
    fn a_short_password_is_replaced_only_in_quotes() {
        let mut placeholders = Placeholders::default();
        placeholders.learn("500");
        assert_eq!(
            placeholders.text(r#"click(500, 3) write("500")"#),
            r#"click(500, 3) write("${PASSWORD}")"#
        );
    }

    #[test]
    fn a_password_is_found_as_json_and_urls_write_it() {
        let mut placeholders = Placeholders::default();
        placeholders.learn("pässword");
        assert_eq!(placeholders.text(r"p\u00e4ssword"), "${PASSWORD}");
        assert_eq!(placeholders.learn("a\"b c"), "${PASSWORD_2}");
        assert_eq!(placeholders.text(r#""a\"b c" ?p=a%22b+c"#), r#""${PASSWORD_2}" ?p=${PASSWORD_2}"#);
    }
}
