//! Blocking calls made from the daemon's one thread, which a hung application must not hold up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use foveal_core::lock;
use tokio::time::timeout;

use crate::threads;

/// Repeats one blocking query, but never while the previous call is still running.
pub struct Poller<T>(Arc<(AtomicBool, Mutex<Option<T>>)>);

impl<T> Default for Poller<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

/// Marks the call as finished when it is dropped, even if its thread never starts.
struct PollGuard<T>(Arc<(AtomicBool, Mutex<Option<T>>)>);

impl<T> Drop for PollGuard<T> {
    fn drop(&mut self) {
        self.0.0.store(false, Ordering::Release);
    }
}

impl<T: Clone + Send + 'static> Poller<T> {
    /// `None` if no answer came in time. One that comes later is kept for `latest`.
    pub async fn ask(&self, limit: Duration, question: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        if self.0.0.swap(true, Ordering::AcqRel) {
            return None;
        }
        let guard = PollGuard(self.0.clone());
        let asking = threads::run(move || {
            let (guard, answer) = (guard, question());
            *lock(&guard.0.1) = Some(answer.clone());
            answer
        });
        timeout(limit, asking).await.ok()?.ok()
    }

    pub fn latest(&self) -> Option<T> {
        lock(&self.0.1).clone()
    }
}
