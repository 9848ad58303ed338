//! Builds the body of a Responses call from a request. Nothing is stored at the service, so each request has it all.

use foveal_core::error::{Error, Result};
use foveal_core::geometry::Size;
use serde_json::{Value, json};

use crate::api::Api;
use crate::conversation::{Image, Message, Part, Request, Screen, Tool, ToolCall};
use crate::params::RequestParams;
use crate::partial::items_of;

pub(crate) fn body(request: &Request, model: &str, params: &RequestParams) -> Result<Value> {
    let mut body =
        json!({"model": model, "stream": true, "store": false, "max_output_tokens": params.reply_tokens});
    if !request.system.is_empty() {
        body["instructions"] = request.system.as_str().into();
    }
    // foveal's schemas are open, which a strict one may not be.
    let tool = |it: &Tool| json!({"type": "function", "name": it.name, "description": it.description, "parameters": it.parameters, "strict": false});
    let tools = Vec::from_iter(
        request.screen.map(|it| computer_tool(it, model)).into_iter().chain(request.tools.iter().map(tool)),
    );
    if tools.first().is_some_and(|it| it["type"] == "computer_use_preview") {
        body["truncation"] = "auto".into();
    }
    if !tools.is_empty() {
        body["tools"] = tools.into();
    }
    if let Some(schema) = request.schema.as_ref().filter(|_| params.asks_for_schema) {
        body["text"] =
            json!({"format": {"type": "json_schema", "name": "reply", "schema": schema, "strict": false}});
    }
    if let Some(temperature) = params.temperature {
        body["temperature"] = temperature.into();
    }
    if params.asks_for_thinking {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    body["input"] = items(request, model, params)?.into();
    Ok(body)
}

fn computer_tool(Screen { is_a_page, size }: Screen, model: &str) -> Value {
    if !model.starts_with("computer-use-preview") {
        return json!({"type": "computer"});
    }
    let environment = if is_a_page { "browser" } else { std::env::consts::OS.trim_end_matches("os") };
    json!({"type": "computer_use_preview", "display_width": size.width, "display_height": size.height, "environment": environment})
}

fn items(request: &Request, model: &str, params: &RequestParams) -> Result<Vec<Value>> {
    let (mut items, mut last_reply): (_, &[Value]) = (Vec::new(), &[]);
    // The user's parts wait until all the results are in.
    let mut waiting = Vec::new();
    let as_message =
        |content: Vec<Value>| (!content.is_empty()).then(|| json!({"role": "user", "content": content}));
    for message in &request.messages {
        match message {
            Message::User(parts) => waiting.extend(content(parts)?),
            Message::Assistant { text, calls, echo } => {
                items.extend(as_message(std::mem::take(&mut waiting)));
                last_reply = echo.blocks_for(Api::Responses, model, text, calls).unwrap_or_default();
                items.extend(if last_reply.is_empty() {
                    rebuilt(text, calls)
                } else {
                    last_reply.iter().filter_map(|it| returned(it, params)).collect()
                });
            }
            Message::ToolResult { id, parts, is_error } => {
                let text = format!("{}{}", if *is_error { "Error: " } else { "" }, Part::text_in(parts));
                let Some(call) =
                    last_reply.iter().find(|it| it["call_id"] == *id && it["type"] == "computer_call")
                else {
                    let pictures = message.images().cloned().map(Part::Image);
                    let parts = Vec::from_iter([Part::Text(text.clone())].into_iter().chain(pictures));
                    let output = if parts.len() == 1 { json!(text) } else { json!(content(&parts)?) };
                    items.push(json!({"type": "function_call_output", "call_id": id, "output": output}));
                    continue;
                };
                items.push(computer_output(call, message.images().last(), parts.contains(&Part::Consent))?);
                // That item has no place for words.
                waiting.extend(content(&[Part::Text(text)])?);
            }
        }
    }
    items.extend(as_message(waiting));
    Ok(items)
}

/// With nothing stored, the service can take reasoning back only in its encrypted form.
fn returned(item: &Value, params: &RequestParams) -> Option<Value> {
    let mut item = item.as_object()?.clone();
    item.retain(|_, value| !value.is_null());
    let is_reasoning = item.get("type").is_some_and(|it| it == "reasoning");
    (!is_reasoning || (params.asks_for_thinking && item.contains_key("encrypted_content")))
        .then(|| item.into())
}

fn rebuilt(text: &str, calls: &[ToolCall]) -> Vec<Value> {
    let call = |it: &ToolCall| json!({"type": "function_call", "call_id": it.id, "name": it.name, "arguments": it.arguments_to_replay().to_string()});
    let said = (!text.is_empty()).then(|| json!({"role": "assistant", "content": text}));
    said.into_iter().chain(calls.iter().map(call)).collect()
}

/// The item must have a picture, so a blank one stands in for one that is left out.
fn computer_output(call: &Value, picture: Option<&Image>, has_consent: bool) -> Result<Value> {
    let blank = || {
        foveal_vision::sketch(Size { width: 32, height: 32 }, [128; 3], &[])
            .to_png()
            .map_err(|error| Error::io("draw a blank picture", error))
    };
    let url = match picture {
        Some(picture) => picture.data_url()?,
        None => Image::new(blank()?).data_url()?,
    };
    let mut output = json!({"type": "computer_call_output", "call_id": call["call_id"], "output": {"type": "computer_screenshot", "image_url": url}});
    if has_consent {
        output["acknowledged_safety_checks"] = items_of(&call["pending_safety_checks"]).into();
    }
    Ok(output)
}

fn content(parts: &[Part]) -> Result<Vec<Value>> {
    let part = |part: &Part| match part {
        Part::Text(text) if !text.is_empty() => Some(Ok(json!({"type": "input_text", "text": text}))),
        Part::Image(image) => Some(
            image.data_url().map(|url| json!({"type": "input_image", "image_url": url, "detail": "high"})),
        ),
        _ => None,
    };
    parts.iter().filter_map(part).collect()
}
