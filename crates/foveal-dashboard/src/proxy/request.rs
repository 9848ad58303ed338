//! Parses a chat request. Its values stay slices of the body, so that one can be replaced in place.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::value::RawValue;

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
    /// Where the newest picture's URL is in the body, with its quotes.
    pub picture: Option<Range<usize>>,
}

impl ChatRequest {
    pub fn read(body: &[u8]) -> Option<Self> {
        let top: Fields = serde_json::from_slice(body.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(body)).ok()?;
        let user = top.get("user").filter(|it| it.get() != "null").map(|it| text(it));
        let model = string(&top, "model").unwrap_or_default();
        let mut chat = Self { model, user: user.filter(|it| !it.is_empty()), ..Self::default() };
        for message in items(top.get("messages")?)?.into_iter().filter_map(fields) {
            let (words, picture) = message.get("content").map(|it| content(it)).unwrap_or_default();
            chat.text_length += words.len();
            match string(&message, "role").as_deref() {
                Some("system" | "developer") => add(&mut chat.instructions, &words),
                Some("assistant") => {
                    (chat.story, chat.prompt, chat.has_history) = (words, String::new(), true)
                }
                _ => {
                    add(&mut chat.prompt, &words);
                    chat.picture = picture.map(|url| span(url, body)).or(chat.picture);
                }
            }
        }
        Some(chat)
    }
}

/// Returns a message's text, and the URL of its last picture.
fn content(content: &RawValue) -> (String, Option<&RawValue>) {
    if is_string(content) {
        return (text(content), None);
    }
    let (mut words, mut picture) = (String::new(), None);
    for part in items(content).unwrap_or_else(|| vec![content]).into_iter().filter_map(fields) {
        add(&mut words, &string(&part, "text").unwrap_or_default());
        let url = part.get("image_url").and_then(|&it| match is_string(it) {
            true => Some(it),
            false => fields(it)?.get("url").copied().filter(|url| is_string(url)),
        });
        picture = url.or(picture);
    }
    (words, picture)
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
