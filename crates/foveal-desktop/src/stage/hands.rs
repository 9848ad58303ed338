//! Whose turn it is at the pointer and the keyboard, and the window in front that both need.

use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_core::text::excerpt;

use super::Stage;
use super::shield::is_dashboard;
use crate::census::Census;
use crate::screen::{Handle, NativeWindow, WindowKind};

pub const LONGEST_FOR_FOCUS: Duration = Duration::from_millis(500);

impl Stage {
    pub(super) async fn take_hands(&self) {
        if self.state().turn.hands.is_none() {
            let hands = self.desktop.hands.clone().lock_owned().await;
            self.state().turn.hands = Some(hands);
        }
    }

    /// Notes where the keyboard is left, for `Desktop::refocus`.
    pub(super) fn let_go(&self) {
        self.desktop.screen.release_all();
        let Some(snapshot) = self.state().snapshot.clone() else { return };
        let layout = &snapshot.census.layout;
        if let Some(window) = layout.active_window().filter(|it| !is_dashboard(layout, Some(it.handle))) {
            *lock(&self.desktop.workplace) = Some((window.handle, window.pid));
        }
    }

    /// Once in an action, so that a window which the user or a dialog keeps in front is not fought over.
    pub(super) async fn raise(&self, window: Option<Handle>, census: &Census) -> Result<bool> {
        let Some(window) = window.filter(|it| !self.state().turn.raised.contains(it)) else {
            return Ok(false);
        };
        let all = census.layout.windows.as_deref().unwrap_or_default();
        let Some(level) = all.iter().position(|it| it.handle == window) else { return Ok(false) };
        let lies_over = |it: &NativeWindow| {
            it.kind == WindowKind::Normal
                && !it.hidden
                && it.bounds.intersection(&all[level].bounds).is_some()
        };
        let is_in_front = census.layout.active == Some(window) && !all[level + 1..].iter().any(lies_over);
        if is_in_front || all[level].kind == WindowKind::Shell {
            return Ok(false);
        }
        self.state().turn.raised.push(window);
        self.desktop.screen.activate(window).await?;
        self.await_calm(LONGEST_FOR_FOCUS).await?;
        Ok(true)
    }

    /// An open menu of another application would swallow the input.
    pub(super) async fn require_free_pointer(&self, census: &Census, pid: u32) -> Result<()> {
        let is_a_menu = |it: &NativeWindow| it.kind == WindowKind::Popup && !it.hidden;
        let has_keyboard = |it: &NativeWindow| census.layout.active == Some(it.handle);
        let mut others = census.apps.iter().filter(|app| app.pid != pid && app.managed().any(has_keyboard));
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
