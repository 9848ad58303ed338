//! One browser for one session: its start, its recovery from faults, and its end.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use foveal_core::error::{Code, Result};
use foveal_core::geometry::Size;
use foveal_core::surface::IdSource;
use foveal_protocol::command::Open;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::timeout;

use crate::cdp::{CdpError, transport};
use crate::launch::Launch;
use crate::network::Routes;
use crate::page::downloads::Downloads;
use crate::page::tab::Tab;
use crate::page::tabs::{Shared, Tabs};
use crate::process::BrowserProcess;
use crate::remote::{self, RemoteHost};
use crate::running::DEBUGGING_HINT;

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
}

impl Browser {
    /// Returns how many elements the last read of the page took over from the one before, without walking them.
    pub fn reused_count(&self) -> Result<usize> {
        Ok(self.tab()?.state().reused_count)
    }

    /// Starts a browser. It has no tab until `prepare`.
    pub async fn launch(launch: &Launch<'_>, ids: Arc<dyn IdSource>) -> Result<Self> {
        let open = launch.open;
        let (process, connection) = launch.spawn()?;
        let process = BrowserProcess::watch(process);
        let mut shared = Shared::default();
        shared.downloads = Downloads::new(launch.incoming_downloads.clone(), launch.downloads.clone());
        // A window keeps its own size, so that a person can resize it.
        shared.settings.usual_viewport = (!open.headed).then_some(DEFAULT_VIEWPORT);
        let tabs = match Tabs::start(connection, ids, open.domains()?, true, shared).await {
            Err(CdpError::Gone) => return Err(launch.failure()),
            other => other?,
        };
        Ok(Self {
            tabs,
            process: Some(process),
            temporary_profile: open.profile.is_none().then(|| launch.profile.clone()),
            remote_host: None,
        })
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
        Ok(Self { tabs, process: None, temporary_profile: None, remote_host: None })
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
        Ok(Self { tabs, process: None, temporary_profile: None, remote_host: Some(remote_host) })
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
        self.temporary_profile.as_deref().map(crate::launch::remove_profile);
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
