//! Adds a chunk of a Chat Completions stream, or a whole completion, to the partial answer.

use serde_json::Value;

use crate::OnDelta;
use crate::answer::{End, Usage};
use crate::partial::{PartialAnswer, PartialCall, items_of, text_of};

/// An error says why the server broke the reply off.
pub(crate) fn add_event(chunk: &Value, partial: &mut PartialAnswer, on_delta: OnDelta) -> Result<(), String> {
    let count = |key: &str| chunk["usage"][key].as_u64();
    if let Some(input) = count("prompt_tokens") {
        // Gemini counts thinking in the total only.
        let rest = count("total_tokens").unwrap_or_default().saturating_sub(input);
        let cached = chunk["usage"]["prompt_tokens_details"]["cached_tokens"].as_u64().unwrap_or_default();
        partial.usage =
            Some(Usage { input, output: count("completion_tokens").unwrap_or_default().max(rest), cached });
    }
    let choice = &chunk["choices"][0];
    partial.has_begun |= choice.is_object();
    let is_whole = choice["message"].is_object() && !choice["delta"].is_object();
    let piece = &choice[if is_whole { "message" } else { "delta" }];

    // vLLM sends the same words under both names.
    let reasoning = ["reasoning_content", "reasoning"].map(|key| text_of(&piece[key]));
    partial.splitter.think(reasoning.into_iter().find(|it| !it.is_empty()).unwrap_or_default(), on_delta);
    partial.splitter.push(text_of(&piece["content"]), on_delta);
    for part in items_of(&piece["content"]) {
        partial.splitter.push(text_of(&part["text"]), on_delta);
    }
    partial.is_refusal |= !text_of(&piece["refusal"]).is_empty();
    partial.splitter.push(text_of(&piece["refusal"]), on_delta);
    for call in items_of(&piece["tool_calls"]) {
        add_call(call, is_whole, &mut partial.calls);
    }
    for detail in items_of(&piece["reasoning_details"]) {
        add_detail(detail, is_whole, &mut partial.reasoning_details);
    }

    partial.end = match text_of(&choice["finish_reason"]) {
        "" => partial.end,
        "length" => Some(End::CutOff),
        "model_length" => Some(End::ContextFull),
        reason if reason.starts_with("content_filter") => Some(End::Refused),
        reason @ ("error" | "abort") => {
            partial.end = None;
            return Err(format!("the server ended it with \"{reason}\""));
        }
        // This includes `stop` after tool calls, which Gemini sends.
        _ => partial.end.or(Some(End::Complete)),
    };
    Ok(())
}

/// Pieces are joined by their index. Gemini gives none, and Ollama has given every call the same one.
fn add_call(piece: &Value, is_whole: bool, calls: &mut Vec<PartialCall>) {
    let (index, id, name) =
        (piece["index"].as_u64(), text_of(&piece["id"]), text_of(&piece["function"]["name"]));
    let is_continued = |it: &PartialCall| {
        let has_arguments = || serde_json::from_str::<Value>(&it.call.arguments).is_ok();
        let is_named_again = !name.is_empty() && !it.call.name.is_empty();
        let is_other = !id.is_empty() && !it.call.id.is_empty() && id != it.call.id;
        let has_more = piece["function"]["arguments"].is_object() || piece["function"]["arguments"] != "";
        !(is_whole || (is_named_again && (is_other || name != it.call.name || (has_more && has_arguments()))))
    };
    let by_id = calls.iter().rposition(|it| index.is_none() && !id.is_empty() && it.call.id == id);
    let at = by_id.or(calls.iter().rposition(|it| index.is_none() || it.index == index));
    let at = at.filter(|&at| is_continued(&calls[at])).unwrap_or_else(|| {
        calls.push(PartialCall { index, ..PartialCall::default() });
        calls.len() - 1
    });
    let PartialCall { call, extra_content, .. } = &mut calls[at];
    for (field, given) in [(&mut call.id, id), (&mut call.name, name)] {
        if field.is_empty() {
            *field = given.into();
        }
    }
    match &piece["function"]["arguments"] {
        Value::Null => {}
        Value::String(text) => call.arguments.push_str(text),
        parsed => call.arguments = parsed.to_string(),
    }
    if !piece["extra_content"].is_null() {
        *extra_content = Some(piece["extra_content"].clone());
    }
}

/// A block of reasoning streams in pieces, and its signature, which comes last, covers all its text.
fn add_detail(piece: &Value, is_whole: bool, details: &mut Vec<Value>) {
    let is_continued = |last: &&mut Value| {
        let is_prose = matches!(text_of(&piece["type"]), "reasoning.text" | "reasoning.summary");
        let is_signed = !text_of(&last["signature"]).is_empty();
        is_prose && !is_whole && !is_signed && ["type", "index"].iter().all(|key| last[key] == piece[key])
    };
    let Some(last) = details.last_mut().filter(is_continued) else { return details.push(piece.clone()) };
    for (key, value) in piece.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        match &mut last[key] {
            Value::String(text) if key == "text" || key == "summary" => text.push_str(text_of(value)),
            field => *field = value.clone(),
        }
    }
}
