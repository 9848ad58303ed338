//! Starts a daemon, which then detaches from the terminal by itself.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Stdio;

use tokio::io::AsyncReadExt;
use tokio::process::{ChildStdin, Command};

use crate::DaemonStart;

/// A daemon's standard input, which closes when this is dropped or its process dies.
pub type Lifeline = ChildStdin;

/// Runs this program again, without the variable `withheld`, and waits until it writes or ends.
pub async fn start_daemon(
    arguments: &[OsString],
    folder: &Path,
    withheld: &str,
    log: File,
    is_tied: bool,
) -> io::Result<DaemonStart> {
    let mut daemon = Command::new(std::env::current_exe()?)
        .args(arguments)
        .current_dir(folder)
        .env_remove(withheld)
        .stdin(if is_tied { Stdio::piped() } else { Stdio::null() })
        .stdout(Stdio::piped())
        .stderr(log)
        .spawn()?;
    if let (Some(id), Some(mut output)) = (daemon.id(), daemon.stdout.take())
        && output.read_u8().await.is_ok()
    {
        return Ok(DaemonStart::Announced { id, lifeline: daemon.stdin.take() });
    }
    daemon.wait().await.map(DaemonStart::Ended)
}
