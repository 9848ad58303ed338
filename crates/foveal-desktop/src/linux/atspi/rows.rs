//! Huge tables and lists, read by what is in view: listing ten thousand rows takes seconds.

use foveal_core::geometry::{Point, Rect};
use futures_util::future::join_all;

use super::facts::Facts;
use super::link::{Link, Object};
use super::vocabulary::{ACCESSIBLE, TABLE, Toolkit};

/// How many rows or columns are tried at once, on the way out from one that is in view.
const STRIDE: i32 = 8;
/// A table of no more cells is read whole.
const MAX_READ_WHOLE: i64 = 300;
const MAX_IN_VIEW: i32 = 512;
/// How far from the top a first row may begin, below any header.
const PROBE_DEPTHS: [f64; 6] = [4.0, 16.0, 32.0, 44.0, 60.0, 90.0];
const PROBE_SHARES: [f64; 3] = [0.5, 0.15, 0.03];
/// How far below its row or cell a hit may be.
const MAX_HIT_DEPTH: usize = 6;

#[derive(Debug, Clone, Default)]
pub struct RowsInView {
    /// From 0.
    pub first: usize,
    pub count: usize,
    pub total: usize,
    /// The part of the table that is in view.
    pub view: Option<Rect>,
}

#[derive(Clone, Copy)]
enum Headers {
    Absent,
    ByColumn,
    /// Asked by column, Qt makes a new header each time.
    ChildrenFrom(i32),
}

/// A list is a grid of one column.
struct Grid<'a> {
    link: &'a Link,
    object: &'a Object,
    is_table: bool,
    headers: Headers,
    view: Rect,
}

/// The column headers and the cells in `view`, row by row.
pub async fn in_view(
    link: &Link,
    object: &Object,
    facts: &Facts,
    view: Option<Rect>,
) -> (Vec<Object>, RowsInView) {
    let is_table = facts.interfaces.has(TABLE);
    let count =
        async |interface, name| link.property::<i32>(object, interface, name).await.unwrap_or(0).max(0);
    let (rows, columns) = match is_table {
        true => tokio::join!(count(TABLE, "NRows"), count(TABLE, "NColumns")),
        false => (count(ACCESSIBLE, "ChildCount").await, 1),
    };
    let nothing = RowsInView { total: rows as usize, view, ..RowsInView::default() };
    let Some(view) = view else { return (Vec::new(), nothing) };
    let with_headers = |across: i32| (rows as usize + 1) * across as usize == facts.child_count;
    let headers = match link.toolkit {
        _ if !is_table => Headers::Absent,
        Toolkit::Qt if with_headers(columns + 1) => Headers::ChildrenFrom(1),
        Toolkit::Qt if with_headers(columns) => Headers::ChildrenFrom(0),
        Toolkit::Qt => Headers::Absent,
        _ => Headers::ByColumn,
    };
    let grid = Grid { link, object, is_table, headers, view };
    if i64::from(rows) * i64::from(columns) <= MAX_READ_WHOLE && rows > 0 {
        let children = grid.block(&(0..rows).collect::<Vec<_>>(), &(0..columns).collect::<Vec<_>>()).await;
        return (children, RowsInView { count: rows as usize, ..nothing });
    }
    let Some((row, column)) = (if rows > 0 { grid.any_cell(rows, columns).await } else { None }) else {
        return (grid.headers(&(0..columns.min(STRIDE * 4)).collect::<Vec<_>>()).await, nothing);
    };
    let (down, across) = tokio::join!(
        grid.indices_in_view(row, rows, |row| (row, column)),
        grid.indices_in_view(column, columns, |column| (row, column)),
    );
    let children = grid.block(&down, &across).await;
    (children, RowsInView { first: down.first().map_or(0, |&it| it as usize), count: down.len(), ..nothing })
}

impl Grid<'_> {
    async fn cell(&self, (row, column): (i32, i32)) -> Option<Object> {
        match self.is_table {
            true => self.link.related(self.object, TABLE, "GetAccessibleAt", &(row, column)).await,
            false => self.link.related(self.object, ACCESSIBLE, "GetChildAtIndex", &row).await,
        }
    }

    async fn block(&self, rows: &[i32], columns: &[i32]) -> Vec<Object> {
        let places = rows.iter().flat_map(|&row| columns.iter().map(move |&column| (row, column)));
        let (headers, cells) =
            tokio::join!(self.headers(columns), join_all(places.map(|place| self.cell(place))));
        headers.into_iter().chain(cells.into_iter().flatten()).collect()
    }

    async fn headers(&self, columns: &[i32]) -> Vec<Object> {
        let header = async |&column: &i32| match self.headers {
            Headers::Absent => None,
            Headers::ByColumn => self.link.related(self.object, TABLE, "GetColumnHeader", &column).await,
            Headers::ChildrenFrom(first) => {
                self.link.related(self.object, ACCESSIBLE, "GetChildAtIndex", &(first + column)).await
            }
        };
        let headers = columns.iter().map(header);
        join_all(headers).await.into_iter().flatten().collect()
    }

    async fn is_in_view(&self, place: (i32, i32)) -> bool {
        let Some(cell) = self.cell(place).await else { return false };
        self.link.extents(&cell).await.is_some_and(|it| it.intersection(&self.view).is_some())
    }

    /// The row and column of some cell in view: the first, or else one that a hit test finds.
    async fn any_cell(&self, rows: i32, columns: i32) -> Option<(i32, i32)> {
        for column in 0..columns.min(STRIDE) {
            if self.is_in_view((0, column)).await {
                return Some((0, column));
            }
        }
        let view = self.view;
        for share in PROBE_SHARES {
            for depth in PROBE_DEPTHS {
                let point =
                    Point { x: view.x + view.width * share, y: view.y + depth.min(view.height - 1.0) };
                let hit = self.place_at(point).await.filter(|&(row, column)| row < rows && column < columns);
                if let Some(place) = hit
                    && self.is_in_view(place).await
                {
                    return Some(place);
                }
            }
        }
        None
    }

    async fn place_at(&self, point: Point) -> Option<(i32, i32)> {
        let link = self.link;
        let mut hit = link.at_point(self.object, point).await?;
        for _ in 0..MAX_HIT_DEPTH {
            let parent = link.parent(&hit).await?;
            if parent != *self.object {
                hit = parent;
                continue;
            }
            let index: i32 = link.call(&hit, ACCESSIBLE, "GetIndexInParent", &()).await?;
            if !self.is_table {
                return (index >= 0).then_some((index, 0));
            }
            let ask = |method| link.call::<i32>(self.object, TABLE, method, &index);
            let (row, column) = tokio::join!(ask("GetRowAtIndex"), ask("GetColumnAtIndex"));
            return row.zip(column).filter(|&(row, column)| row >= 0 && column >= 0);
        }
        None
    }

    /// The rows or columns in view, in order, given one that is. Hidden ones may lie between them.
    async fn indices_in_view(&self, start: i32, count: i32, place: impl Fn(i32) -> (i32, i32)) -> Vec<i32> {
        let mut run = vec![start];
        for direction in [-1, 1] {
            for first in (1..MAX_IN_VIEW).step_by(STRIDE as usize) {
                let tried = (first..first + STRIDE).map(|step| start + direction * step);
                let tried: Vec<i32> = tried.filter(|at| (0..count).contains(at)).collect();
                let shown = join_all(tried.iter().map(|&at| self.is_in_view(place(at)))).await;
                run.extend(tried.iter().zip(&shown).filter(|(_, shown)| **shown).map(|(at, _)| *at));
                if !shown.contains(&true) {
                    break;
                }
            }
        }
        run.sort_unstable();
        run
    }
}
