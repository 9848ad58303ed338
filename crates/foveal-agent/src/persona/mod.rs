//! Tries each of a persona's goals as a run of its own, and sums them up.

mod file;

use std::path::Path;

use foveal_core::error::{Code, Error, Result};
use foveal_model::Model;

pub use file::PersonaFile;

use crate::record::{Folder, Persona, REPORT_FILE, Record, Run, Status};
use crate::report;
use crate::run::{Task, run};
use crate::sitting::Crew;
use crate::summary::Summary;

/// `task` is what the goals share. A goal that is not met does not keep the next from being tried.
pub async fn try_goals(
    persona: &Persona,
    goals: &[String],
    task: &Task,
    model: &Model,
    crew: Crew<'_>,
) -> Result<Summary> {
    let (folder, _) = task.folder.make(&persona.name, REPORT_FILE)?;
    let (mut runs, mut summaries) = (Vec::new(), Vec::new());
    report::write_summary(&folder, persona, &runs)?;
    let mut halt = None;
    for (at, goal) in goals.iter().enumerate() {
        let task = Task {
            goal: goal.clone(),
            persona: Some(persona.clone()),
            folder: Folder::Named(folder.join(subfolder(at))),
            ..task.clone()
        };
        let summary = match run(&task, model, crew).await {
            Ok(summary) => summary,
            Err(error) if at == 0 => {
                let _ = (std::fs::remove_file(folder.join(REPORT_FILE)), std::fs::remove_dir(&folder));
                return Err(error);
            }
            Err(error) => {
                halt = Some(error);
                break;
            }
        };
        // With no model or no user, the other goals would only fail alike.
        let is_over = summary.status == Some(Status::Stopped)
            || summary.error.as_ref().is_some_and(|it| it.code == Code::ModelError);
        halt = summary.error.clone().filter(|_| is_over);
        summaries.push(Summary { report: None, ..summary });
        runs = scrubbed_runs(&folder, &mut summaries)?;
        report::write_summary(&folder, persona, &runs)?;
        if is_over {
            break;
        }
    }
    let missed: Vec<&Error> = summaries.iter().filter_map(|it| it.error.as_ref()).collect();
    let error = halt.or_else(|| {
        let message =
            format!("{} of {} goals were not met; the first: {}", missed.len(), goals.len(), missed.first()?);
        Some(Error::new(missed[0].code, message).hint("`stuck` says where, and the report shows it"))
    });
    Ok(Summary {
        ok: error.is_none(),
        persona: Some(persona.name.clone()),
        error,
        goals: summaries,
        report: Some(folder.join(REPORT_FILE)),
        path: Some(folder),
        ..Summary::default()
    })
}

/// One goal may hold a password that only another typed.
fn scrubbed_runs(folder: &Path, summaries: &mut [Summary]) -> Result<Vec<(String, Run)>> {
    let passwords: Vec<String> = summaries.iter().flat_map(|it| it.passwords.clone()).collect();
    let scrub = |(at, summary): (usize, &mut Summary)| {
        let run = Record::scrub_again(&folder.join(subfolder(at)), &passwords)?;
        let outcome = run.outcome.clone();
        (summary.goal, summary.answer, summary.stuck) =
            (Some(run.goal.clone()), outcome.answer, outcome.stuck);
        summary.error = outcome.error.or(summary.error.take());
        Ok((subfolder(at), run))
    };
    summaries.iter_mut().enumerate().map(scrub).collect()
}

fn subfolder(at: usize) -> String {
    format!("goal-{}", at + 1)
}
