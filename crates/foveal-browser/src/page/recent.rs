//! What a page has only just said, and so need not be asked again.

use std::time::{Duration, Instant};

use crate::cdp::Connection;

/// A new answer would be about as old as this by the time that it came.
const LIFETIME: Duration = Duration::from_millis(1);

/// An answer that holds for a moment, and only until the next call to the browser, which could change it.
pub struct Recent<T> {
    answer: T,
    pub given_at: Instant,
    call_count: u64,
}

impl<T> Recent<T> {
    pub fn new(answer: T, connection: &Connection) -> Self {
        Self { answer, given_at: Instant::now(), call_count: connection.call_count() }
    }

    pub fn get(&self, connection: &Connection) -> Option<&T> {
        (self.call_count == connection.call_count() && self.given_at.elapsed() < LIFETIME)
            .then_some(&self.answer)
    }
}
