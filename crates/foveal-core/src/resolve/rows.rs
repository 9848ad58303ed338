//! Implements `--row`, which keeps the matches whose own row or card has certain texts, and never a neighbour.

use std::ops::Range;

use super::Match;
use crate::element::Role;
use crate::matching::Needle;
use crate::text::{quoted, shortened};
use crate::tree::Tree;

/// A wrapper with no role may count as a card if it has at most this many elements.
const LARGEST_CARD: usize = 40;
const LONGEST_ROW_NAME: usize = 40;

pub fn row_of(tree: &Tree, index: usize) -> Option<usize> {
    tree.self_and_ancestors(index).find(|&at| tree[at].role == Role::Row || tree[at].subrole == "article")
}

/// A grid with pinned columns draws one row as several, side by side.
pub fn is_one_row(tree: &Tree, one: usize, other: usize) -> bool {
    let (a, b) = (&tree[one], &tree[other]);
    let is_level = (a.bounds.y - b.bounds.y).abs() < 1.0 && (a.bounds.height - b.bounds.height).abs() < 1.0;
    let is_in_a_table = a.parent.is_some_and(|parent| tree[parent].role == Role::Table);
    is_level && is_in_a_table && a.parent == b.parent && (a.bounds.x - b.bounds.x).abs() >= 1.0
}

/// The first text of each match's row, if those tell them apart.
pub fn names_of(tree: &Tree, tied: &[Match]) -> Option<Vec<String>> {
    let name_of = |found: &Match| {
        let is_a_name = |&at: &usize| {
            let element = &tree[at];
            matches!(element.role, Role::Txt | Role::Cell | Role::Lnk)
                && element.text.chars().any(char::is_alphanumeric)
                && element.text != tree[found.index].text
                && !tree.holds(found.index, at)
        };
        let first = rows_around(tree, found.index).into_iter().find_map(|mut row| row.find(is_a_name))?;
        Some(quoted(&shortened(&tree[first].text, LONGEST_ROW_NAME)))
    };
    let names: Vec<String> = tied.iter().map(name_of).collect::<Option<_>>()?;
    names.iter().any(|name| *name != names[0]).then_some(names)
}

/// Returns the ranges that may be the element's row, the innermost first: each small wrapper around it, then the tree's
/// own row if there is one. A wrapper that holds everything is not a row.
pub fn rows_around(tree: &Tree, index: usize) -> Vec<Range<usize>> {
    let modal_root =
        tree.self_and_ancestors(index).find(|&at| tree[at].role.is_modal_root() || tree[at].layer.floating);
    let row = row_of(tree, index).filter(|&row| modal_root.is_none_or(|modal_root| modal_root <= row));
    let bounds = row.or(modal_root).map_or(tree.indices(), |at| tree.subtree(at));
    let (mut around, mut rows) = (tree.subtree(index), Vec::new());
    loop {
        let outward = [
            (around.start > bounds.start + 1).then_some(around.start),
            (around.end < bounds.end).then_some(around.end),
        ];
        let Some(depth) = outward.into_iter().flatten().map(|at| tree[at].branch_depth).max() else { break };
        while around.start > bounds.start + 1 && tree[around.start].branch_depth >= depth {
            around.start -= 1;
        }
        while around.end < bounds.end && tree[around.end].branch_depth >= depth {
            around.end += 1;
        }
        let is_all = around.start <= bounds.start + 1 && around.end == bounds.end;
        if is_all || around.len() > LARGEST_CARD {
            break;
        }
        rows.push(around.clone());
    }
    rows.extend(row.map(|at| tree.subtree(at)));
    rows
}

/// Returns the matches whose row has each of the texts as a whole name. A wrapper around several rows has their texts
/// too, so only the smallest rows count.
pub fn holding(tree: &Tree, tied: Vec<Match>, texts: &[String]) -> Vec<Match> {
    let places = |text: &String| {
        let needle = Needle::new(text, true);
        tree.indices()
            .filter(|&at| needle.as_ref().is_some_and(|it| it.quality(tree[at].name()).is_some()))
            .collect()
    };
    let places: Vec<Vec<usize>> = texts.iter().map(places).collect();
    let holds = |row: &Range<usize>, at: usize| {
        row.contains(&at) || row_of(tree, at).is_some_and(|other| is_one_row(tree, row.start, other))
    };
    let has_them = |row: &Range<usize>| places.iter().all(|all| all.iter().any(|&at| holds(row, at)));
    let found =
        tied.into_iter().filter_map(|it| Some((rows_around(tree, it.index).into_iter().find(has_them)?, it)));
    let found: Vec<(Range<usize>, Match)> = found.collect();
    let holds_another = |row: &Range<usize>| {
        found.iter().any(|(other, _)| other != row && row.start <= other.start && other.end <= row.end)
    };
    found.iter().filter(|(row, _)| !holds_another(row)).map(|(_, it)| *it).collect()
}
