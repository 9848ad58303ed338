//! A file that takes its name only once it is whole, so that a failure leaves the earlier one as it was.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

/// Dropping it leaves nothing behind.
pub struct Draft {
    // First, so that it is closed before it is removed.
    out: BufWriter<File>,
    hidden: Hidden,
    path: PathBuf,
}

/// Its name until it is kept.
struct Hidden(PathBuf);

impl Draft {
    pub fn of(path: &Path) -> io::Result<Self> {
        Self::made_by(path, |hidden| File::create_new(hidden))
    }

    /// Of a file that only this user can read.
    pub fn of_private(path: &Path) -> io::Result<Self> {
        Self::made_by(path, crate::create_private_file)
    }

    fn made_by(path: &Path, create: fn(&Path) -> io::Result<File>) -> io::Result<Self> {
        let mut name = OsString::from(".");
        name.push(path.file_name().unwrap_or_default());
        static DRAFTS: AtomicU64 = AtomicU64::new(0);
        name.push(format!(".{}-{}.part", std::process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed)));
        let hidden = path.with_file_name(name);
        let _ = fs::remove_file(&hidden);
        Ok(Self { out: BufWriter::new(create(&hidden)?), hidden: Hidden(hidden), path: path.to_owned() })
    }

    pub fn file(&self) -> &File {
        self.out.get_ref()
    }

    pub fn keep(self) -> io::Result<()> {
        drop(self.out.into_inner()?);
        fs::rename(&self.hidden.0, &self.path)
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_replaces_the_file_only_if_it_is_kept_and_leaves_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("note");
        fs::write(&path, "old").unwrap();
        for (is_kept, expected) in [(false, "old"), (true, "new")] {
            let mut draft = Draft::of(&path).unwrap();
            draft.write_all(b"new").unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), "old");
            if is_kept {
                draft.keep().unwrap()
            } else {
                drop(draft)
            }
            assert_eq!(fs::read_to_string(&path).unwrap(), expected);
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        }
    }
}
