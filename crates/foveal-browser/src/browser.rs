//! One browser for one session: its start, its recovery from faults, and its end.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Size;
use foveal_core::surface::IdSource;
use foveal_protocol::command::Open;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::timeout;

use crate::cdp::{CdpError, transport};
use crate::launch::{Launch, remove_profile};
use crate::network::Routes;
use crate::page::downloads::Downloads;
use crate::page::tab::Tab;
use crate::page::tabs::{Shared, Tabs};
use crate::process::BrowserProcess;
use crate::remote::{self, RemoteHost};
use crate::running::DEBUGGING_HINT;
use crate::snap::{SnapFolder, is_a_snap};

pub const DEFAULT_VIEWPORT: Size = Size { width: 1440, height: 900 };
/// How long a browser gets to write its profile before it is killed.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(4);
/// A page that takes longer to answer a trivial call counts as frozen.
const FROZEN_AFTER: Duration = Duration::from_secs(2);

pub struct Browser {
    pub(crate) tabs: Arc<Tabs>,
    /// `None` for someone else's browser, and for a grid's.
    process: Option<BrowserProcess>,
    /// The profile to delete when the browser closes.
    temporary_profile: Option<PathBuf>,
    pub(crate) remote_host: Option<Arc<dyn RemoteHost>>,
    snap: Option<SnapFolder>,
}

impl Browser {
    /// Returns how many elements the last read of the page took over from the one before, without walking them.
    pub fn reused_count(&self) -> Result<usize> {
        Ok(self.tab()?.state().reused_count)
    }

    /// Starts the first browser that works. It has no tab until `prepare`.
    pub async fn launch(launch: &Launch<'_>, ids: Arc<dyn IdSource>) -> Result<Self> {
        let mut failures: Vec<Error> = Vec::new();
        let joined =
            |failures: &[Error]| Vec::from_iter(failures.iter().map(|it| it.message.as_str())).join("; ");
        for program in launch.browsers {
            let is_a_snap = is_a_snap(program);
            let mut started = Self::start(launch, program, is_a_snap, ids.clone()).await;
            if started.is_err() && !is_a_snap && launch.was_denied_its_profile() {
                started = Self::start(launch, program, true, ids.clone()).await;
            }
            match started {
                Ok(browser) if failures.is_empty() => return Ok(browser),
                Ok(browser) => {
                    browser.remark(format!("{} is used, since {}", program.display(), joined(&failures)));
                    return Ok(browser);
                }
                Err(error) if error.code == Code::Unavailable => failures.push(error),
                Err(error) => return Err(error),
            }
        }
        let hint = failures.first().map(|it| it.hint.clone()).unwrap_or_default();
        Err(Error::new(Code::Unavailable, joined(&failures)).hint(hint))
    }

    async fn start(
        launch: &Launch<'_>,
        program: &Path,
        is_a_snap: bool,
        ids: Arc<dyn IdSource>,
    ) -> Result<Self> {
        let (open, mut launch) = (launch.open, launch.clone());
        let (user_home, log) = (launch.user_home.clone().filter(|_| is_a_snap), launch.log.clone());
        let session = log.parent().unwrap_or(&log);
        let snap = user_home.map(|home| SnapFolder::create(&home, session)).transpose()?;
        let wanted_profile = launch.profile.clone();
        if let Some(snap) = &snap {
            launch.profile = snap.profile_for(&wanted_profile, open.profile.is_some());
            launch.incoming_downloads = snap.incoming_downloads();
        }
        let temporary_profile = open.profile.is_none().then(|| launch.profile.clone());
        let (process, connection) = launch.spawn(program)?;
        let process = BrowserProcess::watch(process);
        let mut shared = Shared::default();
        shared.downloads = Downloads::new(launch.incoming_downloads.clone(), launch.downloads.clone());
        // A window keeps its own size, so that a person can resize it.
        shared.settings.usual_viewport = (!open.headed).then_some(DEFAULT_VIEWPORT);
        let tabs = match Tabs::start(connection, ids, open.domains()?, true, shared).await {
            Err(CdpError::Gone) => {
                process.kill().await;
                temporary_profile.as_deref().map(remove_profile);
                snap.as_ref().map(SnapFolder::remove);
                return Err(launch.failure(program));
            }
            other => other?,
        };
        let browser = Self { tabs, process: Some(process), temporary_profile, remote_host: None, snap };
        if open.profile.is_some() && launch.profile != wanted_profile {
            browser.remark(format!(
                "the browser is a snap, and so keeps this profile in {}",
                launch.profile.display()
            ));
        }
        Ok(browser)
    }

    /// Connects to the first of these running browsers that answers. foveal opens its own tabs there, and leaves the others alone.
    pub async fn attach(addresses: &[String], open: &Open, ids: Arc<dyn IdSource>) -> Result<Self> {
        let mut connected = Err(CdpError::Gone.into());
        for address in addresses {
            connected = transport::connect(address).await;
            if !connected.as_ref().is_err_and(|error| error.code == Code::Unavailable) {
                break;
            }
        }
        let connection =
            connected.map_err(|error| if open.attach { error.hint(DEBUGGING_HINT) } else { error })?;
        if open.isolated {
            connection.isolate().await?;
        }
        let mut shared = Shared::default();
        shared.has_a_user = !connection.is_headless().await?;
        let tabs = Tabs::start(connection, ids, Default::default(), false, shared).await?;
        if !open.isolated {
            tabs.remark_once("this session shares its logins with all other tabs of that browser; --isolated keeps them apart".into());
        }
        Ok(Self { tabs, process: None, temporary_profile: None, remote_host: None, snap: None })
    }

    /// Has the session's routes handle the requests, from the next `prepare` on.
    pub fn use_routes(&self, routes: Routes) {
        self.tabs.shared().routes = routes;
    }

    /// Connects over a socket whose WebSocket handshake is done. The browser has no tab until `prepare`.
    pub async fn connect_remote(
        socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        remote_host: Arc<dyn RemoteHost>,
        open: &Open,
        ids: Arc<dyn IdSource>,
    ) -> Result<Self> {
        let connection = transport::over_socket(socket).await;
        remote::require_arguments(&connection, open).await?;
        let mut shared = Shared::default();
        shared.ignored_targets = connection.targets().await?;
        shared.downloads = Downloads::refused();
        shared.settings.usual_viewport = (!open.headed).then_some(DEFAULT_VIEWPORT);
        let tabs = Tabs::start(connection, ids, open.domains()?, true, shared).await?;
        tokio::spawn(remote::monitor(tabs.clone(), remote_host.clone()));
        Ok(Self { tabs, process: None, temporary_profile: None, remote_host: Some(remote_host), snap: None })
    }

    /// Returns paths at which the browser can read these files.
    pub(crate) async fn readable(&self, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let (Some(snap), files) = (self.snap.clone(), files.to_vec()) else { return Ok(files.to_vec()) };
        foveal_os::on_own_thread(move || files.iter().map(|it| snap.readable(it)).collect()).await
    }

    /// Says why a snap may have failed to open a file.
    pub(crate) fn explain_for_a_snap(&self, url: &str, error: Error) -> Error {
        match self.snap.is_some() && url.starts_with("file:") && error.code == Code::NavigationFailed {
            true => error.hint(
                "the browser is a snap, which reads only the home's visible folders: move the file there, or run `foveal install browser`",
            ),
            false => error,
        }
    }

    /// Adds a note to the reply of the current command.
    pub fn remark(&self, remark: impl Into<String>) {
        self.tabs.shared().remarks.push(remark.into());
    }

    /// Returns the clipboard's text, after putting `to_set` there.
    pub async fn clipboard(&self, to_set: Option<&str>) -> Result<String> {
        self.on_page(self.tab()?.clipboard(to_set)).await
    }

    pub fn disconnect(&self) {
        self.tabs.connection.disconnect();
    }

    /// Returns the active tab.
    pub(crate) fn tab(&self) -> Result<Arc<Tab>> {
        self.tabs.active()
    }

    pub async fn url(&self) -> Result<String> {
        let [_, url] = self.tabs.connection.title_and_url(&self.tab()?.target).await?;
        Ok(url)
    }

    pub fn is_alive(&self) -> bool {
        !self.tabs.connection.is_closed()
    }

    /// Prepares for an `open`: makes sure that there is a responsive tab with the command's settings.
    pub async fn prepare(&self, open: &Open) -> Result<()> {
        let tabs = &self.tabs;
        tabs.domains.require(&open.url)?;
        tabs.close_print_dialogs().await;
        // This lets `open` escape even from endless alerts.
        if let Some(dialog) = self.dialog() {
            self.remark(format!("{dialog} was still open, and was dismissed"));
            self.answer(&dialog, false).await?;
        }
        let earlier = match &open.tab {
            Some(text) => Some(tabs.borrow(text).await?),
            None => tabs.active().ok().filter(|_| !open.new_tab),
        };
        let tab = match earlier {
            Some(tab) if open.tab.is_some() => tab,
            Some(tab) if is_responsive(&tab).await => tab,
            broken => {
                let tab = tabs.create().await?;
                if let Some(broken) = broken {
                    let fault = if broken.is_alive() { "was frozen" } else { "had crashed" };
                    self.remark(format!("tab {} {fault}, and tab {} has taken its place", broken.id, tab.id));
                    tabs.discard(&broken).await;
                }
                tab
            }
        };
        tabs.activate(&tab);
        open.downloads.iter().for_each(|folder| tabs.shared().downloads.set_folder(folder));
        self.apply_flags(open, &tab).await
    }

    /// Ends our own browser; in someone else's, closes only our tabs. A grid ends its own.
    pub async fn close(&self) {
        let connection = &self.tabs.connection;
        if self.remote_host.is_some() {
            return connection.disconnect();
        }
        let Some(process) = &self.process else {
            let ours = self.tabs.shared().tabs.clone();
            for tab in ours {
                let _ = timeout(CLOSE_TIMEOUT, self.tabs.discard(&tab)).await;
            }
            return connection.disconnect();
        };
        let moved = self.tabs.until(|| (!self.tabs.shared().downloads.is_moving()).then_some(()));
        let _ = timeout(CLOSE_TIMEOUT, moved).await;
        if self.temporary_profile.is_none() {
            connection.request_exit();
            let _ = timeout(CLOSE_TIMEOUT, process.exited()).await;
        }
        connection.disconnect();
        process.kill().await;
        self.temporary_profile.as_deref().map(remove_profile);
        self.snap.as_ref().map(SnapFolder::remove);
    }
}

async fn is_responsive(tab: &Tab) -> bool {
    if tab.state().load.is_awaiting_a_server() {
        tab.session.stop_loading();
    }
    let probe = timeout(FROZEN_AFTER, tab.session.ping());
    let answered = tab.is_alive() && matches!(probe.await, Ok(Ok(()) | Err(CdpError::Refused(_))));
    if !answered {
        // Other tabs may share its process.
        tab.session.terminate_script();
    }
    answered
}
