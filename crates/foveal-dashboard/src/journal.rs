//! A bounded log of the latest encoded events. All readers share it, and each holds only its position.

use std::collections::VecDeque;

use axum::body::Bytes;
use serde_json::Value;

use foveal_web::sse;

const MOST_EVENTS: usize = 2048;
const MOST_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Journal {
    last_id: u64,
    frames: VecDeque<Bytes>,
    bytes: usize,
}

impl Journal {
    pub fn add(&mut self, name: &str, data: &Value) {
        self.last_id += 1;
        let frame = self.frame(name, data);
        self.bytes += frame.len();
        self.frames.push_back(frame);
        while self.frames.len() > MOST_EVENTS || (self.bytes > MOST_BYTES && self.frames.len() > 1) {
            self.bytes -= self.frames.pop_front().map_or(0, |it| it.len());
        }
    }

    /// Encodes an event under the latest id, without adding it.
    pub fn frame(&self, name: &str, data: &Value) -> Bytes {
        sse::frame(Some(&self.last_id.to_string()), name, data)
    }

    pub fn last_id(&self) -> u64 {
        self.last_id
    }

    /// Returns the event that follows `id`, if it is still kept.
    pub fn after(&self, id: u64) -> Option<Bytes> {
        let behind = usize::try_from(self.last_id.checked_sub(id)?).ok()?;
        self.frames.get(self.frames.len().checked_sub(behind)?).cloned()
    }

    pub fn forget(&mut self) {
        *self = Self { last_id: self.last_id, ..Self::default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_latest_events_within_its_bounds() {
        let mut journal = Journal::default();
        for text in [String::new(), "x".repeat(10_000)] {
            (0..3000).for_each(|_| journal.add("turn", &text.as_str().into()));
            assert!(journal.frames.len() <= MOST_EVENTS);
            assert!(journal.frames.iter().map(Bytes::len).sum::<usize>() <= MOST_BYTES);
        }
        assert!(journal.after(5990).is_some_and(|it| it.starts_with(b"id: 5991\n")));
        assert_eq!([1, 6000, 6001].map(|id| journal.after(id)), [None, None, None]);
    }
}
