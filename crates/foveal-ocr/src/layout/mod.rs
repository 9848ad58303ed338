//! Finds a picture's flat grounds, the ink on them, and the lines that the ink forms. It recognises nothing.

mod grounds;
mod lines;
mod marks;

use foveal_vision::{Area, Picture};

pub use grounds::{Ground, Grounds};
pub use lines::Line;

pub type Rgb = [u8; 3];

/// Lengths in this crate are given for a screen with one pixel to the unit, and multiplied by this.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scale(pub f64);

impl Scale {
    pub fn of(self, units: i32) -> i32 {
        (f64::from(units) * self.0).round() as i32
    }
}

pub struct Layout {
    pub grounds: Vec<Ground>,
    pub lines: Vec<Line>,
    /// Shapes that are no part of a line of text, each with its ground.
    pub icons: Vec<Line>,
    /// The parts with no flat ground, such as photographs.
    pub textures: Vec<Area>,
}

impl Layout {
    pub fn of(picture: &Picture, scale: Scale) -> Self {
        let grounds = Grounds::of(picture, scale);
        let textures = grounds.textures(picture.area(), scale);
        let mut marks = marks::find(picture, &grounds, scale);
        marks.retain(|mark| !textures.iter().any(|it| it.padded(scale.of(4)).encloses(mark.area)));
        let (lines, mut icons) = lines::arrange(marks, scale);
        let is_an_edge = |icon: &Line| {
            let is_its = |ground: &Ground| {
                let (outer, inner) = (ground.area.padded(scale.of(4)), ground.area.padded(-scale.of(3)));
                ground.is_a_box && outer.encloses(icon.area) && inner.within(icon.area).is_empty()
            };
            icon.area.height().min(icon.area.width()) <= scale.of(5) && grounds.all.iter().any(is_its)
        };
        icons.retain(|icon| !is_an_edge(icon));
        Self { grounds: grounds.all, lines, icons, textures }
    }
}

/// How far apart two colours look, from 0 to 255.
pub fn contrast(a: Rgb, b: Rgb) -> u8 {
    let [red, green, blue] = [0, 1, 2].map(|at| u16::from(a[at].abs_diff(b[at])));
    ((red + 2 * green + blue) / 4) as u8
}

pub fn brightness(colour: Rgb) -> u8 {
    contrast(colour, [0; 3])
}

/// Disjoint sets of indices.
#[derive(Default)]
struct Sets(Vec<u32>);

impl Sets {
    fn add(&mut self) {
        self.0.push(self.0.len() as u32);
    }

    fn root(&mut self, mut index: usize) -> usize {
        while self.0[index] as usize != index {
            self.0[index] = self.0[self.0[index] as usize];
            index = self.0[index] as usize;
        }
        index
    }

    /// The root of a set is its first member.
    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}

#[cfg(test)]
mod tests {
    use foveal_core::geometry::Rect;
    use proptest::prelude::*;

    use super::*;
    use crate::items::classify;
    use crate::text::Strip;

    proptest! {
        #![proptest_config(foveal_test_support::seeded(200))]

        #[test]
        fn whatever_is_drawn_all_that_is_found_lies_in_the_picture(
            (width, height, scale) in (1..160_u32, 1..100_u32, 1..3_i32),
            shapes in prop::collection::vec((-8..160, -8..100, 1..40, 1..24, any::<Rgb>()), 0..60),
        ) {
            let mut picture = Picture::from_pixels(width, height, vec![[255; 3]; (width * height) as usize].into_iter()).unwrap();
            shapes.iter().for_each(|&(x, y, across, down, colour)| picture.fill(Rect::from(Area::new(x, y, across, down)), colour));
            let scale = Scale(scale.into());
            let layout = Layout::of(&picture, scale);
            let strips = layout.lines.iter().filter_map(|it| Strip::of(&picture, it.area, layout.grounds[it.ground].colour, scale));
            let parts = Vec::from_iter(strips.flat_map(|it| it.parts()));
            prop_assert!(parts.iter().all(|it| it.picture(scale).0.width() > it.area.width() as u32));
            let items = classify(&picture, &layout, Vec::new(), &[], scale);
            let mut areas = parts.iter().map(|it| it.area).chain(items.iter().map(|it| it.area));
            prop_assert!(areas.all(|it| !it.is_empty() && picture.area().encloses(it)));
        }
    }
}
