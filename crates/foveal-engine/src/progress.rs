//! One command's deadline, with what a timeout needs to say: what it waited for, and whether it had acted.

use std::path::Path;
use std::pin::pin;
use std::sync::Mutex;
use std::task::Poll;
use std::time::Duration;

use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::lock;
use tokio::time::{Instant, sleep_until};

/// Retries and waits stop at the deadline. This much more is allowed for the reads that report on them.
const GRACE: Duration = Duration::from_millis(750);

pub struct CommandProgress {
    timeout: Duration,
    deadline: Mutex<Instant>,
    waiting_for: Mutex<String>,
    acted: Mutex<Acted>,
    is_on_a_desktop: Mutex<bool>,
}

impl CommandProgress {
    pub fn new(timeout: Duration) -> Self {
        Self {
            timeout,
            deadline: Mutex::new(Instant::now() + timeout),
            waiting_for: Mutex::default(),
            acted: Mutex::default(),
            is_on_a_desktop: Mutex::default(),
        }
    }

    pub fn left(&self) -> Duration {
        lock(&self.deadline).saturating_duration_since(Instant::now())
    }

    pub fn is_over(&self) -> bool {
        self.left().is_zero()
    }

    /// Completes "timed out waiting for …".
    pub fn wait_for(&self, what: impl Into<String>) {
        *lock(&self.waiting_for) = what.into();
    }

    /// Makes the hint of a timeout speak of an application instead of a page.
    pub fn use_desktop_hints(&self) {
        *lock(&self.is_on_a_desktop) = true;
    }

    pub fn acted(&self) -> Acted {
        *lock(&self.acted)
    }

    pub(crate) fn set_acted(&self, acted: Acted) {
        *lock(&self.acted) = acted;
    }

    pub fn timed_out(&self) -> Error {
        let message = format!(
            "timed out after {} s waiting for {}",
            self.timeout.as_secs_f64(),
            lock(&self.waiting_for)
        );
        let error = Error::new(Code::Timeout, message).acted(self.acted());
        match (*lock(&self.is_on_a_desktop), error.acted) {
            (false, _) => error,
            (true, Acted::No) => error.hint("the application is busy: try again with a longer --timeout"),
            (true, _) => {
                error.hint("it has had input, so do not repeat that: `wait` for the result, or `look`")
            }
        }
    }

    /// Gives the work up if it outlasts the deadline.
    pub async fn limit<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let end = || *lock(&self.deadline) + GRACE;
        let (mut work, mut timer) = (pin!(work), pin!(sleep_until(end())));
        std::future::poll_fn(|context| {
            if let Poll::Ready(outcome) = work.as_mut().poll(context) {
                return Poll::Ready(outcome);
            }
            // The work may have moved the deadline, through `with_deadline_paused`.
            if timer.deadline() != end() {
                timer.as_mut().reset(end());
            }
            timer.as_mut().poll(context).map(|()| Err(self.timed_out()))
        })
        .await
    }

    /// Works on a file on another thread, so that a stalled disk holds up no other command.
    pub async fn on_file<T: Send + 'static>(
        &self,
        path: &Path,
        work: impl FnOnce(&Path) -> T + Send + 'static,
    ) -> T {
        self.wait_for(format!("the file {}", path.display()));
        let path = path.to_owned();
        foveal_os::on_own_thread(move || work(&path)).await
    }

    /// Up to `longest` of the time that this work takes does not count toward the deadline.
    pub async fn with_deadline_paused<T>(&self, longest: Duration, work: impl Future<Output = T>) -> T {
        let began = Instant::now();
        *lock(&self.deadline) += longest;
        let outcome = work.await;
        *lock(&self.deadline) -= longest.saturating_sub(began.elapsed());
        outcome
    }
}
