//! Starting a daemon, with no console and none of its caller's handles: whoever captures a command's
//! output waits until every holder of that pipe has ended.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, PipeWriter};
use std::path::Path;

use tokio::io::AsyncReadExt;
use windows_sys::Win32::System::Threading::{CREATE_BREAKAWAY_FROM_JOB, DETACHED_PROCESS};

use super::socket::pipe_to_a_child;
use super::spawn::{Spawn, null_device};
use crate::{DaemonStart, Environment};

/// A daemon's standard input, which closes when this is dropped or its process dies.
pub type Lifeline = PipeWriter;

/// Runs this program again, without the variable `withheld`, and waits until it writes or ends.
pub async fn start_daemon(
    arguments: &[OsString],
    folder: &Path,
    withheld: &str,
    log: File,
    is_tied: bool,
) -> io::Result<DaemonStart> {
    let (input, lifeline) = match is_tied {
        true => io::pipe().map(|(reader, writer)| (reader.into(), Some(writer)))?,
        false => (null_device()?, None),
    };
    let (mut announcement, output) = pipe_to_a_child()?;
    let daemon = {
        let spawn = Spawn {
            program: &std::env::current_exe()?,
            arguments: arguments.to_vec(),
            environment: &Environment::current().without(&[withheld]),
            folder: Some(folder),
            handles: vec![input, output, log.into()],
            job: None,
        };
        // The caller's job may end with the command. If it lets nobody leave, the daemon must share its fate.
        match spawn.start(DETACHED_PROCESS | CREATE_BREAKAWAY_FROM_JOB) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => spawn.start(DETACHED_PROCESS),
            started => started,
        }?
    };
    if announcement.read_u8().await.is_ok() {
        return Ok(DaemonStart::Announced { id: daemon.id, lifeline });
    }
    daemon.exited().await.map(DaemonStart::Ended)
}
