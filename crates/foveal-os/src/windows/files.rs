//! Private folders and files, locks, and which files are programs.

use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::windows::ffi::OsStringExt;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::{self, Path, PathBuf};
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::{ERROR_LOCK_VIOLATION, GENERIC_WRITE};
use windows_sys::Win32::Storage::FileSystem::{
    CREATE_NEW, CreateDirectoryW, CreateFileW, FILE_ATTRIBUTE_NORMAL, FILE_FLAG_BACKUP_SEMANTICS,
    FILE_FLAG_OPEN_REPARSE_POINT, FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE, LockFile,
    READ_CONTROL,
};
use windows_sys::Win32::System::Registry::{
    HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE, RRF_RT_REG_SZ, RegGetValueW,
};

use super::security::{self, ADMINISTRATORS, Descriptor};
use super::win32::{is_error, no_error, owned, succeeded, wide};
use crate::Environment;

/// What can be started with no help from the shell, in the order that `PATHEXT` has by default.
const PROGRAM_EXTENSIONS: [&str; 4] = ["com", "exe", "bat", "cmd"];
const APP_PATHS: &str = r"Software\Microsoft\Windows\CurrentVersion\App Paths";

/// Opens a device or a pipe for writing.
pub fn open_device(path: &Path) -> io::Result<File> {
    File::options().write(true).open(path)
}

/// Makes a folder, with its parents, that only this user can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let (path, descriptor) = (path::absolute(path)?, Descriptor::for_files()?);
    let missing: Vec<&Path> = path.ancestors().take_while(|it| !it.is_dir()).collect();
    for folder in missing.into_iter().rev() {
        let name = verbatim_path(folder)?;
        // SAFETY: the name ends in a zero, and the descriptor outlives the call.
        let made = succeeded(unsafe { CreateDirectoryW(name.as_ptr(), &descriptor.attributes()) });
        // Another process may have been first.
        made.or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })?;
    }
    require_own(&path)?;
    descriptor.apply_to(&path.canonicalize()?)
}

/// A new file that only this user can read.
pub fn create_private_file(path: &Path) -> io::Result<File> {
    let (name, descriptor) = (verbatim_path(&path::absolute(path)?)?, Descriptor::for_files()?);
    let sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    let (attributes, flags) = (descriptor.attributes(), FILE_ATTRIBUTE_NORMAL | FILE_FLAG_OPEN_REPARSE_POINT);
    // SAFETY: the name ends in a zero, the descriptor outlives the call, and the handle is new.
    unsafe {
        owned(CreateFileW(name.as_ptr(), GENERIC_WRITE, sharing, &attributes, CREATE_NEW, flags, null_mut()))
    }
    .map(File::from)
}

/// Returns the `\\?\` form of a path, which is the only one that may be longer than 260 characters.
fn verbatim_path(path: &Path) -> io::Result<Vec<u16>> {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => wide(folder.canonicalize()?.join(name)),
        None => wide(path),
    }
}

/// Administrators count too: they own what the user creates while elevated, and can read anything anyway.
fn require_own(path: &Path) -> io::Result<()> {
    let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
    let folder = File::options().access_mode(READ_CONTROL).custom_flags(flags).open(path)?;
    let owner = security::owner_of(folder.as_handle())?;
    if owner == security::user()? || owner == ADMINISTRATORS {
        return Ok(());
    }
    let message = format!("{} belongs to another user, or is on a disk that has no owners", path.display());
    Err(io::Error::new(ErrorKind::PermissionDenied, message))
}

/// Takes a file's lock, which keeps nobody from reading or writing it. The file must be open for reading.
pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    // Windows bars others from the bytes that are locked, so this locks one far beyond the end.
    // SAFETY: the handle is open.
    succeeded(unsafe { LockFile(file.as_raw_handle(), 0, 1 << 30, 1, 0) }).map_err(|error| {
        if is_error(&error, ERROR_LOCK_VIOLATION) {
            TryLockError::WouldBlock
        } else {
            TryLockError::Error(error)
        }
    })
}

fn has_program_extension(path: &Path) -> bool {
    path.extension().is_some_and(|it| PROGRAM_EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)))
}

pub fn is_runnable(path: &Path) -> bool {
    has_program_extension(path) && path.is_file()
}

/// The files that a program's name may stand for.
pub(crate) fn candidate_paths(program: PathBuf, environment: &Environment) -> Vec<PathBuf> {
    let extensions = environment.get("PATHEXT").map_or(PROGRAM_EXTENSIONS.join(";"), str::to_lowercase);
    let extended = extensions.split(';').map(|extension| {
        let mut name = program.clone().into_os_string();
        name.push(format!(".{}", extension.trim_start_matches('.')));
        PathBuf::from(name)
    });
    std::iter::once(program.clone()).chain(extended).collect()
}

/// What an installer has entered under App Paths, where the Run dialog looks too.
pub(crate) fn registered_program(name: &str) -> Option<PathBuf> {
    let extension = if has_program_extension(name.as_ref()) { "" } else { ".exe" };
    let key = wide(format!(r"{APP_PATHS}\{name}{extension}")).ok()?;
    [HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE].into_iter().find_map(|root| {
        let mut text = [0_u16; 1024];
        let (mut size, place) = (size_of_val(&text) as u32, text.as_mut_ptr().cast());
        // SAFETY: the key ends in a zero, and the size is the buffer's own.
        no_error(unsafe {
            RegGetValueW(root, key.as_ptr(), null_mut(), RRF_RT_REG_SZ, null_mut(), place, &mut size)
        })
        .ok()?;
        let unquoted: Vec<u16> =
            text.into_iter().take_while(|&it| it != 0).filter(|&it| it != u16::from(b'"')).collect();
        Some(OsString::from_wide(&unquoted).into())
    })
}
