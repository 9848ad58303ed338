//! Lays blocks out as lines: one for each row or card, and one for things that stand side by side.

use super::blocks::{Block, Item};
use crate::element::{Element, Role};
use crate::geometry::Rect;
use crate::tables::join_overlapping;
use crate::tree::Tree;

/// A larger block is a part of the page's layout, even if it calls itself a row.
const MOST_ITEMS_IN_A_ROW: usize = 60;
const TALLEST_ROW: f64 = 400.0;
/// The limit for a block that is a row only because its siblings look like it.
const MOST_ITEMS_IN_A_CARD: usize = 24;
/// A block with rows inside is a list of its own, unless it is this low.
const TALLEST_ROW_WITH_ROWS: f64 = 100.0;
const MOST_JOINED_ITEMS: usize = 12;
/// Controls with longer names are the entries of a list, and get a line each.
const LONGEST_JOINED_NAME: usize = 32;
const LONGEST_JOINED_TEXT: usize = 80;
const DEEPEST_INDENT: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    /// A row or a card. It is shown whole or not at all.
    Row,
    /// Controls that the last page had too. Only their words are given.
    Repeated,
    /// Introduces the lines inside the element with this index.
    Container(usize),
    /// Introduces a table with this index and this many rows. Its items are the column headings.
    Table(usize, usize),
}

#[derive(Debug, Clone)]
pub struct Line {
    pub kind: Kind,
    pub items: Vec<Item>,
    pub indent: usize,
    /// The position of the line that introduces this one.
    pub parent: Option<usize>,
    /// The strip that its items share, as in a block.
    pub strip: (f64, f64),
}

impl Line {
    /// The tree's indices of all that it shows.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        let container = match self.kind {
            Kind::Container(index) | Kind::Table(index, _) => Some(index),
            Kind::Plain | Kind::Row | Kind::Repeated => None,
        };
        container.into_iter().chain(self.items.iter().flat_map(Item::indices))
    }
}

/// Returns an application's window, if it has just one apart from its dialogs. The tree's root stands for the application.
pub fn sole_window(tree: &Tree) -> Option<&Element> {
    let mut windows = tree
        .elements()
        .iter()
        .filter(|it| it.role == Role::Window && it.parent.is_some() && !it.layer.floating);
    windows.next().filter(|_| windows.next().is_none())
}

#[derive(Clone, Copy, Default)]
struct Place {
    indent: usize,
    parent: Option<usize>,
}

/// Returns the lines of the blocks. `named` is an element that already has a heading, and so needs no line.
pub fn lines_of(tree: &Tree, blocks: &[&Block], named: Option<usize>) -> Vec<Line> {
    let mut layout = Layout { tree, named, lines: Vec::new(), may_join: false };
    blocks.iter().for_each(|block| layout.add(block, Place::default()));
    layout.lines
}

struct Layout<'a> {
    tree: &'a Tree,
    named: Option<usize>,
    lines: Vec<Line>,
    /// Whether more may be put on the last line.
    may_join: bool,
}

impl Layout<'_> {
    fn add(&mut self, block: &Block, place: Place) {
        let element = block.element.map(|index| &self.tree[index]);
        if element.is_some_and(|it| it.role == Role::Table)
            && block.item.is_none()
            && self.add_table(block, place)
        {
            return;
        }
        let container =
            block.element.filter(|&index| block.item.is_none() && self.needs_a_line(index, block));
        let is_row = block.item_count > 1 && self.is_row(block) && !self.is_a_branch(block);
        let is_level = block.is_level() && block.item_count <= MOST_ITEMS_IN_A_CARD && !self.has_rows(block);
        if container.is_none() && (block.children.is_empty() || is_row || is_level) {
            let mut items = Vec::new();
            block.items(&mut items);
            let line = self.line(if is_row { Kind::Row } else { Kind::Plain }, items, place);
            return self.join_or_push(Line { strip: block.strip, ..line });
        }
        let mut inner = place;
        let only_scrolls = element.is_some_and(|it| it.scroll.is_some() && it.name().is_empty());
        let mut children = &block.children[..];
        if block.item.is_some() || container.is_some() {
            let mut items = Vec::from_iter(block.item.clone());
            // A clickable container has no name of its own, so its first text stands beside its id.
            if let (Some(Item::Clickable(_)), [first, rest @ ..]) = (&block.item, children)
                && first.is_level()
                && first.control_count == 0
            {
                first.items(&mut items);
                children = rest;
            }
            let line = self.line(container.map_or(Kind::Plain, Kind::Container), items, place);
            inner = Place {
                indent: (place.indent + usize::from(!only_scrolls)).min(DEEPEST_INDENT),
                parent: Some(self.lines.len()),
            };
            self.lines.push(line);
        }
        let is_a_set = element.is_some_and(|it| it.role != Role::Row && it.role != Role::Group);
        self.may_join &= !is_a_set && inner.parent == place.parent;
        let columns = self.shared_columns(children);
        for child in children {
            match columns.as_ref().filter(|_| child.is_row) {
                Some(columns) => self.join_or_push(self.line(Kind::Row, cells_of(child, columns), inner)),
                None => self.add(child, inner),
            }
        }
        self.may_join &= !is_a_set;
    }

    fn line(&self, kind: Kind, items: Vec<Item>, place: Place) -> Line {
        Line { kind, items, indent: place.indent, parent: place.parent, strip: (0.0, 0.0) }
    }

    /// Whether it is an entry of a tree that has entries of its own.
    fn is_a_branch(&self, block: &Block) -> bool {
        let is_an_entry = |at: usize| self.tree[at].subrole == "treeitem";
        block
            .element
            .is_some_and(|index| is_an_entry(index) && self.tree.subtree(index).skip(1).any(is_an_entry))
    }

    /// Returns the columns of rows that have no table around them, if they are aligned and some lack a cell.
    fn shared_columns(&self, siblings: &[Block]) -> Option<Vec<Rect>> {
        let rows = Vec::from_iter(siblings.iter().filter(|it| it.is_row));
        let counts = || rows.iter().map(|it| it.children.len());
        let is_a_grid = rows.len() > 1
            && rows.iter().all(|it| it.is_level() && self.is_row(it))
            && counts().min() != counts().max();
        let columns = is_a_grid.then(|| columns_of(&rows))?;
        (columns.len() > 2 && Some(columns.len()) == counts().max()).then_some(columns)
    }

    /// Whether it holds a table, or cards side by side.
    fn has_rows(&self, block: &Block) -> bool {
        block.holds_rows || block.children.iter().filter(|it| it.is_row && it.item_count > 2).count() > 2
    }

    fn is_row(&self, block: &Block) -> bool {
        let has_the_role = block.element.is_some_and(|index| self.tree[index].role == Role::Row);
        let most_items = if has_the_role { MOST_ITEMS_IN_A_ROW } else { MOST_ITEMS_IN_A_CARD };
        let holds_a_list = block.holds_rows || self.holds_a_list(block);
        let tallest = if holds_a_list { TALLEST_ROW_WITH_ROWS } else { TALLEST_ROW };
        block.is_row && block.item_count <= most_items && block.bounds.height <= tallest
    }

    /// Whether a list, or fields one under another, are somewhere inside.
    fn holds_a_list(&self, block: &Block) -> bool {
        let is_a_list = |it: &Block| {
            it.element.is_some_and(|index| matches!(self.tree[index].role, Role::List | Role::Menu))
        };
        let fields = block.children.iter().filter(|it| self.tree[it.first].takes_value()).count();
        (fields > 1 && !block.is_level())
            || block.children.iter().any(|it| (is_a_list(it) && !it.is_level()) || self.holds_a_list(it))
    }

    /// Whether a container tells a reader something: a name that its content lacks, or an id to scroll or choose by.
    fn needs_a_line(&self, index: usize, block: &Block) -> bool {
        let (tree, element) = (self.tree, &self.tree[index]);
        let name = element.name();
        let has_own_name =
            !name.is_empty() && !tree[block.first].name().starts_with(name) && block.item_count > 3;
        let scrolls = element.scroll.is_some_and(|it| it.range.y > 0.0) && element.parent.is_some();
        let is_telling = match element.role {
            Role::Window => element.parent.is_some() && sole_window(tree).is_none(),
            Role::Web => element.parent.is_some(),
            Role::List => element.subrole == "listbox",
            Role::Group => {
                has_own_name && matches!(element.subrole.as_str(), "" | "radiogroup") && !block.is_level()
            }
            _ => false,
        };
        (is_telling || scrolls) && Some(index) != self.named
    }

    /// Puts a line after the last one if the two are level, or if both are short controls of one kind.
    fn join_or_push(&mut self, line: Line) {
        let tree = self.tree;
        let elements =
            |line: &Line| Vec::from_iter(line.items.iter().filter_map(Item::index).map(|at| &tree[at]));
        let may_join = std::mem::replace(&mut self.may_join, line.kind == Kind::Plain) && self.may_join;
        if let Some(last) = self.lines.last_mut().filter(|it| may_join && it.parent == line.parent) {
            let both = [elements(last), elements(&line)].concat();
            let strip = (last.strip.0.max(line.strip.0), last.strip.1.min(line.strip.1));
            let is_level = strip.0 < strip.1 && both.iter().all(|it| it.name().len() <= LONGEST_JOINED_TEXT);
            let is_like_the_first = |it: &&Element| {
                matches!(it.role, Role::Lnk | Role::Btn | Role::Tab | Role::Menuitem | Role::Option)
                    && (it.role, it.visible.is_some()) == (both[0].role, both[0].visible.is_some())
                    && it.name().len() <= LONGEST_JOINED_NAME
                    // The entries of a tree differ in their indentation, which a line of their own keeps.
                    && it.subrole != "treeitem"
            };
            let has_two_headings = both.iter().filter(|it| it.subrole == "heading").count() > 1;
            if both.len() <= MOST_JOINED_ITEMS
                && !has_two_headings
                && (is_level || both.iter().all(is_like_the_first))
            {
                last.items.extend(line.items);
                last.strip = strip;
                return;
            }
        }
        self.lines.push(line);
    }

    /// Adds a table whose rows all fit on a line. Any other is only the page's layout.
    fn add_table(&mut self, table: &Block, place: Place) -> bool {
        let mut rows = Vec::new();
        self.collect_rows(table, &mut rows);
        let is_data = |it: &&Block| {
            it.item_count <= MOST_ITEMS_IN_A_ROW
                && (!it.holds_rows || it.bounds.height <= TALLEST_ROW_WITH_ROWS)
        };
        let Some(index) =
            table.element.filter(|_| rows.iter().all(is_data) && rows.iter().any(|it| it.is_row))
        else {
            return false;
        };
        // A native table has its headings as loose elements before the first row.
        let loose = rows.iter().take_while(|it| !it.is_row && it.children.is_empty()).count();
        let loose =
            Vec::from_iter(rows.drain(..if loose > 1 { loose } else { 0 }).filter_map(|it| it.item.clone()));
        let columns = columns_of(&rows);
        let mut lines = Vec::from_iter(rows.iter().map(|row| cells_of(row, &columns)));
        let is_heading = |at: usize| self.tree[at].subrole == "header";
        let has_headings = lines[0].iter().filter_map(Item::index).filter(|&at| is_heading(at)).count() > 1
            || (lines.len() > 1 && rows[0].element.is_some_and(|at| self.tree[at].subrole == "headings"))
            || (lines.len() > 1 && lines[0].iter().filter_map(Item::index).all(is_heading));
        let headings = match has_headings && loose.is_empty() {
            true => lines.remove(0),
            false => loose.into_iter().flat_map(|it| [Item::Column, it]).skip(1).collect(),
        };
        let inner = Place { parent: Some(self.lines.len()), ..place };
        self.lines.push(self.line(Kind::Table(index, lines.len()), headings, place));
        let lines = Vec::from_iter(lines.into_iter().map(|items| self.line(Kind::Row, items, inner)));
        self.lines.extend(lines);
        self.may_join = false;
        true
    }

    fn collect_rows<'b>(&self, block: &'b Block, rows: &mut Vec<&'b Block>) {
        for child in &block.children {
            let is_a_row = child.element.is_some_and(|index| self.tree[index].role == Role::Row);
            let holds_some = |it: &Block| it.is_row || it.holds_rows;
            match is_a_row || child.item.is_some() || !child.children.iter().any(holds_some) {
                true => rows.push(child),
                false => self.collect_rows(child, rows),
            }
        }
    }
}

/// Returns the box of each column, by joining the cells that stand one under another. A tree leaves empty cells out, so
/// a cell's place in its row does not tell its column.
fn columns_of(rows: &[&Block]) -> Vec<Rect> {
    let most = rows.iter().map(|row| row.children.len()).max().unwrap_or(0);
    // A row with few cells may have one that spans several columns.
    let cells = rows.iter().filter(|row| row.children.len() * 3 > most * 2).flat_map(|row| &row.children);
    join_overlapping(cells.map(|it| it.bounds).collect())
}

/// Returns a row's items, with a mark between each column and the next.
fn cells_of(row: &Block, columns: &[Rect]) -> Vec<Item> {
    let (mut items, mut column) = (Vec::from_iter(row.item.clone()), 0);
    for (at, cell) in row.children.iter().enumerate() {
        let first = column + usize::from(at > 0);
        let last = columns.len().saturating_sub(row.children.len() - at);
        let gap = |it: &usize| {
            (columns[*it].x - cell.bounds.right()).max(cell.bounds.x - columns[*it].right()).max(-1.0)
        };
        let nearest = (first..=last)
            .filter(|&it| it < columns.len())
            .min_by(|a, b| gap(a).total_cmp(&gap(b)))
            .unwrap_or(first);
        items.extend((column..nearest).map(|_| Item::Column));
        column = nearest;
        cell.items(&mut items);
    }
    items
}
