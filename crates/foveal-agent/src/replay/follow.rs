//! Plays the steps of a replay in order, each with its checks.

use foveal_client::Settings;
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_protocol::command::Trigger;
use foveal_protocol::reply::{Reply, ScriptResult};
use foveal_protocol::results::ActionResult;
use foveal_protocol::steps::{Script, StepKind, Variables};
use foveal_protocol::trigger::Triggered;
use serde_json::{Value, json};

use super::plan::{ReplayPlan, ReplayStep};
use crate::event::Event;
use crate::executor::element_at_point;
use crate::record::Turn;
use crate::session::RunSession;
use crate::supervised::SupervisedSession;

/// A step and its checks, as scripts that are ready to play.
pub struct ParsedStep {
    preconditions: Vec<Script>,
    pub step: Script,
    pub checks: Vec<Script>,
}

impl ParsedStep {
    pub fn all(plan: &ReplayPlan, variables: &Variables) -> Result<Vec<Self>> {
        // No variable counts as secret, since a password's name stands in the record wherever its text stood in the run.
        let mut plain = Variables::default();
        for (name, _) in variables.names() {
            plain.set(name, variables.get(name).cloned().unwrap_or_default(), false)?;
        }
        plan.0
            .iter()
            .map(|step| Self::of(step, &plain).map_err(|error| error.prefixed(step.label())))
            .collect()
    }

    fn of(planned: &ReplayStep, variables: &Variables) -> Result<Self> {
        let script = |step: &Value| Script::single(step, variables);
        let checks =
            |all: &[Value]| all.iter().map(|keys| script(&json!({"assert": keys}))).collect::<Result<_>>();
        let (mut step, mut commands) = (script(&planned.recorded.step)?, 0);
        // Each command needs settings of its own, and a record has one command in each step.
        step.try_for_each(|step| {
            commands += usize::from(!matches!(step.kind, StepKind::Try(_)));
            if commands > 1 || matches!(step.kind, StepKind::If { .. } | StepKind::ForEach { .. }) {
                let hint = "for more, --export the run and edit that";
                return Err(Error::bad_input("a recorded step is one command", hint));
            }
            Ok(())
        })?;
        let preconditions = checks(&planned.preconditions())?;
        Ok(Self { preconditions, step, checks: checks(&planned.recorded.expect)? })
    }

    /// Plays the step. Returns its reply, and how many of its checks held.
    async fn take(&self, session: &RunSession, plan: &ReplayPlan, planned: &ReplayStep) -> (Reply, usize) {
        if let (_, Some(error)) = run_checks(session, &self.preconditions).await {
            let message = format!("what it removed in the run is not there: {error}");
            return (Error { message, ..error }.into(), 0);
        }
        let reply = play(session, &self.step).await;
        if !reply.ok {
            return (reply, 0);
        }
        let landed_on = element_at_point(&reply);
        let wrong_element =
            planned.recorded.lands_on.as_ref().filter(|then| **then != landed_on).map(|then| {
                let message = format!("its point fell on {landed_on}, and in the run on {then}");
                Error::new(Code::AssertionFailed, message).hint("the layout has changed: run again")
            });
        let (required, forbidden) = plan.triggers(planned);
        let wrong_trigger = Triggered::by(&reply).mismatch("unlike in the run, it", &required, &forbidden);
        let (held, fault) = match wrong_element.or(wrong_trigger.map(|error| error.hint("see the `picture`")))
        {
            Some(fault) => (0, Some(fault)),
            None => {
                let (held, error) = run_checks(session, &self.checks).await;
                (held, error.map(|error| error.prefixed("it did not have its recorded effect")))
            }
        };
        (Reply { ok: fault.is_none(), error: fault.map(|it| it.acted(Acted::Yes)), ..reply }, held)
    }
}

/// How far a replay came.
#[derive(Default)]
pub struct ReplayProgress {
    /// The steps that ran, as a record has them.
    pub turns: Vec<Turn>,
    pub repeated: usize,
    pub checked: usize,
    /// What the failed step triggered all the same, such as a download.
    pub failed_step_brought: Vec<Trigger>,
    /// Whether that step brought up a dialog or an alert that the run did not see.
    pub has_new_alarm: bool,
}

impl ReplayProgress {
    pub async fn follow(
        &mut self,
        supervised: &SupervisedSession<'_>,
        plan: &ReplayPlan,
        scripts: &[ParsedStep],
    ) -> Result<()> {
        for (planned, script) in plan.0.iter().zip(scripts) {
            supervised.wait_if_paused(None).await;
            let (at, step) = (supervised.session.at(), &planned.recorded.step);
            let (reply, held) = script.take(&supervised.session, plan, planned).await;
            self.checked += held;
            let result = json!(reply);
            (supervised.watcher)(Event::Acted { action: step, result: &result });
            let has_acted = reply.error.as_ref().is_none_or(|error| error.acted != Acted::No);
            let mut recorded = planned.recorded.clone();
            recorded.expect.truncate(held);
            recorded.brings.take_if(|_| !reply.ok);
            let thought = planned.thought.as_deref().unwrap_or_default();
            self.turns.push(Turn {
                turn: self.turns.len() as u32 + 1,
                at: Some(at),
                reply: json!({"thought": thought, "actions": [step]}).to_string(),
                thought: planned.thought.clone(),
                actions: vec![step.clone()],
                results: vec![result],
                replay: Vec::from_iter(has_acted.then_some(recorded)),
                replayed: true,
                ..Turn::default()
            });
            if let Some(error) = reply.error.clone() {
                self.failed_step_brought = Trigger::all_of(&reply);
                self.has_new_alarm =
                    Triggered::by(&reply).mismatch("it", &[], &plan.triggers(planned).1).is_some();
                let error = match planned.take_over {
                    Some(turn) => error.hint(format!(
                        "a user took over before turn {turn}, and a replay does not repeat that: give it that state with --state or --profile, or --heal asks a model from here"
                    )),
                    None => error.add_hint("or --heal asks a model from here, and --export writes the checks for you to edit"),
                };
                return Err(error.prefixed(planned.label()));
            }
            self.repeated += 1;
        }
        Ok(())
    }
}

/// Returns how many of the checks hold, and why the next does not.
async fn run_checks(session: &RunSession, checks: &[Script]) -> (usize, Option<Error>) {
    for (held, check) in checks.iter().enumerate() {
        if let Some(error) = play(session, check).await.error {
            return (held, Some(error));
        }
    }
    (checks.len(), None)
}

/// Plays a script as `do` does, so a missing target is waited for. A model chose the step, so the policy applies.
pub async fn play(session: &RunSession, script: &Script) -> Reply {
    let (mut script, mut settings) = (script.clone(), session.settings.clone());
    let checked = script.try_for_each(|step| {
        if let StepKind::Run(own) = &mut step.kind {
            settings = session.settings_for(own)?;
            own.on = settings.on.clone();
        }
        Ok(())
    });
    let mut reply = match checked {
        Ok(()) => session.client.play(&script, &Settings { is_recorded: false, ..settings }).await,
        Err(refusal) => refusal.into(),
    };
    session.note(&reply);
    let ScriptResult { steps, changes, .. } = reply.get_mut().map(std::mem::take).unwrap_or_default();
    let mut last = steps.and_then(|mut steps| steps.pop()).unwrap_or_default();
    if let Some(result) = last.get_mut::<ActionResult>() {
        result.changes = changes;
    }
    Reply { step: None, ok: reply.ok, error: reply.error, ..last }
}
