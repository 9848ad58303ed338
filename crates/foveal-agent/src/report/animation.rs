//! Writes the run as an animation: each turn's picture, above what the model did on seeing it.

use std::time::Duration;

use foveal_core::error::{Error, Result};
use foveal_core::geometry::Size;
use foveal_core::text::{one_line, shortened};
use foveal_os::AtomicFile;
use foveal_vision::{Animation, Picture, PictureError, fit};

use super::actions;
use super::layout::ReportLayout;
use super::words::{self, Tone};
use crate::record::{ANIMATION_FILE, Run, Turn};

const LARGEST_CANVAS: Size = Size { width: 640, height: 480 };
/// This leaves room for a caption, or for a thought where there is no picture.
const SMALLEST_CANVAS: Size = Size { width: 512, height: 150 };
const SHOWN: Duration = Duration::from_millis(1400);
const HELD: Duration = Duration::from_secs(4);
/// In pixels, at the caption's size.
const LETTER_WIDTH: u32 = 8;

pub struct AnimationWriter<'a> {
    animation: Animation<'a>,
    run: &'a Run,
    letters: usize,
}

impl<'a> AnimationWriter<'a> {
    pub fn start(draft: &'a mut AtomicFile, run: &'a Run, layout: &ReportLayout) -> Result<Self> {
        let size = layout.largest.map_or(Size { height: 0, ..LARGEST_CANVAS }, |it| fit(it, LARGEST_CANVAS));
        let canvas = Size {
            width: size.width.max(SMALLEST_CANVAS.width),
            height: size.height.max(SMALLEST_CANVAS.height),
        };
        let animation = Animation::start(draft, canvas).map_err(unwritable)?;
        let mut writer = Self { animation, run, letters: (canvas.width / LETTER_WIDTH - 4) as usize };
        if layout.count == 0 {
            let caption = [words::status_label(run.outcome.status).label, "No turn was taken"];
            writer.frame(None, &run.goal, caption, HELD)?;
        }
        Ok(writer)
    }

    pub fn add(&mut self, turn: &Turn, picture: Option<&Picture>, is_last: bool) -> Result<()> {
        let mut heading = format!("Turn {} of {}", turn.turn, self.run.outcome.turns.max(turn.turn));
        if is_last {
            heading = format!("{heading} · {}", words::status_label(self.run.outcome.status).label);
        }
        let tried = actions::of(turn).filter(|it| it.tone != Tone::Plain || turn.results.is_empty());
        let done: Vec<String> = tried
            .map(|it| format!("{}{} {}", if it.tone == Tone::Bad { "✕ " } else { "" }, it.name, it.given))
            .collect();
        let done = match &turn.error {
            _ if !done.is_empty() => done.join(" → "),
            Some(error) => format!("✕ {}", error.message),
            None => "watching".into(),
        };
        let thought = turn.thought.as_deref().filter(|it| !it.is_empty()).unwrap_or(&self.run.goal);
        self.frame(picture, thought, [&heading, &done], if is_last { HELD } else { SHOWN })
    }

    fn frame(
        &mut self,
        picture: Option<&Picture>,
        instead: &str,
        caption: [&str; 2],
        time: Duration,
    ) -> Result<()> {
        let instead = one_line(&shortened(instead, self.letters * 5));
        let [first, second] = caption.map(|it| one_line(&shortened(it, self.letters)));
        self.animation.add(picture, &instead, [&first, &second], time).map_err(unwritable)
    }

    pub fn finish(self) -> Result<()> {
        self.animation.finish().map_err(unwritable)
    }
}

fn unwritable(error: PictureError) -> Error {
    Error::io(format!("write {ANIMATION_FILE}"), error)
}
