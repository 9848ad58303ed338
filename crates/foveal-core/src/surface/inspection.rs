//! What a page's developer wants to know of one element.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Inspection {
    pub tag: String,
    /// Why it is not shown.
    pub hidden: Option<String>,
    pub attributes: BTreeMap<String, String>,
    pub styles: BTreeMap<String, String>,
    /// Its border box in its own frame: x, y, width and height.
    pub r#box: [f64; 4],
    pub overflow: Overflow,
    /// It is missing if the element has no text, or if that lies on an image or a gradient.
    pub contrast: Option<Contrast>,
}

/// In CSS pixels.
#[serde_with::apply(bool => #[serde(default, skip_serializing_if = "std::ops::Not::not")])]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Overflow {
    /// How much wider its content is than it has room for.
    pub x: u32,
    /// How much taller its content is.
    pub y: u32,
    /// Some of its content, or of the element itself, is cut off where nobody can scroll to it.
    pub clipped: bool,
    /// It reaches past the left or right edge of the viewport.
    pub beyond_viewport: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Contrast {
    /// By WCAG 2, from 1 to 21.
    pub ratio: f64,
    /// The level that it meets for its size of text: `AAA`, `AA` or `none`.
    pub level: String,
    pub color: String,
    pub background: String,
}
