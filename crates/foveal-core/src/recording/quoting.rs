//! Decides which text a replay can expect again. Times, dates, generated ids and secrets become wildcards.

use crate::secrets::{MASK, Masker};

const LEAST_ID_DIGITS: usize = 6;
const LEAST_NAMED_ID_DIGITS: usize = 4;
/// No amount is this long.
const SURE_ID_DIGITS: usize = 10;
const LEAST_ID_LENGTH: usize = 8;
const LEAST_LETTERS: usize = 3;
/// A long number after one of these words is an id. After any other word it is an amount, and is kept.
const ID_WORDS: [&str; 14] = [
    "order",
    "id",
    "ref",
    "reference",
    "ticket",
    "invoice",
    "no",
    "number",
    "code",
    "confirmation",
    "transaction",
    "booking",
    "case",
    "receipt",
];

/// What a record may and may not quote.
#[derive(Clone, Copy)]
pub struct QuotingRules<'a> {
    pub secrets: &'a Masker,
    /// Text that the run typed or searched for. It is the same next time, whatever it looks like.
    pub given: &'a [String],
}

fn without_punctuation(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric())
}

fn longest_number(word: &str) -> usize {
    word.split(|c: char| !c.is_ascii_digit()).map(str::len).max().unwrap_or_default()
}

pub fn is_a_time(word: &str) -> bool {
    let joins_figures = |sign: u8| {
        let joints = word.as_bytes().windows(3);
        joints.filter(|it| it[0].is_ascii_digit() && it[1] == sign && it[2].is_ascii_digit()).count()
    };
    joins_figures(b':') > 0
        || [b'-', b'/', b'.'].into_iter().any(|it| joins_figures(it) > 1)
        || word.ends_with("ago")
}

fn is_generated_id(word: &str) -> bool {
    let is_mixed = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric) && pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
    };
    let is_a_hash = word.len() >= LEAST_ID_LENGTH && word.as_bytes().windows(2).filter(is_mixed).count() >= 3;
    let is_a_code = word.contains(char::is_alphabetic) && longest_number(word) >= LEAST_ID_DIGITS;
    is_a_hash || is_a_code || longest_number(word) >= SURE_ID_DIGITS
}

impl QuotingRules<'_> {
    fn is_given(&self, word: &str) -> bool {
        self.given.iter().any(|text| {
            text.split_whitespace().any(|given| without_punctuation(given) == without_punctuation(word))
        })
    }

    /// Returns the text with `#` or `*` for each volatile or secret word, or `None` if too little is left.
    pub fn pattern(&self, text: &str) -> Option<String> {
        let masked = self.secrets.masked(text);
        let is_secret = |word: &str| masked != text && word.contains(MASK);
        let words: Vec<&str> = masked.split_whitespace().collect();
        let mut pattern = words.clone();
        for (at, &word) in words.iter().enumerate() {
            let is_an_id_word =
                |it: &&str| ID_WORDS.contains(&without_punctuation(it).to_lowercase().as_str());
            let follows_an_id_word = words[at.saturating_sub(2)..at].iter().any(is_an_id_word);
            // A short number by itself, as in a table's cell, is more likely to name its row.
            let is_in_a_sentence =
                words.len() > 2 && without_punctuation(word).bytes().all(|it| it.is_ascii_digit());
            let least = if is_in_a_sentence && words[..at].last().is_some_and(is_an_id_word) {
                LEAST_NAMED_ID_DIGITS
            } else {
                LEAST_ID_DIGITS
            };
            let is_an_id = longest_number(word) >= least && (follows_an_id_word || word.starts_with('#'));
            let is_volatile = is_an_id
                || is_a_time(without_punctuation(word))
                || is_generated_id(without_punctuation(word));
            // In "3 minutes ago" and "41 ms", the words before the last are volatile too.
            let reach = match word.trim_matches(|c: char| !c.is_alphabetic()) {
                "ago" => 2,
                "ms" => usize::from(longest_number(word) == 0),
                _ if is_secret(word) || (is_volatile && !self.is_given(word)) => 0,
                _ => continue,
            };
            // "Order not placed" must not pass for "Order 48213 placed".
            let is_a_figure = reach == 0 && longest_number(word) > 0 && !is_secret(word);
            pattern[at.saturating_sub(reach)..=at].fill(if is_a_figure { "#" } else { "*" });
        }
        let pattern = pattern.join(" ");
        let says_enough = pattern == words.join(" ")
            || pattern.chars().filter(|c| c.is_alphabetic()).count() >= LEAST_LETTERS;
        (says_enough && !pattern.is_empty()).then_some(pattern)
    }

    pub fn is_stable(&self, text: &str) -> bool {
        self.pattern(text).is_some_and(|pattern| pattern.split(' ').eq(text.split_whitespace()))
    }

    /// Returns a glob for the URL on any host, with `*` for its volatile or secret parts.
    pub fn url(&self, url: &str) -> Option<String> {
        const SIGNS: [char; 5] = ['/', '?', '&', '=', '#'];
        let url = self.secrets.masked(url);
        let rest = url.split_once("://").and_then(|(_, rest)| Some(&rest[rest.find('/')?..]))?;
        let is_volatile =
            |word: &str| is_a_time(word) || is_generated_id(word) || longest_number(word) >= LEAST_ID_DIGITS;
        let pieces = rest.split_inclusive(SIGNS).map(|piece| {
            let (word, sign) = piece.split_at(piece.trim_end_matches(SIGNS).len());
            // An escape such as %20 is no sign of an id.
            match word.contains(MASK) || (word.split('%').any(is_volatile) && !self.is_given(word)) {
                true => format!("*{sign}"),
                false => piece.to_owned(),
            }
        });
        Some(format!("*{}", pieces.collect::<String>()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_rules(check: impl Fn(QuotingRules)) {
        let mut secrets = Masker::default();
        secrets.declare(&["admin".into()]);
        check(QuotingRules { secrets: &secrets, given: &["due 2031-01-02".into()] });
    }

    #[test]
    fn amounts_counts_and_what_was_entered_are_stable() {
        let texts = [
            "Total: $1,250.00",
            "Total: 125000",
            "3 of 12",
            "7",
            "Order #17",
            "Invoice 1042",
            "Order total 12500",
            "ada@example.com",
            "2031-01-02",
        ];
        with_rules(|quoting| texts.iter().for_each(|text| assert!(quoting.is_stable(text), "{text}")));
    }

    #[test]
    fn times_dates_ids_and_secrets_become_wildcards() {
        let cases = [
            ("Saved at 12:03:11", Some("Saved at #")),
            ("Order 482139 has been placed", Some("Order # has been placed")),
            ("Order 21357 placed", Some("Order # placed")),
            ("Ticket a3f9c2e71b created", Some("Ticket # created")),
            ("Last edited 3 minutes ago", Some("Last edited * * *")),
            ("12 results in 41 ms", Some("12 results in * *")),
            ("Welcome, admin!", Some("Welcome, *")),
            ("2027-03-01", None),
        ];
        with_rules(|quoting| {
            cases.iter().for_each(|(text, pattern)| assert_eq!(quoting.pattern(text).as_deref(), *pattern))
        });
    }

    #[test]
    fn a_url_keeps_its_path_and_loses_its_host_and_ids() {
        let url = "http://127.0.0.1:8123/orders/6f1c2a9e-77d0/items/17?q=green%20tea&p=admin&t=1798231#top";
        with_rules(|quoting| {
            assert_eq!(quoting.url(url).unwrap(), "*/orders/*/items/17?q=green%20tea&p=*&t=*#top");
            assert_eq!(quoting.url("about:blank"), None);
        });
    }
}
