//! Reads the current layout: the window server's list, with what each application says of its windows.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foveal_core::error::{Code, Error, Result};
use futures_util::future::join_all;
use tokio::sync::Mutex;

use super::ax::Ax;
use super::poller::Poller;
use super::{system, window_server};
use crate::activity::{Activity, ActivityEvent};
use crate::macos::object::{Fault, Object};
use crate::macos::panes::{AppPanes, WindowPlace, app_panes};
use crate::macos::pixels::largest_scale;
use crate::macos::stack::{PanesByApp, ProcessKind, Stack};
use crate::screen::{Layout, WindowKind};

/// An application that takes longer is shown as it last was.
const PANES_TIMEOUT: Duration = Duration::from_millis(700);
const FOCUS_TIMEOUT: Duration = Duration::from_millis(250);
/// How long facts about a background application are cached, while none of its windows moves.
const CACHE_TIME: Duration = Duration::from_secs(1);
const RECENT_FOR: Duration = Duration::from_millis(50);

pub struct LayoutRead {
    pub stack: Stack,
    pub layout: Layout,
    /// The processes that take accessibility requests.
    pub listeners: HashSet<u32>,
    made: Instant,
}

#[derive(Default)]
struct AppState {
    poller: Poller<Result<AppPanes, Fault>>,
    /// When it last answered, and what it showed then.
    answered: Option<(Instant, Vec<WindowPlace>)>,
    app_panes: Option<AppPanes>,
}

#[derive(Default)]
struct LayoutCache {
    last: Option<Arc<LayoutRead>>,
    apps: HashMap<u32, AppState>,
    focus: Poller<Option<u32>>,
    process_kinds: HashMap<u32, ProcessKind>,
    /// The applications with windows anywhere, also off the screen, and when they were counted.
    app_names: Option<(Instant, HashMap<u32, String>)>,
}

pub struct LayoutReader {
    is_trusted: bool,
    activity: Arc<Activity>,
    cache: Mutex<LayoutCache>,
}

impl LayoutReader {
    pub fn new(is_trusted: bool, activity: Arc<Activity>) -> Self {
        Self { is_trusted, activity, cache: Mutex::default() }
    }

    pub async fn fresh(&self) -> Result<Arc<LayoutRead>> {
        self.read_layout(&mut *self.cache.lock().await).await
    }

    /// Returns the layout that is being read or has just been, or else a fresh one.
    pub async fn recent(&self) -> Result<Arc<LayoutRead>> {
        let mut cache = self.cache.lock().await;
        match cache.last.clone().filter(|it| it.made.elapsed() < RECENT_FOR) {
            Some(current) => Ok(current),
            None => self.read_layout(&mut cache).await,
        }
    }

    async fn read_layout(&self, cache: &mut LayoutCache) -> Result<Arc<LayoutRead>> {
        system::pump_main_loop();
        let displays = window_server::displays();
        let mut owners = cache.app_names();
        let entries = window_server::windows(true, |pid| cache.owner_kind(pid)).ok_or_else(|| {
            Error::new(Code::Gone, "the window server no longer answers")
                .hint("`close` the session, and log in again")
        })?;
        let stack = Stack::new(entries, displays.iter().map(|it| it.bounds).collect());
        owners.extend(stack.owners());
        owners.retain(|_, _| self.is_trusted);
        let focused = if self.is_trusted { cache.focused().await } else { None };
        let front = focused.map_or_else(|| stack.focus_candidates(), |pid| vec![pid]);
        let known = &mut cache.apps;
        known.retain(|pid, _| owners.contains_key(pid));
        owners.keys().for_each(|&pid| _ = known.entry(pid).or_default());
        join_all(
            known.iter_mut().map(|(&pid, it)| it.renew(pid, stack.places_of(pid), front.contains(&pid))),
        )
        .await;

        let panes_of = |(pid, name): (u32, String)| Some((pid, (name, known[&pid].app_panes.clone()?)));
        let by_app: PanesByApp = owners.into_iter().filter_map(panes_of).collect();
        let layout = stack.layout(&by_app, focused, largest_scale(&displays));
        // One that is hung has a tree, and commands on it are to time out.
        let listens = |it: &AppState| matches!(it.poller.latest(), None | Some(Ok(_) | Err(Fault::NoAnswer)));
        let listeners = known.iter().filter(|(_, it)| listens(it)).map(|(&pid, _)| pid).collect();
        if cache.last.as_ref().is_some_and(|last| has_changed(&last.layout, &layout)) {
            self.activity.note(ActivityEvent::Windows);
        }
        Ok(cache.last.insert(Arc::new(LayoutRead { stack, layout, listeners, made: Instant::now() })).clone())
    }
}

fn has_changed(before: &Layout, after: &Layout) -> bool {
    let places = |layout: &Layout| -> Vec<WindowPlace> {
        let windows = layout.all().iter().filter(|it| it.kind != WindowKind::Notice);
        windows.map(|it| (it.handle, it.bounds)).collect()
    };
    before.active != after.active || places(before) != places(after)
}

impl LayoutCache {
    fn owner_kind(&mut self, pid: u32) -> ProcessKind {
        *self.process_kinds.entry(pid).or_insert_with(|| system::process_kind(pid))
    }

    fn app_names(&mut self) -> HashMap<u32, String> {
        if let Some((_, app_names)) = self.app_names.as_ref().filter(|(when, _)| when.elapsed() < CACHE_TIME)
        {
            return app_names.clone();
        }
        // A process may get its icon in the Dock later, and its id may be reused.
        self.process_kinds.clear();
        let all = window_server::windows(false, |pid| self.owner_kind(pid)).unwrap_or_default();
        let own = all.into_iter().filter(|it| it.owner_kind == ProcessKind::Application && it.layer == 0);
        self.app_names.insert((Instant::now(), own.map(|it| (it.pid, it.owner_name)).collect())).1.clone()
    }

    /// The system often cannot tell, as with Chromium or while a menu is open. `NSWorkspace` would be out of date.
    async fn focused(&mut self) -> Option<u32> {
        let question = || Ax::system().get("AXFocusedApplication").ok()?.object()?.pid();
        let pid = self.focus.ask(FOCUS_TIMEOUT, question).await??;
        (self.owner_kind(pid) != ProcessKind::Service).then_some(pid)
    }
}

impl AppState {
    async fn renew(&mut self, pid: u32, places: Vec<WindowPlace>, is_in_front: bool) {
        let stands =
            |(when, shown): &(Instant, Vec<WindowPlace>)| when.elapsed() < CACHE_TIME && *shown == places;
        if is_in_front || !self.answered.as_ref().is_some_and(stands) {
            let shown = places.clone();
            let question = move || app_panes(&Ax::application(pid), &shown).map(|(app_panes, _)| app_panes);
            let answer = self.poller.ask(PANES_TIMEOUT, question).await;
            // One that is starting is asked again at once.
            self.answered = answer.filter(Result::is_ok).map(|_| (Instant::now(), places));
        }
        match self.poller.latest() {
            Some(Err(Fault::NoAnswer)) | None => {}
            Some(answer) => self.app_panes = answer.ok(),
        }
    }
}
