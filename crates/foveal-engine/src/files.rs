//! Reading and writing files, so that a failure leaves the earlier file whole and a pipe holds nothing up.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use foveal_core::error::{Error, Result};
use foveal_os::AtomicFile;

/// Makes the folder if need be.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, bytes, AtomicFile::create)
}

/// The same, for a file that only this user may read.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, bytes, AtomicFile::create_private)
}

/// Refuses a pipe or a device, since merely opening one may wait for ever.
pub fn open_file(path: &Path) -> io::Result<File> {
    match fs::metadata(path)?.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("it is no file")),
    }
}

type Create = fn(&Path) -> io::Result<AtomicFile>;

fn write_with(path: &Path, bytes: &[u8], create: Create) -> Result<()> {
    replace(path, bytes, create).map_err(|error| Error::io(format!("write {}", path.display()), error))
}

fn replace(path: &Path, bytes: &[u8], create: Create) -> io::Result<()> {
    // A link is followed, and a device or a pipe is written to, not replaced.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let (Some(folder), Some(_)) = (path.parent(), path.file_name()) else { return fs::write(path, bytes) };
    if fs::metadata(&path).is_ok_and(|it| !it.is_file()) {
        return foveal_os::open_device(&path)?.write_all(bytes);
    }
    fs::create_dir_all(folder)?;
    let mut file = create(&path)?;
    file.write_all(bytes)?;
    file.commit()
}
