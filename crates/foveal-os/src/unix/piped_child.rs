//! Starts the browser's process, with the pipes for DevTools.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};

use super::processes::pid;

/// A program that reads descriptor 3 and writes descriptor 4, as Chromium does for DevTools.
/// Dropping it kills the program and all that it started.
pub struct PipedChild {
    child: Child,
    group: Option<Pid>,
}

impl PipedChild {
    /// `variables` are added to this process's own. Its standard error goes to `log`.
    pub fn spawn(
        program: &Path,
        arguments: &[String],
        variables: &[(String, String)],
        log: File,
    ) -> io::Result<(Self, pipe::Sender, pipe::Receiver)> {
        let mut command = Command::new(program);
        command.args(arguments).envs(variables.iter().cloned());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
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
        // Kill the group now, while its helpers still hold the id. Later the id could be someone else's.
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
