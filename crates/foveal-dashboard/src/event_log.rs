//! A bounded log of the latest encoded events. All readers share it, and each holds only its position.

use std::collections::VecDeque;

use foveal_web::sse::{self, Event};
use serde_json::Value;

const MOST_EVENTS: usize = 2048;
const MOST_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct EventLog {
    last_id: u64,
    /// Each event with the length of its data.
    events: VecDeque<(Event, usize)>,
    bytes: usize,
}

impl EventLog {
    pub fn add(&mut self, name: &str, data: &Value) {
        self.last_id += 1;
        let data = data.to_string();
        self.bytes += data.len();
        self.events.push_back((self.with_last_id(name, &data), data.len()));
        while self.events.len() > MOST_EVENTS || (self.bytes > MOST_BYTES && self.events.len() > 1) {
            self.bytes -= self.events.pop_front().map_or(0, |it| it.1);
        }
    }

    /// Returns an event under the latest id, without adding it.
    pub fn with_last_id(&self, name: &str, data: &str) -> Event {
        sse::event(Some(self.last_id.to_string()), name, data)
    }

    pub fn last_id(&self) -> u64 {
        self.last_id
    }

    /// Returns the event that follows `id`, if it is still kept.
    pub fn after(&self, id: u64) -> Option<Event> {
        let behind = usize::try_from(self.last_id.checked_sub(id)?).ok()?;
        self.events.get(self.events.len().checked_sub(behind)?).map(|it| it.0.clone())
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
            assert!(log.events.iter().map(|it| it.1).sum::<usize>() <= MOST_BYTES);
        }
        assert!(log.after(5990).is_some_and(|it| format!("{it:?}").contains(r#""id: 5991\n"#)));
        assert_eq!([1, 6000, 6001].map(|id| log.after(id).is_none()), [true; 3]);
    }
}
