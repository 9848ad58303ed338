//! Atomic writes: a file takes its name only once it is complete, so a failure leaves the earlier file intact.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

/// A file that is written under a temporary name until `commit`. Dropping it removes the temporary file.
pub struct AtomicFile {
    // Declared first, so that the file is closed before it is removed.
    out: BufWriter<File>,
    temp: TempPath,
    path: PathBuf,
}

/// Removes the file when it is dropped.
struct TempPath(PathBuf);

impl AtomicFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        Self::create_with(path, |temp| File::create_new(temp))
    }

    /// Like `create`, but only this user can read the file.
    pub fn create_private(path: &Path) -> io::Result<Self> {
        Self::create_with(path, crate::create_private_file)
    }

    fn create_with(path: &Path, create: fn(&Path) -> io::Result<File>) -> io::Result<Self> {
        let mut name = OsString::from(".");
        name.push(path.file_name().unwrap_or_default());
        static COUNT: AtomicU64 = AtomicU64::new(0);
        name.push(format!(".{}-{}.part", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed)));
        let temp = path.with_file_name(name);
        let _ = fs::remove_file(&temp);
        Ok(Self { out: BufWriter::new(create(&temp)?), temp: TempPath(temp), path: path.to_owned() })
    }

    pub fn file(&self) -> &File {
        self.out.get_ref()
    }

    pub fn commit(self) -> io::Result<()> {
        drop(self.out.into_inner()?);
        fs::rename(&self.temp.0, &self.path)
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

impl Drop for TempPath {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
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
