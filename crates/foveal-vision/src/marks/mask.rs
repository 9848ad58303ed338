//! One bit for each pixel, so that a label-sized area is tested in a few operations.

use crate::area::Area;

#[derive(Clone)]
pub(super) struct Mask {
    canvas: Area,
    /// Words in a row. The last is spare, so that shifts do not spill into the next row.
    stride: usize,
    words: Vec<u64>,
}

#[derive(Clone, Copy)]
pub(super) enum Axis {
    Across,
    Down,
}

impl Mask {
    pub fn new(canvas: Area) -> Self {
        let stride = (canvas.width() as usize).div_ceil(64) + 1;
        Self { canvas, stride, words: vec![0; stride * canvas.height() as usize] }
    }

    /// Fills a row from bytes that are each 0 or 1, padded to a multiple of 64.
    pub fn set_row(&mut self, y: usize, flags: &[u8]) {
        // The multiplication gathers the low bits of eight bytes in the top byte.
        let gather =
            |eight: [u8; 8]| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        for (word, flags) in self.words[y * self.stride..].iter_mut().zip(flags.as_chunks::<64>().0) {
            let eights = flags.as_chunks().0;
            *word = u64::from_le_bytes(std::array::from_fn(|i| gather(eights[i])));
        }
    }

    /// The point must lie in the picture.
    pub fn get(&self, x: i32, y: i32) -> bool {
        self.words[y as usize * self.stride + x as usize / 64] >> (x % 64) & 1 == 1
    }

    pub fn fill(&mut self, area: Area) {
        for (column, bits) in self.columns(area) {
            column.for_each(|index| self.words[index] |= bits);
        }
    }

    pub fn any(&self, area: Area) -> bool {
        self.columns(area).any(|(mut column, bits)| column.any(|index| self.words[index] & bits != 0))
    }

    pub fn count(&self, area: Area) -> u32 {
        let mut count = 0;
        for (column, bits) in self.columns(area) {
            count += column.map(|index| (self.words[index] & bits).count_ones()).sum::<u32>();
        }
        count
    }

    pub fn add(&mut self, other: &Mask) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
    }

    /// Clears every straight run of `length` pixels or more.
    pub fn remove_runs(&mut self, axis: Axis, length: usize) {
        let mut runs = self.clone();
        doubling(length).for_each(|by| runs.keep_followed(axis, by));
        runs.extend(axis, length - 1);
        self.words.iter_mut().zip(&runs.words).for_each(|(word, run)| *word &= !run);
    }

    /// Smears every set pixel rightwards or downwards.
    pub fn extend(&mut self, axis: Axis, pixels: usize) {
        for by in doubling(pixels + 1) {
            match axis {
                Axis::Across => {
                    let mut before = 0;
                    for word in &mut self.words {
                        (*word, before) = (*word | *word << by | before >> (64 - by), *word);
                    }
                }
                Axis::Down => {
                    let words = by * self.stride;
                    (words..self.words.len()).rev().for_each(|i| self.words[i] |= self.words[i - words]);
                }
            }
        }
    }

    /// Keeps the pixels that have a set pixel `by` further on.
    fn keep_followed(&mut self, axis: Axis, by: usize) {
        match axis {
            Axis::Across => {
                for i in 1..self.words.len() {
                    self.words[i - 1] &= self.words[i - 1] >> by | self.words[i] << (64 - by);
                }
            }
            Axis::Down => {
                let words = by * self.stride;
                let end = self.words.len().saturating_sub(words);
                (0..end).for_each(|i| self.words[i] &= self.words[i + words]);
                self.words[end..].fill(0);
            }
        }
    }

    /// For each column of words that `area` touches, their indices and the bits that it covers in them.
    fn columns(
        &self,
        area: Area,
    ) -> impl Iterator<Item = (impl Iterator<Item = usize> + use<>, u64)> + use<> {
        let area = area.within(self.canvas);
        let area = if area.is_empty() { Area::new(0, 0, 0, 0) } else { area };
        let [left, top, right, bottom] = [area.left, area.top, area.right, area.bottom].map(|n| n as usize);
        let stride = self.stride;
        (left / 64..right.div_ceil(64)).map(move |column| {
            let (from, to) = (left.saturating_sub(column * 64), (right - column * 64).min(64));
            let bits = u64::MAX >> (64 - (to - from)) << from;
            ((top..bottom).map(move |y| y * stride + column), bits)
        })
    }
}

/// Shifts, each shorter than a word, that together grow one pixel to `length`.
fn doubling(length: usize) -> impl Iterator<Item = usize> {
    let mut reached = 1;
    std::iter::from_fn(move || {
        let by = reached.min(length - reached).min(63);
        reached += by;
        (by > 0).then_some(by)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const CANVAS: Area = Area { left: 0, top: 0, right: 200, bottom: 100 };

    #[test]
    fn counts_are_exact_across_words_and_clipped_to_the_picture() {
        let mut mask = Mask::new(CANVAS);
        mask.fill(Area::new(60, -5, 500, 10));
        assert_eq!(mask.count(CANVAS.padded(50)), 140 * 5);
        assert_eq!(mask.count(Area::new(58, 4, 8, 8)), 6);
        assert!(!mask.any(Area::new(0, 0, 60, 100)));
    }

    #[test]
    fn only_runs_of_the_full_length_are_removed() {
        for (axis, short, long) in [
            (Axis::Across, Area::new(50, 1, 19, 1), Area::new(50, 3, 20, 1)),
            (Axis::Down, Area::new(1, 81, 1, 19), Area::new(3, 80, 1, 20)),
        ] {
            let mut mask = Mask::new(CANVAS);
            mask.fill(short);
            mask.fill(long);
            mask.remove_runs(axis, 20);
            assert_eq!((mask.count(short), mask.count(long)), (19, 0));
        }
    }
}
