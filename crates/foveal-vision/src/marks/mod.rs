//! Numbered marks: an outline round each element, and a label placed where it hides nothing.

mod grid;
mod ink;
mod label;
mod layout;
mod mask;
mod metrics;
mod outline;
mod palette;
mod spots;

use foveal_core::geometry::Rect;

use self::label::Digits;
use self::layout::Layout;
use self::metrics::Metrics;
use self::palette::Palette;
use crate::area::Area;
use crate::picture::Picture;

/// An element to mark, with its bounds in picture pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mark {
    pub id: u64,
    pub bounds: Rect,
}

/// Draws the marks, and returns where each one's label went. `scale` is picture pixels per CSS pixel.
/// `covers` gives what lies in front of the mark at a position: its outline passes under those.
///
/// Labels stay inside the picture and never overlap. A mark that has no pixel in the picture, or no
/// room anywhere for its label, is not drawn and gives `None`.
pub fn draw_marks(
    picture: &mut Picture,
    marks: &[Mark],
    scale: f64,
    covers: impl Fn(usize) -> Vec<Rect>,
) -> Vec<Option<Rect>> {
    if marks.is_empty() {
        return Vec::new();
    }
    let (canvas, metrics) = (picture.area(), Metrics::new(scale));
    let ink = ink::find(picture, metrics);
    let digits = Digits::new(metrics);

    let mut shown: Vec<(usize, Area)> = marks
        .iter()
        .enumerate()
        .filter_map(|(index, mark)| Some((index, Area::visible(&mark.bounds, canvas)?)))
        .collect();
    // Small elements have the fewest places for a label, so they choose first.
    shown.sort_by_key(|(_, bounds)| bounds.pixels());
    for (_, bounds) in &mut shown {
        *bounds = outline::fit(*bounds, &ink, canvas, metrics);
    }

    let mut layout = Layout::new(canvas, metrics, &ink, shown.iter().map(|&(_, outline)| outline));
    let mut palette = Palette::new(canvas, metrics);
    let placed: Vec<_> = shown
        .into_iter()
        .filter_map(|(index, outline)| {
            let spot = layout.place(outline, digits.plates(marks[index].id))?;
            let parts = [outline, spot.plate].into_iter().chain(spot.leader.into_iter().flatten());
            Some((index, outline, spot, palette.pick(picture, parts)))
        })
        .collect();

    // Lines go first, so that none strikes through a label; small outlines go over large ones.
    for &(index, outline, spot, colour) in placed.iter().rev() {
        let covers: Vec<Area> = covers(index).iter().filter_map(|it| Area::visible(it, canvas)).collect();
        for side in outline.sides(metrics.stroke) {
            outline::draw_line(picture, side, colour, &ink, &covers, metrics);
        }
        for line in spot.leader.into_iter().flatten() {
            outline::draw_line(picture, line, colour, &ink, &[], metrics);
        }
    }
    let mut labels = vec![None; marks.len()];
    for (index, _, spot, colour) in placed {
        digits.draw(picture, marks[index].id, spot.plate, colour);
        labels[index] = Some(spot.plate.into());
    }
    labels
}
