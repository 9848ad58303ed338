//! Holds a server's requests back, so that a test knows what is under way at once without a clock.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

const LONGEST_WAIT: Duration = Duration::from_secs(90);

/// How many requests have come, and how many must come before the gate opens.
#[derive(Clone)]
pub struct Gate(Arc<(Mutex<(usize, usize)>, Condvar)>);

impl Gate {
    pub fn opening_for(count: usize) -> Self {
        Self(Arc::new((Mutex::new((0, count)), Condvar::new())))
    }

    pub fn shut() -> Self {
        Self::opening_for(usize::MAX)
    }

    pub fn open(&self) {
        self.0.0.lock().unwrap().1 = 0;
        self.0.1.notify_all();
    }

    pub fn arrivals(&self) -> usize {
        self.0.0.lock().unwrap().0
    }

    pub fn pass(&self) {
        let mut state = self.0.0.lock().unwrap();
        state.0 += 1;
        self.0.1.notify_all();
        let waited =
            self.0.1.wait_timeout_while(state, LONGEST_WAIT, |(come, needed)| come < needed).unwrap().1;
        assert!(!waited.timed_out(), "the gate never opened");
    }
}
