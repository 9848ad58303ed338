//! The second kind of evidence: something keeps the pointer from the page, and a box lies on it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::survey::{MOST_LAYERS, NEARLY_ALL, Survey};
use super::{Kind, Overlay};
use crate::element::Role;
use crate::geometry::Rect;

/// The paint order below which the pointer reaches nothing.
struct Floor {
    z: u32,
    /// The backdrop, unless the page was made inert instead.
    backdrop: Option<usize>,
}

/// Marks the overlay that blocks each realm, and adds it if no role had shown it.
pub fn apply(survey: &Survey, overlays: &mut Vec<Overlay>) {
    let tree = survey.tree;
    let floats = tree.indices().filter(|&at| tree[at].layer.floating);
    let modal_roots: BTreeSet<Option<usize>> = floats.map(|at| survey.modal_root_of(at)).collect();
    for modal_root in modal_roots {
        let floors = [highest_backdrop(survey, modal_root), inert_floor(survey, modal_root)];
        let Some(floor) = floors.into_iter().flatten().max_by_key(|floor| floor.z) else { continue };
        let Some(owner) = box_on(survey, modal_root, &floor, overlays) else { continue };
        let position = declared_in(survey, owner, floor.z, overlays).unwrap_or_else(|| {
            overlays.push(Overlay::new(survey, card_in(survey, owner), owner, Kind::Dialog));
            overlays.len() - 1
        });
        let overlay = &mut overlays[position];
        overlay.floor = Some(floor.z);
        overlay.span = overlay.span.min(owner);
    }
}

fn highest_backdrop(survey: &Survey, modal_root: Option<usize>) -> Option<Floor> {
    let tree = survey.tree;
    let could_block = |&index: &usize| {
        let layer = tree[index].layer;
        let fills = |visible: Rect| visible.share_of(&survey.viewport_of(index)) >= NEARLY_ALL;
        tree[index].visible.is_some_and(|it| layer.modal || (!layer.inert && !layer.native && fills(it)))
    };
    let blocks = |&index: &usize| {
        let element = &tree[index];
        let Some(visible) = element.visible else { return false };
        // A veil over nothing but a picture is decoration, as on a hero banner.
        let lies_under = |other: usize| {
            let other = &tree[other];
            other.layer.z < element.layer.z
                && other.role != Role::Img
                && other.visible.is_some_and(|it| visible.contains(it.center()))
        };
        element.layer.modal || survey.content_outside(index).any(lies_under)
    };
    let floats = survey
        .modal_root_members(modal_root)
        .filter(|&at| tree[at].layer.floating && survey.modal_root_of(at) == modal_root);
    let mut veils: Vec<usize> = floats.filter(could_block).collect();
    veils.sort_by_key(|&at| Reverse((tree[at].layer.z, at)));
    let backdrop = veils.into_iter().take(MOST_LAYERS).find(blocks)?;
    Some(Floor { z: tree[backdrop].layer.z, backdrop: Some(backdrop) })
}

/// Some libraries draw no backdrop, and switch the pointer off for the rest of the page.
fn inert_floor(survey: &Survey, modal_root: Option<usize>) -> Option<Floor> {
    let tree = survey.tree;
    let content = survey.content_among(survey.modal_root_members(modal_root)).iter().copied();
    let (inert, live): (Vec<usize>, Vec<usize>) =
        content.filter(|&at| survey.modal_root_of(at) == modal_root).partition(|&at| tree[at].layer.inert);
    let (floating, strays): (Vec<usize>, Vec<usize>) =
        live.iter().partition(|&&at| survey.box_of(at).is_some());
    let z = floating.iter().map(|&at| tree[at].layer.z).min()?;
    let below: Vec<usize> = inert.into_iter().filter(|&at| tree[at].layer.z < z).collect();
    let shuts_out_a_control = below.iter().any(|&at| tree[at].role.is_control() && !tree[at].state.disabled);
    (shuts_out_a_control && strays.len() * 9 <= below.len()).then_some(Floor { z, backdrop: None })
}

/// Of the boxes over the floor, the one that it was laid for: not a toast, an old header or a later popup.
fn box_on(survey: &Survey, modal_root: Option<usize>, floor: &Floor, overlays: &[Overlay]) -> Option<usize> {
    let tree = survey.tree;
    let mut boxes: Vec<usize> = Vec::new();
    for index in survey.modal_root_members(modal_root) {
        let inside_last = boxes.last().is_some_and(|&last| tree.holds(last, index));
        if tree[index].layer.floating
            && !inside_last
            && survey.modal_root_of(index) == modal_root
            && !survey.content_in(index).is_empty()
            && (survey.z_of(index) >= floor.z || Some(index) == floor.backdrop)
        {
            boxes.push(index);
        }
    }
    let is_dialog = |at: usize| {
        declared_in(survey, at, floor.z, overlays).is_some_and(|it| overlays[it].kind.is_dialog())
    };
    let predates =
        |at: usize| floor.backdrop.is_some_and(|backdrop| survey.shown(at) < survey.shown(backdrop));
    let is_furniture = |at: usize| survey.is_bar(at) || survey.is_sidebar(at) || survey.is_toast(at);
    boxes.retain(|&at| is_dialog(at) || !(predates(at) && is_furniture(at)));
    boxes.into_iter().max_by_key(|&at| {
        let holds_backdrop = floor.backdrop.is_some_and(|backdrop| tree.holds(at, backdrop));
        let standing =
            (holds_backdrop, is_dialog(at), !survey.is_toast(at), !survey.is_bar(at), !predates(at));
        (standing, Reverse(survey.shown(at)), survey.holds_focus(at), survey.extent(at).area() as u64)
    })
}

/// The overlay, already known by its role, that this box is the body or the wrapper of.
fn declared_in(survey: &Survey, owner: usize, floor: u32, overlays: &[Overlay]) -> Option<usize> {
    let tree = survey.tree;
    let stands_for_it = |overlay: &Overlay| {
        let fills_it = || survey.content_in(overlay.span).len() * 2 > survey.content_in(owner).len();
        let came_with_it = || survey.shown(overlay.root) <= survey.shown(owner);
        overlay.z >= floor
            && survey.modal_root_of(overlay.root) == survey.modal_root_of(owner)
            && (tree.holds(overlay.root, owner)
                || (tree.holds(owner, overlay.root)
                    && came_with_it()
                    && (overlay.kind.is_dialog() || fills_it())))
    };
    (0..overlays.len()).filter(|&at| stands_for_it(&overlays[at])).min_by_key(|&at| overlays[at].z)
}

/// The painted box inside a full-screen wrapper, if one holds all that the wrapper does.
fn card_in(survey: &Survey, owner: usize) -> usize {
    let (tree, all) = (survey.tree, survey.content_in(owner).len());
    let is_card = |&at: &usize| tree[at].layer.painted && survey.content_in(at).len() == all;
    tree.subtree(owner).rev().find(is_card).unwrap_or(owner)
}
