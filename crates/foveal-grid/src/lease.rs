//! One of a grid's browsers, for as long as this value lasts. A process of its own holds it: see `holder`.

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

use crate::grid::{Fault, Grid};
use crate::holder::{Brief, Grant, HOLDER_COMMAND};
use crate::survey::Survey;

const SHORTEST_PULSE: Duration = Duration::from_millis(250);
const LONGEST_PULSE: Duration = Duration::from_secs(15);
/// The holder goes on after it.
const LONGEST_TO_GIVE_BACK: Duration = Duration::from_secs(8);
#[cfg(windows)]
const DETACHED_PROCESS: u32 = 8;

#[derive(Debug, Serialize, Deserialize)]
pub enum Refusal {
    /// A node started the browser, and it ended at once.
    DiedAtStart(Error),
    /// It is worth asking again.
    Passing(Error),
    Other(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// Dropping it gives the browser back too.
pub struct Lease {
    pub(crate) grid: Grid,
    pub(crate) grant: Grant,
    lifeline: Mutex<Option<ChildStdin>>,
    side_effects: Mutex<Option<BufReader<ChildStdout>>>,
}

impl Lease {
    /// Waits in the grid's queue. If this is dropped there, a browser that comes later is given back.
    /// `owner` is the session's folder, which names the lease in the list of processes and on the grid's page.
    pub async fn take(
        grid: &Grid,
        survey: &Survey,
        arguments: &[String],
        owner: &Path,
    ) -> Result<Self, Refusal> {
        let failed = |error: io::Error| Error::io("start the process that holds the grid's browser", error);
        let mut holder = Command::new(std::env::current_exe().map_err(failed)?);
        // The daemon has no console, so Windows would open a window for its child.
        #[cfg(windows)]
        holder.creation_flags(DETACHED_PROCESS);
        let mut holder = holder
            .arg(HOLDER_COMMAND)
            .arg(owner)
            .current_dir(std::env::temp_dir())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(failed)?;
        let ended = || failed(io::Error::other("it ended with no answer"));
        let (mut lifeline, side_effects) = holder.stdin.take().zip(holder.stdout.take()).ok_or_else(ended)?;
        tokio::spawn(async move { holder.wait().await });
        let brief = Brief {
            url: grid.url.to_string(),
            request: request(survey, arguments, &owner.file_name().unwrap_or_default().to_string_lossy()),
            pulse: (survey.idle_limit() / 4).clamp(SHORTEST_PULSE, LONGEST_PULSE),
        };
        lifeline.write_all(format!("{}\n", json!(brief)).as_bytes()).await.map_err(failed)?;
        lifeline.flush().await.map_err(failed)?;
        let mut side_effects = BufReader::new(side_effects);
        let grant = hear::<Result<Grant, Refusal>>(&mut side_effects).await.ok_or_else(ended)??;
        Ok(Self {
            grid: grid.clone(),
            grant,
            lifeline: Mutex::new(Some(lifeline)),
            side_effects: Mutex::new(Some(side_effects)),
        })
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Asks the driver about its own tab, which leaves the session's tabs alone. A slow browser is not lost.
    pub async fn is_lost(&self) -> bool {
        let request = self.grid.request(Method::GET, &format!("session/{}/title", self.grant.session));
        match self.grid.call(request).await {
            Err(Fault::Refused { kind, .. }) => !kind.contains("timeout"),
            answer => answer.is_err(),
        }
    }

    /// Gives the browser back, and does not wait for that.
    pub fn let_go(&self) {
        lock(&self.lifeline).take();
    }

    /// An error means that the grid has not confirmed it.
    pub async fn give_back(&self) -> Result<()> {
        self.let_go();
        let Some(mut side_effects) = lock(&self.side_effects).take() else { return Ok(()) };
        let outcome = async {
            match hear(&mut side_effects).await {
                Some(outcome) => outcome,
                // Someone has killed the holder.
                None => self.grid.end_session(&self.grant.session).await,
            }
        };
        let silent = |_| Err(Error::new(Code::Timeout, format!("{} has not answered", self.grid)));
        timeout(LONGEST_TO_GIVE_BACK, outcome).await.unwrap_or_else(silent)
    }
}

async fn hear<T: DeserializeOwned>(side_effects: &mut BufReader<ChildStdout>) -> Option<T> {
    let mut line = String::new();
    side_effects.read_line(&mut line).await.ok()?;
    serde_json::from_str(&line).ok()
}

/// For any of the grid's Chromiums. It names none that the grid lacks, which would turn a failure into a wait.
fn request(survey: &Survey, arguments: &[String], name: &str) -> Value {
    let usual = survey.chromiums.is_empty().then_some("chrome");
    let choices = survey.chromiums.iter().map(String::as_str).chain(usual).map(|browser| {
        let key = if browser.to_lowercase().contains("edge") { "ms:edgeOptions" } else { "goog:chromeOptions" };
        // With the driver's own switch, a page could open popups that it cannot in a user's browser.
        json!({"browserName": browser, key: {"args": arguments, "excludeSwitches": ["disable-popup-blocking"]}})
    });
    let always = json!({"unhandledPromptBehavior": "ignore", "se:name": format!("foveal {name}")});
    json!({"capabilities": {"alwaysMatch": always, "firstMatch": Vec::from_iter(choices)}})
}
