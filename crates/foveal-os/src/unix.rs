//! Linux and macOS.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, geteuid, kill_process_group, setsid, test_kill_process};
use tokio::net::unix::pipe;
use tokio::net::{UnixListener, UnixStream};
use tokio::process::{Child, Command};
use tokio::signal::unix::{SignalKind, signal};

/// The shortest limit on a socket's path, which is macOS's.
const LONGEST_SOCKET_PATH: usize = 103;

pub type Stream = UnixStream;

pub fn is_root() -> bool {
    geteuid().is_root()
}

/// Whether a program started with these variables could show a window.
pub fn has_display(is_set: impl Fn(&str) -> bool) -> bool {
    cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Makes a folder, with its parents, that only this user can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    require_own(path)?;
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// A new file that only this user can read.
pub fn create_private_file(path: &Path) -> io::Result<fs::File> {
    fs::File::options().write(true).create_new(true).mode(0o600).open(path)
}

fn require_own(path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path)?.uid() == geteuid().as_raw() {
        return Ok(());
    }
    Err(io::Error::new(ErrorKind::PermissionDenied, format!("{} belongs to another user", path.display())))
}

/// In the session's folder, unless that path is too long for a socket.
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

fn is_own_peer(stream: &Stream) -> bool {
    stream.peer_cred().is_ok_and(|peer| peer.uid() == geteuid().as_raw())
}

pub async fn connect(session_dir: &Path) -> io::Result<Stream> {
    let stream = UnixStream::connect(socket_path(session_dir)).await?;
    if is_own_peer(&stream) {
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
            if is_own_peer(&stream) {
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

/// Lets the daemon outlive the terminal, and the Ctrl-C, of the command that started it.
pub fn leave_terminal() {
    let _ = setsid();
}

/// Whether this process may read its terminal without being suspended.
pub fn is_in_the_foreground() -> bool {
    rustix::termios::tcgetpgrp(io::stdin()).is_ok_and(|group| group == rustix::process::getpgrp())
}

pub async fn termination_requested() {
    match (signal(SignalKind::terminate()), signal(SignalKind::interrupt())) {
        (Ok(mut terminate), Ok(mut interrupt)) => tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        },
        _ => std::future::pending().await,
    }
}

fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(i32::try_from(id).ok()?)
}

/// A process's state, as `ps` abbreviates it, and its parent.
pub(crate) fn status_of(id: u32) -> Option<(char, u32)> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    Some((fields.next()?.chars().next()?, fields.next()?.parse().ok()?))
}

pub fn is_runnable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|it| it.is_file() && it.mode() & 0o111 != 0)
}

/// Its main thread is running, or would be if it had a core.
pub fn is_busy(id: u32) -> bool {
    status_of(id).is_some_and(|(state, _)| state == 'R')
}

/// By a signal, or in a debugger.
pub fn is_stopped(id: u32) -> bool {
    status_of(id).is_some_and(|(state, _)| matches!(state, 'T' | 't'))
}

/// The file name of the program that it was started as.
pub fn process_name(id: u32) -> Option<String> {
    let words = fs::read(format!("/proc/{id}/cmdline")).ok()?;
    let program = String::from_utf8_lossy(words.split(|&byte| byte == 0).next()?).into_owned();
    Some(program.split(" -").next()?.rsplit('/').next()?.to_owned())
}

pub fn is_running(id: u32) -> bool {
    // In a container with no init, a process that has ended is never collected.
    let has_ended = status_of(id).is_some_and(|(state, _)| state == 'Z');
    !has_ended && pid(id).is_some_and(|pid| test_kill_process(pid).is_ok())
}

/// A program that reads descriptor 3 and writes descriptor 4, as Chromium does for DevTools.
/// Dropping it kills the program and all that it started.
pub struct PipedChild {
    child: Child,
    group: Option<Pid>,
}

impl PipedChild {
    pub fn spawn(mut command: Command) -> io::Result<(Self, pipe::Sender, pipe::Receiver)> {
        let (to_child, child_reads) = pipe::pipe()?;
        let (child_writes, from_child) = pipe::pipe()?;
        let mappings = vec![
            FdMapping { parent_fd: child_reads.into_blocking_fd()?, child_fd: 3 },
            FdMapping { parent_fd: child_writes.into_blocking_fd()?, child_fd: 4 },
        ];
        let child = command.fd_mappings(mappings).map_err(io::Error::other)?.process_group(0).spawn()?;
        Ok((Self { group: child.id().and_then(pid), child }, to_child, from_child))
    }

    pub async fn exited(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait().await;
        // Now, while its helpers still hold the group's id: later it could be someone else's.
        self.kill();
        status
    }

    pub fn kill(&mut self) {
        if let Some(group) = self.group.take() {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Drop for PipedChild {
    fn drop(&mut self) {
        self.kill();
    }
}
