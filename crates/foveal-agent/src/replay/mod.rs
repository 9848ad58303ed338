//! Repeats a run with no model, and checks that each step has its recorded effect.

mod course;
mod export;

use std::path::Path;

use foveal_core::command::{Command, Open, Screenshot};
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::render::{Format, inline};
use foveal_core::reply::Reply;
use foveal_core::steps::{Script, Variables, Work};
use foveal_model::Setup;
use foveal_session::Settings;
use serde_json::{Value, json};

use course::{Course, Leg};

use crate::event::Event;
use crate::options::Options;
use crate::record::{Folder, Outcome, Recorded, Repeat, Status, Turn};
use crate::run::{Loop, Task, conclude};
use crate::seat::{Place, Seat};
use crate::sitting::{Crew, Sitting};
use crate::start;
use crate::summary::Summary;

pub struct Replay {
    recorded: Recorded,
    task: Task,
}

/// A leg, parsed.
struct Checked {
    step: Script,
    checks: Vec<Script>,
}

/// How far a replay came.
#[derive(Default)]
struct Progress {
    /// The steps that ran, as a record has them.
    turns: Vec<Turn>,
    repeated: usize,
    checked: usize,
}

impl Replay {
    /// What the flags say, in `open`, `place` and `options`, overrides the record.
    pub fn of(run: &Path, open: &Open, place: Place, options: Options, folder: Folder) -> Result<Self> {
        let recorded = Recorded::open(run)?;
        let run = &recorded.run;
        if run.upstream.is_some() {
            return Err(Error::bad_input(
                "this is a proxy's record, which has no steps to repeat: another agent took its actions",
                "`foveal view` shows it; to replay, record a run with `foveal run`",
            ));
        }
        let (open, on) = start::again(run, open, &place.on)?;
        // The record's options are in the terms of its own mode.
        let kept = match options.mode.is_none_or(|mode| mode == run.mode) {
            true => Options { mode: Some(run.mode), ..run.options.clone() },
            false => Options { crop: run.options.crop, ..Options::default() },
        };
        let (goal, persona) = (run.goal.clone(), run.persona.clone());
        let task =
            Task { goal, persona, options: options.or(kept), place: Place { open, on, ..place }, folder };
        Ok(Self { recorded, task })
    }

    /// With a `healer`, a model takes over at the first step that fails.
    pub async fn run(mut self, healer: Option<Setup>, crew: Crew<'_>) -> Result<Summary> {
        let course = Course::of(&self.recorded, self.task.place.open.as_ref())?;
        self.task.place.variables = course.variables(&self.recorded, &self.task.place.variables)?;
        self.task.validate()?;
        let parse = |leg: &Leg| {
            Checked::of(&leg.repeat, &self.task.place.variables).map_err(|error| blame(leg, error))
        };
        let scripts: Vec<Checked> = course.0.iter().map(parse).collect::<Result<_>>()?;
        let warnings = course.warnings(&self.recorded);
        warnings.iter().for_each(|warning| (crew.watcher)(Event::Notice(&format!("Warning: {warning}."))));

        crew.steering.permit(self.task.options.permitted()?);
        let mut sitting = Sitting::begin(self.task.place.clone(), self.task.options.crop, crew).await?;
        crew.steering.keep_file_in(Some(&self.recorded.folder));
        let mut progress = Progress::default();
        let outcome = crew.steering.unless_stopped(progress.follow(&sitting, &course, &scripts)).await;
        let failed_step = course.0.get(progress.repeated).map(|leg| leg.repeat.step.clone());
        let summary = self.settle(&sitting, &progress.turns, outcome.err(), healer).await;
        sitting.end().await;
        let (repeated, checked) = (Some(progress.repeated), Some(progress.checked));
        Ok(Summary { repeated, checked, failed_step, warnings, ..summary? })
    }

    async fn settle(
        &self,
        sitting: &Sitting<'_>,
        turns: &[Turn],
        failure: Option<Error>,
        healer: Option<Setup>,
    ) -> Result<Summary> {
        let status = match failure.as_ref().map(|error| error.code) {
            None => Status::Passed,
            Some(Code::Stopped) => Status::Stopped,
            Some(_) => Status::Failed,
        };
        // What is not permitted is not for a model to get round.
        let to_heal = failure.as_ref().filter(|error| status == Status::Failed && error.code != Code::Denied);
        if let Some((failure, setup)) = to_heal.zip(healer) {
            return self.heal(sitting, turns, failure, setup).await;
        }
        let mut summary = Summary {
            ok: failure.is_none(),
            status: Some(status),
            error: failure.clone(),
            ..Summary::default()
        };
        if matches!(self.task.folder, Folder::Named(_)) {
            let mut record = self.task.open_record(sitting, ("", None))?;
            turns.iter().try_for_each(|turn| record.add(turn).map(drop))?;
            let outcome = Outcome { status, error: failure, turns: turns.len() as u32, ..Outcome::default() };
            summary = Summary { usage: None, turns: None, ..conclude(sitting, record, outcome) };
        }
        if status == Status::Failed {
            let taken = sitting.seat.send(Command::Screenshot(Screenshot::default())).await;
            summary.picture = taken.ok().and_then(|reply| reply.image).map(|image| image.path);
        }
        Ok(summary)
    }

    async fn heal(
        &self,
        sitting: &Sitting<'_>,
        turns: &[Turn],
        failure: &Error,
        setup: Setup,
    ) -> Result<Summary> {
        let tell = |text: &str| (sitting.tell)(Event::Notice(text));
        tell(&format!("Asking the model, since {failure}."));
        let model = sitting.steering.unless_stopped(setup.start(&tell)).await?;
        let summary = async {
            let mut record = self.task.open_record(sitting, (model.name(), model.key()))?;
            turns.iter().try_for_each(|turn| record.add(turn).map(drop))?;
            let notice = format!(
                "An earlier run's steps were being repeated for this goal, until {failure}. Go on from here to the goal."
            );
            let mut outcome =
                Loop::new(sitting, &model, &self.task, &mut record).after(turns, notice).go().await;
            if outcome.status == Status::Done {
                outcome.status = Status::Healed;
            }
            Ok(conclude(sitting, record, outcome))
        };
        let summary = summary.await;
        model.stop().await;
        summary
    }
}

impl Checked {
    /// A model wrote the steps, so they are held to its rules.
    fn of(repeat: &Repeat, variables: &Variables) -> Result<Self> {
        let script = |step: Value| Script::from_model(&json!([step]), variables);
        let checks = repeat.expect.iter().map(|keys| script(json!({"assert": keys})));
        let mut step = script(repeat.step.clone())?;
        // Each command has terms of its own, and a record has one to a step.
        let mut commands = 0;
        step.try_for_each(|step| {
            commands += usize::from(!matches!(step.work, Work::Try(_)));
            match commands > 1 || matches!(step.work, Work::If { .. }) {
                true => Err(Error::bad_input(
                    "a recorded step is one command",
                    "for more, --export the run and edit that",
                )),
                false => Ok(()),
            }
        })?;
        Ok(Self { step, checks: checks.collect::<Result<_>>()? })
    }
}

fn blame(leg: &Leg, error: Error) -> Error {
    Error { message: format!("{}: {}", leg.place(), error.message.trim_start_matches("step 1: ")), ..error }
}

impl Progress {
    async fn follow(&mut self, sitting: &Sitting<'_>, course: &Course, scripts: &[Checked]) -> Result<()> {
        for (leg, Checked { step, checks }) in course.0.iter().zip(scripts) {
            sitting.pass_gate().await;
            let at = sitting.seat.at();
            let mut reply = play(&sitting.seat, step).await;
            let has_acted = reply.error.as_ref().is_none_or(|error| error.acted != Acted::No);
            let mut held = 0;
            while let Some(check) = checks.get(held).filter(|_| reply.ok) {
                match play(&sitting.seat, check).await.error {
                    None => held += 1,
                    Some(error) => {
                        let message = format!("it did not have its recorded effect: {error}");
                        (reply.ok, reply.error) =
                            (false, Some(Error { message, acted: Acted::Yes, ..error }));
                    }
                }
            }
            self.checked += held;
            let result = json!(reply);
            (sitting.tell)(Event::Acted { action: &leg.repeat.step, result: &result });
            self.turns.push(Turn {
                turn: self.turns.len() as u32 + 1,
                at: Some(at),
                reply: inline(&json!({"thought": leg.thought.clone().unwrap_or_default(), "actions": [leg.repeat.step]}), Format::Json),
                thought: leg.thought.clone(),
                actions: vec![leg.repeat.step.clone()],
                results: vec![result],
                replay: Vec::from_iter(has_acted.then(|| Repeat { expect: leg.repeat.expect[..held].into(), ..leg.repeat.clone() })),
                replayed: true,
                ..Turn::default()
            });
            if let Some(error) = reply.error {
                let hint = format!("{}; or --heal asks a model from here", error.hint);
                return Err(blame(leg, error.hint(hint)));
            }
            self.repeated += 1;
        }
        Ok(())
    }
}

/// As `do` plays it: a target that is not there yet is waited for.
async fn play(seat: &Seat, script: &Script) -> Reply {
    let (mut script, mut terms) = (script.clone(), seat.settings.clone());
    let vetted = script.try_for_each(|step| {
        if let Work::Run(own) = &mut step.work {
            terms = seat.terms_for(own)?;
            own.on = terms.on.clone();
        }
        Ok(())
    });
    let mut reply = match vetted {
        Ok(()) => seat.client.play(&script, &Settings { retraces: false, ..terms }).await,
        Err(refusal) => refusal.into(),
    };
    seat.note(&reply);
    let last = reply.steps.take().and_then(|mut steps| steps.pop()).unwrap_or_default();
    let error = reply
        .error
        .map(|error| Error { message: error.message.trim_start_matches("step 1: ").into(), ..error });
    Reply { step: None, ok: reply.ok, error, changes: reply.changes, ..last }
}
