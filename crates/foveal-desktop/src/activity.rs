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
pub type LogPosition = u64;

#[derive(Default)]
struct EventLog {
    events: VecDeque<(Instant, ActivityEvent)>,
    end: LogPosition,
}

#[derive(Default)]
pub struct Activity {
    log: Mutex<EventLog>,
    notify: Notify,
}

impl Activity {
    /// Appends an event. It is cheap, and may be called from any thread.
    pub fn note(&self, event: ActivityEvent) {
        let mut log = lock(&self.log);
        if log.events.len() == EVENTS_KEPT {
            log.events.pop_front();
        }
        log.events.push_back((Instant::now(), event));
        log.end += 1;
        self.notify.notify_waiters();
    }

    pub fn position(&self) -> LogPosition {
        lock(&self.log).end
    }

    /// Visits the events from that position on, and advances it. Returns false if some were already dropped.
    pub fn catch_up(
        &self,
        position: &mut LogPosition,
        mut visit: impl FnMut(Instant, &ActivityEvent),
    ) -> bool {
        let log = lock(&self.log);
        let (missed, kept) = ((log.end - *position) as usize, log.events.len());
        log.events.range(kept.saturating_sub(missed)..).for_each(|(when, event)| visit(*when, event));
        *position = log.end;
        missed <= kept
    }

    /// Returns at the first event after that position, or after `longest`.
    pub async fn await_event(&self, position: LogPosition, longest: Duration) {
        let notify = self.notify.notified();
        if self.position() == position {
            let _ = tokio::time::timeout(longest, notify).await;
        }
    }
}
