//! Finds the parts of the last walk that still hold, so that a large window costs only what has changed in it.
//!
//! GTK 3 answers from its live widgets, and paints whatever it changes. So a node that has sent no event, and over which
//! nothing has been painted, is as it was.

use std::collections::{HashMap, HashSet};

use foveal_core::geometry::Rect;

use super::link::Object;
use super::sheet::Sheet;
use super::vocabulary::Kind;
use super::walk::Node;
use crate::screen::Handle;

/// Past this many, it is quicker to walk everything.
const MOST_CHANGES: usize = 4096;

/// Where on the screen a node was, and in which window.
pub type Place = (Option<Handle>, Rect);

/// What has happened to an application since its last walk.
#[derive(Default)]
pub struct Changes {
    pub objects: HashSet<Object>,
    pub painted: Vec<(Handle, Rect)>,
    /// Anything may have changed.
    pub is_total: bool,
}

impl Changes {
    pub fn limit_size(&mut self) {
        if self.objects.len() + self.painted.len() > MOST_CHANGES {
            *self = Self { is_total: true, ..Self::default() };
        }
    }

    fn painted_in(&self, (host, bounds): Place) -> impl Iterator<Item = Rect> {
        let own = self.painted.iter().filter(move |(window, _)| host.is_none_or(|it| it == *window));
        own.filter_map(move |(_, area)| area.intersection(&bounds))
    }
}

#[derive(Default)]
pub struct Unchanged<'a> {
    nodes: &'a [Node],
    /// The roots of the subtrees that are as they were.
    indices: HashMap<&'a Object, usize>,
    /// Each sheet, with the parts of it that were painted, in the toolkit's units.
    sheets: HashMap<&'a Object, (&'a Sheet, Vec<Rect>)>,
}

impl<'a> Unchanged<'a> {
    /// Each node's children come after it. With `has_popups`, a menu may have opened or closed.
    pub fn of(
        nodes: &'a [Node],
        places: &HashMap<usize, Place>,
        changes: &Changes,
        has_popups: bool,
    ) -> Self {
        let place_of = |index: usize| places.get(&index).filter(|it| !it.1.is_empty()).copied();
        let mut has_changed = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            has_changed[index] = changes.objects.contains(&node.object)
                || node.sheet.is_some()
                || (has_popups && matches!(node.facts.kind, Kind::Menu | Kind::ComboBox))
                || place_of(index).is_some_and(|it| changes.painted_in(it).next().is_some())
                || node.children.iter().any(|&child| has_changed[child]);
        }
        // What has no place of its own, such as a row out of view, may have changed with its parent.
        let holds = |&(index, _): &(usize, &Node)| !has_changed[index] && place_of(index).is_some();
        let indices =
            nodes.iter().enumerate().filter(holds).map(|(index, node)| (&node.object, index)).collect();
        let sheet = |(index, node): (usize, &'a Node)| {
            let (sheet, place, own) = (node.sheet.as_deref()?, place_of(index)?, node.extents?);
            let in_its_units = |it: Rect| {
                it.moved(-place.1.x, -place.1.y).scaled(own.width / place.1.width).moved(own.x, own.y)
            };
            Some((&node.object, (sheet, changes.painted_in(place).map(in_its_units).collect())))
        };
        Self { nodes, indices, sheets: nodes.iter().enumerate().filter_map(sheet).collect() }
    }

    /// Appends the object's subtree if that is as it was, and returns the index of its root.
    pub fn copy(&self, object: &Object, to: &mut Vec<Node>) -> Option<usize> {
        Some(self.copy_from(*self.indices.get(object)?, to))
    }

    fn copy_from(&self, index: usize, to: &mut Vec<Node>) -> usize {
        let own = to.len();
        to.push(self.nodes[index].clone());
        to[own].children =
            self.nodes[index].children.iter().map(|&child| self.copy_from(child, to)).collect();
        own
    }

    pub fn sheet(&self, object: &Object) -> Option<(&Sheet, &[Rect])> {
        self.sheets.get(object).map(|(sheet, painted)| (*sheet, &painted[..]))
    }
}
