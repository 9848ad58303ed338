//! A conversation on disk: `chats/ID/log.jsonl`, which only grows, and its pictures beside it.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;
use foveal_os::{create_private_dir, create_private_file};
use serde_json::{Value, json};

use crate::entry::{Entry, StoredPicture};
use crate::picture::Prepared;

const VERSION: u64 = 1;
const LOG: &str = "log.jsonl";
const LONGEST_ID: usize = 64;

#[derive(Clone)]
pub struct Folder(PathBuf);

/// Appends to the log. It holds a lock, so only one process writes at a time.
pub struct LogWriter {
    file: File,
    path: PathBuf,
    /// A crash or a full disk has left half a line at the end.
    has_partial_line: bool,
}

pub fn new_id() -> String {
    format!("{:012x}", getrandom::u64().unwrap_or_default() >> 16)
}

fn is_id(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    (1..=LONGEST_ID).contains(&text.len()) && text.chars().all(is_plain)
}

impl Folder {
    pub fn of(chats: &Path, id: &str) -> Result<Self> {
        if is_id(id) {
            return Ok(Self(chats.join(id)));
        }
        Err(Error::bad_input(
            format!("{} is not a conversation's id", excerpt(id)),
            format!("use up to {LONGEST_ID} ASCII letters, digits, '-' and '_'"),
        ))
    }

    /// Returns `None` if the conversation has no log yet.
    pub fn changed_at(&self) -> Option<SystemTime> {
        fs::metadata(self.0.join(LOG)).and_then(|it| it.modified()).ok()
    }

    /// Reads the log. Damaged lines are skipped, so that they do not hide the others.
    pub fn entries(&self) -> Result<impl Iterator<Item = Entry> + use<>> {
        let path = self.0.join(LOG);
        let file = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            opened => Some(opened.map_err(|error| Error::io(format!("read {}", path.display()), error))?),
        };
        let lines = file.into_iter().flat_map(|it| BufReader::new(it).split(b'\n').map_while(Result::ok));
        let mut lines = lines.peekable();
        let header = lines.peek().and_then(|line| serde_json::from_slice::<Value>(line).ok());
        if let Some(version) = header.and_then(|it| it["version"].as_u64()).filter(|&it| it > VERSION) {
            let message = format!("this conversation has format {version}, and this foveal reads {VERSION}");
            return Err(Error::new(Code::Unsupported, message).hint("update foveal, or start another one"));
        }
        Ok(lines.filter_map(|line| serde_json::from_slice(&line).ok()))
    }

    pub fn writer(&self) -> Result<LogWriter> {
        let path = self.0.join(LOG);
        let failed = |error: io::Error| Error::io(format!("write {}", path.display()), error);
        create_private_dir(&self.0).map_err(failed)?;
        match create_private_file(&path) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(failed(error)),
            _ => {}
        }
        let file = File::options().read(true).append(true).open(&path).map_err(failed)?;
        // A file system with no locks can still be written to.
        if let Err(TryLockError::WouldBlock) = foveal_os::try_lock(&file) {
            let error =
                Error::new(Code::Unavailable, "another `foveal chat` is answering in this conversation");
            return Err(error.hint("wait for it, or start another conversation"));
        }
        let last_byte = fs::read(&path).map_err(failed)?.pop();
        let mut writer = LogWriter { file, path, has_partial_line: last_byte.is_some_and(|it| it != b'\n') };
        if last_byte.is_none() {
            writer.write(&json!({"type": "conversation", "version": VERSION}))?;
        }
        Ok(writer)
    }

    pub fn store(&self, picture: &Prepared) -> Result<StoredPicture> {
        let name = format!("{}.{}", new_id(), picture.format.extension());
        let path = self.0.join(&name);
        create_private_file(&path)
            .and_then(|mut file| file.write_all(&picture.bytes))
            .map_err(|error| Error::io(format!("write {}", path.display()), error))?;
        Ok(StoredPicture { name, width: picture.size.width, height: picture.size.height })
    }

    pub fn picture(&self, name: &str) -> Option<Vec<u8>> {
        let (stem, kind) = name.split_once('.')?;
        (is_id(stem) && ["png", "jpg"].contains(&kind)).then(|| fs::read(self.0.join(name)).ok())?
    }

    pub fn remove(&self) -> Result<()> {
        fs::remove_dir_all(&self.0).map_err(|error| Error::io(format!("remove {}", self.0.display()), error))
    }
}

impl LogWriter {
    pub fn write(&mut self, entry: &impl serde::Serialize) -> Result<()> {
        let mut line = if self.has_partial_line { vec![b'\n'] } else { Vec::new() };
        let written = serde_json::to_writer(&mut line, entry).map_err(io::Error::from).and_then(|()| {
            line.push(b'\n');
            self.file.write_all(&line)
        });
        self.has_partial_line = written.is_err();
        written.map_err(|error| Error::io(format!("write {}", self.path.display()), error))
    }

    /// Flushes to disk, for entries that must survive a crash of the machine.
    pub fn sync(&self) {
        let _ = self.file.sync_data();
    }
}
