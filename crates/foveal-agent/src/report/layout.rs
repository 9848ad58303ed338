//! A first pass over the turns, which decides how much of each is shown. A report's size is bounded that way.

use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use foveal_core::geometry::Size;
use foveal_core::image_format::ImageFormat;
use foveal_vision::Picture;

use super::actions;
use super::words::Tone;
use crate::record::{Turn, picture_file};

const MOST_FRAMES: usize = 100;
const MOST_LISTED: usize = 2000;
const MOST_INDEXED: usize = 200;
/// Pictures are embedded unchanged only if all the PNG files together are within this size.
const MOST_EXACT_BYTES: u64 = 12 << 20;
const LARGEST_FILE: u64 = 64 << 20;
const SMALLER: Size = Size { width: 800, height: 600 };
const QUALITY: u8 = 70;
/// Characters of folded text in one report.
const ALL_TEXT: usize = 4_000_000;
const LONGEST_TEXT: usize = 20_000;

#[derive(Default)]
pub struct ReportLayout {
    pub count: usize,
    /// Each turn's number, and whether it went badly. Empty for a run too long to index.
    pub index: Vec<(u32, Tone)>,
    /// The size of the largest picture.
    pub largest: Option<Size>,
    bytes: u64,
}

pub struct Loaded {
    pub pixels: Picture,
    /// The file, if it goes into the report as it is.
    exact: Option<Vec<u8>>,
}

impl ReportLayout {
    pub fn of(folder: &Path, turns: impl Iterator<Item = Turn>) -> Self {
        let mut layout = Self::default();
        let area = |size: &Size| u64::from(size.width) * u64::from(size.height);
        for turn in turns {
            layout.count += 1;
            if layout.count <= MOST_INDEXED {
                layout.index.push((turn.turn, actions::verdict_of(&turn).0));
            }
            let Some(bytes) = length(&folder.join(picture_file(turn.turn))) else { continue };
            layout.bytes += bytes;
            let size = turn.picture.map_or(SMALLER, |it| Size { width: it.width, height: it.height });
            layout.largest = layout.largest.into_iter().chain([size]).max_by_key(area);
        }
        if layout.count > MOST_INDEXED {
            layout.index.clear();
        }
        layout
    }

    /// Whether a turn gets a frame. Frames are evenly spread, and include the first and the last turn.
    pub fn has_frame(&self, index: usize) -> bool {
        let frame = |index: usize| index * (MOST_FRAMES - 1) / (self.count - 1);
        self.count <= MOST_FRAMES || index == 0 || frame(index) != frame(index - 1)
    }

    pub fn is_listed(&self, index: usize) -> bool {
        index < MOST_LISTED / 2 || self.count - index <= MOST_LISTED / 2
    }

    pub fn unlisted(&self) -> usize {
        self.count.saturating_sub(MOST_LISTED)
    }

    pub fn is_exact(&self) -> bool {
        self.count <= MOST_FRAMES && self.bytes <= MOST_EXACT_BYTES
    }

    pub fn is_sampled(&self) -> bool {
        self.count > MOST_FRAMES
    }

    /// Returns the limit, in characters, for each of a turn's texts.
    pub fn text_limit(&self) -> usize {
        (ALL_TEXT / 4 / self.count.clamp(1, MOST_LISTED)).min(LONGEST_TEXT)
    }

    /// Loads a turn's picture, unless it is missing or broken, or is not among those that a long run shows.
    pub fn picture(&self, folder: &Path, index: usize, turn: &Turn) -> Option<Loaded> {
        let path = folder.join(picture_file(turn.turn));
        self.has_frame(index).then(|| length(&path))??;
        let bytes = fs::read(path).ok()?;
        let pixels = Picture::decode(&bytes).ok()?;
        Some(match self.is_exact() && ImageFormat::of(&bytes) == Some(ImageFormat::Png) {
            true => Loaded { pixels, exact: Some(bytes) },
            false => Loaded { pixels: pixels.fitted(SMALLER), exact: None },
        })
    }
}

/// Returns a file's size. Links are refused, since in a foreign record one could pull any picture into the report.
fn length(path: &Path) -> Option<u64> {
    fs::symlink_metadata(path).ok().filter(|it| it.is_file() && it.len() <= LARGEST_FILE).map(|it| it.len())
}

impl Loaded {
    pub fn uri(&self) -> Option<String> {
        let (format, bytes) = match &self.exact {
            Some(png) => (ImageFormat::Png, png),
            None => (ImageFormat::Jpeg, &self.pixels.to_jpeg(QUALITY).ok()?),
        };
        Some(format!("data:{};base64,{}", format.media_type(), BASE64_STANDARD.encode(bytes)))
    }
}
