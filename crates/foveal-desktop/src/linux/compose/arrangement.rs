//! How a box's children lie in it: their order, what is cut off, and how far it has scrolled.

use foveal_core::element::{Role, ScrollState};
use foveal_core::geometry::{Point, Rect};

use super::placement::Placement;
use super::{Composer, Context};
use crate::accessibility::Hosted;
use crate::linux::atspi::scrolling::scroll_bars;
use crate::linux::atspi::vocabulary::{Kind, Toolkit};
use crate::linux::atspi::walk::Node;

const ROW_STRIDE: usize = 1 << 16;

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

impl Composer<'_> {
    /// Until its first click, LibreOffice measures its content as if there were no menu bar above it.
    pub(super) fn corrected(&self, parent: &Node, child: usize, placement: Placement) -> Placement {
        let child = &self.nodes[child];
        match parent.extents.zip(child.extents).filter(|_| child.facts.kind == Kind::RootPane) {
            Some((outer, inner)) if (outer.width, outer.height) == (inner.width, inner.height) => {
                placement.shifted(outer.x - inner.x, outer.y - inner.y)
            }
            _ => placement,
        }
    }

    /// A GTK 3 grid lists its children backwards, and a field's label is guessed by what comes before it.
    pub(super) fn in_reading_order(&self, node: &Node, context: Context) -> Vec<usize> {
        let is_a_box = matches!(node.facts.kind, Kind::Panel | Kind::Filler) && !context.ancestry.in_web;
        let placed: Option<Vec<(usize, Rect)>> =
            node.children.iter().map(|&at| Some((at, self.nodes[at].extents?))).collect();
        let holds_windows = node.children.iter().any(|&at| self.nodes[at].facts.kind == Kind::Frame);
        let Some(mut placed) = placed.filter(|_| is_a_box && !holds_windows) else {
            return node.children.clone();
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

    /// Rows scroll on under a table's headers.
    pub(super) fn below_headers(&self, table: &Node, context: Context) -> Option<Rect> {
        let clip = context.clip?;
        let headers =
            table.children.iter().map(|&at| &self.nodes[at]).filter(|it| it.facts.kind == Kind::Header);
        let Some(band) = Rect::around(headers.filter_map(|it| it.extents)).filter(|_| table.rows.is_some())
        else {
            return Some(clip);
        };
        clip.intersection(&Rect { y: context.placement.apply(band).bottom(), ..clip })
    }

    /// A tick box in a table stands for the next cell that has text.
    pub(super) fn name_ticks(&mut self, first: usize) {
        let mut next_text = String::new();
        for Hosted { element, .. } in self.elements()[first..].iter_mut().rev() {
            if element.role == Role::Chk && element.name().is_empty() {
                (element.label, element.state.label_is_guessed) = (next_text.clone(), true);
            } else if !element.text.is_empty() {
                next_text.clone_from(&element.text);
            }
        }
    }

    /// Returns placeholder bounds for a node out of view: a line above the view, or below once something was in it.
    pub(super) fn just_outside(&self, context: Context) -> Rect {
        let view = context.clip.unwrap_or_default();
        let is_below = self.last_in_view.is_some_and(|it| view.encloses(&it));
        Rect::new(view.x, if is_below { view.bottom() } else { view.y - 1.0 }, view.width.max(1.0), 1.0)
    }

    pub(super) fn scroll_state(&self, index: usize, placement: Placement) -> Option<ScrollState> {
        let (node, mut state) = (&self.nodes[index], ScrollState::default());
        for bar in scroll_bars(self.nodes, index) {
            let Some(number) = self.nodes[bar.range].number else { continue };
            let [offset, range] = [number.now, number.most].map(|it| (it - number.least) * placement.scale());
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
            state.offset.y = above * placement.scale();
            state.range.y = (above + below.max(0.0)) * placement.scale();
        }
        (state.range.x > 0.0 || state.range.y > 0.0).then_some(state)
    }
}
