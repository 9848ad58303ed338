//! Chooses a spot for each label in turn, by what it would hide and whom it would seem to belong to.

use std::collections::BTreeMap;

use super::grid::Grid;
use super::mask::Mask;
use super::metrics::Metrics;
use super::spots::{Spot, Spots};
use crate::area::Area;

/// The cost of touching any ink at all, and then of each CSS pixel of it.
const INK_TOUCHED: f32 = 30.0;
const INK_COVERED: f32 = 4.0;
/// The cost of lying wholly inside an unrelated element.
const INSIDE_OTHER: f32 = 160.0;
/// The cost of almost touching an unrelated element.
const NEIGHBOUR_NEAR: f32 = 10.0;
/// The cost of lying along nearly as much of an unrelated element as of its own.
const NEIGHBOUR_AS_NEAR: f32 = 50.0;
/// The cost of almost touching text at either end, where the id could be read as part of it.
const TEXT_NEAR: f32 = 8.5;
/// The cost of using the slim plate, which is a little harder to read.
const SLIM: f32 = 16.0;
/// The cost of each CSS pixel that a leader runs through an unrelated element.
const LEADER_INSIDE_OTHER: f32 = 1.5;
/// The cost of each CSS pixel of a leader that is lost in ink, under a label or on another leader.
const LEADER_LOST: f32 = 6.0;
/// The discount for the spot that a similar mark took, so that the labels of a list or a toolbar line up.
const REPEAT_DISCOUNT: f32 = 8.0;

pub(super) struct Layout<'a> {
    canvas: Area,
    metrics: Metrics,
    ink: &'a Mask,
    outlines: Grid<Area>,
    plates: Mask,
    leaders: Mask,
    /// The outline and the spot of the mark placed last.
    previous: Option<(Area, Spot)>,
    /// For each plate width, how many slots of the last-resort sweep are known to be taken.
    swept: BTreeMap<i32, i32>,
}

impl<'a> Layout<'a> {
    pub fn new(canvas: Area, metrics: Metrics, ink: &'a Mask, all: impl Iterator<Item = Area>) -> Self {
        let mut outlines = Grid::new(canvas, metrics);
        all.for_each(|outline| outlines.insert(outline, outline));
        let (plates, leaders) = (Mask::new(canvas), Mask::new(canvas));
        Self { canvas, metrics, ink, outlines, plates, leaders, previous: None, swept: BTreeMap::new() }
    }

    /// Takes the best free spot for either of a label's plates.
    pub fn place(&mut self, outline: Area, plates: [Area; 2]) -> Option<Spot> {
        let [usual, slim] = plates.map(|plate| Spots { outline, plate, metrics: self.metrics });
        let best = self.best(&usual, &slim);
        self.previous = best.map(|spot| (outline, spot));
        let spot = best.or_else(|| self.sweep(slim.plate).map(|plate| slim.remote(plate)))?;
        // The margin keeps two ids from reading as one.
        self.plates.fill(spot.plate.padded(self.metrics.stroke));
        spot.leader.into_iter().flatten().for_each(|leg| self.leaders.fill(leg));
        Some(spot)
    }

    /// Likely spots come first, so that most of the rest are dismissed without a look at the pixels.
    fn best(&self, usual: &Spots, slim: &Spots) -> Option<Spot> {
        let (mut best, mut limit) = (None, f32::INFINITY);
        let mut consider = |spot: Spot, extra: f32| {
            let could_win = spot.cost + extra < limit;
            if could_win && let Some(cost) = self.cost(usual.outline, spot, limit - extra) {
                (best, limit) = (Some(spot), cost + extra);
            }
            could_win
        };
        let sizes = [(usual, 0.0), (slim, SLIM)];
        for (spots, extra) in sizes {
            if let Some(spot) = self.previous.and_then(|(outline, spot)| spots.repeated(outline, spot)) {
                consider(spot, extra - spot.leader.map_or(REPEAT_DISCOUNT, |_| spot.cost / 3.0));
            }
        }
        for (spots, extra) in sizes {
            spots.adjacent(|spot| _ = consider(spot, extra));
            spots.sliding(|spot| _ = consider(spot, extra));
        }
        usual.distant(|spot| consider(spot, 0.0));
        best
    }

    /// Returns the whole cost of a spot, if it is free and costs less than `limit`.
    fn cost(&self, outline: Area, spot: Spot, limit: f32) -> Option<f32> {
        let below_limit = |cost: f32| (cost < limit).then_some(cost);
        let mut cost = spot.cost;
        if !self.canvas.encloses(spot.plate) {
            return None;
        }
        let per_css_pixel = 1.0 / (self.metrics.scale * self.metrics.scale);
        let hides_ink = self.ink.any(spot.plate);
        if hides_ink && cost + INK_TOUCHED >= limit || self.plates.any(spot.plate) {
            return None;
        }
        if hides_ink {
            let hidden = self.ink.count(spot.plate);
            cost = below_limit(cost + INK_TOUCHED + INK_COVERED * hidden as f32 * per_css_pixel)?;
            // The element's own text counts double.
            cost += INK_COVERED * self.ink.count(spot.plate.within(outline)) as f32 * per_css_pixel;
        }
        let room = self.metrics.px(3);
        if self.ink.any(Area { left: spot.plate.left - room, right: spot.plate.right + room, ..spot.plate }) {
            cost += TEXT_NEAR;
        }
        cost = below_limit(cost + self.ambiguity_cost(outline, spot.plate))?;
        let mut lost = self.leaders.count(spot.plate);
        for leg in spot.leader.into_iter().flatten() {
            lost += self.ink.count(leg) + self.plates.count(leg) + self.leaders.count(leg);
            let crossed = self.foreign_pixels(outline, leg.padded(1)) / 3.0;
            cost += LEADER_INSIDE_OTHER * crossed * per_css_pixel;
        }
        below_limit(cost + LEADER_LOST * lost as f32 * per_css_pixel)
    }

    /// The cost of seeming to belong to another element.
    fn ambiguity_cost(&self, outline: Area, plate: Area) -> f32 {
        let halo = if outline.encloses(plate) { plate } else { plate.padded(self.metrics.px(3)) };
        let near = self.foreign_pixels(outline, halo);
        if near == 0.0 {
            return 0.0;
        }
        let inside = self.foreign_pixels(outline, plate);
        let in_doubt = near - inside > 0.6 * halo.within(outline).pixels() as f32;
        let nearness = if in_doubt { NEIGHBOUR_AS_NEAR } else { NEIGHBOUR_NEAR };
        nearness + INSIDE_OTHER * inside / plate.pixels() as f32
    }

    /// How much of `area` lies in other marks. Those that hold this one, as a row holds its checkbox, do not count.
    fn foreign_pixels(&self, outline: Area, area: Area) -> f32 {
        let slack = self.metrics.px(4);
        let others = self.outlines.near(area).filter(|(other, _)| !other.padded(slack).encloses(outline));
        others.map(|(other, cell)| other.within(cell).within(area).pixels()).sum::<i64>() as f32
    }

    /// Returns the first free slot in the whole picture. Slots only ever fill, so each is passed over once.
    fn sweep(&mut self, plate: Area) -> Option<Area> {
        let step = self.metrics.px(4);
        let slots = |room: i32| (room.div_euclid(step) + 1).max(0);
        let columns = slots(self.canvas.width() - plate.width());
        let end = columns * slots(self.canvas.height() - plate.height());
        let at = |slot: i32| plate.moved(slot % columns * step, slot / columns * step);
        let next = self.swept.entry(plate.width()).or_default();
        *next = (*next..end).find(|&slot| !self.plates.any(at(slot))).unwrap_or(end);
        (*next < end).then(|| at(*next))
    }
}
