//! Adds an event of a Messages stream, or a whole message, to the partial answer.

use serde_json::Value;

use crate::Hear;
use crate::answer::End;
use crate::conversation::ToolCall;
use crate::partial::{PartialAnswer, PartialCall, items_of, text_of};

pub(crate) fn take(event: &Value, partial: &mut PartialAnswer, hear: Hear) {
    let index = event["index"].as_u64();
    match text_of(&event["type"]) {
        "message" => take_message(event, partial, hear),
        "message_start" => take_message(&event["message"], partial, hear),
        "content_block_start" => take_block(&event["content_block"], index, partial, hear),
        "content_block_delta" => {
            take_block(&event["delta"], index, partial, hear);
            if let Some(open) = partial.calls.iter_mut().rfind(|it| it.index == index) {
                open.call.arguments.push_str(text_of(&event["delta"]["partial_json"]));
            }
        }
        "message_delta" => take_ending(&event["delta"]["stop_reason"], &event["usage"], partial),
        "message_stop" => partial.close(),
        _ => {}
    }
}

fn take_message(message: &Value, partial: &mut PartialAnswer, hear: Hear) {
    partial.has_begun = true;
    for block in items_of(&message["content"]) {
        take_block(block, None, partial, hear);
    }
    take_ending(&message["stop_reason"], &message["usage"], partial);
}

fn take_block(block: &Value, index: Option<u64>, partial: &mut PartialAnswer, hear: Hear) {
    match text_of(&block["type"]) {
        "text" | "text_delta" => partial.splitter.push(text_of(&block["text"]), hear),
        "thinking" | "thinking_delta" => partial.splitter.think(text_of(&block["thinking"]), hear),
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

fn take_ending(reason: &Value, counts: &Value, partial: &mut PartialAnswer) {
    partial.end = match text_of(reason) {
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
        usage.output = usage.output.max(count("output_tokens"));
    }
}
