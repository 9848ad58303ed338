//! Programs that must end with their session, and all that they start.
//!
//! Each runs in a job, which ends on `close`, and also when the daemon is killed. The keeper is the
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

use super::job::Job;
use super::socket::pipe_to_a_child;
use super::spawn::{Spawn, nowhere};
use crate::Environment;
use crate::program::{KEEPER_COMMAND, NOT_RUNNABLE, Program};

const LONGEST_TO_DIE: Duration = Duration::from_secs(3);

/// Dropping it ends the program too.
pub struct Kept {
    keeper: u32,
    job: Arc<Job>,
    code: watch::Receiver<Option<i32>>,
}

impl Kept {
    pub fn start(program: &Program) -> io::Result<Self> {
        Self::spawn(program, program.open_log()?.into())
    }

    /// Returns with the first line that the program writes, by which it says that it is ready.
    pub async fn start_service(program: &Program) -> io::Result<(Self, String)> {
        let (heard, output) = pipe_to_a_child()?;
        let kept = Self::spawn(program, output)?;
        Ok((kept, program.first_line(heard).await?))
    }

    fn spawn(program: &Program, output: OwnedHandle) -> io::Result<Self> {
        let (job, words) = (Arc::new(Job::new()?), program.words.iter().map(String::as_str));
        let keeper = Spawn {
            program: &std::env::current_exe()?,
            arguments: [KEEPER_COMMAND, "--"].into_iter().chain(words).map(OsString::from).collect(),
            environment: &program.environment,
            folder: Some(&program.folder),
            handles: vec![nowhere()?, output, program.open_log()?.into()],
            job: Some(&job),
        }
        .start(CREATE_NO_WINDOW)?;
        let (tell, code) = watch::channel(None);
        let kept = Self { keeper: keeper.id, job: job.clone(), code };
        tokio::spawn(async move {
            let code = keeper.exited().await.ok().and_then(|status| status.code());
            job.emptied().await;
            tell.send(Some(code.unwrap_or(1)))
        });
        Ok(kept)
    }

    /// The program and all that it has started.
    pub fn processes(&self) -> Vec<u32> {
        self.job.processes().into_iter().filter(|&id| id != self.keeper).collect()
    }

    /// The program's own, once all that it started has ended too.
    pub fn exit_code(&self) -> Option<i32> {
        *self.code.borrow()
    }

    pub fn is_running(&self) -> bool {
        self.exit_code().is_none()
    }

    /// At once: Windows has no request to end that a program may not answer with a dialog.
    pub async fn end(&self) {
        self.job.kill();
        let _ = tokio::time::timeout(LONGEST_TO_DIE, self.code.clone().wait_for(Option::is_some)).await;
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        self.job.kill();
    }
}

/// The keeper itself. It exits with the program's status, and returns only if that would not start.
pub fn keep(words: &[String]) -> u8 {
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
