//! Gets a file into foveal's folder, once: resumed, checked, and by one process at a time.

use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use foveal_core::error::{Error, Result};
use foveal_http::{MOST_RETRIES, RetryPolicy};
use foveal_os::Environment;
use indicatif::{DecimalBytes, ProgressBar, ProgressFinish, ProgressStyle};

use crate::checksum::is_intact;
use crate::source::{DownloadError, HubFile, Source};

const LOCK_RECHECK: Duration = Duration::from_millis(100);
const BAR_LAYOUT: &str =
    "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left";

pub struct Store<'a> {
    pub folder: PathBuf,
    pub environment: &'a Environment,
    pub retry_policy: RetryPolicy,
    /// It gets a line of progress now and then.
    pub log: &'a (dyn Fn(&str) + Sync),
}

impl Store<'_> {
    /// Returns the path of a file, which is kept under `name`, and is downloaded only if it is not here and intact.
    pub async fn get(&self, file: &HubFile, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        let _lock = self.lock().await.map_err(self.on_disk())?;
        if is_intact(&path).await.map_err(self.on_disk())? {
            return Ok(path);
        }
        self.download(&Source::on_the_hub(file, self.environment, self.retry_policy.silence)?, name).await
    }

    /// The caller holds the lock.
    pub(crate) async fn download(&self, source: &Source, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        let partial = path.with_extension("partial");
        let (mut retries, mut furthest) = (0, length(&partial));
        loop {
            let Err(DownloadError { error, is_transient }) = self.fetch(source, name, &path, &partial).await
            else {
                return Ok(path);
            };
            // A poor connection may break any number of times, so long as each try gets further.
            if length(&partial) > furthest {
                (retries, furthest) = (0, length(&partial));
            }
            if !is_transient || retries == MOST_RETRIES {
                return Err(error);
            }
            (self.log)(&format!("{}; trying again", error.message));
            tokio::time::sleep(self.retry_policy.backoff(retries)).await;
            retries += 1;
        }
    }

    pub(crate) async fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let file = File::options().create(true).append(true).read(true).open(self.folder.join("lock"))?;
        let mut has_logged = false;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_RECHECK).await,
            }
            if !std::mem::replace(&mut has_logged, true) {
                (self.log)("waiting for another foveal, which is downloading it");
            }
        }
    }

    async fn fetch(
        &self,
        source: &Source,
        name: &str,
        path: &Path,
        partial: &Path,
    ) -> Result<(), DownloadError> {
        let checksum = source.checksum().await?;
        // The user may have copied it here.
        if !checksum.matches(path).await.map_err(self.on_disk())? {
            if fs::remove_file(path).is_ok() {
                (self.log)(&format!("{name} is damaged, or not the server's"));
            }
            let is_resumed = length(partial) > 0;
            self.fill(source, name, checksum.size, partial).await?;
            if !checksum.matches(partial).await.map_err(self.on_disk())? {
                fs::remove_file(partial).map_err(self.on_disk())?;
                let error = source.failure(
                    "what came does not have the size and checksum that the server gave",
                    "run this again",
                );
                // Only the part from before may be at fault. A whole bad download would just be repeated.
                return Err(DownloadError { error, is_transient: is_resumed });
            }
            fs::rename(partial, path).map_err(self.on_disk())?;
        }
        Ok(checksum.mark_checked(path).map_err(self.on_disk())?)
    }

    async fn fill(
        &self,
        source: &Source,
        name: &str,
        size: u64,
        partial: &Path,
    ) -> Result<(), DownloadError> {
        if length(partial) >= size {
            return Ok(());
        }
        let (mut response, mut position) = source.open(length(partial)).await?;
        let file = File::options().create(true).write(true).truncate(false).open(partial);
        let mut file = file.map_err(self.on_disk())?;
        file.set_len(position).and_then(|()| file.seek(SeekFrom::End(0))).map_err(self.on_disk())?;
        let resumed =
            if position > 0 { format!(", resuming at {}", DecimalBytes(position)) } else { String::new() };
        (self.log)(&format!("downloading {name} ({}){resumed}", DecimalBytes(size)));
        let (bar, tenths) = (progress_bar(position, size), |position: u64| position.min(size) * 10 / size);
        while position < size {
            let chunk = source.chunk(&mut response).await?.ok_or_else(|| source.broken("it ended early"))?;
            file.write_all(&chunk).map_err(self.on_disk())?;
            position += chunk.len() as u64;
            // Without a terminal there is no bar, so each tenth gets a line.
            if bar.is_hidden() && tenths(position) > tenths(bar.position()) {
                (self.log)(&format!("{}0% of {}", tenths(position), DecimalBytes(size)));
            }
            bar.set_position(position);
        }
        // The file must reach the disk before the record that it was checked.
        Ok(file.sync_all().map_err(self.on_disk())?)
    }

    pub(crate) fn on_disk(&self) -> impl Fn(io::Error) -> Error {
        |error| Error::io(format!("keep the download in {}", self.folder.display()), error)
    }
}

fn progress_bar(start: u64, size: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(BAR_LAYOUT).expect("the layout is valid");
    let bar =
        ProgressBar::new(size).with_style(style).with_position(start).with_finish(ProgressFinish::AndClear);
    // Otherwise the bytes that were there already would count toward the speed.
    bar.reset_eta();
    bar
}

fn length(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |it| it.len())
}
