//! Builds the body of a Messages call from a request.
//!
//! It has no schema, since Anthropic takes only closed ones with few optional keys, and no thinking
//! blocks, which are refused once anything before them has changed.

use foveal_core::error::Result;
use serde_json::{Value, json};

use super::pictures;
use crate::conversation::{Message, Part, Request, Tool};
use crate::params::RequestParams;

pub(crate) fn body(request: &Request, model: &str, params: &RequestParams) -> Result<Value> {
    let mut body = json!({"model": model, "stream": true, "max_tokens": params.reply_tokens});
    body["messages"] = messages(request)?.into();
    if !request.system.trim().is_empty() {
        body["system"] = request.system.as_str().into();
    }
    if let Some(temperature) = params.temperature {
        body["temperature"] = temperature.into();
    }
    if !request.tools.is_empty() {
        let tool = |it: &Tool| json!({"name": it.name, "description": it.description, "input_schema": it.parameters});
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    Ok(body)
}

fn messages(request: &Request) -> Result<Vec<Value>> {
    let mut surplus = pictures::surplus(request)?;
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in &request.messages {
        let (role, content) = match message {
            Message::User(parts) => ("user", blocks(parts, &mut surplus)?),
            Message::ToolResult { id, parts, is_error } => {
                let mut result =
                    json!({"type": "tool_result", "tool_use_id": plain(id), "is_error": is_error});
                match blocks(parts, &mut surplus)? {
                    content if content.is_empty() && *is_error => result["content"] = "It failed.".into(),
                    content => result["content"] = content.into(),
                }
                ("user", vec![result])
            }
            Message::Assistant { text, calls, .. } => {
                let calls = calls.iter().map(|call| {
                    let input = call.arguments_to_replay();
                    json!({"type": "tool_use", "id": plain(&call.id), "name": call.name, "input": input})
                });
                ("assistant", text_block(text).into_iter().chain(calls).collect())
            }
        };
        match turns.last_mut() {
            _ if content.is_empty() => {}
            Some((last, earlier)) if *last == role => earlier.extend(content),
            _ => turns.push((role, content)),
        }
    }
    let turn = |(role, mut content): (&str, Vec<Value>)| {
        // Results must come first in their turn.
        content.sort_by_key(|block| block["type"] != "tool_result");
        json!({"role": role, "content": content})
    };
    Ok(turns.into_iter().map(turn).collect())
}

fn blocks(parts: &[Part], surplus: &mut usize) -> Result<Vec<Value>> {
    let mut blocks = Vec::new();
    for part in parts {
        match part {
            Part::Text(text) => blocks.extend(text_block(text)),
            Part::Image(_) if *surplus > 0 => {
                *surplus -= 1;
                blocks.extend(text_block("(An earlier picture is left out.)"));
            }
            Part::Image(image) => {
                let source =
                    json!({"type": "base64", "media_type": image.media_type()?, "data": image.base64()});
                blocks.push(json!({"type": "image", "source": source}));
            }
        }
    }
    Ok(blocks)
}

/// Returns a text block, or `None` for blank text, which Anthropic refuses.
fn text_block(text: &str) -> Option<Value> {
    (!text.trim().is_empty()).then(|| json!({"type": "text", "text": text}))
}

/// An id from another server may have characters that this one refuses.
fn plain(id: &str) -> String {
    id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
