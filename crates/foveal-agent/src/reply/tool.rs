//! Tool calls: Qwen's in the text of a reply, and those that a server has parsed.

use foveal_core::error::{Error, Result};
use foveal_core::text::excerpt;
use serde_json::{Map, Value};

use super::arguments::Arguments;
use super::draft::Draft;
use super::verbs::{self, Dialect, Verb};
use super::{Plan, loose};

pub const OPENING: &str = "<tool_call>";
pub const CLOSING: &str = "</tool_call>";
const QWEN_TOOLS: [&str; 3] = ["computer_use", "mobile_use", "computer"];

/// Reads `computer_use`, `mobile_use`, or a tool with the name of one of our calls.
pub fn read_tool_call(name: &str, arguments: &Value) -> Result<Plan> {
    let mut draft = Draft::default();
    add(&mut draft, name, arguments)?;
    Ok(draft.plan)
}

/// Where a tool call starts, within the first `line` bytes.
pub fn start(text: &str, line: usize) -> Option<usize> {
    // A server that drops special tokens leaves the JSON without its tags.
    let untagged = ["{", "\"name\"", ":", "\""].iter().try_fold(text, |rest, it| {
        rest.trim_start_matches([' ', '\t']).strip_prefix(it).map(str::trim_start)
    });
    if untagged.is_some_and(|name| QWEN_TOOLS.iter().any(|it| name.starts_with(it))) {
        return text.find('{');
    }
    text[..line].match_indices(OPENING).map(|it| it.0).find(|&at| {
        let body = text[at + OPENING.len()..].trim_start();
        let is_mention = text[..at].ends_with(['`', '"', '\'']);
        !is_mention && (text[..at].trim_end().is_empty() || body.starts_with(['{', '<']))
    })
}

/// Adds the call that `text` starts with, and returns what follows it.
pub fn read<'a>(draft: &mut Draft, text: &'a str) -> Result<&'a str> {
    let body = text.strip_prefix(OPENING).unwrap_or(text).trim_start();
    let rest = if let Some(function) = body.strip_prefix("<function=") {
        let (name, arguments, rest) = tagged(function).ok_or_else(|| unreadable("a tag is never closed"))?;
        add(draft, name, &arguments.into())?;
        rest
    } else if body.starts_with('{') {
        let (call, length) = loose::read(body);
        let call = call.map_err(|fault| unreadable(&fault))?;
        match (call["name"].as_str(), call.get("arguments").or(call.get("parameters"))) {
            (Some(name), arguments) => add(draft, name, arguments.unwrap_or(&Value::Null))?,
            (None, arguments) => computer_use(draft, arguments.unwrap_or(&call))?,
        }
        &body[length..]
    } else {
        return Err(unreadable("it holds no JSON object"));
    };
    Ok(rest.trim_start().strip_prefix(CLOSING).unwrap_or(rest))
}

/// Later Qwen models write `NAME><parameter=KEY>VALUE</parameter>…</function>`.
pub fn tagged(text: &str) -> Option<(&str, Map<String, Value>, &str)> {
    let (name, mut rest) = text.split_once('>')?;
    let mut arguments = Map::new();
    while let Some(parameter) = rest.trim_start().strip_prefix("<parameter=") {
        let (key, value) = parameter.split_once('>')?;
        let (value, after) = value.split_once("</parameter>")?;
        let value = value.strip_prefix('\n').unwrap_or(value);
        let value = value.strip_suffix('\n').unwrap_or(value);
        let list = (key != "text" && value.starts_with('[')).then(|| loose::read(value).0.ok()).flatten();
        arguments.insert(key.into(), list.unwrap_or_else(|| value.into()));
        rest = after;
    }
    Some((name, arguments, rest.trim_start().strip_prefix("</function>")?))
}

fn add(draft: &mut Draft, name: &str, arguments: &Value) -> Result<()> {
    let named = match arguments {
        Value::Object(keys) => keys.clone(),
        Value::Null => Map::new(),
        // On the wire, arguments are JSON within a string.
        Value::String(text) => match loose::read(text.trim()) {
            (Ok(Value::Object(keys)), length) if length == text.trim().len() => keys,
            _ if text.trim().is_empty() => Map::new(),
            _ => return Err(unreadable("its arguments are not a JSON object")),
        },
        _ => return Err(unreadable("its arguments are not a JSON object")),
    };
    if QWEN_TOOLS.contains(&name) {
        return computer_use(draft, &named.into());
    }
    let verb = Verb::named(&name.to_lowercase()).ok_or_else(|| verbs::unknown(name))?;
    verb.add(draft, Arguments { named, ..Arguments::default() }, Dialect::Call, &excerpt(name))
}

pub fn computer_use(draft: &mut Draft, arguments: &Value) -> Result<()> {
    let name = arguments["action"].as_str().ok_or_else(|| unreadable("it names no action"))?;
    let verb = Verb::named(&name.to_lowercase()).ok_or_else(|| verbs::unknown(name))?;
    let mut named = arguments.as_object().cloned().unwrap_or_default();
    named.retain(|_, value| !value.as_array().is_some_and(Vec::is_empty));
    verb.add(draft, Arguments { named, ..Arguments::default() }, Dialect::Qwen, &excerpt(name))
}

fn unreadable(fault: &str) -> Error {
    Error::bad_input(
        format!("the tool call cannot be read: {fault}"),
        r#"write <tool_call>{"name": "computer_use", "arguments": {"action": "left_click", "coordinate": [412, 230]}}</tool_call>"#,
    )
}
