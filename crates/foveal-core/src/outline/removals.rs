//! Says what went away: an overlay by its name, and anything else by a few names and a count.

use std::collections::HashMap;

use super::wording::in_quotes;
use crate::changes::Difference;
use crate::element::{Element, Role};
use crate::overlay::Overlay;
use crate::scene::Scene;
use crate::secrets::Masker;
use crate::text::shortened;

const MOST_NAMES: usize = 3;
const MOST_ARRIVALS_COMPARED: usize = 300;
const LONGEST_NAME: usize = 40;

pub fn describe(
    before: &Scene,
    after: &Scene,
    difference: &Difference,
    has_scrolled: bool,
    masker: &Masker,
) -> String {
    let (tree, removed) = (&before.tree, &difference.removed);
    let name_of = |index: usize| in_quotes(&shortened(&masker.masked(tree[index].name()), LONGEST_NAME));
    let is_gone = |index: usize| removed.binary_search(&index).is_ok();
    let is_open =
        |it: &Overlay| after.layers.overlays.iter().any(|now| after.tree[now.root].id == tree[it.root].id);
    let closed =
        Vec::from_iter(before.layers.overlays.iter().rev().filter(|it| is_gone(it.root) && !is_open(it)));
    let mut out = String::new();
    for overlay in &closed {
        let is_its_title = |&at: &usize| {
            !tree[at].name().is_empty() && (at == overlay.root || tree[at].subrole == "heading")
        };
        let title = tree.subtree(overlay.root).find(is_its_title).map(|at| format!(" {}", name_of(at)));
        out += &format!("closed: {}{}\n", overlay.kind.name(), title.unwrap_or_default());
    }
    // A single text, or a number, that another has replaced needs no mention, since the new one is shown.
    let arrivals = difference
        .added
        .iter()
        .filter(|&&at| after.tree[at].is_content() && after.layers.containing_overlay(at).is_none());
    let arrivals = Vec::from_iter(arrivals.take(MOST_ARRIVALS_COMPARED).map(|&at| &after.tree[at]));
    let mut counts: HashMap<i64, usize> = HashMap::new();
    let height_of = |at: usize| (tree[at].bounds.center().y / 4.0).round() as i64;
    removed
        .iter()
        .filter(|&&at| tree[at].is_content())
        .for_each(|&at| *counts.entry(height_of(at)).or_default() += 1);
    let is_replaced = |at: usize| {
        let mut in_its_place =
            arrivals.iter().filter(|it| it.bounds.intersection(&tree[at].bounds).is_some());
        in_its_place.any(|it| counts[&height_of(at)] == 1 || words_of(it).eq(words_of(&tree[at])))
    };
    // A long list drops the rows that are scrolled away, and they are not gone.
    let is_in_a_scroller = |at: usize| {
        tree.self_and_ancestors(at).any(|it| tree[it].scroll.is_some() && tree[it].parent.is_some())
    };
    let has_scrolled_away = |at: usize| has_scrolled && (!tree[at].layer.pinned || is_in_a_scroller(at));
    let is_worth_naming = |&&at: &&usize| {
        tree[at].is_content()
            && before.is_listed(at)
            && !is_replaced(at)
            && !has_scrolled_away(at)
            && !closed.iter().any(|it| tree.holds(it.span, at))
    };
    // A row counts once, and is named by its first text that is gone.
    let row_of = |at: usize| tree.self_and_ancestors(at).find(|&it| tree[it].role == Role::Row).unwrap_or(at);
    let gone = Vec::from_iter(removed.iter().filter(is_worth_naming).copied());
    let gone = Vec::from_iter(gone.chunk_by(|&a, &b| row_of(a) == row_of(b)));
    let named = gone.iter().filter_map(|row| {
        row.iter().find(|&&at| !tree[at].name().is_empty() && !tree[at].role.is_checkable())
    });
    let names = Vec::from_iter(named.take(MOST_NAMES).map(|&at| name_of(at)));
    match (gone.len() - names.len(), names.join(", ")) {
        (0, names) if names.is_empty() => {}
        (0, names) => out += &format!("gone: {names}\n"),
        (count, names) if names.is_empty() => out += &format!("gone: {count} without a name\n"),
        (count, names) => out += &format!("gone: {names} and {count} more\n"),
    }
    out
}

/// Returns the characters of an element's name, without its digits.
pub fn words_of(element: &Element) -> impl Iterator<Item = char> {
    element.name().chars().filter(|it| !it.is_numeric())
}
