//! Writes replies as YAML or JSON. No YAML library is used, because the layout is part of the interface: one short line
//! for an element, and no way for screen text to start a line or reach the terminal.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::element_view::ElementView;
use crate::text::{inert, is_unsafe, quoted};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Short, and made for a model
    #[default]
    Yaml,
    /// Full objects, on one line
    Json,
}

/// The keys whose text is laid out in lines. Each line is indented, so none can pass for a key.
const MULTILINE_KEYS: [&str; 2] = ["legend", "markdown"];
const REPLY_LISTS: [&str; 3] = ["steps", "files", "goals"];
const WIDEST_INLINE: usize = 100;
/// YAML reads a longer key only after a "? ".
const LONGEST_PLAIN_KEY: usize = 1000;

/// Returns a whole document, with its final newline.
pub fn document(value: &impl Serialize, format: Format) -> String {
    if format == Format::Json {
        return inline(value, format) + "\n";
    }
    match serde_json::to_value(value).unwrap_or_default() {
        Value::Object(map) if !map.is_empty() => {
            let mut out = String::new();
            write_block(&map, 0, true, &mut out);
            out
        }
        value => inline(&value, format) + "\n",
    }
}

/// Appends an element as one line of YAML.
pub fn write_element(element: &ElementView, out: &mut String) {
    let ElementView { i, r, sr, t, v, d, p, b, f, e, s, x, readonly, behind, c, a } = element;
    let _ = write!(out, "{{i: {i}, r: {}", r.key());
    let [sr, t, d, p] = [sr, t, d, p].map(|text| Some(text).filter(|text| !text.is_empty()));
    for (key, text) in [("sr", sr), ("t", t), ("v", v.as_ref()), ("d", d), ("p", p)] {
        if let Some(text) = text {
            out.extend([", ", key, ": "]);
            write_string(text, out);
        }
    }
    let _ = write!(out, ", b: [{}, {}, {}, {}]", b[0], b[1], b[2], b[3]);
    for (key, flag) in [("f", f), ("e", e), ("s", s), ("x", x), ("readonly", readonly), ("behind", behind)] {
        if let Some(flag) = flag {
            out.extend([", ", key, if *flag { ": true" } else { ": false" }]);
        }
    }
    if !c.is_empty() {
        out.extend([", c: ", &inline(c, Format::Yaml)]);
    }
    if !a.is_empty() {
        out.extend([", a: ", &inline(a, Format::Yaml)]);
    }
    out.push('}');
}

/// Returns a value on one line.
pub fn inline(value: &impl Serialize, format: Format) -> String {
    if format == Format::Json {
        return inert(&serde_json::to_string(value).unwrap_or_default());
    }
    let mut out = String::new();
    write_flow(&serde_json::to_value(value).unwrap_or_default(), &mut out);
    out
}

fn write_block(map: &serde_json::Map<String, Value>, indent: usize, is_a_reply: bool, out: &mut String) {
    let margin = " ".repeat(indent);
    for (key, value) in map {
        out.push_str(&margin);
        write_key(key, &format!("\n{margin}"), out);
        match value {
            Value::String(text)
                if is_a_reply && MULTILINE_KEYS.contains(&key.as_str()) && fits_a_literal(text) =>
            {
                out.push_str(" |\n");
                for line in text.lines() {
                    out.extend(if line.is_empty() {
                        ["", "", "", "\n"]
                    } else {
                        [&margin, "  ", line, "\n"]
                    });
                }
            }
            Value::Array(items) if is_a_reply && REPLY_LISTS.contains(&key.as_str()) && !items.is_empty() => {
                out.push('\n');
                items.iter().for_each(|item| write_inner_reply(item, indent, out));
            }
            Value::Array(items)
                if items.iter().any(Value::is_object) || (key == "console" && !items.is_empty()) =>
            {
                out.push('\n');
                for item in items {
                    out.extend([&margin, "- "]);
                    write_flow(item, out);
                    out.push('\n');
                }
            }
            Value::Object(inner) if is_a_reply && needs_a_block(key, inner) => {
                out.push('\n');
                write_block(inner, indent + 2, false, out);
            }
            _ => {
                out.push(' ');
                write_flow(value, out);
                out.push('\n');
            }
        }
    }
}

/// Writes a reply as an item of a list, on one line unless it has multi-line text or a list of objects.
fn write_inner_reply(reply: &Value, indent: usize, out: &mut String) {
    let is_multiline = |(key, value): (&String, &Value)| {
        MULTILINE_KEYS.contains(&key.as_str())
            || value.as_array().is_some_and(|items| items.iter().any(Value::is_object))
    };
    let start = out.len() + indent;
    match reply.as_object().filter(|map| map.iter().any(is_multiline)) {
        Some(map) => write_block(map, indent + 2, true, out),
        None => {
            out.push_str(&" ".repeat(indent + 2));
            write_flow(reply, out);
            out.push('\n');
        }
    }
    out.replace_range(start..=start, "-");
}

fn needs_a_block(key: &str, map: &serde_json::Map<String, Value>) -> bool {
    let holds_elements =
        |value: &Value| value.as_array().is_some_and(|items| items.iter().any(Value::is_object));
    let is_long = || inline(map, Format::Yaml).len() > WIDEST_INLINE;
    map.values().any(holds_elements) || (!matches!(key, "target" | "image" | "result") && is_long())
}

fn fits_a_literal(text: &str) -> bool {
    !text.starts_with(char::is_whitespace)
        && text.strip_suffix('\n').is_some_and(|body| !body.ends_with(char::is_whitespace))
        && !text.chars().any(|c| c != '\n' && is_unsafe(c))
}

fn write_flow(value: &Value, out: &mut String) {
    match value {
        Value::String(text) => write_string(text, out),
        Value::Array(items) => {
            out.push('[');
            for (position, item) in items.iter().enumerate() {
                out.push_str(if position == 0 { "" } else { ", " });
                write_flow(item, out);
            }
            out.push(']');
        }
        Value::Object(map) => {
            out.push('{');
            for (position, (key, item)) in map.iter().enumerate() {
                out.push_str(if position == 0 { "" } else { ", " });
                write_key(key, " ", out);
                out.push(' ');
                write_flow(item, out);
            }
            out.push('}');
        }
        scalar => out.push_str(&scalar.to_string()),
    }
}

/// Writes a key and its colon. `gap` goes between them if the key is too long to be a plain one.
fn write_key(key: &str, gap: &str, out: &mut String) {
    let start = out.len();
    write_string(key, out);
    if out.len() - start > LONGEST_PLAIN_KEY {
        out.insert_str(start, "? ");
        out.push_str(gap);
    }
    out.push(':');
}

/// Writes a string, in quotes unless both YAML 1.1 and 1.2 read it unchanged without them.
fn write_string(text: &str, out: &mut String) {
    const KEYWORDS: [&str; 12] =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"];
    let bare = text.starts_with(|c: char| c.is_alphabetic() || c == '/')
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " _-./'!@+&…".contains(c))
        && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if bare { out.push_str(text) } else { out.push_str(&quoted(text)) }
}
