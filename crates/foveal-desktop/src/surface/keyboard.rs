//! Keys and the focus: they go to the intended window, or to none.

use std::time::Duration;

use foveal_core::element::{ElementId, Role};
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::surface::{Caret, ElementAction};

use super::DesktopSurface;
use super::input_lock::FOCUS_TIMEOUT;
use crate::accessibility::Operation;
use crate::screen::Handle;

const FOCUS_RECHECK: Duration = Duration::from_millis(50);
/// One idle sample is not enough: a busy application also sleeps while it waits for the display server.
const IDLE_SAMPLES: usize = 3;

impl DesktopSurface {
    /// The window that keys are meant for, brought to the front. `None` where they are for the desktop itself.
    pub(super) async fn key_window(&self) -> Result<Option<Handle>> {
        self.lock_input().await;
        let app_list = self.desktop.app_list().await?;
        let (intended, has_sent_keys) = {
            let action = &self.state().action;
            (action.intended_pid.or(self.scope.pid()), action.has_sent_keys)
        };
        let Some(pid) = intended else { return Ok(None) };
        if app_list.layout.windows.is_none() {
            return self.require_self_reported_focus().await;
        }
        let mut own = self.own_windows(&app_list);
        own.retain(|it| it.pid.unwrap_or_default() == pid && it.is_managed());
        if let Some(active) = own.iter().find(|it| app_list.layout.active == Some(it.handle)) {
            return Ok(Some(active.handle));
        }
        let Some(front) = own.iter().max_by_key(|it| (it.modal, !it.hidden)) else {
            return Err(self.gone(format!("{} shows no window to take the keys", self.title())));
        };
        if has_sent_keys && app_list.layout.active_window().is_some_and(|it| it.pid != Some(pid)) {
            return Err(Error::new(
                Code::Covered,
                "another application took the keyboard, so the rest was not sent",
            )
            .hint("`list` shows which; `look` shows what has arrived"));
        }
        self.require_free_pointer(&app_list, pid).await?;
        self.desktop.screen.activate(front.handle).await?;
        self.await_quiet(FOCUS_TIMEOUT).await?;
        let active = self.desktop.screen.layout().await?.active;
        Ok(own.iter().map(|it| it.handle).find(|&it| Some(it) == active).or(Some(front.handle)))
    }

    /// Where the display server tells nothing of windows, the application must say that it has the focus.
    async fn require_self_reported_focus(&self) -> Result<Option<Handle>> {
        if self.snapshot().await?.is_active {
            return Ok(None);
        }
        Err(Error::new(
            Code::Unsupported,
            format!("{} does not have the keyboard, and this compositor cannot give it", self.title()),
        )
        .hint("use `action` or `set-value`; `launch --virtual` or an X11 login has no such limit"))
    }

    pub(super) async fn send_chord(&self, chord: &Chord) -> Result<()> {
        let window = self.key_window().await?;
        self.shield_keys(window).await?;
        self.desktop.screen.press(chord, window).await?;
        self.state().action.has_sent_keys = true;
        Ok(())
    }

    pub(super) async fn send_text(&self, text: &str) -> Result<()> {
        let intended = self.state().action.intended_window;
        let window = match intended {
            Some(window) => Some(window),
            None => {
                self.key_window().await?.or_else(|| self.state().snapshot.as_ref()?.app_list.layout.active)
            }
        };
        self.shield_keys(window).await?;
        self.state().action.has_sent_keys = true;
        // The next part of the same text goes to this window or to none.
        self.state().action.intended_window = window;
        let is_refusal = |error: &Error| error.code == Code::Unsupported;
        let sent = self.desktop.screen.type_text(text, window).await;
        sent.map_err(|error| if is_refusal(&error) { error } else { error.acted(Acted::Unknown) })
    }

    /// Focuses the element and places the caret. Returns whether the element took the keyboard.
    pub(super) async fn give_keyboard(&self, id: ElementId, caret: Caret) -> Result<bool> {
        self.lock_input().await;
        let (known, index) = self.find(id)?;
        self.shield_element(&known, index)?;
        let Some(client) = known.unblocked_client(index)? else { return Ok(false) };
        let origin = &known.origins[index];
        self.state().action.intended_pid = Some(origin.pid);
        self.state().action.intended_window = origin.window;
        let was_raised = self.raise(origin.window, &known.app_list).await?;
        // A window has the keyboard whichever of its elements has the focus.
        let is_top_level = known.tree.self_and_ancestors(index).count() == 2;
        if is_top_level && origin.window.is_some() {
            return Ok(self.desktop.screen.layout().await?.active == origin.window);
        }
        if was_raised || !known.tree[index].state.focused {
            let has_it = self.snapshot().await?.tree.get(id).is_some_and(|it| it.state.focused);
            if !has_it {
                client.operate(id, Operation::Perform(ElementAction::Focus)).await?;
                self.await_quiet(FOCUS_TIMEOUT).await?;
                if !self.await_focus(id, origin.pid).await? {
                    return Ok(false);
                }
            }
        }
        if caret != Caret::Unchanged && client.operate(id, Operation::PlaceCaret(caret)).await?.is_none() {
            // On a Mac, End only scrolls.
            let end = if cfg!(target_os = "macos") { Key::ArrowDown } else { Key::End };
            let key = if caret == Caret::End { end } else { Key::Char('a') };
            self.send_chord(&Chord { modifiers: vec![Modifier::PRIMARY], key }).await?;
        }
        Ok(true)
    }

    /// A list that must be opened to be read takes the focus away.
    pub(super) async fn restore_focus(&self, earlier: Option<ElementId>) -> Result<()> {
        let now = self.snapshot().await?.tree.focused_element().map(|it| it.id);
        let Some(id) = earlier.filter(|_| now != earlier) else { return Ok(()) };
        self.await_quiet(FOCUS_TIMEOUT).await?;
        let tree = self.snapshot().await?.tree.clone();
        let mut around = tree.focused().into_iter().flat_map(|index| tree.self_and_ancestors(index));
        if around.any(|at| tree[at].role == Role::Toolbar) {
            // Only this makes a toolbar hand the keyboard back to the document.
            self.send_chord(&Key::Escape.into()).await?;
        } else if let Ok((client, id)) = self.client_of(id) {
            client.operate(id, Operation::Perform(ElementAction::Focus)).await?;
        }
        self.await_quiet(FOCUS_TIMEOUT).await?;
        self.snapshot().await.map(drop)
    }

    /// GTK 3 tells where the focus is only once it has nothing else to do, such as measuring a long list.
    async fn await_focus(&self, id: ElementId, pid: u32) -> Result<bool> {
        let mut idle_samples = 0;
        loop {
            let tree = self.snapshot().await?.tree.clone();
            let is_unreported = tree.focused().is_some_and(|at| tree[at].role == Role::Window);
            if !is_unreported || idle_samples == IDLE_SAMPLES {
                return Ok(tree.get(id).is_some_and(|it| it.state.focused));
            }
            tokio::time::sleep(FOCUS_RECHECK).await;
            idle_samples = if foveal_os::is_busy(pid) { 0 } else { idle_samples + 1 };
        }
    }
}
