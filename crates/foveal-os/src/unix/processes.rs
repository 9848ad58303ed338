//! Facts about any process.

use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use super::table;
#[cfg(target_os = "linux")]
pub use super::table::script_name;
pub use super::table::{children_of, is_busy, process_name};

/// A row of the system's table of processes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Process {
    pub id: u32,
    pub parent: u32,
    pub session: u32,
    /// The start time, in the system's own unit. It tells a process from a later one with the same id.
    pub started: u64,
    pub state: State,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum State {
    Alive,
    Stopped,
    /// A zombie: its parent has not reaped it yet.
    Ended,
}

pub(super) fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(i32::try_from(id).ok()?)
}

/// Whether the process is stopped by a signal or a debugger.
pub fn is_stopped(id: u32) -> bool {
    table::one(id).is_some_and(|it| it.state == State::Stopped)
}

pub fn is_running(id: u32) -> bool {
    // In a container with no init, a process that has ended is never collected.
    let has_ended = table::one(id).is_some_and(|it| it.state == State::Ended);
    !has_ended && pid(id).is_some_and(|pid| test_kill_process(pid).is_ok())
}

pub fn parent_of(id: u32) -> Option<u32> {
    table::one(id).map(|it| it.parent)
}

pub fn kill(id: u32) {
    let _ = pid(id).map(|pid| kill_process(pid, Signal::KILL));
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use foveal_test_support::eventually;

    use super::*;

    #[test]
    fn a_process_is_followed_from_its_start_to_its_end() {
        let mut child = Command::new("sleep").arg("60").spawn().unwrap();
        let id = child.id();
        eventually("it sleeps", || process_name(id).as_deref() == Some("sleep") && !is_busy(id));
        assert!(is_running(id) && !is_stopped(id));
        assert_eq!(parent_of(id), Some(std::process::id()));
        assert!(children_of(std::process::id()).contains(&id));
        assert!(table::all().iter().any(|it| it.id == id && it.parent == std::process::id()));

        kill_process(pid(id).unwrap(), Signal::STOP).unwrap();
        eventually("it is stopped", || is_stopped(id));
        child.kill().unwrap();
        eventually("it has ended", || !is_running(id));
        child.wait().unwrap();
    }
}
