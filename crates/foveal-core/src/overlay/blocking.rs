//! Finds overlays that block the page: a box that lies over a backdrop, or over content that is inert.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::layout::{MOST_LAYERS, NEARLY_ALL, TreeLayout};
use super::{Kind, Overlay};
use crate::element::Role;
use crate::geometry::Rect;

/// The paint order below which the pointer reaches nothing.
struct Floor {
    z: u32,
    /// The backdrop, unless the page was made inert instead.
    backdrop: Option<usize>,
}

/// Marks the overlay that blocks each document or window, and adds it if it was not found by its role.
pub fn apply(layout: &TreeLayout, overlays: &mut Vec<Overlay>) {
    let tree = layout.tree;
    let floats = tree.indices().filter(|&at| tree[at].layer.floating);
    let modal_roots: BTreeSet<Option<usize>> = floats.map(|at| layout.modal_root_of(at)).collect();
    for modal_root in modal_roots {
        let floors = [highest_backdrop(layout, modal_root), inert_floor(layout, modal_root)];
        let Some(floor) = floors.into_iter().flatten().max_by_key(|floor| floor.z) else { continue };
        let Some(owner) = box_on(layout, modal_root, &floor, overlays) else { continue };
        let position = declared_in(layout, owner, floor.z, overlays).unwrap_or_else(|| {
            overlays.push(Overlay::new(layout, card_in(layout, owner), owner, Kind::Dialog));
            overlays.len() - 1
        });
        let overlay = &mut overlays[position];
        overlay.floor = Some(floor.z);
        overlay.span = overlay.span.min(owner);
    }
}

fn highest_backdrop(layout: &TreeLayout, modal_root: Option<usize>) -> Option<Floor> {
    let tree = layout.tree;
    let could_block = |&index: &usize| {
        let layer = tree[index].layer;
        let fills = |visible: Rect| visible.share_of(&layout.viewport_of(index)) >= NEARLY_ALL;
        tree[index].visible.is_some_and(|it| layer.modal || (!layer.inert && !layer.native && fills(it)))
    };
    let blocks = |&index: &usize| {
        let element = &tree[index];
        let Some(visible) = element.visible else { return false };
        // A layer that covers only a picture is decoration, as on a hero banner.
        let lies_under = |other: usize| {
            let (top, other) = (layout.top_z_of(other), &tree[other]);
            top < element.layer.z
                && other.role != Role::Img
                && other.visible.is_some_and(|it| visible.contains(it.center()))
        };
        element.layer.modal || layout.content_outside(index).any(lies_under)
    };
    let floats = layout
        .modal_root_members(modal_root)
        .filter(|&at| tree[at].layer.floating && layout.modal_root_of(at) == modal_root);
    let mut backdrops: Vec<usize> = floats.filter(could_block).collect();
    backdrops.sort_by_key(|&at| Reverse((tree[at].layer.z, at)));
    let backdrop = backdrops.into_iter().take(MOST_LAYERS).find(blocks)?;
    Some(Floor { z: tree[backdrop].layer.z, backdrop: Some(backdrop) })
}

/// Some libraries draw no backdrop, and switch the pointer off for the rest of the page.
fn inert_floor(layout: &TreeLayout, modal_root: Option<usize>) -> Option<Floor> {
    let tree = layout.tree;
    let content = layout.content_among(layout.modal_root_members(modal_root)).iter().copied();
    let (inert, live): (Vec<usize>, Vec<usize>) =
        content.filter(|&at| layout.modal_root_of(at) == modal_root).partition(|&at| tree[at].layer.inert);
    let (floating, in_flow): (Vec<usize>, Vec<usize>) =
        live.iter().partition(|&&at| layout.box_of(at).is_some());
    let z = floating.iter().map(|&at| tree[at].layer.z).min()?;
    let below: Vec<usize> = inert.into_iter().filter(|&at| tree[at].layer.z < z).collect();
    let shuts_out_a_control = below.iter().any(|&at| tree[at].role.is_control() && !tree[at].state.disabled);
    (shuts_out_a_control && in_flow.len() * 9 <= below.len()).then_some(Floor { z, backdrop: None })
}

/// Returns the box that the page was blocked for, and not a toast, an older header or a later popup.
fn box_on(layout: &TreeLayout, root: Option<usize>, floor: &Floor, overlays: &[Overlay]) -> Option<usize> {
    let tree = layout.tree;
    let mut boxes: Vec<usize> = Vec::new();
    for index in layout.modal_root_members(root) {
        let inside_last = boxes.last().is_some_and(|&last| tree.holds(last, index));
        if tree[index].layer.floating
            && !inside_last
            && layout.modal_root_of(index) == root
            && !layout.content_in(index).is_empty()
            && (layout.z_of(index) >= floor.z || Some(index) == floor.backdrop)
        {
            boxes.push(index);
        }
    }
    let is_dialog = |at: usize| {
        declared_in(layout, at, floor.z, overlays).is_some_and(|it| overlays[it].kind.is_dialog())
    };
    let predates =
        |at: usize| floor.backdrop.is_some_and(|backdrop| layout.shown(at) < layout.shown(backdrop));
    let is_fixture = |at: usize| layout.is_bar(at) || layout.is_sidebar(at) || layout.is_toast(at);
    boxes.retain(|&at| is_dialog(at) || !(predates(at) && is_fixture(at)));
    boxes.into_iter().max_by_key(|&at| {
        let holds_backdrop = floor.backdrop.is_some_and(|backdrop| tree.holds(at, backdrop));
        let rank = (holds_backdrop, is_dialog(at), !layout.is_toast(at), !layout.is_bar(at), !predates(at));
        (rank, Reverse(layout.shown(at)), layout.holds_focus(at), layout.extent(at).area() as u64)
    })
}

/// Returns the position of the overlay, already found by its role, whose body or wrapper this box is.
fn declared_in(layout: &TreeLayout, owner: usize, floor: u32, overlays: &[Overlay]) -> Option<usize> {
    let tree = layout.tree;
    let stands_for_it = |overlay: &Overlay| {
        let fills_it = || layout.content_in(overlay.span).len() * 2 > layout.content_in(owner).len();
        let came_with_it = || layout.shown(overlay.root) <= layout.shown(owner);
        overlay.z >= floor
            && layout.modal_root_of(overlay.root) == layout.modal_root_of(owner)
            && (tree.holds(overlay.root, owner)
                || (tree.holds(owner, overlay.root)
                    && came_with_it()
                    && (overlay.kind.is_dialog() || fills_it())))
    };
    (0..overlays.len()).filter(|&at| stands_for_it(&overlays[at])).min_by_key(|&at| overlays[at].z)
}

/// Returns the painted box that holds all of a full-screen wrapper's content, or else the wrapper.
fn card_in(layout: &TreeLayout, owner: usize) -> usize {
    let (tree, all) = (layout.tree, layout.content_in(owner).len());
    let is_card = |&at: &usize| tree[at].layer.painted && layout.content_in(at).len() == all;
    tree.subtree(owner).rev().find(is_card).unwrap_or(owner)
}
