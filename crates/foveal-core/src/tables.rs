//! The rows of a table in a tree, as text.

use crate::element::{Element, ElementId, Role};
use crate::geometry::Rect;
use crate::tree::Tree;

#[derive(Debug, Clone, PartialEq)]
pub struct Cell {
    pub id: ElementId,
    pub role: Role,
    pub bounds: Rect,
    pub text: String,
}

/// A table's row, or a card.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Row {
    pub bounds: Rect,
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn of(tree: &Tree, cells: &[usize]) -> Self {
        let cell = |&at: &usize| Cell {
            id: tree[at].id,
            role: tree[at].role,
            bounds: tree[at].bounds,
            text: text_in(tree, at),
        };
        let bounds = Rect::around(cells.iter().map(|&at| tree[at].bounds)).unwrap_or_default();
        Self { bounds, cells: cells.iter().map(cell).collect() }
    }

    pub fn move_by(&mut self, dx: f64, dy: f64) {
        self.bounds = self.bounds.moved(dx, dy);
        self.cells.iter_mut().for_each(|cell| cell.bounds = cell.bounds.moved(dx, dy));
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|it| it.text.as_str())
    }
}

/// Returns the row of headings, which may be empty, and the other rows from the top down.
pub fn rows_of(tree: &Tree, table: usize) -> (Row, Vec<Row>) {
    let (mut headings, rows) = cells_of(tree, table);
    // Headings that stay in view are often a table of their own, just before the rows.
    let before = (0..table).rfind(|&at| tree[at].role == Role::Table).filter(|_| headings.is_empty());
    if let Some((above, rows)) = before
        .filter(|&at| (tree[at].bounds.x - tree[table].bounds.x).abs() <= 2.0)
        .map(|at| cells_of(tree, at))
    {
        headings = if rows.is_empty() { above } else { headings };
    }
    let mut rows = Vec::from_iter(rows.iter().map(|cells| Row::of(tree, cells)));
    // A grid may keep its rows in any order, and draw one with pinned columns as several.
    if rows.iter().all(|it| it.bounds.height > 1.0) {
        rows.sort_by(|a, b| a.bounds.y.total_cmp(&b.bounds.y));
        rows.dedup_by(|next, row| {
            let is_beside = (next.bounds.y - row.bounds.y).abs() < 1.0
                && next.cells.iter().all(|it| row.cells.iter().all(|own| own.bounds.x != it.bounds.x));
            if is_beside {
                row.bounds = row.bounds.union(&next.bounds);
                row.cells.append(&mut next.cells);
            }
            is_beside
        });
    }
    let mut heading_row = Row::of(tree, &headings);
    // A box that ticks all rows heads its column by its name.
    for (cell, &at) in heading_row.cells.iter_mut().zip(&headings).filter(|(it, _)| it.role.is_checkable()) {
        cell.text = tree[at].name().to_owned();
    }
    (heading_row, rows)
}

fn cells_of(tree: &Tree, table: usize) -> (Vec<usize>, Vec<Vec<usize>>) {
    let is_own =
        |at: usize| tree.self_and_ancestors(at).find(|&it| tree[it].role == Role::Table) == Some(table);
    let is_in_a_row = |at: usize| {
        tree.self_and_ancestors(at).skip(1).take_while(|&it| it != table).any(|it| tree[it].role == Role::Row)
    };
    let mut rows: Vec<Vec<usize>> = tree
        .subtree(table)
        .filter(|&at| {
            tree[at].role == Role::Row && is_own(at) && !(tree[at].subrole == "item" && is_in_a_row(at))
        })
        .map(|row| Some(Vec::from_iter(tree.children(row))).filter(|it| !it.is_empty()).unwrap_or(vec![row]))
        .collect();
    // A native table has its headings before its rows, and one with a single column has no rows around its cells.
    let loose = tree.children(table).filter(|&at| tree[at].role == Role::Cell);
    let (mut headings, single): (Vec<usize>, Vec<usize>) =
        loose.partition(|&at| tree[at].subrole == "header");
    rows.extend(single.into_iter().map(|cell| vec![cell]));
    let is_a_heading = |row: &Vec<usize>| {
        let count = row.iter().filter(|&&at| tree[at].subrole == "header").count();
        count * 2 > row.len() || tree[row[0]].parent.is_some_and(|at| tree[at].subrole == "headings")
    };
    let top =
        rows.first().filter(|it| headings.is_empty() && is_a_heading(it)).map(|row| tree[row[0]].bounds.y);
    headings
        .extend(rows.extract_if(.., |row| is_a_heading(row) && Some(tree[row[0]].bounds.y) == top).flatten());
    (headings, rows)
}

/// Returns the headings, and the rows with one text for each column.
pub fn in_columns(headings: &Row, rows: &[Row]) -> (Vec<String>, Vec<Vec<String>>) {
    let columns = columns_of(rows.iter().chain([headings]));
    let most = rows.iter().map(|it| it.cells.len()).max().unwrap_or(0);
    // Cells that are only as wide as their text do not stand in columns.
    let is_ragged = columns.len() < most && rows.iter().all(|it| it.cells.len() == most);
    let texts = |row: &Row| {
        if is_ragged && row.cells.len() == most {
            return row.texts().map(String::from).collect();
        }
        let mut texts = vec![String::new(); columns.len()];
        for cell in &row.cells {
            let column = columns.iter().rposition(|it| it.x <= cell.bounds.x + 1.0).unwrap_or(0);
            texts[column] = [texts[column].as_str(), &cell.text].join(" ").trim().to_owned();
        }
        texts
    };
    (if headings.cells.is_empty() { Vec::new() } else { texts(headings) }, rows.iter().map(texts).collect())
}

/// Joins the cells that stand one under another. A tree leaves empty cells out, so their order does not tell.
fn columns_of<'r>(rows: impl Iterator<Item = &'r Row> + Clone) -> Vec<Rect> {
    let most = rows.clone().map(|it| it.cells.len()).max().unwrap_or(0);
    // A row with few cells may have one that spans several columns.
    let cells = rows.filter(|row| row.cells.len() * 3 > most * 2).flat_map(|it| &it.cells);
    join_overlapping(cells.map(|it| it.bounds).collect())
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

/// Returns what a person reads in an element itself: its words, a field's value, or whether its box is ticked.
pub(crate) fn own_text(element: &Element) -> Option<String> {
    match element.state.selected {
        Some(is_ticked) if element.role.is_checkable() && element.text.is_empty() => {
            Some(is_ticked.to_string())
        }
        _ if element.state.secret => None,
        _ if element.takes_value() => element.value.clone(),
        _ => Some(element.text.clone()).filter(|text| !text.is_empty()),
    }
}

fn text_in(tree: &Tree, index: usize) -> String {
    own_text(&tree[index]).unwrap_or_else(|| {
        let parts =
            Vec::from_iter(tree.children(index).map(|at| text_in(tree, at)).filter(|it| !it.is_empty()));
        if parts.is_empty() { tree[index].name().to_owned() } else { parts.join(" ") }
    })
}
