//! Keeps work that may block, such as reading a file, from holding up the thread that serves commands.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Opens a regular file. It refuses a pipe or a device, since merely opening one may block forever.
pub fn open_file(path: &Path) -> io::Result<File> {
    match fs::metadata(path)?.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("it is no file")),
    }
}

/// Runs `work` on a new thread. Unlike with tokio's pool, the process can end while the work is still stuck.
pub async fn on_own_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (done, outcome) = tokio::sync::oneshot::channel();
    let thread = std::thread::spawn(move || drop(done.send(work())));
    match outcome.await {
        Ok(outcome) => outcome,
        Err(_) => std::panic::resume_unwind(thread.join().expect_err("only a panic drops the sender")),
    }
}
