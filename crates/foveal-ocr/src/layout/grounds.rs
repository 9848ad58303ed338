//! Divides a picture into regions of nearly one colour, and keeps those that something can be drawn on.

use std::ops::Range;

use foveal_vision::{Area, Picture};

use super::{Rgb, Scale, Sets};

/// Neighbouring pixels of a gradient or a shadow differ by up to this much.
const FLAT: u8 = 3;
/// A region of this many pixels is no letter, whatever its shape.
const LARGE: f64 = 2500.0;
const TEXTURE_CELL: i32 = 12;
const FEWEST_TEXTURE_CELLS: i32 = 3;

#[derive(Debug, Clone)]
pub struct Ground {
    pub area: Area,
    pub colour: Rgb,
    /// Its outline is a rectangle, perhaps with round corners.
    pub is_a_box: bool,
}

/// A stretch of one row that has nearly one colour.
#[derive(Clone, Copy)]
pub struct Run {
    pub start: i32,
    pub end: i32,
    pub ground: Option<u32>,
}

pub struct Grounds {
    pub all: Vec<Ground>,
    runs: Vec<Run>,
    rows: Vec<Range<usize>>,
}

#[derive(Clone)]
struct Region {
    area: Area,
    pixels: i64,
    /// The pixels that are in a long run with more of the region above it. A line has none.
    inner_pixels: i64,
    /// The pixels between its ends in each row, and where its current row has ended so far.
    spanned: i64,
    row_end: i32,
    longest: (i32, Rgb),
    has_holes: bool,
    /// The longest run in its last row. A bold "m" is as solid as a button, and open there.
    floor: i32,
}

fn is_flat(a: Rgb, b: Rgb) -> bool {
    a == b || (0..3).all(|at| a[at].abs_diff(b[at]) <= FLAT)
}

impl Region {
    fn is_a_ground(&self, scale: Scale) -> bool {
        let (width, height, whole) = (self.area.width(), self.area.height(), self.area.pixels() as f64);
        let (solid, spanned) = (self.pixels as f64 / whole, self.spanned as f64 / whole);
        let is_thick = self.inner_pixels * 10 >= self.pixels * 7;
        let is_closed = self.floor * 10 >= (width * 3).max((width - height) * 5);
        let is_a_bar =
            width * 4 >= height * 5 && height >= scale.of(10) && width >= scale.of(18) && is_closed;
        let is_a_tile = width.min(height) >= scale.of(23);
        (is_thick && self.pixels as f64 >= LARGE * scale.0 * scale.0)
            || (is_a_bar && spanned >= 0.85 && solid >= if width > 3 * height { 0.5 } else { 0.62 })
            || (is_a_tile && solid >= 0.62 && spanned >= if self.has_holes { 0.75 } else { 0.92 })
    }
}

impl Grounds {
    pub fn of(picture: &Picture, scale: Scale) -> Self {
        let (mut runs, mut rows, mut sets) = (Vec::<Run>::new(), Vec::<Range<usize>>::new(), Sets::default());
        let mut supported = Vec::new();
        for y in 0..picture.height() as i32 {
            let (row, first) = (picture.row(y), runs.len());
            let mut above = rows.last().cloned().unwrap_or_default();
            let mut start = 0;
            for run in row.chunk_by(|a, b| is_flat(*a, *b)) {
                let (own, end, mut support) = (runs.len(), start + run.len() as i32, 0);
                sets.add();
                while let Some(other) = runs[above.clone()].first().filter(|it| it.start < end) {
                    let (from, to) = (other.start.max(start), other.end.min(end));
                    if is_flat(row[((from + to) / 2) as usize], picture.at((from + to) / 2, y - 1)) {
                        sets.join(own, above.start);
                        support += to - from;
                    }
                    if other.end > end {
                        break;
                    }
                    above.start += 1;
                }
                runs.push(Run { start, end, ground: None });
                supported.push(if end - start >= scale.of(5) { support } else { 0 });
                start = end;
            }
            rows.push(first..runs.len());
        }

        let mut sizes = vec![0_i32; runs.len()];
        (0..runs.len()).for_each(|at| sizes[sets.root(at)] += runs[at].end - runs[at].start);
        let mut regions: Vec<Region> = Vec::new();
        for (y, row) in (0..).zip(&rows) {
            for at in row.clone() {
                let (root, Run { start, end, .. }) = (sets.root(at), runs[at]);
                if sizes[root] < scale.of(10).pow(2) {
                    continue;
                }
                let area = Area::new(start, y, end - start, 1);
                if root == at {
                    runs[at].ground = Some(regions.len() as u32);
                    let (pixels, inner_pixels, spanned, longest, has_holes, floor) = Default::default();
                    regions.push(Region {
                        area,
                        pixels,
                        inner_pixels,
                        spanned,
                        row_end: start,
                        longest,
                        has_holes,
                        floor,
                    });
                }
                runs[at].ground = runs[root].ground;
                let region = &mut regions[runs[at].ground.unwrap_or_default() as usize];
                let from = if region.area.bottom > y { region.row_end } else { start };
                region.floor = (end - start).max(if region.area.bottom > y { region.floor } else { 0 });
                region.has_holes |= from < start;
                region.spanned += i64::from(end - from);
                region.pixels += area.pixels();
                region.inner_pixels += i64::from(supported[at]);
                (region.area, region.row_end) = (region.area.union(area), end);
                if end - start > region.longest.0 {
                    region.longest = (end - start, picture.at((start + end) / 2, y));
                }
            }
        }

        let mut all = Vec::new();
        let keep = |region: Region| {
            let is_a_box = region.spanned * 100 >= region.area.pixels() * 75;
            region.is_a_ground(scale).then(|| {
                all.push(Ground { area: region.area, colour: region.longest.1, is_a_box });
                all.len() as u32 - 1
            })
        };
        let kept = Vec::from_iter(regions.into_iter().map(keep));
        runs.iter_mut().for_each(|run| run.ground = run.ground.and_then(|at| kept[at as usize]));
        Self { all, runs, rows }
    }

    pub fn row(&self, y: i32) -> &[Run] {
        &self.runs[self.rows[y as usize].clone()]
    }

    /// Returns the boxes around the larger stretches in which no ground shows.
    pub fn textures(&self, whole: Area, scale: Scale) -> Vec<Area> {
        let side = scale.of(TEXTURE_CELL).max(1);
        let (across, down) = ((whole.width() + side - 1) / side, (whole.height() + side - 1) / side);
        let mut is_bare = vec![true; (across * down) as usize];
        for y in 0..whole.height() {
            for run in self.row(y).iter().filter(|it| it.ground.is_some()) {
                let first = y / side * across;
                is_bare[(first + run.start / side) as usize..=(first + (run.end - 1) / side) as usize]
                    .fill(false);
            }
        }
        let mut found = Vec::new();
        for seed in 0..across * down {
            let (mut waiting, mut around) = (vec![(seed % across, seed / across)], None::<Area>);
            while let Some((x, y)) = waiting.pop() {
                let is_inside = (0..across).contains(&x) && (0..down).contains(&y);
                if is_inside && std::mem::take(&mut is_bare[(y * across + x) as usize]) {
                    let cell = Area::new(x * side, y * side, side, side);
                    around = Some(around.map_or(cell, |it| it.union(cell)));
                    waiting.extend([(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]);
                }
            }
            let is_large = |it: &Area| it.width().min(it.height()) >= FEWEST_TEXTURE_CELLS * side;
            found.extend(around.filter(is_large).map(|it| it.padded(side / 2).within(whole)));
        }
        found
    }
}
