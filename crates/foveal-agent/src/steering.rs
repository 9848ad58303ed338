//! Lets the user pause, step, stop and advise a run. The loop checks this before each turn and each action.
//!
//! A pause and the `PAUSED` file in the run's folder are one state: making either makes the other.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_protocol::results::Question;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::approval::Pending;
use crate::only::Only;

pub const PAUSE_FILE: &str = "PAUSED";
const FILE_RECHECK: Duration = Duration::from_millis(100);
const MOST_HINTS: usize = 10;

/// Either drops the rest of a turn, which was meant for another view.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Intervention {
    NewCrop,
    TakeOver,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ControlState {
    /// The reason, if the run is paused.
    pub paused: Option<String>,
    pub stopped: Option<String>,
    pub only: Only,
    /// The user's advice for the next turn.
    pub hints: Vec<String>,
    /// The run pauses again after one turn.
    pub is_stepping: bool,
    pub approves_each: bool,
    pub pending: Option<Pending>,
    /// The step that waits for the pause to end, unless a take-over has dropped it.
    pub held_action: Option<Value>,
    /// What the agent of a watched session asks of the user.
    pub question: Option<Question>,
    /// A person is at the terminal.
    #[serde(skip)]
    pub(crate) is_attended: bool,
    /// How many actions have been put to the user.
    #[serde(skip)]
    pub(crate) questions: u64,
    /// What the user has done to the surface since the model last saw it.
    #[serde(skip)]
    pub(crate) intervention: Option<Intervention>,
    /// The model's last word has been accepted, so no hint would reach it.
    #[serde(skip)]
    is_ending: bool,
    /// `only` is the user's own choice, which holds for a persona's later goals too.
    #[serde(skip)]
    is_switched: bool,
    #[serde(skip)]
    file: Option<PathBuf>,
    /// The pause file existed at the last check, so its removal means "resume".
    #[serde(skip)]
    has_file: bool,
}

impl ControlState {
    fn set_pause(&mut self, reason: Option<String>) {
        self.has_file = match (&self.file, &reason) {
            (Some(file), Some(reason)) => {
                fs::write(file, format!("The run is paused: {reason}.\nDelete this file to resume.\n"))
                    .is_ok()
            }
            (Some(file), None) => fs::remove_file(file).is_err() && file.exists(),
            (None, _) => false,
        };
        self.paused = reason;
    }
}

#[derive(Debug, Default)]
pub struct Steering(watch::Sender<ControlState>);

impl Steering {
    /// Changes the state, and wakes its watchers if it then differs.
    pub(crate) fn change<T>(&self, change: impl FnOnce(&mut ControlState) -> T) -> T {
        let mut outcome = None;
        self.0.send_if_modified(|state| {
            let before = state.clone();
            outcome = Some(change(state));
            *state != before
        });
        outcome.expect("the sender always calls its closure")
    }

    /// Returns the steering for one of several runs at once. It pauses by itself, and stops when this does.
    pub fn follower(&self) -> Arc<Self> {
        let (follower, mut changes) = (Arc::new(Self::default()), self.changes());
        let stopped = Arc::downgrade(&follower);
        tokio::spawn(async move {
            let reason = changes.wait_for(|state| state.stopped.is_some()).await.ok()?.stopped.clone()?;
            stopped.upgrade().map(|follower| follower.stop(&reason))
        });
        follower
    }

    pub fn now(&self) -> ControlState {
        self.0.borrow().clone()
    }

    pub fn changes(&self) -> watch::Receiver<ControlState> {
        self.0.subscribe()
    }

    /// Pauses the run. `reason` completes "paused: …", and does not replace an earlier reason.
    pub fn pause(&self, reason: &str) {
        self.change(|state| {
            state.is_stepping = false;
            if state.paused.is_none() {
                state.set_pause(Some(reason.into()));
            }
        });
    }

    pub fn resume(&self) {
        self.go_on(false);
    }

    /// Lets one turn be taken, or the one under way be finished.
    pub fn step(&self) {
        self.go_on(true);
    }

    fn go_on(&self, is_stepping: bool) {
        self.check_pause_file();
        self.change(|state| {
            state.set_pause(None);
            state.is_stepping = is_stepping;
        });
    }

    /// Ends a single step. A run calls it after each turn, and a proxy as it lets a request through.
    pub fn count_turn(&self) {
        if self.0.borrow().is_stepping {
            self.pause("a single step has been taken");
        }
    }

    pub fn stop(&self, reason: &str) {
        self.change(|state| {
            state.stopped.get_or_insert_with(|| reason.into());
            (state.pending, state.held_action) = (None, None);
        });
    }

    pub fn permit_by_default(&self, only: Only) {
        self.change(|state| {
            state.is_ending = false;
            if !state.is_switched {
                state.only = only;
            }
        });
    }

    /// Sets the permitted actions as the user chose them in the middle of a run.
    pub fn switch(&self, only: Only) {
        self.change(|state| (state.only, state.is_switched) = (only, true));
    }

    /// Returns false, and does nothing, unless the run is paused.
    pub(crate) fn intervene(&self, what: Intervention) -> bool {
        let is_paused = self.why_paused().is_some();
        if is_paused {
            self.change(|state| {
                (state.intervention, state.held_action) = (state.intervention.max(Some(what)), None)
            });
        }
        is_paused
    }

    /// Ends the user's intervention, and returns it.
    pub(crate) fn hand_back(&self) -> Option<Intervention> {
        self.change(|state| state.intervention.take())
    }

    /// Queues advice for the next turn.
    pub fn hint(&self, text: &str) -> Result<()> {
        self.change(|state| {
            if state.is_ending {
                return Err(Error::new(Code::Unsupported, "the model has just finished")
                    .hint("start another run with that advice"));
            } else if state.hints.len() == MOST_HINTS {
                return Err(
                    Error::new(Code::LimitReached, "too many hints are waiting").hint("let it take a turn")
                );
            }
            state.hints.push(text.into());
            Ok(())
        })
    }

    /// Lets the model end the run, unless a hint is waiting for it.
    pub(crate) fn accept_ending(&self) -> bool {
        self.change(|state| {
            state.is_ending = state.hints.is_empty();
            state.is_ending
        })
    }

    pub(crate) fn take_hints(&self) -> Vec<String> {
        self.change(|state| std::mem::take(&mut state.hints))
    }

    /// Moves the pause file to this folder, or with `None` takes it away.
    pub fn keep_file_in(&self, folder: Option<&Path>) {
        self.change(|state| {
            let reason = state.paused.clone();
            state.set_pause(None);
            (state.file, state.has_file) = (folder.map(|it| it.join(PAUSE_FILE)), false);
            if reason.is_some() {
                state.set_pause(reason);
            }
        });
    }

    pub fn check_pause_file(&self) {
        self.change(|state| {
            let is_there = state.file.as_ref().is_some_and(|file| file.exists());
            match (std::mem::replace(&mut state.has_file, is_there), is_there) {
                (false, true) if state.paused.is_none() => {
                    state.paused = Some(format!("there is a {PAUSE_FILE} file"))
                }
                (true, false) => state.paused = None,
                _ => {}
            }
        });
    }

    pub fn why_paused(&self) -> Option<String> {
        self.check_pause_file();
        self.0.borrow().paused.clone()
    }

    pub async fn until_resumed(&self) {
        let mut changes = self.changes();
        while self.why_paused().is_some() {
            let _ = timeout(FILE_RECHECK, changes.changed()).await;
        }
    }

    /// Awaits `work`, but drops it and returns an error if the run is stopped.
    pub async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut changes = self.changes();
        let stop = async {
            let state = changes.wait_for(|state| state.stopped.is_some()).await;
            state.ok().and_then(|state| state.stopped.clone()).unwrap_or_default()
        };
        tokio::select! {
            biased;
            reason = stop => Err(Error::new(Code::Stopped, format!("the run was stopped: {reason}"))
                .hint("what it had done by then is in its record")),
            outcome = work => outcome,
        }
    }
}
