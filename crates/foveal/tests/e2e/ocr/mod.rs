//! Names that are read from pixels. `scripts/test-apps` has real applications, and `scripts/bench ocr` the accuracy.

mod canvases;
mod installing;
mod remote;
mod windows;

use std::path::PathBuf;

use crate::harness::{Session, installed};

fn model_folder() -> PathBuf {
    installed("rapidocr").join("rapidocr/models")
}

fn with_model(mut session: Session) -> Session {
    session.variables.push(("FOVEAL_OCR_DIR".into(), model_folder().into()));
    session
}

/// The demo's application on a canvas.
fn orders() -> String {
    include_str!("../../../assets/canvas.html")
        .replace("/* canvas.js */", include_str!("../../../assets/canvas.js"))
}
