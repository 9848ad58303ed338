//! The rules that choose between several matches.

use std::collections::BTreeSet;

use super::Match;
use super::rows::row_of;
use crate::element::{Element, Role};
use crate::matching::Quality;
use crate::overlay::{Kind, Placement};
use crate::scene::Scene;
use crate::tree::Tree;

/// Keeps only the matches with the best score.
pub fn best(mut matches: Vec<Match>) -> Vec<Match> {
    let top = matches.iter().map(|it| it.score).max();
    matches.retain(|it| Some(it.score) == top);
    matches
}

/// Keeps the matches whose text fits best, whatever kind of element each is.
pub fn best_texts(mut matches: Vec<Match>) -> Vec<Match> {
    let top = matches.iter().map(|it| it.score.quality).max();
    matches.retain(|it| Some(it.score.quality) == top);
    matches
}

/// Where matches are nested, keeps the control, or else the innermost. Both lists are in tree order.
pub fn unnested(tree: &Tree, matches: Vec<Match>) -> Vec<Match> {
    let mut remaining: Vec<Match> = Vec::new();
    // Positions in `kept` of the matches around the current one, and whether each has been replaced.
    let mut around: Vec<usize> = Vec::new();
    let mut replaced: Vec<bool> = Vec::new();
    for inner in matches {
        while around.pop_if(|outer| !tree.holds(remaining[*outer].index, inner.index)).is_some() {}
        if let Some(&position) = around.last() {
            let outer = &mut remaining[position];
            let (whole, part) = (&tree[outer.index], &tree[inner.index]);
            if whole.is_operable() && !part.is_operable() {
                outer.score = outer.score.max(inner.score.credited_to(whole));
                continue;
            }
            // A container's own label, matched better than the text inside it, is a match of its own.
            replaced[position] |= inner.score.quality >= outer.score.quality;
        }
        around.push(remaining.len());
        remaining.push(inner);
        replaced.push(false);
    }
    remaining.into_iter().zip(replaced).filter(|(_, replaced)| !replaced).map(|(it, _)| it).collect()
}

/// Gives equal rank to equal texts in the rows of one table, although only some of those rows count as clickable.
pub fn level_rows(tree: &Tree, matches: &mut [Match]) {
    let is_a_row = |it: &&Match| tree[it.index].role == Role::Row && tree[it.index].is_operable();
    let Some(row) = matches.iter().filter(is_a_row).max_by_key(|it| it.score).map(|it| &tree[it.index])
    else {
        return;
    };
    for found in matches.iter_mut().filter(|it| !tree[it.index].is_operable()) {
        if row_of(tree, found.index).is_some_and(|at| tree[at].parent == row.parent) {
            found.score = found.score.credited_to(row);
        }
    }
}

/// Drops each tick box that matches only because its label quotes the row's own text, as in "Select INV-0043".
pub fn without_row_selectors(tree: &Tree, matches: Vec<Match>) -> Vec<Match> {
    let quotes = |tick: &Match, next: &Match| {
        let (tick_box, text) = (&tree[tick.index], &tree[next.index]);
        let is_level = tick_box.bounds.y < text.bounds.bottom() && text.bounds.y < tick_box.bounds.bottom();
        let is_longer = tick_box.label.len() > text.text.len()
            && !text.text.is_empty()
            && tick_box.label.contains(&text.text);
        tick_box.role == Role::Chk
            && tick_box.text.is_empty()
            && is_level
            && is_longer
            && next.score.quality >= tick.score.quality
    };
    let is_kept = |(at, it): &(usize, &Match)| !matches.get(at + 1).is_some_and(|next| quotes(it, next));
    matches.iter().enumerate().filter(is_kept).map(|(_, it)| *it).collect()
}

/// Keeps the matches of one kind, if one within reach has the name as whole words.
pub fn prefer(scene: &Scene, matches: &mut Vec<Match>, is_of_kind: fn(&Element) -> bool) {
    let is_preferred = |it: &Match| is_of_kind(&scene.tree[it.index]) && it.score.quality >= Quality::Word;
    if matches.iter().any(|it| is_preferred(it) && !scene.layers.is_behind(it.index)) {
        matches.retain(is_preferred);
    }
}

/// Returns the exact matches that a person can see and reach, with no overlay in the way. A dialog that is a wall
/// keeps its names from all but the control that opened it.
pub fn exact_in_plain_view(scene: &Scene, matches: &[Match]) -> Vec<Match> {
    let is_in_plain_view = |it: &&Match| {
        let (element, layers) = (&scene.tree[it.index], &scene.layers);
        let Some(middle) = element.visible.map(|it| it.center()) else { return false };
        let mut above =
            layers.overlays.iter().rev().take_while(|above| !scene.tree.holds(above.span, it.index));
        let is_in_reach = match layers.placement(it.index) {
            Placement::Behind { blocked: true } | Placement::OverWall => false,
            Placement::Behind { blocked: false } => layers
                .wall()
                .is_some_and(|wall| wall.kind == Kind::Popover || wall.opener == Some(element.id)),
            _ => true,
        };
        it.score.is_exact_name_of(element) && is_in_reach && !above.any(|above| above.extent.contains(middle))
    };
    matches.iter().filter(is_in_plain_view).copied().collect()
}

/// Drops the matches that lose a tie to one in an overlay.
pub fn frontmost(scene: &Scene, mut tied: Vec<Match>) -> Vec<Match> {
    let layers = &scene.layers;
    let mut placements: Vec<Placement> = tied.iter().map(|it| layers.placement(it.index)).collect();
    placements.sort_by_key(|placement| placement.depth());
    placements.dedup_by_key(|placement| placement.depth());
    tied.retain(|it| !placements.iter().any(|&other| layers.outranks(other, layers.placement(it.index))));
    tied
}

/// Returns the match that the focus singles out, and the reply's `chosen_by`.
pub fn by_focus(tree: &Tree, tied: &[Match]) -> Option<(Match, &'static str)> {
    let by_form = in_focused_form(tree, tied).map(|it| (it, "the only match in the focused element's form"));
    by_form.or_else(|| in_focused_window(tree, tied).map(|it| (it, "the only match in the active window")))
}

/// Returns the only match in the active window, unless one of that window's dialogs also has a match.
fn in_focused_window(tree: &Tree, tied: &[Match]) -> Option<Match> {
    let window_of = |index: usize| tree.self_and_ancestors(index).find(|&at| tree[at].role == Role::Window);
    let active = window_of(tree.focused()?)?;
    let (inside, outside): (Vec<Match>, Vec<Match>) =
        tied.iter().partition(|it| tree.holds(active, it.index));
    let is_its_dialog =
        |window: usize| tree[window].layer.floating && tree[window].parent == tree[active].parent;
    let has_rival = outside.iter().filter_map(|it| window_of(it.index)).any(is_its_dialog);
    inside.first().copied().filter(|_| inside.len() == 1 && !has_rival)
}

/// Returns the only match in the focused element's form, unless that form is one of several like it.
fn in_focused_form(tree: &Tree, tied: &[Match]) -> Option<Match> {
    let form_of = |index: usize| tree.self_and_ancestors(index).find(|&at| tree[at].subrole == "form");
    let form = form_of(tree.focused()?)?;
    let (inside, outside): (Vec<Match>, Vec<Match>) = tied.iter().partition(|it| tree.holds(form, it.index));
    let &[only] = inside.as_slice() else { return None };

    let controls = |form: usize| tree.subtree(form).map(|at| &tree[at]).filter(|it| it.role.is_control());
    let own: Vec<_> = controls(form).collect();
    let rivals: BTreeSet<usize> = outside.iter().filter_map(|it| form_of(it.index)).collect();
    let shaped_alike =
        rivals.iter().filter(|&&it| controls(it).map(|c| c.role).eq(own.iter().map(|c| c.role)));
    let named_alike = |&rival: &usize| controls(rival).map(|c| c.name()).eq(own.iter().map(|c| c.name()));
    let list_of = |index: usize| row_of(tree, index).map(|row| tree[row].parent);
    let in_rows = list_of(form).is_some() && outside.iter().any(|it| list_of(it.index) == list_of(form));
    let repeated = in_rows || shaped_alike.count() >= 2 || rivals.iter().any(named_alike);
    (!repeated).then_some(only)
}
