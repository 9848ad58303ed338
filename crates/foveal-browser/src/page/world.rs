//! The isolated world of one document, and the session ids of its elements.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_core::surface::IdSource;

use super::rows::Row;
use crate::cdp::Context;

/// An element's id within one document, counted from 0.
pub type LocalId = u64;

#[derive(Debug)]
pub enum CallError {
    /// The document was replaced or removed before it answered.
    Replaced,
    StaleElement,
    Failed(Error),
}

impl From<CallError> for Error {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Replaced => Error::new(Code::Stale, "the page was replaced meanwhile"),
            CallError::StaleElement => Error::new(Code::Stale, "the element left the page meanwhile"),
            CallError::Failed(error) => error,
        }
    }
}

/// A range of consecutive local ids, and the session id of its first.
struct IdRange {
    local: LocalId,
    global: u64,
    length: u64,
}

pub struct World {
    pub context: Context,
    /// A number that is unique to this document.
    pub serial: u64,
    /// Whether the injected scripts have run in this world.
    pub has_script: AtomicBool,
    id_ranges: Mutex<Vec<IdRange>>,
    /// The frame id of each frame element.
    pub child_frames: Mutex<HashMap<LocalId, String>>,
    /// The number and the rows of its last read. The next sends only those that differ.
    pub last_rows: Mutex<(u64, Arc<Vec<Row>>)>,
}

impl World {
    pub fn new(context: Context) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(1);
        Self {
            context,
            serial: SERIALS.fetch_add(1, Ordering::Relaxed),
            has_script: AtomicBool::new(true),
            id_ranges: Mutex::default(),
            child_frames: Mutex::default(),
            last_rows: Mutex::default(),
        }
    }

    /// Allocates session ids for the local ids below `id_count` that have none yet.
    pub fn allocate_ids(&self, id_count: LocalId, ids: &dyn IdSource) -> Result<()> {
        let mut id_ranges = lock(&self.id_ranges);
        let local = id_ranges.last().map_or(0, |last| last.local + last.length);
        let Some(length) = id_count.checked_sub(local).filter(|&length| length > 0) else { return Ok(()) };
        let global = ids.take(length)?;
        match id_ranges.last_mut() {
            Some(last) if last.global + last.length == global => last.length += length,
            _ => id_ranges.push(IdRange { local, global, length }),
        }
        Ok(())
    }

    pub fn global(&self, local: LocalId) -> Option<ElementId> {
        let id_ranges = lock(&self.id_ranges);
        let range = id_ranges[..id_ranges.partition_point(|it| it.local <= local)].last()?;
        (local - range.local < range.length).then(|| ElementId(range.global + local - range.local))
    }

    pub fn local(&self, ElementId(global): ElementId) -> Option<LocalId> {
        let id_ranges = lock(&self.id_ranges);
        let range = id_ranges[..id_ranges.partition_point(|it| it.global <= global)].last()?;
        (global - range.global < range.length).then(|| range.local + global - range.global)
    }
}
