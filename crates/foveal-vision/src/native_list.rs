//! Finds a browser's own open list in a picture. Nothing but its pixels tells where it is.

use crate::{Area, Picture};

const LOWEST: i32 = 12;
const SCROLL_BAR: i32 = 16;

#[derive(Debug, PartialEq)]
pub enum ListPart {
    Row(usize),
    /// Its border or its scroll bar.
    Edge,
}

/// A list with `rows` rows, in the picture `open`. `closed` shows the page without it.
pub struct OpenList<'a> {
    pub open: &'a Picture,
    pub closed: &'a Picture,
    pub rows: usize,
    pub selected_row: Option<usize>,
}

impl OpenList<'_> {
    /// Returns `None` if the pixel is not on the list.
    pub fn part_at(&self, x: i32, y: i32) -> Option<ListPart> {
        self.open.area().encloses(Area::new(x, y, 1, 1)).then_some(())?;
        let frame = (0..=x).rev().find_map(|left| self.frame_through(left, y).filter(|it| it.right > x))?;
        let inside = frame.padded(-1);
        let (known_row, top, height) = match self.selected_row.zip(self.highlight(inside)) {
            Some((row, (top, bottom))) => (row, top, f64::from(bottom - top)),
            None => (0, inside.top, self.line_spacing(inside)),
        };
        if height * (self.rows as f64 - 0.5) > f64::from(inside.height()) && x >= frame.right - SCROLL_BAR {
            return Some(ListPart::Edge);
        }
        let row = known_row.checked_add_signed((f64::from(y - top) / height).floor() as isize);
        Some(row.filter(|&row| row < self.rows).map_or(ListPart::Edge, ListPart::Row))
    }

    /// Returns the box whose left side is a thin grey line through this pixel, if it came with the list.
    fn frame_through(&self, left: i32, y: i32) -> Option<Area> {
        let (open, colour) = (self.open, self.open.at(left, y));
        let is_line = |x: i32, y: i32| open.area().encloses(Area::new(x, y, 1, 1)) && open.at(x, y) == colour;
        (colour[0] == colour[1] && colour[1] == colour[2] && !is_line(left + 1, y)).then_some(())?;
        let top = (0..=y).rev().take_while(|&y| is_line(left, y)).last()?;
        let bottom = (y..).take_while(|&y| is_line(left, y)).last()?;
        let right =
            [top, bottom].into_iter().filter_map(|y| (left..).take_while(|&x| is_line(x, y)).last()).max()?;
        let frame = Area { left, top, right: right + 1, bottom: bottom + 1 };
        let is_thin = (top..=bottom).filter(|&y| is_line(left + 1, y) || is_line(left - 1, y)).count() <= 4;
        let is_new =
            || (top..=bottom).any(|y| (left..=left + 1).any(|x| open.at(x, y) != self.closed.at(x, y)));
        (frame.height() >= LOWEST && frame.width() >= LOWEST && is_thin && is_new()).then_some(frame)
    }

    /// Returns the usual distance from one line of text to the next.
    fn line_spacing(&self, inside: Area) -> f64 {
        let has_ink = |y: i32| {
            (inside.left..inside.right - SCROLL_BAR)
                .any(|x| self.open.at(x, y) != self.open.at(inside.left, y))
        };
        let tops = Vec::from_iter((inside.top + 1..inside.bottom).filter(|&y| has_ink(y) && !has_ink(y - 1)));
        let mut gaps = Vec::from_iter(tops.windows(2).map(|it| it[1] - it[0]));
        gaps.sort_unstable();
        let Some(&usual) = gaps.get(gaps.len() / 2) else {
            return f64::from(inside.height()) / self.rows.max(1) as f64;
        };
        // Letters differ in height, and a row may be blank.
        let span = f64::from(tops[tops.len() - 1] - tops[0]);
        span / (span / f64::from(usual)).round()
    }

    /// Returns the top and bottom of the one row whose ground is unlike the others'.
    fn highlight(&self, inside: Area) -> Option<(i32, i32)> {
        let column = Vec::from_iter((inside.top..inside.bottom).map(|y| (y, self.open.at(inside.left, y))));
        let bands = Vec::from_iter(column.chunk_by(|a, b| a.1 == b.1));
        let band = match bands[..] {
            [above, band, below] if above[0].1 == below[0].1 => band,
            [first, second] if self.rows > 2 => std::cmp::min_by_key(first, second, |it| it.len()),
            _ => return None,
        };
        Some((band[0].0, band[0].0 + band.len() as i32))
    }
}
