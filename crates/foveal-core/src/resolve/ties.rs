//! The rules that choose between several matches.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Match, no_anchor};
use crate::element::Role;
use crate::error::Result;
use crate::matching::{Leeway, Needle};
use crate::overlay::Place;
use crate::scene::Scene;
use crate::tree::Tree;

/// Only the matches with the best score.
pub fn best(mut matches: Vec<Match>) -> Vec<Match> {
    let top = matches.iter().map(|it| it.score).max();
    matches.retain(|it| Some(it.score) == top);
    matches
}

/// Of nested matches the control counts, and else the innermost. Matches come and go in tree order.
pub fn unnested(tree: &Tree, matches: Vec<Match>) -> Vec<Match> {
    let mut kept: Vec<Match> = Vec::new();
    // Positions in `kept` of the matches around the current one, and whether each has been replaced.
    let mut around: Vec<usize> = Vec::new();
    let mut replaced: Vec<bool> = Vec::new();
    for inner in matches {
        while around.pop_if(|outer| !tree.holds(kept[*outer].index, inner.index)).is_some() {}
        if let Some(&position) = around.last() {
            let outer = &mut kept[position];
            let (whole, part) = (&tree[outer.index], &tree[inner.index]);
            if whole.is_operable() && !part.is_operable() {
                outer.score = outer.score.max(inner.score.credited_to(whole));
                continue;
            }
            // A container's own label, matched better than the text inside it, is a match of its own.
            replaced[position] |= inner.score.quality >= outer.score.quality;
        }
        around.push(kept.len());
        kept.push(inner);
        replaced.push(false);
    }
    kept.into_iter().zip(replaced).filter(|(_, replaced)| !replaced).map(|(it, _)| it).collect()
}

/// Drops the matches that lose a tie to one in an overlay.
pub fn frontmost(scene: &Scene, mut tied: Vec<Match>) -> Vec<Match> {
    let layers = &scene.layers;
    let mut places: Vec<Place> = tied.iter().map(|it| layers.place(it.index)).collect();
    places.sort_by_key(|place| place.depth());
    places.dedup_by_key(|place| place.depth());
    tied.retain(|it| !places.iter().any(|&other| layers.outranks(other, layers.place(it.index))));
    tied
}

/// The matches that belong most closely with the text `near`: in the same row or card, and then by distance.
pub fn nearest(scene: &Scene, tied: Vec<Match>, near: &str) -> Result<Vec<Match>> {
    let tree = &scene.tree;
    let needle = Needle::with(near, Leeway::Words).ok_or_else(|| no_anchor(near))?;
    let all_in_front = tied.iter().all(|it| !scene.layers.place(it.index).is_behind());
    let anchors = tree.indices().filter(|&at| !(all_in_front && scene.layers.place(at).is_behind()));
    let mut anchors: Vec<Match> =
        anchors.filter_map(|index| Some(Match { index, score: needle.score(&tree[index])? })).collect();
    let quality = anchors.iter().map(|it| it.score.quality).max().ok_or_else(|| no_anchor(near))?;
    anchors.retain(|it| it.score.quality == quality);

    let kinship = kinship(tree, &anchors);
    let closest_kin = tied.iter().map(|it| kinship[it.index].map(|(depth, _)| depth)).max().flatten();
    let kin = |it: &Match| kinship[it.index].filter(|(depth, _)| Some(*depth) == closest_kin);
    // Each mention of the text picks its own match, so a name in two rows stays ambiguous.
    let mut picks: Vec<(usize, (bool, i64), Match)> = Vec::new();
    for found in tied {
        let Some((_, anchor)) = kin(&found) else { continue };
        let (a, b) = (tree[anchor].bounds, tree[found.index].bounds);
        let off_the_line = a.y >= b.bottom() || b.y >= a.bottom();
        picks.push((anchor, (off_the_line, a.gap_to(&b).round() as i64), found));
    }
    picks.sort_by_key(|&(anchor, distance, _)| (anchor, distance));
    let per_anchor = picks.chunk_by(|a, b| a.0 == b.0);
    let mut nearest: Vec<Match> =
        per_anchor.flat_map(|all| all.iter().filter(|it| it.1 == all[0].1).map(|it| it.2)).collect();
    nearest.sort_by_key(|it| it.index);
    Ok(nearest)
}

/// For each element: the depth of the deepest ancestor that it shares with an anchor, and that anchor.
fn kinship(tree: &Tree, anchors: &[Match]) -> Vec<Option<(u32, usize)>> {
    let mut kinship: Vec<Option<(u32, usize)>> = vec![None; tree.elements().len()];
    for anchor in anchors {
        kinship[anchor.index] = Some((u32::MAX, anchor.index));
    }
    let mut backward = kinship.clone();
    let across = |from: Option<(u32, usize)>, branch: usize| {
        from.map(|(depth, anchor)| (depth.min(tree[branch].branch_depth), anchor))
    };
    for index in tree.indices().skip(1) {
        kinship[index] = kinship[index].or(across(kinship[index - 1], index));
    }
    for index in tree.indices().skip(1).rev() {
        backward[index - 1] = backward[index - 1].or(across(backward[index], index));
    }
    let closeness = |index: usize, (depth, anchor): (u32, usize)| {
        (depth, Reverse(tree[anchor].bounds.gap_to(&tree[index].bounds) as i64))
    };
    let both = kinship.into_iter().zip(backward).enumerate();
    both.map(|(index, (a, b))| a.into_iter().chain(b).max_by_key(|&kin| closeness(index, kin))).collect()
}

/// The match that the focus singles out, and the reply's words for that.
pub fn by_focus(tree: &Tree, tied: &[Match]) -> Option<(Match, &'static str)> {
    let by_form = in_focused_form(tree, tied).map(|it| (it, "the only match in the focused element's form"));
    by_form.or_else(|| in_focused_window(tree, tied).map(|it| (it, "the only match in the active window")))
}

/// A tie with a dialog that has lost the focus stays a tie.
fn in_focused_window(tree: &Tree, tied: &[Match]) -> Option<Match> {
    let window_of = |index: usize| tree.lineage(index).find(|&at| tree[at].role == Role::Window);
    let active = window_of(tree.focused()?)?;
    let (inside, outside): (Vec<Match>, Vec<Match>) =
        tied.iter().partition(|it| tree.holds(active, it.index));
    let is_its_dialog =
        |window: usize| tree[window].layer.floating && tree[window].parent == tree[active].parent;
    let has_rival = outside.iter().filter_map(|it| window_of(it.index)).any(is_its_dialog);
    inside.first().copied().filter(|_| inside.len() == 1 && !has_rival)
}

/// The only match in the focused element's own form, unless that form is one of a row of its kind.
fn in_focused_form(tree: &Tree, tied: &[Match]) -> Option<Match> {
    let form_of = |index: usize| tree.lineage(index).find(|&at| tree[at].subrole == "form");
    let form = form_of(tree.focused()?)?;
    let (inside, outside): (Vec<Match>, Vec<Match>) = tied.iter().partition(|it| tree.holds(form, it.index));
    let &[only] = inside.as_slice() else { return None };

    let controls = |form: usize| tree.subtree(form).map(|at| &tree[at]).filter(|it| it.role.is_control());
    let own: Vec<_> = controls(form).collect();
    let rivals: BTreeSet<usize> = outside.iter().filter_map(|it| form_of(it.index)).collect();
    let shaped_alike =
        rivals.iter().filter(|&&it| controls(it).map(|c| c.role).eq(own.iter().map(|c| c.role)));
    let named_alike = |&rival: &usize| controls(rival).map(|c| c.name()).eq(own.iter().map(|c| c.name()));
    let list_of = |index: usize| {
        let row =
            tree.lineage(index).find(|&at| tree[at].role == Role::Row || tree[at].subrole == "article")?;
        Some(tree[row].parent)
    };
    let in_rows = list_of(form).is_some() && outside.iter().any(|it| list_of(it.index) == list_of(form));
    let repeated = in_rows || shaped_alike.count() >= 2 || rivals.iter().any(named_alike);
    (!repeated).then_some(only)
}
