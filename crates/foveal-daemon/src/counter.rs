//! Ids that are never given out twice, because the next free one is kept on disk.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use foveal_core::error::Result;
use foveal_core::lock;
use foveal_core::short_ids::ShortIds;
use foveal_core::surface::IdSource;
use foveal_os::write_whole;
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    next: u64,
}

/// The file reserves ids beyond the next one, so that it is seldom written, and a crash only skips some ids.
pub struct Counter {
    path: PathBuf,
    reserve: u64,
    /// The next id, and the one that the file names.
    state: Mutex<(u64, u64)>,
}

impl Counter {
    pub fn load(path: PathBuf, reserve: u64) -> Self {
        let saved = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Saved>(&bytes).ok());
        let next = saved.map_or(1, |saved| saved.next);
        Self { path, reserve, state: Mutex::new((next, next)) }
    }

    fn save(&self, next: u64) -> Result<()> {
        write_whole(
            &self.path,
            &serde_json::to_vec(&Saved { version: FORMAT_VERSION, next }).unwrap_or_default(),
        )
    }

    /// Gives back the ids that were set aside and not used.
    pub fn release_unused(&self) {
        let (next, saved) = &mut *lock(&self.state);
        if next != saved && self.save(*next).is_ok() {
            *saved = *next;
        }
    }
}

impl IdSource for Counter {
    fn take(&self, count: u64) -> Result<u64> {
        let (next, saved) = &mut *lock(&self.state);
        if *next + count > *saved {
            self.save(*next + count + self.reserve)?;
            *saved = *next + count + self.reserve;
        }
        Ok(std::mem::replace(next, *next + count))
    }

    fn has_issued(&self, id: u64) -> bool {
        (1..lock(&self.state).0).contains(&id)
    }
}

/// The ids of a back end's elements. No client sees them, so only their short ids are counted on disk.
pub struct ElementIds {
    next: AtomicU64,
    short_ids: ShortIds,
}

impl ElementIds {
    pub fn shown_as(counter: Arc<Counter>) -> Self {
        Self { next: AtomicU64::new(1), short_ids: ShortIds::new(counter) }
    }
}

impl IdSource for ElementIds {
    fn take(&self, count: u64) -> Result<u64> {
        Ok(self.next.fetch_add(count, Ordering::Relaxed))
    }

    fn has_issued(&self, id: u64) -> bool {
        (1..self.next.load(Ordering::Relaxed)).contains(&id)
    }

    fn short_ids(&self) -> ShortIds {
        self.short_ids.clone()
    }
}
