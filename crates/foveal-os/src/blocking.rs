//! Keeps work that may block, such as reading a file, from holding up the thread that serves commands.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// Opens a regular file. It refuses a pipe or a device, since merely opening one may block forever.
pub fn open_file(path: &Path) -> io::Result<File> {
    match fs::metadata(path)?.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("it is no file")),
    }
}

/// Returns the files in a folder and in all below it, following links. It refuses a folder with too many.
pub fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    const MOST_ENTRIES: usize = 10_000;
    let mut files = Vec::new();
    for (count, entry) in walkdir::WalkDir::new(folder).follow_links(true).into_iter().enumerate() {
        if count > MOST_ENTRIES {
            return Err(io::Error::other(format!("it holds more than {MOST_ENTRIES} files and folders")));
        }
        files.extend(Some(entry?).filter(|it| !it.file_type().is_dir()).map(|it| it.into_path()));
    }
    Ok(files)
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
