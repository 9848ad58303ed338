//! Adds an event of a Responses stream, or a whole response, to the partial answer.

use serde_json::{Value, json};

use crate::OnDelta;
use crate::answer::{End, Usage};
use crate::partial::{PartialAnswer, count_of, items_of, text_of};

pub(crate) fn add_event(event: &Value, partial: &mut PartialAnswer, on_delta: OnDelta) {
    let (kind, delta) = (text_of(&event["type"]), text_of(&event["delta"]));
    partial.has_begun |= kind.starts_with("response.");
    match kind {
        "response.output_text.delta" | "response.refusal.delta" => {
            partial.has_streamed_item = true;
            partial.splitter.push(delta, on_delta);
        }
        "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
            partial.has_streamed_item = true;
            partial.splitter.think(delta, on_delta);
        }
        // Only this event has a reasoning item's encrypted content whole.
        "response.output_item.done" => add_item(&event["item"], partial, on_delta),
        "response.completed" | "response.incomplete" => add_ending(&event["response"], partial, on_delta),
        _ if event["output"].is_array() => add_ending(event, partial, on_delta),
        _ => {}
    }
}

fn add_item(item: &Value, partial: &mut PartialAnswer, on_delta: OnDelta) {
    let is_new = !std::mem::take(&mut partial.has_streamed_item);
    match text_of(&item["type"]) {
        "message" => {
            for part in items_of(&item["content"]) {
                partial.is_refusal |= part["type"] == "refusal";
                let words = part["text"].as_str().or(part["refusal"].as_str()).filter(|_| is_new);
                partial.splitter.push(words.unwrap_or_default(), on_delta);
            }
        }
        "reasoning" if is_new => items_of(&item["summary"])
            .iter()
            .for_each(|it| partial.splitter.think(text_of(&it["text"]), on_delta)),
        "function_call" => {
            partial.add_call(&item["call_id"], text_of(&item["name"]), text_of(&item["arguments"]).into())
        }
        "computer_call" => {
            let actions =
                if item["actions"].is_array() { item["actions"].clone() } else { json!([item["action"]]) };
            let mut arguments = json!({"actions": actions});
            if !items_of(&item["pending_safety_checks"]).is_empty() {
                arguments["pending_safety_checks"] = item["pending_safety_checks"].clone();
            }
            partial.add_call(&item["call_id"], "computer", arguments.to_string());
        }
        _ => {}
    }
    partial.must_return_blocks |=
        item["type"] == "reasoning" || item["type"] == "computer_call" || item["phase"].is_string();
    partial.blocks.push(item.clone());
}

fn add_ending(response: &Value, partial: &mut PartialAnswer, on_delta: OnDelta) {
    for item in items_of(&response["output"]).iter().skip(partial.blocks.len()) {
        add_item(item, partial, on_delta);
    }
    let usage = &response["usage"];
    partial.usage = usage["input_tokens"].as_u64().map(|input| Usage {
        input,
        output: count_of(&usage["output_tokens"]),
        cached: count_of(&usage["input_tokens_details"]["cached_tokens"]),
    });
    partial.end = Some(match text_of(&response["incomplete_details"]["reason"]) {
        "content_filter" => End::Refused,
        _ if response["status"] == "incomplete" => End::CutOff,
        _ => End::Complete,
    });
    (partial.has_begun, partial.is_closed) = (true, true);
}
