//! Leases one of a grid's browsers. A separate process holds the session: see `lease_process`.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::Mutex;
use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use crate::grid::{Grid, GridError};
use crate::lease_process::{GridSession, LEASE_COMMAND, LeaseRequest};
use crate::status::GridStatus;

const SHORTEST_KEEP_ALIVE: Duration = Duration::from_millis(250);
const LONGEST_KEEP_ALIVE: Duration = Duration::from_secs(15);
/// How long `release` waits. The lease process keeps trying after that.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(8);
#[cfg(windows)]
const DETACHED_PROCESS: u32 = 8;

#[derive(Debug, Serialize, Deserialize)]
pub enum LeaseError {
    /// A node started the browser, and it ended at once.
    DiedAtStart(Error),
    /// It is worth asking again.
    Transient(Error),
    Other(Error),
}

impl From<Error> for LeaseError {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// A browser that is reserved on a grid. Dropping the lease releases the browser.
pub struct Lease {
    pub(crate) grid: Grid,
    pub(crate) granted: GridSession,
    stdin: Mutex<Option<ChildStdin>>,
    stdout: Mutex<Option<BufReader<ChildStdout>>>,
}

impl Lease {
    /// Waits in the grid's queue for a browser. If the future is dropped, one that comes later is released.
    /// `owner` is the session's folder, which names the lease in the list of processes and on the grid's page.
    pub async fn take(
        grid: &Grid,
        status: &GridStatus,
        arguments: &[String],
        owner: &Path,
    ) -> Result<Self, LeaseError> {
        let failed = |error: io::Error| Error::io("start the process that holds the grid's browser", error);
        let mut process = Command::new(std::env::current_exe().map_err(failed)?);
        // The daemon has no console, so Windows would open a window for its child.
        #[cfg(windows)]
        process.creation_flags(DETACHED_PROCESS);
        let mut process = process
            .arg(LEASE_COMMAND)
            .arg(owner)
            .current_dir(std::env::temp_dir())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(failed)?;
        let ended = || failed(io::Error::other("it ended with no answer"));
        let (mut stdin, stdout) = process.stdin.take().zip(process.stdout.take()).ok_or_else(ended)?;
        tokio::spawn(async move { process.wait().await });
        let lease_request = LeaseRequest {
            url: grid.url.to_string(),
            request: request(status, arguments, &owner.file_name().unwrap_or_default().to_string_lossy()),
            keep_alive_interval: (status.idle_limit() / 4).clamp(SHORTEST_KEEP_ALIVE, LONGEST_KEEP_ALIVE),
        };
        stdin.write_all(format!("{}\n", json!(lease_request)).as_bytes()).await.map_err(failed)?;
        stdin.flush().await.map_err(failed)?;
        let mut stdout = BufReader::new(stdout);
        let granted =
            read_message::<Result<GridSession, LeaseError>>(&mut stdout).await.ok_or_else(ended)??;
        Ok(Self {
            grid: grid.clone(),
            granted,
            stdin: Mutex::new(Some(stdin)),
            stdout: Mutex::new(Some(stdout)),
        })
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Whether the grid has lost the browser; a slow one is not lost. It asks only about the driver's own tab.
    pub async fn is_lost(&self) -> bool {
        let request = self.grid.request(Method::GET, &format!("session/{}/title", self.granted.session));
        match self.grid.call(request).await {
            Err(GridError::Refused { kind, .. }) => !kind.contains("timeout"),
            answer => answer.is_err(),
        }
    }

    /// Starts to release the browser, and does not wait for that.
    pub fn start_release(&self) {
        lock(&self.stdin).take();
    }

    /// Releases the browser. An error means that the grid has not confirmed it.
    pub async fn release(&self) -> Result<()> {
        self.start_release();
        let Some(mut stdout) = lock(&self.stdout).take() else { return Ok(()) };
        let outcome = async {
            match read_message(&mut stdout).await {
                Some(outcome) => outcome,
                // Someone has killed the lease process.
                None => self.grid.end_session(&self.granted.session).await,
            }
        };
        let silent = |_| Err(Error::new(Code::Timeout, format!("{} has not answered", self.grid)));
        timeout(RELEASE_TIMEOUT, outcome).await.unwrap_or_else(silent)
    }
}

async fn read_message<T: DeserializeOwned>(stdout: &mut BufReader<ChildStdout>) -> Option<T> {
    let mut line = String::new();
    stdout.read_line(&mut line).await.ok()?;
    serde_json::from_str(&line).ok()
}

/// Builds a request for any of the grid's Chromiums. Naming one that it lacks would turn a failure into a wait.
fn request(status: &GridStatus, arguments: &[String], name: &str) -> Value {
    let default = status.chromiums.is_empty().then_some("chrome");
    let choices = status.chromiums.iter().map(String::as_str).chain(default).map(|browser| {
        let key = if browser.to_lowercase().contains("edge") { "ms:edgeOptions" } else { "goog:chromeOptions" };
        // With the driver's own switch, a page could open popups that it cannot in a user's browser.
        json!({"browserName": browser, key: {"args": arguments, "excludeSwitches": ["disable-popup-blocking"]}})
    });
    let always = json!({"unhandledPromptBehavior": "ignore", "se:name": format!("foveal {name}")});
    json!({"capabilities": {"alwaysMatch": always, "firstMatch": Vec::from_iter(choices)}})
}
