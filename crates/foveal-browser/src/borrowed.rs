//! A browser that a grid has started for this session alone. It is ours to drive, but its files are on another machine.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::error::{Code, Error, Result};
use foveal_core::surface::IdSource;
use foveal_core::text::excerpt;
use foveal_protocol::command::Open;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{sleep, timeout};

use crate::attach;
use crate::browser::{Browser, DEFAULT_VIEWPORT};
use crate::cdp::{BROWSER, Connection};
use crate::downloads::Downloads;
use crate::launch::Arguments;
use crate::tabs::{Shared, Tabs};

const PULSE: Duration = Duration::from_secs(2);
const DOUBT: Duration = Duration::from_secs(1);
const LONGEST_SILENCE: Duration = Duration::from_secs(120);

#[async_trait]
pub trait Lender: Send + Sync {
    /// Copies the file to the browser's machine, and gives its path there.
    async fn carry(&self, file: &Path) -> Result<PathBuf>;
    /// Whether the grid, too, fails to reach the browser.
    async fn has_lost_it(&self) -> bool;
    /// The browser has ended, or is out of reach.
    fn take_back(&self);
}

/// What the grid is to start it with.
pub fn arguments_to_borrow(open: &Open) -> Result<Vec<String>> {
    Arguments { open, is_local: false }.all(open.viewport.unwrap_or(DEFAULT_VIEWPORT))
}

impl Browser {
    /// `socket` has had its WebSocket handshake. The browser has no tab until `prepare`.
    pub async fn borrow(
        socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        lender: Arc<dyn Lender>,
        open: &Open,
        ids: Arc<dyn IdSource>,
    ) -> Result<Self> {
        let connection = attach::over(socket).await;
        require_arguments(&connection, open).await?;
        let before: Value = connection.call(BROWSER, "Target.getTargets", json!({})).await?;
        let before = before["targetInfos"].as_array().into_iter().flatten();
        let mut shared = Shared::default();
        shared.strangers =
            before.filter_map(|target| target["targetId"].as_str().map(String::from)).collect();
        shared.downloads = Downloads::refused();
        shared.settings.viewport = (!open.headed).then_some(DEFAULT_VIEWPORT);
        let tabs = Tabs::start(connection, ids, open.domains()?, true, shared).await?;
        tokio::spawn(watch_over(tabs.clone(), lender.clone()));
        Ok(Self { tabs, process: None, throwaway: None, lender: Some(lender) })
    }

    /// For the reply of the command under way.
    pub fn remark(&self, remark: &str) {
        self.tabs.shared().remarks.push(remark.into());
    }

    pub fn hang_up(&self) {
        self.tabs.connection.hang_up();
    }

    /// The paths under which the browser finds these files.
    pub(crate) async fn within_reach(&self, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let Some(lender) = &self.lender else { return Ok(files.to_vec()) };
        futures_util::future::try_join_all(files.iter().map(|file| lender.carry(file))).await
    }
}

/// A grid may start its browsers as it likes, and a domain list that it has dropped must not seem to hold.
async fn require_arguments(connection: &Connection, open: &Open) -> Result<()> {
    // The driver joins lists of features to its own, and so changes their form.
    let is_joined = |argument: &String| argument.contains("-features=");
    let mut needed = Arguments { open, is_local: false }.routing()?;
    needed.extend(open.browser_arg.iter().filter(|it| it.starts_with("--") && !is_joined(it)).cloned());
    if needed.is_empty() {
        return Ok(());
    }
    let line = connection.call::<Value>(BROWSER, "Browser.getBrowserCommandLine", json!({})).await;
    let given = line.map(|mut line| line["arguments"].take()).unwrap_or_default();
    let name = |argument: &str| argument.split('=').next().map(String::from);
    let given = Vec::from_iter(given.as_array().into_iter().flatten().filter_map(Value::as_str));
    // Of several with one name, the last counts.
    let holds = |argument: &&String| {
        let wanted = needed.iter().rfind(|it| name(it) == name(argument)).map(String::as_str);
        given.iter().copied().rfind(|it| name(it) == name(argument)) == wanted
    };
    let Some(missing) = needed.iter().find(|argument| !holds(argument)) else { return Ok(()) };
    let message = format!("the grid's browser does not show that it was started with {}", excerpt(missing));
    Err(Error::new(Code::Unsupported, message)
        .hint("--allow-domain, --proxy and --browser-arg need a grid that passes a browser's arguments on"))
}

/// A hub may keep a socket open whose browser or node has gone, so the browser is asked for signs of life. Those also
/// keep proxies from cutting the socket.
async fn watch_over(tabs: Arc<Tabs>, lender: Arc<dyn Lender>) {
    while timeout(PULSE, tabs.until(|| None::<()>)).await.is_err() {
        let answer = tabs.connection.run(BROWSER, "Browser.getVersion", json!({}));
        tokio::select! {
            biased;
            _ = answer => {}
            _ = timeout(LONGEST_SILENCE, until_lost(&*lender)) => tabs.connection.hang_up(),
        }
    }
    lender.take_back();
}

/// Silence alone may be a large picture on a slow line, and one failed call may be a blip.
async fn until_lost(lender: &dyn Lender) {
    let mut failures = 0;
    while failures < 2 {
        sleep(DOUBT).await;
        failures = if lender.has_lost_it().await { failures + 1 } else { 0 };
    }
}
