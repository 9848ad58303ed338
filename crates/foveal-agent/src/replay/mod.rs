//! Repeats a run with no model, and checks that each step has its recorded effect.

mod end_state;
mod export;
mod follow;
mod heal;
mod plan;
mod playwright;

use std::path::Path;

use foveal_client::SessionDir;
use foveal_core::error::{Code, Error, Result, refuse_if};
use foveal_core::text::excerpt;
use foveal_model::Setup;
use foveal_protocol::command::{Command, Open, Screenshot};

use end_state::Remainder;
use follow::{ParsedStep, ReplayProgress};
use plan::ReplayPlan;

use crate::event::Event;
use crate::options::Options;
use crate::record::{Folder, Outcome, Recorded, Status, turns_in};
use crate::run::conclude;
use crate::session_config::SessionConfig;
use crate::start;
use crate::summary::Summary;
use crate::supervised::{RunHooks, SupervisedSession};
use crate::task::Task;

pub struct Replay {
    recorded: Recorded,
    task: Task,
}

impl Replay {
    /// Opens a recorded run. The flags in `open`, `place` and `options` override the record.
    pub fn of(
        run: &Path,
        open: &Open,
        config: SessionConfig,
        options: Options,
        folder: Folder,
    ) -> Result<Self> {
        let recorded = Recorded::open(run)?;
        let run = &recorded.run;
        refuse_if(
            run.upstream.is_some(),
            "this is a proxy's record, which has no steps to repeat: another agent took its actions",
            "`foveal view` shows it; to replay, record a run with `foveal run`",
        )?;
        let (open, on) = start::for_replay(run, open, &config.on)?;
        // Most recorded options apply only in the mode that they were recorded in.
        let recorded_options = match options.mode.is_none_or(|mode| mode == run.mode) {
            true => Options { mode: Some(run.mode), ..run.options.clone() },
            false => Options { crop: run.options.crop, ..Options::default() },
        };
        let (options, config) = (options.or(recorded_options), SessionConfig { open, on, ..config });
        let task = Task { goal: run.goal.clone(), persona: run.persona.clone(), options, config, folder };
        Ok(Self { recorded, task })
    }

    pub fn config(&self) -> &SessionConfig {
        &self.task.config
    }

    /// Whether the run was on an application that its session had launched, which the record does not name.
    fn lacks_its_application(&self) -> bool {
        self.task.config.open.is_none() && !self.task.config.on.is_given()
    }

    fn first_window(&self) -> String {
        excerpt(&turns_in(&self.recorded.folder).flatten().find_map(|turn| turn.at).unwrap_or_default())
    }

    /// With a `healer`, a model takes over at the first step that fails.
    pub async fn run(mut self, healer: Option<Setup>, hooks: RunHooks<'_>) -> Result<Summary> {
        let plan = ReplayPlan::of(&self.recorded, self.task.config.open.as_ref())?;
        self.task.config.variables = plan.variables(&self.recorded, &self.task.config.variables)?;
        if self.lacks_its_application() && self.task.config.session.is_none() {
            let usual = SessionDir::named(None)?.name();
            let window = self.first_window();
            return Err(Error::bad_input(
                format!("the run was on an application, {window}, which a replay does not start"),
                format!("`launch` it, and give that --session (with none it is {usual}), or give --app NAME"),
            ));
        }
        self.task.validate()?;
        let SessionConfig { open, variables, .. } = &mut self.task.config;
        let scripts = ParsedStep::all(&plan, variables)?;
        // A password such as "admin" may have been a word of the URL too.
        for name in &self.recorded.run.secrets {
            if let Some((open, value)) = open.as_mut().zip(variables.get(name)) {
                open.url = open.url.replace(&format!("${{{name}}}"), value);
            }
        }
        let warnings = plan.warnings(&self.recorded);
        warnings.iter().for_each(|warning| (hooks.watcher)(Event::Notice(&format!("Warning: {warning}."))));

        let mut supervised = SupervisedSession::begin(&self.task, hooks).await?;
        hooks.steering.keep_file_in(Some(&self.recorded.folder));
        let mut progress = ReplayProgress::default();
        let outcome = hooks.steering.unless_stopped(progress.follow(&supervised, &plan, &scripts)).await;
        let failed_step = plan.0.get(progress.repeated).map(|planned| planned.recorded.step.clone());
        let done = progress.repeated;
        let rest = Remainder { steps: &plan.0[done..], scripts: &scripts[done..], progress: &progress };
        let mut summary = self.finish(&supervised, rest, outcome.err(), healer).await;
        if let Some(summary) = summary.as_mut().ok().filter(|it| it.status == Some(Status::Failed)) {
            let taken = supervised.session.send(Command::Screenshot(Screenshot::default())).await;
            summary.picture = taken.ok().and_then(|reply| Some(reply.image()?.path.clone()));
        }
        supervised.end().await;
        let mut summary = summary?;
        summary.warnings.splice(..0, warnings);
        let (repeated, checked) = (Some(progress.repeated), Some(progress.checked));
        Ok(Summary { repeated, checked, failed_step, ..summary })
    }

    async fn finish(
        &self,
        supervised: &SupervisedSession<'_>,
        rest: Remainder<'_>,
        failure: Option<Error>,
        healer: Option<Setup>,
    ) -> Result<Summary> {
        let status = match failure.as_ref().map(|error| error.code) {
            None => Status::Passed,
            Some(Code::Stopped) => Status::Stopped,
            Some(_) => Status::Failed,
        };
        // A model must not be asked to get round a denied step.
        let to_heal = failure.as_ref().filter(|error| status == Status::Failed && error.code != Code::Denied);
        if let Some((failure, setup)) = to_heal.zip(healer) {
            return self.heal(supervised, rest, failure, setup).await;
        }
        let turns = &rest.progress.turns;
        if !matches!(self.task.folder, Folder::Named(_)) {
            return Ok(Summary {
                ok: failure.is_none(),
                status: Some(status),
                error: failure,
                ..Summary::default()
            });
        }
        let record = self.task.open_record(supervised, None, turns)?;
        let outcome = Outcome { status, error: failure, turns: turns.len() as u32, ..Outcome::default() };
        Ok(Summary { usage: None, turns: None, ..conclude(supervised, record, outcome) })
    }
}
