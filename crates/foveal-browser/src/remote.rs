//! A remote browser that a grid has started for this session alone. Its files are on another machine.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;
use foveal_protocol::command::Open;
use tokio::time::{sleep, timeout};

use crate::cdp::Connection;
use crate::launch::routing_arguments;
use crate::page::tabs::Tabs;

const PING_INTERVAL: Duration = Duration::from_secs(2);
const LOSS_CHECK_INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_SILENCE: Duration = Duration::from_secs(120);

#[async_trait]
pub trait RemoteHost: Send + Sync {
    /// Copies the file to the browser's machine, and returns its path there.
    async fn upload(&self, file: &Path) -> Result<PathBuf>;
    /// Whether the grid, too, fails to reach the browser.
    async fn is_browser_lost(&self) -> bool;
    /// Releases the browser, which has ended or is out of reach.
    fn release(&self);
}

/// Fails if the grid dropped an argument. Otherwise a domain list would seem to apply when it does not.
pub(crate) async fn require_arguments(connection: &Connection, open: &Open) -> Result<()> {
    // The driver joins lists of features to its own, and so changes their form.
    let is_joined = |argument: &String| argument.contains("-features=");
    let mut needed = routing_arguments(open)?;
    needed.extend(open.browser_arg.iter().filter(|it| it.starts_with("--") && !is_joined(it)).cloned());
    if needed.is_empty() {
        return Ok(());
    }
    let given = connection.command_line().await.unwrap_or_default();
    let name = |argument: &str| argument.split('=').next().map(String::from);
    // Of several with one name, the last counts.
    let holds = |argument: &&String| {
        let has_same_name = |it: &&String| name(it) == name(argument);
        given.iter().rfind(has_same_name) == needed.iter().rfind(has_same_name)
    };
    let Some(missing) = needed.iter().find(|argument| !holds(argument)) else { return Ok(()) };
    let message = format!("the grid's browser does not show that it was started with {}", excerpt(missing));
    Err(Error::new(Code::Unsupported, message)
        .hint("--allow-domain, --proxy and --browser-arg need a grid that passes a browser's arguments on"))
}

/// Pings the browser, since a hub may keep a socket open whose browser or node has gone. The pings also
/// keep proxies from cutting the socket.
pub(crate) async fn monitor(tabs: Arc<Tabs>, remote_host: Arc<dyn RemoteHost>) {
    while timeout(PING_INTERVAL, tabs.until(|| None::<()>)).await.is_err() {
        let answer = tabs.connection.ping();
        tokio::select! {
            biased;
            _ = answer => {}
            _ = timeout(LONGEST_SILENCE, until_lost(&*remote_host)) => tabs.connection.disconnect(),
        }
    }
    remote_host.release();
}

/// Waits for two failed checks in a row, since one may be a passing fault. Silence alone may be a slow transfer.
async fn until_lost(remote_host: &dyn RemoteHost) {
    let mut failures = 0;
    while failures < 2 {
        sleep(LOSS_CHECK_INTERVAL).await;
        failures = if remote_host.is_browser_lost().await { failures + 1 } else { 0 };
    }
}
