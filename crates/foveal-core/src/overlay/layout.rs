//! Measurements of a tree that the overlay rules share: what a box holds, covers and looks like.

use std::ops::Range;

use crate::element::{Element, Role};
use crate::geometry::Rect;
use crate::history::{Epoch, History, Opener};
use crate::tree::Tree;

/// The share of the viewport from which a box counts as filling it.
pub const NEARLY_ALL: f64 = 0.85;
/// Checking a box takes a pass over the page, so only this many of the top ones are checked.
pub const MOST_LAYERS: usize = 128;
/// A popup opens at most this far from its opener.
const ANCHOR_GAP: f64 = 24.0;
const BAR_EDGE_GAP: f64 = 32.0;
const TOAST_EDGE_GAP: f64 = 80.0;
const TOAST_HEIGHT: f64 = 140.0;
/// A box that takes up this share of the one around it is a pane.
const DOCKED_SHARE: f64 = 0.7;
/// How many loose elements, such as a close button, a mere wrapper may add to what it wraps.
const WRAPPER_EXTRAS: usize = 3;

pub struct TreeLayout<'a> {
    pub tree: &'a Tree,
    history: &'a History,
    pub focused: Option<usize>,
    /// Content that is in view, in tree order.
    content: Vec<usize>,
    modal_roots: Vec<Option<usize>>,
    boxes: Vec<Option<usize>>,
    /// For each element, whether it is in a live region: an alert, a status or a log.
    announced: Vec<bool>,
}

impl<'a> TreeLayout<'a> {
    pub fn new(tree: &'a Tree, history: &'a History) -> Self {
        let mut modal_roots: Vec<Option<usize>> = Vec::new();
        let mut boxes: Vec<Option<usize>> = Vec::new();
        let mut announced: Vec<bool> = Vec::new();
        for (index, element) in tree.elements().iter().enumerate() {
            announced.push(announces(element) || element.parent.is_some_and(|parent| announced[parent]));
            let own_modal_root = element.parent.filter(|&parent| tree[parent].role.is_modal_root());
            modal_roots.push(own_modal_root.or_else(|| modal_roots[element.parent?]));
            let outer_box =
                element.parent.filter(|_| own_modal_root.is_none()).and_then(|parent| boxes[parent]);
            boxes.push(element.layer.floating.then_some(index).or(outer_box));
        }
        let in_view = |element: &Element| element.visible.is_some_and(|it| it.width > 2.0 && it.height > 2.0);
        let content = tree.indices().filter(|&at| tree[at].is_content() && in_view(&tree[at])).collect();
        Self { tree, history, focused: tree.focused(), content, modal_roots, boxes, announced }
    }

    /// The document or window that the element is in.
    pub fn modal_root_of(&self, index: usize) -> Option<usize> {
        self.modal_roots[index]
    }

    pub fn modal_root_members(&self, modal_root: Option<usize>) -> Range<usize> {
        modal_root.map_or(self.tree.indices(), |modal_root| modal_root + 1..self.tree.subtree(modal_root).end)
    }

    pub fn viewport_of(&self, index: usize) -> Rect {
        self.modal_roots[index]
            .and_then(|modal_root| self.tree[modal_root].visible)
            .unwrap_or(self.tree.document.viewport)
    }

    /// Returns the element if it floats, or else its nearest floating ancestor in the same document or window.
    pub fn box_of(&self, index: usize) -> Option<usize> {
        self.boxes[index]
    }

    /// The floating boxes around an element, from the innermost outward.
    pub fn boxes_around(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.boxes[index], move |&inner| {
            self.boxes[self.tree[inner].parent?]
                .filter(|&outer| self.modal_roots[outer] == self.modal_roots[inner])
        })
    }

    pub fn content_among(&self, range: Range<usize>) -> &[usize] {
        let first_from = |bound: usize| self.content.partition_point(|&at| at < bound);
        &self.content[first_from(range.start)..first_from(range.end.max(range.start))]
    }

    pub fn content_in(&self, index: usize) -> &[usize] {
        self.content_among(self.tree.subtree(index))
    }

    /// Returns the content of the element's document or window, without its ancestors and descendants.
    pub fn content_outside(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        let all = self.content_among(self.modal_root_members(self.modal_roots[index])).iter().copied();
        all.filter(move |&other| !self.tree.holds(index, other) && !self.tree.holds(other, index))
    }

    pub fn holds_any(&self, index: usize, test: impl Fn(&Element) -> bool) -> bool {
        self.tree.elements()[self.tree.subtree(index)].iter().any(test)
    }

    pub fn merely_wraps(&self, outer: usize, inner: usize) -> bool {
        self.tree.holds(outer, inner)
            && (outer == inner || !self.tree[inner].layer.native)
            && self.content_in(outer).len() <= self.content_in(inner).len() + WRAPPER_EXTRAS
    }

    /// Returns the lowest paint order of the element's content.
    pub fn z_of(&self, index: usize) -> u32 {
        let lowest = self.content_in(index).iter().map(|&at| self.tree[at].layer.z).min();
        lowest.unwrap_or(self.tree[index].layer.z)
    }

    /// Returns the highest paint order of the element's content. A clickable wrapper may lie far below what it holds.
    pub fn top_z_of(&self, index: usize) -> u32 {
        let highest = self.content_in(index).iter().map(|&at| self.tree[at].layer.z).max();
        highest.unwrap_or(self.tree[index].layer.z)
    }

    /// The box that a person sees, whatever size the wrappers have.
    pub fn extent(&self, index: usize) -> Rect {
        if self.tree[index].layer.native {
            return self.tree[index].bounds;
        }
        let viewport = self.viewport_of(index);
        let seen = self.tree.elements()[self.tree.subtree(index)]
            .iter()
            .filter(|element| element.layer.painted || element.is_content())
            .filter_map(|element| element.visible)
            .filter(|visible| visible.share_of(&viewport) < NEARLY_ALL);
        Rect::around(seen).unwrap_or(self.tree[index].bounds)
    }

    /// The content that the box is painted over.
    pub fn covered_by(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        let (z, extent) = (self.z_of(index), self.extent(index).padded(-1.0));
        self.content_outside(index).filter(move |&other| {
            self.tree[other].visible.is_some_and(|it| it.intersection(&extent).is_some())
                && self.top_z_of(other) < z
        })
    }

    /// Whether the box came later than something that it covers. A list that keeps re-rendering
    /// its rows is as old as its container.
    pub fn covers_older_content(&self, index: usize) -> bool {
        let shown = self.shown(index);
        self.covered_by(index).any(|other| {
            let container = self.tree[other].parent.filter(|&parent| !self.tree.holds(parent, index));
            let oldest = container.into_iter().flat_map(|parent| self.tree.self_and_ancestors(parent));
            std::iter::once(other)
                .chain(oldest.take_while(|&above| !self.tree.holds(above, index)))
                .any(|at| self.shown(at) < shown)
        })
    }

    pub fn shown(&self, index: usize) -> Epoch {
        self.history.shown(self.tree[index].id)
    }

    /// A box that appears after an input has settled counts only if it opens beside that input's target.
    pub fn was_caused_by_input(&self, index: usize) -> bool {
        let input = self.history.cause_of(self.tree[index].id);
        input.is_some_and(|input| !input.had_settled_by(self.shown(index)) || self.is_anchored(index))
    }

    pub fn opener(&self, index: usize) -> Option<Opener> {
        self.history.cause_of(self.tree[index].id)?.opener
    }

    pub fn is_anchored(&self, index: usize) -> bool {
        self.opener(index).is_some_and(|opener| opener.bounds.gap_to(&self.extent(index)) <= ANCHOR_GAP)
    }

    pub fn is_controlled(&self, index: usize) -> bool {
        self.box_of(index).is_some_and(|at| self.tree[at].layer.controlled)
    }

    /// Whether the focus is inside the element, or on its wrapper.
    pub fn holds_focus(&self, index: usize) -> bool {
        self.focused.is_some_and(|focused| {
            let on_wrapper = !self.tree[focused].role.is_modal_root() && self.merely_wraps(focused, index);
            self.tree.holds(index, focused) || on_wrapper
        })
    }

    /// Whether the focus was inside the element, and has moved to another.
    pub fn has_lost_focus(&self, index: usize) -> bool {
        self.history.has_held_focus(self.tree[index].id)
            && self.focused.is_some_and(|at| !self.tree[at].role.is_modal_root())
            && !self.holds_focus(index)
    }

    fn is_pinned(&self, index: usize) -> bool {
        self.tree[index].layer.pinned || self.content_in(index).iter().any(|&at| self.tree[at].layer.pinned)
    }

    /// Whether it is a pinned bar, such as a header, a footer or a cookie notice.
    pub fn is_bar(&self, index: usize) -> bool {
        let (extent, viewport) = (self.extent(index), self.viewport_of(index));
        let width = extent.width.max(self.tree[index].bounds.width * f64::from(self.hugs_content(index)));
        self.is_pinned(index)
            && width >= viewport.width * 0.8
            && extent.height <= viewport.height * 0.4
            && (extent.y - viewport.y).min(viewport.bottom() - extent.bottom()) <= BAR_EDGE_GAP
    }

    /// Whether the element's bounds are about as tall as its content, so that their width can be trusted.
    fn hugs_content(&self, index: usize) -> bool {
        (1.0..=self.extent(index).height + 2.0 * BAR_EDGE_GAP).contains(&self.tree[index].bounds.height)
    }

    /// Whether it is a pane of an application's layout, or came with one as its part.
    pub fn is_docked(&self, index: usize) -> bool {
        self.boxes_around(index)
            .take_while(|&at| self.shown(at) == self.shown(index))
            .any(|at| self.is_a_pane(at))
    }

    /// A pane says that it is one, or fills most of an older box that holds it.
    fn is_a_pane(&self, index: usize) -> bool {
        let (tree, pane) = (self.tree, &self.tree[index]);
        let says_so = |at: usize| matches!(tree[at].subrole.as_str(), "tabpanel" | "main");
        let fills = |&holder: &usize| {
            let room = tree[holder].bounds;
            // A layer that lets the pointer through only carries a popup, whatever its size.
            !pane.layer.inert
                && self.shown(holder) < self.shown(index)
                && room.padded(1.0).encloses(&pane.bounds)
                && pane.bounds.area() >= room.area() * DOCKED_SHARE
        };
        let holder = pane.parent.and_then(|parent| self.box_of(parent));
        let wraps_a_pane =
            tree.children(index).any(|at| says_so(at) && self.content_in(at) == self.content_in(index));
        !pane.layer.native && (says_so(index) || wraps_a_pane || holder.filter(fills).is_some())
    }

    pub fn is_sidebar(&self, index: usize) -> bool {
        let (bounds, viewport) = (self.tree[index].bounds, self.viewport_of(index));
        bounds.height >= viewport.height * 0.8
            && (bounds.x - viewport.x).min(viewport.right() - bounds.right()) <= BAR_EDGE_GAP
    }

    /// Whether most of its content is in a live region, or it only wraps one.
    pub fn is_announcement(&self, index: usize) -> bool {
        let content = self.content_in(index);
        content.iter().filter(|&&at| self.announced[at]).count() * 2 >= content.len().max(1)
            || self.tree.subtree(index).any(|at| announces(&self.tree[at]) && self.merely_wraps(index, at))
    }

    /// Whether it is a notice that needs no answer: a live region, or a small box near an edge.
    pub fn is_toast(&self, index: usize) -> bool {
        if self.holds_focus(index) || self.holds_any(index, Element::takes_value) {
            return false;
        }
        let (extent, viewport) = (self.extent(index), self.viewport_of(index));
        let by_an_edge = (extent.y - viewport.y).min(viewport.bottom() - extent.bottom()) <= TOAST_EDGE_GAP;
        let has_items = self.holds_any(index, |it| matches!(it.role, Role::Menuitem | Role::Option));
        let looks_like_one =
            self.is_pinned(index) && by_an_edge && extent.height <= TOAST_HEIGHT && !has_items;
        (self.is_announcement(index) && (by_an_edge || !self.is_anchored(index)))
            || (looks_like_one && !self.is_anchored(index))
    }
}

fn announces(element: &Element) -> bool {
    matches!(element.subrole.as_str(), "alert" | "status" | "log")
}
