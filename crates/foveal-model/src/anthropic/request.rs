//! Builds the body of a Messages call from a request.
//!
//! It has no schema, since Anthropic takes only closed ones with few optional keys.

use foveal_core::error::Result;
use serde_json::{Value, json};

use super::{pictures, tools};
use crate::api::Api;
use crate::conversation::{Message, Part, Request, Tool, ToolCall};
use crate::params::RequestParams;
use crate::partial::items_of;
use crate::vision::version;

const THINKING_BETA: &str = "thinking-binding-controls-2026-08-01";

pub(crate) fn body(request: &Request, model: &str, params: &RequestParams) -> Result<Value> {
    let mut body = json!({"model": model, "stream": true, "max_tokens": params.reply_tokens});
    body["messages"] = messages(request, model, params)?.into();
    let version = Some(version(model)).filter(|it| it.0 > 0 && model.contains("claude"));
    if !request.system.trim().is_empty() {
        body["system"] = request.system.as_str().into();
    }
    if let Some(temperature) = params.temperature {
        body["temperature"] = temperature.into();
    }
    let tool =
        |it: &Tool| json!({"name": it.name, "description": it.description, "input_schema": it.parameters});
    let own = request.screen.map(|screen| tools::for_screen(screen, model, version));
    let tools = Vec::from_iter(own.into_iter().chain(request.tools.iter().map(tool)));
    if !tools.is_empty() {
        body["tools"] = tools.into();
    }
    if request.is_a_prefix && params.marks_the_prefix {
        body["cache_control"] = json!({"type": "ephemeral"});
    }
    let returns_thinking =
        items_of(&body["messages"]).iter().flat_map(|it| items_of(&it["content"])).any(is_thinking);
    // From version 5 a model thinks anyway, and this only asks for the words.
    if params.asks_for_thinking && (returns_thinking || version >= Some((5, 0))) {
        body["thinking"] = json!({"type": "adaptive", "display": "summarized"});
    }
    // Leaving old pictures out changes what came before a thinking block, which is an error by default.
    if returns_thinking {
        body["thinking"]["block_binding"] = json!({"prefix_mismatch_behavior": "drop_block"});
    }
    Ok(body)
}

/// Returns the `anthropic-beta` header that a body needs, if any.
pub(crate) fn betas(body: &Value) -> Option<String> {
    let of_tool = tools::OLDER.iter().filter(|it| body["tools"][0]["type"] == it.0).map(|it| it.1);
    let betas = Vec::from_iter(of_tool.chain(body["thinking"].get("block_binding").map(|_| THINKING_BETA)));
    (!betas.is_empty()).then(|| betas.join(","))
}

fn is_thinking(block: &Value) -> bool {
    block["type"] == "thinking" || block["type"] == "redacted_thinking"
}

fn messages(request: &Request, model: &str, params: &RequestParams) -> Result<Vec<Value>> {
    let mut last_reply: &[Value] = &[];
    let mut surplus = pictures::surplus(request)?;
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in &request.messages {
        let (role, content) = match message {
            Message::User(parts) => ("user", blocks(parts, &mut surplus)?),
            Message::ToolResult { id, parts, is_error } => {
                let mut result =
                    json!({"type": "tool_result", "tool_use_id": plain(id), "is_error": is_error});
                let toolset =
                    last_reply.iter().find(|it| it["id"] == *id).and_then(|it| it["toolset_name"].as_str());
                let mut content = blocks(parts, &mut surplus)?;
                content
                    .retain(|it| it["type"] != "browser_state" || (toolset == Some("browser") && !is_error));
                toolset.iter().for_each(|&name| result["toolset_name"] = name.into());
                match content {
                    content if content.is_empty() && *is_error => result["content"] = "It failed.".into(),
                    content => result["content"] = content.into(),
                }
                ("user", vec![result])
            }
            Message::Assistant { text, calls, echo } => {
                last_reply = echo.blocks_for(Api::Anthropic, model, text, calls).unwrap_or_default();
                ("assistant", reply(last_reply, text, calls, params))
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

/// `original` has the reply's own blocks, without the calls' input, if they are to go back.
fn reply(original: &[Value], text: &str, calls: &[ToolCall], params: &RequestParams) -> Vec<Value> {
    let mut uses = calls.iter().map(|call| json!({"type": "tool_use", "id": plain(&call.id), "name": call.name, "input": call.arguments_to_replay()}));
    if original.is_empty() {
        return text_block(text).into_iter().chain(uses).collect();
    }
    let block = |block: &Value| match block["type"].as_str() {
        Some("text") => text_block(block["text"].as_str()?),
        Some("tool_use") => {
            let mut call = uses.next()?;
            block["toolset_name"].as_str().iter().for_each(|&name| call["toolset_name"] = name.into());
            Some(call)
        }
        _ => (is_thinking(block) && params.asks_for_thinking).then(|| block.clone()),
    };
    original.iter().filter_map(block).collect()
}

fn blocks(parts: &[Part], surplus: &mut usize) -> Result<Vec<Value>> {
    let mut blocks = Vec::new();
    for part in parts {
        match part {
            Part::Text(text) => blocks.extend(text_block(text)),
            Part::Tabs { tabs, opened } => blocks.push(tools::browser_state(tabs, opened)),
            Part::Consent => {}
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
