//! Implements `--near`, which keeps the matches in the same row, card or section as a text.

use std::cmp::Reverse;
use std::ops::Range;

use super::Match;
use super::rows::{is_one_row, row_of};
use crate::element::{Element, Role};
use crate::error::{Code, Error, Result};
use crate::listing;
use crate::matching::{Needle, PartialMatch};
use crate::scene::Scene;
use crate::text::excerpt;
use crate::tree::Tree;

/// Only this many of the matches closest to a text are compared.
const MOST_COMPARED: usize = 16;

/// An element that has the `--near` text (the anchor), and a match.
#[derive(Clone, Copy)]
struct Pair {
    anchor: usize,
    found: Match,
    /// The depth of the deepest wrapper that holds both.
    depth: u32,
    is_off_the_line: bool,
    gap: i64,
}

pub fn nearest(scene: &Scene, tied: Vec<Match>, near: &str) -> Result<Vec<Match>> {
    let tree = &scene.tree;
    let shared_depths = shared_depths(tree, &anchors(scene, &tied, near)?);
    let pair = |&found: &Match| {
        let (depth, anchor) = shared_depths[found.index]?;
        let (a, b) = (tree[anchor].bounds, tree[found.index].bounds);
        let is_off_the_line = a.y >= b.bottom() || b.y >= a.bottom();
        Some(Pair { anchor, found, depth, is_off_the_line, gap: a.gap_to(&b).round() as i64 })
    };
    let mut pairs: Vec<Pair> = tied.iter().filter_map(pair).collect();
    let Some(depth) = pairs.iter().map(|it| it.depth).max() else { return Ok(Vec::new()) };
    pairs.retain(|it| it.depth == depth);
    let indices: Vec<usize> = pairs.iter().map(|it| it.found.index).collect();
    let closest = ClosestMatches { tree, indices, has_matches_outside: pairs.len() < tied.len() };

    // Each mention of the text picks its own match, so a name in two rows stays ambiguous.
    pairs.sort_by_key(|it| (it.anchor, it.is_off_the_line, it.gap));
    let mut nearest: Vec<Match> =
        pairs.chunk_by(|a, b| a.anchor == b.anchor).flat_map(|all| closest.pick(all)).collect();
    if nearest.is_empty() {
        let message = format!("the row, card or section of {} has no match", excerpt(near));
        return Err(Error::new(Code::NotFound, message)
            .hint("the candidates belong to its neighbours: if one is meant, give its --id")
            .candidates(listing::candidates(scene, pairs.iter().take(3).map(|it| it.found.index))));
    }
    nearest.sort_by_key(|it| it.index);
    Ok(nearest)
}

fn anchors(scene: &Scene, tied: &[Match], near: &str) -> Result<Vec<Match>> {
    let missing = || {
        Error::new(Code::NotFound, format!("no element found matching --near {}", excerpt(near)))
            .hint("--near takes whole words that are shown beside the target, such as the name in its row")
    };
    let (tree, needle) = (&scene.tree, Needle::with(near, PartialMatch::Words).ok_or_else(missing)?);
    let all_in_front = tied.iter().all(|it| !scene.layers.is_behind(it.index));
    let anchors = tree.indices().filter(|&at| !(all_in_front && scene.layers.is_behind(at)));
    let mut anchors: Vec<Match> =
        anchors.filter_map(|index| Some(Match { index, score: needle.score(&tree[index])? })).collect();
    let quality = anchors.iter().map(|it| it.score.quality).max().ok_or_else(missing)?;
    anchors.retain(|it| it.score.quality == quality);
    Ok(anchors)
}

/// For each element: the depth of the deepest ancestor that it shares with an anchor, and that anchor.
fn shared_depths(tree: &Tree, anchors: &[Match]) -> Vec<Option<(u32, usize)>> {
    let mut shared_depths: Vec<Option<(u32, usize)>> = vec![None; tree.elements().len()];
    for anchor in anchors {
        shared_depths[anchor.index] = Some((u32::MAX, anchor.index));
    }
    let mut backward = shared_depths.clone();
    let across = |from: Option<(u32, usize)>, branch: usize| {
        from.map(|(depth, anchor)| (depth.min(tree[branch].branch_depth), anchor))
    };
    for index in tree.indices().skip(1) {
        shared_depths[index] = shared_depths[index].or(across(shared_depths[index - 1], index));
    }
    for index in tree.indices().skip(1).rev() {
        backward[index - 1] = backward[index - 1].or(across(backward[index], index));
    }
    let closeness = |index: usize, (depth, anchor): (u32, usize)| {
        (depth, Reverse(tree[anchor].bounds.gap_to(&tree[index].bounds) as i64))
    };
    let both = shared_depths.into_iter().zip(backward).enumerate();
    both.map(|(index, (a, b))| a.into_iter().chain(b).max_by_key(|&it| closeness(index, it))).collect()
}

/// The matches that share the deepest wrapper with the text.
struct ClosestMatches<'a> {
    tree: &'a Tree,
    /// Their indices, in tree order.
    indices: Vec<usize>,
    has_matches_outside: bool,
}

impl ClosestMatches<'_> {
    /// Returns the matches that belong to one anchor. `pairs` are that anchor's, the nearest first.
    fn pick(&self, pairs: &[Pair]) -> Vec<Match> {
        let mut own: Vec<Pair> = pairs.iter().take(MOST_COMPARED).copied().collect();
        own.retain(|it| !self.goes_with_a_neighbour(it));
        let follows = |it: &Pair| it.found.index > it.anchor;
        if own.iter().all(|it| it.is_off_the_line && is_heading(&self.tree[it.anchor]))
            && own.iter().any(follows)
        {
            own.retain(follows);
        }
        let Some(&best) = own.first() else { return Vec::new() };
        // A line between two matches may be the title of one, or the caption of the other.
        let rival = own.iter().find(|it| follows(it) != follows(&best));
        let rival =
            rival.filter(|it| best.is_off_the_line && it.gap > best.gap && it.gap <= best.gap * 3 / 2 + 4);
        let equals = own.iter().filter(|it| (it.is_off_the_line, it.gap) == (best.is_off_the_line, best.gap));
        equals.chain(rival).map(|it| it.found).collect()
    }

    fn goes_with_a_neighbour(&self, pair: &Pair) -> bool {
        let (tree, anchor, found) = (self.tree, pair.anchor, pair.found.index);
        if tree.holds(anchor, found) || tree.holds(found, anchor) {
            return false;
        }
        if let Some((ours, theirs)) = row_of(tree, anchor).zip(row_of(tree, found))
            && ours != theirs
            && tree[ours].parent == tree[theirs].parent
        {
            let is_drawn_in_parts = || tree.indices().any(|at| is_one_row(tree, theirs, at));
            return !is_one_row(tree, ours, theirs)
                && !is_continued(tree, ours, theirs)
                && (has_a_name(tree, &tree.subtree(theirs), found) || is_drawn_in_parts());
        }
        let [ours, theirs] = [anchor, found].map(|index| branch(tree, index, pair.depth));
        if contents(tree, &ours).nth(1).is_none() {
            return pair.is_off_the_line && self.is_under_another_heading(pair);
        }
        let has_peers = self.indices.iter().any(|at| !theirs.contains(at));
        let is_alike = begin_alike(tree, &ours, &theirs);
        let is_next = self.indices.iter().find(|&&at| at > anchor).is_some_and(|at| theirs.contains(at));
        let is_headed_by_it = is_next && !is_alike && pair.is_off_the_line;
        let is_a_peer = if has_peers { !is_headed_by_it } else { is_alike && !self.has_matches_outside };
        is_a_peer && has_a_name(tree, &theirs, found)
    }

    /// Where nothing wraps a section, it runs from its heading to the next that is as large.
    fn is_under_another_heading(&self, pair: &Pair) -> bool {
        let (tree, found) = (self.tree, pair.found.index);
        let title = &tree[pair.anchor];
        if !is_heading(title) {
            return false;
        }
        let own = branch(tree, found, pair.depth);
        let is_in_the_wrapper = |&at: &usize| tree[at + 1].branch_depth >= pair.depth;
        let mut earlier = (0..own.start).rev().take_while(is_in_the_wrapper);
        let opens_a_section = |&at: &usize| {
            is_heading(&tree[at])
                && tree[at].bounds.height >= title.bounds.height - 1.0
                && contents(tree, &branch(tree, at, pair.depth)).nth(1).is_none()
        };
        earlier.find(opens_a_section).is_some_and(|heading| heading != pair.anchor)
    }
}

/// The child of a wrapper at that depth that holds the element.
fn branch(tree: &Tree, index: usize, depth: u32) -> Range<usize> {
    let parts_there = |&at: &usize| tree[at].branch_depth <= depth;
    let end = (index + 1..tree.elements().len()).find(parts_there).unwrap_or(tree.elements().len());
    (0..=index).rev().find(parts_there).unwrap_or(0)..end
}

fn contents<'a>(tree: &'a Tree, part: &Range<usize>) -> impl Iterator<Item = &'a Element> + use<'a> {
    tree.elements()[part.clone()].iter().filter(|it| it.is_content() && it.role != Role::Row)
}

/// Whether this part has a text of its own beside the match, which a bar of buttons does not.
fn has_a_name(tree: &Tree, part: &Range<usize>, found: usize) -> bool {
    let is_a_name =
        |it: &Element| matches!(it.role, Role::Txt | Role::Cell | Role::Lnk) && !it.text.is_empty();
    let is_only_links = contents(tree, part).all(|it| it.is_operable()) && tree[found].role == Role::Lnk;
    !is_only_links && part.clone().any(|at| !tree.holds(found, at) && is_a_name(&tree[at]))
}

/// Whether two rows with different layouts are one record. If so, the two before or after them look the same.
fn is_continued(tree: &Tree, first: usize, second: usize) -> bool {
    let alike = |one: usize, other: usize| begin_alike(tree, &tree.subtree(one), &tree.subtree(other));
    if tree.subtree(first).end != second || alike(first, second) {
        return false;
    }
    let is_a_sibling = |&at: &usize| tree[at].role == Role::Row && tree[at].parent == tree[first].parent;
    let earlier: Vec<usize> = (0..first).rev().filter(is_a_sibling).take(2).collect();
    let later: Vec<usize> = tree.indices().skip(second + 1).filter(is_a_sibling).take(2).collect();
    matches!(earlier[..], [b, a] if alike(first, a) && alike(second, b))
        || matches!(later[..], [a, b] if alike(first, a) && alike(second, b))
}

/// Whether two parts begin in the same way, as two rows or cards of one list do.
fn begin_alike(tree: &Tree, ours: &Range<usize>, theirs: &Range<usize>) -> bool {
    let Some((a, b)) = contents(tree, ours).next().zip(contents(tree, theirs).next()) else { return false };
    let (first, second) = (a.bounds, b.bounds);
    let is_same = |one: f64, other: f64| (one - other).abs() < 2.0;
    let are_rows = tree[ours.start].role == Role::Row && tree[theirs.start].role == Role::Row;
    match (are_rows, a.role, b.role) {
        (true, ..) if tree[ours.start].subrole == "item" => true,
        (true, Role::Cell, Role::Cell) => is_same(first.x, second.x) && is_same(first.width, second.width),
        (true, ..) => first.x < second.right() && second.x < first.right(),
        (false, ..) => {
            (a.role, &a.subrole) == (b.role, &b.subrole)
                || (is_same(first.height, second.height) && a.role != Role::Txt)
        }
    }
}

fn is_heading(element: &Element) -> bool {
    element.subrole == "heading"
}
