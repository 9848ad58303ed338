//! Builds the body of a generateContent call from a request.

use foveal_core::error::Result;
use serde_json::{Value, json};

use crate::api::Api;
use crate::conversation::{Image, Message, Part, ProviderData, Request, Tool, ToolCall};
use crate::params::RequestParams;

/// What Gemini takes in place of a signature, for a call that another model made.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub(crate) fn body(request: &Request, model: &str, params: &RequestParams) -> Result<Value> {
    let mut config = json!({"maxOutputTokens": params.reply_tokens});
    if let Some(temperature) = params.temperature {
        config["temperature"] = temperature.into();
    }
    if let Some(schema) = request.schema.as_ref().filter(|_| params.asks_for_schema) {
        (config["responseMimeType"], config["responseJsonSchema"]) =
            ("application/json".into(), schema.clone());
    }
    if params.asks_for_thinking {
        config["thinkingConfig"] = json!({"includeThoughts": true});
    }
    let mut body = json!({"generationConfig": config});
    if !request.system.is_empty() {
        body["systemInstruction"] = json!({"parts": [{"text": request.system}]});
    }
    let environment =
        request.screen.map(|it| if it.is_a_page { "ENVIRONMENT_BROWSER" } else { "ENVIRONMENT_DESKTOP" });
    let mut tools = Vec::from_iter(environment.map(|it| json!({"computerUse": {"environment": it}})));
    if !request.tools.is_empty() {
        let tool = |it: &Tool| json!({"name": it.name, "description": it.description, "parametersJsonSchema": it.parameters});
        tools.push(json!({"functionDeclarations": Vec::from_iter(request.tools.iter().map(tool))}));
    }
    if !tools.is_empty() {
        body["tools"] = tools.into();
    }
    body["contents"] = contents(request, model)?.into();
    Ok(body)
}

fn contents(request: &Request, model: &str) -> Result<Vec<Value>> {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    let (mut last_calls, mut last_reply): (&[ToolCall], &[Value]) = (&[], &[]);
    for message in &request.messages {
        let (role, parts) = match message {
            Message::User(parts) => ("user", parts.iter().filter_map(part).collect::<Result<_>>()?),
            Message::Assistant { text, calls, echo } => {
                (last_calls, last_reply) =
                    (calls, echo.blocks_for(Api::Gemini, model, text, calls).unwrap_or_default());
                (
                    "model",
                    if last_reply.is_empty() {
                        rebuilt(text, calls, Some(echo).filter(|it| it.model == model))
                    } else {
                        last_reply.into()
                    },
                )
            }
            Message::ToolResult { id, parts, is_error } => {
                let name = last_calls.iter().find(|it| it.id == *id).map_or("", |it| &it.name);
                let mut result = json!({"name": name, "response": response(parts, *is_error)});
                if last_reply.iter().any(|it| it["functionCall"]["id"] == *id) {
                    result["id"] = id.as_str().into();
                }
                let mut pictures = message.images().map(inline).collect::<Result<Vec<_>>>()?;
                // Not every model takes a picture inside a function's response, but those with the computer tool do.
                if request.screen.is_some() && !pictures.is_empty() {
                    result["parts"] = std::mem::take(&mut pictures).into();
                }
                ("user", [vec![json!({"functionResponse": result})], pictures].concat())
            }
        };
        match turns.last_mut() {
            _ if parts.is_empty() => {}
            Some((last, earlier)) if *last == role => earlier.extend(parts),
            _ => turns.push((role, parts)),
        }
    }
    let turn = |(role, mut parts): (&str, Vec<Value>)| {
        parts.sort_by_key(|it| it.get("functionResponse").is_none());
        json!({"role": role, "parts": parts})
    };
    Ok(turns.into_iter().map(turn).collect())
}

fn response(parts: &[Part], is_error: bool) -> Value {
    let mut response = json!({(if is_error { "error" } else { "output" }): Part::text_in(parts)});
    for part in parts {
        match part {
            Part::Tabs { tabs, .. } => {
                tabs.iter().filter(|it| it.active).for_each(|it| response["url"] = it.url.as_str().into())
            }
            Part::Consent => response["safety_acknowledgement"] = "true".into(),
            Part::Text(_) | Part::Image(_) => {}
        }
    }
    response
}

/// A conversation that began on Chat Completions has its signatures in the calls' extra content.
fn rebuilt(text: &str, calls: &[ToolCall], echo: Option<&ProviderData>) -> Vec<Value> {
    let call = |(at, call): (usize, &ToolCall)| {
        let mut part = json!({"functionCall": {"name": call.name, "args": call.arguments_to_replay()}});
        let signature =
            echo.and_then(|it| it.extra_content.get(&call.id)?["google"]["thought_signature"].as_str());
        signature
            .or((at == 0).then_some(NO_SIGNATURE))
            .iter()
            .for_each(|&it| part["thoughtSignature"] = it.into());
        part
    };
    (!text.is_empty())
        .then(|| json!({"text": text}))
        .into_iter()
        .chain(calls.iter().enumerate().map(call))
        .collect()
}

fn part(part: &Part) -> Option<Result<Value>> {
    match part {
        Part::Text(text) if !text.is_empty() => Some(Ok(json!({"text": text}))),
        Part::Image(image) => Some(inline(image)),
        _ => None,
    }
}

fn inline(image: &Image) -> Result<Value> {
    Ok(json!({"inlineData": {"mimeType": image.media_type()?, "data": image.base64()}}))
}
