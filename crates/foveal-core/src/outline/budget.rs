//! Spends a budget of bytes on the most important lines, and says what it leaves out.

use std::fmt::Write;

use super::lines::{self, Line};
use super::regions::{Kind, Region};
use super::writer::{Writer, counted};
use crate::element::{ElementId, Role};
use crate::tree::Tree;

/// An action's reply spends at most this much on what surrounds the main content.
const SURROUNDINGS_BUDGET: usize = 700;
/// It goes on to what is out of view only while it is shorter than this.
const OUT_OF_VIEW_LIMIT: usize = 1600;
/// It spends at most this much on what has changed behind a wall.
const BEHIND_BUDGET: usize = 200;

/// A longer run of icons is seldom needed, and costs more than the rest of its page.
const MOST_ICONS: usize = 12;

/// A region, and which of its lines a reply is about.
pub struct Selection {
    pub region: Region,
    pub is_wanted: Vec<bool>,
    /// Its other lines are as the client last saw them, on another page.
    pub is_as_before: bool,
}

impl Selection {
    pub fn of(region: Region, is_wanted: impl FnMut(&Line) -> bool) -> Self {
        Self { is_wanted: region.lines.iter().map(is_wanted).collect(), region, is_as_before: false }
    }
}

/// How much of the budget a reply is meant to use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// What is in view, and a little more.
    Brief,
    /// All that is within reach.
    Reachable,
    Everything,
}

/// The order in which lines get the budget.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Message,
    OverlayInView,
    MainInView,
    OverlayOutOfView,
    SurroundingsInView,
    MainBelow,
    MainAbove,
    SurroundingsOutOfView,
    /// An editor's toolbar, a palette or a heat map, unless a popup was opened to show it.
    ManyIcons,
    Behind,
}

pub struct Written {
    pub text: String,
    /// The elements of the wanted lines that were left out.
    pub left_out: Vec<ElementId>,
}

pub fn write(writer: &Writer, selections: &[Selection], extent: Extent) -> Written {
    let (tree, budget) = (&*writer.scene.tree, writer.style.budget.unwrap_or(usize::MAX));
    let mut wanted = Vec::new();
    for (part, selection) in selections.iter().enumerate() {
        let lines = selection.region.lines.iter().enumerate().filter(|(at, _)| selection.is_wanted[*at]);
        let icons = long_runs_of_icons(tree, &selection.region.lines);
        wanted.extend(
            lines.map(|(at, line)| (rank_of(tree, selection.region.kind, line, icons[at]), part, at)),
        );
    }
    wanted.sort_by_key(|it| it.0);

    let mut texts = Vec::from_iter(selections.iter().map(|it| vec![None; it.region.lines.len()]));
    let (mut spent, mut chosen) = (0, Vec::new());
    for of_one_rank in wanted.chunk_by(|a, b| a.0 == b.0) {
        let limit = match (extent, of_one_rank[0].0) {
            (Extent::Brief, Rank::SurroundingsInView) => spent + SURROUNDINGS_BUDGET,
            (Extent::Brief, Rank::OverlayOutOfView | Rank::MainBelow | Rank::MainAbove) => OUT_OF_VIEW_LIMIT,
            (Extent::Brief, Rank::Behind) => spent + BEHIND_BUDGET,
            (Extent::Brief, Rank::SurroundingsOutOfView | Rank::ManyIcons)
            | (Extent::Reachable, Rank::Behind) => continue,
            _ => budget,
        };
        for &(_, part, at) in of_one_rank {
            if spent >= limit.min(budget) {
                break;
            }
            // A line comes with the lines that introduce it.
            let lines = &selections[part].region.lines;
            let needed = std::iter::successors(Some(at), |&at| lines[at].parent)
                .filter(|&at| texts[part][at].is_none());
            let needed = Vec::from_iter(needed.map(|at| (at, writer.line(&lines[at]))));
            let cost: usize = needed.iter().map(|(at, text)| text.len() + lines[*at].indent + 2).sum();
            if spent + cost > limit.min(budget) && !chosen.is_empty() {
                break;
            }
            spent += cost;
            chosen.push((part, Vec::from_iter(needed.iter().map(|it| it.0))));
            needed.into_iter().for_each(|(at, text)| texts[part][at] = Some(text));
        }
    }
    // Headings and the notes on what is left out also take room.
    loop {
        let text = compose(writer, selections, &texts);
        if text.len() <= budget || chosen.len() <= 1 {
            let left_out = wanted.iter().filter(|(_, part, at)| texts[*part][*at].is_none());
            let indices = left_out.flat_map(|(_, part, at)| selections[*part].region.lines[*at].indices());
            return Written { text, left_out: indices.map(|at| tree[at].id).collect() };
        }
        chosen
            .pop()
            .into_iter()
            .for_each(|(part, lines)| lines.into_iter().for_each(|at| texts[part][at] = None));
    }
}

/// Whether a line has only buttons that show no words.
fn is_icons(tree: &Tree, line: &Line) -> bool {
    line.indices().all(|at| tree[at].role == Role::Btn && !tree[at].text.contains(char::is_alphanumeric))
}

/// Returns, for each line, whether it is a part of a long run of icons.
fn long_runs_of_icons(tree: &Tree, lines: &[Line]) -> Vec<bool> {
    let is_icons = |line: &Line| is_icons(tree, line);
    let runs = lines.chunk_by(|a, b| is_icons(a) && is_icons(b));
    let is_long =
        |run: &[Line]| is_icons(&run[0]) && run.iter().map(|it| it.items.len()).sum::<usize>() > MOST_ICONS;
    runs.flat_map(|run| std::iter::repeat_n(is_long(run), run.len())).collect()
}

fn rank_of(tree: &Tree, kind: Kind, line: &Line, is_among_many_icons: bool) -> Rank {
    let is_in_view = line.indices().any(|at| tree[at].visible.is_some());
    let is_above = || line.indices().all(|at| tree[at].bounds.y < tree.document.viewport.center().y);
    match kind {
        Kind::Alert | Kind::Status => Rank::Message,
        Kind::Behind => Rank::Behind,
        _ if is_among_many_icons && !matches!(kind, Kind::Overlay(overlay) if !overlay.is_dialog()) => {
            Rank::ManyIcons
        }
        Kind::Overlay(_) if is_in_view => Rank::OverlayInView,
        Kind::Overlay(_) => Rank::OverlayOutOfView,
        Kind::Main if is_in_view => Rank::MainInView,
        Kind::Main if is_above() => Rank::MainAbove,
        Kind::Main => Rank::MainBelow,
        _ if is_in_view => Rank::SurroundingsInView,
        _ => Rank::SurroundingsOutOfView,
    }
}

fn compose(writer: &Writer, selections: &[Selection], texts: &[Vec<Option<String>>]) -> String {
    let (mut out, mut unchanged, mut unshown, mut unshown_lines) =
        (String::new(), Vec::new(), Vec::new(), Vec::new());
    for (Selection { region, is_wanted, is_as_before }, texts) in selections.iter().zip(texts) {
        let (mut body, mut gap) = (Vec::new(), Vec::new());
        for (at, line) in region.lines.iter().enumerate() {
            match &texts[at] {
                Some(text) => {
                    body.extend(gap_note(&writer.scene.tree, &std::mem::take(&mut gap)));
                    body.push(" ".repeat(line.indent) + text);
                }
                None if is_wanted[at] => gap.push(line),
                None => {}
            }
        }
        if body.is_empty() && !gap.is_empty() {
            unshown.push(if region.kind.is_surrounding() {
                region.kind.name().into()
            } else {
                writer.heading(region)
            });
            unshown_lines.extend(gap);
            continue;
        }
        body.extend(gap_note(&writer.scene.tree, &gap));
        match &body[..] {
            [] if *is_as_before => unchanged.push(writer.heading(region)),
            [] if region.lines.is_empty() => out.extend([&writer.heading(region), "\n"]),
            [] => {}
            [only] if region.kind.is_message() => out.extend([&writer.heading(region), ": ", only, "\n"]),
            _ => {
                let _ = writeln!(
                    out,
                    "{}{}",
                    writer.heading(region),
                    if *is_as_before { ", where it differs" } else { "" }
                );
                body.iter().for_each(|line| out.extend([" ", line, "\n"]));
            }
        }
    }
    if let Some(note) = gap_note(&writer.scene.tree, &unshown_lines) {
        let _ = writeln!(out, "{}: {note}", unshown.join(", "));
    }
    if !unchanged.is_empty() {
        let _ = writeln!(out, "{}: as before", unchanged.join(", "));
    }
    out
}

fn gap_note(tree: &Tree, gap: &[&Line]) -> Option<String> {
    if gap.iter().all(|it| is_icons(tree, it)) && !gap.is_empty() {
        return Some(format!(
            "… {}: read --more",
            counted(gap.iter().map(|it| it.items.len()).sum(), "icon")
        ));
    }
    let noun = if gap.iter().all(|it| it.kind == lines::Kind::Row) { "more row" } else { "more line" };
    (!gap.is_empty()).then(|| format!("… {}: read --more", counted(gap.len(), noun)))
}
