//! Finds the marks near a place without looking at them all.

use super::metrics::Metrics;
use crate::area::Area;

/// Bounds the work where marks are piled on one another.
const CELL_CAPACITY: usize = 12;

pub(super) struct Grid<T> {
    canvas: Area,
    side: i32,
    columns: i32,
    cells: Vec<Vec<T>>,
}

impl<T: Copy> Grid<T> {
    pub fn new(canvas: Area, metrics: Metrics) -> Self {
        let side = metrics.px(48);
        let (columns, rows) = (canvas.width() / side + 1, canvas.height() / side + 1);
        Self { canvas, side, columns, cells: vec![Vec::new(); (columns * rows) as usize] }
    }

    /// Adds an item to each cell under the area, except those that are full.
    pub fn insert(&mut self, area: Area, item: T) {
        for (index, _) in self.cells_under(area) {
            if self.cells[index].len() < CELL_CAPACITY {
                self.cells[index].push(item);
            }
        }
    }

    /// Returns each nearby item with its cell. An item that spans cells comes once for each.
    pub fn near(&self, area: Area) -> impl Iterator<Item = (T, Area)> {
        self.cells_under(area)
            .flat_map(|(index, cell)| self.cells[index].iter().map(move |&item| (item, cell)))
    }

    fn cells_under(&self, area: Area) -> impl Iterator<Item = (usize, Area)> + use<T> {
        let (area, side, columns) = (area.within(self.canvas), self.side, self.columns);
        (area.top / side..(area.bottom + side - 1) / side).flat_map(move |row| {
            (area.left / side..(area.right + side - 1) / side).map(move |column| {
                ((row * columns + column) as usize, Area::new(column * side, row * side, side, side))
            })
        })
    }
}
