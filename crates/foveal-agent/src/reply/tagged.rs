//! Reads a tool call that a model wrote in its text, as `<tool_call>…</tool_call>`. The agent, the proxy and
//! the chat share this reader. Each decides for itself whether a call is meant or only quoted.

use serde_json::{Map, Value, json};

use super::loose;

pub const OPENING: &str = "<tool_call>";
pub const CLOSING: &str = "</tool_call>";
pub const NAME_KEYS: [&str; 3] = ["name", "tool", "tool_name"];
const ARGUMENT_KEYS: [&str; 4] = ["arguments", "parameters", "args", "input"];
const OTHER_KEYS: [&str; 3] = ["id", "type", "thought"];

/// Reads from just after an opening tag. Returns the content as JSON and the text after the call, or what is wrong.
pub fn read(text: &str) -> Result<(Value, &str), String> {
    let body = text.trim_start();
    // The closing tag is looked for last, since a string in the content may hold one.
    let (content, rest) = if let Some(function) = body.strip_prefix("<function=") {
        function_in(function).ok_or("a tag is never closed")?
    } else if body.starts_with('{') || loose::opens(body) {
        let (content, length) = loose::read(body);
        (content?, &body[length..])
    } else {
        return Err("it holds no JSON object".into());
    };
    Ok((content, rest.trim_start().strip_prefix(CLOSING).unwrap_or(rest)))
}

/// Later Qwen models write `<function=NAME><parameter=KEY>VALUE</parameter>…</function>`.
fn function_in(text: &str) -> Option<(Value, &str)> {
    let (name, mut rest) = text.split_once('>')?;
    let mut arguments = Map::new();
    while let Some(parameter) = rest.trim_start().strip_prefix("<parameter=") {
        let (key, value) = parameter.split_once('>')?;
        let (value, after) = value.split_once("</parameter>")?;
        let value = value.strip_prefix('\n').unwrap_or(value);
        let value = value.strip_suffix('\n').unwrap_or(value);
        // Only a list from end to end counts, or the text of a file that starts with `[` would be cut.
        let list = (key != "text" && value.starts_with('[')).then(|| whole_json(value)).flatten();
        arguments.insert(key.into(), list.unwrap_or_else(|| value.into()));
        rest = after;
    }
    Some((json!({"name": name, "arguments": arguments}), rest.trim_start().strip_prefix("</function>")?))
}

fn whole_json(text: &str) -> Option<Value> {
    let (value, length) = loose::read(text.trim());
    value.ok().filter(|_| length == text.trim().len())
}

/// Returns the name and the arguments of each call, or `None` if `content` is not a call or a list of calls.
/// JSON outside tags may be mere data, so there an unknown key rules it out.
pub fn calls_in(content: &Value, is_tagged: bool) -> Option<Vec<(&str, &Value)>> {
    match content.get("tool_calls").or(content.get("tool_call")).unwrap_or(content) {
        Value::Array(items) if !items.is_empty() => items.iter().map(|it| call_in(it, is_tagged)).collect(),
        one => Some(vec![call_in(one, is_tagged)?]),
    }
}

fn call_in(value: &Value, is_tagged: bool) -> Option<(&str, &Value)> {
    let keys = value.get("function").unwrap_or(value).as_object()?;
    let name = NAME_KEYS.iter().find_map(|key| keys.get(*key)?.as_str())?;
    let arguments = ARGUMENT_KEYS.iter().find_map(|key| keys.get(*key));
    let known = [&NAME_KEYS[..], &ARGUMENT_KEYS, &OTHER_KEYS].concat();
    let is_a_call =
        (is_tagged && arguments.is_some()) || keys.keys().all(|key| known.contains(&key.as_str()));
    is_a_call.then_some((name, arguments.unwrap_or(&Value::Null)))
}

/// Returns a call's arguments as an object. On the wire they are JSON within a string.
pub fn arguments_of(given: &Value) -> Option<Map<String, Value>> {
    match given {
        Value::Null => Some(Map::new()),
        Value::String(text) if text.trim().is_empty() => Some(Map::new()),
        Value::String(text) => whole_json(text)?.as_object().cloned(),
        other => other.as_object().cloned(),
    }
}
