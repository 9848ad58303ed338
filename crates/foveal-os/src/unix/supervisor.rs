//! Programs that must end with their session, and all that they start.
//!
//! Each runs under a supervisor: a small foveal process that adopts its orphans, and ends them all when
//! its own standard input closes. That happens on `close`, and also when the daemon is killed.
//! macOS has no subreapers, so there a supervisor finds them by their session id and by polling.

use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustix::process::{Signal, WaitOptions, kill_process, setsid, wait};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::watch;

use super::process_tree::ProcessTree;
use super::processes::pid;
use super::table;
use crate::program::{NOT_RUNNABLE, Program, SUPERVISOR_COMMAND};

/// How long programs get to end by themselves, before they are killed.
const GRACE: Duration = Duration::from_millis(1500);
const RECHECK: Duration = Duration::from_millis(20);
/// How often a supervisor that is no subreaper looks for new processes, before they become orphans.
const ORPHAN_POLL: Duration = Duration::from_millis(200);

/// A program that runs under a supervisor. Dropping it ends the program.
pub struct Supervised {
    supervisor: u32,
    lifeline: Mutex<Option<ChildStdin>>,
    status: watch::Receiver<Option<ExitStatus>>,
}

impl Supervised {
    pub fn start(program: &Program) -> io::Result<Self> {
        Self::spawn(program, false).map(|(supervised, _)| supervised)
    }

    /// Starts the program, and waits for its first line of output, which says that it is ready.
    pub async fn start_service(program: &Program) -> io::Result<(Self, String)> {
        let (supervised, output) = Self::spawn(program, true)?;
        Ok((supervised, program.first_line(output.ok_or(io::ErrorKind::BrokenPipe)?).await?))
    }

    fn spawn(program: &Program, pipes_stdout: bool) -> io::Result<(Self, Option<ChildStdout>)> {
        let log = program.open_log()?;
        let mut supervisor = Command::new(std::env::current_exe()?)
            .args([SUPERVISOR_COMMAND, "--"])
            .args(&program.words)
            .env_clear()
            .envs(program.environment.iter())
            .current_dir(&program.folder)
            .stdin(Stdio::piped())
            .stdout(if pipes_stdout { Stdio::piped() } else { log.try_clone()?.into() })
            .stderr(log)
            .spawn()?;
        let (tell, status) = watch::channel(None);
        let (id, lifeline, output) =
            (supervisor.id().unwrap_or_default(), supervisor.stdin.take(), supervisor.stdout.take());
        tokio::spawn(async move { tell.send(Some(supervisor.wait().await.unwrap_or_default())) });
        Ok((Self { supervisor: id, lifeline: Mutex::new(lifeline), status }, output))
    }

    /// Returns the ids of the program and its descendants.
    pub fn processes(&self) -> Vec<u32> {
        if self.is_running() { ProcessTree::of(self.supervisor).members(&table::all()) } else { Vec::new() }
    }

    /// Returns the program's exit code, once its descendants have ended too.
    pub fn exit_code(&self) -> Option<i32> {
        self.status.borrow().map(|status| status.code().unwrap_or(1))
    }

    pub fn is_running(&self) -> bool {
        self.status.borrow().is_none()
    }

    pub async fn end(&self) {
        drop(self.lifeline.lock().map(|mut lifeline| lifeline.take()));
        let mut status = self.status.clone();
        let _ = tokio::time::timeout(GRACE * 2, status.wait_for(Option::is_some)).await;
    }
}

/// The supervisor's main function. Returns the program's exit status, as a shell reports it.
pub fn supervise(words: &[String]) -> u8 {
    let _ = setsid();
    let has_adopted = adopt_orphans();
    let Some((name, arguments)) = words.split_first() else { return NOT_RUNNABLE };
    let program = match std::process::Command::new(name).args(arguments).stdin(Stdio::null()).spawn() {
        Ok(program) => program.id(),
        Err(error) => {
            eprintln!("{name} cannot be run: {error}");
            return NOT_RUNNABLE;
        }
    };
    let tree = &*Box::leak(Box::new(Mutex::new(ProcessTree::of(std::process::id()))));
    let members = move || tree.lock().map(|mut it| it.members(&table::all())).unwrap_or_default();
    std::thread::spawn(move || {
        let _ = io::stdin().read_to_end(&mut Vec::new());
        end_all(members);
    });
    if !has_adopted {
        std::thread::spawn(move || {
            while !members().is_empty() {
                std::thread::sleep(ORPHAN_POLL);
            }
        });
    }
    let code = await_children(program);
    while !has_adopted && !members().is_empty() {
        std::thread::sleep(ORPHAN_POLL);
    }
    code
}

#[cfg(target_os = "linux")]
fn adopt_orphans() -> bool {
    rustix::process::set_child_subreaper(Some(rustix::process::getpid())).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn adopt_orphans() -> bool {
    false
}

fn await_children(program: u32) -> u8 {
    let mut code = 0;
    loop {
        match wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid.as_raw_pid() as u32 == program => {
                let status = ExitStatus::from_raw(status.as_raw());
                code = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1);
            }
            Err(rustix::io::Errno::CHILD) => return code as u8,
            _ => {}
        }
    }
}

/// Never returns: the supervisor's main thread exits when no descendant is left.
fn end_all(members: impl Fn() -> Vec<u32>) {
    let signal_all = |signal| {
        for pid in members().into_iter().filter_map(pid) {
            let _ = kill_process(pid, signal);
        }
    };
    let began = Instant::now();
    signal_all(Signal::TERM);
    signal_all(Signal::CONT);
    loop {
        std::thread::sleep(RECHECK);
        if began.elapsed() > GRACE {
            signal_all(Signal::KILL);
        }
    }
}
