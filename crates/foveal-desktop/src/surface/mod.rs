//! `DesktopSurface` presents an application, one of its windows, or the whole screen to the engine.

mod aim;
mod extent;
mod input_lock;
mod keyboard;
mod newcomers;
mod pasting;
mod pointer;
mod response;
mod settle;
mod shield;
mod snapshot;
mod text;
mod traits;
mod window_trees;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Rect;
use foveal_core::lock;
use tokio::sync::OwnedMutexGuard;

use crate::desktop::Desktop;
use crate::scope::Scope;
use crate::screen::Handle;
use settle::{AnimationTracker, SettleState};
use snapshot::Snapshot;

pub struct DesktopSurface {
    desktop: Arc<Desktop>,
    scope: Scope,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    snapshot: Option<Arc<Snapshot>>,
    /// The application's name, kept for when it has ended.
    name: String,
    action: ActionState,
    animations: AnimationTracker,
    /// Grows when an action has something painted.
    revision: u64,
    /// Grows when a window moves or something is scrolled, and so outdates pictures.
    moves: u64,
    places: HashMap<Handle, Rect>,
    remarks: Vec<String>,
    /// The windows that other processes have opened during its actions.
    newcomers: Vec<Handle>,
}

/// State that lasts for one action.
#[derive(Default)]
struct ActionState {
    input_lock: Option<OwnedMutexGuard<()>>,
    settle: Option<SettleState>,
    /// The process that the action's input is for, and the window of its field.
    intended_pid: Option<u32>,
    intended_window: Option<Handle>,
    has_sent_keys: bool,
    /// Whether the input comes from a model, and so must not reach the dashboard.
    is_shielded: bool,
    raised: Vec<Handle>,
    scrolls: usize,
}

impl DesktopSurface {
    pub fn new(desktop: Arc<Desktop>, scope: Scope) -> Self {
        Self { desktop, scope, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// The snapshot that the engine has just read, and the element's index in it.
    fn find(&self, id: ElementId) -> Result<(Arc<Snapshot>, usize)> {
        let snapshot = self.state().snapshot.clone().ok_or_else(Error::vanished)?;
        let index = snapshot.tree.index_of(id).ok_or_else(Error::vanished)?;
        Ok((snapshot, index))
    }

    /// Names the scope for error messages.
    fn title(&self) -> String {
        let name = Some(self.state().name.clone()).filter(|it| !it.is_empty());
        match (name, self.scope.pid()) {
            (_, None) => "the desktop".into(),
            (Some(name), Some(pid)) => format!("{} (pid {pid})", foveal_core::text::excerpt(&name)),
            (None, Some(pid)) => format!("the process {pid}"),
        }
    }

    fn gone(&self, message: String) -> Error {
        Error::new(Code::Gone, message).hint("`list` shows what is running; `launch` starts it again")
    }
}
