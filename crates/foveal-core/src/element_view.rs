//! The form of an element in replies and errors. `listing` makes these from a scene.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::element::Role;
use crate::short_ids::ShortId;

/// An element in a reply: its id `i`, role `r`, subrole `sr`, text `t`, value `v`, label `d`, bounds `b`, whether it
/// is focused `f`, enabled `e`, selected `s` or expanded `x`, its children `c` and its actions `a`.
#[serde_with::skip_serializing_none]
#[serde_with::apply(String => #[serde(skip_serializing_if = "String::is_empty")])]
#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")])]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ElementView {
    pub i: ShortId,
    pub r: Role,
    pub sr: String,
    pub t: String,
    pub v: Option<String>,
    pub d: String,
    /// The placeholder, where there is a label too.
    pub p: String,
    /// What a spreadsheet's cell computes its value by.
    pub formula: String,
    pub b: [i64; 4],
    pub f: Option<bool>,
    pub e: Option<bool>,
    pub s: Option<bool>,
    pub x: Option<bool>,
    /// It is half ticked, and so has no `s`.
    pub mixed: Option<bool>,
    pub readonly: Option<bool>,
    pub required: Option<bool>,
    /// The page has marked its value as wrong.
    pub invalid: Option<bool>,
    /// Its text is struck out.
    pub struck: Option<bool>,
    /// It was read from pixels.
    pub ocr: Option<bool>,
    /// It is behind a wall, such as a modal dialog.
    pub behind: Option<bool>,
    pub c: Vec<ShortId>,
    pub a: Vec<String>,
}
