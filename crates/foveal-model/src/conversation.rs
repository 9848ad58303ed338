//! A request to a model, independent of any server's format.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use foveal_core::error::{Error, Result};
use foveal_core::geometry::Size;
use foveal_core::image_format::ImageFormat;
use foveal_core::surface::TabInfo;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::api::Api;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Request {
    pub system: String,
    pub messages: Vec<Message>,
    /// A JSON schema for the reply. Not every server keeps to it, so the reply must still be checked.
    pub schema: Option<Value>,
    /// A grammar in llama.cpp's GBNF for a short reply, of which the likeliest is wanted. See [`crate::Model::takes_grammars`].
    pub grammar: Option<String>,
    pub tools: Vec<Tool>,
    /// Gives the model its vendor's own tool for this screen. See [`Api::is_a_vendors`].
    pub screen: Option<Screen>,
    /// The next request will begin with all of this one, so it is worth a place in the server's cache.
    pub is_a_prefix: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Screen {
    pub is_a_page: bool,
    /// The size of its pictures.
    pub size: Size,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    User(Vec<Part>),
    Assistant { text: String, calls: Vec<ToolCall>, echo: ProviderData },
    ToolResult { id: String, parts: Vec<Part>, is_error: bool },
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User(vec![Part::Text(text.into())])
    }

    pub fn assistant(text: impl Into<String>) -> Self {
        Self::Assistant { text: text.into(), calls: Vec::new(), echo: ProviderData::default() }
    }

    pub fn parts(&self) -> &[Part] {
        match self {
            Self::User(parts) | Self::ToolResult { parts, .. } => parts,
            Self::Assistant { .. } => &[],
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Part] {
        match self {
            Self::User(parts) | Self::ToolResult { parts, .. } => parts,
            Self::Assistant { .. } => &mut [],
        }
    }

    pub fn images(&self) -> impl Iterator<Item = &Image> {
        self.parts().iter().filter_map(|part| match part {
            Part::Image(image) => Some(image),
            _ => None,
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Text(String),
    Image(Image),
    /// In the result of a vendor's tool: the browser's tabs, and the ids of those that are new.
    Tabs {
        tabs: Vec<TabInfo>,
        opened: Vec<u64>,
    },
    /// In the result of a vendor's tool: the user has accepted the call's safety check.
    Consent,
}

impl Part {
    /// Returns the texts among the parts, as paragraphs.
    pub fn text_in(parts: &[Self]) -> String {
        let texts = parts
            .iter()
            .filter_map(|part| if let Self::Text(text) = part { Some(text.as_str()) } else { None });
        texts.collect::<Vec<_>>().join("\n\n")
    }
}

/// A PNG or JPEG file.
#[derive(Clone, PartialEq)]
pub struct Image {
    pub bytes: Arc<[u8]>,
}

impl Image {
    pub fn new(bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { bytes: bytes.into() }
    }

    /// Returns the media type, or an error unless it is one of the two that every server takes.
    pub fn media_type(&self) -> Result<&'static str> {
        ImageFormat::of(&self.bytes).map(ImageFormat::media_type).ok_or_else(|| {
            Error::bad_input("a picture for the model is neither PNG nor JPEG", "convert it to PNG")
        })
    }

    pub(crate) fn data_url(&self) -> Result<String> {
        Ok(format!("data:{};base64,{}", self.media_type()?, self.base64()))
    }

    pub(crate) fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({} bytes)", self.bytes.len())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON schema for its arguments.
    pub parameters: Value,
}

impl Tool {
    pub fn new(name: &str, description: &str, properties: Value, required: &[&str]) -> Self {
        let mut parameters = json!({"type": "object", "properties": properties});
        if !required.is_empty() {
            parameters["required"] = required.into();
        }
        Self { name: name.into(), description: description.into(), parameters }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON as the model wrote it, so it may be broken.
    pub arguments: String,
}

impl ToolCall {
    /// Servers refuse a history with broken arguments in it, so those are sent back as none.
    pub(crate) fn arguments_to_replay(&self) -> Value {
        serde_json::from_str(&self.arguments).ok().filter(Value::is_object).unwrap_or_else(|| json!({}))
    }
}

/// Opaque data that a server wants back, unchanged, with the turn that it came in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProviderData {
    /// The model that sent the data. Another would refuse it, and a conversation can change its model.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) model: String,
    /// OpenRouter's blocks of reasoning.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) reasoning_details: Vec<Value>,
    /// Gemini's extra content, by the id of the call.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) extra_content: BTreeMap<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) original: Option<Original>,
}

/// A reply as a vendor's API gave it, with its thinking, signatures and the like.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Original {
    pub api: Api,
    /// Of the text and the calls that were read from it.
    pub digest: String,
    pub blocks: Vec<Value>,
}

pub(crate) fn digest(text: &str, calls: &[ToolCall]) -> String {
    BASE64_STANDARD.encode(Sha256::digest(json!([text, calls]).to_string()))
}

impl ProviderData {
    /// Returns the reply's own blocks, unless they are another model's, or its text or calls have been edited since.
    pub(crate) fn blocks_for(
        &self,
        api: Api,
        model: &str,
        text: &str,
        calls: &[ToolCall],
    ) -> Option<&[Value]> {
        let original = self.original.as_ref().filter(|it| self.model == model && it.api == api)?;
        (original.digest == digest(text, calls)).then_some(&original.blocks)
    }
}
