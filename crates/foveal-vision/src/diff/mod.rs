//! What differs between two pictures of one size.

mod antialiasing;
mod caret;
mod highlight;
mod patch;
mod regions;
mod shift;
mod tiles;

use std::cmp::Reverse;

use foveal_core::geometry::Rect;

use crate::area::Area;
use crate::picture::Picture;
use tiles::Tiles;

/// The colour distance of dithering and rounding: about nine levels of grey.
const NOISE: f64 = 0.035;

#[derive(Debug, Clone, PartialEq)]
pub struct DiffOptions {
    /// The colour distance that a pixel must exceed to count as changed. From black to white is 1.
    pub threshold: f64,
    /// Ignores edges that were rasterised again, less than a pixel from where they were.
    pub tolerate_antialiasing: bool,
    /// Every pixel that one of these touches is left out.
    pub ignore: Vec<Rect>,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self { threshold: 0.1, tolerate_antialiasing: true, ignore: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Diff {
    pub changed: u64,
    /// The pixels that were not ignored. There may be none.
    pub compared: u64,
    /// Tight boxes around the changes, with nearby ones merged, largest first.
    pub regions: Vec<Rect>,
    changes: Tiles,
    ignored: Tiles,
}

/// Compares two pictures, unless their sizes differ.
pub fn diff(a: &Picture, b: &Picture, options: &DiffOptions) -> Option<Diff> {
    let mut changes = Tiles::differing(a, b, options.threshold)?;
    let mut ignored = Tiles::new(a.area());
    options
        .ignore
        .iter()
        .filter_map(|rect| Area::touched(rect, a.area()))
        .for_each(|area| ignored.fill(area));
    changes.remove(&ignored);
    if options.tolerate_antialiasing {
        antialiasing::remove_from(&mut changes, a, b);
    }
    let mut regions = regions::find(&changes);
    regions.sort_by_key(|area| (Reverse(area.pixels()), area.top, area.left));
    Some(Diff {
        changed: changes.count(),
        compared: a.area().pixels() as u64 - ignored.count(),
        regions: regions.into_iter().map(Rect::from).collect(),
        changes,
        ignored,
    })
}

/// Returns the box around all changes but faint noise and a caret. `scale` is picture pixels for each
/// CSS pixel. There is none if the sizes differ.
pub fn changed_area(before: &Picture, after: &Picture, scale: f64) -> Option<Rect> {
    let changes = Tiles::differing(before, after, NOISE)?;
    let (carets, mut real): (Vec<_>, Vec<_>) = regions::find(&changes)
        .into_iter()
        .partition(|&region| caret::explains(region, &changes, [before, after], scale));
    // A caret leaves one place and comes to another. More bars than that are content, such as a chart.
    if carets.len() > 2 {
        real.extend(carets);
    }
    real.into_iter().reduce(Area::union).map(Rect::from)
}
