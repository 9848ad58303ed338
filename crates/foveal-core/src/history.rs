//! Records when each element first appeared, and after which input. Overlay detection needs both.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use crate::element::ElementId;
use crate::geometry::Rect;
use crate::tree::Tree;

const INPUTS_KEPT: usize = 64;

/// Counts the reads of one document: an element with a greater epoch was shown later.
pub type Epoch = u64;

/// The element that an input went to, and that may have opened an overlay.
#[derive(Debug, Clone, Copy)]
pub struct Opener {
    pub id: ElementId,
    pub bounds: Rect,
    shown: Epoch,
}

#[derive(Debug, Clone, Copy)]
pub struct InputRecord {
    pub opener: Option<Opener>,
    after: Epoch,
    /// The first read after the input's effects had settled.
    settled: Option<Epoch>,
}

impl InputRecord {
    /// Whether the input had already settled before the read `shown`.
    pub fn had_settled_by(&self, shown: Epoch) -> bool {
        self.settled.is_some_and(|settled| settled < shown)
    }
}

#[derive(Debug, Default)]
pub struct History {
    document: u64,
    epoch: Epoch,
    shown: HashMap<ElementId, Epoch>,
    /// The elements that have had the focus in them since they were shown.
    visited: HashSet<ElementId>,
    inputs: VecDeque<InputRecord>,
}

impl History {
    pub fn note_read(&mut self, tree: &Tree) {
        if self.document != tree.document.serial {
            *self = Self { document: tree.document.serial, ..Self::default() };
        }
        self.epoch += 1;
        self.shown = tree.elements().iter().map(|element| (element.id, self.shown(element.id))).collect();
        self.visited.retain(|id| self.shown.contains_key(id));
        self.visited.extend(
            tree.focused().into_iter().flat_map(|at| tree.self_and_ancestors(at)).map(|at| tree[at].id),
        );
    }

    /// The element that the last input went to.
    pub fn last_target(&self) -> Option<ElementId> {
        Some(self.inputs.back()?.opener?.id)
    }

    /// `target` is the element that the input went to, if one is known.
    pub fn note_input(&mut self, target: Option<(ElementId, Rect)>) {
        if self.inputs.len() == INPUTS_KEPT {
            self.inputs.pop_front();
        }
        let opener = target.map(|(id, bounds)| Opener { id, bounds, shown: self.shown(id) });
        self.inputs.push_back(InputRecord { opener, after: self.epoch, settled: None });
    }

    /// Records that the surface had settled by the latest read.
    pub fn note_settled(&mut self) {
        if let Some(last) = self.inputs.back_mut() {
            last.settled.get_or_insert(self.epoch);
        }
    }

    pub fn shown(&self, id: ElementId) -> Epoch {
        self.shown.get(&id).copied().unwrap_or(self.epoch)
    }

    pub fn has_held_focus(&self, id: ElementId) -> bool {
        self.visited.contains(&id)
    }

    /// Returns the last input before the element appeared, unless the user has since moved on. Any later input must
    /// have gone to the element, to something newer, or to its opener.
    pub fn cause_of(&self, id: ElementId) -> Option<&InputRecord> {
        let shown = self.shown(id);
        let position = self.inputs.iter().rposition(|input| input.after < shown)?;
        let cause = &self.inputs[position];
        let stays = |later: Opener| later.shown >= shown || cause.opener.is_some_and(|it| it.id == later.id);
        self.inputs.iter().skip(position + 1).filter_map(|later| later.opener).all(stays).then_some(cause)
    }
}
