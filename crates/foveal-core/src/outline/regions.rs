//! Divides a scene into regions: messages, overlays, the main content, and the navigation around it.
//!
//! Landmarks are used where a page has them. Otherwise a region is known by its place and its shape.

use super::blocks::{Block, Grouper};
use super::lines::{Line, lines_of, sole_window};
use crate::element::Role;
use crate::geometry::Rect;
use crate::overlay::{self, Placement};
use crate::scene::Scene;
use crate::tree::Tree;

/// A live region with more elements than this is content, not a message.
const LARGEST_MESSAGE: usize = 10;
const LOWEST_HEADER: f64 = 100.0;
const TALLEST_FOOTER: f64 = 80.0;
/// A side column takes at most this share of the width, and lies within `SIDE_MARGIN` of it from an edge.
const WIDEST_SIDE: f64 = 0.3;
const SIDE_MARGIN: f64 = 0.34;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Alert,
    Status,
    Overlay(overlay::Kind),
    Main,
    Nav,
    Header,
    Aside,
    Footer,
    /// What a wall keeps out of reach.
    Behind,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Alert => "alert",
            Self::Status => "status",
            Self::Overlay(kind) => kind.name(),
            Self::Main => "main",
            Self::Nav => "nav",
            Self::Header => "header",
            Self::Aside => "aside",
            Self::Footer => "footer",
            Self::Behind => "behind",
        }
    }

    pub fn is_message(self) -> bool {
        matches!(self, Self::Alert | Self::Status)
    }

    /// Whether it surrounds the main content, and so is often the same from page to page.
    pub fn is_surrounding(self) -> bool {
        matches!(self, Self::Nav | Self::Header | Self::Aside | Self::Footer)
    }
}

#[derive(Debug)]
pub struct Region {
    pub kind: Kind,
    /// The index of the element that a search can be scoped to, if one holds just this region.
    pub element: Option<usize>,
    pub lines: Vec<Line>,
}

/// Returns the regions in the order in which a person notices them.
pub fn regions_of(scene: &Scene) -> Vec<Region> {
    let (tree, layers, grouper) = (&*scene.tree, &scene.layers, Grouper::new(&scene.tree));
    let region = |kind, element, block: Option<Block>| {
        block.map(|block| Region { kind, element, lines: lines_of(tree, &[&block], element) })
    };
    let (mut regions, mut is_message) = (Vec::new(), vec![false; tree.elements().len()]);
    for index in tree.indices() {
        let is_an_overlay = || layers.overlays.iter().any(|it| tree.holds(index, it.root));
        if let Some(kind) = message_kind(tree, index).filter(|_| !is_message[index] && !is_an_overlay()) {
            is_message[tree.subtree(index)].fill(true);
            regions.extend(region(kind, None, grouper.block(index, &|_| true)));
        }
    }
    regions.sort_by_key(|it| it.kind != Kind::Alert);
    for (order, overlay) in layers.overlays.iter().enumerate().rev() {
        // An overlay's heading has its name, so the title inside it is left out.
        let name = tree[overlay.root].name();
        let title =
            tree.subtree(overlay.root).skip(1).find(|&at| tree[at].is_content() && tree[at].name() == name);
        let title = title.filter(|&at| !tree[at].is_operable());
        let is_in_it =
            |at| layers.placement(at) == Placement::In(order) && !is_message[at] && Some(at) != title;
        let (kind, element) = (Kind::Overlay(overlay.kind), Some(overlay.root));
        let empty = (!layers.is_behind(overlay.root)).then(|| Region { kind, element, lines: Vec::new() });
        regions.extend(region(kind, element, grouper.block(overlay.span, &is_in_it)).or(empty));
    }
    let roots = || tree.indices().filter(|&at| tree[at].parent.is_none());
    let is_on_the_page =
        |at| matches!(layers.placement(at), Placement::Page | Placement::OverWall) && !is_message[at];
    regions.extend(grouper.of_all(roots(), &is_on_the_page).iter().flat_map(|page| divide(tree, page)));
    if layers.wall().is_some() {
        let behind = grouper.of_all(roots(), &|at| layers.is_behind(at) && !is_message[at]);
        regions.extend(region(Kind::Behind, None, behind));
    }
    regions
}

/// Returns an element and all that is in it as one region.
pub fn region_inside(scene: &Scene, index: usize) -> Vec<Region> {
    let block = Grouper::new(&scene.tree).block(index, &|_| true);
    let kind = scene
        .layers
        .overlays
        .iter()
        .find(|it| it.root == index)
        .map_or(Kind::Main, |it| Kind::Overlay(it.kind));
    let element = (kind != Kind::Main).then_some(index);
    Vec::from_iter(block.map(|block| Region {
        kind,
        element,
        lines: lines_of(&scene.tree, &[&block], element),
    }))
}

fn message_kind(tree: &Tree, index: usize) -> Option<Kind> {
    let kind = match tree[index].subrole.as_str() {
        "alert" => Kind::Alert,
        "status" => Kind::Status,
        _ => return None,
    };
    // A message in a row or a sentence means little apart from it.
    let is_a_part =
        tree.self_and_ancestors(index).skip(1).any(|at| tree[at].role == Role::Row || tree[at].is_content());
    let inside = &tree.elements()[tree.subtree(index)];
    let has_words = inside.iter().any(|it| it.is_content() && !it.is_operable());
    (inside.len() <= LARGEST_MESSAGE && has_words && !is_a_part && !inside.iter().any(|it| it.takes_value()))
        .then_some(kind)
}

/// Returns the page's main content, and then the regions around it.
fn divide(tree: &Tree, page: &Block) -> Vec<Region> {
    let root = page.element.map(|index| &tree[index]);
    let area = sole_window(tree).map_or(tree.document.viewport, |it| it.bounds);
    let scrolled = root.and_then(|it| it.scroll).map_or(0.0, |it| it.offset.y);
    let landmark = tree.indices().find(|&at| tree[at].subrole == "main" && tree[at].visible.is_some());
    let mut divider = Divider { tree, area, scrolled, page: page.bounds, landmark, parts: Vec::new() };
    divider.add(page, &[]);
    let mut parts = divider.parts;
    if parts.iter().all(|(kind, _)| *kind != Kind::Main) {
        parts = vec![(Kind::Main, page)];
    }
    let mut regions = Vec::new();
    for kind in [Kind::Main, Kind::Aside, Kind::Nav, Kind::Header, Kind::Footer] {
        let blocks = Vec::from_iter(parts.iter().filter(|it| it.0 == kind).map(|it| it.1));
        let element = match blocks[..] {
            [] => continue,
            [only] if kind != Kind::Main && only.item.is_none() => only.element,
            _ => None,
        };
        regions.push(Region { kind, element, lines: lines_of(tree, &blocks, element) });
    }
    regions
}

struct Divider<'a, 'b> {
    tree: &'a Tree,
    /// The viewport, or the window.
    area: Rect,
    scrolled: f64,
    /// The box around all of the page's content.
    page: Rect,
    landmark: Option<usize>,
    parts: Vec<(Kind, &'b Block)>,
}

impl<'b> Divider<'_, 'b> {
    fn add(&mut self, block: &'b Block, siblings: &[Block]) {
        if let Some(kind) = self.surrounding_kind(block, siblings) {
            return self.parts.push((kind, block));
        }
        let element = block.element.map(|index| &self.tree[index]);
        let is_content = element.is_some_and(|it| {
            matches!(it.role, Role::Table | Role::List | Role::Row)
                || matches!(it.subrole.as_str(), "form" | "article")
        });
        let is_a_frame = element.is_some_and(|it| it.role.is_modal_root() && it.parent.is_some());
        let is_layout = !is_content && !is_a_frame && block.item.is_none();
        let count = self.parts.len();
        if is_layout
            && (siblings.len() < 2
                || block.bounds.width > self.area.width * WIDEST_SIDE
                || self.holds_landmark(block))
        {
            block.children.iter().for_each(|child| self.add(child, &block.children));
        }
        // A block with no other region inside stays whole, so that its rows are found.
        if self.parts[count..].iter().all(|it| it.0 == Kind::Main) {
            self.parts.truncate(count);
            self.parts.push((Kind::Main, block));
        }
    }

    fn holds_landmark(&self, block: &Block) -> bool {
        self.landmark.is_some()
            && (block.element == self.landmark || block.children.iter().any(|it| self.holds_landmark(it)))
    }

    fn surrounding_kind(&self, block: &Block, siblings: &[Block]) -> Option<Kind> {
        let (tree, bounds, area) = (self.tree, block.bounds, self.area);
        if siblings.len() < 2 || self.holds_landmark(block) {
            return None;
        }
        let is_in_landmark = self.landmark.map(|main| tree.holds(main, block.first));
        let is_mostly_controls = block.control_count * 2 >= block.item_count;
        let side_kind = if is_mostly_controls { Kind::Nav } else { Kind::Aside };
        let is_beside = |other: &Block| {
            let overlaps = other.bounds.y < bounds.bottom() && bounds.y < other.bounds.bottom();
            let is_apart = other.bounds.x >= bounds.right() - 1.0 || other.bounds.right() <= bounds.x + 1.0;
            overlaps && is_apart && other.bounds.width > bounds.width * 1.5 && !other.is_level()
        };
        let is_at_an_edge = bounds.right() - area.x <= area.width * SIDE_MARGIN
            || area.right() - bounds.x <= area.width * SIDE_MARGIN;
        let is_a_side = bounds.width <= area.width * WIDEST_SIDE
            && is_at_an_edge
            && block.item_count > 2
            && !block.is_level()
            && siblings.iter().any(is_beside);
        let top = bounds.y - area.y + if tree[block.first].layer.pinned { 0.0 } else { self.scrolled };
        let is_a_strip = block.control_count > 1 && is_mostly_controls && !block.is_row;
        let is_at_the_top =
            top + bounds.height <= LOWEST_HEADER && self.page.bottom() > bounds.bottom() + LOWEST_HEADER;
        let is_at_the_bottom = bounds.bottom() >= self.page.bottom() - 1.0
            && bounds.bottom() + self.scrolled >= area.bottom() - TALLEST_FOOTER;
        let has_fields = || {
            let mut items = Vec::new();
            block.items(&mut items);
            items.iter().filter_map(|it| it.index()).filter(|&at| tree[at].takes_value()).count() > 1
        };
        match (block.element.map_or("", |index| tree[index].subrole.as_str()), is_in_landmark) {
            (_, Some(true)) => (is_a_side && !has_fields()).then_some(side_kind),
            ("nav", _) if !is_at_the_top => Some(Kind::Nav),
            ("aside", _) => Some(Kind::Aside),
            _ if is_a_side && !has_fields() => Some(side_kind),
            ("nav", _) | (_, Some(false)) if is_at_the_top => Some(Kind::Header),
            (_, Some(false)) if is_at_the_bottom && bounds.height <= area.height / 2.0 => Some(Kind::Footer),
            _ if is_a_strip && is_at_the_top && bounds.width > area.width * WIDEST_SIDE && !has_fields() => {
                Some(Kind::Header)
            }
            _ if is_a_strip
                && is_at_the_bottom
                && bounds.height <= TALLEST_FOOTER
                && bounds.width > area.width / 2.0 =>
            {
                Some(Kind::Footer)
            }
            _ => None,
        }
    }
}
