//! How a box's children lie in it: their order, what is cut off, and how far it has scrolled.

use foveal_core::element::{Role, ScrollState};
use foveal_core::geometry::{Point, Rect};

use super::Translator;
use super::describe::Ancestry;
use super::placement::Placement;
use crate::linux::atspi::scrolling::scroll_bars;
use crate::linux::atspi::vocabulary::{Kind, Toolkit};
use crate::linux::atspi::walk::Node;
use crate::outline;

pub const ROW_STRIDE: usize = 1 << 16;
const TWIPS_IN_A_PIXEL: f64 = 15.0;

/// Encodes a table child's row (from 1; headers are row 0) and its column among those read as one number.
pub fn place_in_table(nodes: &[Node], table: &Node, child: usize) -> usize {
    let headers = table.children.iter().take_while(|&&at| nodes[at].facts.kind == Kind::Header).count();
    let position = table.children.iter().position(|&at| at == child).unwrap_or_default();
    match (position.checked_sub(headers), &table.rows) {
        (Some(cell), Some(rows)) => {
            let across = (table.children.len() - headers).div_ceil(rows.count.max(1));
            (rows.first + cell / across + 1) * ROW_STRIDE + cell % across
        }
        _ => position,
    }
}

/// Until its first click, LibreOffice measures its own content as if there were no menu bar above it, but not the
/// GTK widgets in that. Where one kind holds the other, the child fills its parent, and so shows the error.
pub fn corrected(parent: &Node, child: &Node, placement: Placement) -> Placement {
    let is_in_a_plain_box =
        parent.facts.kind == Kind::Panel && parent.facts.child_count == 1 && child.facts.kind == Kind::Panel;
    match parent
        .extents
        .zip(child.extents)
        .filter(|_| child.facts.kind == Kind::RootPane || is_in_a_plain_box)
    {
        Some((outer, inner)) if (outer.width, outer.height) == (inner.width, inner.height) => {
            placement.shifted(outer.x - inner.x, outer.y - inner.y)
        }
        _ => placement,
    }
}

/// A tick box in a table stands for the next cell that has text.
pub fn name_check_cells(nodes: &mut [outline::Node], next_text: &mut String) {
    for outline::Node { element, children, .. } in nodes.iter_mut().rev() {
        name_check_cells(children, next_text);
        if element.role == Role::Chk && element.name().is_empty() {
            (element.label, element.state.label_is_guessed) = (next_text.clone(), true);
        } else if !element.text.is_empty() {
            next_text.clone_from(&element.text);
        }
    }
}

impl Translator<'_> {
    /// A GTK 3 grid lists its children backwards, and a field's label is guessed by what comes before it.
    pub(super) fn in_reading_order(&self, node: &Node, ancestry: Ancestry) -> Vec<usize> {
        let is_a_box = matches!(node.facts.kind, Kind::Panel | Kind::Filler) && !ancestry.in_web;
        let placed: Option<Vec<(usize, Rect)>> =
            node.children.iter().map(|&at| Some((at, self.nodes[at].extents?))).collect();
        let holds_windows = node.children.iter().any(|&at| self.nodes[at].facts.kind == Kind::Frame);
        let Some(mut placed) = placed.filter(|_| is_a_box && !holds_windows) else {
            // A window may have its menu bar as its last child.
            let mut children = node.children.clone();
            children.sort_by_key(|&at| self.nodes[at].facts.kind != Kind::MenuBar);
            return children;
        };
        placed.sort_by(|a, b| a.1.y.total_cmp(&b.1.y));
        let (mut line, mut line_bottom) = (0, f64::NEG_INFINITY);
        let mut lined = Vec::with_capacity(placed.len());
        for (child, extents) in placed {
            let starts_a_line = extents.y >= line_bottom;
            line += usize::from(starts_a_line);
            line_bottom = if starts_a_line { extents.bottom() } else { line_bottom.min(extents.bottom()) };
            lined.push((line, extents.x as i64, child));
        }
        lined.sort_by_key(|&(line, x, _)| (line, x));
        lined.into_iter().map(|(.., child)| child).collect()
    }

    /// Returns the part of a table that shows rows, in the toolkit's units. They scroll on under its headers.
    pub(super) fn rows_area(&self, table: &Node) -> Option<Rect> {
        let view = table.rows.as_ref()?.view?;
        let headers =
            table.children.iter().map(|&at| &self.nodes[at]).filter(|it| it.facts.kind == Kind::Header);
        let top = Rect::around(headers.filter_map(|it| it.extents))
            .map_or(view.y, |band| band.bottom().max(view.y));
        Some(Rect { y: top, height: view.bottom() - top, ..view })
    }

    /// Returns how far a box's content moves for 1 on its scroll bar, which may count lines, cells or twips.
    fn scroll_unit(&self, pane: &Node, is_vertical: bool) -> f64 {
        let unit_of = |content: &Node| match content.facts.kind {
            Kind::Terminal => content.line_height,
            Kind::Document => Some(1.0 / TWIPS_IN_A_PIXEL),
            Kind::Spreadsheet => {
                let size = content.children.iter().find_map(|&at| self.nodes[at].sheet.as_ref())?.cell_size();
                Some(if is_vertical { size.y } else { size.x })
            }
            _ => None,
        };
        pane.children.iter().find_map(|&at| unit_of(&self.nodes[at])).unwrap_or(1.0)
    }

    pub(super) fn scroll_state(&self, index: usize, placement: Placement) -> Option<ScrollState> {
        let (node, mut state) = (&self.nodes[index], ScrollState::default());
        for bar in scroll_bars(self.nodes, index) {
            let Some(number) = self.nodes[bar.range].number else { continue };
            let scale = self.scroll_unit(node, bar.is_vertical) * placement.scale;
            let [offset, range] = [number.current, number.max].map(|it| (it - number.min) * scale);
            let along = |point: &mut Point, to: f64| {
                *(if bar.is_vertical { &mut point.y } else { &mut point.x }) = to
            };
            along(&mut state.offset, offset);
            along(&mut state.range, range);
        }
        // Qt's tables keep their scroll bars to themselves, so a row that has a place must tell.
        let placed = node
            .children
            .iter()
            .rev()
            .find_map(|&at| Some((at, self.nodes[at].extents.filter(|it| !it.is_empty())?)));
        if let (Some(rows), Some((cell, row)), Some(table), Toolkit::Qt) =
            (&node.rows, placed, node.extents, self.toolkit)
        {
            let through = (place_in_table(self.nodes, node, cell) / ROW_STRIDE) as f64;
            let above =
                ((through * row.height - (row.bottom() - table.y)) / row.height).ceil().max(0.0) * row.height;
            let below = (rows.total as f64 - through) * row.height + row.bottom() - table.bottom();
            state.offset.y = above * placement.scale;
            state.range.y = (above + below.max(0.0)) * placement.scale;
        }
        (state.range.x > 0.0 || state.range.y > 0.0).then_some(state)
    }
}
