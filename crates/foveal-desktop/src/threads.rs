//! Threads for calls that block. Tokio's pool will not do: the daemon waits for that when it ends, and a stopped
//! application or display server may never answer.

use foveal_core::error::{Code, Error, Result};

/// The walks that build an outline are recursive.
const STACK_SIZE: usize = 8 << 20;

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = std::thread::Builder::new().name(name.into()).stack_size(STACK_SIZE).spawn(work);
    thread.map(drop).map_err(|cause| Error::io("start a thread", cause).hint("close some programs"))
}

/// Runs the work on a new thread, and returns its result.
pub async fn run<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    spawn("blocking-call", move || drop(sender.send(work())))?;
    receiver.await.map_err(|_| Error::new(Code::Unavailable, "a call to the desktop broke off"))
}
