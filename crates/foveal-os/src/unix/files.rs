//! Private folders and files, locks, and which files are programs.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::process::geteuid;

/// Makes a folder, with its parents, that only this user can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    require_own(path)?;
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// A new file that only this user can read.
pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

/// Opens a device or a pipe for writing. A pipe that nobody reads is an error, and is not waited for.
pub fn open_device(path: &Path) -> io::Result<File> {
    let opened = rustix::fs::open(path, OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty());
    let device = opened.map_err(|error| match error {
        Errno::NXIO => io::Error::other("it is a pipe or a socket that nothing reads"),
        other => other.into(),
    })?;
    rustix::fs::fcntl_setfl(&device, OFlags::empty())?;
    Ok(device.into())
}

fn require_own(path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path)?.uid() == geteuid().as_raw() {
        return Ok(());
    }
    Err(io::Error::new(ErrorKind::PermissionDenied, format!("{} belongs to another user", path.display())))
}

/// Takes a file's lock, which keeps nobody from reading or writing it.
pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}

pub fn is_runnable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|it| it.is_file() && it.mode() & 0o111 != 0)
}

/// The files that a program's name may stand for.
pub(crate) fn candidate_paths(program: PathBuf, _: &crate::Environment) -> Vec<PathBuf> {
    vec![program]
}

/// Only Windows keeps a list of programs beside `PATH`.
pub(crate) fn registered_program(_: &str) -> Option<PathBuf> {
    None
}
