//! Which applications and windows there are, and which of them a command means.

use std::sync::Arc;
use std::time::Duration;

use foveal_core::command::On;
use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Rect;
use foveal_core::lock;
use foveal_core::matching::{Needle, Quality};
use foveal_core::reply::{AppView, WindowView};
use foveal_core::text::{excerpt, shortened};
use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::time::timeout;

use crate::accessibility::Application;
use crate::desktop::{Desktop, Named};
use crate::screen::{Layout, NativeWindow, WindowKind};

/// An application that is busy for longer is listed by what the system knows of it.
const LONGEST_FOR_A_NAME: Duration = Duration::from_millis(300);
const LONGEST_FOR_WINDOWS: Duration = Duration::from_secs(1);
const LONGEST_TITLE: usize = 120;
const MOST_NAMED_IN_A_HINT: usize = 12;

/// What a surface shows of a desktop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    Screen,
    Application(u32),
    /// A window of that process, with its dialogs.
    Window(u32, ElementId),
}

impl Scope {
    pub fn pid(self) -> Option<u32> {
        match self {
            Self::Screen => None,
            Self::Application(pid) | Self::Window(pid, _) => Some(pid),
        }
    }
}

/// A process that shows something.
#[derive(Clone)]
pub(crate) struct App {
    pub pid: u32,
    /// None if it has no tree. A process may join the bus more than once.
    pub clients: Vec<Arc<dyn Application>>,
    /// From the bottom to the top. `None` if the display server does not tell.
    pub windows: Option<Vec<NativeWindow>>,
}

impl App {
    pub fn managed(&self) -> impl DoubleEndedIterator<Item = &NativeWindow> {
        self.windows.iter().flatten().filter(|it| it.is_managed())
    }

    /// What it is called by itself, by its windows and by the system, the best first.
    async fn names(&self) -> Vec<String> {
        let own = match self.clients.first() {
            // It may have told its name before.
            Some(client) if foveal_os::is_stopped(self.pid) => client.name().now_or_never().flatten(),
            Some(client) => timeout(LONGEST_FOR_A_NAME, client.name()).await.ok().flatten(),
            None => None,
        };
        let classes = self.managed().map(|it| it.class.clone());
        own.into_iter()
            .chain(classes)
            .chain(foveal_os::process_name(self.pid))
            .filter(|it| !it.is_empty())
            .collect()
    }

    pub async fn name(&self) -> String {
        self.names().await.into_iter().next().unwrap_or_else(|| format!("process {}", self.pid))
    }
}

pub(crate) struct Census {
    pub layout: Layout,
    /// From the bottom to the top.
    pub apps: Vec<App>,
}

impl Census {
    /// The box around all monitors.
    pub fn screen(&self) -> Rect {
        Rect::around(self.layout.monitors.iter().copied()).unwrap_or_default()
    }

    pub fn app(&self, pid: u32) -> Option<&App> {
        self.apps.iter().find(|it| it.pid == pid)
    }
}

impl Desktop {
    pub(crate) async fn census(&self) -> Result<Census> {
        let clients = async {
            match &self.accessibility {
                Ok(accessibility) => accessibility.applications().await.unwrap_or_default(),
                Err(_) => Vec::new(),
            }
        };
        let (layout, clients) = tokio::join!(self.screen.layout(), clients);
        let layout = layout?;
        let mut pids: Vec<u32> = Vec::new();
        let shown = match &layout.windows {
            Some(windows) => windows.iter().map(|it| it.pid.unwrap_or_default()).collect(),
            None => clients.iter().map(|it| it.pid()).collect::<Vec<_>>(),
        };
        for pid in shown {
            pids.retain(|&it| it != pid);
            pids.push(pid);
        }
        let app = |pid: u32| App {
            pid,
            clients: clients.iter().filter(|it| it.pid() == pid).cloned().collect(),
            windows: layout
                .windows
                .as_ref()
                .map(|all| all.iter().filter(|it| it.pid.unwrap_or_default() == pid).cloned().collect()),
        };
        let apps = pids.into_iter().map(app).collect();
        // The display server uses a window's name again, and the system a process's.
        lock(&self.ids).retain(|named, _| match named {
            Named::Application(pid) => *pid == 0 || foveal_os::is_running(*pid),
            Named::Window(handle, pid) | Named::Contents(handle, pid) => {
                layout.windows.iter().flatten().any(|it| (it.handle, it.pid) == (*handle, *pid))
            }
        });
        Ok(Census { layout, apps })
    }

    async fn windows_of(&self, app: &App, layout: &Layout) -> Result<Vec<WindowView>> {
        let title = |title: &str| shortened(title, LONGEST_TITLE).into_owned();
        let mut views = Vec::new();
        for window in app.managed().rev() {
            views.push(WindowView {
                id: self.id_of(Named::Window(window.handle, window.pid))?,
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
            let Ok(Ok(reading)) = timeout(LONGEST_FOR_WINDOWS, client.read(None, false)).await else {
                continue;
            };
            let windows =
                reading.elements.iter().rev().map(|it| &it.element).filter(|it| it.parent.is_none());
            views.extend(windows.map(|it| WindowView {
                id: it.id,
                title: title(&it.text),
                dialog: it.layer.floating,
                modal: it.layer.modal,
                ..WindowView::default()
            }));
        }
        Ok(views)
    }

    /// Each application that has a window, the frontmost first, with all its names.
    async fn roll(&self) -> Result<Vec<(AppView, Vec<String>)>> {
        let Census { layout, apps } = self.census().await?;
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
        let roll: Result<Vec<_>> = join_all(apps.iter().rev().map(entry)).await.into_iter().collect();
        Ok(roll?.into_iter().filter(|(app, _)| !app.windows.is_empty() || app.stopped).collect())
    }

    pub async fn applications(&self) -> Result<Vec<AppView>> {
        Ok(self.roll().await?.into_iter().map(|(app, _)| app).collect())
    }

    /// Whether the process has a window, as far as can be told without asking it.
    pub async fn shows(&self, pid: u32) -> Result<bool> {
        Ok(self.census().await?.app(pid).is_some())
    }

    /// Returns when a window may have come or gone, or after `longest`.
    pub(crate) async fn await_change(&self, longest: Duration) {
        self.activity.await_stir(self.activity.mark(), longest).await;
    }

    /// What `--app`, `--pid` and `--window` pick, or the screen if none is given.
    pub async fn scope(&self, on: &On) -> Result<Scope> {
        if on.app.is_none() && on.pid.is_none() && on.window.is_none() {
            return Ok(Scope::Screen);
        }
        let all = self.roll().await?;
        let mut picked: Vec<&(AppView, Vec<String>)> = all.iter().collect();
        let missing = |what: String| {
            let hint = match all.len() {
                0 => "no application shows a window: start one with `launch`".to_owned(),
                _ => format!(
                    "running: {}; `list` has their windows",
                    naming(all.iter().map(|it| app_title(&it.0)))
                ),
            };
            Error::new(Code::NotFound, format!("no {what}")).hint(hint)
        };
        if let Some(pid) = on.pid {
            picked.retain(|(app, _)| app.pid == pid);
            match (picked.is_empty(), foveal_os::is_running(pid)) {
                (true, true) => return Err(missing(format!("window belongs to the process {pid}"))),
                (true, false) => {
                    return Err(Error {
                        code: Code::Gone,
                        ..missing(format!("process with the id {pid} is running"))
                    });
                }
                _ => {}
            }
        }
        if let Some(name) = &on.app {
            picked = best_named(picked, name, |(_, names)| names);
            if picked.is_empty() {
                return Err(missing(format!("application that shows a window is named {}", excerpt(name))));
            }
        }
        let Some(wanted) = &on.window else {
            return match picked[..] {
                [(only, _)] => Ok(Scope::Application(only.pid)),
                _ => Err(several("applications", "--pid", picked.iter().map(|it| app_title(&it.0)))),
            };
        };
        let windows =
            || picked.iter().flat_map(|(app, _)| app.windows.iter().map(|window| (app.pid, window)));
        let by_id = windows().find(|(_, window)| wanted.trim().parse() == Ok(window.id));
        let found = by_id.map_or_else(
            || best_named(windows().collect(), wanted, |(_, window)| std::slice::from_ref(&window.title)),
            |found| vec![found],
        );
        match found[..] {
            [(pid, window)] => Ok(Scope::Window(pid, window.id)),
            [] => Err(missing(format!("window has the id or title {}", excerpt(wanted)))),
            _ => Err(several(
                "windows",
                "--window ID",
                found.iter().map(|(_, it)| format!("{} (id {})", excerpt(&it.title), it.id)),
            )),
        }
    }
}

/// Those with exactly this name, or else those that have it as a part.
fn best_named<T>(mut all: Vec<T>, name: &str, names_of: impl Fn(&T) -> &[String]) -> Vec<T> {
    let Some(needle) = Needle::new(name, false) else { return Vec::new() };
    let is_exact = |it: &T| {
        names_of(it).iter().filter_map(|name| needle.quality(name)).max().map(|it| it == Quality::Exact)
    };
    let best = all.iter().filter_map(is_exact).max();
    all.retain(|it| best.is_some() && is_exact(it) == best);
    all
}

fn app_title(app: &AppView) -> String {
    format!("{} (pid {})", excerpt(&app.name), app.pid)
}

fn naming(names: impl Iterator<Item = String>) -> String {
    names.take(MOST_NAMED_IN_A_HINT).collect::<Vec<_>>().join(", ")
}

fn several(what: &str, flag: &str, names: impl ExactSizeIterator<Item = String>) -> Error {
    Error::new(Code::Ambiguous, format!("{} {what} match equally well", names.len()))
        .hint(format!("choose one with {flag}: {}", naming(names)))
}
