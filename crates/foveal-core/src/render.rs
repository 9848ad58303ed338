//! Writes a reply in the format that its client asked for.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_saphyr::FlowSeq;

use crate::reply_text;
use crate::text::{inert, is_unsafe};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Short, and made for a model
    #[default]
    Text,
    /// Full objects, on one line
    Json,
    /// The same data as JSON
    Yaml,
}

/// Returns a whole document, with its final newline.
pub fn document(value: &impl Serialize, format: Format) -> String {
    match format {
        Format::Text => reply_text::document(&to_value(value)),
        Format::Json => inline(value, format) + "\n",
        Format::Yaml => yaml(&to_value(value)).unwrap_or_else(|| document(value, Format::Json)),
    }
}

/// Returns a value on one line.
pub fn inline(value: &impl Serialize, format: Format) -> String {
    match format {
        Format::Text => reply_text::inline(&to_value(value)),
        Format::Json => inert(&serde_json::to_string(value).unwrap_or_default()),
        // Only a collection can be asked to stay on one line, so the value is put in a list, which is then taken off.
        Format::Yaml => yaml(&FlowSeq([to_value(value)]))
            .and_then(|list| Some(list.trim_end().strip_prefix('[')?.strip_suffix(']')?.to_owned()))
            .unwrap_or_else(|| inline(value, Format::Json)),
    }
}

fn to_value(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// Returns nothing if the text holds a character that a terminal would act on, which the library does not escape.
/// The callers then write JSON, which is YAML too.
fn yaml(value: &impl Serialize) -> Option<String> {
    let mut options = serde_saphyr::SerializerOptions::default();
    // A quoted string stays on its line, so text from a screen cannot pass for a key.
    options.prefer_block_scalars = false;
    serde_saphyr::to_string_with_options(value, options)
        .ok()
        .filter(|text| !text.contains(|c| c != '\n' && is_unsafe(c)))
}
