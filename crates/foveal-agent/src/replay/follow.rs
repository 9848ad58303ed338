//! Plays the steps of a replay in order, each with its checks.

use foveal_client::Settings;
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{ActionResult, ScriptResult};
use foveal_protocol::steps::{Script, Variables, Work};
use foveal_protocol::trigger::{Trigger, Triggered};
use serde_json::{Value, json};

use super::course::{Course, Leg};
use crate::event::Event;
use crate::hands::{landing, unplaced};
use crate::record::{Repeat, Turn};
use crate::seat::Seat;
use crate::sitting::Sitting;

/// A step and its checks, as scripts that are ready to play.
pub struct Checked {
    premises: Vec<Script>,
    pub step: Script,
    pub checks: Vec<Script>,
}

impl Checked {
    pub fn all(course: &Course, variables: &Variables) -> Result<Vec<Self>> {
        // No variable counts as secret, since a password's name stands in the record wherever its text stood in the run.
        let mut plain = Variables::default();
        for (name, _) in variables.names() {
            plain.set(name, variables.get(name).cloned().unwrap_or_default(), false)?;
        }
        course.0.iter().map(|leg| Self::of(leg, &plain).map_err(|error| blame(leg, error))).collect()
    }

    fn of(leg: &Leg, variables: &Variables) -> Result<Self> {
        let script = |step: &Value| Script::from_model(&json!([step]), variables);
        let checks =
            |all: &[Value]| all.iter().map(|keys| script(&json!({"assert": keys}))).collect::<Result<_>>();
        let (mut step, mut commands) = (script(&leg.repeat.step)?, 0);
        // Each command needs settings of its own, and a record has one command in each step.
        step.try_for_each(|step| {
            commands += usize::from(!matches!(step.work, Work::Try(_)));
            if commands > 1 || matches!(step.work, Work::If { .. }) {
                let hint = "for more, --export the run and edit that";
                return Err(Error::bad_input("a recorded step is one command", hint));
            }
            Ok(())
        })?;
        Ok(Self { premises: checks(&leg.premises())?, step, checks: checks(&leg.repeat.expect)? })
    }

    /// Plays the step. Returns its reply, and how many of its checks held.
    async fn take(&self, seat: &Seat, course: &Course, leg: &Leg) -> (Reply, usize) {
        if let (_, Some(error)) = hold(seat, &self.premises).await {
            let message = format!("what it removed in the run is not there: {error}");
            return (Error { message, ..error }.into(), 0);
        }
        let reply = play(seat, &self.step).await;
        if !reply.ok {
            return (reply, 0);
        }
        let stray = leg.repeat.lands_on.as_ref().filter(|then| **then != landing(&reply)).map(|then| {
            let message = format!("its point fell on {}, and in the run on {then}", landing(&reply));
            Error::new(Code::AssertionFailed, message).hint("the layout has changed: run again")
        });
        let (owed, barred) = course.triggers(leg);
        let astray = Triggered::by(&reply).fault("unlike in the run, it", &owed, &barred);
        let (held, fault) = match stray.or(astray.map(|error| error.hint("see the `picture`"))) {
            Some(fault) => (0, Some(fault)),
            None => {
                let (held, error) = hold(seat, &self.checks).await;
                (held, error.map(|error| error.prefixed("it did not have its recorded effect")))
            }
        };
        (Reply { ok: fault.is_none(), error: fault.map(|it| it.acted(Acted::Yes)), ..reply }, held)
    }
}

fn blame(leg: &Leg, error: Error) -> Error {
    unplaced(error).prefixed(leg.place())
}

/// How far a replay came.
#[derive(Default)]
pub struct Progress {
    /// The steps that ran, as a record has them.
    pub turns: Vec<Turn>,
    pub repeated: usize,
    pub checked: usize,
    /// What the failed step triggered all the same, such as a download.
    pub failed_step_brought: Vec<Trigger>,
    /// Whether that step brought up a dialog or an alert that the run did not see.
    pub has_new_alarm: bool,
}

impl Progress {
    pub async fn follow(
        &mut self,
        sitting: &Sitting<'_>,
        course: &Course,
        scripts: &[Checked],
    ) -> Result<()> {
        for (leg, script) in course.0.iter().zip(scripts) {
            sitting.pass_gate().await;
            let (at, step) = (sitting.seat.at(), &leg.repeat.step);
            let (reply, held) = script.take(&sitting.seat, course, leg).await;
            self.checked += held;
            let result = json!(reply);
            (sitting.tell)(Event::Acted { action: step, result: &result });
            let has_acted = reply.error.as_ref().is_none_or(|error| error.acted != Acted::No);
            let brings = leg.repeat.brings.clone().filter(|_| reply.ok);
            let repeat = Repeat { expect: leg.repeat.expect[..held].into(), brings, ..leg.repeat.clone() };
            let thought = leg.thought.as_deref().unwrap_or_default();
            self.turns.push(Turn {
                turn: self.turns.len() as u32 + 1,
                at: Some(at),
                reply: json!({"thought": thought, "actions": [step]}).to_string(),
                thought: leg.thought.clone(),
                actions: vec![step.clone()],
                results: vec![result],
                replay: Vec::from_iter(has_acted.then_some(repeat)),
                replayed: true,
                ..Turn::default()
            });
            if let Some(error) = reply.error.clone() {
                self.failed_step_brought = Trigger::all_of(&reply);
                self.has_new_alarm =
                    Triggered::by(&reply).fault("it", &[], &course.triggers(leg).1).is_some();
                let hint = format!(
                    "{}; or --heal asks a model from here, and --export writes the checks for you to edit",
                    error.hint
                );
                return Err(blame(leg, error.hint(hint)));
            }
            self.repeated += 1;
        }
        Ok(())
    }
}

/// Returns how many of the checks hold, and why the next does not.
async fn hold(seat: &Seat, checks: &[Script]) -> (usize, Option<Error>) {
    for (held, check) in checks.iter().enumerate() {
        if let Some(error) = play(seat, check).await.error {
            return (held, Some(error));
        }
    }
    (checks.len(), None)
}

/// Plays a script as `do` does, so a missing target is waited for. A model chose the step, so the policy applies.
pub async fn play(seat: &Seat, script: &Script) -> Reply {
    let (mut script, mut terms) = (script.clone(), seat.settings.clone());
    let vetted = script.try_for_each(|step| {
        if let Work::Run(own) = &mut step.work {
            terms = seat.terms_for(own)?;
            own.on = terms.on.clone();
        }
        Ok(())
    });
    let mut reply = match vetted {
        Ok(()) => seat.client.play(&script, &Settings { is_recorded: false, ..terms }).await,
        Err(refusal) => refusal.into(),
    };
    seat.note(&reply);
    let ScriptResult { steps, changes, .. } = reply.get_mut().map(std::mem::take).unwrap_or_default();
    let mut last = steps.and_then(|mut steps| steps.pop()).unwrap_or_default();
    if let Some(result) = last.get_mut::<ActionResult>() {
        result.changes = changes;
    }
    Reply { step: None, ok: reply.ok, error: reply.error.map(unplaced), ..last }
}
