//! Makes a session's engines, each on a surface that OCR fills in.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use foveal_client::socket::Request;
use foveal_core::surface::{OcrMode, Surface};
use foveal_engine::{Engine, Storage};
use foveal_ocr::{ModelFiles, Ocr, OcrSurface};
use foveal_protocol::command::Command;

#[derive(Clone)]
pub struct Engines {
    pub storage: Storage,
    ocr: Arc<Ocr>,
    /// What the last `open` or `launch` with `--ocr` has chosen.
    usual_mode: Rc<Cell<OcrMode>>,
}

impl Engines {
    pub fn new(storage: Storage) -> Self {
        Self { storage, ocr: Arc::default(), usual_mode: Rc::default() }
    }

    pub fn on(&self, surface: Arc<dyn Surface>) -> Engine {
        let surface = OcrSurface::new(surface, self.ocr.clone(), self.storage.element_ids.clone());
        Engine::new(Arc::new(surface), self.storage.clone())
    }

    /// Takes the settings of OCR from a command that is about to run.
    pub fn configure_for(&self, request: &Request) {
        let mode = request.settings.reply.ocr.unwrap_or(self.usual_mode.get());
        if matches!(request.command, Command::Open(_) | Command::Launch(_)) {
            self.usual_mode.set(mode);
        }
        let (named, home): (Option<PathBuf>, _) = (request.caller.ocr_folder(), self.storage.home.clone());
        self.ocr.configure(mode, move || ModelFiles::find(named.as_deref(), &home));
    }
}
