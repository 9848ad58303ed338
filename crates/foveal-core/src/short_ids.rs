//! The ids that clients see. An element gets one only when it is first shown, so they stay short.

use std::collections::HashMap;
use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;
use std::sync::{Arc, Mutex};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::element::ElementId;
use crate::lock;
use crate::surface::IdSource;

/// An id is forgotten, and so is stale, once between one and two times this many others have been shown since.
const GENERATION_SIZE: usize = 60_000;

/// Names an element for as long as it exists. A session never gives one out twice.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct ShortId(pub u64);

impl fmt::Display for ShortId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for ShortId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

/// A session's table of short ids. The default one has no table, and shows each element's own id.
#[derive(Clone, Default)]
pub struct ShortIds(Option<Arc<Table>>);

struct Table {
    source: Arc<dyn IdSource>,
    /// The ids that were shown lately, and those before them.
    generations: Mutex<[HashMap<ElementId, ShortId>; 2]>,
}

impl ShortIds {
    pub fn new(source: Arc<dyn IdSource>) -> Self {
        Self(Some(Arc::new(Table { source, generations: Mutex::default() })))
    }

    /// Returns the element's short id, giving it one if it has none. If the session cannot record a new id, this
    /// returns 0, which names no element.
    pub fn of(&self, element: ElementId) -> ShortId {
        let Some(table) = &self.0 else { return ShortId(element.0) };
        let [recent, older] = &mut *lock(&table.generations);
        if let Some(&id) = recent.get(&element) {
            return id;
        }
        let Some(id) = older.remove(&element).or_else(|| table.source.take(1).ok().map(ShortId)) else {
            return ShortId(0);
        };
        if recent.len() == GENERATION_SIZE {
            *older = std::mem::take(recent);
        }
        recent.insert(element, id);
        id
    }

    pub fn is_shown(&self, element: ElementId) -> bool {
        self.0
            .as_ref()
            .is_some_and(|table| lock(&table.generations).iter().any(|it| it.contains_key(&element)))
    }

    /// Makes the element's id stale. It gets a new one when it is next shown.
    pub fn retire(&self, element: ElementId) {
        self.0
            .iter()
            .for_each(|table| lock(&table.generations).iter_mut().for_each(|it| _ = it.remove(&element)));
    }

    /// Returns the element that was shown with this id.
    pub fn element(&self, id: ShortId) -> Option<ElementId> {
        let Some(table) = &self.0 else { return Some(ElementId(id.0)) };
        lock(&table.generations)
            .iter()
            .flatten()
            .find(|(_, short)| **short == id)
            .map(|(element, _)| *element)
    }

    /// Whether the id was ever given out, which tells a stale id from an invented one.
    pub fn has_issued(&self, id: ShortId) -> bool {
        self.0.as_ref().is_none_or(|table| table.source.has_issued(id.0))
    }
}

/// The table is no part of what an element or a document is.
impl PartialEq for ShortIds {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for ShortIds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ShortIds")
    }
}
