//! Writes `report.html` and `run.gif`, which a person opens after a run.

mod actions;
mod animation;
mod layout;
mod overview;
mod page;
mod turn;
mod words;

use std::io::{self, Write};
use std::path::Path;

use foveal_core::error::{Error, Result};
use foveal_os::AtomicFile;
use maud::Markup;

pub use actions::{of as action_summaries, verdict_of};
pub use page::THEME;
pub use words::status_label;

use crate::record::{ANIMATION_FILE, Persona, REPORT_FILE, Run, Turn};
use animation::AnimationWriter;
use layout::ReportLayout;

/// Writes the report and the animation. The turns are read twice, and only one is held at a time.
pub fn write<Turns: Iterator<Item = Turn>>(
    folder: &Path,
    run: &Run,
    turns: impl Fn() -> Turns,
) -> Result<()> {
    let layout = ReportLayout::of(folder, turns());
    let gif_error = |error| Error::io(format!("write {}", folder.join(ANIMATION_FILE).display()), error);
    let mut animation = AtomicFile::create(&folder.join(ANIMATION_FILE)).map_err(gif_error)?;
    let mut frames = AnimationWriter::start(&mut animation, run, &layout)?;
    let cards = turns().take(layout.count).enumerate().map(|(index, turn)| {
        let picture = layout.picture(folder, index, &turn);
        if layout.has_frame(index) {
            frames.add(&turn, picture.as_ref().map(|it| &it.pixels), index + 1 == layout.count)?;
        }
        Ok(match layout.is_listed(index) {
            true => turn::card(&turn, run, picture.as_ref(), &layout),
            false if layout.is_listed(index - 1) => turn::gap(layout.unlisted()),
            false => Markup::default(),
        })
    });
    write_page(folder, &run.goal, [Ok(overview::of_run(run, &layout))].into_iter().chain(cards))?;
    frames.finish()?;
    animation.commit().map_err(gif_error)
}

/// Writes a persona's `report.html`, which covers the runs in the subfolders of `folder`.
pub fn write_summary(folder: &Path, persona: &Persona, goals: &[(String, Run)]) -> Result<()> {
    write_page(folder, &persona.name, [Ok(overview::of_persona(persona, goals))].into_iter())
}

/// Writes `report.html` a part at a time, since the whole may be large.
fn write_page(folder: &Path, title: &str, parts: impl Iterator<Item = Result<Markup>>) -> Result<()> {
    let path = folder.join(REPORT_FILE);
    let failed = |error: io::Error| Error::io(format!("write {}", path.display()), error);
    let mut file = AtomicFile::create(&path).map_err(failed)?;
    file.write_all(page::opening(title).as_bytes()).map_err(failed)?;
    for part in parts {
        file.write_all(part?.0.as_bytes()).map_err(failed)?;
    }
    file.write_all(page::CLOSING.as_bytes()).and_then(|()| file.commit()).map_err(failed)
}
