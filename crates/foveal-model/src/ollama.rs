//! Ollama's own chat API. Unlike its Chat Completions, it can set the window, and it keeps the model's own sampling.

use serde_json::{Value, json};

use crate::OnDelta;
use crate::answer::{End, Usage};
use crate::conversation::{Image, Message, Part, Request, ToolCall};
use crate::params::RequestParams;
use crate::partial::{PartialAnswer, count_of, items_of, text_of};

pub(crate) fn body(request: &Request, model: &str, params: &RequestParams) -> Value {
    let mut options = json!({"num_predict": params.reply_tokens});
    params.context.iter().for_each(|&tokens| options["num_ctx"] = tokens.into());
    params.temperature.iter().for_each(|&it| options["temperature"] = it.into());
    let mut body = json!({"model": model, "stream": true, "options": options, "messages": messages(request)});
    if let Some(schema) = request.schema.as_ref().filter(|_| params.asks_for_schema) {
        body["format"] = schema.clone();
    }
    if !request.tools.is_empty() {
        body["tools"] =
            request.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect();
    }
    body
}

fn messages(request: &Request) -> Vec<Value> {
    let mut messages = Vec::from_iter(
        (!request.system.is_empty()).then(|| json!({"role": "system", "content": request.system})),
    );
    let mut last_calls: &[ToolCall] = &[];
    for message in &request.messages {
        let mut json = match message {
            Message::User(parts) => json!({"role": "user", "content": Part::text_in(parts)}),
            Message::Assistant { text, calls, .. } => {
                last_calls = calls;
                let call = |it: &ToolCall| json!({"function": {"name": it.name, "arguments": it.arguments_to_replay()}});
                json!({"role": "assistant", "content": text, "tool_calls": Vec::from_iter(calls.iter().map(call))})
            }
            Message::ToolResult { id, parts, is_error } => {
                let name = last_calls.iter().find(|it| it.id == *id).map_or("", |it| &it.name);
                json!({"role": "tool", "tool_name": name, "content": format!("{}{}", if *is_error { "Error: " } else { "" }, Part::text_in(parts))})
            }
        };
        if message.images().next().is_some() {
            json["images"] = message.images().map(Image::base64).collect();
        }
        messages.push(json);
    }
    messages
}

pub(crate) fn add_event(line: &Value, partial: &mut PartialAnswer, on_delta: OnDelta) {
    let message = &line["message"];
    partial.has_begun |= message.is_object();
    partial.splitter.think(text_of(&message["thinking"]), on_delta);
    partial.splitter.push(text_of(&message["content"]), on_delta);
    for call in items_of(&message["tool_calls"]) {
        partial.add_call(
            &call["id"],
            text_of(&call["function"]["name"]),
            call["function"]["arguments"].to_string(),
        );
    }
    if line["done"] == true {
        partial.usage = line["prompt_eval_count"].as_u64().map(|input| Usage {
            input,
            output: count_of(&line["eval_count"]),
            cached: 0,
        });
        partial.end = Some(if line["done_reason"] == "length" { End::CutOff } else { End::Complete });
        partial.close();
    }
}
