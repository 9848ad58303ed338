//! A spreadsheet's cells. There are billions, and each one that is asked for is made anew, so they go by their address.

use std::collections::BTreeMap;

use foveal_core::geometry::{Point, Rect};
use foveal_core::sheet::CellAddress;
use futures_util::{StreamExt, stream};

use super::link::{Link, Object};
use super::vocabulary::{State, TABLE, TEXT};
use super::walk::Node;

const MOST_TRACKS: usize = 512;
const CELLS_AT_ONCE: usize = 128;
/// A cell's painted border reaches this far into its neighbours.
const BORDER: f64 = 3.0;

/// A row or a column in view.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Track {
    index: u32,
    start: f64,
    length: f64,
}

#[derive(Debug, Clone, Default)]
pub struct Cell {
    pub text: String,
    pub formula: String,
}

/// A cell that a command has named, with its whole formula if that has just been looked up.
pub type NamedCell = (CellAddress, Option<String>);

/// All places are in the toolkit's units.
#[derive(Debug, Clone, Default)]
pub struct Sheet {
    /// The first and the last cell in view, which tell whether it has scrolled.
    corners: [(CellAddress, Rect); 2],
    rows: Vec<Track>,
    columns: Vec<Track>,
    /// Those in view that hold something, and those that commands have named.
    pub cells: BTreeMap<CellAddress, Cell>,
    /// The named cell that keys would go to, if there is one.
    pub active: Option<CellAddress>,
}

/// Returns the table with any others that show the same sheet, as where rows are frozen. The largest comes last.
pub fn panes_of(nodes: &[Node], table: usize) -> Vec<usize> {
    let tables_in = |around: &Node| {
        let inner = around.children.iter().flat_map(|&document| &nodes[document].children);
        Vec::from_iter(inner.copied().filter(|&at| nodes[at].sheet.is_some()))
    };
    let mut panes = nodes.iter().map(tables_in).find(|it| it.contains(&table)).unwrap_or(vec![table]);
    panes.sort_by_key(|&at| nodes[at].extents.map(|it| it.area() as u64));
    panes
}

impl Sheet {
    /// Returns what all of a table's panes show together.
    pub fn whole(nodes: &[Node], table: usize) -> Self {
        let mut whole = Self::default();
        for pane in panes_of(nodes, table).into_iter().filter_map(|at| nodes[at].sheet.as_ref()) {
            whole.rows.extend(&pane.rows);
            whole.columns.extend(&pane.columns);
            whole.cells.extend(pane.cells.clone());
            whole.active = pane.active.or(whole.active);
        }
        for tracks in [&mut whole.rows, &mut whole.columns] {
            tracks.sort_by_key(|it| it.index);
            tracks.dedup_by_key(|it| it.index);
        }
        whole
    }

    pub fn shows(&self, cell: CellAddress) -> bool {
        self.rows.iter().any(|it| it.index == cell.row)
            && self.columns.iter().any(|it| it.index == cell.column)
    }

    /// The width of a usual column and the height of a usual row.
    pub fn cell_size(&self) -> Point {
        Point { x: usual_length(&self.columns), y: usual_length(&self.rows) }
    }

    /// Of a cell that is out of view, this is an estimate.
    pub fn extents_of(&self, cell: CellAddress) -> Rect {
        let place = |tracks: &[Track], index: u32| {
            let nearest = tracks.iter().min_by_key(|it| it.index.abs_diff(index))?;
            let beyond =
                (f64::from(index) - f64::from(nearest.index)) * usual_length(tracks).max(nearest.length);
            Some((nearest.start + beyond, nearest.length))
        };
        let ((x, width), (y, height)) =
            place(&self.columns, cell.column).zip(place(&self.rows, cell.row)).unwrap_or_default();
        Rect::new(x, y, width, height)
    }

    pub fn in_view(&self) -> impl Iterator<Item = CellAddress> + '_ {
        let cells_of = |row: u32| self.columns.iter().map(move |it| CellAddress { row, column: it.index });
        self.rows.iter().flat_map(move |it| cells_of(it.index))
    }
}

fn usual_length(tracks: &[Track]) -> f64 {
    let mut lengths = Vec::from_iter(tracks.iter().map(|it| it.length));
    lengths.sort_by(f64::total_cmp);
    lengths.get(lengths.len() / 2).copied().unwrap_or(1.0)
}

#[derive(Clone, Copy)]
pub struct SheetReader<'a> {
    pub link: &'a Link,
    pub table: &'a Object,
}

impl SheetReader<'_> {
    /// `earlier` is the last read, with what has been painted since. Only those cells are read again.
    pub async fn read(
        self,
        view: Rect,
        earlier: Option<(&Sheet, &[Rect])>,
        named: &[NamedCell],
    ) -> Option<Sheet> {
        let (first, last) = tokio::join!(
            self.cell_at(Point { x: view.x + 1.0, y: view.y + 1.0 }),
            self.cell_at(Point { x: view.right() - 2.0, y: view.bottom() - 2.0 })
        );
        let corners = [first?, last?];
        let (mut sheet, painted) = match earlier.filter(|(sheet, _)| sheet.corners == corners) {
            Some((sheet, painted)) => (sheet.clone(), painted),
            None => {
                let (rows, columns) = tokio::join!(self.tracks(view, true), self.tracks(view, false));
                (Sheet { corners, rows, columns, ..Sheet::default() }, std::slice::from_ref(&view))
            }
        };
        let is_painted = |cell: &CellAddress| {
            let inside = Some(sheet.extents_of(*cell).padded(-BORDER)).filter(|it| !it.is_empty());
            painted.iter().any(|it| it.intersection(&inside.unwrap_or(sheet.extents_of(*cell))).is_some())
        };
        let outdated = Vec::from_iter(sheet.in_view().filter(is_painted).chain(named.iter().map(|it| it.0)));
        sheet.cells.extend(outdated.iter().copied().zip(self.cells(&outdated, true).await?));
        for (address, formula) in named {
            sheet
                .cells
                .get_mut(address)
                .zip(formula.clone())
                .into_iter()
                .for_each(|(cell, whole)| cell.formula = whole);
        }
        let cells = std::mem::take(&mut sheet.cells).into_iter();
        let is_kept = |(address, cell): &(CellAddress, Cell)| {
            named.iter().any(|it| it.0 == *address) || (!cell.text.is_empty() && sheet.shows(*address))
        };
        sheet.cells = cells.filter(is_kept).collect();
        sheet.active = self.active_among(named.iter().map(|it| it.0).collect()).await;
        Some(sheet)
    }

    pub async fn object(self, cell: CellAddress) -> Option<Object> {
        let place = (i32::try_from(cell.row).ok()?, i32::try_from(cell.column).ok()?);
        self.link.related(self.table, TABLE, "GetAccessibleAt", &place).await
    }

    pub async fn cell_at(self, point: Point) -> Option<(CellAddress, Rect)> {
        let cell = self.link.at_point(self.table, point).await?;
        let (name, extents) = tokio::join!(self.link.name(&cell), self.link.extents(&cell));
        name?.split(' ').find_map(CellAddress::parse).zip(extents)
    }

    /// Goes along the far edge of the view, where cells are least often merged.
    async fn tracks(self, view: Rect, is_down: bool) -> Vec<Track> {
        let (mut tracks, mut next) = (Vec::new(), if is_down { view.y } else { view.x });
        while next < if is_down { view.bottom() } else { view.right() } && tracks.len() < MOST_TRACKS {
            let point = match is_down {
                true => Point { x: view.right() - 2.0, y: next + 1.0 },
                false => Point { x: next + 1.0, y: view.bottom() - 2.0 },
            };
            let Some((cell, extents)) = self.cell_at(point).await else { break };
            let track = match is_down {
                true => Track { index: cell.row, start: extents.y, length: extents.height },
                false => Track { index: cell.column, start: extents.x, length: extents.width },
            };
            next = (track.start + track.length).max(next + 1.0);
            tracks.push(track);
        }
        tracks.dedup();
        tracks
    }

    /// Returns `None` if a cell is beyond the sheet's edge, or the sheet has gone.
    pub async fn cells(self, addresses: &[CellAddress], with_formulas: bool) -> Option<Vec<Cell>> {
        let read = move |address: CellAddress| async move {
            let object = self.object(address).await?;
            let text: String = self.link.call(&object, TEXT, "GetText", &(0, -1)).await?;
            let formula = match with_formulas && !text.is_empty() {
                true => {
                    formula_of(&self.link.attributes(&object).await.remove("Formula").unwrap_or_default())
                }
                false => String::new(),
            };
            Some(Cell { text, formula })
        };
        let cells: Vec<Option<Cell>> =
            stream::iter(addresses.to_vec()).map(read).buffered(CELLS_AT_ONCE).collect().await;
        cells.into_iter().collect()
    }

    pub async fn active_among(self, addresses: Vec<CellAddress>) -> Option<CellAddress> {
        let if_active = move |address: CellAddress| async move {
            self.link.states(&self.object(address).await?).await?.has(State::Focused).then_some(address)
        };
        let found: Vec<_> = stream::iter(addresses).map(if_active).buffered(CELLS_AT_ONCE).collect().await;
        found.into_iter().flatten().next()
    }
}

/// LibreOffice escapes a formula's separators, and then cuts it at the first colon or semicolon all the same.
fn formula_of(attribute: &str) -> String {
    let (mut formula, mut rest) = (String::new(), attribute.chars());
    while let Some(c) = rest.next() {
        formula.push(if c == '\\' { rest.next().unwrap_or('…') } else { c });
    }
    if formula.is_empty() { formula } else { format!("={formula}") }
}

#[cfg(test)]
mod tests {
    use super::formula_of;

    #[test]
    fn a_formula_that_was_cut_says_so() {
        for (attribute, formula) in
            [("", ""), ("A1*2", "=A1*2"), (r"IF(A1\=2\,3)", "=IF(A1=2,3)"), (r"SUM(B2\", "=SUM(B2…")]
        {
            assert_eq!(formula_of(attribute), formula);
        }
    }
}
