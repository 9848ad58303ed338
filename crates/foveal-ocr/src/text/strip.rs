//! A line's ink, with the colours taken out, so that the same words look the same when they are dimmed or highlighted.

use std::ops::Range;

use foveal_vision::{Area, Picture};

use crate::layout::{Rgb, Scale, contrast};

/// From this share of the strongest ink on, out of 255, a pixel counts as a part of a letter.
const INK: u8 = 72;
/// Two drawings of one line differ by no more than this in any pixel.
const TOLERANCE: u8 = 40;
/// A longer line is recognised in parts, which is more accurate, and spares most of it when its end changes.
const LONGEST_IN_HEIGHTS: i32 = 22;

#[derive(Debug, Clone)]
pub struct Strip {
    pub area: Area,
    /// That of the strongest ink with the ground.
    pub contrast: u8,
    ink: Vec<u8>,
}

impl Strip {
    pub fn of(picture: &Picture, area: Area, ground: Rgb, scale: Scale) -> Option<Self> {
        let pixels =
            || (area.top..area.bottom).flat_map(|y| &picture.row(y)[area.left as usize..area.right as usize]);
        let strongest = pixels().map(|&it| contrast(it, ground)).max()?.max(1);
        let ink = pixels()
            .map(|&it| (u32::from(contrast(it, ground)) * 255 / u32::from(strongest)) as u8)
            .collect();
        // Grey words may stand beside black ones, so nothing is cut from the ends unless it is much fainter.
        let mut strip = Self { area, contrast: strongest, ink }.trimmed(0..area.width(), INK / 2)?;
        let width = strip.area.width() as usize;
        for area in strip.underlines(scale).into_iter().chain(strip.caret(scale)) {
            let rows = strip.ink.chunks_mut(width).take(area.bottom as usize).skip(area.top as usize);
            rows.for_each(|row| row[area.left as usize..area.right as usize].fill(0));
        }
        // A stroke by itself is a caret or a separator.
        strip.trimmed(0..strip.area.width(), INK / 2).filter(|it| it.area.width() > scale.of(2))
    }

    /// Returns the columns of any line that marks a menu's shortcut, which would make "l" look like "!".
    fn underlines(&self, scale: Scale) -> Vec<Area> {
        let (width, height) = (self.area.width(), self.area.height());
        let baseline = self.baseline(0..width).unwrap_or(height);
        let hanging = |x: i32| {
            let top = (baseline + 1..height).find(|&y| self.at(x, y) >= INK * 2)?;
            let is_thin = (top + scale.of(2)..height).all(|y| self.at(x, y) < INK);
            (is_thin && (baseline..top).all(|y| self.at(x, y) < INK / 2)).then_some(top)
        };
        let tops = Vec::from_iter((0..width).map(|x| (x, hanging(x))));
        let under_a_letter = |run: &[(i32, Option<i32>)]| {
            let (area, top) = (Area::new(run[0].0, baseline, run.len() as i32, height - baseline), run[0].1?);
            // The hook of a "g" hangs from the stroke beside it.
            let is_a_stem = |x: i32| (0..width).contains(&x) && self.at(x, top - 1) >= INK / 2;
            let is_a_hook = is_a_stem(area.left - 1) || is_a_stem(area.right);
            let has_a_letter = run.iter().any(|it| self.at(it.0, baseline / 2) >= INK);
            (area.width() >= scale.of(3) && has_a_letter && !is_a_hook).then_some(area)
        };
        tops.chunk_by(|a, b| a.1 == b.1).filter_map(under_a_letter).collect()
    }

    fn at(&self, x: i32, y: i32) -> u8 {
        self.ink[(y * self.area.width() + x) as usize]
    }

    /// Returns the rows from the highest ink in a column to the lowest.
    fn reach_of(&self, x: i32, least: u8) -> Option<Range<i32>> {
        let mut inked = (0..self.area.height()).filter(|&y| self.at(x, y) >= least);
        let top = inked.next()?;
        Some(top..inked.next_back().unwrap_or(top) + 1)
    }

    fn trimmed(&self, columns: Range<i32>, least: u8) -> Option<Self> {
        let column = |x: i32| self.reach_of(x, least).map(|it| Area::new(x, it.start, 1, it.end - it.start));
        let part = columns.filter_map(column).reduce(Area::union)?;
        let ink = (part.top..part.bottom)
            .flat_map(|y| (part.left..part.right).map(move |x| self.at(x, y)))
            .collect();
        Some(Self { area: part.moved(self.area.left, self.area.top), ink, ..*self })
    }

    fn baseline(&self, columns: impl Iterator<Item = i32>) -> Option<i32> {
        let mut bottoms = Vec::from_iter(columns.filter_map(|x| Some(self.reach_of(x, INK)?.end)));
        bottoms.sort_unstable();
        bottoms.get(bottoms.len() * 6 / 10).copied()
    }

    /// A caret is solid, and reaches higher than any letter and lower than the baseline.
    fn caret(&self, scale: Scale) -> Option<Area> {
        let (width, height) = (self.area.width(), self.area.height());
        let is_solid = |x: &i32| (0..height).all(|y| self.at(*x, y) >= INK / 2);
        let start = (0..width).find(is_solid)?;
        let caret = start..start + (start..width).take_while(is_solid).count() as i32;
        let others = || (0..width).filter(|x| !caret.contains(x));
        let is_clear = |columns: Range<i32>| {
            columns.clone().all(|x| (0..width).contains(&x) && self.reach_of(x, INK).is_none())
        };
        let is_a_spaced_bar =
            is_clear(start - scale.of(3)..start) && is_clear(caret.end..caret.end + scale.of(3));
        let top = others().filter_map(|x| self.reach_of(x, INK)).map(|it| it.start).min()?;
        let stands_out = top >= 1 && height - self.baseline(others())? >= scale.of(2);
        (stands_out && !is_a_spaced_bar && caret.end - start < height)
            .then(|| Area::new(start, 0, caret.end - start, height))
    }

    /// Returns the stretches of columns with no ink.
    pub fn gaps(&self) -> Vec<Range<i32>> {
        let blank = Vec::from_iter((0..self.area.width()).filter(|&x| self.reach_of(x, INK).is_none()));
        blank.chunk_by(|a, b| a + 1 == *b).map(|it| it[0]..it[it.len() - 1] + 1).collect()
    }

    /// Counts the shapes between the gaps that are more than a dot or a dash.
    pub fn count_tall_shapes(&self) -> usize {
        let heights = Vec::from_iter(
            (0..self.area.width()).map(|x| self.reach_of(x, INK).map_or(0, |it| it.len() as i32)),
        );
        heights
            .split(|&it| it == 0)
            .filter(|shape| shape.iter().any(|it| it * 5 >= self.area.height() * 2))
            .count()
    }

    /// Divides a long line at wide gaps. Each part keeps the line's height.
    pub fn parts(&self) -> Vec<Self> {
        let (height, gaps) = (self.area.height(), self.gaps());
        let (mut parts, mut start, longest) = (Vec::new(), 0, height * LONGEST_IN_HEIGHTS);
        while start < self.area.width() {
            let near_the_end =
                gaps.iter().filter(|it| (start + longest / 2..start + longest).contains(&it.start));
            let cut = match self.area.width() - start > longest + longest / 4 {
                true => near_the_end
                    .max_by_key(|it| it.len())
                    .cloned()
                    .unwrap_or(start + longest..start + longest),
                false => self.area.width()..self.area.width(),
            };
            let ink = (0..height).flat_map(|y| (start..cut.start).map(move |x| self.at(x, y))).collect();
            parts.push(Self {
                area: Area::new(self.area.left + start, self.area.top, cut.start - start, height),
                ink,
                ..*self
            });
            start = cut.end;
        }
        parts
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        self.ink.len() == other.ink.len()
            && self.ink.iter().zip(&other.ink).all(|(a, b)| a.abs_diff(*b) <= TOLERANCE)
    }

    /// Returns it black on white, with room for any ascenders and descenders that it lacks, and its margin at each side.
    pub fn picture(&self, scale: Scale) -> (Picture, i32) {
        let (width, height) = (self.area.width(), self.area.height());
        let baseline = self.baseline(0..width).unwrap_or(height).max(height * 2 / 3);
        let above = baseline.max(scale.of(9));
        let (top, bottom) =
            (baseline - above - (above + 3) / 6, height.max(baseline + above * 3 / 10) + (above + 6) / 12);
        let margin = (bottom - top) / 5 + 1;
        let grey = |x: i32, y: i32| match (0..width).contains(&x) && (0..height).contains(&y) {
            true => [255 - self.at(x, y); 3],
            false => [255; 3],
        };
        let pixels = (top..bottom).flat_map(|y| (-margin..width + margin).map(move |x| grey(x, y)));
        let picture = Picture::from_pixels((width + 2 * margin) as u32, (bottom - top) as u32, pixels);
        (picture.expect("a strip has ink"), margin)
    }
}
