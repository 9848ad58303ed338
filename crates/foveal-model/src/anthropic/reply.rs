//! Adds an event of a Messages stream, or a whole message, to the partial answer.

use serde_json::Value;

use crate::OnDelta;
use crate::answer::End;
use crate::conversation::ToolCall;
use crate::partial::{PartialAnswer, PartialCall, items_of, text_of};

pub(crate) fn add_event(event: &Value, partial: &mut PartialAnswer, on_delta: OnDelta) {
    let index = event["index"].as_u64();
    match text_of(&event["type"]) {
        "message" => add_message(event, partial, on_delta),
        "message_start" => add_message(&event["message"], partial, on_delta),
        "content_block_start" => add_block(&event["content_block"], index, partial, on_delta),
        "content_block_delta" => {
            add_block(&event["delta"], index, partial, on_delta);
            if let Some(open) = partial.calls.iter_mut().rfind(|it| it.index == index) {
                open.call.arguments.push_str(text_of(&event["delta"]["partial_json"]));
            }
        }
        "message_delta" => add_ending(&event["delta"], &event["usage"], partial, on_delta),
        "message_stop" => partial.close(),
        _ => {}
    }
}

fn add_message(message: &Value, partial: &mut PartialAnswer, on_delta: OnDelta) {
    partial.has_begun = true;
    for block in items_of(&message["content"]) {
        add_block(block, None, partial, on_delta);
    }
    add_ending(message, &message["usage"], partial, on_delta);
}

fn add_block(block: &Value, index: Option<u64>, partial: &mut PartialAnswer, on_delta: OnDelta) {
    keep(block, partial);
    match text_of(&block["type"]) {
        "text" | "text_delta" => partial.splitter.push(text_of(&block["text"]), on_delta),
        "thinking" | "thinking_delta" => partial.splitter.think(text_of(&block["thinking"]), on_delta),
        "tool_use" => {
            // In a stream the input starts empty, and its text follows in deltas.
            let is_given = block["input"].as_object().is_some_and(|it| !it.is_empty());
            let arguments = if is_given { block["input"].to_string() } else { String::new() };
            let [id, name] = ["id", "name"].map(|key| text_of(&block[key]).into());
            let call = ToolCall { id, name, arguments };
            partial.calls.push(PartialCall { index, call, extra_content: None });
        }
        _ => {}
    }
}

/// Puts the reply's own blocks together from their pieces.
fn keep(piece: &Value, partial: &mut PartialAnswer) {
    let Some(key) = text_of(&piece["type"]).strip_suffix("_delta") else {
        partial.must_return_blocks |=
            text_of(&piece["type"]).ends_with("thinking") || piece["toolset_name"].is_string();
        return partial.blocks.push(piece.clone());
    };
    if let Some((Value::Object(block), more)) = partial.blocks.last_mut().zip(piece[key].as_str()) {
        match block.get_mut(key) {
            Some(Value::String(text)) => text.push_str(more),
            _ => drop(block.insert(key.into(), more.into())),
        }
    }
}

fn add_ending(ending: &Value, counts: &Value, partial: &mut PartialAnswer, on_delta: OnDelta) {
    let details = ["category", "explanation"].iter().filter_map(|key| ending["stop_details"][key].as_str());
    if let why @ [_, ..] = &Vec::from_iter(details)[..] {
        partial.splitter.push(&format!("\n\nRefused: {}", why.join(": ")), on_delta);
    }
    partial.end = match text_of(&ending["stop_reason"]) {
        "" => partial.end,
        // A paused turn is an unfinished one.
        "max_tokens" | "pause_turn" => Some(End::CutOff),
        "refusal" => Some(End::Refused),
        "model_context_window_exceeded" => Some(End::ContextFull),
        _ => Some(End::Complete),
    };
    if counts.is_object() {
        let count = |key: &str| counts[key].as_u64().unwrap_or_default();
        let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
        // Each event's counts are totals so far, and may leave some out.
        let usage = partial.usage.get_or_insert_default();
        usage.input = usage.input.max(inputs.into_iter().fold(0, u64::saturating_add));
        usage.cached = usage.cached.max(count("cache_read_input_tokens"));
        usage.output = usage.output.max(count("output_tokens"));
    }
}
