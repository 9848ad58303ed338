//! Groups a layer's elements as the surface does, including by the wrappers that a tree leaves out.

use std::collections::HashMap;

use crate::element::{Element, Role};
use crate::geometry::Rect;
use crate::tree::Tree;

/// Anything nested deeper than this is listed flat, which bounds the recursion.
const DEEPEST: usize = 100;
/// A control's parts stand for it if they have this share of its text.
const LEAST_SHARE_IN_PARTS: f64 = 0.7;
/// A control with no more text than this has one name, even if that is in several parts.
const LONGEST_CAPTION: usize = 20;

/// What a line is made of. Each number is an index in the tree.
#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    /// A control, a text or an image.
    Element(usize),
    /// A text, and the links or images that stand in it.
    Sentence(usize, Vec<usize>),
    /// A clickable row or card, whose text is given by the items after it.
    Clickable(usize),
    /// The start of the next column of a table.
    Column,
}

impl Item {
    pub fn index(&self) -> Option<usize> {
        match self {
            Self::Element(index) | Self::Sentence(index, _) | Self::Clickable(index) => Some(*index),
            Self::Column => None,
        }
    }

    pub fn indices(&self) -> impl Iterator<Item = usize> {
        let inside = if let Self::Sentence(_, inside) = self { inside.as_slice() } else { &[] };
        self.index().into_iter().chain(inside.iter().copied())
    }
}

#[derive(Debug, Default)]
pub struct Block {
    /// The element that holds the children, unless that is a wrapper which the tree leaves out.
    pub element: Option<usize>,
    /// What the element itself shows.
    pub item: Option<Item>,
    pub children: Vec<Block>,
    /// The box around its items.
    pub bounds: Rect,
    /// The top and bottom of the strip that all of its items reach into. There is none if the top is lower.
    pub strip: (f64, f64),
    pub item_count: usize,
    pub control_count: usize,
    /// The index of its first item.
    pub first: usize,
    /// It is a row or a card, by its role or because its siblings look like it.
    pub is_row: bool,
    /// It has a table, or rows one under another, somewhere inside.
    pub holds_rows: bool,
    /// The depth in the surface's own tree at which it branches from the block before it.
    branch_depth: u32,
}

impl Block {
    /// Whether all of its items stand side by side.
    pub fn is_level(&self) -> bool {
        self.strip.0 < self.strip.1
    }

    pub fn items(&self, out: &mut Vec<Item>) {
        out.extend(self.item.clone());
        self.children.iter().for_each(|child| child.items(out));
    }

    fn new(tree: &Tree, element: Option<usize>, item: Option<Item>, mut children: Vec<Block>) -> Self {
        mark_repeated(tree, &mut children);
        let own = item.as_ref().and_then(Item::index).map(|index| &tree[index]);
        let bounds = own.map(|it| it.bounds).into_iter().chain(children.iter().map(|it| it.bounds));
        let strips = own.map(|it| middle_of(it.bounds)).into_iter().chain(children.iter().map(|it| it.strip));
        let strip = strips.reduce(|a, b| (a.0.max(b.0), a.1.min(b.1))).unwrap_or_default();
        let is = |role: Role| element.is_some_and(|index| tree[index].role == role);
        let has_own_rows = children.iter().filter(|it| it.is_row).count() > 2 && strip.0 >= strip.1;
        Self {
            element,
            bounds: Rect::around(bounds).unwrap_or_default(),
            strip,
            item_count: usize::from(own.is_some()) + children.iter().map(|it| it.item_count).sum::<usize>(),
            control_count: usize::from(own.is_some_and(Element::is_operable))
                + children.iter().map(|it| it.control_count).sum::<usize>(),
            first: item.as_ref().and_then(Item::index).or(children.first().map(|it| it.first)).unwrap_or(0),
            is_row: is(Role::Row) || matches!(item, Some(Item::Clickable(_))),
            holds_rows: is(Role::Table) || has_own_rows || children.iter().any(|it| it.holds_rows),
            branch_depth: children.first().map_or(0, |it| it.branch_depth),
            item,
            children,
        }
    }
}

/// Returns the top and bottom of a box without its margins, where lines of text may overlap.
fn middle_of(bounds: Rect) -> (f64, f64) {
    let margin = (bounds.height / 4.0).min(4.0);
    (bounds.y + margin, bounds.bottom() - margin)
}

/// Marks as rows the siblings that begin alike and are aligned with each other.
fn mark_repeated(tree: &Tree, siblings: &mut [Block]) {
    if siblings.iter().filter(|it| it.item_count > 1).nth(1).is_none() {
        return;
    }
    // Three alike are a list. So are two, if they also have as many items.
    let keys = |block: &Block| {
        let [x, y, ..] = block.bounds.rounded();
        let role = tree[block.first].role;
        [
            (role, 'x', x, 0),
            (role, 'y', y, 0),
            (role, 'x', x, block.item_count),
            (role, 'y', y, block.item_count),
        ]
    };
    let mut counts: HashMap<_, usize> = HashMap::new();
    siblings
        .iter()
        .filter(|it| it.item_count > 1)
        .flat_map(keys)
        .for_each(|key| *counts.entry(key).or_default() += 1);
    for block in siblings.iter_mut().filter(|it| it.item_count > 1) {
        block.is_row |= keys(block).iter().any(|key| counts[key] >= if key.3 == 0 { 3 } else { 2 });
    }
}

pub struct Grouper<'a> {
    tree: &'a Tree,
    /// The texts and images that only repeat the name of their neighbour.
    is_repetition: Vec<bool>,
}

impl<'a> Grouper<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let mut is_repetition = vec![false; tree.elements().len()];
        let content = Vec::from_iter(tree.indices().filter(|&at| tree[at].is_content()));
        for pair in content.windows(2) {
            for (one, other) in [(pair[0], pair[1]), (pair[1], pair[0])] {
                is_repetition[one] |= !is_repetition[other]
                    && tree.subtree(one).len() == 1
                    && repeats(&tree[one], &tree[other]);
            }
        }
        Self { tree, is_repetition }
    }

    /// Returns the blocks of the elements at and below `root` that `is_included` accepts.
    pub fn block(&self, root: usize, is_included: &dyn Fn(usize) -> bool) -> Option<Block> {
        self.of_all([root].into_iter(), is_included)
    }

    /// The same for several roots.
    pub fn of_all(
        &self,
        roots: impl Iterator<Item = usize>,
        is_included: &dyn Fn(usize) -> bool,
    ) -> Option<Block> {
        let (mut blocks, mut branch_depth) = (Vec::new(), 0);
        roots.for_each(|root| self.add(root, is_included, 0, &mut branch_depth, &mut blocks));
        match self.nested(blocks, 0) {
            blocks if blocks.len() > 1 => Some(Block::new(self.tree, None, None, blocks)),
            mut blocks => blocks.pop(),
        }
    }

    /// `branch_depth` is the least that has been passed since the last block began.
    fn add(
        &self,
        index: usize,
        is_included: &dyn Fn(usize) -> bool,
        depth: usize,
        branch_depth: &mut u32,
        out: &mut Vec<Block>,
    ) {
        let (tree, element) = (self.tree, &self.tree[index]);
        *branch_depth = element.branch_depth.min(*branch_depth);
        let is_kept = |at: usize| is_included(at) && !tree[at].state.incidental && !self.is_repetition[at];
        if depth >= DEEPEST {
            let shown = tree.subtree(index).filter(|&at| is_kept(at) && shows_something(&tree[at]));
            return out
                .extend(shown.map(|at| Block::new(tree, Some(at), Some(Item::Element(at)), Vec::new())));
        }
        if !is_kept(index) {
            return tree
                .children(index)
                .for_each(|child| self.add(child, is_included, depth + 1, branch_depth, out));
        }
        let (own_depth, mut children) = (std::mem::replace(branch_depth, u32::MAX), Vec::new());
        tree.children(index)
            .for_each(|child| self.add(child, is_included, depth + 1, branch_depth, &mut children));
        // Of a control and the one that fills it, with the same name, one is enough: the one that has a state.
        let is_its_double = |it: &Block| {
            let inner = &tree[it.first];
            it.item_count == 1
                && inner.role.is_control()
                && !inner.role.is_checkable()
                && !inner.takes_value()
                && inner.name() == element.name()
        };
        let has_a_double =
            element.role.is_control() && matches!(&children[..], [only] if is_its_double(only));
        // A combo box stands for the nameless field in it.
        let is_its_field = |it: &Block| {
            tree[it.first].is_typable()
                && tree[it.first].name().is_empty()
                && tree[it.first].value == element.value
        };
        children.retain(|it| element.role != Role::Select || element.name().is_empty() || !is_its_field(it));
        let has_a_state = element.state.selected.is_some() || element.state.expanded.is_some();
        if has_a_double && has_a_state {
            children.clear();
        }
        let is_shown = shows_something(element) && (has_a_state || !has_a_double);
        let item = is_shown.then(|| self.item_of(index, &mut children));
        if item.is_none() && children.is_empty() {
            *branch_depth = own_depth.min(*branch_depth);
            return;
        }
        let block = Block::new(tree, Some(index), item, self.nested(children, depth));
        out.push(Block { branch_depth: own_depth, ..block });
    }

    /// Decides how an element and its children share the text that they have in common, so that it is said once.
    fn item_of(&self, index: usize, children: &mut Vec<Block>) -> Item {
        let (tree, element) = (self.tree, &self.tree[index]);
        if children.is_empty() {
            return Item::Element(index);
        }
        let mut items = Vec::new();
        children.iter().for_each(|child| child.items(&mut items));
        let parts = || items.iter().filter_map(Item::index).map(|at| &tree[at]);
        let is_in_its_name = |part: &Element| !part.name().is_empty() && element.name().contains(part.name());
        if element.is_operable() && !element.takes_value() && !element.role.is_checkable() {
            let is_a_caption = element.text.len() <= LONGEST_CAPTION && !parts().any(Element::is_operable);
            let is_a_card = !matches!(element.role, Role::Btn | Role::Tab | Role::Menuitem | Role::Img)
                && items.len() > 1
                && !is_a_caption;
            let length_in_parts: usize = parts().map(|it| it.name().len()).sum();
            let has_text_in_parts =
                length_in_parts as f64 >= element.text.len() as f64 * LEAST_SHARE_IN_PARTS;
            let has_own_name = element.text.is_empty() && !element.label.is_empty();
            if (is_a_card || element.role == Role::Row) && has_text_in_parts && !has_own_name {
                return Item::Clickable(index);
            }
        }
        children.retain(|child| {
            let mut items = Vec::new();
            child.items(&mut items);
            !items
                .iter()
                .flat_map(Item::indices)
                .all(|at| !tree[at].is_operable() && is_in_its_name(&tree[at]))
        });
        let is_a_sentence = !element.is_operable()
            && !children.is_empty()
            && children.iter().all(|it| it.children.is_empty() && matches!(it.item, Some(Item::Element(_))))
            && children.iter().any(|it| is_in_its_name(&tree[it.first]));
        match is_a_sentence {
            true => Item::Sentence(index, children.drain(..).map(|it| it.first).collect()),
            false => Item::Element(index),
        }
    }

    /// Puts the siblings that share a wrapper into a block of their own.
    fn nested(&self, siblings: Vec<Block>, depth: usize) -> Vec<Block> {
        let depths = || siblings.iter().skip(1).map(|it| it.branch_depth);
        let Some(least) = depths().min().filter(|&least| depth < DEEPEST && depths().any(|it| it != least))
        else {
            return siblings;
        };
        let mut groups: Vec<Vec<Block>> = Vec::new();
        for block in siblings {
            match groups.last_mut() {
                Some(group) if block.branch_depth != least => group.push(block),
                _ => groups.push(vec![block]),
            }
        }
        let as_one = |mut group: Vec<Block>| match group.len() {
            1 => group.remove(0),
            _ => Block::new(self.tree, None, None, self.nested(group, depth + 1)),
        };
        groups.into_iter().map(as_one).collect()
    }
}

fn shows_something(element: &Element) -> bool {
    element.is_content() || element.takes_value() || element.value.as_ref().is_some_and(|it| !it.is_empty())
}

/// Whether one element is only the other's label or picture.
fn repeats(one: &Element, other: &Element) -> bool {
    let is_its_label =
        one.role == Role::Txt && one.subrole.is_empty() && (other.takes_value() || other.role.is_checkable());
    let is_its_picture = one.role == Role::Img && one.subrole.is_empty();
    (is_its_label || is_its_picture)
        && !one.is_operable()
        && !other.name().is_empty()
        && one.name().trim_end_matches([':', ' ']) == other.name().trim_end_matches([':', ' '])
}
