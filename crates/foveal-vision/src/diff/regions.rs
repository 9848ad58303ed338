//! Gathers changed pixels into boxes.

use super::tiles::{SIDE, Tiles};
use crate::area::Area;

/// Boxes with fewer pixels than this between them become one. Pixels of touching tiles are always this near,
/// so the result does not depend on where the tiles fall.
const NEAR: i32 = 2 * SIDE;

/// Tight boxes, no two of them near each other.
pub(super) fn find(changes: &Tiles) -> Vec<Area> {
    let mut boxes = runs(changes);
    loop {
        let count = boxes.len();
        boxes = merge_near(boxes);
        if boxes.len() == count {
            return boxes;
        }
    }
}

/// A box for each level run of changed tiles, which leaves far fewer to merge.
fn runs(changes: &Tiles) -> Vec<Area> {
    let mut boxes: Vec<Area> = Vec::new();
    for area in (0..changes.total()).filter(|&tile| !changes.is_clean(tile)).map(|tile| changes.bounds(tile))
    {
        match boxes.last_mut() {
            Some(last) if are_near(*last, area) => *last = last.union(area),
            _ => boxes.push(area),
        }
    }
    boxes
}

/// One sweep downwards. A box that has grown may have come near another, so it takes more than one.
fn merge_near(mut boxes: Vec<Area>) -> Vec<Area> {
    boxes.sort_by_key(|area| area.top);
    let (mut passed, mut open) = (Vec::new(), Vec::<Area>::new());
    for area in boxes {
        passed.extend(open.extract_if(.., |other| other.bottom + NEAR <= area.top));
        let merged = open.extract_if(.., |other| are_near(*other, area)).fold(area, Area::union);
        open.push(merged);
    }
    passed.extend(open);
    passed
}

fn are_near(one: Area, other: Area) -> bool {
    !one.padded(NEAR).within(other).is_empty()
}
