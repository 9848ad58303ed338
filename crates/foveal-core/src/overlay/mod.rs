//! Finds a tree's overlays, such as dialogs and menus, and their order. A wall is an overlay behind which no target can
//! match: one that blocks the page, or a dialog that has the focus and covers something.
//!
//! `layout` measures the tree, `evidence` and `blocking` find the overlays, and `Layers` places each element.

mod blocking;
mod evidence;
mod layout;

use crate::element::ElementId;
use crate::geometry::Rect;
use crate::history::History;
use crate::tree::Tree;
use layout::TreeLayout;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Dialog,
    AlertDialog,
    Sheet,
    Popover,
    Menu,
    List,
    Popup,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Dialog => "dialog",
            Kind::AlertDialog => "alertdialog",
            Kind::Sheet => "sheet",
            Kind::Popover => "popover",
            Kind::Menu => "menu",
            Kind::List => "listbox",
            Kind::Popup => "popup",
        }
    }

    /// Whether an overlay of this kind is a wall when it has the focus and covers something.
    pub fn is_dialog(self) -> bool {
        matches!(self, Kind::Dialog | Kind::AlertDialog | Kind::Sheet | Kind::Popover)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Overlay {
    /// The element that stands for it in replies.
    pub root: usize,
    /// The root with its wrappers: everything below this element belongs to the overlay.
    pub span: usize,
    pub kind: Kind,
    /// The box that a person sees.
    pub extent: Rect,
    pub holds_focus: bool,
    /// An input made it appear, or the focused element controls it.
    pub was_requested: bool,
    /// If it blocks the page: the paint order below which the pointer cannot reach.
    pub floor: Option<u32>,
    /// The target of the input that brought it up.
    pub opener: Option<ElementId>,
    /// It is painted over something. A native window always counts as being so.
    covers_content: bool,
    z: u32,
}

impl Overlay {
    fn new(layout: &TreeLayout, root: usize, span: usize, kind: Kind) -> Self {
        let is_left_behind = kind.is_dialog() && layout.has_lost_focus(span);
        Self {
            root,
            span,
            kind,
            extent: layout.extent(span),
            holds_focus: layout.holds_focus(span),
            was_requested: (layout.was_caused_by_input(root) && !is_left_behind)
                || layout.is_controlled(root),
            floor: None,
            opener: layout.opener(root).map(|it| it.id),
            covers_content: layout.tree[root].layer.native || layout.covered_by(span).next().is_some(),
            z: layout.z_of(root),
        }
    }

    pub fn is_wall(&self) -> bool {
        self.floor.is_some() || (self.kind.is_dialog() && self.holds_focus && self.covers_content)
    }

    /// Whether its matches beat equal ones below it. They do, except in a dialog that the user has left.
    fn wins_ties(&self) -> bool {
        self.is_wall() || self.holds_focus || self.was_requested || !self.kind.is_dialog()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// Behind a wall; `blocked` if that wall also keeps the pointer out.
    Behind {
        blocked: bool,
    },
    /// Painted over a wall but no part of an overlay, as a toast is.
    OverWall,
    Page,
    /// In the overlay with this index.
    In(usize),
}

impl Placement {
    pub fn is_behind(self) -> bool {
        matches!(self, Placement::Behind { .. })
    }

    /// Returns a sort key, which is lower nearer the front.
    pub fn depth(self) -> isize {
        match self {
            Placement::In(overlay) => -1 - overlay as isize,
            Placement::OverWall | Placement::Page => 0,
            Placement::Behind { .. } => 1,
        }
    }
}

#[derive(Debug, Default)]
pub struct Layers {
    /// From the bottom to the top.
    pub overlays: Vec<Overlay>,
    placements: Vec<Placement>,
    placements_without_walls: Vec<Placement>,
}

impl Layers {
    pub fn of(tree: &Tree, history: &History) -> Self {
        let mut placements = vec![Placement::Page; tree.elements().len()];
        let floats = |element: &crate::element::Element| element.layer.floating;
        if !tree.elements().iter().any(floats) {
            return Self { overlays: Vec::new(), placements_without_walls: placements.clone(), placements };
        }
        let layout = TreeLayout::new(tree, history);
        let mut overlays = evidence::overlays(&layout);
        overlays.sort_by_key(|overlay| (overlay.z, overlay.root));

        // Outer boxes first, so that an overlay nested in another keeps its own elements.
        let mut claims: Vec<(usize, usize)> = Vec::new();
        for (order, overlay) in overlays.iter().enumerate() {
            claims.extend([(overlay.span, order), (overlay.root, order)]);
        }
        claims.sort_unstable();
        for (element, order) in claims {
            placements[tree.subtree(element)].fill(Placement::In(order));
        }
        let placements_without_walls = placements.clone();
        for (order, wall) in overlays.iter().enumerate().filter(|(_, overlay)| overlay.is_wall()) {
            apply_wall(&layout, wall, order, &mut placements);
        }
        Self { overlays, placements, placements_without_walls }
    }

    pub fn placement(&self, index: usize) -> Placement {
        self.placements[index]
    }

    pub fn is_behind(&self, index: usize) -> bool {
        self.placements[index].is_behind()
    }

    pub fn overlay_of(&self, index: usize) -> Option<&Overlay> {
        self.overlay_at(self.placements[index])
    }

    /// Returns the overlay that holds the element, even if that overlay is behind a wall.
    pub fn containing_overlay(&self, index: usize) -> Option<&Overlay> {
        self.overlay_at(self.placements_without_walls[index])
    }

    fn overlay_at(&self, placement: Placement) -> Option<&Overlay> {
        match placement {
            Placement::In(order) => self.overlays.get(order),
            _ => None,
        }
    }

    /// The overlays that are not themselves behind a wall, the top one first.
    pub fn reachable(&self) -> impl Iterator<Item = &Overlay> {
        self.overlays.iter().rev().filter(|overlay| !self.placements[overlay.root].is_behind())
    }

    pub fn wall(&self) -> Option<&Overlay> {
        self.reachable().find(|overlay| overlay.is_wall())
    }

    /// Whether a match in one place wins over an equal match in another.
    pub fn outranks(&self, a: Placement, b: Placement) -> bool {
        match (a, b) {
            (Placement::In(a), Placement::In(b)) => {
                let (upper, lower) = (&self.overlays[a], &self.overlays[b]);
                a > b && (upper.wins_ties() || upper.extent.intersection(&lower.extent).is_some())
            }
            (Placement::In(a), Placement::Page | Placement::OverWall) => self.overlays[a].wins_ties(),
            (_, Placement::Behind { .. }) => !a.is_behind(),
            _ => false,
        }
    }
}

fn apply_wall(layout: &TreeLayout, wall: &Overlay, order: usize, placements: &mut [Placement]) {
    let tree = layout.tree;
    for index in layout.modal_root_members(layout.modal_root_of(wall.root)) {
        let z = tree[index].layer.z;
        let over_the_wall = match wall.floor {
            Some(floor) => z >= floor,
            None => z > wall.z && layout.shown(index) > layout.shown(wall.root),
        };
        placements[index] = match placements[index] {
            Placement::In(other) if other >= order => continue,
            Placement::Behind { blocked: true } => continue,
            Placement::Page | Placement::OverWall if over_the_wall => Placement::OverWall,
            _ => Placement::Behind { blocked: wall.floor.is_some() && !over_the_wall },
        };
    }
}
