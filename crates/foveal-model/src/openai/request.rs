//! Builds the body of a Chat Completions call from a request.

use foveal_core::error::Result;
use serde_json::{Value, json};

use crate::conversation::{Message, Part, ProviderData, Request, ToolCall};
use crate::params::RequestParams;

/// In tokens. A small model may never close a quotation.
const LONGEST_BY_A_GRAMMAR: u32 = 400;

pub(crate) fn body(request: &Request, model: &str, params: &RequestParams) -> Result<Value> {
    let mut body = json!({"model": model, "stream": true, params.cap_field: params.reply_tokens});
    body["messages"] = messages(request, model, params)?.into();
    if params.asks_for_usage {
        body["stream_options"] = json!({"include_usage": true});
    }
    if let Some(grammar) = &request.grammar {
        (body["grammar"], body["temperature"]) = (grammar.as_str().into(), 0.into());
        body[params.cap_field] = params.reply_tokens.min(LONGEST_BY_A_GRAMMAR).into();
    }
    if let Some(temperature) = params.temperature {
        body["temperature"] = temperature.into();
    }
    if let Some(schema) = request.schema.as_ref().filter(|_| params.asks_for_schema) {
        body["response_format"] =
            json!({"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}});
    }
    // `tool_choice` is left out, since its default is the one form that every server takes.
    if !request.tools.is_empty() {
        body["tools"] =
            request.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect();
    }
    Ok(body)
}

fn messages(request: &Request, model: &str, params: &RequestParams) -> Result<Vec<Value>> {
    let mut messages = Vec::new();
    if !request.system.is_empty() {
        messages.push(json!({"role": "system", "content": request.system}));
    }
    // The user's parts wait for the next reply. Nothing may come between a call and its result, a
    // result may hold no picture, and many chat templates refuse two user turns in a row.
    let mut waiting: Vec<Part> = Vec::new();
    for message in &request.messages {
        match message {
            Message::User(parts) => waiting.extend_from_slice(parts),
            Message::Assistant { text, calls, echo } => {
                messages.extend(user(&std::mem::take(&mut waiting), params)?);
                messages.push(assistant(text, calls, Some(echo).filter(|it| it.model == model)));
            }
            Message::ToolResult { id, parts, is_error } => {
                let mut text = format!("{}{}", if *is_error { "Error: " } else { "" }, Part::text_in(parts));
                for image in message.images() {
                    text.push_str("\n(A picture follows.)");
                    waiting.extend([Part::Text(format!("From the call {id}:")), Part::Image(image.clone())]);
                }
                messages.push(json!({"role": "tool", "tool_call_id": id, "content": text.trim_start()}));
            }
        }
    }
    messages.extend(user(&waiting, params)?);
    Ok(messages)
}

fn user(parts: &[Part], params: &RequestParams) -> Result<Option<Value>> {
    // Servers for text alone may take only a string.
    if parts.iter().all(|part| matches!(part, Part::Text(_))) {
        return Ok((!parts.is_empty()).then(|| json!({"role": "user", "content": Part::text_in(parts)})));
    }
    let mut content = Vec::new();
    for part in parts {
        match part {
            Part::Text(text) if !text.is_empty() => content.push(json!({"type": "text", "text": text})),
            Part::Image(image) => {
                let mut part = json!({"type": "image_url", "image_url": {"url": image.data_url()?}});
                if params.asks_for_detail {
                    part["image_url"]["detail"] = "high".into();
                }
                content.push(part);
            }
            _ => {}
        }
    }
    Ok(Some(json!({"role": "user", "content": content})))
}

fn assistant(text: &str, calls: &[ToolCall], echo: Option<&ProviderData>) -> Value {
    let mut message = json!({"role": "assistant", "content": text});
    let call = |call: &ToolCall| {
        let function = json!({"name": call.name, "arguments": call.arguments_to_replay().to_string()});
        let mut json = json!({"id": call.id, "type": "function", "function": function});
        if let Some(extra) = echo.and_then(|it| it.extra_content.get(&call.id)) {
            json["extra_content"] = extra.clone();
        }
        json
    };
    if !calls.is_empty() {
        message["tool_calls"] = calls.iter().map(call).collect();
    }
    if let Some(echo) = echo.filter(|it| !it.reasoning_details.is_empty()) {
        message["reasoning_details"] = echo.reasoning_details.clone().into();
    }
    message
}
