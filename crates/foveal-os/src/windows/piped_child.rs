//! Starts the browser's process, with the pipes for DevTools.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use tokio::net::windows::named_pipe::NamedPipeClient;
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use super::job::JobObject;
use super::socket::pipe_to_a_child;
use super::spawn::{Child, Spawn, null_device};
use crate::Environment;

const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// A program that is told two pipes on its command line, as Chromium is for DevTools.
/// Dropping it, or this process's death, kills the program and all that it started.
pub struct PipedChild {
    child: Child,
    job: JobObject,
}

impl PipedChild {
    /// `variables` are added to this process's own. Its standard error goes to `log`.
    pub fn spawn(
        program: &Path,
        arguments: &[String],
        variables: &[(String, String)],
        log: File,
    ) -> io::Result<(Self, NamedPipeClient, NamedPipeClient)> {
        let ((to_child, child_reads), (from_child, child_writes)) = (pipe_to_a_child()?, pipe_to_a_child()?);
        // An inherited handle keeps its number.
        let [reads, writes] = [&child_reads, &child_writes].map(|it| it.as_raw_handle().addr());
        let pipes = format!("--remote-debugging-io-pipes={reads},{writes}");
        let job = JobObject::new()?;
        let child = Spawn {
            program,
            arguments: [&pipes].into_iter().chain(arguments).map(OsString::from).collect(),
            environment: &Environment::current()
                .with(variables.iter().map(|(name, value)| (&**name, &**value))),
            folder: None,
            handles: vec![null_device()?, null_device()?, log.into(), child_reads, child_writes],
            job: Some(&job),
        }
        .start(CREATE_NO_WINDOW)?;
        Ok((Self { child, job }, to_child, from_child))
    }

    pub async fn exited(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.exited().await;
        self.kill();
        // Until its helpers have gone too, the files that they hold cannot be removed.
        let _ = tokio::time::timeout(EXIT_TIMEOUT, self.job.emptied()).await;
        status
    }

    pub fn kill(&mut self) {
        self.job.kill();
    }
}
