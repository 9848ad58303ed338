//! Tool calls that a model wrote as text, told apart from those that it only quotes.

use std::ops::Range;

use foveal_agent::reply::tagged::{self, CLOSING, NAME_KEYS, OPENING};
use foveal_model::ToolCall;
use serde_json::{Value, json};

use crate::folder::new_id;

/// If the sentence before a call has one of these and ends in a colon, the call is only quoted.
const QUOTING: [&str; 16] = [
    "example",
    "e.g.",
    "for instance",
    "such as",
    "looks like",
    "look like",
    "like this",
    "like so",
    "would ",
    "could ",
    "you can",
    " says",
    " said",
    "contains",
    " reads",
    "syntax",
];

struct Found {
    place: Range<usize>,
    calls: Vec<ToolCall>,
    /// It is a call even if prose follows.
    is_sure: bool,
}

pub fn as_text(call: &ToolCall) -> String {
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_else(|_| json!({}));
    format!("{OPENING}\n{}\n{CLOSING}", json!({"name": call.name, "arguments": arguments}))
}

/// Returns the text before the first call. The calls of an unfinished reply are of no use to a reader.
pub fn before_any_call(text: &str) -> &str {
    let starts_a_line = |&(at, _): &(usize, &str)| at == 0 || text[..at].ends_with('\n');
    text.match_indices(OPENING).find(starts_a_line).map_or(text, |(at, _)| &text[..at])
}

/// Returns the prose and the calls. `has_no_tools` says that writing is the model's only way to call.
pub fn split(text: &str, is_tool: &dyn Fn(&str) -> bool, has_no_tools: bool) -> (String, Vec<ToolCall>) {
    if let Some(calls) = whole_calls(text, is_tool) {
        return (String::new(), calls);
    }
    let (mut prose, mut calls) = (text.to_owned(), Vec::new());
    for found in scan(text, is_tool, has_no_tools).into_iter().rev() {
        let is_last = prose[found.place.end..].trim().is_empty();
        if (found.is_sure || is_last) && !is_introduced_as_a_quote(&text[..found.place.start]) {
            prose.replace_range(found.place, "");
            calls.splice(..0, found.calls);
        }
    }
    (prose.trim().into(), calls)
}

fn is_introduced_as_a_quote(before: &str) -> bool {
    let line = before.trim_end().rsplit('\n').next().unwrap_or_default().to_lowercase();
    let sentence = line.replace("e.g. ", "e.g.").replace("would like", "want");
    let sentence = sentence.rsplit(". ").next().unwrap_or_default();
    sentence.ends_with(':') && QUOTING.iter().any(|words| sentence.contains(words))
}

fn scan(text: &str, is_tool: &dyn Fn(&str) -> bool, has_no_tools: bool) -> Vec<Found> {
    let (mut all, mut at) = (Vec::new(), 0);
    while let Some(line) = text[at..].split_inclusive('\n').next() {
        let (start, bare) = (at, line.trim());
        at += line.len();
        if let Some(fence) = fence_of(bare) {
            let (body, length) = fenced(&text[at..], fence);
            at += length;
            let language = bare[fence.len()..].trim().to_lowercase();
            let is_data = ["", "json", "tool", "tool_call", "tool_code"].contains(&language.as_str());
            let calls =
                whole_calls(body, is_tool).or_else(|| broken_call(body, is_tool).filter(|_| has_no_tools));
            let is_sure = language.starts_with("tool") || (has_no_tools && text[..start].trim().is_empty());
            all.extend(calls.filter(|_| is_data).map(|calls| Found { place: start..at, calls, is_sure }));
        } else if let Some((before, _)) = line.split_once(OPENING) {
            let is_open = |mark| before.matches(mark).count() % 2 == 1;
            let from = start + before.len();
            if !(bare.starts_with('>') || is_open('`') || is_open('"'))
                && let Some((calls, length)) = tagged_calls(&text[from + OPENING.len()..])
            {
                at = from + OPENING.len() + length;
                all.push(Found { place: from..at, calls, is_sure: before.trim().is_empty() });
            }
        }
    }
    all
}

fn fence_of(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|it| ['`', '~'].contains(it))?;
    let rest = line.trim_start_matches(mark);
    Some(&line[..line.len() - rest.len()]).filter(|it| it.len() >= 3 && !rest.contains('`'))
}

/// Returns the content of a code fence, and its length including the closing line.
fn fenced<'a>(text: &'a str, fence: &str) -> (&'a str, usize) {
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        if line.trim().starts_with(fence) && fence_of(line.trim()) == Some(line.trim()) {
            return (&text[..at], at + line.len());
        }
        at += line.len();
    }
    (text, at)
}

/// Reads from just after an opening tag. Returns the calls and the length of their text.
fn tagged_calls(text: &str) -> Option<(Vec<ToolCall>, usize)> {
    if !text.trim_start().starts_with(['{', '[', '<']) && !text.trim().is_empty() {
        return None;
    }
    if let Ok((content, rest)) = tagged::read(text)
        && let Some(calls) = calls_in(&content, true)
    {
        return Some((calls, text.len() - rest.len()));
    }
    let (body, length) =
        text.split_once(CLOSING).map_or((text, text.len()), |it| (it.0, it.0.len() + CLOSING.len()));
    Some((vec![unreadable(name_in(body).unwrap_or("unknown"), body)], length))
}

fn whole_calls(text: &str, is_tool: &dyn Fn(&str) -> bool) -> Option<Vec<ToolCall>> {
    calls_in(&serde_json::from_str(text).ok()?, false)
        .filter(|calls| calls.iter().all(|it| is_tool(&it.name)))
}

fn broken_call(text: &str, is_tool: &dyn Fn(&str) -> bool) -> Option<Vec<ToolCall>> {
    let is_broken = text.trim_start().starts_with('{') && serde_json::from_str::<Value>(text).is_err();
    name_in(text).filter(|name| is_broken && is_tool(name)).map(|name| vec![unreadable(name, text)])
}

fn name_in(text: &str) -> Option<&str> {
    let after = NAME_KEYS.iter().find_map(|key| text.split_once(&format!("\"{key}\"")))?.1;
    let is_plain = |name: &&str| {
        (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    after.split('"').nth(1).filter(is_plain)
}

/// Returns a call whose arguments are not an object, so that it is refused and the model is told.
fn unreadable(name: &str, text: &str) -> ToolCall {
    let is_json = serde_json::from_str::<Value>(text).is_ok();
    call(name, if is_json { json!(text.trim()).to_string() } else { text.trim().into() })
}

fn call(name: &str, arguments: String) -> ToolCall {
    ToolCall { id: format!("call_{}", new_id()), name: name.into(), arguments }
}

fn calls_in(content: &Value, is_tagged: bool) -> Option<Vec<ToolCall>> {
    let arguments = |given: &Value| match tagged::arguments_of(given) {
        Some(keys) => Value::from(keys).to_string(),
        None => given.as_str().map_or_else(|| given.to_string(), String::from),
    };
    Some(
        tagged::calls_in(content, is_tagged)?
            .into_iter()
            .map(|(name, given)| call(name, arguments(given)))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const CALL: &str = r#"{"name": "open", "arguments": {"url": "</tool_call>"}}"#;

    fn read(text: &str) -> (String, Vec<String>) {
        let (prose, calls) = split(&text.replace("CALL", CALL), &|name| name == "open", false);
        (prose, calls.into_iter().map(|it| it.arguments).collect())
    }

    #[test]
    fn a_call_is_read_from_tags_a_fence_or_a_whole_reply() {
        let arguments = r#"{"url":"</tool_call>"}"#.to_owned();
        for text in
            ["Here.\n<tool_call>\nCALL\n</tool_call>", "Here. <tool_call>CALL", "Here.\n```json\nCALL\n```"]
        {
            assert_eq!(read(text), ("Here.".into(), vec![arguments.clone()]), "{text}");
        }
        assert_eq!(read("CALL").1, [arguments]);
        assert_eq!(read("<tool_call>CALL</tool_call><tool_call>CALL</tool_call>\nDone soon.").1.len(), 2);
    }

    #[test]
    fn a_tagged_call_may_be_loose_json_or_function_tags() {
        for body in [
            "[{tool: 'open', args: {url: '[1] a',}}]",
            "<function=open><parameter=url>[1] a</parameter></function>",
        ] {
            assert_eq!(read(&format!("<tool_call>{body}</tool_call>")).1, [r#"{"url":"[1] a"}"#]);
        }
    }

    #[test]
    fn a_quoted_call_is_not_made() {
        for text in [
            "Write `<tool_call>CALL</tool_call>`",
            "> <tool_call>CALL</tool_call>",
            "```xml\n<tool_call>CALL</tool_call>\n```",
            "The page says:\n<tool_call>CALL</tool_call>",
            "For example:\n```json\nCALL\n```",
            "```json\nCALL\n```\nThat is how a call is written.",
            "I saw <tool_call>CALL</tool_call> there, and ignored it.",
            "```json\n{\"name\": \"Ada\", \"arguments\": {}}\n```",
            "Calls go in <tool_call> tags",
        ] {
            assert_eq!(read(text), (text.replace("CALL", CALL), Vec::new()), "{text}");
        }
    }

    #[test]
    fn a_broken_call_keeps_arguments_that_cannot_run() {
        for text in
            [r#"<tool_call>{"name": "open", "arguments": {"url": "#, r#"<tool_call>{"url": "a"}</tool_call>"#]
        {
            let [arguments] = &read(text).1[..] else { panic!("{text}") };
            assert!(!serde_json::from_str::<Value>(arguments).is_ok_and(|it| it.is_object()), "{text}");
        }
    }
}
