//! Reads on a thread of its own, so that the daemon goes on answering, and frees the model when it is not used.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_core::surface::OcrMode;
use tokio::sync::oneshot;

use crate::items::Item;
use crate::model::ModelFiles;
use crate::reader::{Reader, Shot};

const IDLE_LIMIT: Duration = Duration::from_secs(30);

type Job = Box<dyn FnOnce(&mut Reader) + Send>;
/// Finds the model. It returns `None` if none is installed.
type Finder = Box<dyn Fn() -> Result<Option<ModelFiles>> + Send>;

/// One session's OCR, which all its surfaces share.
#[derive(Default)]
pub struct Ocr {
    settings: Mutex<(OcrMode, Option<Finder>)>,
    jobs: OnceLock<mpsc::Sender<Job>>,
}

impl Ocr {
    /// Sets what holds for the coming command. The model is looked for only if there is something to read.
    pub fn configure(&self, mode: OcrMode, find: impl Fn() -> Result<Option<ModelFiles>> + Send + 'static) {
        *lock(&self.settings) = (mode, Some(Box::new(find)));
    }

    pub(crate) fn mode(&self) -> OcrMode {
        lock(&self.settings).0
    }

    pub(crate) fn files(&self) -> Result<Option<ModelFiles>> {
        lock(&self.settings).1.as_ref().map_or(Ok(None), |find| find())
    }

    pub(crate) async fn read(&self, key: u64, shot: Shot, files: ModelFiles) -> Result<Vec<Item>> {
        let (answer, answered) = oneshot::channel();
        let log = tracing::dispatcher::get_default(Clone::clone);
        self.send(Box::new(move |reader| {
            // The command may have run out of time meanwhile.
            if !answer.is_closed() {
                let _ =
                    answer.send(tracing::dispatcher::with_default(&log, || reader.read(key, shot, &files)));
            }
        }));
        let failure = |_| {
            Error::new(Code::Unavailable, "OCR has failed on this picture")
                .hint("--ocr never works without it")
        };
        answered.await.map_err(failure)?
    }

    pub(crate) fn forget(&self, key: u64) {
        self.send(Box::new(move |reader| reader.forget(key)));
    }

    fn send(&self, job: Job) {
        let start = || {
            let (sender, jobs) = mpsc::channel::<Job>();
            std::thread::spawn(move || {
                let mut reader = Reader::default();
                loop {
                    match jobs.recv_timeout(IDLE_LIMIT) {
                        Ok(job) => {
                            drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| job(&mut reader))))
                        }
                        Err(RecvTimeoutError::Timeout) => reader.free_memory(),
                        Err(RecvTimeoutError::Disconnected) => break,
                    }
                }
            });
            sender
        };
        let _ = self.jobs.get_or_init(start).send(job);
    }
}
