//! Processes and windows of other applications that this one has brought up. They are not in its tree, but must not go unnoticed.

use std::time::{Duration, Instant};

use foveal_core::text::excerpt;
use tokio::time::sleep;

use super::DesktopSurface;
use crate::app_list::{AppList, ancestors_of};
use crate::screen::{NativeWindow, WindowKind};

/// A child process that has not run for this long has finished starting, and waits for input.
const CHILD_IDLE_AFTER: Duration = Duration::from_millis(120);
const CHILD_RECHECK: Duration = Duration::from_millis(5);

impl DesktopSurface {
    /// Waits while a process that the action started is at work, since it may be a plug-in that loads a file or shows
    /// a dialog. Returns false if there was none.
    pub(super) async fn await_new_children(&self, longest: Duration) -> bool {
        let Some(pid) = self.scope.pid() else { return false };
        let mut new = foveal_os::children_of(pid);
        match &mut self.state().action.settle {
            Some(settle) => {
                new.retain(|it| !settle.known_children.contains(it));
                settle.known_children.extend(&new);
            }
            None => new.clear(),
        }
        let (began, mut last_busy) = (Instant::now(), Instant::now());
        while new.iter().any(|&it| foveal_os::is_running(it))
            && last_busy.elapsed() < CHILD_IDLE_AFTER
            && began.elapsed() < longest
        {
            sleep(CHILD_RECHECK).await;
            if new.iter().chain([&pid]).any(|&it| foveal_os::is_busy(it)) {
                last_busy = Instant::now();
            }
        }
        !new.is_empty()
    }

    /// Adds a remark for a window that another process opened during the action, and remembers the window.
    pub(super) async fn note_windows_of_other_apps(&self, app_list: &AppList) {
        let before = self.before_action().filter(|it| !it.app_list.layout.all().is_empty());
        let Some((before, pid)) = before.zip(self.scope.pid()) else { return };
        for app in app_list.apps.iter().filter(|app| app.pid != pid) {
            if let Some(window) = app.managed().find(|it| before.app_list.layout.window(it.handle).is_none())
            {
                let (name, title) = (excerpt(&app.name().await), excerpt(&window.title));
                let remark = format!("{name} opened the window {title}: reach it with --pid {}", app.pid);
                let mut state = self.state();
                state.newcomers.retain(|&it| app_list.layout.window(it).is_some());
                state.newcomers.push(window.handle);
                state.remarks.retain(|it| *it != remark);
                state.remarks.push(remark);
            }
        }
    }

    /// Returns the windows in front of the scope's own that came in answer to an action, or that a child process shows.
    pub(super) fn newcomers<'a>(&self, app_list: &'a AppList) -> Vec<&'a NativeWindow> {
        let (Some(pid), own) = (self.scope.pid(), self.own_windows(app_list)) else { return Vec::new() };
        let is_own = |it: &&NativeWindow| it.is_managed() && own.iter().any(|own| own.handle == it.handle);
        let is_new = |it: &&NativeWindow| {
            let is_a_childs = || it.pid.is_some_and(|other| ancestors_of(other).any(|it| it == pid));
            let is_shown = it.is_managed() && !it.hidden && it.kind != WindowKind::Shell;
            is_shown && it.pid != Some(pid) && (self.state().newcomers.contains(&it.handle) || is_a_childs())
        };
        let mut above =
            Vec::from_iter(app_list.layout.all().iter().rev().take_while(|it| !is_own(it)).filter(is_new));
        above.reverse();
        if own.is_empty() { Vec::new() } else { above }
    }

    pub(super) async fn describe_newcomers(&self, app_list: &AppList) -> Option<String> {
        let window = self.newcomers(app_list).pop()?;
        let app = app_list.app(window.pid?)?;
        let (name, title) = (excerpt(&app.name().await), excerpt(&window.title));
        Some(format!("the window {title} of {name} is in front: reach it with --pid {}", app.pid))
    }
}
