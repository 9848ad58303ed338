//! The process that holds one of a grid's sessions.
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

use crate::grid::{Fault, Grid};
use crate::lease::Refusal;

/// The hidden subcommand that runs `hold`.
pub const HOLDER_COMMAND: &str = "hold";
/// For an answer that nobody wants any more. Selenium's own queue gives up after 5 minutes.
const LONGEST_UNWANTED: Duration = Duration::from_secs(15 * 60);
const LONGEST_CALL: Duration = Duration::from_secs(30);
const SECONDS_BETWEEN_TRIES: [u64; 5] = [1, 2, 5, 15, 30];
const NO_SUCH_SESSION: &str = "invalid session id";
/// The driver's words for a browser that ended at once.
const DEATHS: [&str; 3] = ["instance exited", "failed to start", "DevToolsActivePort"];
/// The hub's words for a request that its queue has dropped, and for one that it sent to a dead node. It goes on
/// choosing such a node for minutes.
const SETBACKS: [&str; 3] = ["request timed out", "Timed out creating session", "/se/grid/node/session"];

/// The first line of its input. As an argument, the login would show in the list of processes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Brief {
    pub url: String,
    pub request: Value,
    pub pulse: Duration,
}

/// The first line of its output. The second says whether the first try to give the session back worked.
#[derive(Serialize, Deserialize)]
pub(crate) struct Grant {
    pub session: String,
    pub devtools: Option<String>,
}

pub async fn hold() {
    foveal_os::leave_terminal();
    let termination = tokio::spawn(foveal_os::termination_requested());
    let mut line = String::new();
    let _ = io::stdin().lock().read_line(&mut line);
    let Ok(brief) = serde_json::from_str::<Brief>(&line) else { return };
    let Some(grid) = Url::parse(&brief.url).ok().and_then(|url| Grid::at(url).ok()) else { return };
    let (cut, lifeline) = oneshot::channel::<()>();
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        drop(cut);
    });
    let mut released = std::pin::pin!(async {
        tokio::select! {
            _ = lifeline => {}
            _ = termination => {}
        }
    });
    let mut is_wanted = true;
    let patience = async {
        (&mut released).await;
        is_wanted = false;
        sleep(LONGEST_UNWANTED).await;
    };
    let answer = tokio::select! {
        answer = grid.start_session(&brief.request) => answer,
        () = patience => return,
    };
    say(&answer);
    let Ok(Grant { session, .. }) = answer else { return };
    if is_wanted {
        tokio::select! {
            () = grid.keep_alive(&session, brief.pulse) => {}
            () = released => {}
        }
    }
    let mut outcome = grid.end_session(&session).await;
    say(&outcome);
    for seconds in SECONDS_BETWEEN_TRIES {
        if outcome.is_err() {
            sleep(Duration::from_secs(seconds)).await;
            outcome = grid.end_session(&session).await;
        }
    }
}

/// The daemon may have gone.
fn say(message: &impl Serialize) {
    let _ = writeln!(io::stdout(), "{}", serde_json::to_string(message).unwrap_or_default());
}

impl Grid {
    async fn start_session(&self, request: &Value) -> Result<Grant, Refusal> {
        let granted = self.call(self.post("session", request)).await.and_then(|answer| {
            let session = answer["sessionId"].as_str().ok_or(Fault::Foreign(StatusCode::OK))?.into();
            Ok(Grant { session, devtools: answer["capabilities"]["se:cdp"].as_str().map(String::from) })
        });
        granted.map_err(|fault| {
            let says =
                |words: &str| matches!(&fault, Fault::Refused { reason, .. } if reason.contains(words));
            if DEATHS.into_iter().any(says) {
                Refusal::DiedAtStart(self.explain(fault))
            } else if SETBACKS.into_iter().any(says) {
                Refusal::Passing(self.explain(fault))
            } else {
                Refusal::Other(self.explain(fault))
            }
        })
    }

    /// Returns when the grid has ended the session. The call is one that the driver answers without the page.
    async fn keep_alive(&self, session: &str, pulse: Duration) {
        loop {
            sleep(pulse).await;
            let request = self.request(Method::GET, &format!("session/{session}/timeouts"));
            let answer = self.call(request.timeout(LONGEST_CALL)).await;
            if matches!(answer, Err(Fault::Refused { kind, .. }) if kind == NO_SUCH_SESSION) {
                return;
            }
        }
    }

    pub(crate) async fn end_session(&self, session: &str) -> Result<(), Error> {
        let request = self.request(Method::DELETE, &format!("session/{session}"));
        match self.call(request.timeout(LONGEST_CALL)).await {
            Err(Fault::Refused { kind, .. }) if kind == NO_SUCH_SESSION => Ok(()),
            Err(Fault::Foreign(status)) if status.is_success() => Ok(()),
            answer => answer.map(drop).map_err(|fault| self.explain(fault)),
        }
    }
}
