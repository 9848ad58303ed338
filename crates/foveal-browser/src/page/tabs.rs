//! The session's tabs, and what they share: settings, native dialogs, downloads and side effects.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use foveal_core::domains::Domains;
use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_core::surface::{IdSource, SideEffects, TabInfo};
use foveal_core::text::{excerpt, shortened};
use futures_util::future::join_all;
use tokio::sync::watch;
use tokio::time::Instant;

use super::console_log::ConsoleLog;
use super::dialog::Dialog;
use super::download_file::CompletedFile;
use super::downloads::Downloads;
use super::tab::Tab;
use super::world::World;
use crate::cdp::{CdpError, Connection, Placement, Settings, events};
use crate::network::log::RequestLog;
use crate::network::routes::{HeaderList, Routes};

#[derive(Default)]
pub struct Shared {
    pub tabs: Vec<Arc<Tab>>,
    /// The tabs that have been active, the present one last.
    visited: Vec<u64>,
    /// The targets that a grid's driver keeps for itself.
    pub ignored_targets: BTreeSet<String>,
    /// The tabs that were the user's before the session, and that stay open afterwards.
    pub borrowed_targets: BTreeSet<String>,
    tabs_made: u64,
    opened: Vec<u64>,
    closed: Vec<u64>,
    pub settings: Settings,
    /// A dialog stops every page in its process, so it is shown whichever tab it came from.
    pub dialogs: VecDeque<Dialog>,
    /// The targets of the print dialogs that are open.
    pub print_dialogs: BTreeSet<String>,
    pub downloads: Downloads,
    pub console_log: ConsoleLog,
    /// The browser is someone else's, and has windows.
    pub has_a_user: bool,
    /// The user's tab that was in front when the action began.
    pub users_front_tab: Option<String>,
    pub request_log: RequestLog,
    pub routes: Routes,
    /// The headers that a route will set on each response that has yet to come.
    pub response_changes: HashMap<String, HeaderList>,
    /// The sessions of shared workers.
    pub worker_sessions: Vec<String>,
    pub remarks: Vec<String>,
    /// The address of each popup that a page has asked for and that has not opened, and when it asked.
    pub unopened_popups: Vec<(String, Instant)>,
    /// The origins that have been visited, whose storage a saved login may need.
    pub origins: BTreeSet<String>,
}

pub struct Tabs {
    pub connection: Connection,
    pub ids: Arc<dyn IdSource>,
    pub domains: Domains,
    /// False in someone else's browser, where only our tabs and their popups may be touched.
    pub is_ours: bool,
    shared: Mutex<Shared>,
    /// Notifies waiters after every event of the browser and of its tabs.
    pub changed: watch::Sender<()>,
}

impl Tabs {
    pub async fn start(
        connection: Connection,
        ids: Arc<dyn IdSource>,
        domains: Domains,
        is_ours: bool,
        shared: Shared,
    ) -> Result<Arc<Self>, CdpError> {
        let (shared, changed) = (Mutex::new(shared), watch::Sender::new(()));
        let tabs = Arc::new(Self { connection, ids, domains, is_ours, shared, changed });
        events::attach_browser(&tabs).await?;
        Ok(tabs)
    }

    /// No tab's own lock may be taken while this one is held.
    pub fn shared(&self) -> MutexGuard<'_, Shared> {
        lock(&self.shared)
    }

    /// Whether its cookies and permissions are the user's own.
    pub fn shares_a_profile(&self) -> bool {
        !self.is_ours && !self.connection.is_isolated()
    }

    /// Calls `ready` after each event until it returns a value. Fails if the browser has gone.
    pub async fn until<T>(&self, mut ready: impl FnMut() -> Option<T>) -> Result<T, CdpError> {
        let mut changed = self.changed.subscribe();
        loop {
            if let Some(value) = ready() {
                return Ok(value);
            }
            if self.connection.is_closed() || changed.changed().await.is_err() {
                return Err(CdpError::Gone);
            }
        }
    }

    pub fn active(&self) -> Result<Arc<Tab>> {
        let shared = self.shared();
        let last_visited =
            shared.visited.iter().rev().find_map(|&id| shared.tabs.iter().find(|tab| tab.id == id));
        last_visited.or(shared.tabs.last()).cloned().ok_or_else(|| match self.connection.is_closed() {
            true => CdpError::Gone.into(),
            false => Error::new(Code::Gone, "the session's last tab was closed"),
        })
    }

    pub fn by_id(&self, id: u64) -> Result<Arc<Tab>> {
        let found = self.shared().tabs.iter().find(|tab| tab.id == id).cloned();
        found.ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no tab {id}")).hint("`list` shows the tabs")
        })
    }

    pub fn activate(&self, tab: &Tab) {
        let mut shared = self.shared();
        shared.visited.retain(|&id| id != tab.id);
        shared.visited.push(tab.id);
        // In someone else's browser that would take their keyboard.
        if self.is_ours {
            tab.session.bring_to_front();
        }
    }

    /// Opens a blank tab, which is not reported as a side effect.
    pub async fn create(&self) -> Result<Arc<Tab>, CdpError> {
        let placement = match (self.is_ours, self.shared().has_a_user) {
            (true, _) => Placement::InFront,
            // A click in a window's front tab gives that window the keyboard.
            (false, true) => Placement::BehindOtherTabs,
            (false, false) => Placement::InItsOwnWindow,
        };
        let target = self.connection.create_target(placement).await?;
        self.adopt_if_needed(&target);
        self.set_up(&target).await
    }

    /// Returns the one tab with this text in its title or URL. If that is the user's own, it joins the session.
    pub async fn borrow(&self, text: &str) -> Result<Arc<Tab>> {
        let (mut pages, wanted) = (self.connection.pages().await?, text.to_lowercase());
        pages.retain(|page| page[1..].iter().any(|it| it.to_lowercase().contains(&wanted)));
        let is_exact = |page: &[String; 3]| page[1..].iter().any(|it| it.to_lowercase() == wanted);
        if pages.iter().any(is_exact) {
            pages.retain(is_exact);
        }
        let [target, _, url] = match &pages[..] {
            [only] => only,
            [] => {
                return Err(Error::new(
                    Code::NotFound,
                    format!("no open tab has {} in its title or URL", excerpt(text)),
                )
                .hint("give other words, or a URL and no --tab"));
            }
            several => {
                let titles = Vec::from_iter(several.iter().take(5).map(|it| excerpt(&it[1]))).join(", ");
                return Err(Error::new(Code::Ambiguous, format!("{} tabs match: {titles}", several.len()))
                    .hint("give more of the title or the URL"));
            }
        };
        if let Some(known) = self.shared().tabs.iter().find(|tab| tab.target == *target) {
            return Ok(known.clone());
        }
        self.shared().borrowed_targets.insert(target.clone());
        self.connection.attach(target).await?;
        let tab = self.set_up(target).await?;
        tab.state().load.url.clone_from(url);
        Ok(tab)
    }

    async fn set_up(&self, target: &str) -> Result<Arc<Tab>, CdpError> {
        let tab = self.until(|| self.shared().tabs.iter().find(|tab| tab.target == target).cloned()).await?;
        self.shared().opened.retain(|&id| id != tab.id);
        // This is answered only after all the calls that set the tab up.
        tab.session.ping().await?;
        Ok(tab)
    }

    /// Attaches to a new tab in someone else's browser, where that does not happen by itself.
    pub fn adopt_if_needed(&self, target: &str) {
        if !self.is_ours {
            drop(self.connection.attach(target));
        }
    }

    /// Closes a tab, or lets go of one that was borrowed. It leaves the session at once, however long a frozen one takes to end.
    pub async fn discard(&self, tab: &Tab) {
        self.forget(tab);
        let is_borrowed = self.shared().borrowed_targets.contains(&tab.target);
        let _ = if is_borrowed {
            self.connection.detach(&tab.session.id).await
        } else {
            self.connection.close_target(&tab.target).await
        };
    }

    fn forget(&self, tab: &Tab) {
        tab.drop_session(&tab.session.id);
        let mut shared = self.shared();
        shared.tabs.retain(|other| other.id != tab.id);
        shared.visited.retain(|&id| id != tab.id);
        shared.dialogs.retain(|dialog| dialog.session != tab.session.id);
    }

    pub fn add(self: &Arc<Self>, target: &str, session: &str) {
        let id = {
            let mut shared = self.shared();
            shared.tabs_made += 1;
            shared.tabs_made
        };
        let tab = Tab::new(self, id, target, session);
        let mut shared = self.shared();
        shared.tabs.push(tab);
        shared.opened.push(id);
        shared.unopened_popups.pop();
    }

    pub fn note_closed(&self, tab: &Tab) {
        self.forget(tab);
        let mut shared = self.shared();
        // A tab that opened and closed between two reports, as for a download, is not reported.
        match shared.opened.iter().position(|&id| id == tab.id) {
            Some(position) => drop(shared.opened.remove(position)),
            None => shared.closed.push(tab.id),
        }
    }

    /// Moves a complete download on a thread of its own, since a move to another disk is a slow copy.
    pub fn store_download(self: &Arc<Self>, guid: &str, completed: CompletedFile) {
        let (tabs, guid) = (self.clone(), guid.to_owned());
        std::thread::spawn(move || {
            let outcome = completed.move_into_place();
            tabs.shared().downloads.finish(&guid, outcome);
            tabs.changed.send_replace(());
        });
    }

    /// Returns the document of every frame of every tab.
    pub fn documents(&self) -> Vec<(Arc<Tab>, Arc<World>)> {
        let tabs = self.shared().tabs.clone();
        let worlds_of =
            |tab: &Arc<Tab>| Vec::from_iter(tab.state().worlds.values().map(|it| (tab.clone(), it.clone())));
        let mut documents = Vec::from_iter(tabs.iter().flat_map(worlds_of));
        documents.sort_by_key(|(_, world)| world.serial);
        documents
    }

    /// Returns the tabs that have opened since side effects were last reported.
    pub fn newly_opened(&self) -> Vec<Arc<Tab>> {
        let shared = self.shared();
        shared.tabs.iter().filter(|tab| shared.opened.contains(&tab.id)).cloned().collect()
    }

    pub async fn describe(&self, tabs: Vec<Arc<Tab>>) -> Vec<TabInfo> {
        let active = self.active().ok().map(|tab| tab.id);
        let describe = async |tab: &Arc<Tab>| {
            let [title, url] =
                self.connection.title_and_url(&tab.target).await.ok()?.map(|it| shortened(&it, 200).into());
            Some(TabInfo { id: tab.id, title, url, active: Some(tab.id) == active })
        };
        join_all(tabs.iter().map(describe)).await.into_iter().flatten().collect()
    }

    /// Adds a note to the next action's reply, however often this is called before then.
    pub fn remark_once(&self, remark: String) {
        let remarks = &mut self.shared().remarks;
        if !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }

    pub async fn side_effects(&self) -> SideEffects {
        self.note_blocked_popups();
        let tabs_opened = self.describe(self.newly_opened()).await;
        let failed_requests = self.failed_requests().await;
        let mut shared = self.shared();
        shared.opened.retain(|id| !tabs_opened.iter().any(|tab| tab.id == *id));
        let console_errors = shared.console_log.take_errors();
        let mut remarks = std::mem::take(&mut shared.remarks);
        remarks.extend(tabs_opened.last().map(|tab| format!("`tab {}` switches to the new tab", tab.id)));
        let tabs_closed = std::mem::take(&mut shared.closed);
        SideEffects {
            tabs_opened,
            tabs_closed,
            downloads: shared.downloads.take_reports(),
            console_errors,
            failed_requests,
            remarks,
            flashed: Vec::new(),
        }
    }
}
