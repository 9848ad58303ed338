//! A bounded log of the latest encoded events. All readers share it, and each holds only its position.

use std::collections::VecDeque;

use axum::body::Bytes;
use foveal_web::sse;
use serde_json::Value;

const MOST_EVENTS: usize = 2048;
const MOST_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct EventLog {
    last_id: u64,
    events: VecDeque<Bytes>,
    bytes: usize,
}

impl EventLog {
    pub fn add(&mut self, name: &str, data: &Value) {
        self.last_id += 1;
        let event = self.encode(name, data);
        self.bytes += event.len();
        self.events.push_back(event);
        while self.events.len() > MOST_EVENTS || (self.bytes > MOST_BYTES && self.events.len() > 1) {
            self.bytes -= self.events.pop_front().map_or(0, |it| it.len());
        }
    }

    /// Encodes an event under the latest id, without adding it.
    pub fn encode(&self, name: &str, data: &Value) -> Bytes {
        sse::encode(Some(&self.last_id.to_string()), name, data)
    }

    pub fn last_id(&self) -> u64 {
        self.last_id
    }

    /// Returns the event that follows `id`, if it is still kept.
    pub fn after(&self, id: u64) -> Option<Bytes> {
        let behind = usize::try_from(self.last_id.checked_sub(id)?).ok()?;
        self.events.get(self.events.len().checked_sub(behind)?).cloned()
    }

    pub fn clear(&mut self) {
        *self = Self { last_id: self.last_id, ..Self::default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_latest_events_within_its_bounds() {
        let mut log = EventLog::default();
        for text in [String::new(), "x".repeat(10_000)] {
            (0..3000).for_each(|_| log.add("turn", &text.as_str().into()));
            assert!(log.events.len() <= MOST_EVENTS);
            assert!(log.events.iter().map(Bytes::len).sum::<usize>() <= MOST_BYTES);
        }
        assert!(log.after(5990).is_some_and(|it| it.starts_with(b"id: 5991\n")));
        assert_eq!([1, 6000, 6001].map(|id| log.after(id)), [None, None, None]);
    }
}
