//! Carries out a reply's actions in order, until one fails, and writes each into the turn as it goes.

mod parse;
mod points;
mod repeat;

use std::collections::VecDeque;
use std::time::Instant;

use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::text::{shortened, squeezed};
use foveal_protocol::catalogue::Invocation;
use foveal_protocol::command::Command;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::ConditionResult;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use parse::{ActionParser, Operation, ParsedAction};
pub use points::PointMapper;
pub use repeat::{Repeater, landing};

use crate::event::Event;
use crate::placeholders::names_a_password;
use crate::record::{Mode, Record, Repeat, Turn};
use crate::reply::{Ending, Plan};
use crate::supervised::SupervisedSession;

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
}

pub struct Executor<'a> {
    pub supervised: &'a SupervisedSession<'a>,
    pub record: &'a mut Record,
    pub carry_over: &'a mut CarryOver,
    pub turn: &'a mut Turn,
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
        let read = ActionParser { variables: &self.supervised.session.place.variables, mapper, takes_notes }
            .tasks(&plan.actions);
        let mut outcome = match read {
            Ok(tasks) => self.each(&tasks).await,
            Err(error) => {
                self.turn.error = Some(error);
                for action in &plan.actions {
                    self.suspect_a_password(&action.step)?;
                }
                return Ok(false);
            }
        };
        if let Some(step) = plan.ending.as_ref().map(Ending::step) {
            if outcome.is_ok() && !self.supervised.may_end(&step, self.record).await {
                outcome = Err(Halt::Refused);
            }
            self.turn.actions.push(step);
            self.turn.results.push(if outcome.is_ok() { json!({"ok": true}) } else { skipped() });
        }
        match outcome {
            Err(Halt::Broken(error)) => Err(error),
            outcome => Ok(outcome.is_ok()),
        }
    }

    fn each<'s>(&'s mut self, tasks: &'s [ParsedAction]) -> BoxFuture<'s, Result<(), Halt>> {
        async move {
            let mut outcome = Ok(());
            for task in tasks {
                if outcome.is_ok() {
                    outcome = self.one(task).await;
                } else {
                    self.suspect_a_password(&task.step).map_err(Halt::Broken)?;
                    self.turn.actions.push(task.step.clone());
                    self.turn.results.push(skipped());
                }
            }
            outcome
        }
        .boxed()
    }

    async fn one(&mut self, task: &ParsedAction) -> Result<(), Halt> {
        if let Operation::Try(tasks) = &task.operation {
            return match self.each(tasks).await {
                Err(Halt::Failed) => Ok(()),
                outcome => outcome,
            };
        }
        let invocation =
            if let Operation::Run(invocation) = &task.operation { Some(&**invocation) } else { None };
        let permitted =
            self.supervised.authorize((&task.name, &task.step, invocation), self.turn, self.record).await;
        self.record.note_crop(self.supervised.session.crop(), false).map_err(Halt::Broken)?;
        let secrets = self.record.run().secrets.len();
        // This result stays in the record if the run is stopped during the action.
        let cut_short = Error::new(Code::Stopped, "the run was stopped during this action")
            .hint("its picture may show it");
        self.turn.actions.push(task.step.clone());
        self.turn.results.push(json!(Reply::from(cut_short.acted(Acted::Unknown))));
        let reply = match permitted {
            Ok(()) => self.work(task).await.map_err(Halt::Broken)?,
            Err(refusal) => {
                self.suspect_a_password(&task.step).map(|()| refusal.into()).map_err(Halt::Broken)?
            }
        };
        let halt = reply.error.as_ref().map(|error| error.code);
        let holds = reply.get::<ConditionResult>().is_some_and(|it| it.result);
        let result = json!(Reply { recording: None, ..reply });
        if let (Some(action), Some(slot)) = (self.turn.actions.last(), self.turn.results.last_mut()) {
            let [action, shown] = [action, &result].map(|it| self.record.scrubbed(it));
            (self.supervised.tell)(Event::Acted { action: &action, result: &shown });
            *slot = result;
        }
        if self.record.run().secrets.len() != secrets {
            (self.supervised.tell)(Event::Revised(self.record.run()));
            (self.supervised.tell)(Event::Scrubbed(&self.record.scrubbed(self.turn)));
        }
        match (halt, &task.operation) {
            (Some(Code::Denied), _) => Err(Halt::Refused),
            (Some(_), _) => Err(Halt::Failed),
            (None, Operation::If { then, .. }) if holds => self.each(then).await,
            (None, Operation::If { otherwise, .. }) => self.each(otherwise).await,
            (None, _) => Ok(()),
        }
    }

    async fn work(&mut self, task: &ParsedAction) -> Result<Reply> {
        let session = &self.supervised.session;
        match &task.operation {
            Operation::Run(invocation) if matches!(&invocation.command, Command::Look(look) if look.output.out.is_none()) =>
            {
                self.carry_over.wants_the_whole_view = true;
            }
            Operation::Run(invocation) => return self.send(invocation, &task.step).await,
            Operation::If { test, needs_focus, .. } => {
                let holds =
                    async { session.client.holds(test, *needs_focus, &session.settings_for(test)?).await }
                        .await;
                return Ok(holds.map_or_else(Reply::from, |result| Reply::with(ConditionResult { result })));
            }
            Operation::Sleep(time) => {
                tokio::time::sleep(*time).await;
                let step = json!({"sleep": {"ms": time.as_millis()}});
                self.turn.replay.push(Repeat { step, ..Repeat::default() });
            }
            Operation::Remember(note) => {
                let notes = &mut self.carry_over.notes;
                notes.drain(..(notes.len() + 1).saturating_sub(MOST_NOTES));
                notes.push_back(squeezed(&shortened(note, LONGEST_NOTE)));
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
        let repeater = Repeater {
            variables: &session.place.variables,
            keeps_points: self.record.run().mode == Mode::Pixels,
        };
        let mut repeat = repeater.repeat(command, step, &reply);
        let entered = match command {
            Command::Type(typing) => Some(("text", &typing.text)),
            Command::SetValue(set) => Some(("value", &set.value)),
            _ => None,
        };
        match (entered.filter(|(_, text)| !text.is_empty()), &reply.recording) {
            (Some((key, password)), Some(recording)) if recording.is_password => {
                let placeholder = self.record.learn(password)?;
                let repeated =
                    repeat.as_mut().map(|it| if reply.ok { &mut it.step } else { &mut it.step["try"][0] });
                for step in repeated.into_iter().chain(self.turn.actions.last_mut()) {
                    step[command.name()][key] = placeholder.as_str().into();
                }
            }
            _ if reply.target().is_none() => self.suspect_a_password(step)?,
            (Some((key, _)), Some(_)) => self
                .record
                .placeholders
                .note_open_entry(step[command.name()][key].as_str().unwrap_or_default()),
            _ => {}
        }
        self.turn.replay.extend(repeat);
        if reply.changes().is_some() {
            self.carry_over.last_action = Some(Instant::now());
        }
        Ok(reply)
    }

    /// Guesses whether a step that reached no field held a password, from its target's name or prompt line.
    fn suspect_a_password(&mut self, step: &Value) -> Result<()> {
        for (keys, name, text) in [(&step["type"], "target", "text"), (&step["set-value"], "text", "value")] {
            let starts = [format!("  [{}] ", keys["id"]), format!("- {{i: {},", keys["id"])];
            let listed = self.turn.prompt.lines().find(|line| starts.iter().any(|it| line.starts_with(it)));
            let is_for_one = keys[name].as_str().or(listed).is_some_and(names_a_password);
            if let Some(text) =
                keys[text].as_str().filter(|it| is_for_one && !it.is_empty() && !it.contains("${"))
            {
                self.record.learn(text)?;
            }
        }
        Ok(())
    }
}

fn skipped() -> Value {
    json!({"ok": false, "skipped": true})
}
