//! The lease process, which holds one of a grid's sessions.
//!
//! It asks for the session, keeps it from the grid's idle timeout, and ends it once its own standard input closes.
//! That happens on `close`, when an `open` gives up, and when the daemon is killed. It stays in the grid's queue
//! even after that: some grids start the browser whether or not anyone still listens, and only the answer names it.

use std::io::{self, BufRead, Write};
use std::time::Duration;

use foveal_core::error::{Error, Result};
use reqwest::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::time::sleep;
use url::Url;

use crate::grid::{Grid, GridError};
use crate::lease::LeaseError;

/// The hidden subcommand that runs `run_lease_process`.
pub const LEASE_COMMAND: &str = "hold";
/// How long to wait for a session that is no longer wanted. Selenium's own queue gives up after 5 minutes.
const LONGEST_UNWANTED: Duration = Duration::from_secs(15 * 60);
const LONGEST_CALL: Duration = Duration::from_secs(30);
const SECONDS_BETWEEN_TRIES: [u64; 5] = [1, 2, 5, 15, 30];
const NO_SUCH_SESSION: &str = "invalid session id";
/// The driver's words for a browser that ended at once.
const STARTUP_CRASH_MESSAGES: [&str; 3] = ["instance exited", "failed to start", "DevToolsActivePort"];
/// The hub's words for a request that its queue has dropped, and for one that it sent to a dead node. It goes on
/// choosing such a node for minutes.
const TRANSIENT_MESSAGES: [&str; 3] =
    ["request timed out", "Timed out creating session", "/se/grid/node/session"];

/// The first line of the process's input. As an argument, the login would show in the list of processes.
#[derive(Serialize, Deserialize)]
pub(crate) struct LeaseRequest {
    pub url: String,
    pub request: Value,
    pub keep_alive_interval: Duration,
}

/// The first line of the process's output. The second says whether the first try to end the session worked.
#[derive(Serialize, Deserialize)]
pub(crate) struct GridSession {
    pub session: String,
    pub devtools: Option<String>,
}

pub async fn run_lease_process() {
    foveal_os::leave_terminal();
    let termination = tokio::spawn(foveal_os::termination_requested());
    let mut line = String::new();
    let _ = io::stdin().lock().read_line(&mut line);
    let Ok(lease) = serde_json::from_str::<LeaseRequest>(&line) else { return };
    let Some(grid) = Url::parse(&lease.url).ok().and_then(|url| Grid::at(url).ok()) else { return };
    let (on_close, stdin_closed) = oneshot::channel::<()>();
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        drop(on_close);
    });
    let mut released = std::pin::pin!(async {
        tokio::select! {
            _ = stdin_closed => {}
            _ = termination => {}
        }
    });
    let mut is_wanted = true;
    let give_up = async {
        (&mut released).await;
        is_wanted = false;
        sleep(LONGEST_UNWANTED).await;
    };
    let answer = tokio::select! {
        answer = grid.start_session(&lease.request) => answer,
        () = give_up => return,
    };
    write_message(&answer);
    let Ok(GridSession { session, .. }) = answer else { return };
    if is_wanted {
        tokio::select! {
            () = grid.keep_alive(&session, lease.keep_alive_interval) => {}
            () = released => {}
        }
    }
    let mut outcome = grid.end_session(&session).await;
    write_message(&outcome);
    for seconds in SECONDS_BETWEEN_TRIES {
        if outcome.is_err() {
            sleep(Duration::from_secs(seconds)).await;
            outcome = grid.end_session(&session).await;
        }
    }
}

/// Writes a line to the daemon. Errors are ignored, since the daemon may have gone.
fn write_message(message: &impl Serialize) {
    let _ = writeln!(io::stdout(), "{}", serde_json::to_string(message).unwrap_or_default());
}

impl Grid {
    async fn start_session(&self, request: &Value) -> Result<GridSession, LeaseError> {
        let granted = self.call(self.post("session", request)).await.and_then(|answer| {
            let session = answer["sessionId"].as_str().ok_or(GridError::NotWebDriver(StatusCode::OK))?.into();
            Ok(GridSession { session, devtools: answer["capabilities"]["se:cdp"].as_str().map(String::from) })
        });
        granted.map_err(|failure| {
            let says =
                |words: &str| matches!(&failure, GridError::Refused { reason, .. } if reason.contains(words));
            if STARTUP_CRASH_MESSAGES.into_iter().any(says) {
                LeaseError::DiedAtStart(self.to_error(failure))
            } else if TRANSIENT_MESSAGES.into_iter().any(says) {
                LeaseError::Transient(self.to_error(failure))
            } else {
                LeaseError::Other(self.to_error(failure))
            }
        })
    }

    /// Returns when the grid has ended the session. The call is one that the driver answers without the page.
    async fn keep_alive(&self, session: &str, keep_alive_interval: Duration) {
        loop {
            sleep(keep_alive_interval).await;
            let request = self.request(Method::GET, &format!("session/{session}/timeouts"));
            let answer = self.call(request.timeout(LONGEST_CALL)).await;
            if matches!(answer, Err(GridError::Refused { kind, .. }) if kind == NO_SUCH_SESSION) {
                return;
            }
        }
    }

    pub(crate) async fn end_session(&self, session: &str) -> Result<(), Error> {
        let request = self.request(Method::DELETE, &format!("session/{session}"));
        match self.call(request.timeout(LONGEST_CALL)).await {
            Err(GridError::Refused { kind, .. }) if kind == NO_SUCH_SESSION => Ok(()),
            Err(GridError::NotWebDriver(status)) if status.is_success() => Ok(()),
            answer => answer.map(drop).map_err(|failure| self.to_error(failure)),
        }
    }
}
