//! Everything that a surface shows at one moment.

use std::ops::{Index, Range};

use foldhash::{HashMap, HashMapExt};

use crate::element::{Element, ElementId, Role};
use crate::error::Error;
use crate::geometry::Rect;
use crate::invisible::remove_invisible;
use crate::short_ids::{ShortId, ShortIds};

/// What is being shown, apart from the elements.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Document {
    /// Differs from one loaded document, tab or window to the next.
    pub serial: u64,
    pub url: String,
    pub title: String,
    pub viewport: Rect,
    /// It increases whenever an action changes the surface, even if no element shows the change.
    pub revision: u64,
    /// What its password fields hold, so that replies can be kept free of it.
    pub secrets: Vec<String>,
    /// The field that kept the last action from sending its form, and why.
    pub validation_error: Option<(ElementId, String)>,
    /// What is shown has no tree at all, so only its pixels tell what an action did.
    pub has_no_tree: bool,
    /// A part of what is shown did not answer, so nothing can be said to be absent.
    pub has_gaps: bool,
    /// On a desktop, the window that the surface stands for.
    pub window: Option<ElementId>,
    /// Why the tree is incomplete or empty, if it is.
    pub why_incomplete: Option<String>,
    /// The unseen button that makes an application on a canvas describe its drawing with elements.
    pub accessibility_switch: Option<ElementId>,
    /// The error for any command that needs an element, if the system denies access to all of them.
    pub refusal: Option<Error>,
    pub short_ids: ShortIds,
}

/// Elements in reading order, each before its descendants. A surface with no tree gives an empty one.
#[derive(Debug, Default)]
pub struct Tree {
    pub document: Document,
    elements: Vec<Element>,
    subtree_ends: Vec<usize>,
    indices: HashMap<ElementId, usize>,
}

impl Tree {
    /// Trees come from other programs, so a parent that breaks the order is dropped, not trusted.
    /// Invisible characters are removed from every text.
    pub fn new(mut document: Document, mut elements: Vec<Element>) -> Self {
        remove_invisible(&mut document.title);
        document.validation_error.iter_mut().for_each(|(_, message)| remove_invisible(message));
        let mut subtree_ends = vec![elements.len(); elements.len()];
        let mut indices = HashMap::with_capacity(elements.len());
        let mut open: Vec<usize> = Vec::new();
        for (index, element) in elements.iter_mut().enumerate() {
            while let Some(closed) = open.pop_if(|last| Some(*last) != element.parent) {
                subtree_ends[closed] = index;
            }
            element.parent = open.last().copied();
            open.push(index);
            element.short_ids = document.short_ids.clone();
            let Element { text, label, placeholder, value, formula, .. } = element;
            [text, label, placeholder, formula].into_iter().chain(value).for_each(remove_invisible);
            indices.entry(element.id).or_insert(index);
        }
        crate::labels::guess_labels(&mut elements);
        Self { document, elements, subtree_ends, indices }
    }

    /// Returns the titles of the document and of each native window, the document's first.
    pub fn titles(&self) -> impl Iterator<Item = &str> {
        let windows = self.elements.iter().filter(|it| it.role == Role::Window && it.layer.native);
        std::iter::once(&self.document.title).chain(windows.map(|it| &it.text)).map(String::as_str)
    }

    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    pub fn indices(&self) -> Range<usize> {
        0..self.elements.len()
    }

    pub fn index_of(&self, id: ElementId) -> Option<usize> {
        self.indices.get(&id).copied()
    }

    pub fn index_of_short(&self, id: ShortId) -> Option<usize> {
        self.index_of(self.document.short_ids.element(id)?)
    }

    pub fn get(&self, id: ElementId) -> Option<&Element> {
        self.index_of(id).map(|index| &self.elements[index])
    }

    /// The element and all its descendants.
    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self.subtree_ends[index]
    }

    /// Whether `inner` is `outer` or lies below it.
    pub fn holds(&self, outer: usize, inner: usize) -> bool {
        self.subtree(outer).contains(&inner)
    }

    /// The element, then its parent, and so on up.
    pub fn self_and_ancestors(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(index), |&at| self.elements[at].parent)
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        let within = move |at: usize| self.holds(index, at).then_some(at);
        std::iter::successors(within(index + 1), move |&at| within(self.subtree_ends[at]))
    }

    /// Returns the elements that may be `gone` re-rendered: those with its role and name that touch its bounds.
    pub fn successors_of<'a>(&'a self, gone: &'a Element) -> impl Iterator<Item = &'a Element> {
        let is_alike =
            move |it: &&Element| (it.role, it.entry, it.name()) == (gone.role, gone.entry, gone.name());
        self.elements.iter().filter(is_alike).filter(|it| it.bounds.gap_to(&gone.bounds) == 0.0)
    }

    pub fn focused(&self) -> Option<usize> {
        self.elements.iter().rposition(|element| element.state.focused)
    }

    pub fn focused_element(&self) -> Option<&Element> {
        self.focused().map(|index| &self.elements[index])
    }
}

impl Index<usize> for Tree {
    type Output = Element;

    fn index(&self, index: usize) -> &Element {
        &self.elements[index]
    }
}
