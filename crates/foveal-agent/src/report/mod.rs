//! Writes `report.html` and `run.gif`, which a person opens after a run.

mod actions;
mod animation;
mod file;
mod layout;
mod overview;
mod page;
mod turn;
mod words;

use std::path::Path;

use foveal_core::error::Result;

pub use actions::{of as told, tone_of};
pub use page::THEME;
pub use words::verdict;

use crate::record::{ANIMATION_FILE, Persona, REPORT_FILE, Run, Turn};
use animation::AnimationWriter;
use file::ReportFile;
use layout::ReportLayout;

/// Writes the report and the animation. The turns are read twice, and only one is held at a time.
pub fn write<Turns: Iterator<Item = Turn>>(
    folder: &Path,
    run: &Run,
    turns: impl Fn() -> Turns,
) -> Result<()> {
    let layout = ReportLayout::of(folder, turns());
    let (mut report, mut animation) =
        (ReportFile::of(folder, REPORT_FILE)?, ReportFile::of(folder, ANIMATION_FILE)?);
    let mut frames = AnimationWriter::start(&mut animation.draft, run, &layout)?;
    report.add(&page::opening(&run.goal))?;
    report.add(&overview::of_run(run, &layout).0)?;
    for (place, turn) in turns().take(layout.count).enumerate() {
        let picture = layout.picture(folder, place, &turn);
        if layout.has_frame(place) {
            frames.add(&turn, picture.as_ref().map(|it| &it.pixels), place + 1 == layout.count)?;
        }
        if layout.is_listed(place) {
            report.add(&turn::card(&turn, run, picture.as_ref(), &layout).0)?;
        } else if layout.is_listed(place - 1) {
            report.add(&turn::gap(layout.unlisted()).0)?;
        }
    }
    report.add(page::CLOSING)?;
    report.keep()?;
    frames.finish()?;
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
