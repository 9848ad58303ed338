//! Shortens, quotes and escapes screen text for replies.

use std::borrow::Cow;
use std::fmt::Write;

pub use crate::invisible::is_unsafe;
use crate::invisible::without_invisible;

/// Returns at most `limit` characters, with an ellipsis where it was cut.
pub fn truncated(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    match text.char_indices().nth(limit) {
        Some((end, _)) => Cow::Owned(format!("{}…", text[..end].trim_end())),
        None => Cow::Borrowed(text),
    }
}

/// The same for text that is to be shown, which also loses its invisible characters.
pub fn shortened(text: &str, limit: usize) -> Cow<'_, str> {
    match without_invisible(text) {
        Cow::Borrowed(text) => truncated(text, limit),
        Cow::Owned(text) => Cow::Owned(truncated(&text, limit).into_owned()),
    }
}

/// Returns the text in double quotes and on one line, with escapes that JSON and YAML both read.
pub fn quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    for c in text.chars() {
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            c if is_unsafe(c) => push_escaped(&mut out, c),
            c => out.push(c),
        }
    }
    out.push('"');
    out
}

fn push_escaped(out: &mut String, c: char) {
    let _ = write!(out, "\\u{:04x}", c as u32);
}

/// Returns the text quoted, and short enough for a message.
pub fn excerpt(text: &str) -> String {
    quoted(&shortened(text, 80))
}

/// Whether `text` fits `pattern`, in which `*` is any run of characters and `?` any one.
pub fn fits_glob(pattern: &str, text: &str) -> bool {
    wildmatch::WildMatch::new(pattern).matches(text)
}

/// Returns a "did you mean" hint, if `given` may be a misspelling of one of `names`.
pub fn closest<'a>(given: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
    const LEAST_SIMILARITY: f64 = 0.6;
    let given = shortened(given, 60).to_lowercase();
    let similarity = names.map(|name| (strsim::normalized_damerau_levenshtein(&given, name), name));
    let (_, name) = similarity.filter(|it| it.0 >= LEAST_SIMILARITY).max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(format!("did you mean {name}?"))
}

/// Returns the text on one line, with single spaces.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Escapes the characters that could begin a line or control a terminal, and adds no quotes.
pub fn inert(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    text.chars().for_each(|c| if is_unsafe(c) { push_escaped(&mut out, c) } else { out.push(c) });
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_covers_the_whole_text() {
        assert!(fits_glob("*/inbox?page=*", "http://a.test/inbox?page=2"));
        assert!(fits_glob("**/done", "http://a.test/x/done"));
        assert!(!fits_glob("*/done", "http://a.test/done/not"));
        assert!(!fits_glob("done", "http://a.test/done"));
    }
}
