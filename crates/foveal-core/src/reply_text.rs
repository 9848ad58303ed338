//! Writes a reply in the text format: a first line with the outcome, a line for each fact that is not the usual one,
//! and then the outline that the engine made.
//!
//! It works on the reply's JSON, so a field that is added to any reply is shown without a change here.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::listing::ElementView;
use crate::outline::wording::{self, escape_ids};
use crate::text::{inert, is_unsafe, quoted};

/// The keys that the first line gives, or that a reader does not need.
const UNLISTED_KEYS: [&str; 7] = ["ok", "action", "step", "error", "target", "session", "recording"];
/// The keys whose facts an outline gives.
const OUTLINE_KEYS: [&str; 6] = ["url", "title", "elements", "omitted", "changes", "late_changes"];
/// The keys whose text has many lines. They come last.
const BLOCK_KEYS: [&str; 3] = ["outline", "legend", "markdown"];
/// The keys that hold lists of replies.
const REPLY_LIST_KEYS: [&str; 3] = ["steps", "files", "goals"];

pub fn document(reply: &Value) -> String {
    let Some(fields) = reply.as_object() else { return inline(reply) + "\n" };
    let mut out = match (fields.get("error").filter(|it| it.is_object()), reply["ok"].as_bool()) {
        (Some(error), _) => format!("error: {}: {}\n", plain(&error["code"]), plain(&error["message"])),
        (None, Some(is_ok)) => format!("{}: {}\n", if is_ok { "ok" } else { "error" }, summary(reply)),
        (None, None) => String::new(),
    };
    out += &details(fields);
    out
}

/// Returns the command, its target and the value that the target now holds.
pub fn summary(reply: &Value) -> String {
    let mut words = Vec::from_iter(reply["action"].as_str().map(inert));
    words.extend(ElementView::deserialize(&reply["target"]).ok().map(|it| match reply["action"].as_str() {
        Some("wait" | "assert") => wording::element(&it, false),
        // The view is from before the action, so its value and states may be out of date.
        _ => wording::identity(&it),
    }));
    words.extend(reply["value"].as_str().map(|value| format!("= {}", wording::in_quotes(value))));
    if words.is_empty() { "done".into() } else { words.join(" ") }
}

/// Returns every line of a reply but its first.
pub fn details(fields: &Map<String, Value>) -> String {
    let (mut out, has_outline) = (String::new(), fields.contains_key("outline"));
    let error = fields.get("error").and_then(Value::as_object);
    for (key, value) in
        error.into_iter().flatten().filter(|(key, _)| !matches!(key.as_str(), "code" | "message"))
    {
        write_field(key, value, &mut out);
    }
    for (key, value) in fields {
        let is_said = match key.as_str() {
            // The first line of an error has no room for these.
            "target" | "value" => error.is_none(),
            "settled" => *value == true,
            "auto_scoped" => fields.contains_key("step"),
            "overlay" => has_outline && !fields.contains_key("step"),
            key => UNLISTED_KEYS.contains(&key) || (has_outline && OUTLINE_KEYS.contains(&key)),
        };
        if !is_said && !BLOCK_KEYS.contains(&key.as_str()) {
            write_field(key, value, &mut out);
        }
    }
    for key in BLOCK_KEYS {
        match fields.get(key).and_then(Value::as_str) {
            Some(text) if key == "markdown" => out.extend(["markdown:\n".into(), indented(text)]),
            Some(text) => out += text,
            None => {}
        }
    }
    out
}

fn write_field(key: &str, value: &Value, out: &mut String) {
    let text = match (key, value) {
        ("result" | "text" | "selection", _) => inert(&value.to_string()),
        (_, Value::Null) => return,
        (_, Value::Array(items)) if REPLY_LIST_KEYS.contains(&key) => {
            return items.iter().for_each(|item| write_inner_reply(item, out));
        }
        (_, Value::Array(items)) if items.is_empty() => return,
        ("columns", Value::Array(cells)) => table_row(cells),
        ("rows", Value::Array(rows)) if rows[0].is_array() => {
            *out += "rows:\n";
            return rows
                .iter()
                .filter_map(Value::as_array)
                .for_each(|it| out.extend([" ", &table_row(it), "\n"]));
        }
        ("request" | "response" | "headers" | "attributes" | "styles", Value::Object(fields)) => {
            let mut lines = String::new();
            for (name, value) in fields {
                // The keys of the inner maps are the page's, and so mean nothing to the rules here.
                match key {
                    "request" | "response" => write_field(name, value, &mut lines),
                    _ => lines.extend([&escape_ids(&inert(name)), ": ", &plain(value), "\n"]),
                }
            }
            return out.extend((!lines.is_empty()).then(|| format!("{key}:\n{}", indented(&lines))));
        }
        ("requests", Value::Array(items)) => {
            *out += "requests:\n";
            return items.iter().for_each(|item| out.extend([" ", &request_line(item), "\n"]));
        }
        (_, Value::Array(items)) if !items[0].is_number() => {
            let _ = writeln!(out, "{}:", inert(key));
            return items.iter().for_each(|item| out.extend([" ", &list_item(item), "\n"]));
        }
        ("changes" | "late_changes", Value::Object(changes)) => {
            return changes.iter().for_each(|(key, value)| write_field(key, value, out));
        }
        ("image", Value::Object(_)) => {
            let [path, width, height, id, clip] =
                ["path", "width", "height", "id", "clip"].map(|key| plain(&value[key]));
            format!("{path} ({width}x{height}, id {id}, showing {clip})")
        }
        (_, Value::Object(_)) => list_item(value),
        _ => plain(value),
    };
    let _ = writeln!(out, "{}: {text}", inert(key));
}

/// Writes the reply of a step or a file. Its further lines are indented, so that none passes for the whole reply's.
fn write_inner_reply(reply: &Value, out: &mut String) {
    let whole = match (reply["step"].as_u64(), reply.as_object()) {
        (Some(step), Some(fields)) => {
            let outcome = if reply["ok"] == true { "" } else { "failed: " };
            format!("{step}. {outcome}{}\n{}", summary(reply), details(fields))
        }
        _ => format!("- {}", document(reply)),
    };
    let (first, rest) = whole.split_once('\n').unwrap_or((&whole, ""));
    out.extend([first, "\n", &indented(rest)]);
}

/// Indents by one space, which a tokenizer joins to the word after it.
pub fn indented(text: &str) -> String {
    text.lines()
        .map(|line| if line.is_empty() { "\n".into() } else { format!(" {}\n", inert(line)) })
        .collect()
}

fn request_line(request: &Value) -> String {
    let [id, method, url, kind] = ["id", "method", "url", "type"].map(|key| plain(&request[key]));
    let mut words = vec![format!("{id}."), method, url];
    let outcome = Vec::from_iter(["status", "error"].iter().filter_map(|key| request.get(key)).map(plain));
    words.extend(if outcome.is_empty() { vec!["pending".into()] } else { outcome });
    words.push(kind);
    words.extend(
        [("bytes", "B"), ("ms", "ms")]
            .iter()
            .filter_map(|(key, unit)| Some(format!("{} {unit}", request.get(key)?))),
    );
    words.extend(request.get("routed").map(|_| "routed".into()));
    words.join(" ")
}

fn table_row(cells: &[Value]) -> String {
    let cell =
        |it: &Value| it.as_str().filter(|it| !it.is_empty()).map(|it| wording::screen_text(it).into_owned());
    Vec::from_iter(cells.iter().map(|it| cell(it).unwrap_or_default())).join(" | ")
}

fn list_item(item: &Value) -> String {
    match item {
        Value::String(text) => wording::in_quotes(text),
        Value::Object(fields) if fields.contains_key("i") && fields.contains_key("r") => {
            ElementView::deserialize(item)
                .map_or_else(|_| inline(item), |view| wording::element(&view, false))
        }
        Value::Object(fields) => pairs(fields),
        _ => inline(item),
    }
}

/// Returns a value that has the rest of its line to itself, and so needs no quotes.
fn plain(value: &Value) -> String {
    match value {
        Value::String(text) if !text.contains(is_unsafe) && !text.is_empty() => escape_ids(text).into(),
        _ => inline(value),
    }
}

pub fn inline(value: &Value) -> String {
    match value {
        Value::String(text) if is_one_word(text) => text.clone(),
        Value::String(text) => escape_ids(&quoted(text)).into(),
        Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_number) => {
            Vec::from_iter(items.iter().map(Value::to_string)).join(",")
        }
        Value::Array(items) => format!("({})", Vec::from_iter(items.iter().map(inline)).join(", ")),
        Value::Object(fields) => format!("{{{}}}", pairs(fields)),
        scalar => scalar.to_string(),
    }
}

fn pairs(fields: &Map<String, Value>) -> String {
    let pair =
        |(key, value): (&String, &Value)| format!("{}: {}", inline(&key.as_str().into()), inline(value));
    Vec::from_iter(fields.iter().map(pair)).join(", ")
}

fn is_one_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
        && !matches!(text, "true" | "false" | "null")
}
