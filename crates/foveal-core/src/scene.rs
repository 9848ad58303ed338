//! A tree together with its overlays: what every command starts from.

use std::sync::Arc;

use crate::element::{Element, Role};
use crate::geometry::Point;
use crate::history::History;
use crate::overlay::{Layers, Overlay, Placement};
use crate::tree::Tree;

/// What `scope_of` can say.
pub const SCOPES: [&str; 8] =
    ["page", "dialog", "alertdialog", "sheet", "popover", "menu", "listbox", "popup"];

#[derive(Debug)]
pub struct Scene {
    pub tree: Arc<Tree>,
    pub layers: Layers,
}

impl Scene {
    /// Adds a newly read tree to the history, and finds its overlays.
    pub fn observe(tree: Arc<Tree>, history: &mut History) -> Self {
        history.note_read(&tree);
        Self { layers: Layers::of(&tree, history), tree }
    }

    /// Returns an overlay's name for replies, such as `dialog (id=3200)`.
    pub fn title_of(&self, overlay: &Overlay) -> String {
        format!("{} (id={})", overlay.kind.name(), self.tree[overlay.root].short_id())
    }

    pub fn front_title(&self) -> Option<String> {
        self.layers.reachable().next().map(|overlay| self.title_of(overlay))
    }

    /// The kind of overlay that the element is in.
    pub fn scope_of(&self, index: usize) -> &'static str {
        self.layers.containing_overlay(index).map_or(SCOPES[0], |overlay| overlay.kind.name())
    }

    /// Whether the overlay is a native popup with only entries to pick from, such as a field's completions.
    pub fn lists_completions(&self, overlay: &Overlay) -> bool {
        let (root, span) = (&self.tree[overlay.root], self.tree.subtree(overlay.root));
        let is_more = |it: &Element| it.takes_value() || matches!(it.role, Role::Btn | Role::Menuitem);
        root.role != Role::Window && root.layer.native && !self.tree.elements()[span].iter().any(is_more)
    }

    /// The element's own subrole, or the kind of overlay that it turned out to be.
    pub fn subrole(&self, index: usize) -> &str {
        let own = self.tree[index].subrole.as_str();
        match self.layers.overlays.iter().find(|overlay| overlay.root == index) {
            Some(overlay) if own.is_empty() => overlay.kind.name(),
            _ => own,
        }
    }

    /// Whether replies list the element. They leave out bare wrappers, and text that repeats its control's name.
    pub fn is_listed(&self, index: usize) -> bool {
        let element = &self.tree[index];
        if element.state.incidental {
            return false;
        }
        if element.is_operable() || element.state.focused {
            return true;
        }
        if element.is_content() {
            let part = element.name();
            let mut around =
                self.tree.self_and_ancestors(index).skip(1).take(3).map(|above| &self.tree[above]);
            return !around.any(|whole| whole.is_content() && !part.is_empty() && whole.text.contains(part));
        }
        let is_wrapper = element.role == Role::Group && element.label.is_empty();
        let is_surface = element.role.is_modal_root() && element.parent.is_none();
        !is_surface && (!is_wrapper || !self.subrole(index).is_empty())
    }

    /// The topmost content at a point, or the control that it is part of.
    pub fn element_at(&self, point: Point) -> Option<usize> {
        let tree = &self.tree;
        let is_hit = |&at: &usize| {
            let element = &tree[at];
            let is_solid = element.is_content() || element.layer.painted;
            let is_shut_out = self.layers.placement(at) == Placement::Behind { blocked: true };
            is_solid && !is_shut_out && element.visible.is_some_and(|it| it.contains(point))
        };
        let top = tree.indices().filter(is_hit).max_by_key(|&at| (tree[at].layer.z, at))?;
        tree.self_and_ancestors(top).find(|&at| tree[at].is_operable()).or(Some(top))
    }

    /// Returns a sort key for lists: the front layer first, and within a layer what is in view.
    pub fn list_rank(&self, index: usize) -> (isize, bool) {
        (self.layers.placement(index).depth(), self.tree[index].visible.is_none())
    }
}
