//! Atomic writes: a file takes its name only once it is complete, so a failure leaves the earlier file intact.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use foveal_core::error::{Error, Result};
use tempfile::{Builder, TempPath};

type Create = fn(&Path) -> io::Result<File>;

/// Replaces a file atomically, and creates its folder if that is missing.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write(path, bytes, |temp| File::create_new(temp))
}

/// Like `write_whole`, but only this user can read the file.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    write(path, bytes, crate::create_private_file)
}

fn write(path: &Path, bytes: &[u8], create: Create) -> Result<()> {
    replace(path, bytes, create).map_err(|error| Error::io(format!("write {}", path.display()), error))
}

fn replace(path: &Path, bytes: &[u8], create: Create) -> io::Result<()> {
    // A link is followed, and a device or a pipe is written to, not replaced.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let (Some(folder), Some(_)) = (path.parent(), path.file_name()) else { return fs::write(path, bytes) };
    if fs::metadata(&path).is_ok_and(|it| !it.is_file()) {
        return crate::system::files::open_device(&path)?.write_all(bytes);
    }
    fs::create_dir_all(folder)?;
    let mut file = AtomicFile::create_with(&path, create)?;
    file.write_all(bytes)?;
    file.commit()
}

/// A file that is written under a temporary name until `commit`. Dropping it removes the temporary file.
pub struct AtomicFile {
    // Declared first, so that the file is closed before it is removed.
    out: BufWriter<File>,
    temp: TempPath,
    path: PathBuf,
}

impl AtomicFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        Self::create_with(path, |temp| File::create_new(temp))
    }

    fn create_with(path: &Path, create: Create) -> io::Result<Self> {
        let folder = path.parent().unwrap_or(path);
        let (file, temp) = Builder::new().suffix(".part").make_in(folder, create)?.into_parts();
        Ok(Self { out: BufWriter::new(file), temp, path: path.to_owned() })
    }

    pub fn file(&self) -> &File {
        self.out.get_ref()
    }

    pub fn commit(self) -> io::Result<()> {
        drop(self.out.into_inner()?);
        // On Windows, `TempPath::persist` fails on a long path, and on a file that a reader has open.
        fs::rename(&self.temp, &self.path)
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_is_replaced_only_on_commit_and_no_other_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("note");
        fs::write(&path, "old").unwrap();
        for (commits, expected) in [(false, "old"), (true, "new")] {
            let mut file = AtomicFile::create(&path).unwrap();
            file.write_all(b"new").unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), "old");
            if commits {
                file.commit().unwrap()
            } else {
                drop(file)
            }
            assert_eq!(fs::read_to_string(&path).unwrap(), expected);
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        }
    }
}
