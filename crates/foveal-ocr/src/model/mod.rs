//! The two networks of PP-OCR: one finds text in a photograph, and one recognises a line.

mod detection;
mod files;
mod recognition;

use std::cell::OnceCell;

use foveal_core::error::Result;

pub use detection::Detector;
pub use detection::FoundLine;
pub use files::{MODEL_FOLDER, ModelFiles};
pub use recognition::{Letter, Recognizer};

/// Each network is loaded when it is first needed. Most screens need only the second.
pub struct Model {
    pub files: ModelFiles,
    recognizer: OnceCell<Recognizer>,
    detector: OnceCell<Detector>,
}

/// A failure is not kept, since the file may be mended.
fn loaded<T>(cell: &OnceCell<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| load().map(|network| cell.get_or_init(|| network)), Ok)
}

impl Model {
    pub fn new(files: ModelFiles) -> Self {
        Self { files, recognizer: OnceCell::new(), detector: OnceCell::new() }
    }

    pub fn recognizer(&self) -> Result<&Recognizer> {
        loaded(&self.recognizer, || Recognizer::load(&self.files.recognition))
    }

    pub fn detector(&self) -> Result<&Detector> {
        loaded(&self.detector, || Detector::load(&self.files.detection))
    }
}
