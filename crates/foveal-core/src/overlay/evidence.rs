//! Finds overlays by the four kinds of evidence, strongest first: role, blocking, focus, popup.

use std::cmp::Reverse;

use super::layout::{MOST_LAYERS, TreeLayout};
use super::{Kind, Overlay, blocking};
use crate::element::{Element, Role};

/// More boxes than this arriving at once are the page's content, not popups.
const MOST_POPUPS: usize = 32;
/// A popup may arrive with a few changes elsewhere, such as its opener's new label.
const OTHER_ARRIVALS: usize = 3;
const TALLEST_TOOLBAR: f64 = 48.0;
const LARGEST_ICON: f64 = 32.0;

pub fn overlays(layout: &TreeLayout) -> Vec<Overlay> {
    let mut overlays = by_role(layout);
    blocking::apply(layout, &mut overlays);
    overlays.retain(|overlay| {
        overlay.floor.is_some() || layout.tree[overlay.root].layer.native || !is_fixture(layout, overlay)
    });
    by_focus(layout, &mut overlays);
    by_popup(layout, &mut overlays);
    share_focus_with_openers(layout, &mut overlays);
    overlays
}

fn declared_kind(element: &Element) -> Option<Kind> {
    match (element.role, element.subrole.as_str()) {
        (_, "dialog") => Some(Kind::Dialog),
        (_, "alertdialog") => Some(Kind::AlertDialog),
        (_, "sheet") => Some(Kind::Sheet),
        (_, "popover") => Some(Kind::Popover),
        (Role::Menu, "") => Some(Kind::Menu),
        (Role::List, "listbox") => Some(Kind::List),
        _ => None,
    }
}

/// The elements in view that have an overlay's role, in tree order.
fn declared(layout: &TreeLayout) -> Vec<(usize, Kind)> {
    let tree = layout.tree;
    let mut roots: Vec<_> = tree.indices().filter_map(|at| Some((at, declared_kind(&tree[at])?))).collect();
    roots.retain(|&(at, _)| !layout.content_in(at).is_empty());
    if roots.len() > MOST_LAYERS {
        roots.sort_by_cached_key(|&(at, _)| Reverse((layout.holds_focus(at), layout.z_of(at), at)));
        roots.truncate(MOST_LAYERS);
        roots.sort_by_key(|&(at, _)| at);
    }
    roots
}

fn by_role(layout: &TreeLayout) -> Vec<Overlay> {
    let tree = layout.tree;
    let mut overlays: Vec<Overlay> = Vec::new();
    for (root, kind) in declared(layout) {
        let Some(span) = floating_span(layout, root, kind) else { continue };
        let shares_a_box = |outer: &Overlay| {
            outer.span == span || (tree.holds(outer.root, root) && layout.merely_wraps(outer.root, root))
        };
        match overlays.iter_mut().rev().take(MOST_POPUPS).find(|outer| shares_a_box(outer)) {
            // `<div popover><ul role=menu>` is one overlay, and the inner role says what kind.
            Some(outer) if outer.kind == Kind::Popover && layout.merely_wraps(outer.root, root) => {
                outer.kind = kind
            }
            Some(outer) if outer.span == span || !tree[root].layer.floating => {}
            _ => overlays.push(Overlay::new(layout, root, span, kind)),
        }
    }
    overlays
}

/// Returns the floating box of an element with an overlay's role. Without one, it is ordinary content.
fn floating_span(layout: &TreeLayout, root: usize, kind: Kind) -> Option<usize> {
    let (tree, content) = (layout.tree, layout.content_in(root));
    let floats_inside = |&at: &usize| layout.box_of(at).is_some_and(|it| tree.holds(root, it));
    if tree[root].layer.floating || (kind.is_dialog() && content.iter().all(floats_inside)) {
        return Some(root);
    }
    let around = layout.box_of(root)?;
    if kind.is_dialog() {
        let is_wrapper = layout.merely_wraps(around, root);
        return if is_wrapper { Some(around) } else { layout.covered_by(root).next().map(|_| root) };
    }
    (content.len() * 2 >= layout.content_in(around).len()).then_some(around)
}

/// Whether something with an overlay's role is only a bar, a sidebar, a toast or other content of the page.
fn is_fixture(layout: &TreeLayout, overlay: &Overlay) -> bool {
    let span = overlay.span;
    if overlay.kind.is_dialog() {
        let asked_for = overlay.was_requested && (overlay.holds_focus || overlay.kind == Kind::Popover);
        let is_tooltip = overlay.kind == Kind::Popover
            && layout.holds_any(span, |it| it.subrole == "tooltip")
            && !layout.holds_any(span, Element::is_operable);
        return (layout.is_bar(span) && !asked_for) || layout.is_toast(span) || is_tooltip;
    }
    let along_an_edge = layout.is_bar(span) || layout.is_sidebar(span);
    let covers = layout.covered_by(span).next().is_some();
    if along_an_edge {
        !(overlay.was_requested && (layout.is_anchored(span) || layout.is_controlled(span)) && covers)
    } else {
        !(covers || overlay.was_requested)
    }
}

/// Whether the box is a part or a wrapper of an overlay that is already known.
fn is_accounted_for(layout: &TreeLayout, index: usize, overlays: &[Overlay]) -> bool {
    overlays.iter().any(|overlay| {
        let is_part =
            layout.tree.holds(overlay.span, index) && layout.shown(index) <= layout.shown(overlay.root);
        is_part || layout.merely_wraps(index, overlay.span)
    })
}

fn by_focus(layout: &TreeLayout, overlays: &mut Vec<Overlay>) {
    let Some(focused) = layout.focused else { return };
    // The focus in a frame is also the focus of the box around that frame.
    let starts = std::iter::successors(Some(focused), |&at| layout.modal_root_of(at));
    let mut boxes: Vec<usize> = starts.flat_map(|at| layout.boxes_around(at)).take(MOST_POPUPS).collect();
    boxes.reverse();
    for index in boxes {
        let has_field = layout.holds_any(index, Element::is_typable);
        if is_accounted_for(layout, index, overlays)
            || layout.is_bar(index)
            || layout.is_docked(index)
            || (layout.is_announcement(index) && !has_field)
            || !layout.covers_older_content(index)
        {
            continue;
        }
        // A field and a button make a form, as in a compose window; a searchable list has no button.
        let has_button = layout.holds_any(index, |it| it.role == Role::Btn && it.subrole.is_empty());
        let kind = if has_field && has_button { Kind::Dialog } else { Kind::Popup };
        overlays.push(Overlay::new(layout, index, index, kind));
    }
}

fn by_popup(layout: &TreeLayout, overlays: &mut Vec<Overlay>) {
    let tree = layout.tree;
    let is_candidate = |&at: &usize| {
        tree[at].layer.floating
            && !layout.content_in(at).is_empty()
            && (tree[at].layer.controlled || layout.was_caused_by_input(at))
    };
    let mut candidates: Vec<usize> = tree.indices().filter(is_candidate).collect();
    if candidates.len() > MOST_POPUPS {
        candidates.retain(|&at| !is_tile(layout, at));
        candidates.truncate(MOST_POPUPS);
    }
    for index in candidates {
        if !is_accounted_for(layout, index, overlays) && is_popup(layout, index) {
            overlays.push(Overlay::new(layout, index, index, Kind::Popup));
        }
    }
}

fn is_popup(layout: &TreeLayout, index: usize) -> bool {
    let tree = layout.tree;
    if tree[index].layer.controlled && !layout.is_sidebar(index) {
        return !layout.is_bar(index) && !layout.is_toast(index);
    }
    let extent = layout.extent(index);
    let inside_opener = layout.opener(index).is_some_and(|it| it.bounds.encloses(&extent));
    if !layout
        .holds_any(index, |it| it.is_operable() && (!it.state.has_unknown_bounds || tree[index].layer.native))
        || inside_opener
        || extent.width.max(extent.height) <= LARGEST_ICON
        || layout.is_bar(index)
        || layout.is_toast(index)
        || layout.is_docked(index)
        || is_a_row_of_icons(layout, index)
    {
        return false;
    }
    if layout.covers_older_content(index) {
        return true;
    }
    // A box that covers nothing is a popup only if it opened beside its opener, or appeared alone.
    let shown = layout.shown(index);
    let came_alone =
        layout.content_outside(index).filter(|&at| layout.shown(at) == shown).count() <= OTHER_ARRIVALS;
    let opener_remains = layout.opener(index).is_none_or(|opener| tree.get(opener.id).is_some());
    opener_remains
        && !layout.is_sidebar(index)
        && !is_tile(layout, index)
        && !layout.holds_any(index, |it| it.subrole == "canvas")
        && (layout.is_anchored(index) || came_alone)
}

/// Whether the box is a toolbar such as comes up over a row or a paragraph. Its buttons belong to the page.
fn is_a_row_of_icons(layout: &TreeLayout, index: usize) -> bool {
    let is_more = |it: &Element| it.is_content() && (it.role != Role::Btn || it.text.chars().count() > 2);
    layout.extent(index).height <= TALLEST_TOOLBAR && !layout.holds_any(index, is_more)
}

/// Whether the box is one of a series of equal width, as in a virtual list or a masonry grid.
fn is_tile(layout: &TreeLayout, index: usize) -> bool {
    let (tree, tile) = (layout.tree, &layout.tree[index]);
    let previous = index
        .checked_sub(1)
        .and_then(|last| tree.self_and_ancestors(last).find(|&at| tree[at].parent == tile.parent));
    let neighbours = previous.into_iter().chain(Some(tree.subtree(index).end));
    neighbours.filter_map(|at| tree.elements().get(at)).any(|other| {
        other.parent == tile.parent
            && other.layer.floating
            && (other.bounds.width - tile.bounds.width).abs() < 1.0
    })
}

/// A dialog has not lost the focus while the focus is in a popup that was opened from it.
fn share_focus_with_openers(layout: &TreeLayout, overlays: &mut [Overlay]) {
    let tree = layout.tree;
    let focused = overlays.iter().filter(|overlay| overlay.holds_focus);
    let openers: Vec<usize> = focused.filter_map(|it| tree.index_of(layout.opener(it.root)?.id)).collect();
    for overlay in overlays {
        overlay.holds_focus |= openers.iter().any(|&opener| tree.holds(overlay.span, opener));
    }
}
