//! A label: an id in white digits on a coloured plate.

use ab_glyph::{Font, FontRef, PxScale, point};

use super::metrics::Metrics;
use crate::area::Area;
use crate::picture::{Picture, Rgb, blend};

/// In CSS pixels. The digits are those of a 12 px font.
const DIGIT_WIDTH: i32 = 7;
const DIGIT_HEIGHT: i32 = 9;

/// The ten digits, rasterised into cells of whole pixels so that each is equally crisp wherever it goes.
pub(super) struct Digits {
    cell: Area,
    metrics: Metrics,
    coverage: [Vec<u8>; 10],
}

impl Digits {
    pub fn new(metrics: Metrics) -> Self {
        let font =
            FontRef::try_from_slice(dejavu::sans_condensed::bold()).expect("the built-in font is valid");
        let cell = Area::new(0, 0, metrics.px(DIGIT_WIDTH), metrics.px(DIGIT_HEIGHT));
        let coverage = std::array::from_fn(|digit| rasterise(&font, char::from(b'0' + digit as u8), cell));
        Self { cell, metrics, coverage }
    }

    /// The usual plate for `id` and a slimmer one for tight places, both at the origin.
    pub fn plates(&self, id: u64) -> [Area; 2] {
        let digits = self.extent(id);
        [2, 1].map(|css| self.metrics.px(css)).map(|padding| digits.padded(padding).moved(padding, padding))
    }

    fn extent(&self, id: u64) -> Area {
        let length = id.checked_ilog10().unwrap_or(0) as i32 + 1;
        Area::new(0, 0, length * self.cell.width(), self.cell.height())
    }

    pub fn draw(&self, picture: &mut Picture, id: u64, plate: Area, colour: Rgb) {
        picture.paint(plate, |_, _, pixel| *pixel = colour);
        let padding = (plate.height() - self.cell.height()) / 2;
        let mut cell = self.cell.moved(plate.left + padding, plate.top + padding);
        for digit in id.to_string().bytes() {
            let coverage = &self.coverage[usize::from(digit - b'0')];
            picture.paint(cell, |x, y, pixel| {
                let at = (y - cell.top) * cell.width() + x - cell.left;
                *pixel = blend(colour, [255; 3], coverage[at as usize]);
            });
            cell = cell.moved(cell.width(), 0);
        }
    }
}

fn rasterise(font: &FontRef, digit: char, cell: Area) -> Vec<u8> {
    /// The height of the font's flat-topped digits, in its own units.
    const FIGURE_HEIGHT: f32 = 1493.0;
    let id = font.glyph_id(digit);
    let (width, height) = (cell.width() as f32, cell.height() as f32);
    let scale = PxScale {
        x: width * font.height_unscaled() / font.h_advance_unscaled(id),
        y: height * font.height_unscaled() / FIGURE_HEIGHT,
    };
    let mut coverage = vec![0; cell.pixels() as usize];
    if let Some(glyph) = font.outline_glyph(id.with_scale_and_position(scale, point(0.0, height))) {
        let origin = glyph.px_bounds().min;
        glyph.draw(|x, y, covered| {
            let (x, y) = (x as i32 + origin.x as i32, y as i32 + origin.y as i32);
            if cell.encloses(Area::new(x, y, 1, 1)) {
                // A steeper ramp stands in for hinting: stems turn solid and counters stay open.
                coverage[(y * cell.width() + x) as usize] = (((covered - 0.5) * 1.3 + 0.52) * 255.0) as u8;
            }
        });
    }
    coverage
}
