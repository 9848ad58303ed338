//! What has stirred on the desktop lately. Caches are dropped by it, and actions settle by it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use foveal_core::geometry::Rect;
use foveal_core::lock;
use tokio::sync::Notify;

use crate::screen::Handle;

const STIRS_KEPT: usize = 8192;

#[derive(Debug, Clone, PartialEq)]
pub enum Stir {
    /// A window came, went, moved, was restacked, renamed or given the keyboard.
    Windows,
    /// This part of the screen was painted by this window, even if another one covers it.
    Painted(Handle, Rect),
    /// An application said that something about an element changed.
    Element { application: Arc<str>, element: Arc<str>, tidings: Tidings },
}

/// What an event tells of an element that its application's tree may leave out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tidings {
    Nothing,
    /// It was shown or focused.
    CameUp,
    /// It is a window, and was opened or activated.
    Window,
}

/// A place in the record: the number of stirs before it.
pub type Mark = u64;

#[derive(Default)]
struct Record {
    stirs: VecDeque<(Instant, Stir)>,
    end: Mark,
}

#[derive(Default)]
pub struct Activity {
    record: Mutex<Record>,
    stirred: Notify,
}

impl Activity {
    /// Cheap, and may be called from any thread.
    pub fn note(&self, stir: Stir) {
        let mut record = lock(&self.record);
        if record.stirs.len() == STIRS_KEPT {
            record.stirs.pop_front();
        }
        record.stirs.push_back((Instant::now(), stir));
        record.end += 1;
        self.stirred.notify_waiters();
    }

    pub fn mark(&self) -> Mark {
        lock(&self.record).end
    }

    /// Visits the stirs from the mark on, and moves the mark past them. False if some are no longer kept.
    pub fn catch_up(&self, mark: &mut Mark, mut visit: impl FnMut(Instant, &Stir)) -> bool {
        let record = lock(&self.record);
        let (missed, kept) = ((record.end - *mark) as usize, record.stirs.len());
        record.stirs.range(kept.saturating_sub(missed)..).for_each(|(when, stir)| visit(*when, stir));
        *mark = record.end;
        missed <= kept
    }

    /// Returns at the first stir after the mark, or after `longest`.
    pub async fn await_stir(&self, mark: Mark, longest: Duration) {
        let stirred = self.stirred.notified();
        if self.mark() == mark {
            let _ = tokio::time::timeout(longest, stirred).await;
        }
    }
}
