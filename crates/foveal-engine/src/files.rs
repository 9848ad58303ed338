//! Writing a file so that a failure leaves the earlier one whole.

use std::fs;
use std::io;
use std::path::Path;

use foveal_core::error::{Error, Result};

/// Makes the folder if need be.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).map_err(|error| Error::io(format!("write {}", path.display()), error))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link is followed, and a device or a pipe is written to, not replaced.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return fs::write(path, bytes) };
    if fs::metadata(&path).is_ok_and(|it| !it.is_file()) {
        return fs::write(path, bytes);
    }
    fs::create_dir_all(folder)?;
    let draft = folder.join(format!(".{}.{}.part", name.to_string_lossy(), std::process::id()));
    fs::write(&draft, bytes)
        .and_then(|()| fs::rename(&draft, &path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}
