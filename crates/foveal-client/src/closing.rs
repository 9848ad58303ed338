//! Makes sure that `close` ends a session, even one whose daemon no longer answers.

use std::fs::{self, File};
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::home::SessionDir;

/// The daemon holds this file's lock for as long as it runs.
pub const LOCK_FILE: &str = "lock";
pub const PID_FILE: &str = "daemon.pid";
const KILL_LIMIT: Duration = Duration::from_secs(2);

/// Returns the process id of the session's daemon, without asking it.
pub fn daemon_id(dir: &SessionDir) -> Option<u32> {
    let is_running = File::open(dir.file(LOCK_FILE)).ok()?.try_lock().is_err();
    let id = fs::read_to_string(dir.file(PID_FILE)).ok()?.parse().ok()?;
    let is_foveal = foveal_os::process_name(id)? == foveal_os::process_name(std::process::id())?;
    (is_running && is_foveal).then_some(id)
}

/// Returns whether the daemon has ended. Its browser and programs end by themselves once it has.
pub async fn kill(id: u32) -> bool {
    foveal_os::kill(id);
    await_exit(id, KILL_LIMIT).await
}

/// Returns whether it ended in time. The daemon is nobody's child, so there is no event for its end.
pub async fn await_exit(id: u32, longest: Duration) -> bool {
    let deadline = Instant::now() + longest;
    while foveal_os::is_running(id) {
        if Instant::now() >= deadline {
            return false;
        }
        sleep(Duration::from_millis(2)).await;
    }
    true
}
