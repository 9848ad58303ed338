//! The dashboard's state, built from a run's events. It holds only the turns under way: the rest are on disk.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use foveal_agent::record::{Run, Turn};
use foveal_agent::{ControlState, Event, RunSession};
use foveal_core::error::Error;
use foveal_model::Delta;
use serde_json::{Value, json};

use crate::event_log::EventLog;
use crate::payloads::{self, Phase};
use crate::{Kind, allowlist};

/// A proxy's client may hang up on any number of turns.
const MOST_OPEN_TURNS: usize = 64;
const MOST_NOTICES: usize = 20;

#[derive(Default)]
pub struct RunState {
    kind: Kind,
    pub log: EventLog,
    /// Counts the runs that have begun: a persona has one for each goal.
    serial: u32,
    pub run: Option<Run>,
    pub folder: Option<PathBuf>,
    pub session: Option<Arc<RunSession>>,
    pub open: BTreeMap<u32, (Turn, Phase)>,
    /// The latest turn that has a picture.
    pub last_pictured: Option<u32>,
    notices: VecDeque<Value>,
    /// The notice about the crop, which is removed when the crop next changes.
    crop_notice: Option<String>,
    control: ControlState,
    /// The run has noticed the pause, and is waiting.
    is_held: bool,
    has_ended: bool,
    failure: Option<Error>,
    pub is_closed: bool,
    /// Event streams end once this is set.
    pub is_over: bool,
}

impl RunState {
    pub fn new(kind: Kind, control: ControlState) -> Self {
        Self { kind, control, ..Self::default() }
    }

    pub fn on_event(&mut self, event: Event) {
        match event {
            Event::Began { run, folder, session } => {
                if let Some(ending_notice) = self.run.as_ref().map(payloads::ending_notice) {
                    self.add_notice(&ending_notice);
                }
                (self.run, self.folder, self.session) =
                    (Some(run.clone()), folder.map(PathBuf::from), session.cloned());
                (self.serial, self.last_pictured, self.has_ended) = (self.serial + 1, None, false);
                self.open.clear();
                self.replace_crop_notice(session.and_then(|it| it.crop_notice.clone()));
                self.send_snapshot();
            }
            Event::Revised(run) => self.revise(run),
            Event::Asking(turn) => self.show(turn, Phase::Asking),
            Event::ReplyDelta { turn, delta } => self.add_delta(turn, delta),
            Event::Answered(turn) | Event::Scrubbed(turn) => self.show(turn, Phase::Acting),
            Event::Acted { action, result } => {
                if let Some((_, (mut turn, phase))) = self.open.pop_last() {
                    turn.actions.push(action.clone());
                    turn.results.push(result.clone());
                    self.show(&turn, phase);
                }
            }
            Event::TurnRecorded(turn) => self.show(turn, Phase::Recorded),
            Event::Notice(text) => self.add_notice(text),
            Event::Paused(_) | Event::Resumed | Event::SafetyCheck { .. } => {
                self.is_held = matches!(event, Event::Paused(_));
                self.send_status();
            }
            Event::Ended(run) => {
                (self.session, self.has_ended, self.is_held) = (None, true, false);
                self.open.clear();
                self.revise(run);
                self.send_status();
            }
        }
    }

    fn revise(&mut self, run: &Run) {
        let before = self.run.replace(run.clone());
        if before.as_ref().is_some_and(|it| it.secrets != run.secrets) {
            // The events so far may hold the new secret.
            self.open.clear();
            self.log.clear();
            self.send_snapshot();
        } else if before.as_ref() != Some(run) {
            self.log.add("run", &payloads::run(run));
        }
    }

    fn show(&mut self, turn: &Turn, phase: Phase) {
        self.log.add("turn", &payloads::turn(turn, phase));
        self.last_pictured = self.last_pictured.max(turn.picture.as_ref().map(|_| turn.turn));
        if phase == Phase::Recorded {
            self.open.remove(&turn.turn);
        } else if self.open.insert(turn.turn, (turn.clone(), phase)).is_none()
            && self.open.len() > MOST_OPEN_TURNS
        {
            self.open.pop_first();
        }
    }

    fn add_delta(&mut self, number: u32, delta: &Delta) {
        let Some((turn, _)) = self.open.get_mut(&number) else { return };
        let data = match delta {
            Delta::Text(text) => {
                turn.reply += text;
                json!({"turn": number, "text": text})
            }
            Delta::Thinking(text) => {
                *turn.thinking.get_or_insert_default() += text;
                json!({"turn": number, "thinking": text})
            }
            Delta::Retry { reason, wait, .. } => {
                (turn.reply, turn.thinking) = Default::default();
                json!({"turn": number, "retry": format!("{reason}; trying again in {:.1} s", wait.as_secs_f64())})
            }
        };
        self.log.add("delta", &data);
    }

    fn add_notice(&mut self, text: &str) {
        let notice = json!({"id": self.log.last_id() + 1, "text": text});
        self.log.add("notice", &notice);
        self.notices.drain(..(self.notices.len() + 1).saturating_sub(MOST_NOTICES));
        self.notices.push_back(notice);
    }

    /// Returns whether an earlier notice was removed.
    fn replace_crop_notice(&mut self, next: Option<String>) -> bool {
        let outdated = std::mem::replace(&mut self.crop_notice, next);
        let at = outdated.and_then(|text| self.notices.iter().position(|it| it["text"] == text));
        at.and_then(|at| self.notices.remove(at)).is_some()
    }

    /// The user has set or cleared the crop.
    pub fn note_crop(&mut self, notice: Option<String>) {
        if self.replace_crop_notice(notice.clone()) {
            self.send_snapshot();
        }
        notice.iter().for_each(|text| self.add_notice(text));
        self.send_status();
    }

    pub fn set_control(&mut self, control: ControlState) {
        if control != self.control {
            self.control = control;
            self.send_status();
        }
    }

    pub fn close(&mut self, failure: Option<&Error>) {
        (self.is_closed, self.session, self.failure) = (true, None, failure.cloned());
        self.send_status();
    }

    fn send_status(&mut self) {
        self.log.add("status", &self.status());
    }

    fn send_snapshot(&mut self) {
        self.log.add("state", &self.snapshot());
    }

    pub fn status(&self) -> Value {
        let control = &self.control;
        let mut tools = self.run.as_ref().map(allowlist::offered).unwrap_or_default();
        tools.retain(|name| {
            self.kind == Kind::Run && self.session.as_ref().is_some_and(|session| session.offers(name))
        });
        let recorded_crop = || self.run.as_ref()?.options.crop;
        json!({
            "paused": control.paused.is_some(),
            "reason": control.paused,
            "held": self.is_held,
            "held_action": control.held_action.as_ref().map(|it| payloads::planned_action(it, Value::Null)),
            "stepping": control.is_stepping,
            "stopped": control.stopped.is_some(),
            "ended": self.has_ended,
            "closed": self.is_closed,
            "failure": self.failure,
            "question": control.question,
            "hints": control.hints.len(),
            "approve_each": control.approves_each,
            "pending": control.pending.as_ref().map(payloads::pending),
            "tools": tools,
            "allowed_tools": tools.iter().filter(|name| control.only.permits(name)).collect::<Vec<_>>(),
            "crop": self.session.as_ref().map_or_else(recorded_crop, |session| session.crop()).map(|it| it.rounded()),
        })
    }

    /// Returns all that a page needs, except the recorded turns.
    pub fn snapshot(&self) -> Value {
        let mut state = self.status();
        state["kind"] = self.kind.name().into();
        state["serial"] = self.serial.into();
        state["pictured"] = self.last_pictured.into();
        state["folder"] = json!(self.folder.as_ref().map(|it| it.display().to_string()));
        state["run"] = self.run.as_ref().map(payloads::run).into();
        state["open"] = self.open.values().map(|(turn, phase)| payloads::turn(turn, *phase)).collect();
        state["notices"] = self.notices.iter().cloned().collect();
        state
    }
}
