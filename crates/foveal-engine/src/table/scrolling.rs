//! Gathers the rows and columns that a page draws only once they are scrolled to, and scrolls back afterwards.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foveal_core::element::{Element, ElementId, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::scene::Scene;
use foveal_core::surface::{Dom, Gesture, SettleTimeouts};
use foveal_core::tables::Row;
use foveal_core::tree::Tree;

use super::source::{Content, Source};
use crate::execution::Execution;

const MOST_ROWS: usize = 100_000;
const LONGEST_TO_DRAW: Duration = Duration::from_secs(5);
const LONGEST_TIMER: Duration = Duration::from_millis(950);
/// The wheel is handled off the page's thread, and the page moves its headings later still.
const LONGEST_TO_FOLLOW_THE_WHEEL: Duration = Duration::from_secs(2);
/// What it takes to scroll back.
const TIME_KEPT: Duration = Duration::from_millis(500);
/// Columns that leave more of the width than this uncovered are not all there.
const WIDEST_MARGIN: f64 = 48.0;

/// A box that scrolls along one axis, as it is now.
#[derive(Clone, Copy)]
struct Scroller {
    id: ElementId,
    view: Rect,
    offset: Point,
    range: Point,
    /// It is a table of headings that the page moves when the wheel is turned over the rows under it.
    is_moved_by_a_script: bool,
}

impl Scroller {
    fn of(element: &Element) -> Option<Self> {
        let (id, bounds) = (element.id, element.bounds);
        if let Some(scroll) = element.scroll {
            return Some(Self {
                id,
                view: bounds,
                offset: scroll.offset,
                range: scroll.range,
                is_moved_by_a_script: false,
            });
        }
        let view = element.visible.filter(|_| element.role == Role::Table)?;
        let (offset, range) =
            (Point { x: view.x - bounds.x, y: 0.0 }, Point { x: bounds.width - view.width, y: 0.0 });
        Some(Self { id, view, offset, range, is_moved_by_a_script: true })
    }

    /// Returns the table of the headings, if it is cut off, and some of them with it.
    fn of_headings(tree: &Tree, headings: &Row) -> Option<Self> {
        let table = tree
            .self_and_ancestors(tree.index_of(headings.cells.first()?.id)?)
            .find(|&at| tree[at].role == Role::Table)?;
        let is_cut = tree[table].bounds.width - headings.bounds.width > WIDEST_MARGIN;
        Self::of(&tree[table]).filter(|it| is_cut && it.range.x > WIDEST_MARGIN)
    }

    /// Returns the innermost box that scrolls the row in the direction whose range `along` picks.
    fn around(tree: &Tree, row: usize, along: fn(Point) -> f64) -> Option<Self> {
        tree.self_and_ancestors(row)
            .skip(1)
            .filter_map(|at| Self::of(&tree[at]))
            .find(|it| along(it.range) > 1.0 && !it.is_moved_by_a_script)
    }
}

struct Walk<'a> {
    exec: &'a Execution<'a>,
    dom: &'a dyn Dom,
    source: &'a Source,
    down: Option<Scroller>,
    across: Option<Scroller>,
    /// The tree after the last scroll.
    tree: Arc<Tree>,
}

/// `index` is that of the table or the first card. It stops once it has `most` rows.
pub async fn all_rows(
    exec: &Execution<'_>,
    source: &Source,
    scene: &Scene,
    index: usize,
    most: usize,
) -> Result<Content> {
    let (tree, shown) = (&scene.tree, source.read(&scene.tree)?);
    let middle = shown.rows.get(shown.rows.len() / 2).and_then(|row| row.cells.get(row.cells.len() / 2));
    let cell = middle.and_then(|it| tree.index_of(it.id)).unwrap_or(index);
    let row = tree.self_and_ancestors(cell).find(|&at| tree[at].role == Role::Row).unwrap_or(cell);
    let drawn = Rect::around(shown.rows.iter().map(|it| it.bounds)).unwrap_or_default();
    let lacks_columns = |it: &Scroller| {
        matches!(source, Source::Table(_))
            && tree.index_of(it.id) >= Some(index)
            && it.view.width + it.range.x - drawn.width > WIDEST_MARGIN
    };
    let (down, across) = (
        Scroller::around(tree, row, |it| it.y),
        Scroller::around(tree, row, |it| it.x)
            .filter(lacks_columns)
            .or_else(|| Scroller::of_headings(tree, &shown.headings)),
    );
    let Some(dom) =
        exec.surface.dom().filter(|_| (down.is_some() || across.is_some()) && !shown.rows.is_empty())
    else {
        return Ok(shown);
    };
    // The rows may be in a frame, and what scrolls them in the page around it.
    if let (Some(down), None) = (down, across)
        && !dom.notices_scrolling(down.id).await
        && !dom.notices_scrolling(tree[row].id).await
    {
        return Ok(shown);
    }

    exec.progress.wait_for("the session's previous action to end");
    let _turn = exec.engine.turn.lock().await;
    let mut walk = Walk { exec, dom, source, down, across, tree: tree.clone() };
    let content = walk.gather(most).await;
    for home in down.into_iter().chain(across) {
        // The rows count even if the box has gone since.
        let _ = walk.scroll(home.id, |_| home.offset).await;
    }
    content
}

impl Drop for Walk<'_> {
    fn drop(&mut self) {
        self.exec.surface.end_action();
    }
}

impl Walk<'_> {
    fn now(&self, id: ElementId) -> Result<Scroller> {
        self.tree.get(id).and_then(Scroller::of).ok_or_else(Error::vanished)
    }

    async fn scroll(&mut self, id: ElementId, to: impl Fn(Point) -> Point) -> Result<()> {
        let (surface, Scroller { offset: from, view, is_moved_by_a_script, .. }) =
            (self.exec.surface, self.now(id)?);
        if to(from) != from {
            surface.begin_action().await?;
            if is_moved_by_a_script {
                let over_the_rows = Point { x: view.center().x, y: view.bottom() + view.height / 2.0 };
                surface
                    .point(over_the_rows, &Gesture::Wheel { dx: to(from).x - from.x, dy: 0.0 }, None)
                    .await?;
            } else {
                self.dom.scroll_to(id, to(from)).await?;
            }
            let before = self.source.read(&self.tree)?;
            self.read_once_settled(Duration::ZERO).await?;
            // The headings may stop a scroll bar's width before their end, so a short move is not awaited.
            if is_moved_by_a_script && (to(from).x - from.x).abs() > WIDEST_MARGIN {
                let end = Instant::now() + LONGEST_TO_FOLLOW_THE_WHEEL.min(self.exec.progress.left() / 2);
                while self.now(id)?.offset == from && Instant::now() < end {
                    self.read_once_settled(Duration::ZERO).await?;
                }
            }
            // Most grids draw at once, and then set timers that are not worth a wait. One that loads more does so at its end.
            let now = self.now(id)?;
            let is_at_the_end = now.offset.y != from.y && now.offset.y >= now.range.y - 1.0;
            if is_at_the_end || !self.is_drawn(&before, now)? {
                self.read_once_settled(LONGEST_TIMER).await?;
            }
        }
        Ok(())
    }

    /// A wait for timers follows one for a frame, and needs none of its own.
    async fn read_once_settled(&mut self, longest_timer: Duration) -> Result<()> {
        let cap = LONGEST_TO_DRAW.min(self.exec.progress.left());
        self.exec
            .surface
            .settle(SettleTimeouts {
                cap,
                load: cap,
                longest_timer,
                may_skip_frame: !longest_timer.is_zero(),
            })
            .await?;
        self.tree = self.exec.scene().await?.tree.clone();
        Ok(())
    }

    /// Whether the view is filled, with rows that are neither half empty nor alike, as placeholders are.
    fn is_drawn(&self, before: &Content, scroller: Scroller) -> Result<bool> {
        let view = self.down.map(|it| self.now(it.id)).transpose()?.unwrap_or(scroller).view;
        let mut rows = self.source.read(&self.tree)?.rows;
        let usual = before.rows.iter().map(|it| it.cells.len()).min().unwrap_or(0);
        let drawn = Rect::around(rows.iter().map(|it| it.bounds)).unwrap_or_default();
        let margin = WIDEST_MARGIN + rows.first().map_or(0.0, |it| it.bounds.height);
        rows.retain(|it| (view.y..view.bottom()).contains(&it.bounds.center().y));
        let is_wide = |row: &Row| {
            self.across.is_none()
                || row.bounds.right() >= view.right() - 2.0 * margin && row.bounds.x <= view.x + margin
        };
        Ok(!rows.is_empty()
            && (self.down.is_none()
                || (drawn.bottom() >= view.bottom() - margin && drawn.y <= view.y + 2.0 * margin))
            && rows.iter().all(|row| row.cells.len() * 3 >= usual * 2 && is_wide(row))
            && rows.windows(2).all(|pair| pair[0].texts().ne(pair[1].texts())))
    }

    async fn gather(&mut self, most: usize) -> Result<Content> {
        let Some(id) = self.down.map(|it| it.id) else { return self.read_across().await };
        let (mut all, mut next, mut shift) = (Content::default(), 0.0, 0.0);
        loop {
            let before = self.now(id)?.offset.y;
            self.scroll(id, |now| Point { y: next, ..now }).await?;
            if next > 0.0 && self.now(id)?.offset.y <= before {
                let message = format!("the table does not scroll past its first {} rows", all.rows.len());
                return Err(Error::new(Code::Unsupported, message)
                    .hint("take the rows in view with --range, and `scroll` for more"));
            }
            let (Content { headings, mut rows }, scroller) = (self.read_across().await?, self.now(id)?);
            // From here on a row's place is counted from the top of the scroller's content.
            rows.iter_mut().for_each(|row| row.move_by(0.0, scroller.offset.y - scroller.view.y + shift));
            // Rows move when the page corrects its guess of their heights, or adds others above them.
            if let Some(last) = all.rows.last() {
                let drifts = rows
                    .iter()
                    .filter(|it| it.texts().eq(last.texts()))
                    .map(|it| last.bounds.y - it.bounds.y);
                let drift = drifts.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
                rows.iter_mut().for_each(|row| row.move_by(0.0, drift));
                rows.retain(|row| row.bounds.center().y > last.bounds.bottom());
                shift += drift;
            }
            let has_grown = !rows.is_empty();
            all.rows.extend(rows);
            all.headings = if all.headings.cells.is_empty() { headings } else { all.headings };
            let last = all.rows.last().map_or(0.0, |it| it.bounds.y - shift);
            let is_past_the_rows = !has_grown && !all.rows.is_empty() && last < scroller.offset.y;
            if all.rows.len() >= most || scroller.offset.y >= scroller.range.y - 1.0 || is_past_the_rows {
                return Ok(all);
            }
            self.require_room(all.rows.len())?;
            next = (last - scroller.view.height / 4.0)
                .max(scroller.offset.y + scroller.view.height / 2.0)
                .round();
        }
    }

    fn require_room(&self, rows: usize) -> Result<()> {
        let hint = "give a longer --timeout, or take the first rows with --range, such as A1:Z200";
        if self.exec.progress.left() < TIME_KEPT {
            return Err(
                Error::new(Code::Timeout, format!("the table still goes on after {rows} rows")).hint(hint)
            );
        } else if rows > MOST_ROWS {
            return Err(Error::new(Code::TooLarge, format!("the table has over {MOST_ROWS} rows")).hint(hint));
        }
        Ok(())
    }

    /// Returns the rows that are drawn now, with all their columns.
    async fn read_across(&mut self) -> Result<Content> {
        let Some(id) = self.across.map(|it| it.id) else { return self.source.read(&self.tree) };
        self.scroll(id, |now| Point { x: 0.0, ..now }).await?;
        let mut all = self.source.read(&self.tree)?;
        let Scroller { view, range, .. } = self.now(id)?;
        let width_of =
            |row: &Row| Rect::around(row.cells.iter().map(|it| it.bounds)).unwrap_or_default().width;
        let lacks_only_headings =
            all.rows.iter().all(|it| width_of(it) >= view.width + range.x - WIDEST_MARGIN);
        self.across.take_if(|_| lacks_only_headings);
        // A page may leave the rows out of view with the columns that they had.
        if let Some(view) = self
            .down
            .filter(|_| !lacks_only_headings)
            .map(|it| self.now(it.id))
            .transpose()?
            .map(|it| it.view)
        {
            all.rows.retain(|row| (view.y..view.bottom()).contains(&row.bounds.center().y));
        }
        loop {
            let before = self.now(id)?;
            self.scroll(id, |now| Point { x: (now.x + before.view.width / 2.0).min(before.range.x), ..now })
                .await?;
            let scroller = self.now(id)?;
            if scroller.offset.x <= before.offset.x {
                return Ok(all);
            }
            self.require_room(all.rows.len())?;
            let Content { headings, rows } = self.source.read(&self.tree)?;
            add_cells(&mut all.headings, headings, scroller);
            for row in rows {
                if let Some(known) =
                    all.rows.iter_mut().find(|it| (it.bounds.y - row.bounds.y).abs() < it.bounds.height / 2.0)
                {
                    add_cells(known, row, scroller);
                }
            }
        }
    }
}

/// A pinned column stays in view, and so seems to move through the content. One on the right ends up in its true place.
fn add_cells(row: &mut Row, mut shown: Row, scroller: Scroller) {
    shown.move_by(scroller.offset.x, 0.0);
    let middle = scroller.view.center().x + scroller.offset.x;
    shown.cells.retain(|cell| {
        match row.cells.iter_mut().find(|it| (it.id, &it.text) == (cell.id, &cell.text)) {
            Some(known) => {
                known.bounds = if cell.bounds.x > middle { cell.bounds } else { known.bounds };
                false
            }
            None => true,
        }
    });
    shown.cells.retain(|cell| row.cells.iter().all(|it| (it.bounds.x - cell.bounds.x).abs() >= 2.0));
    row.cells.extend(shown.cells);
}
