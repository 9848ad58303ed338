//! A spreadsheet's cells as elements.

use foveal_core::element::{Element, Entry, Role};
use foveal_core::sheet::{CellAddress, CellRange};

use super::{Context, Translator, row_of};
use crate::linux::atspi::sheet::{Sheet, panes_of};
use crate::linux::atspi::vocabulary::State;
use crate::linux::atspi::walk::Node;
use crate::outline;

/// Whether it is the field that shows the active cell's address or the selected range. It has no name of its own.
pub fn is_the_name_box(nodes: &[Node], field: &Node) -> bool {
    let shows_cells = field.text.as_ref().is_some_and(|it| it.parse::<CellRange>().is_ok());
    shows_cells && field.label.is_empty() && nodes.iter().any(|it| it.sheet.is_some())
}

impl Translator<'_> {
    /// Returns a row for each that has cells. A cell that is empty or out of view is there to be named, and is not listed.
    pub(super) fn sheet_rows(&mut self, table: usize, context: Context) -> Vec<outline::Node> {
        let (nodes, sheet) = (self.nodes, Sheet::whole(self.nodes, table));
        let name_boxes = nodes.iter().filter(|it| it.is_drawn_combo).map(|it| &nodes[it.children[0]]);
        let by_name_box = name_boxes
            .filter(|it| is_the_name_box(nodes, it))
            .find_map(|it| CellAddress::parse(it.text.as_ref()?));
        let is_focused = panes_of(nodes, table).into_iter().any(|at| nodes[at].states.has(State::Focused));
        let active = sheet.active.or(by_name_box).filter(|_| is_focused);
        let mut cells = sheet.cells.clone();
        cells.extend(active.filter(|it| !sheet.cells.contains_key(it)).map(|it| (it, Default::default())));
        let cells = Vec::from_iter(cells);
        let mut rows = Vec::new();
        for row in cells.chunk_by(|a, b| a.0.row == b.0.row) {
            let mut cell_nodes = Vec::new();
            for (address, cell) in row {
                let mut element = Element {
                    role: Role::Cell,
                    entry: Entry::Cell,
                    label: address.to_string(),
                    value: Some(cell.text.clone()),
                    formula: cell.formula.clone(),
                    bounds: context.placement.apply(sheet.extents_of(*address)),
                    ..Element::default()
                };
                (element.state.pressable, element.state.focused) = (true, active == Some(*address));
                element.state.incidental = cell.text.is_empty() || !sheet.shows(*address);
                let node = self.outline_node(table, &address.to_string(), element, context);
                self.result.cells.insert(node.key.clone(), *address);
                cell_nodes.push(node);
            }
            let key =
                self.outline_node(table, &format!("row {}", row[0].0.row), Element::default(), context).key;
            rows.push(outline::Node { key, ..row_of(cell_nodes) });
        }
        rows
    }
}
