//! Runs work that may block, such as reading a file, away from the thread that serves commands.

/// Runs `work` on a new thread. Unlike with tokio's pool, the process can end while the work is still stuck.
pub async fn on_own_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (done, outcome) = tokio::sync::oneshot::channel();
    let thread = std::thread::spawn(move || drop(done.send(work())));
    match outcome.await {
        Ok(outcome) => outcome,
        Err(_) => std::panic::resume_unwind(thread.join().expect_err("only a panic drops the sender")),
    }
}
