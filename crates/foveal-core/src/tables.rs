//! The rows of a table in a tree, as text.

use crate::element::{Element, Role};
use crate::geometry::Rect;
use crate::tree::Tree;

/// Returns the table's headings, and its rows with one text for each column.
pub fn rows_of(tree: &Tree, table: usize) -> (Vec<String>, Vec<Vec<String>>) {
    let is_own =
        |at: usize| tree.self_and_ancestors(at).find(|&it| tree[it].role == Role::Table) == Some(table);
    let mut rows: Vec<Vec<usize>> = tree
        .subtree(table)
        .filter(|&at| tree[at].role == Role::Row && is_own(at))
        .map(|row| Some(Vec::from_iter(tree.children(row))).filter(|it| !it.is_empty()).unwrap_or(vec![row]))
        .collect();
    // A native table has its headings before its rows, and one with a single column has no rows around its cells.
    let loose = tree.children(table).filter(|&at| tree[at].role == Role::Cell);
    let (mut headings, single): (Vec<usize>, Vec<usize>) =
        loose.partition(|&at| tree[at].subrole == "header");
    rows.extend(single.into_iter().map(|cell| vec![cell]));
    let is_a_heading = |row: &Vec<usize>| {
        let count = row.iter().filter(|&&at| tree[at].subrole == "header").count();
        count * 2 > row.len()
    };
    if headings.is_empty() && rows.first().is_some_and(is_a_heading) {
        headings = rows.remove(0);
    }
    let columns = columns_of(tree, rows.iter().chain([&headings]));
    let texts = |cells: &Vec<usize>| {
        let mut texts = vec![String::new(); columns.len()];
        for &cell in cells {
            let column = columns.iter().rposition(|it| it.x <= tree[cell].bounds.x + 1.0).unwrap_or(0);
            texts[column] = [texts[column].as_str(), &text_in(tree, cell)].join(" ").trim().to_owned();
        }
        texts
    };
    (if headings.is_empty() { Vec::new() } else { texts(&headings) }, rows.iter().map(texts).collect())
}

/// Joins the cells that stand one under another. A tree leaves empty cells out, so their order does not tell.
fn columns_of<'r>(tree: &Tree, rows: impl Iterator<Item = &'r Vec<usize>> + Clone) -> Vec<Rect> {
    let most = rows.clone().map(Vec::len).max().unwrap_or(0);
    // A row with few cells may have one that spans several columns.
    let cells = rows.filter(|row| row.len() * 3 > most * 2).flatten();
    join_overlapping(cells.map(|&at| tree[at].bounds).collect())
}

/// Returns the boxes from left to right, with those that overlap horizontally joined.
pub(crate) fn join_overlapping(mut boxes: Vec<Rect>) -> Vec<Rect> {
    boxes.sort_by(|a, b| a.x.total_cmp(&b.x));
    let mut columns: Vec<Rect> = Vec::new();
    for bounds in boxes {
        match columns.last_mut() {
            Some(column) if bounds.x < column.right() - 2.0 => *column = column.union(&bounds),
            _ => columns.push(bounds),
        }
    }
    columns
}

/// Returns what a person reads in a cell: its words, a field's value, or whether its box is ticked.
fn text_in(tree: &Tree, index: usize) -> String {
    let own = |it: &Element| match it.state.selected {
        Some(is_ticked) if it.role.is_checkable() && it.text.is_empty() => Some(is_ticked.to_string()),
        _ if it.takes_value() => it.value.clone(),
        _ => Some(it.text.clone()).filter(|text| !text.is_empty()),
    };
    own(&tree[index]).unwrap_or_else(|| {
        let parts =
            Vec::from_iter(tree.children(index).map(|at| text_in(tree, at)).filter(|it| !it.is_empty()));
        if parts.is_empty() { tree[index].name().to_owned() } else { parts.join(" ") }
    })
}
