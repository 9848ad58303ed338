//! The daemon's socket.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::process::geteuid;
use tokio::net::{UnixListener, UnixStream};

use crate::create_private_dir;

/// The shortest limit on a socket's path, which is macOS's.
const LONGEST_SOCKET_PATH: usize = 103;

pub type Stream = UnixStream;

/// Returns a path in the session's folder, or in /tmp if that would be too long for a socket.
fn socket_path(session_dir: &Path) -> PathBuf {
    let path = session_dir.join("socket");
    if path.as_os_str().len() <= LONGEST_SOCKET_PATH {
        return path;
    }
    short_path(&path)
}

fn short_path(for_path: &Path) -> PathBuf {
    PathBuf::from(format!("/tmp/foveal-{}/{:016x}", geteuid().as_raw(), crate::stable_hash(for_path)))
}

/// A place for a session's other sockets, with a path that is short enough for any of them.
pub fn socket_folder(session_dir: &Path) -> io::Result<PathBuf> {
    let path = short_path(session_dir);
    create_private_dir(path.parent().unwrap_or(session_dir)).map(|()| path)
}

/// On macOS this fails once the peer has hung up, as an exiting daemon has.
fn is_own_peer(stream: &Stream) -> io::Result<bool> {
    Ok(stream.peer_cred()?.uid() == geteuid().as_raw())
}

pub async fn connect(session_dir: &Path) -> io::Result<Stream> {
    let stream = UnixStream::connect(socket_path(session_dir)).await?;
    if is_own_peer(&stream)? {
        return Ok(stream);
    }
    Err(io::Error::new(ErrorKind::PermissionDenied, "the session's daemon belongs to another user"))
}

/// A session's socket, for its user alone. Dropping it removes the socket.
pub struct Listener {
    listener: UnixListener,
    path: PathBuf,
}

impl Listener {
    /// The caller must hold the session's lock, since a socket that is already there is replaced.
    pub fn bind(session_dir: &Path) -> io::Result<Self> {
        let path = socket_path(session_dir);
        create_private_dir(path.parent().unwrap_or(session_dir))?;
        let _ = fs::remove_file(&path);
        let listener = UnixListener::bind(&path)?;
        fs::set_permissions(&path, Permissions::from_mode(0o600))?;
        Ok(Self { listener, path })
    }

    pub async fn accept(&self) -> io::Result<Stream> {
        loop {
            let (stream, _) = self.listener.accept().await?;
            if is_own_peer(&stream).unwrap_or(false) {
                return Ok(stream);
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
