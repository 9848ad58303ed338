//! The lock on the pointer and the keyboard, and raising the window that input is for.

use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_core::text::excerpt;

use super::DesktopSurface;
use super::shield::is_dashboard;
use crate::app_list::AppList;
use crate::screen::{Handle, NativeWindow, WindowKind};

pub const FOCUS_TIMEOUT: Duration = Duration::from_millis(500);

impl DesktopSurface {
    pub(super) async fn lock_input(&self) {
        if self.state().action.input_lock.is_none() {
            let input_lock = self.desktop.input_lock.clone().lock_owned().await;
            self.state().action.input_lock = Some(input_lock);
        }
    }

    /// Releases held buttons, and records which window has the keyboard, for `Desktop::refocus`.
    pub(super) fn release_input(&self) {
        self.desktop.screen.release_all();
        let Some(snapshot) = self.state().snapshot.clone() else { return };
        let layout = &snapshot.app_list.layout;
        if let Some(window) = layout.active_window().filter(|it| !is_dashboard(layout, Some(it.handle))) {
            *lock(&self.desktop.last_focus) = Some((window.handle, window.pid));
        }
    }

    /// Raises a window at most once in an action, so as not to fight a user or a dialog that keeps another in front.
    pub(super) async fn raise(&self, window: Option<Handle>, app_list: &AppList) -> Result<bool> {
        let Some(window) = window.filter(|it| !self.state().action.raised.contains(it)) else {
            return Ok(false);
        };
        let all = app_list.layout.all();
        let Some(level) = all.iter().position(|it| it.handle == window) else { return Ok(false) };
        let lies_over = |it: &NativeWindow| {
            it.kind == WindowKind::Normal
                && !it.hidden
                && it.bounds.intersection(&all[level].bounds).is_some()
        };
        let is_in_front = app_list.layout.active == Some(window) && !all[level + 1..].iter().any(lies_over);
        if is_in_front || all[level].kind == WindowKind::Shell {
            return Ok(false);
        }
        self.state().action.raised.push(window);
        self.desktop.screen.activate(window).await?;
        self.await_quiet(FOCUS_TIMEOUT).await?;
        Ok(true)
    }

    /// Fails if another application has a menu open, which would swallow the input.
    pub(super) async fn require_free_pointer(&self, app_list: &AppList, pid: u32) -> Result<()> {
        let is_a_menu = |it: &NativeWindow| it.kind == WindowKind::Popup && !it.hidden;
        let has_keyboard = |it: &NativeWindow| app_list.layout.active == Some(it.handle);
        let mut others = app_list.apps.iter().filter(|app| app.pid != pid && app.managed().any(has_keyboard));
        let Some(holder) = others.find(|app| app.windows.iter().flatten().any(is_a_menu)) else {
            return Ok(());
        };
        Err(Error::new(
            Code::Covered,
            format!("{} has a menu open, which takes all input", excerpt(&holder.name().await)),
        )
        .hint(format!("close it first: `press Escape --pid {}`", holder.pid)))
    }
}
