//! Carries out a reply's actions in order, until one fails, and writes each into the turn as it goes.

mod parse;
mod passwords;
mod points;
mod recorder;

use std::collections::VecDeque;
use std::time::Instant;

use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::target::RowKey;
use foveal_core::text::{one_line, shortened};
use foveal_protocol::catalogue::Invocation;
use foveal_protocol::command::Command;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::ConditionResult;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use parse::{ActionParser, Operation, ParsedAction};
use passwords::suspect_a_password;
pub use points::PointMapper;
pub use recorder::{StepRecorder, element_at_point};

use crate::event::Event;
use crate::record::{ByUser, Mode, Record, RecordedStep, Turn};
use crate::reply::{Ending, Plan};
use crate::supervised::SupervisedSession;

const HINT_CAME: &str = "The user sent a hint as you were finishing, so the run goes on.";
const MOST_NOTES: usize = 50;
const LONGEST_NOTE: usize = 400;

/// The state that actions leave for later turns.
#[derive(Default)]
pub struct CarryOver {
    pub notes: VecDeque<String>,
    /// When the surface last had input.
    pub last_action: Option<Instant>,
    pub wants_notes: bool,
    pub wants_the_whole_view: bool,
    /// The row that a `for-each` step is at.
    row: Option<RowKey>,
}

pub struct Executor<'a> {
    pub supervised: &'a SupervisedSession<'a>,
    pub record: &'a mut Record,
    pub carry_over: &'a mut CarryOver,
    pub turn: &'a mut Turn,
    /// The step that waits for the user.
    pub held: Option<Value>,
    /// The plan's steps that have yet to begin.
    pub unreached: VecDeque<Value>,
}

/// A stop drops the executor, and the turn must still list all that the model asked for.
impl Drop for Executor<'_> {
    fn drop(&mut self) {
        let stopped =
            Error::new(Code::Stopped, "the run was stopped before this action").hint("it did not run");
        let held = self.held.take().map(|step| (step, json!(Reply::from(stopped))));
        for (step, result) in held
            .into_iter()
            .chain(std::mem::take(&mut self.unreached).into_iter().map(|step| (step, skipped())))
        {
            // A record that cannot be written fails again when the turn is added.
            let _ = self.suspect_a_password(&step);
            self.turn.actions.push(step);
            self.turn.results.push(result);
        }
    }
}

/// Why the remaining actions are skipped.
enum Halt {
    Failed,
    /// The action was denied, which a `try` does not catch.
    Refused,
    Broken(Error),
}

impl Executor<'_> {
    /// Runs a plan, and returns whether all of it succeeded. An error is foveal's own, and ends the run.
    pub async fn carry_out(&mut self, plan: &Plan, mapper: &mut PointMapper) -> Result<bool> {
        let takes_notes = self.record.run().mode == Mode::Pixels;
        let read = ActionParser { variables: &self.supervised.session.config.variables, mapper, takes_notes }
            .actions(&plan.actions);
        let actions = match read {
            Ok(actions) => actions,
            Err(error) => {
                self.turn.error = Some(error);
                for action in &plan.actions {
                    self.suspect_a_password(&action.step)?;
                }
                return Ok(false);
            }
        };
        let ending = plan.ending.as_ref().map(Ending::step);
        let later = std::mem::take(&mut self.unreached);
        self.unreached =
            actions.iter().map(|it| it.step.clone()).chain(ending.clone()).chain(later).collect();
        let mut outcome = Ok(());
        for action in &actions {
            if outcome.is_ok() {
                self.unreached.pop_front();
                outcome = self.run_one(action).await;
            }
        }
        if let Some(step) = ending.filter(|_| outcome.is_ok()) {
            let objection = self.supervised.objection_to_ending(&step, self.record).await;
            self.unreached.clear();
            self.turn.actions.push(step);
            self.turn.results.push(
                objection
                    .map_or(json!({"ok": true}), |why| json!({"ok": false, "skipped": true, "by_user": why})),
            );
            self.turn.notices.extend((objection == Some(ByUser::Hint)).then(|| HINT_CAME.into()));
            outcome = objection.map_or(Ok(()), |_| Err(Halt::Refused));
        }
        match outcome {
            Err(Halt::Broken(error)) => Err(error),
            outcome => Ok(outcome.is_ok()),
        }
    }

    fn run_all<'s>(&'s mut self, actions: &'s [ParsedAction]) -> BoxFuture<'s, Result<(), Halt>> {
        async move {
            let mut outcome = Ok(());
            for action in actions {
                if outcome.is_ok() {
                    outcome = self.run_one(action).await;
                } else {
                    self.suspect_a_password(&action.step).map_err(Halt::Broken)?;
                    self.turn.actions.push(action.step.clone());
                    self.turn.results.push(skipped());
                }
            }
            outcome
        }
        .boxed()
    }

    async fn run_one(&mut self, action: &ParsedAction) -> Result<(), Halt> {
        if let Operation::Try(actions) = &action.operation {
            return match self.run_all(actions).await {
                Err(Halt::Failed) => Ok(()),
                outcome => outcome,
            };
        }
        let invocation =
            if let Operation::Run(invocation) = &action.operation { Some(&**invocation) } else { None };
        self.held = Some(action.step.clone());
        let permitted =
            self.supervised.authorize((&action.name, &action.step, invocation), self.turn, self.record).await;
        self.held = None;
        let by_user = permitted.as_ref().err().and_then(|it| it.by_user);
        self.record.note_crop(self.supervised.session.crop(), false).map_err(Halt::Broken)?;
        let secrets = self.record.run().secrets.len();
        // This result stays in the record if the run is stopped during the action.
        let cut_short = Error::new(Code::Stopped, "the run was stopped during this action")
            .hint("its picture may show it");
        self.turn.actions.push(action.step.clone());
        self.turn.results.push(json!(Reply::from(cut_short.acted(Acted::Unknown))));
        let mut reply = match permitted {
            Ok(()) => self.perform(action).await.map_err(Halt::Broken)?,
            Err(refusal) => {
                self.suspect_a_password(&action.step).map(|()| refusal.error.into()).map_err(Halt::Broken)?
            }
        };
        let rows = reply.take_rows();
        let halt = reply.error.as_ref().map(|error| error.code);
        let holds = reply.get::<ConditionResult>().is_some_and(|it| it.result);
        let mut result = json!(Reply { recording: None, ..reply });
        by_user.iter().for_each(|why| result["by_user"] = json!(why));
        if let (Some(action), Some(slot)) = (self.turn.actions.last(), self.turn.results.last_mut()) {
            let [action, shown] = [action, &result].map(|it| self.record.scrubbed(it));
            (self.supervised.watcher)(Event::Acted { action: &action, result: &shown });
            *slot = result;
        }
        if self.record.run().secrets.len() != secrets {
            (self.supervised.watcher)(Event::Revised(self.record.run()));
            (self.supervised.watcher)(Event::Scrubbed(&self.record.scrubbed(self.turn)));
        }
        match (halt, &action.operation) {
            (Some(Code::Denied), _) => Err(Halt::Refused),
            (Some(_), _) => Err(Halt::Failed),
            (None, Operation::If { then, .. }) if holds => self.run_all(then).await,
            (None, Operation::If { otherwise, .. }) => self.run_all(otherwise).await,
            (None, Operation::ForEach { actions, .. }) => self.run_for_each(rows, actions).await,
            (None, _) => Ok(()),
        }
    }

    async fn run_for_each(&mut self, rows: Vec<RowKey>, actions: &[ParsedAction]) -> Result<(), Halt> {
        for row in rows {
            let outer = self.carry_over.row.replace(row);
            let outcome = self.run_all(actions).await;
            self.carry_over.row = outer;
            outcome?;
        }
        Ok(())
    }

    async fn perform(&mut self, action: &ParsedAction) -> Result<Reply> {
        let session = &self.supervised.session;
        match &action.operation {
            Operation::Run(invocation) if matches!(&invocation.command, Command::Look(look) if look.output.out.is_none()) =>
            {
                self.carry_over.wants_the_whole_view = true;
            }
            Operation::Run(invocation) => {
                return self.send(&invocation.limited_to(self.carry_over.row.as_ref()), &action.step).await;
            }
            Operation::ForEach { test, .. } => {
                let test = test.limited_to(self.carry_over.row.as_ref());
                return Ok(match session.settings_for(&test) {
                    Ok(settings) => session.client.rows(&test, &settings).await,
                    Err(refusal) => refusal.into(),
                });
            }
            Operation::If { test, needs_focus, .. } => {
                let test = &test.limited_to(self.carry_over.row.as_ref());
                let holds =
                    async { session.client.holds(test, *needs_focus, &session.settings_for(test)?).await }
                        .await;
                return Ok(holds.map_or_else(Reply::from, |result| Reply::with(ConditionResult { result })));
            }
            Operation::Sleep(time) => {
                tokio::time::sleep(*time).await;
                let step = json!({"sleep": {"ms": time.as_millis()}});
                self.turn.replay.push(RecordedStep { step, ..RecordedStep::default() });
            }
            Operation::Remember(note) => {
                let notes = &mut self.carry_over.notes;
                notes.drain(..(notes.len() + 1).saturating_sub(MOST_NOTES));
                notes.push_back(one_line(&shortened(note, LONGEST_NOTE)));
            }
            Operation::Recall => self.carry_over.wants_notes = true,
            Operation::Try(_) => {}
        }
        Ok(Reply::done())
    }

    async fn send(&mut self, invocation: &Invocation, step: &Value) -> Result<Reply> {
        let (session, command) = (&self.supervised.session, &invocation.command);
        let mut reply = match session.settings_for(invocation) {
            Ok(settings) => session.client.send(command.clone(), &settings).await,
            Err(refusal) => refusal.into(),
        };
        session.note(&reply);
        reply.fail_if_pictures_differ();
        let recorder = StepRecorder {
            variables: &session.config.variables,
            keeps_points: self.record.run().mode == Mode::Pixels,
        };
        recorder.add_to(self.turn, self.record, command, step, &reply)?;
        if reply.changes().is_some() {
            self.carry_over.last_action = Some(Instant::now());
        }
        Ok(reply)
    }

    fn suspect_a_password(&mut self, step: &Value) -> Result<()> {
        suspect_a_password(step, self.turn, self.record)
    }
}

fn skipped() -> Value {
    json!({"ok": false, "skipped": true})
}
