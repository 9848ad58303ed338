//! Programs that must end with their session, and all that they start.
//!
//! Each runs under a keeper: a small foveal process that adopts its orphans, and ends them all when
//! its own standard input closes. That happens on `close`, and also when the daemon is killed.
//! macOS lets no process adopt, so there a keeper knows its own by their session, and by a roll call.

use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustix::process::{Signal, WaitOptions, kill_process, setsid, wait};
use tokio::process::{ChildStdin, Command};
use tokio::sync::watch;

use super::family::Family;
use super::processes::pid;
use super::table;
use crate::program::{KEEPER_COMMAND, NOT_RUNNABLE, Program};

/// How long programs get to end by themselves, before they are killed.
const GRACE: Duration = Duration::from_millis(1500);
const RECHECK: Duration = Duration::from_millis(20);
/// How often a keeper that cannot adopt looks for new processes, before they become orphans.
const ROLL_CALL: Duration = Duration::from_millis(200);

/// Dropping it ends the program too.
pub struct Kept {
    keeper: u32,
    lifeline: Mutex<Option<ChildStdin>>,
    status: watch::Receiver<Option<ExitStatus>>,
}

impl Kept {
    pub fn start(program: &Program) -> io::Result<Self> {
        Self::spawn(program, false).map(|(kept, _)| kept)
    }

    /// Returns with the first line that the program writes, by which it says that it is ready.
    pub async fn start_service(program: &Program) -> io::Result<(Self, String)> {
        let (kept, output) = Self::spawn(program, true)?;
        Ok((kept, program.first_line(output.ok_or(io::ErrorKind::BrokenPipe)?).await?))
    }

    fn spawn(program: &Program, is_heard: bool) -> io::Result<(Self, Option<tokio::process::ChildStdout>)> {
        let log = program.open_log()?;
        let mut keeper = Command::new(std::env::current_exe()?)
            .args([KEEPER_COMMAND, "--"])
            .args(&program.words)
            .env_clear()
            .envs(program.environment.iter())
            .current_dir(&program.folder)
            .stdin(Stdio::piped())
            .stdout(if is_heard { Stdio::piped() } else { log.try_clone()?.into() })
            .stderr(log)
            .spawn()?;
        let (tell, status) = watch::channel(None);
        let (id, lifeline, output) =
            (keeper.id().unwrap_or_default(), keeper.stdin.take(), keeper.stdout.take());
        tokio::spawn(async move { tell.send(Some(keeper.wait().await.unwrap_or_default())) });
        Ok((Self { keeper: id, lifeline: Mutex::new(lifeline), status }, output))
    }

    /// The program and all that it has started.
    pub fn processes(&self) -> Vec<u32> {
        if self.is_running() { Family::of(self.keeper).members(&table::all()) } else { Vec::new() }
    }

    /// The program's own, once all that it started has ended too.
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

/// The keeper itself. Its result is the program's exit status, as a shell gives it.
pub fn keep(words: &[String]) -> u8 {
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
    let family = &*Box::leak(Box::new(Mutex::new(Family::of(std::process::id()))));
    let members = move || family.lock().map(|mut it| it.members(&table::all())).unwrap_or_default();
    std::thread::spawn(move || {
        let _ = io::stdin().read_to_end(&mut Vec::new());
        end_all(members);
    });
    if !has_adopted {
        std::thread::spawn(move || {
            while !members().is_empty() {
                std::thread::sleep(ROLL_CALL);
            }
        });
    }
    let code = await_children(program);
    while !has_adopted && !members().is_empty() {
        std::thread::sleep(ROLL_CALL);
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

/// Never returns: the keeper's own thread ends the process when none is left.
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
