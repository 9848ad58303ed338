//! Gives each mark a colour that differs from its neighbours' and from what it is drawn on.

use super::grid::Grid;
use super::metrics::Metrics;
use crate::area::Area;
use crate::picture::{Picture, Rgb};

/// Mid tones: dark enough to carry white digits, and light enough to show on a dark page.
const COLOURS: [Rgb; 7] = [
    [217, 38, 38],
    [23, 105, 235],
    [18, 132, 58],
    [146, 66, 230],
    [180, 92, 0],
    [0, 127, 143],
    [208, 32, 144],
];
/// Pairs that are hard to tell apart as thin lines: red and pink, red and brown, green and teal, blue and teal.
const LOOKALIKES: [[usize; 2]; 4] = [[0, 6], [0, 4], [2, 5], [1, 5]];

/// In CSS pixels, how far away another mark still counts as a neighbour.
const REACH: i32 = 48;

pub(super) struct Palette {
    metrics: Metrics,
    given: Grid<(Area, usize)>,
}

impl Palette {
    pub fn new(canvas: Area, metrics: Metrics) -> Self {
        Self { metrics, given: Grid::new(canvas, metrics) }
    }

    /// Picks the colour for a mark made of `parts`: its outline, its label and any leader.
    pub fn pick(&mut self, picture: &Picture, parts: impl Iterator<Item = Area> + Clone) -> Rgb {
        let parts = parts.map(|part| part.within(picture.area())).filter(|part| !part.is_empty());
        let reach = self.metrics.px(REACH);
        let mut clash = [0; COLOURS.len()];
        for part in parts.clone() {
            self.given.near(part.padded(reach)).for_each(|((other, colour), _)| {
                clash[colour] = clash[colour].max(2 * reach - part.gap_to(other));
            });
            let ground = picture.at(part.left + part.width() / 8, part.top + part.height() / 2);
            for (clash, colour) in clash.iter_mut().zip(COLOURS) {
                if (0..3).all(|c| colour[c].abs_diff(ground[c]) < 70) {
                    *clash = (*clash).max(2 * reach - 1);
                }
            }
        }
        let with_lookalikes = |colour: usize| {
            let pairs = LOOKALIKES.iter().filter(|pair| pair.contains(&colour));
            pairs.flatten().map(|&other| clash[other] * 3 / 4).fold(clash[colour], i32::max)
        };
        let chosen =
            (0..COLOURS.len()).min_by_key(|&colour| (with_lookalikes(colour), clash[colour])).unwrap_or(0);
        for part in parts {
            self.given.insert(part, (part, chosen));
        }
        COLOURS[chosen]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_colour_carries_white_digits_and_shows_on_black() {
        for colour in COLOURS {
            let [r, g, b] = colour.map(|c| ((f64::from(c) / 255.0 + 0.055) / 1.055).powf(2.4));
            let luminance = 0.2126 * r + 0.7152 * g + 0.0722 * b;
            assert!(1.05 / (luminance + 0.05) >= 4.5, "{colour:?} under white");
            assert!((luminance + 0.05) / 0.05 >= 4.0, "{colour:?} on black");
        }
    }
}
