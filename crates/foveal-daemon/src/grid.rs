//! Getting a session's browser from a Selenium Grid.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use foveal_browser::{Browser, RemoteHost, remote_arguments};
use foveal_core::error::{Cause, Code, Error, Result};
use foveal_core::surface::IdSource;
use foveal_grid::{Grid, GridStatus, Lease, LeaseError};
use foveal_protocol::command::Open;
use foveal_protocol::reply::Reply;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use crate::session::RequestContext;
use foveal_client::SessionDir;
use foveal_client::socket::QUEUE_TIME;

const STATUS_RECHECK: Duration = Duration::from_secs(2);
const RETRY_PAUSE: Duration = Duration::from_secs(1);
const USUAL_START: Duration = Duration::from_secs(8);
const LONGEST_AFTER_A_FAILURE: Duration = Duration::from_secs(3);
const NO_SANDBOX: &str = "--no-sandbox";

/// The grid node that runs the browser. The reference is weak, so that the browser is given back as soon as the
/// session drops its lease.
struct Node(Weak<Lease>);

#[async_trait]
impl RemoteHost for Node {
    async fn upload(&self, file: &Path) -> Result<PathBuf> {
        let lease = self.0.upgrade().ok_or_else(|| Error::new(Code::Gone, "the browser was given back"))?;
        Ok(lease.upload(file).await?.into())
    }

    async fn is_browser_lost(&self) -> bool {
        match self.0.upgrade() {
            Some(lease) => lease.is_lost().await,
            None => true,
        }
    }

    fn release(&self) {
        self.0.upgrade().inspect(|lease| lease.start_release());
    }
}

pub async fn borrow(
    url: &Url,
    open: &Open,
    context: RequestContext<'_>,
    dir: &SessionDir,
    ids: Arc<dyn IdSource>,
) -> Result<(Browser, Arc<Lease>)> {
    let RequestContext { request, progress, .. } = context;
    progress.wait_for(format!("the grid at {} to answer", foveal_http::display_url(url)));
    let (grid, status) = Grid::find(url).await?;
    if request.settings.timeout.is_none() {
        status.require_chromium(&grid)?;
    }
    let (lease, lacks_sandbox) = queue(&grid, status, open, context, dir).await?;
    let lease = Arc::new(lease);
    progress.wait_for(format!("the browser that {grid} gave"));
    let node = Arc::new(Node(Arc::downgrade(&lease)));
    match async { Browser::connect_remote(lease.devtools().await?, node, open, ids).await }.await {
        Ok(browser) => {
            if lacks_sandbox {
                browser.remark(
                    "the grid's browser started only without its sandbox, as when a node runs as root",
                );
            }
            Ok((browser, lease))
        }
        Err(error) => {
            give_back_soon(&lease).await;
            Err(error)
        }
    }
}

/// Returns a warning if the grid may still hold the browser.
pub async fn give_back(lease: &Lease) -> Option<String> {
    let error = lease.release().await.err()?;
    Some(format!("the grid's browser may not be back yet, and foveal tries for another minute: {error}"))
}

/// Waits only briefly, since the reply to a failure is due. The lease's own process keeps trying.
pub async fn give_back_soon(lease: &Lease) {
    let _ = timeout(LONGEST_AFTER_A_FAILURE, lease.release()).await;
}

/// Adds to the error of a command whose browser has gone that the grid lost it.
pub fn explain_lost_browser(lease: &Lease, reply: &mut Reply) {
    if let Some(error) = reply.error.as_mut().filter(|error| error.code == Code::Gone) {
        error.message = format!("{}: {} has lost it, or its node", error.message, lease.grid());
        error.hint = "`open` takes another browser from the grid".into();
        error.cause = Some(Cause::GridLostBrowser);
    }
}

/// Waits for a browser until the deadline. One of several jobs waits longer, while the grid has browsers that will
/// come free. The client is told once if it has to wait.
async fn queue(
    grid: &Grid,
    status: GridStatus,
    open: &Open,
    RequestContext { request, progress, events }: RequestContext<'_>,
    dir: &SessionDir,
) -> Result<(Lease, bool)> {
    let (began, wait_limit, mut wait_reason) = (Instant::now(), progress.left(), status.wait_reason());
    let watch = async {
        let (mut has_announced, mut last_servable) = (false, began);
        while last_servable.elapsed() < wait_limit {
            // Just after the request, the grid may be full of this very browser as it starts.
            let is_clear = began.elapsed() < STATUS_RECHECK || began.elapsed() > USUAL_START;
            if let Some(why) = wait_reason.as_ref().filter(|_| is_clear && !has_announced) {
                let note = format!("Waiting for a browser from {grid}: {why}.");
                let _ = events.send(Reply { event: Some(0), note: Some(note), ..Reply::done() }).await;
                has_announced = true;
            }
            sleep(STATUS_RECHECK).await;
            if let Ok(Some(status)) = timeout(wait_limit, grid.status()).await {
                wait_reason = status.wait_reason();
                last_servable = if status.may_serve() { Instant::now() } else { last_servable };
            }
        }
    };
    let queue_time = if request.settings.queues { QUEUE_TIME } else { Duration::ZERO };
    let mut last_error = None;
    let taking = timeout(wait_limit + queue_time, take(grid, &status, open, dir, &mut last_error));
    tokio::select! {
        taken = progress.with_deadline_paused(queue_time, taking) => if let Ok(taken) = taken { return taken },
        () = watch => {}
    }
    let why = wait_reason.or(last_error).map(|why| format!(": {why}")).unwrap_or_default();
    let seconds = began.elapsed().as_secs_f64().round();
    let message = format!("timed out after {seconds} s waiting for a browser from {grid}{why}");
    Err(Error::new(Code::Timeout, message)
        .hint("give a longer --timeout, or add a node; a browser that comes after all is given back"))
}

/// Takes a browser, and says whether it lacks its sandbox. Chromium will not start as root with one, and a node does
/// not say which user it runs as.
async fn take(
    grid: &Grid,
    status: &GridStatus,
    open: &Open,
    dir: &SessionDir,
    last_error: &mut Option<String>,
) -> Result<(Lease, bool)> {
    let mut arguments = remote_arguments(open)?;
    let mut lacks_sandbox = false;
    loop {
        match Lease::take(grid, status, &arguments, dir.path()).await {
            Ok(lease) => return Ok((lease, lacks_sandbox)),
            Err(LeaseError::Other(error)) => return Err(error),
            Err(LeaseError::Transient(error)) => {
                *last_error = Some(error.message);
                sleep(RETRY_PAUSE).await;
            }
            Err(LeaseError::DiedAtStart(error)) if arguments.iter().any(|it| it == NO_SANDBOX) => {
                return Err(error
                    .hint("--headed needs a display on the node; check --browser-arg, and the node's log"));
            }
            Err(LeaseError::DiedAtStart(_)) => {
                arguments.push(NO_SANDBOX.into());
                lacks_sandbox = true;
            }
        }
    }
}
