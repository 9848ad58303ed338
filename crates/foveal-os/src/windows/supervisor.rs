//! Programs that must end with their session, and all that they start.
//!
//! Each runs in a job object, which ends on `close`, and also when the daemon is killed. The supervisor is the
//! job's first process. It has only its three standard handles to pass on, so it can leave the start to
//! the standard library, which knows how to quote for a batch file.

use std::ffi::OsString;
use std::io;
use std::os::windows::io::OwnedHandle;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use super::job::JobObject;
use super::socket::pipe_to_a_child;
use super::spawn::{Spawn, null_device};
use crate::Environment;
use crate::program::{NOT_RUNNABLE, Program, SUPERVISOR_COMMAND};

const EXIT_TIMEOUT: Duration = Duration::from_secs(3);

/// A program that runs under a supervisor. Dropping it ends the program.
pub struct Supervised {
    supervisor: u32,
    job: Arc<JobObject>,
    code: watch::Receiver<Option<i32>>,
}

impl Supervised {
    pub fn start(program: &Program) -> io::Result<Self> {
        Self::spawn(program, program.open_log()?.into())
    }

    /// Starts the program, and waits for its first line of output, which says that it is ready.
    pub async fn start_service(program: &Program) -> io::Result<(Self, String)> {
        let (heard, output) = pipe_to_a_child()?;
        let supervised = Self::spawn(program, output)?;
        Ok((supervised, program.first_line(heard).await?))
    }

    fn spawn(program: &Program, output: OwnedHandle) -> io::Result<Self> {
        let (job, words) = (Arc::new(JobObject::new()?), program.words.iter().map(String::as_str));
        let supervisor = Spawn {
            program: &std::env::current_exe()?,
            arguments: [SUPERVISOR_COMMAND, "--"].into_iter().chain(words).map(OsString::from).collect(),
            environment: &program.environment,
            folder: Some(&program.folder),
            handles: vec![null_device()?, output, program.open_log()?.into()],
            job: Some(&job),
        }
        .start(CREATE_NO_WINDOW)?;
        let (tell, code) = watch::channel(None);
        let supervised = Self { supervisor: supervisor.id, job: job.clone(), code };
        tokio::spawn(async move {
            let code = supervisor.exited().await.ok().and_then(|status| status.code());
            job.emptied().await;
            tell.send(Some(code.unwrap_or(1)))
        });
        Ok(supervised)
    }

    /// Returns the ids of the program and its descendants.
    pub fn processes(&self) -> Vec<u32> {
        self.job.processes().into_iter().filter(|&id| id != self.supervisor).collect()
    }

    /// Returns the program's exit code, once its descendants have ended too.
    pub fn exit_code(&self) -> Option<i32> {
        *self.code.borrow()
    }

    pub fn is_running(&self) -> bool {
        self.exit_code().is_none()
    }

    /// Kills the program at once, since it could answer any gentler request with a dialog.
    pub async fn end(&self) {
        self.job.kill();
        let _ = tokio::time::timeout(EXIT_TIMEOUT, self.code.clone().wait_for(Option::is_some)).await;
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        self.job.kill();
    }
}

/// The supervisor's main function. It exits with the program's status, and returns only if that cannot start.
pub fn supervise(words: &[String]) -> u8 {
    let Some((name, arguments)) = words.split_first() else { return NOT_RUNNABLE };
    let found = Environment::current().find_program(name, &std::env::current_dir().unwrap_or_default());
    match Command::new(found.unwrap_or_else(|| PathBuf::from(name))).args(arguments).status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => {
            eprintln!("{name} cannot be run: {error}");
            NOT_RUNNABLE
        }
    }
}
