//! Chooses the part of the viewport that `look` shows.

use std::collections::HashMap;

use crate::element::{Element, ElementId, Role};
use crate::geometry::Rect;
use crate::scene::Scene;
use crate::tree::Tree;

pub const PADDING: f64 = 50.0;
/// A region this large, as a share of the viewport, is not worth cropping to.
pub const LARGEST_SHARE: f64 = 0.5;
pub const FEWEST_NEW: usize = 3;
pub const BACKDROP_SHARE: f64 = 0.9;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Focus {
    pub region: Rect,
    /// What appeared there, for the legend: "dropdown", "dialog" and so on.
    pub subject: &'static str,
}

/// Returns the region to show, or `None` for the whole viewport. `clicked` is the bounds of the element that was
/// clicked since `previous`. If there is a `crop`, it is used in place of the viewport.
pub fn focus(
    previous: Option<&Scene>,
    scene: &Scene,
    clicked: Option<Rect>,
    crop: Option<Rect>,
) -> Option<Focus> {
    let previous = previous.filter(|it| it.tree.document.serial == scene.tree.document.serial)?;
    let (tree, viewport) = (&scene.tree, scene.tree.document.viewport);
    let area = crop.unwrap_or(viewport);
    let mut new = newly_rendered(previous, scene);
    new.retain(|&at| {
        let element = &tree[at];
        let is_seen = element.is_content() || element.layer.painted || element.role.is_modal_root();
        is_seen
            && !element.state.incidental
            && element
                .visible
                .is_some_and(|it| it.share_of(&viewport) < BACKDROP_SHARE && it.intersection(&area).is_some())
    });
    if new.iter().filter(|&&at| scene.is_listed(at)).count() < FEWEST_NEW {
        return None;
    }
    let boxes: Vec<Rect> = new.iter().filter_map(|&at| tree[at].visible).collect();
    let region = region(&boxes, clicked, area)?;
    let overlay = new.iter().rev().find_map(|&at| scene.layers.overlay_of(at));
    let subject = overlay.map_or("changed", |it| if it.kind.is_dialog() { "dialog" } else { "dropdown" });
    Some(Focus { region, subject })
}

/// Returns the padded box around the new and the clicked elements, if it is small enough to crop to.
pub fn region(new: &[Rect], clicked: Option<Rect>, viewport: Rect) -> Option<Rect> {
    let padded = |bounds: Rect| {
        let region = bounds.padded(PADDING).snapped_out().intersection(&viewport)?;
        (region.share_of(&viewport) < LARGEST_SHARE).then_some(region)
    };
    let bounds = Rect::around(new.iter().copied())?;
    let clicked = clicked.and_then(|it| it.intersection(&viewport));
    clicked.and_then(|it| padded(bounds.union(&it))).or_else(|| padded(bounds))
}

/// Returns the elements that are new, except those that only replaced an identical one.
fn newly_rendered(previous: &Scene, scene: &Scene) -> Vec<usize> {
    let (old, new) = (&previous.tree, &scene.tree);
    // Digits are ignored, so that a clock or a counter does not count as new.
    let identity = |element: &Element| -> (Role, String) {
        (element.role, element.name().chars().filter(|c| !c.is_numeric()).collect())
    };
    let (old_survivors, new_survivors) = (survivors_above(old, new), survivors_above(new, old));
    let mut vanished: HashMap<_, Vec<usize>> = HashMap::new();
    for index in old.indices().rev().filter(|&at| new.get(old[at].id).is_none()) {
        vanished.entry((identity(&old[index]), old_survivors[index])).or_default().push(index);
    }
    let mut is_new = |index: usize| {
        let Some(twins) = vanished.get_mut(&(identity(&new[index]), new_survivors[index])) else {
            return true;
        };
        let in_place = |twin: &mut usize| {
            let (was, is) = (old[*twin].bounds, new[index].bounds);
            // The page's own content may have scrolled, but an overlay in another place is a new overlay.
            let in_flow =
                previous.layers.overlay_of(*twin).is_none() && scene.layers.overlay_of(index).is_none();
            in_flow || ((was.x - is.x).abs() < 2.0 && (was.y - is.y).abs() < 2.0)
        };
        twins.pop_if(in_place).is_none()
    };
    new.indices().filter(|&at| old.get(new[at].id).is_none() && is_new(at)).collect()
}

/// Returns, for each element of `tree`, itself or its nearest ancestor that `other` also has.
fn survivors_above(tree: &Tree, other: &Tree) -> Vec<Option<ElementId>> {
    let mut survivors: Vec<Option<ElementId>> = Vec::with_capacity(tree.elements().len());
    for element in tree.elements() {
        survivors.push(other.get(element.id).map(|it| it.id).or_else(|| survivors[element.parent?]));
    }
    survivors
}
