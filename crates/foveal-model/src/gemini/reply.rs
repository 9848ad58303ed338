//! Adds a chunk of a generateContent stream, a list of them or a whole reply to the partial answer.

use serde_json::Value;

use crate::OnDelta;
use crate::answer::{End, Usage};
use crate::partial::{PartialAnswer, count_of, items_of, text_of};

/// After these, the same request may well succeed.
const PASSING_FAULTS: [&str; 4] =
    ["MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "OTHER"];

pub(crate) fn add_event(chunk: &Value, partial: &mut PartialAnswer, on_delta: OnDelta) -> Result<(), String> {
    if let Value::Array(chunks) = chunk {
        return chunks.iter().try_for_each(|it| add_event(it, partial, on_delta));
    }
    let (candidate, usage) = (&chunk["candidates"][0], &chunk["usageMetadata"]);
    let blocked = chunk["promptFeedback"]["blockReason"].as_str();
    partial.has_begun |= candidate.is_object() || blocked.is_some();
    items_of(&candidate["content"]["parts"]).iter().for_each(|part| add_part(part, partial, on_delta));
    if let Some(input) = usage["promptTokenCount"].as_u64() {
        let output =
            count_of(&usage["candidatesTokenCount"]).saturating_add(count_of(&usage["thoughtsTokenCount"]));
        partial.usage = Some(Usage { input, output, cached: count_of(&usage["cachedContentTokenCount"]) });
    }
    partial.end = match blocked.unwrap_or(text_of(&candidate["finishReason"])) {
        "" | "FINISH_REASON_UNSPECIFIED" => partial.end,
        "STOP" => Some(End::Complete),
        "MAX_TOKENS" | "CONTINUATION" => Some(End::CutOff),
        reason if blocked.is_none() && PASSING_FAULTS.contains(&reason) => {
            return Err(format!("the server ended it with \"{reason}\""));
        }
        reason => {
            partial.splitter.push(&format!("\n\nRefused: {reason}"), on_delta);
            Some(End::Refused)
        }
    };
    Ok(())
}

fn add_part(part: &Value, partial: &mut PartialAnswer, on_delta: OnDelta) {
    let (text, call) = (text_of(&part["text"]), &part["functionCall"]);
    if let Some(name) = call["name"].as_str() {
        partial.add_call(&call["id"], name, call.get("args").map(Value::to_string).unwrap_or_default());
    } else if part["thought"] == true {
        partial.splitter.think(text, on_delta);
    } else {
        partial.splitter.push(text, on_delta);
    }
    let is_signed = part["thoughtSignature"].is_string();
    partial.must_return_blocks |= is_signed || call["id"].is_string();
    if is_signed || part["text"] != "" {
        partial.blocks.push(part.clone());
    }
}
