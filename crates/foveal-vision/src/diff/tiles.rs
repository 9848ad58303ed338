//! A set of pixels, as one word for each tile of 8x8, so that later steps pass over a clean tile at once.

use std::fmt;

use crate::area::Area;
use crate::picture::{Picture, Rgb};

pub(super) const SIDE: i32 = 8;
/// The perceptual weights of red, green and blue. Unlike brightness, the sum also detects a change of hue.
const WEIGHTS: [i32; 3] = [3, 4, 2];

#[derive(Clone, PartialEq)]
pub(super) struct Tiles {
    columns: i32,
    rows: i32,
    /// A byte for each row of a tile, from the top; in a byte, the lowest bit is leftmost.
    words: Vec<u64>,
}

impl Tiles {
    pub fn new(canvas: Area) -> Self {
        let [columns, rows] = [canvas.width(), canvas.height()].map(|side| (side + SIDE - 1) / SIDE);
        Self { columns, rows, words: vec![0; (columns * rows) as usize] }
    }

    /// The pixels whose colours are more than `threshold` apart, unless the sizes differ.
    pub fn differing(a: &Picture, b: &Picture, threshold: f64) -> Option<Self> {
        if a.area() != b.area() {
            return None;
        }
        let limit =
            (threshold.clamp(0.0, 1.0).powi(2) * f64::from(squared_distance([0; 3], [255; 3]))) as i32;
        let bits = |a: &[Rgb], b: &[Rgb]| {
            let differ = a.iter().zip(b).map(|(&a, &b)| squared_distance(a, b) > limit);
            differ.rfold(0, |bits, differs| bits << 1 | u64::from(differs))
        };
        let mut tiles = Self::new(a.area());
        for (y, (a, b)) in (0..).zip(a.rows().zip(b.rows())) {
            if a.as_flattened() == b.as_flattened() {
                continue;
            }
            let words = &mut tiles.words[(y / SIDE * tiles.columns) as usize..];
            let ((a, a_end), (b, b_end)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
            for (word, (a, b)) in words.iter_mut().zip(a.iter().zip(b)) {
                if a.as_flattened() != b.as_flattened() {
                    *word |= bits(a, b) << (y % SIDE * SIDE);
                }
            }
            if !a_end.is_empty() {
                words[a.len()] |= bits(a_end, b_end) << (y % SIDE * SIDE);
            }
        }
        Some(tiles)
    }

    /// The area must lie in the picture.
    pub fn fill(&mut self, area: Area) {
        for row in area.top / SIDE..=(area.bottom - 1) / SIDE {
            for column in area.left / SIDE..=(area.right - 1) / SIDE {
                let part = area.moved(-column * SIDE, -row * SIDE).within(Area::new(0, 0, SIDE, SIDE));
                let line = ((1u64 << part.width()) - 1) << part.left;
                let word = &mut self.words[(row * self.columns + column) as usize];
                (part.top..part.bottom).for_each(|y| *word |= line << (y * SIDE));
            }
        }
    }

    pub fn remove(&mut self, other: &Tiles) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= !other);
    }

    pub fn count(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    pub fn contains(&self, x: i32, y: i32) -> bool {
        let (column, row) = (x / SIDE, y / SIDE);
        column < self.columns
            && row < self.rows
            && self.words[(row * self.columns + column) as usize] >> (y % SIDE * SIDE + x % SIDE) & 1 == 1
    }

    /// Tiles are numbered from 0 up to this, row by row.
    pub fn total(&self) -> usize {
        self.words.len()
    }

    pub fn is_clean(&self, tile: usize) -> bool {
        self.words[tile] == 0
    }

    pub fn is_full(&self, tile: usize) -> bool {
        self.words[tile] == u64::MAX
    }

    pub fn clear(&mut self, tile: usize) {
        self.words[tile] = 0;
    }

    /// The tile's top left pixel.
    pub fn origin(&self, tile: usize) -> (i32, i32) {
        (tile as i32 % self.columns * SIDE, tile as i32 / self.columns * SIDE)
    }

    /// The tile's pixels, counted from its origin.
    pub fn pixels(&self, tile: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
        let mut word = self.words[tile];
        std::iter::from_fn(move || {
            let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
            word &= word - 1;
            Some((bit % SIDE as usize, bit / SIDE as usize))
        })
    }

    /// The box around the pixels of a tile that is not clean.
    pub fn bounds(&self, tile: usize) -> Area {
        let ((left, top), word) = (self.origin(tile), self.words[tile]);
        let columns = word.to_le_bytes().into_iter().fold(0, |all, row| all | row);
        Area {
            left: left + columns.trailing_zeros() as i32,
            top: top + word.trailing_zeros() as i32 / SIDE,
            right: left + SIDE - columns.leading_zeros() as i32,
            bottom: top + SIDE - word.leading_zeros() as i32 / SIDE,
        }
    }

    /// The tile and those that touch it.
    pub fn around(&self, tile: usize) -> impl Iterator<Item = usize> + use<> {
        let (columns, rows) = (self.columns as usize, self.rows as usize);
        let (column, row) = (tile % columns, tile / columns);
        let near = |middle: usize, count: usize| middle.saturating_sub(1)..(middle + 2).min(count);
        near(row, rows).flat_map(move |row| near(column, columns).map(move |column| row * columns + column))
    }
}

impl fmt::Debug for Tiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tiles({} pixels)", self.count())
    }
}

fn squared_distance(a: Rgb, b: Rgb) -> i32 {
    let part = |c: usize| {
        let step = i32::from(a[c]) - i32::from(b[c]);
        WEIGHTS[c] * step * step
    };
    part(0) + part(1) + part(2)
}
