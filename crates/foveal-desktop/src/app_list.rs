//! Lists the desktop's applications and their windows.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use foveal_core::error::Result;
use foveal_core::geometry::Rect;
use foveal_core::lock;
use foveal_core::text::shortened;
use foveal_protocol::results::{AppView, WindowView};
use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::time::timeout;

use crate::accessibility::Application;
use crate::desktop::{Desktop, IdKey};
use crate::screen::{Handle, Layout, NativeWindow, WindowKind};
use crate::system;

/// An application that is busy for longer is listed by what the system knows of it.
const NAME_TIMEOUT: Duration = Duration::from_millis(300);
const WINDOWS_TIMEOUT: Duration = Duration::from_secs(1);
const MOST_ANCESTORS: usize = 16;
const LONGEST_TITLE: usize = 120;

/// A process that shows something.
#[derive(Clone)]
pub(crate) struct App {
    pub pid: u32,
    /// Empty if it has no tree. A process may join the bus more than once.
    pub clients: Vec<Arc<dyn Application>>,
    /// From the bottom to the top. `None` if the display server does not tell.
    pub windows: Option<Vec<NativeWindow>>,
    /// Its windows that a child process shows, each with that process.
    pub guests: HashMap<Handle, u32>,
}

impl App {
    /// The windows that this one of its processes shows.
    pub fn windows_of(&self, pid: u32) -> Option<Vec<NativeWindow>> {
        let is_its = |it: &&NativeWindow| self.guests.get(&it.handle).copied().unwrap_or(self.pid) == pid;
        Some(self.windows.as_ref()?.iter().filter(is_its).cloned().collect())
    }

    pub fn managed(&self) -> impl DoubleEndedIterator<Item = &NativeWindow> {
        self.windows.iter().flatten().filter(|it| it.is_managed())
    }

    /// Returns its names, the best first: its own, its script's, its windows' classes, and its processes'.
    async fn names(&self) -> Vec<String> {
        let own = match self.clients.iter().find(|it| it.pid() == self.pid) {
            // A stopped process cannot answer, but its name may be cached.
            Some(client) if foveal_os::is_stopped(self.pid) => client.name().now_or_never().flatten(),
            Some(client) => timeout(NAME_TIMEOUT, client.name()).await.ok().flatten(),
            None => None,
        };
        let classes = self.managed().map(|it| it.class.clone());
        own.into_iter()
            .chain(system::script_name(self.pid))
            .chain(classes)
            .chain(
                [&self.pid]
                    .into_iter()
                    .chain(self.guests.values())
                    .filter_map(|&pid| foveal_os::process_name(pid)),
            )
            .filter(|it| !it.is_empty())
            .collect()
    }

    pub async fn name(&self) -> String {
        self.names().await.into_iter().next().unwrap_or_else(|| format!("process {}", self.pid))
    }
}

/// Returns the process's parent, that one's parent, and so on.
pub(crate) fn ancestors_of(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(pid), |&it| foveal_os::parent_of(it)).skip(1).take(MOST_ANCESTORS)
}

/// Gives the windows of a process that shows only dialogs to the application that started it, or that owns them. Returns
/// the true process of each.
fn adopt_dialogs(windows: &mut [NativeWindow]) -> HashMap<Handle, u32> {
    let has = |pid: u32, kind: WindowKind| windows.iter().any(|it| it.pid == Some(pid) && it.kind == kind);
    let host_of = |dialog: &NativeWindow| {
        let pid =
            dialog.pid.filter(|&pid| dialog.kind == WindowKind::Dialog && !has(pid, WindowKind::Normal))?;
        let owner = dialog.self_and_owners(windows).last()?.pid.filter(|&it| it != pid);
        // A desktop's shell has started everything.
        let is_a_host = |&it: &u32| has(it, WindowKind::Normal) && !has(it, WindowKind::Shell);
        Some((pid, owner.into_iter().chain(ancestors_of(pid)).find(is_a_host)?))
    };
    let hosts: HashMap<u32, u32> = windows.iter().filter_map(host_of).collect();
    let adopt =
        |window: &mut NativeWindow| Some((window.handle, window.pid.replace(*hosts.get(&window.pid?)?)?));
    windows.iter_mut().filter_map(adopt).collect()
}

pub(crate) struct AppList {
    pub layout: Layout,
    /// From the bottom to the top.
    pub apps: Vec<App>,
}

impl AppList {
    /// The box around all monitors.
    pub fn screen(&self) -> Rect {
        Rect::around(self.layout.monitors.iter().copied()).unwrap_or_default()
    }

    pub fn app(&self, pid: u32) -> Option<&App> {
        self.apps.iter().find(|it| it.pid == pid)
    }
}

impl Desktop {
    pub(crate) async fn app_list(&self) -> Result<AppList> {
        let clients = async {
            match &self.accessibility {
                Ok(accessibility) => accessibility.applications().await.unwrap_or_default(),
                Err(_) => Vec::new(),
            }
        };
        let (layout, clients) = tokio::join!(self.screen.layout(), clients);
        let mut layout = layout?;
        let guests = adopt_dialogs(layout.windows.as_deref_mut().unwrap_or_default());
        let mut pids: Vec<u32> = Vec::new();
        let shown = match &layout.windows {
            Some(windows) => windows.iter().map(|it| it.pid.unwrap_or_default()).collect(),
            None => clients.iter().map(|it| it.pid()).collect::<Vec<_>>(),
        };
        for pid in shown {
            pids.retain(|&it| it != pid);
            pids.push(pid);
        }
        let app = |pid: u32| {
            let own = layout.all().iter().filter(|it| it.pid.unwrap_or_default() == pid);
            let guests =
                HashMap::from_iter(own.clone().filter_map(|it| Some((it.handle, *guests.get(&it.handle)?))));
            let is_its = |it: &&Arc<dyn Application>| {
                it.pid() == pid || guests.values().any(|&guest| guest == it.pid())
            };
            let clients = clients.iter().filter(is_its).cloned().collect();
            App { pid, clients, windows: layout.windows.as_ref().map(|_| own.cloned().collect()), guests }
        };
        let apps = pids.into_iter().map(app).collect();
        // Window handles and process ids are reused, so forget the ids of those that are gone.
        lock(&self.ids).retain(|named, _| match named {
            IdKey::Application(pid) => *pid == 0 || foveal_os::is_running(*pid),
            IdKey::Window(handle, pid) | IdKey::Contents(handle, pid) => {
                layout.all().iter().any(|it| (it.handle, it.pid) == (*handle, *pid))
            }
        });
        Ok(AppList { layout, apps })
    }

    async fn windows_of(&self, app: &App, layout: &Layout) -> Result<Vec<WindowView>> {
        let title = |title: &str| shortened(title, LONGEST_TITLE).into_owned();
        let mut views = Vec::new();
        for window in app.managed().rev() {
            views.push(WindowView {
                id: self.short_ids().of(self.id_of(IdKey::Window(window.handle, window.pid))?),
                title: title(&window.title),
                b: Some(window.bounds.rounded()),
                dialog: window.kind == WindowKind::Dialog,
                modal: window.modal,
                active: layout.active == Some(window.handle),
                hidden: window.hidden,
            });
        }
        for client in app.clients.iter().filter(|_| app.windows.is_none() && !foveal_os::is_stopped(app.pid))
        {
            let Ok(Ok(reading)) = timeout(WINDOWS_TIMEOUT, client.read(None, false)).await else {
                continue;
            };
            let windows =
                reading.elements.iter().rev().map(|it| &it.element).filter(|it| it.parent.is_none());
            views.extend(windows.map(|it| WindowView {
                id: self.short_ids().of(it.id),
                title: title(&it.text),
                dialog: it.layer.floating,
                modal: it.layer.modal,
                ..WindowView::default()
            }));
        }
        Ok(views)
    }

    /// Each application that has a window, the frontmost first, with all its names.
    pub(crate) async fn named_apps(&self) -> Result<Vec<(AppView, Vec<String>)>> {
        let AppList { layout, apps } = self.app_list().await?;
        let entry = async |app: &App| {
            let (names, windows) = tokio::join!(app.names(), self.windows_of(app, &layout));
            let name = names
                .first()
                .map_or_else(|| format!("process {}", app.pid), |it| shortened(it, LONGEST_TITLE).into());
            let stopped = foveal_os::is_stopped(app.pid);
            Ok((
                AppView { name, pid: app.pid, tree: !app.clients.is_empty(), stopped, windows: windows? },
                names,
            ))
        };
        let named_apps: Result<Vec<_>> = join_all(apps.iter().rev().map(entry)).await.into_iter().collect();
        Ok(named_apps?.into_iter().filter(|(app, _)| !app.windows.is_empty() || app.stopped).collect())
    }

    pub async fn applications(&self) -> Result<Vec<AppView>> {
        Ok(self.named_apps().await?.into_iter().map(|(app, _)| app).collect())
    }

    /// Whether the process has a window. The process itself is not asked.
    pub async fn shows(&self, pid: u32) -> Result<bool> {
        Ok(self.app_list().await?.app(pid).is_some())
    }

    /// Returns when a window may have come or gone, or after `longest`.
    pub(crate) async fn await_change(&self, longest: Duration) {
        self.activity.await_event(self.activity.position(), longest).await;
    }
}
