//! Parses a request in any of the APIs. Its values stay slices of the body, so that one can be replaced in place.

use std::collections::HashMap;
use std::ops::Range;

use foveal_model::Api;
use serde_json::value::RawValue;

const INSTRUCTION_KEYS: [&str; 4] = ["system", "instructions", "systemInstruction", "system_instruction"];
/// The keys under which a message or a part has text or further parts.
const CONTENT_KEYS: [&str; 6] =
    ["text", "content", "output", "parts", "functionResponse", "function_response"];
const DEEPEST: usize = 8;

type Fields<'a> = HashMap<String, &'a RawValue>;

#[derive(Default)]
pub struct ChatRequest {
    pub model: String,
    pub user: Option<String>,
    /// What the system and developer messages say.
    pub instructions: String,
    /// The model's last message.
    pub story: String,
    /// The messages to the model since then.
    pub prompt: String,
    pub has_history: bool,
    /// The length of all messages' text, in bytes.
    pub text_length: usize,
    /// The picture that gets the heat.
    pub picture: Option<PicturePlace>,
    /// For a vendor's API, the pictures of earlier turns, in order.
    pub earlier_pictures: Vec<PicturePlace>,
}

pub struct PicturePlace {
    /// The index of its message.
    pub message: usize,
    /// Where its URL or its base64 is in the body, with the quotes.
    pub span: Range<usize>,
}

/// The text and the pictures of a message, at any depth.
#[derive(Default)]
struct Content<'a> {
    words: String,
    pictures: Vec<&'a RawValue>,
    /// The ids of the calls for a part of the screen, in whose picture a point would be misplaced.
    zooms: Vec<String>,
}

impl ChatRequest {
    pub fn read(body: &[u8], api: Api) -> Option<Self> {
        let top: Fields = serde_json::from_slice(body.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(body)).ok()?;
        let user = top.get("user").filter(|it| it.get() != "null").map(|it| text(it));
        let model = string(&top, "model").unwrap_or_default();
        let has_history = string(&top, "previous_response_id").is_some();
        let mut chat = Self { model, has_history, user: user.filter(|it| !it.is_empty()), ..Self::default() };
        let mut content = Content::default();
        INSTRUCTION_KEYS.iter().filter_map(|key| top.get(*key)).for_each(|it| content.add(it, 0));
        chat.instructions = std::mem::take(&mut content.words);
        let list = ["messages", "input", "contents"].iter().find_map(|key| top.get(*key))?;
        let mut was_the_model = false;
        for (at, message) in
            items(list).or_else(|| api.is_a_vendors().then(|| vec![*list]))?.into_iter().enumerate()
        {
            content.add(message, 0);
            let (words, pictures) =
                (std::mem::take(&mut content.words), std::mem::take(&mut content.pictures));
            let keys = fields(message).unwrap_or_default();
            let is_its_item =
                string(&keys, "type").is_some_and(|it| it == "reasoning" || it.ends_with("_call"));
            let role = string(&keys, "role").unwrap_or_default();
            let is_the_model = is_its_item || role == "assistant" || role == "model";
            chat.text_length += words.len();
            if role == "system" || role == "developer" {
                add(&mut chat.instructions, &words);
            } else if is_the_model {
                if !(was_the_model && is_its_item) {
                    chat.story.clear();
                }
                add(&mut chat.story, &words);
                (chat.prompt, chat.has_history) = (String::new(), true);
                chat.earlier_pictures.extend(chat.picture.take_if(|_| api.is_a_vendors()));
            } else {
                add(&mut chat.prompt, &words);
                chat.picture = pictures
                    .last()
                    .map(|it| PicturePlace { message: at, span: span(it, body) })
                    .or(chat.picture);
            }
            was_the_model = is_the_model;
        }
        Some(chat)
    }
}

impl<'a> Content<'a> {
    fn add(&mut self, value: &'a RawValue, depth: usize) {
        if is_string(value) {
            return add(&mut self.words, &text(value));
        } else if depth > DEEPEST {
            return;
        } else if let Some(items) = items(value) {
            return items.into_iter().for_each(|it| self.add(it, depth + 1));
        }
        let keys = fields(value).unwrap_or_default();
        if string(&keys, "type").as_deref() == Some("tool_use") {
            let action = keys.get("input").and_then(|it| string(&fields(it)?, "action"));
            self.zooms.extend(
                string(&keys, "id").filter(|_| action.or(string(&keys, "name")).as_deref() == Some("zoom")),
            );
        } else if string(&keys, "tool_use_id").is_none_or(|id| !self.zooms.contains(&id)) {
            self.pictures.extend(picture_in(&keys));
            CONTENT_KEYS.iter().filter_map(|key| keys.get(*key)).for_each(|it| self.add(it, depth + 1));
        }
    }
}

fn picture_in<'a>(part: &Fields<'a>) -> Option<&'a RawValue> {
    let holder =
        *["image_url", "source", "inlineData", "inline_data"].iter().find_map(|key| part.get(*key))?;
    if is_string(holder) {
        return part.contains_key("image_url").then_some(holder);
    }
    let keys = fields(holder)?;
    let kind = ["media_type", "mimeType", "mime_type"].iter().find_map(|key| string(&keys, key));
    let is_a_picture = kind.is_none_or(|it| it.starts_with("image/"));
    ["url", "data"].iter().find_map(|key| keys.get(*key).copied()).filter(|it| is_a_picture && is_string(it))
}

fn add(all: &mut String, more: &str) {
    if !all.is_empty() && !more.is_empty() {
        all.push_str("\n\n");
    }
    all.push_str(more);
}

fn span(value: &RawValue, body: &[u8]) -> Range<usize> {
    let start = value.get().as_ptr().addr() - body.as_ptr().addr();
    start..start + value.get().len()
}

fn fields(value: &RawValue) -> Option<Fields<'_>> {
    serde_json::from_str(value.get()).ok()
}

fn items(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

fn is_string(value: &RawValue) -> bool {
    value.get().starts_with('"')
}

fn string(fields: &Fields, key: &str) -> Option<String> {
    fields.get(key).filter(|it| is_string(it)).map(|it| text(it))
}

/// Decodes a string. Any other value, or a string with a lone surrogate, is returned as it was written.
fn text(value: &RawValue) -> String {
    serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().trim_matches('"').into())
}
