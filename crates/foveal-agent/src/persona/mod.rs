//! Tries each of a persona's goals as a run of its own, and sums them up.

mod file;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_model::Model;
use futures_util::{StreamExt, stream};

pub use file::PersonaFile;

use crate::event::Event;
use crate::placeholders::Placeholders;
use crate::record::{Folder, Persona, REPORT_FILE, Record};
use crate::report;
use crate::run::run;
use crate::summary::Summary;
use crate::supervised::RunHooks;
use crate::task::Task;

/// Receives the progress of the goals. `at` is a goal's index.
pub trait GoalListener: Sync {
    fn begin(&self, at: usize);
    /// Receives a goal's events in place of the hooks' watcher, while several goals run at once.
    fn on_event(&self, at: usize, event: Event);
    /// Receives every goal's summary anew, since this goal may have typed a password that the others contain.
    fn end(&self, at: usize, goals: &[Summary]);
}

pub struct PersonaRun<'a> {
    pub persona: &'a Persona,
    pub goals: &'a [String],
    /// The settings that all goals share.
    pub task: &'a Task,
    /// How many goals run at once. If it is given, every goal is tried, however the others end.
    pub jobs: Option<usize>,
    pub listener: &'a dyn GoalListener,
}

struct GoalResults {
    /// `None` until the goal has ended.
    outcomes: Vec<Option<Summary>>,
    /// Why no more goals are begun.
    stop_reason: Option<Error>,
    /// What kept the first goal from beginning, or the records from being written.
    fault: Option<Error>,
}

impl PersonaRun<'_> {
    /// Runs the goals, and returns their summary. A goal that is not met does not stop the next.
    pub async fn try_goals(&self, model: &Model, hooks: RunHooks<'_>) -> Result<Summary> {
        let (folder, _) = self.task.folder.make(&self.persona.name, REPORT_FILE)?;
        report::write_summary(&folder, self.persona, &[])?;
        let results = Mutex::new(GoalResults {
            outcomes: vec![None; self.goals.len()],
            stop_reason: None,
            fault: None,
        });
        let one = |at: usize| {
            let (folder, results) = (&folder, &results);
            async move {
                if lock(results).stop_reason.is_none() {
                    let outcome = self.try_goal(at, folder, model, hooks).await;
                    self.note_outcome(at, outcome, folder, &mut lock(results));
                }
            }
        };
        stream::iter(0..self.goals.len()).for_each_concurrent(self.jobs.unwrap_or(1), one).await;
        self.sum_up(&lock(&results), folder)
    }

    async fn try_goal(
        &self,
        at: usize,
        folder: &Path,
        model: &Model,
        hooks: RunHooks<'_>,
    ) -> Result<Summary> {
        let task = Task {
            goal: self.goals[at].clone(),
            persona: Some(self.persona.clone()),
            folder: Folder::Named(folder.join(subfolder(at))),
            ..self.task.clone()
        };
        self.listener.begin(at);
        if self.jobs.is_none_or(|jobs| jobs == 1) {
            return run(&task, model, hooks).await;
        }
        let (steering, watcher) =
            (&hooks.steering.follower(), &|event: Event| self.listener.on_event(at, event));
        run(&task, model, RunHooks { steering, watcher }).await
    }

    fn note_outcome(&self, at: usize, outcome: Result<Summary>, folder: &Path, results: &mut GoalResults) {
        let (has_begun, summary) = (outcome.is_ok(), outcome.unwrap_or_else(Summary::from));
        // With no model, no page or no user, the other goals would only fail alike.
        let ends_all = |error: &Error| {
            error.code == Code::Stopped
                || (self.jobs.is_none() && (!has_begun || error.code == Code::ModelError))
        };
        results.stop_reason = results.stop_reason.take().or(summary.error.clone().filter(ends_all));
        if at == 0 && !has_begun && self.jobs.is_none() {
            let _ = (std::fs::remove_file(folder.join(REPORT_FILE)), std::fs::remove_dir(folder));
            results.fault.clone_from(&summary.error);
        }
        results.outcomes[at] = Some(summary);
        if results.fault.is_none() {
            results.fault = self.write_records(folder, &mut results.outcomes).err();
            results.stop_reason = results.stop_reason.take().or(results.fault.clone());
        }
        self.listener.end(at, &self.all(&results.outcomes));
    }

    /// Scrubs each record again and writes the summary, since one goal may contain a password that another typed.
    fn write_records(&self, folder: &Path, outcomes: &mut [Option<Summary>]) -> Result<()> {
        let passwords = passwords(outcomes);
        let mut runs = Vec::new();
        for (at, summary) in outcomes.iter_mut().enumerate() {
            let Some(summary) = summary.as_mut().filter(|it| it.status.is_some()) else { continue };
            let run = Record::scrub_again(&folder.join(subfolder(at)), &passwords)?;
            let outcome = run.outcome.clone();
            (summary.goal, summary.answer, summary.stuck) =
                (Some(run.goal.clone()), outcome.answer, outcome.stuck);
            summary.error = outcome.error.or(summary.error.take());
            runs.push((subfolder(at), run));
        }
        report::write_summary(folder, self.persona, &runs)
    }

    /// Returns a summary for every goal, including those that have no record or have not run.
    fn all(&self, outcomes: &[Option<Summary>]) -> Vec<Summary> {
        let placeholders = Placeholders::new(&self.task.config.variables, self.task.config.token());
        let placeholders = placeholders.knowing(&passwords(outcomes));
        let whole = |(goal, outcome): (&String, &Option<Summary>)| {
            let summary = outcome.clone().unwrap_or_else(Summary::unrun);
            Summary { goal: summary.goal.clone().or(Some(placeholders.text(goal))), ..summary }
        };
        self.goals.iter().zip(outcomes).map(whole).collect()
    }

    fn sum_up(&self, results: &GoalResults, folder: PathBuf) -> Result<Summary> {
        results.fault.clone().map_or(Ok(()), Err)?;
        let listed =
            self.all(&results.outcomes).into_iter().filter(|it| self.jobs.is_some() || it.status.is_some());
        let goals = Vec::from_iter(listed.map(|summary| Summary { report: None, ..summary }));
        let missed: Vec<&Error> = goals.iter().filter_map(|it| it.error.as_ref()).collect();
        let error = results.stop_reason.clone().or_else(|| {
            let (count, all) = (missed.len(), self.goals.len());
            let message = format!("{count} of {all} goals were not met; the first: {}", missed.first()?);
            Some(Error::new(missed[0].code, message).hint("`stuck` says where, and the report shows it"))
        });
        Ok(Summary {
            ok: error.is_none(),
            persona: Some(self.persona.name.clone()),
            error,
            goals,
            report: Some(folder.join(REPORT_FILE)),
            path: Some(folder),
            ..Summary::default()
        })
    }
}

fn passwords(outcomes: &[Option<Summary>]) -> Vec<String> {
    outcomes.iter().flatten().flat_map(|it| it.passwords.clone()).collect()
}

/// Returns the name of a goal's folder inside the persona's.
pub fn subfolder(at: usize) -> String {
    format!("goal-{}", at + 1)
}
