//! A file that is written piece by piece, and takes its name only once it is whole.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use foveal_core::error::{Error, Result};

pub struct Draft {
    pub out: BufWriter<File>,
    draft: PathBuf,
    path: PathBuf,
}

impl Draft {
    pub fn of(folder: &Path, name: &str) -> Result<Self> {
        let (draft, path) = (folder.join(format!(".{name}.{}.part", std::process::id())), folder.join(name));
        let _ = fs::remove_file(&draft);
        let file = File::create_new(&draft).map_err(|error| unwritable(&path, error))?;
        Ok(Self { out: BufWriter::new(file), draft, path })
    }

    pub fn add(&mut self, text: &str) -> Result<()> {
        self.out.write_all(text.as_bytes()).map_err(|error| unwritable(&self.path, error))
    }

    pub fn keep(mut self) -> Result<()> {
        let kept = self.out.flush().and_then(|()| fs::rename(&self.draft, &self.path));
        kept.map_err(|error| unwritable(&self.path, error))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.draft);
    }
}

fn unwritable(path: &Path, error: std::io::Error) -> Error {
    Error::io(format!("write {}", path.display()), error)
}
