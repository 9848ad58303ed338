//! The outline: a scene as the few lines of text that a model reads. It is the same for browsers and desktops.
//!
//! `blocks` recovers how the elements are grouped, `regions` tells the main content from what surrounds it, and `lines`
//! puts each row on one line. `report` and `comparison` choose the lines that a client has not seen, `budget` keeps the most important
//! of them, and `writer` and `wording` turn them into text.

mod blocks;
mod budget;
mod comparison;
mod lines;
mod regions;
mod removals;
mod report;
pub mod wording;
mod writer;

pub use report::{ActionContext, Reporter};

use std::ops::Range;

use crate::scene::Scene;
use crate::secrets::Masker;

/// How an outline is written.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub masker: &'a Masker,
    /// The most bytes that it may take. With none, it has every line and each text in full.
    pub budget: Option<usize>,
    /// Whether each element comes with its box.
    pub has_boxes: bool,
}

/// Returns the tree's indices of each row or card that an outline would put on one line.
pub fn rows(scene: &Scene) -> Vec<Range<usize>> {
    let regions = regions::regions_of(scene);
    let rows = regions.iter().flat_map(|it| &it.lines).filter(|it| it.kind == lines::Kind::Row);
    let range = |row: &lines::Line| {
        Some(row.indices().min()?..row.indices().map(|at| scene.tree.subtree(at).end).max()?)
    };
    rows.filter_map(range).collect()
}
