//! A report's file while it is written, with errors that name it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use foveal_core::error::{Error, Result};
use foveal_os::AtomicFile;

pub struct ReportFile {
    pub draft: AtomicFile,
    path: PathBuf,
}

impl ReportFile {
    pub fn of(folder: &Path, name: &str) -> Result<Self> {
        let path = folder.join(name);
        Ok(Self { draft: AtomicFile::create(&path).map_err(|error| unwritable(&path, error))?, path })
    }

    pub fn add(&mut self, text: &str) -> Result<()> {
        self.draft.write_all(text.as_bytes()).map_err(|error| unwritable(&self.path, error))
    }

    pub fn keep(self) -> Result<()> {
        self.draft.commit().map_err(|error| unwritable(&self.path, error))
    }
}

fn unwritable(path: &Path, error: io::Error) -> Error {
    Error::io(format!("write {}", path.display()), error)
}
