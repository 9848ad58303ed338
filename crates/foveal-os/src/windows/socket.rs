//! The daemon's named pipe, and pipes to its children.
//!
//! All users share the names of pipes. So a daemon takes a random one, which nobody can have taken
//! first, and leaves it in the session's folder.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::os::windows::io::{AsHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions};
use tokio::sync::Mutex;
use windows_sys::Win32::Foundation::ERROR_PIPE_BUSY;
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_ACCESS_DUPLEX};
use windows_sys::Win32::System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS};

use super::security::{self, Descriptor};
use super::win32::{is_error, owned, wide};

const NAME_FILE: &str = "pipe";
const PREFIX: &str = r"\\.\pipe\foveal-";
const BUFFER: u32 = 1 << 16;
const BUSY_RECHECK: Duration = Duration::from_millis(5);

pub trait Duplex: AsyncRead + AsyncWrite + Send + Sync + Unpin {}
impl Duplex for NamedPipeClient {}
impl Duplex for NamedPipeServer {}

pub type Stream = Box<dyn Duplex>;

/// The standard library keys its hashers from the system's random source.
fn fresh_name() -> String {
    let random = RandomState::new();
    format!("{PREFIX}{:016x}{:016x}", random.hash_one(0), random.hash_one(1))
}

fn name_in(session_dir: &Path) -> io::Result<String> {
    let name = fs::read_to_string(session_dir.join(NAME_FILE)).unwrap_or_default();
    let is_ours = name.strip_prefix(PREFIX).is_some_and(|it| it.chars().all(|c| c.is_ascii_hexdigit()));
    if is_ours { Ok(name) } else { Err(ErrorKind::NotFound.into()) }
}

pub async fn connect(session_dir: &Path) -> io::Result<Stream> {
    let pipe = loop {
        match ClientOptions::new().open(name_in(session_dir)?) {
            // Another client has just taken the instance that was waiting.
            Err(error) if is_error(&error, ERROR_PIPE_BUSY) => tokio::time::sleep(BUSY_RECHECK).await,
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                return Err(io::Error::new(
                    error.kind(),
                    "the session's daemon is elevated, or another user's",
                ));
            }
            opened => break opened?,
        }
    };
    if security::owner_of(pipe.as_handle())? == security::user()? {
        return Ok(Box::new(pipe));
    }
    Err(io::Error::new(ErrorKind::PermissionDenied, "the session's daemon belongs to another user"))
}

/// A session's pipe, for its user alone. Dropping it takes the name away.
pub struct Listener {
    name: String,
    name_file: PathBuf,
    waiting: Mutex<NamedPipeServer>,
}

impl Listener {
    /// The caller must hold the session's lock, since a name that is already there is replaced.
    pub fn bind(session_dir: &Path) -> io::Result<Self> {
        crate::create_private_dir(session_dir)?;
        let (name, name_file) = (fresh_name(), session_dir.join(NAME_FILE));
        let waiting = Mutex::new(instance(&name, true)?);
        fs::write(&name_file, &name)?;
        Ok(Self { name, name_file, waiting })
    }

    pub async fn accept(&self) -> io::Result<Stream> {
        let mut waiting = self.waiting.lock().await;
        loop {
            let connected = waiting.connect().await;
            // The next is made first: with no instance at all, the name would be free for anyone.
            let taken = std::mem::replace(&mut *waiting, instance(&self.name, false)?);
            if connected.is_ok() {
                return Ok(Box::new(taken));
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.name_file);
    }
}

fn instance(name: &str, is_first: bool) -> io::Result<NamedPipeServer> {
    let descriptor = Descriptor::for_a_pipe()?;
    let (mut options, mut attributes) = (ServerOptions::new(), descriptor.attributes());
    options.first_pipe_instance(is_first).reject_remote_clients(true);
    // SAFETY: the attributes and their descriptor outlive the call.
    unsafe { options.create_with_security_attributes_raw(name, (&raw mut attributes).cast()) }
}

/// Our end, which can be awaited as an anonymous pipe's cannot, and a blocking end for a child.
pub(super) fn pipe_to_a_child() -> io::Result<(NamedPipeClient, OwnedHandle)> {
    let (name, descriptor) = (fresh_name(), Descriptor::for_a_pipe()?);
    let (wide_name, access) = (wide(&name)?, PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE);
    let (mode, attributes) = (PIPE_REJECT_REMOTE_CLIENTS, descriptor.attributes());
    // SAFETY: the name ends in a zero, the descriptor outlives the call, and the handle is new.
    let theirs = unsafe {
        owned(CreateNamedPipeW(wide_name.as_ptr(), access, mode, 1, BUFFER, BUFFER, 0, &attributes))
    }?;
    Ok((ClientOptions::new().open(name)?, theirs))
}
