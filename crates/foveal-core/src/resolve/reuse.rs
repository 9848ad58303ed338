//! Finds the elements that a page has reused for another row, as virtualised lists and lists keyed by position do.
//! Their ids must not live on, or a click that was meant for one row would land in another.

use std::cell::OnceCell;
use std::ops::Range;

use foldhash::HashMap;

use super::rows::{row_of, rows_around};
use crate::element::{Element, ElementId, Entry, Role};
use crate::tree::Tree;

/// A row with more elements than this lays out a part of the page.
const LARGEST_ROW: usize = 200;

/// A tree, with how often each text occurs in it.
struct Texts<'a> {
    tree: &'a Tree,
    counts: HashMap<&'a str, usize>,
    /// How many elements have each role and name.
    names: OnceCell<HashMap<(Role, &'a str), usize>>,
}

impl<'a> Texts<'a> {
    fn of(tree: &'a Tree) -> Self {
        let mut counts = HashMap::default();
        tree.indices()
            .filter_map(|at| text_at(tree, at))
            .for_each(|text| *counts.entry(text).or_default() += 1);
        Self { tree, counts, names: OnceCell::new() }
    }

    fn has_a_twin(&self, element: &'a Element) -> bool {
        let names = self.names.get_or_init(|| {
            let mut names = HashMap::default();
            self.tree.elements().iter().for_each(|it| *names.entry((it.role, it.name())).or_default() += 1);
            names
        });
        names[&(element.role, element.name())] > 1
    }

    fn all_in(&self, row: Range<usize>) -> impl Iterator<Item = &'a str> {
        row.filter_map(|at| text_at(self.tree, at))
    }

    /// Returns the texts that only this row has. A bare number may be its position, so words are preferred.
    /// A user changes what its fields hold, so that counts only if there is nothing else.
    fn own_in(&self, row: Range<usize>) -> Vec<&'a str> {
        let own_among = |has_fields: bool| {
            let texts = row
                .clone()
                .filter(|&at| has_fields || !self.tree[at].takes_value())
                .filter_map(|at| text_at(self.tree, at));
            Vec::from_iter(texts.filter(|it| self.counts[it] == 1))
        };
        let own = Some(own_among(false)).filter(|it| !it.is_empty()).unwrap_or_else(|| own_among(true));
        let words = Vec::from_iter(own.iter().copied().filter(|it| it.contains(char::is_alphabetic)));
        if words.is_empty() { own } else { words }
    }

    /// Returns the elements that tell this one from others like it, and whether they are a row around it.
    /// With `had_a_row`, it looks for one even if the element is now the only one of its kind.
    fn row_around(&self, index: usize, had_a_row: bool) -> (Range<usize>, bool) {
        let (tree, itself) = (self.tree, self.tree.subtree(index));
        if let Some(row) = row_of(tree, index).map(|at| tree.subtree(at)).filter(|it| it.len() <= LARGEST_ROW)
        {
            return (row, true);
        }
        let (element, is_named) = (&tree[index], !self.own_in(itself.clone()).is_empty());
        // Only one of several that look alike needs its row to tell which it is.
        let is_alike =
            |it: &Element| it.id != element.id && it.role == element.role && it.name() == element.name();
        let needs_a_row = had_a_row || (!is_named && self.has_a_twin(element));
        let mut around = if needs_a_row { rows_around(tree, index) } else { Vec::new() };
        around.retain(|row| !tree.elements()[row.clone()].iter().any(is_alike));
        around.extend(needs_a_row.then(|| line_around(tree, index)));
        around
            .into_iter()
            .find(|row| !self.own_in(row.clone()).iter().all(|it| *it == element.name()))
            .map_or((itself, false), |row| (row, true))
    }
}

/// Returns the element and its neighbours on the same line. A grid may have no wrappers for its rows.
fn line_around(tree: &Tree, index: usize) -> Range<usize> {
    let middle = tree[index].bounds.center().y;
    let is_level = |at: &usize| {
        !tree.holds(*at, index) && (tree[*at].bounds.y..tree[*at].bounds.bottom()).contains(&middle)
    };
    let before = (0..index).rev().take(LARGEST_ROW).take_while(is_level).count();
    let after = (index + 1..tree.elements().len()).take(LARGEST_ROW).take_while(is_level).count();
    index - before..index + after + 1
}

/// Returns what an element says by itself. The name of a clickable row only repeats its parts.
fn text_at(tree: &Tree, index: usize) -> Option<&str> {
    let element = &tree[index];
    let text = match &element.value {
        Some(value) if element.is_typable() && !value.is_empty() => value,
        _ if element.takes_value() || (element.is_operable() && tree.subtree(index).len() > 1) => "",
        _ => element.name(),
    };
    (!text.is_empty()).then_some(text)
}

fn without_digits(text: &str) -> impl Iterator<Item = char> + '_ {
    text.chars().filter(|it| !it.is_numeric())
}

/// Returns the elements that stand for something else in `new` than they did in `old`. Only those that pass
/// `is_known` are looked at.
pub fn reused_elements(old: &Tree, new: &Tree, is_known: impl Fn(ElementId) -> bool) -> Vec<ElementId> {
    let has_changed = |at: usize| {
        let now = new.index_of(old[at].id);
        text_at(old, at).is_some_and(|text| now.and_then(|now| text_at(new, now)) != Some(text))
    };
    let changed = Vec::from_iter(old.indices().filter(|&at| has_changed(at)));
    if changed.is_empty() {
        return Vec::new();
    }
    let is_near_a_change = |at: usize| {
        let next = changed.partition_point(|&it| it + LARGEST_ROW < at);
        changed.get(next).is_some_and(|&it| it <= at + LARGEST_ROW)
    };
    let (before, after) = (Texts::of(old), Texts::of(new));
    let is_reused = |index: usize| {
        let element = &old[index];
        // A spreadsheet's cell is its address, whatever it holds.
        let is_an_item =
            (element.is_operable() || row_of(old, index).is_some()) && element.entry != Entry::Cell;
        let now = new
            .index_of(element.id)
            .filter(|_| is_an_item && is_near_a_change(index) && is_known(element.id))?;
        let (row, is_a_row) = before.row_around(index, false);
        let (row_now, _) = after.row_around(now, is_a_row);
        // What is typed into a field or a row changes it, and leaves it the same one.
        if (element.takes_value() && !is_a_row)
            || new.elements()[row_now.clone()].iter().any(|it| it.state.focused && it.is_typable())
        {
            return None;
        }
        let (own, texts_now) = (before.own_in(row.clone()), Vec::from_iter(after.all_in(row_now)));
        let lost = Vec::from_iter(own.iter().copied().filter(|it| !texts_now.contains(it)));
        let has_moved = lost.iter().any(|it| after.counts.contains_key(it));
        let first =
            own.first().filter(|first| lost.len() * 2 >= own.len() && (has_moved || lost.contains(first)))?;
        // One button that changes its name is a toggle or a counter. A whole column that does is a list.
        let name = &old[row.clone().find(|&at| text_at(old, at) == Some(first))?];
        let is_in_its_column = |at: &usize| {
            !row.contains(at) && old[*at].role == name.role && old[*at].bounds.x == name.bounds.x
        };
        let signs = [
            is_a_row || element.role == Role::Option,
            !texts_now.iter().any(|it| without_digits(it).eq(without_digits(first))),
            changed.iter().any(is_in_its_column),
        ];
        (has_moved || signs.into_iter().filter(|&it| it).count() >= 2).then_some(element.id)
    };
    old.indices().filter_map(is_reused).collect()
}
