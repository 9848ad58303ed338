//! The rows of a `for-each` step. A row is known by its texts, since the steps may redraw, move or remove its elements.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::rows::row_of;
use super::{Match, ties};
use crate::matching::Quality;
use crate::outline;
use crate::scene::Scene;
use crate::target::RowKey;

struct Rows<'a> {
    scene: &'a Scene,
    ranges: Vec<Range<usize>>,
}

impl<'a> Rows<'a> {
    fn of(scene: &'a Scene) -> Self {
        Self { scene, ranges: outline::rows(scene) }
    }

    fn around(&self, index: usize) -> Option<Range<usize>> {
        let on_one_line = self.ranges.iter().find(|it| it.contains(&index)).cloned();
        on_one_line.or_else(|| row_of(&self.scene.tree, index).map(|row| self.scene.tree.subtree(row)))
    }

    /// Returns the element's row, or the element alone if it is in none.
    fn or_itself(&self, index: usize) -> Range<usize> {
        self.around(index).unwrap_or_else(|| self.scene.tree.subtree(index))
    }

    /// A clickable row's name is all of its text, which any step may change, so only the innermost names count.
    fn texts(&self, row: Range<usize>) -> impl Iterator<Item = &'a str> {
        let tree = &*self.scene.tree;
        let is_innermost = move |&at: &usize| tree.subtree(at).len() == 1 || !tree[at].is_operable();
        row.filter(is_innermost).map(move |at| tree[at].name()).filter(|it| !it.is_empty())
    }

    /// Returns the share of the texts that the row has.
    fn share(&self, row: &Range<usize>, texts: &[String]) -> f64 {
        let own: HashSet<&str> = self.texts(row.clone()).collect();
        texts.iter().filter(|it| own.contains(it.as_str())).count() as f64 / texts.len().max(1) as f64
    }

    /// Returns the row that is more like the key than like any other row that was there. A text such as "Next up" can
    /// pass from row to row, and a page may show another row in the same elements, so neither decides alone.
    fn find(&self, key: &RowKey) -> Option<Range<usize>> {
        let tree = &self.scene.tree;
        let best_rival = |row: &Range<usize>| {
            let rivals = key.texts_of_all_rows.iter().filter(|it| **it != key.texts);
            rivals.map(|it| self.share(row, it)).fold(0.0, f64::max)
        };
        // A row that is being edited has the focus, and may have lost its texts.
        let is_edited =
            |row: &Range<usize>| tree.focused().is_some_and(|at| row.contains(&at) && tree[at].is_typable());
        let is_still_it = |row: &Range<usize>| {
            let (own, rival) = (self.share(row, &key.texts), best_rival(row));
            let is_recognised = own > 0.0 || key.texts.is_empty() || is_edited(row);
            is_recognised && (own > rival || (own == rival && rival < 1.0))
        };
        let by_id = tree.index_of_short(key.id).map(|index| self.or_itself(index));
        if let Some(row) = by_id.filter(is_still_it) {
            return Some(row);
        }
        let holders = tree.indices().filter(|&at| {
            key.texts.iter().any(|it| it == tree[at].name()) && overlay_of(self.scene, at) == key.overlay
        });
        let mut rows = Vec::from_iter(holders.filter_map(|at| self.around(at)));
        rows.dedup();
        rows.retain(|row| self.share(row, &key.texts) > best_rival(row));
        let best = rows.iter().map(|row| self.share(row, &key.texts)).fold(0.0, f64::max);
        rows.retain(|row| self.share(row, &key.texts) == best);
        let has_a_twin = key.texts_of_all_rows.iter().filter(|it| **it == key.texts).count() > 1;
        rows.pop().filter(|_| rows.is_empty() && !has_a_twin)
    }
}

fn overlay_of(scene: &Scene, index: usize) -> Option<u64> {
    scene.layers.containing_overlay(index).map(|it| scene.tree[it.root].id.0)
}

/// The rows that a `for-each` step goes through.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct MatchingRows {
    /// In reading order. Each lacks `texts_of_all_rows`, which `into_keys` adds.
    keys: Vec<RowKey>,
    texts_of_all_rows: Arc<Vec<Vec<String>>>,
}

impl MatchingRows {
    pub fn count(&self) -> usize {
        self.keys.len()
    }

    pub fn into_keys(self) -> Vec<RowKey> {
        self.keys
            .into_iter()
            .map(|key| RowKey { texts_of_all_rows: self.texts_of_all_rows.clone(), ..key })
            .collect()
    }
}

/// Returns the rows of the best matches that are within reach, and how well those match.
pub fn matching_rows(scene: &Scene, mut matches: Vec<Match>) -> (MatchingRows, Option<Quality>) {
    matches.retain(|it| !scene.layers.is_behind(it.index));
    let rows = Rows::of(scene);
    let has_some_in_rows = matches.iter().any(|it| rows.around(it.index).is_some());
    let mut matches = ties::best_texts(matches);
    // A tab or a heading with the same name as the rows' matches is not one of them.
    matches.retain(|it| !has_some_in_rows || rows.around(it.index).is_some());
    let mut indices = Vec::from_iter(ties::frontmost(scene, matches.clone()).iter().map(|it| it.index));
    indices.sort_unstable();
    indices.dedup_by_key(|index| rows.or_itself(*index));
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let texts_once = |row: &Range<usize>| HashSet::<&str>::from_iter(rows.texts(row.clone()));
    rows.ranges.iter().flat_map(texts_once).for_each(|text| *counts.entry(text).or_default() += 1);
    let texts_of = |row: Range<usize>| {
        // A bare number may be the row's position, which passes to the next row when this one goes.
        let is_its_own = |text: &&str| {
            counts.get(text).is_none_or(|&count| count == 1) && text.contains(char::is_alphabetic)
        };
        let has_own = rows.texts(row.clone()).any(|it| is_its_own(&it));
        Vec::from_iter(rows.texts(row).filter(|it| !has_own || is_its_own(it)).map(String::from))
    };
    let key = |&index: &usize| RowKey {
        id: scene.tree[index].short_id(),
        texts: texts_of(rows.or_itself(index)),
        overlay: overlay_of(scene, index),
        ..RowKey::default()
    };
    let texts_of_all_rows = Arc::new(rows.ranges.iter().cloned().map(texts_of).collect());
    (
        MatchingRows { keys: indices.iter().map(key).collect(), texts_of_all_rows },
        matches.first().map(|it| it.score.quality),
    )
}

/// Keeps the matches that are in the key's row, or in an overlay that the row is not in.
pub fn within(scene: &Scene, mut matches: Vec<Match>, key: &RowKey) -> Vec<Match> {
    let rows = Rows::of(scene);
    let own = rows.find(key).unwrap_or_default();
    let is_in_scope = |it: &Match| {
        own.contains(&it.index) || overlay_of(scene, it.index).is_some_and(|it| Some(it) != key.overlay)
    };
    match key.may_look_outside && !matches.iter().any(is_in_scope) {
        true => matches.retain(|it| rows.around(it.index).is_none()),
        false => matches.retain(is_in_scope),
    }
    matches
}
