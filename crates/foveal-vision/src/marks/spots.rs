//! Generates the places where a label could go, by geometry alone. A label is drawn on a filled rectangle,
//! its plate. A leader is the line from a distant plate to its element's outline.

use super::metrics::Metrics;
use crate::area::Area;

/// In CSS pixels, how far a leader may run: far enough sideways to leave a paragraph between its lines.
const REACH_ACROSS: i32 = 320;
const REACH_DOWN: i32 = 72;
/// The most positions tried along one edge, however long it is.
const STOPS: i32 = 96;

/// What a leader costs before its length is counted.
const LEADER_COST: f32 = 40.0;
/// Less than any place outside: a label inside its row cannot be mistaken for another's.
const MID_ROW_COST: f32 = 3.0;

#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub plate: Area,
    /// The line to the outline, for a plate that does not touch it.
    pub leader: Option<Leader>,
    /// 0 for the most natural place. See `layout` for the other costs on this scale.
    pub cost: f32,
}

/// Two straight legs, of which either may be empty.
pub(super) type Leader = [Area; 2];

/// Generates the spots for one label.
pub(super) struct Spots {
    pub outline: Area,
    /// The label's plate, at the origin.
    pub plate: Area,
    pub metrics: Metrics,
}

impl Spots {
    /// Returns the counterpart of another mark's spot, if that mark has the same size as this one.
    pub fn repeated(&self, outline: Area, spot: Spot) -> Option<Spot> {
        let (dx, dy) = (self.outline.left - outline.left, self.outline.top - outline.top);
        let alike = outline.moved(dx, dy) == self.outline && spot.plate.pixels() == self.plate.pixels();
        // One full row must not lead the labels of all the rest out of their rows.
        let strays = self.is_roomy() && spot.cost > MID_ROW_COST;
        (alike && !strays).then(|| Spot {
            plate: spot.plate.moved(dx, dy),
            leader: spot.leader.map(|legs| legs.map(|leg| leg.moved(dx, dy))),
            cost: spot.cost,
        })
    }

    /// Offers the spots inside the outline's ends and corners, then those around its outside.
    pub fn adjacent(&self, mut offer: impl FnMut(Spot)) {
        let (o, width, height) = (self.outline, self.plate.width(), self.plate.height());
        let mut at = |x, y, cost| offer(Spot { plate: self.plate.moved(x, y), leader: None, cost });
        let (left, centre, right) = (o.left, o.left + (o.width() - width) / 2, o.right - width);
        let (top, middle, bottom) = (o.top, o.top + (o.height() - height) / 2, o.bottom - height);
        let stroke = self.metrics.stroke;
        let (before, after) = (o.left - width + stroke, o.right - stroke);
        let (above, below) = (o.top - height + stroke, o.bottom - stroke);

        if self.is_roomy() {
            let rows: &[i32] = if self.is_one_line() { &[middle, top, bottom] } else { &[top, bottom] };
            for (rank, &y) in rows.iter().enumerate() {
                at(right, y, 2.0 * rank as f32);
                at(left, y, 2.0 * rank as f32 + 1.0);
            }
        }
        for (x, y, cost) in [
            (left.min(centre), above, 10.0),
            (left.min(centre), below, 10.5),
            (before, if self.is_one_line() { middle } else { top }, 11.0),
            (after, if self.is_one_line() { middle } else { top }, 11.5),
            (centre, above, 12.0),
            (centre, below, 12.5),
            (right, above, 13.0),
            (right, below, 13.5),
            (before, top, 14.0),
            (after, top, 14.0),
            (before, bottom, 15.0),
            (after, bottom, 15.0),
        ] {
            at(x, y, cost);
        }
    }

    /// Offers the spots along the inside of the outline, across its edges, and overhanging its corners.
    pub fn sliding(&self, mut offer: impl FnMut(Spot)) {
        let (o, width, height) = (self.outline, self.plate.width(), self.plate.height());
        let mut at = |x, y, cost| offer(Spot { plate: self.plate.moved(x, y), leader: None, cost });
        let px = |css| self.metrics.px(css);
        let stroke = self.metrics.stroke;
        let (right, bottom) = (o.right - width, o.bottom - height);
        let (above, below) = (o.top - height + stroke, o.bottom - stroke);
        let middle = o.top + (o.height() - height) / 2;

        let along = || stops(o.left, right, px(6)).rev();
        if self.is_roomy() && self.is_one_line() {
            along().for_each(|x| at(x, middle, MID_ROW_COST));
        }
        if o.height() >= 2 * height {
            along().for_each(|x| [o.top, bottom].into_iter().for_each(|y| at(x, y, 17.0)));
        }
        for y in stops(above, below, stroke) {
            let cost = if y < middle { 18.0 } else { 22.0 };
            at(o.left.min((o.left + right) / 2), y, cost);
            at(right, y, cost + 1.0);
        }
        for x in stops(o.left - width + px(4), o.right - px(4), px(4)) {
            // The further it drifts from the element, the more it seems to be a neighbour's.
            let shared = (x + width).min(o.right) - x.max(o.left);
            let drift = 1.0 - shared as f32 / width.min(o.width()) as f32;
            at(x, above, 24.0 + (150.0 * drift).min(30.0));
            at(x, below, 25.0 + (150.0 * drift).min(30.0));
        }
        for y in stops(above + px(2), below - px(2), px(2)) {
            for inset in [stroke, px(4)] {
                at(o.left - width + inset, y, 26.0);
                at(o.right - inset, y, 26.0);
            }
        }
    }

    /// Offers the spots on a straight leader, nearest first, until `offer` returns false.
    pub fn distant(&self, mut offer: impl FnMut(Spot) -> bool) {
        let (o, width, height) = (self.outline, self.plate.width(), self.plate.height());
        let stroke = self.metrics.stroke;
        let none = Area::new(0, 0, 0, 0);
        for css in (6..=REACH_ACROSS).step_by(6) {
            let length = self.metrics.px(css);
            let cost = LEADER_COST + css as f32 * 0.4;
            let mut at =
                |x, y, leg| offer(Spot { plate: self.plate.moved(x, y), leader: Some([leg, none]), cost });
            // Level with the top or the bottom, a leader runs in the gap between lines of text.
            let middle = o.top + o.height() / 2;
            for (y, top) in
                [(middle, middle - height / 2), (o.top, o.top), (o.bottom - stroke, o.bottom - height)]
            {
                if !at(o.right + length, top, Area::new(o.right, y, length, stroke)) {
                    return;
                }
                at(o.left - length - width, top, Area::new(o.left - length, y, length, stroke));
            }
            if css <= REACH_DOWN {
                let centre = o.left + o.width() / 2;
                for left in [centre - width / 2, centre, centre + stroke - width] {
                    at(left, o.top - length - height, Area::new(centre, o.top - length, stroke, length));
                    at(left, o.bottom + length, Area::new(centre, o.bottom, stroke, length));
                }
            }
        }
    }

    /// Returns the spot for a plate at any position, joined to the outline by a leader with one bend.
    pub fn remote(&self, plate: Area) -> Spot {
        let (o, stroke) = (self.outline, self.metrics.stroke);
        let (x, y) = (plate.left + plate.width() / 2, plate.top + plate.height() / 2);
        let (to_x, to_y) = (x.clamp(o.left, o.right - 1), y.clamp(o.top, o.bottom - 1));
        let across = Area::new(x.min(to_x), y, (x - to_x).abs() + stroke, stroke);
        let down = Area::new(to_x, y.min(to_y), stroke, (y - to_y).abs());
        Spot { plate, leader: Some([across, down]), cost: LEADER_COST }
    }

    /// A plate would crowd a small control, even where it hid nothing.
    fn is_roomy(&self) -> bool {
        self.outline.width() >= self.plate.width() + self.metrics.px(24)
            && self.outline.height() >= self.plate.height()
    }

    /// In a row or a field, a label reads best level with the text.
    fn is_one_line(&self) -> bool {
        self.outline.height() <= self.metrics.px(44)
    }
}

fn stops(from: i32, to: i32, step: i32) -> impl DoubleEndedIterator<Item = i32> {
    let step = step.max((to - from) / STOPS);
    (0..=(to - from).div_euclid(step)).map(move |stop| from + stop * step)
}
