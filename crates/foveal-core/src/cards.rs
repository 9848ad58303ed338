//! Finds lists of cards: neighbours that are built alike. Their texts make the rows of a table.

use std::ops::Range;

use crate::element::Role;
use crate::geometry::Rect;
use crate::tables::{Cell, Row, own_text};
use crate::tree::Tree;

const MOST_TEXTS: usize = 40;
/// More texts than this make a card no more of a card.
const RICH_CARD: usize = 5;

/// Cards with one wrapper around them, each as a range of the tree.
#[derive(Debug, Clone)]
pub struct CardList(pub Vec<Range<usize>>);

impl CardList {
    pub fn span(&self) -> Range<usize> {
        self.0[0].start..self.0[self.0.len() - 1].end
    }

    /// A higher weight is more likely the list that a page is about.
    pub fn weight(&self, tree: &Tree) -> (bool, usize) {
        let is_aside = tree.self_and_ancestors(self.span().start).any(|at| {
            tree[at].role == Role::Menu
                || matches!(tree[at].subrole.as_str(), "nav" | "aside" | "header" | "footer")
        });
        (!is_aside, self.0.iter().map(|card| texts_in(tree, card.clone()).take(RICH_CARD).count()).sum())
    }

    pub fn rows(&self, tree: &Tree) -> Vec<Row> {
        let row = |card: &Range<usize>| Row {
            bounds: bounds_of(tree, card),
            ..Row::of(tree, &Vec::from_iter(texts_in(tree, card.clone())))
        };
        self.0.iter().map(row).collect()
    }
}

/// Returns the innermost elements that have something to read.
fn texts_in(tree: &Tree, range: Range<usize>) -> impl Iterator<Item = usize> {
    let has_text = |at: usize| own_text(&tree[at]).is_some();
    range.filter(move |&at| has_text(at) && !tree.subtree(at).skip(1).any(has_text))
}

fn bounds_of(tree: &Tree, card: &Range<usize>) -> Rect {
    Rect::around(card.clone().map(|at| tree[at].bounds)).unwrap_or_default()
}

/// Returns every list of cards in a part of the tree.
pub fn card_lists(tree: &Tree, within: Range<usize>) -> Vec<CardList> {
    let (mut lists, mut open) = (Vec::new(), vec![within]);
    while let Some(range) = open.pop() {
        let Some(depth) = range.clone().skip(1).map(|at| tree[at].branch_depth).min() else { continue };
        let starts = Vec::from_iter(
            range
                .clone()
                .filter(|&at| at == range.start || tree[at].branch_depth == depth)
                .chain([range.end]),
        );
        let parts = Vec::from_iter(starts.windows(2).map(|it| it[0]..it[1]));
        lists.extend(alike(tree, &parts));
        let is_a_table = |part: &Range<usize>| {
            tree[part.start].role == Role::Table && tree.subtree(part.start).end >= part.end
        };
        open.extend(parts.into_iter().filter(|it| it.len() > 1 && !is_a_table(it)));
    }
    lists
}

/// Returns the parts that resemble the middling one, if those make a list.
fn alike(tree: &Tree, parts: &[Range<usize>]) -> Option<CardList> {
    let count = |part: &Range<usize>| texts_in(tree, part.clone()).take(MOST_TEXTS + 1).count();
    // The wrapper's own element may stand alone before its cards.
    let is_whole = |part: &&Range<usize>| tree.subtree(part.start).end <= part.end;
    let mut counted = Vec::from_iter(
        parts.iter().filter(is_whole).map(|it| (count(it), it)).filter(|it| (1..=MOST_TEXTS).contains(&it.0)),
    );
    counted.sort_by_key(|it| it.0);
    let &(usual, model) = counted.get(counted.len() / 2)?;
    let is_marked =
        |part: &Range<usize>| tree[part.start].role == Role::Row || tree[part.start].subrole == "article";
    let roles = |part: &Range<usize>| part.clone().fold(0_u32, |set, at| set | 1 << tree[at].role as u32);
    let resembles = |&(texts, part): &(usize, &Range<usize>)| match is_marked(model) {
        true => is_marked(part),
        false => {
            texts * 2 >= usual
                && texts > 1
                && texts <= usual * 2 + 1
                && (roles(part) ^ roles(model)).count_ones() <= 1
        }
    };
    let mut cards = Vec::from_iter(counted.into_iter().filter(resembles).map(|it| it.1.clone()));
    cards.sort_by_key(|it| it.start);
    (cards.len() >= 2).then_some(CardList(cards))
}

/// Returns one text for each column. A card that lacks some has each of its texts under the most similar one of the fullest card.
pub fn in_columns(cards: &[Row]) -> Vec<Vec<String>> {
    let Some(fullest) = cards.iter().rev().max_by_key(|it| it.cells.len()) else { return Vec::new() };
    let difference = |card: &Row, cell: &Cell, column: &Cell| {
        let (own, other) = (
            cell.bounds.moved(-card.bounds.x, -card.bounds.y),
            column.bounds.moved(-fullest.bounds.x, -fullest.bounds.y),
        );
        let has_digits = |it: &Cell| it.text.contains(char::is_numeric);
        let kinds = [
            cell.role != column.role,
            has_digits(cell) != has_digits(column),
            cell.text != column.text,
            (own.height - other.height).abs() > 1.0,
        ];
        (own.x - other.x).abs().min((own.right() - other.right()).abs()).min(40.0)
            + (own.y - other.y).abs().min(40.0)
            + 50.0 * kinds.iter().filter(|it| **it).count() as f64
    };
    let placed = |card: &Row| {
        // For each number of columns skipped so far: the least difference, and the columns that were chosen.
        let mut best = vec![(0.0, Vec::new()); fullest.cells.len() - card.cells.len() + 1];
        for (at, cell) in card.cells.iter().enumerate() {
            for skipped in 0..best.len() {
                best[skipped].0 += difference(card, cell, &fullest.cells[at + skipped]);
                best[skipped].1.push(at + skipped);
                if skipped > 0 && best[skipped - 1].0 <= best[skipped].0 {
                    best[skipped] = best[skipped - 1].clone();
                }
            }
        }
        let mut texts = vec![String::new(); fullest.cells.len()];
        card.texts()
            .zip(best.pop().unwrap_or_default().1)
            .for_each(|(text, column)| texts[column] = text.into());
        texts
    };
    cards.iter().map(placed).collect()
}
