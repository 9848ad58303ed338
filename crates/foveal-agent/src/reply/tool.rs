//! Turns tool calls into actions, whether a server has parsed them or they stand in a reply's text.

use foveal_core::error::{Error, Result};
use foveal_core::text::excerpt;
use serde_json::Value;

use super::arguments::Arguments;
use super::builder::PlanBuilder;
use super::tagged::{self, OPENING};
use super::verbs::{self, Dialect, Verb};
use super::{Plan, loose};

const QWEN_TOOLS: [&str; 3] = ["computer_use", "mobile_use", "computer"];

/// Reads `computer_use`, `mobile_use`, or a tool with the name of one of our calls.
pub fn read_tool_call(name: &str, arguments: &Value) -> Result<Plan> {
    let mut builder = PlanBuilder::default();
    add(&mut builder, name, arguments)?;
    Ok(builder.plan)
}

/// Returns where a tool call starts, within the first `line` bytes.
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
        !is_mention
            && (text[..at].trim_end().is_empty() || body.starts_with(['{', '<']) || loose::opens(body))
    })
}

/// Adds the call that `text` starts with, and returns what follows it.
pub fn read<'a>(builder: &mut PlanBuilder, text: &'a str) -> Result<&'a str> {
    let body = text.strip_prefix(OPENING).unwrap_or(text);
    let (content, rest) = tagged::read(body).map_err(|fault| unreadable(&fault))?;
    match (tagged::calls_in(&content, true), content["name"].as_str()) {
        (Some(calls), _) => {
            calls.into_iter().try_for_each(|(name, arguments)| add(builder, name, arguments))?
        }
        (None, Some(name)) => add(builder, name, &Value::Null)?,
        (None, None) => {
            computer_use(builder, content.get("arguments").or(content.get("parameters")).unwrap_or(&content))?
        }
    }
    Ok(rest)
}

fn add(builder: &mut PlanBuilder, name: &str, arguments: &Value) -> Result<()> {
    let named =
        tagged::arguments_of(arguments).ok_or_else(|| unreadable("its arguments are not a JSON object"))?;
    if QWEN_TOOLS.contains(&name) {
        return computer_use(builder, &named.into());
    }
    let verb = Verb::named(&name.to_lowercase()).ok_or_else(|| verbs::unknown(name))?;
    verb.add(builder, Arguments { named, ..Arguments::default() }, Dialect::Call, &excerpt(name))
}

pub fn computer_use(builder: &mut PlanBuilder, arguments: &Value) -> Result<()> {
    let name = arguments["action"].as_str().ok_or_else(|| unreadable("it names no action"))?;
    let verb = Verb::named(&name.to_lowercase()).ok_or_else(|| verbs::unknown(name))?;
    let mut named = arguments.as_object().cloned().unwrap_or_default();
    named.retain(|_, value| !value.as_array().is_some_and(Vec::is_empty));
    verb.add(builder, Arguments { named, ..Arguments::default() }, Dialect::Qwen, &excerpt(name))
}

fn unreadable(fault: &str) -> Error {
    Error::bad_input(
        format!("the tool call cannot be read: {fault}"),
        r#"write <tool_call>{"name": "computer_use", "arguments": {"action": "left_click", "coordinate": [412, 230]}}</tool_call>"#,
    )
}
