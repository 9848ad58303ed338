//! JSON as small models write it: with trailing commas, raw newlines, comments, single quotes or bare keys.
//! Spelling is mended, but never structure: a missing bracket may stand for any amount of missing text.

use std::fmt::Write;
use std::iter::Peekable;
use std::str::CharIndices;

use serde_json::Value;

type Chars<'a> = Peekable<CharIndices<'a>>;

/// Whether the bracket that `text` starts with opens JSON, and not `[33]` or `{name}` in a sentence.
pub fn opens(text: &str) -> bool {
    let Some(inside) = text.get(1..).map(str::trim_start) else { return false };
    let after_word = || inside.trim_start_matches(is_word).trim_start();
    match text.as_bytes()[0] {
        b'{' => inside.starts_with(['"', '\'', '“', '/', '}', '{']) || after_word().starts_with(':'),
        b'[' => inside.starts_with(['{', '"', '\'', ']']),
        _ => false,
    }
}

/// Returns the object or list that `text` starts with, or what is wrong with it, and its length in bytes.
pub fn read(text: &str) -> (Result<Value, String>, usize) {
    let (mut chars, mut strict) = (text.char_indices().peekable(), String::new());
    let (mut depth, mut keys) = (0_usize, 0);
    while let Some((at, c)) = chars.next() {
        let starts_value = strict.ends_with(['{', '[', ',', ':']);
        match c {
            '"' => copy_string('"', &mut chars, &mut strict),
            '\'' if starts_value => copy_string('\'', &mut chars, &mut strict),
            '“' if starts_value => copy_string('”', &mut chars, &mut strict),
            '/' if text[at..].starts_with("//") => while chars.next_if(|it| it.1 != '\n').is_some() {},
            '{' | '[' => {
                depth += 1;
                strict.push(c);
            }
            '}' | ']' => {
                if strict.ends_with(',') {
                    strict.pop();
                }
                strict.push(c);
                depth = depth.saturating_sub(1);
                if depth == 0 {
                    return (parse(&strict, keys), at + 1);
                }
            }
            c if c.is_alphabetic() && starts_value => {
                while chars.next_if(|it| is_word(it.1)).is_some() {}
                let end = chars.peek().map_or(text.len(), |it| it.0);
                match &text[at..end] {
                    key if text[end..].trim_start().starts_with(':') => strict.extend(["\"", key, "\""]),
                    "None" => strict.push_str("null"),
                    word => strict.push_str(&word.to_lowercase()),
                }
            }
            // Within a value a space stays, or `1 2` would become 12.
            c if c.is_whitespace() => strict.push_str(if starts_value { "" } else { " " }),
            c => {
                keys += usize::from(c == ':');
                strict.push(c);
            }
        }
    }
    (Err("a bracket or a quote is never closed".into()), text.len())
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

fn copy_string(closing: char, chars: &mut Chars, strict: &mut String) {
    strict.push('"');
    while let Some((_, c)) = chars.next() {
        match c {
            c if c == closing => break,
            '\\' => match chars.next_if(|it| "\"'\\/bfnrtu".contains(it.1)) {
                Some((_, '\'')) => strict.push('\''),
                Some((_, escaped)) => strict.extend(['\\', escaped]),
                None => strict.push_str("\\\\"),
            },
            '"' => strict.push_str("\\\""),
            c if c < ' ' => drop(write!(strict, "\\u{:04x}", c as u32)),
            c => strict.push(c),
        }
    }
    strict.push('"');
}

fn parse(strict: &str, keys_written: usize) -> Result<Value, String> {
    let value = serde_json::from_str(strict).map_err(|error: serde_json::Error| {
        // The error's column refers to the mended text, so the place is quoted instead.
        let said = error.to_string();
        let before = String::from_utf8_lossy(&strict.as_bytes()[..error.column().min(strict.len())]);
        let start = before.char_indices().rev().nth(40).map_or(0, |it| it.0);
        let fault = said.split(" at line ").next().unwrap_or_default();
        format!("{fault} at the end of `{}`", foveal_core::text::inert(&before[start..]))
    })?;
    // Of two equal keys only the last would be kept, and an action silently lost.
    if count_keys(&value) == keys_written {
        Ok(value)
    } else {
        Err("an object has the same key twice".into())
    }
}

fn count_keys(value: &Value) -> usize {
    match value {
        Value::Object(keys) => keys.len() + keys.values().map(count_keys).sum::<usize>(),
        Value::Array(items) => items.iter().map(count_keys).sum(),
        _ => 0,
    }
}
