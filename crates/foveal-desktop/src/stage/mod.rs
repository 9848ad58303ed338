//! A part of a desktop as a surface: an application, one of its windows, or the whole screen.

mod aim;
mod answer;
mod extent;
mod hands;
mod keyboard;
mod pointer;
mod settle;
mod sheets;
mod shield;
mod snapshot;
mod surface;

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
use settle::{Restlessness, Work};
use snapshot::Snapshot;

pub struct Stage {
    desktop: Arc<Desktop>,
    scope: Scope,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    snapshot: Option<Arc<Snapshot>>,
    /// The application's name, kept for when it has ended.
    name: String,
    turn: Turn,
    restlessness: Restlessness,
    /// Grows when an action has something painted.
    revision: u64,
    /// Grows when a window moves or something is scrolled, and so outdates pictures.
    moves: u64,
    places: HashMap<Handle, Rect>,
    remarks: Vec<String>,
}

/// What holds for one action.
#[derive(Default)]
struct Turn {
    hands: Option<OwnedMutexGuard<()>>,
    work: Option<Work>,
    /// The process that the action's input is for, and the window of its field.
    intended_pid: Option<u32>,
    intended_window: Option<Handle>,
    has_sent_keys: bool,
    /// The input is a model's, so the dashboard gets none of it.
    is_shielded: bool,
    raised: Vec<Handle>,
    scrolls: usize,
}

impl Stage {
    pub fn new(desktop: Arc<Desktop>, scope: Scope) -> Self {
        Self { desktop, scope, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// The snapshot that the engine has just read, and the element's index in it.
    fn find(&self, id: ElementId) -> Result<(Arc<Snapshot>, usize)> {
        let snapshot = self.state().snapshot.clone().ok_or_else(|| Error::stale(id))?;
        let index = snapshot.tree.index_of(id).ok_or_else(|| Error::stale(id))?;
        Ok((snapshot, index))
    }

    /// For messages.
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
