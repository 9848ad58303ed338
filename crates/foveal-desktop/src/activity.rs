//! A log of recent events on the desktop. It invalidates caches, and tells when an action has settled.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use foveal_core::geometry::Rect;
use foveal_core::lock;
use tokio::sync::Notify;

use crate::screen::Handle;

const EVENTS_KEPT: usize = 8192;

#[derive(Debug, Clone, PartialEq)]
pub enum ActivityEvent {
    /// A window came, went, moved, was restacked, renamed or given the keyboard.
    Windows,
    /// This part of the screen was painted by this window, even if another one covers it.
    Painted(Handle, Rect),
    /// An application said that something about an element changed.
    Element { application: Arc<str>, element: Arc<str>, detail: EventDetail },
}

/// What an event reveals about an element that its application's tree may omit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventDetail {
    Nothing,
    /// It was shown or focused.
    Shown,
    /// It is a window, and was opened or activated.
    Window,
}

/// A position in the log: the number of events before it.
pub type Mark = u64;

#[derive(Default)]
struct Record {
    events: VecDeque<(Instant, ActivityEvent)>,
    end: Mark,
}

#[derive(Default)]
pub struct Activity {
    record: Mutex<Record>,
    notify: Notify,
}

impl Activity {
    /// Appends an event. It is cheap, and may be called from any thread.
    pub fn note(&self, event: ActivityEvent) {
        let mut record = lock(&self.record);
        if record.events.len() == EVENTS_KEPT {
            record.events.pop_front();
        }
        record.events.push_back((Instant::now(), event));
        record.end += 1;
        self.notify.notify_waiters();
    }

    pub fn mark(&self) -> Mark {
        lock(&self.record).end
    }

    /// Visits the events from the mark on, and advances the mark. Returns false if some were already dropped.
    pub fn catch_up(&self, mark: &mut Mark, mut visit: impl FnMut(Instant, &ActivityEvent)) -> bool {
        let record = lock(&self.record);
        let (missed, kept) = ((record.end - *mark) as usize, record.events.len());
        record.events.range(kept.saturating_sub(missed)..).for_each(|(when, event)| visit(*when, event));
        *mark = record.end;
        missed <= kept
    }

    /// Returns at the first event after the mark, or after `longest`.
    pub async fn await_event(&self, mark: Mark, longest: Duration) {
        let notify = self.notify.notified();
        if self.mark() == mark {
            let _ = tokio::time::timeout(longest, notify).await;
        }
    }
}
