//! What the tests of several crates share: waiting on a condition, and the settings of property tests.

use std::fmt::Debug;
use std::time::{Duration, Instant};

use proptest::test_runner::{Config, RngSeed};

/// This is long enough for a slow, busy machine. Only a failing test waits it out.
const TIMEOUT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Settings that give a property test the same cases in every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Blocks until something that another process does has happened.
#[track_caller]
pub fn eventually(what: &str, is_so: impl Fn() -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    while !is_so() {
        assert!(Instant::now() < deadline, "it never became true that {what}");
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// Calls `read` until `holds` accepts its value, and returns that value. Other tasks run meanwhile.
pub async fn poll_until<T: Debug>(mut read: impl AsyncFnMut() -> T, holds: impl Fn(&T) -> bool) -> T {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        let value = read().await;
        if holds(&value) {
            return value;
        }
        assert!(Instant::now() < deadline, "it stayed at {value:#?}");
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// Calls `find` until it gives a value, and returns that value. `what` describes the wait if it fails.
pub async fn wait_for<T: Debug>(what: &str, mut find: impl AsyncFnMut() -> Option<T>) -> T {
    poll_until(async || find().await.ok_or(what), Result::is_ok).await.unwrap()
}
