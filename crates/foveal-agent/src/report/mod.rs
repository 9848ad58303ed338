//! Writes `report.html` and `run.gif`, which a person opens after a run.

mod actions;
mod file;
mod film;
mod overview;
mod page;
mod survey;
mod turn;
mod words;

use std::path::Path;

use foveal_core::error::Result;

pub use actions::{of as told, tone_of};
pub use page::THEME;
pub use words::verdict;

use crate::record::{ANIMATION_FILE, Persona, REPORT_FILE, Run, Turn};
use file::ReportFile;
use film::Film;
use survey::Survey;

/// Writes the report and the animation. The turns are read twice, and only one is held at a time.
pub fn write<Turns: Iterator<Item = Turn>>(
    folder: &Path,
    run: &Run,
    turns: impl Fn() -> Turns,
) -> Result<()> {
    let survey = Survey::of(folder, turns());
    let (mut report, mut animation) =
        (ReportFile::of(folder, REPORT_FILE)?, ReportFile::of(folder, ANIMATION_FILE)?);
    let mut film = Film::start(&mut animation.draft, run, &survey)?;
    report.add(&page::opening(&run.goal))?;
    report.add(&overview::of_run(run, &survey).0)?;
    for (place, turn) in turns().take(survey.count).enumerate() {
        let picture = survey.picture(folder, place, &turn);
        if survey.is_filmed(place) {
            film.add(&turn, picture.as_ref().map(|it| &it.pixels), place + 1 == survey.count)?;
        }
        if survey.is_listed(place) {
            report.add(&turn::card(&turn, run, picture.as_ref(), &survey).0)?;
        } else if survey.is_listed(place - 1) {
            report.add(&turn::gap(survey.unlisted()).0)?;
        }
    }
    report.add(page::CLOSING)?;
    report.keep()?;
    film.finish()?;
    animation.keep()
}

/// Writes a persona's `report.html`, which covers the runs in the subfolders of `folder`.
pub fn write_summary(folder: &Path, persona: &Persona, goals: &[(String, Run)]) -> Result<()> {
    let mut report = ReportFile::of(folder, REPORT_FILE)?;
    report.add(&page::opening(&persona.name))?;
    report.add(&overview::of_persona(persona, goals).0)?;
    report.add(page::CLOSING)?;
    report.keep()
}
