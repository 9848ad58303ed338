//! Writing a file so that a failure leaves the earlier one whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use foveal_core::error::{Error, Result};

/// Makes the folder if need be.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, bytes, |draft| File::create_new(draft))
}

/// The same, for a file that only this user may read.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, bytes, foveal_os::create_private_file)
}

type Create = fn(&Path) -> io::Result<File>;

fn write_with(path: &Path, bytes: &[u8], create: Create) -> Result<()> {
    replace(path, bytes, create).map_err(|error| Error::io(format!("write {}", path.display()), error))
}

fn replace(path: &Path, bytes: &[u8], create: Create) -> io::Result<()> {
    // A link is followed, and a device or a pipe is written to, not replaced.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return fs::write(path, bytes) };
    if fs::metadata(&path).is_ok_and(|it| !it.is_file()) {
        return fs::write(path, bytes);
    }
    fs::create_dir_all(folder)?;
    let draft = folder.join(format!(".{}.{}.part", name.to_string_lossy(), std::process::id()));
    let _ = fs::remove_file(&draft);
    create(&draft)
        .and_then(|mut file| file.write_all(bytes))
        .and_then(|()| fs::rename(&draft, &path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}
