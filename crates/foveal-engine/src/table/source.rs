//! Finds the table or the list of cards that `table` means, and finds it again after a scroll.

use std::cmp::Reverse;

use foveal_core::cards::{self, CardList, card_lists};
use foveal_core::element::{ElementId, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::resolve::Match;
use foveal_core::scene::Scene;
use foveal_core::tables::{self, Row, rows_of};
use foveal_core::tree::Tree;

pub enum Source {
    Table(ElementId),
    Cards {
        /// The nearest element around all of them.
        parent: ElementId,
        /// Where in the surface's own tree they branch off, and where the first begins.
        depth: u32,
        left: f64,
        first: ElementId,
        /// The table that has their headings, if they are its rows in all but their markup.
        headed_by: Option<ElementId>,
    },
}

#[derive(Default)]
pub struct Content {
    pub headings: Row,
    pub rows: Vec<Row>,
}

/// Returns one of the matches, if they all lead to the same table or list.
pub fn common_to(scene: &Scene, matches: &[Match]) -> Option<usize> {
    let found = |it: &Match| Source::find(scene, Some(it.index)).ok().map(|it| it.1);
    let (first, last) =
        (matches.iter().min_by_key(|it| it.index)?, matches.iter().max_by_key(|it| it.index)?);
    (matches.len() > 1 && found(first).is_some() && found(first) == found(last)).then_some(first.index)
}

impl Source {
    /// Returns what the element is in, holds or stands before, or with none the largest in front. The index is that of
    /// the table, or of the first card.
    pub fn find(scene: &Scene, named: Option<usize>) -> Result<(Self, usize)> {
        let tree = &scene.tree;
        let is_a_table = |&at: &usize| tree[at].role == Role::Table;
        let as_table = |at: usize| match cards_under(tree, at) {
            Some(list) => (Self::of_cards(tree, &list, Some(tree[at].id)), list.span().start),
            None => (Self::Table(tree[at].id), at),
        };
        if let Some(around) = named.and_then(|index| tree.self_and_ancestors(index).find(is_a_table)) {
            return Ok(as_table(body_of(tree, around)));
        }
        let within = named.map_or(tree.indices(), |index| tree.subtree(index));
        let rank = |&at: &usize| {
            (!scene.layers.is_behind(at), tree[at].is_a_sheet(), tree.subtree(at).len(), Reverse(at))
        };
        let table = within.clone().filter(is_a_table).max_by_key(rank);
        if let Some(table) = table.filter(|&at| !scene.layers.is_behind(at)) {
            return Ok(as_table(table));
        }
        let lists = card_lists(tree, tree.indices());
        let holds_it = |list: &&CardList| {
            within.contains(&list.span().start) || list.0.iter().any(|card| card.contains(&within.start))
        };
        let best = lists
            .iter()
            .filter(holds_it)
            .max_by_key(|it| (!scene.layers.is_behind(it.span().start), it.weight(tree)));
        let as_cards = |list: &CardList| {
            let before = (0..list.span().start).rfind(is_a_table).map(as_table);
            before
                .filter(|it| it.1 == list.span().start)
                .unwrap_or_else(|| (Self::of_cards(tree, list, None), list.span().start))
        };
        // A heading names what follows it.
        let next_table =
            (within.end..tree.indices().end).find(is_a_table).map(|at| as_table(body_of(tree, at)));
        let next_list = lists
            .iter()
            .filter(|it| it.span().start >= within.end)
            .min_by_key(|it| (it.span().start, Reverse(it.span().end)));
        let next = next_table.into_iter().chain(next_list.map(as_cards)).min_by_key(|it| it.1);
        let is_a_heading =
            named.is_some_and(|at| tree[at].subrole == "heading") && best.is_none_or(|list| list.0.len() < 3);
        next.filter(|_| is_a_heading).or(best.map(as_cards)).or(table.map(as_table)).ok_or_else(|| {
            Error::new(Code::NotFound, "no table or list of cards is shown there")
                .hint("`read` shows what is; name a text in the table")
        })
    }

    fn of_cards(tree: &Tree, list: &CardList, headed_by: Option<ElementId>) -> Self {
        let first = &tree[list.span().start];
        Self::Cards {
            parent: tree[first.parent.unwrap_or(0)].id,
            depth: tree[list.0[1].start].branch_depth,
            left: first.bounds.x,
            first: first.id,
            headed_by,
        }
    }

    /// Returns the rows that are there now.
    pub fn read(&self, tree: &Tree) -> Result<Content> {
        let index_of = |id| tree.index_of(id).ok_or_else(Error::vanished);
        match *self {
            Self::Table(id) => {
                let (headings, rows) = rows_of(tree, index_of(id)?);
                Ok(Content { headings, rows })
            }
            Self::Cards { parent, depth, left, first, headed_by } => {
                let mut lists = card_lists(tree, tree.subtree(index_of(parent)?));
                lists.retain(|it| tree[it.0[1].start].branch_depth == depth);
                let likeness = |it: &&CardList| {
                    let start = &tree[it.span().start];
                    (start.id == first, (start.bounds.x - left).abs() < 1.0, it.weight(tree))
                };
                Ok(Content {
                    rows: lists.iter().max_by_key(likeness).map(|it| it.rows(tree)).unwrap_or_default(),
                    headings: headed_by
                        .map(index_of)
                        .transpose()?
                        .map(|at| rows_of(tree, at).0)
                        .unwrap_or_default(),
                })
            }
        }
    }

    /// Returns the headings, and the rows with one text for each column.
    pub fn in_columns(&self, content: &Content) -> (Vec<String>, Vec<Vec<String>>) {
        match self {
            Self::Cards { headed_by: None, .. } => (Vec::new(), cards::in_columns(&content.rows)),
            _ => tables::in_columns(&content.headings, &content.rows),
        }
    }
}

/// Returns the list that begins right under a table with only headings.
fn cards_under(tree: &Tree, table: usize) -> Option<CardList> {
    let (headings, rows) = rows_of(tree, table);
    (rows.is_empty() && !headings.cells.is_empty()).then_some(())?;
    let is_under = |list: &CardList| {
        let shown = list.span().find_map(|at| tree[at].visible);
        list.span().start >= tree.subtree(table).end
            && shown.is_some_and(|it| it.gap_to(&tree[table].bounds) < headings.bounds.height)
    };
    card_lists(tree, tree.indices()).into_iter().filter(is_under).max_by_key(|it| it.weight(tree))
}

/// A table with only headings stands for the next one, if that has none of its own.
fn body_of(tree: &Tree, table: usize) -> usize {
    let (headings, rows) = rows_of(tree, table);
    let next = (tree.subtree(table).end..tree.indices().end).find(|&at| tree[at].role == Role::Table);
    next.filter(|&at| rows.is_empty() && !headings.cells.is_empty() && rows_of(tree, at).0 == headings)
        .unwrap_or(table)
}
