//! Which part of a desktop a command means.

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::matching::{Needle, PartialMatch, Quality};
use foveal_core::text::excerpt;
use foveal_protocol::command::DesktopArgs;
use foveal_protocol::results::AppView;

use crate::desktop::Desktop;

const MAX_NAMED_IN_A_HINT: usize = 12;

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

impl Desktop {
    /// What `--app`, `--pid` and `--window` pick, or the screen if none is given.
    pub async fn scope(&self, on: &DesktopArgs) -> Result<Scope> {
        if on.app.is_none() && on.pid.is_none() && on.window.is_none() {
            return Ok(Scope::Screen);
        }
        let all = self.named_apps().await?;
        let mut picked: Vec<&(AppView, Vec<String>)> = all.iter().collect();
        let missing = |what: String| {
            let hint = match all.len() {
                0 => "no application shows a window: start one with `launch`".to_owned(),
                _ => format!(
                    "running: {}; `list` has their windows",
                    name_list(all.iter().map(|it| app_title(&it.0)))
                ),
            };
            Error::new(Code::NotFound, format!("no {what}")).hint(hint)
        };
        if let Some(pid) = on.pid {
            let apps = self.app_list().await?.apps;
            let pid =
                apps.iter().find(|app| app.guests.values().any(|&it| it == pid)).map_or(pid, |app| app.pid);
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
                _ => Err(ambiguous("applications", "--pid", picked.iter().map(|it| app_title(&it.0)))),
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
            [(pid, window)] => Ok(Scope::Window(
                pid,
                self.short_ids().element(window.id).ok_or_else(|| Error::stale(window.id))?,
            )),
            [] => Err(missing(format!("window has the id or title {}", excerpt(wanted)))),
            _ => Err(ambiguous(
                "windows",
                "--window ID",
                found.iter().map(|(_, it)| format!("{} (id {})", excerpt(&it.title), it.id)),
            )),
        }
    }
}

/// Keeps the items with exactly this name, or else those whose name contains it.
fn best_named<T>(mut all: Vec<T>, name: &str, names_of: impl Fn(&T) -> &[String]) -> Vec<T> {
    let Some(needle) = Needle::with(name, PartialMatch::Any) else { return Vec::new() };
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

fn name_list(names: impl Iterator<Item = String>) -> String {
    names.take(MAX_NAMED_IN_A_HINT).collect::<Vec<_>>().join(", ")
}

fn ambiguous(what: &str, flag: &str, names: impl ExactSizeIterator<Item = String>) -> Error {
    Error::new(Code::Ambiguous, format!("{} {what} match equally well", names.len()))
        .hint(format!("choose one with {flag}: {}", name_list(names)))
}
