//! Writes the files that commands name, and remembers them, since a model may replace only what foveal wrote.
//!
//! For each such file, `FOVEAL_HOME/written` has an entry that is named by a hash of the path and holds a hash
//! of the content. A file that someone has changed since is theirs.

use std::path::{Path, PathBuf};
use std::{fs, io};

use foveal_core::error::{Code, Error, Result};
use foveal_os::{open_file, write_private, write_whole};
use sha2::{Digest, Sha256};

/// Past this many entries, the older half is forgotten.
const MOST_ENTRIES: usize = 10_000;

#[derive(Debug, Clone)]
pub struct Outputs {
    entries: PathBuf,
    sessions: PathBuf,
    is_for_a_model: bool,
}

impl Outputs {
    /// `home` is `FOVEAL_HOME`.
    pub fn new(home: &Path, is_for_a_model: bool) -> Self {
        Self { entries: home.join("written"), sessions: home.join("sessions"), is_for_a_model }
    }

    /// Refuses a model's path if something is there that foveal did not write.
    pub fn check(&self, path: &Path) -> Result<()> {
        if !self.is_for_a_model || !path.exists() || self.is_as_written(path).unwrap_or(false) {
            return Ok(());
        }
        let message = format!("a model may not replace {}, which foveal did not write", path.display());
        Err(Error::new(Code::Denied, message)
            .hint("give a name that is free, or ask the user to remove that file"))
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write_with(path, bytes, write_whole)
    }

    /// The same, for a file that only this user may read.
    pub fn write_private(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write_with(path, bytes, write_private)
    }

    fn write_with(&self, path: &Path, bytes: &[u8], write: fn(&Path, &[u8]) -> Result<()>) -> Result<()> {
        self.check(path)?;
        write(path, bytes)?;
        // Without its entry the file is merely safe from models, so a failure here does not fail the command.
        let _ = self.remember(path, bytes);
        Ok(())
    }

    fn entry_for(&self, path: &Path) -> io::Result<PathBuf> {
        let hash = Sha256::digest(path.canonicalize()?.as_os_str().as_encoded_bytes());
        Ok(self.entries.join(format!("{hash:x}")))
    }

    fn is_as_written(&self, path: &Path) -> io::Result<bool> {
        // Only foveal writes to a session's folder of pictures.
        let inside = self
            .sessions
            .canonicalize()
            .ok()
            .and_then(|sessions| Some(path.canonicalize().ok()?.strip_prefix(sessions).ok()?.to_owned()));
        if inside.is_some_and(|it| it.iter().count() == 3 && it.iter().nth(1) == Some("pictures".as_ref())) {
            return Ok(true);
        }
        let (written, mut now) = (fs::read_to_string(self.entry_for(path)?)?, Sha256::new());
        io::copy(&mut open_file(path)?, &mut now)?;
        Ok(written == format!("{:x}", now.finalize()))
    }

    fn remember(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        foveal_os::create_private_dir(&self.entries)?;
        let entry = self.entry_for(path)?;
        fs::write(&entry, format!("{:x}", Sha256::digest(bytes)))?;
        // Listing the folder is slow when it is full, so one path in 256 does it.
        if entry.to_string_lossy().ends_with("00") {
            let mut all: Vec<_> = fs::read_dir(&self.entries)?.flatten().collect();
            if all.len() > MOST_ENTRIES {
                all.sort_by_cached_key(|it| it.metadata().and_then(|it| it.modified()).ok());
                all[..MOST_ENTRIES / 2].iter().for_each(|old| drop(fs::remove_file(old.path())));
            }
        }
        Ok(())
    }
}
