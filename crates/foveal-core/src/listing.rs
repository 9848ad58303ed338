//! Turns a scene's elements into the lists that replies show, within a budget of bytes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::element_view::ElementView;
use crate::render::{self, Format};
use crate::scene::Scene;
use crate::short_ids::ShortId;
use crate::text::shortened;

/// The whole of a default `read` reply stays within this many bytes, and so does a legend.
pub const READ_BUDGET: usize = 8000;
/// How many characters of one text a list under a budget shows.
pub const BRIEF_TEXT: usize = 240;
const MOST_CANDIDATES: usize = 10;

impl ElementView {
    /// Text is for a model, so its views leave out default values. The other formats get full objects.
    pub fn of(scene: &Scene, index: usize, format: Format, longest_text: usize) -> Self {
        Self { i: scene.tree[index].short_id(), ..Self::without_id(scene, index, format, longest_text) }
    }

    pub(crate) fn without_id(scene: &Scene, index: usize, format: Format, longest_text: usize) -> Self {
        let (element, full) = (&scene.tree[index], format != Format::Text);
        let (state, system_subrole) = (element.state, &element.system_subrole);
        let cut = |text: &str| shortened(text, longest_text).into_owned();
        let (label, placeholder) = match element.label.as_str() {
            "" => (element.placeholder.as_str(), ""),
            label if label == element.text => ("", element.placeholder.as_str()),
            label if label == element.placeholder => (label, ""),
            label => (label, element.placeholder.as_str()),
        };
        let says_pressable = state.pressable && !element.role.is_control();
        Self {
            i: ShortId::default(),
            r: element.role,
            sr: cut(if system_subrole.is_empty() { scene.subrole(index) } else { system_subrole }),
            t: cut(&element.text),
            v: element.value.as_deref().filter(|value| full || !value.is_empty()).map(cut),
            d: cut(label),
            p: cut(placeholder),
            formula: cut(&element.formula),
            b: element.bounds.rounded(),
            f: state.focused.then_some(true),
            e: (state.disabled || (full && element.is_operable())).then_some(!state.disabled),
            s: state.selected.filter(|&selected| selected || full || element.role.is_checkable()),
            x: state.expanded,
            mixed: state.mixed.then_some(true),
            readonly: state.readonly.then_some(true),
            required: state.required.then_some(true),
            invalid: state.invalid.then_some(true),
            struck: state.struck.then_some(true),
            ocr: state.ocr.then_some(true),
            behind: scene.layers.is_behind(index).then_some(true),
            c: Vec::new(),
            a: match (full, says_pressable) {
                (true, _) => element.actions().into_iter().map(String::from).collect(),
                (false, true) => vec!["press".into()],
                (false, false) => Vec::new(),
            },
        }
    }

    pub fn brief(scene: &Scene, index: usize, format: Format) -> Self {
        Self::of(scene, index, format, BRIEF_TEXT)
    }

    /// Returns the most bytes that it takes in a list, including its id in its parent's `c`.
    pub fn cost(&self, format: Format) -> usize {
        const PUNCTUATION: usize = 8;
        render::inline(self, Format::Json).len()
            + PUNCTUATION
            + if format != Format::Text { self.i.to_string().len() } else { 0 }
    }
}

/// Sorts the listed elements among `indices`: the front layer and the viewport first, then in reading order.
pub fn in_order(scene: &Scene, indices: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut listed: Vec<usize> = indices.filter(|&index| scene.is_listed(index)).collect();
    listed.sort_by_cached_key(|&index| scene.list_rank(index));
    listed
}

/// Returns as many of the elements as fit in `budget`, and subtracts their size from it.
pub fn within(scene: &Scene, order: &[usize], format: Format, budget: &mut usize) -> Vec<ElementView> {
    let views = order.iter().map(|&index| ElementView::brief(scene, index, format));
    views.map_while(|view| spend(budget, view.cost(format)).then_some(view)).collect()
}

pub(crate) fn spend(budget: &mut usize, cost: usize) -> bool {
    budget.checked_sub(cost).map(|left| *budget = left).is_some()
}

/// Fills in `c`: each view's children among the views. `order` holds the views' indices in the tree.
pub fn link_children(scene: &Scene, order: &[usize], views: &mut [ElementView]) {
    let tree = &scene.tree;
    let mut view_of = vec![None; tree.elements().len()];
    for (position, &index) in order.iter().enumerate().take(views.len()) {
        view_of[index] = Some(position);
    }
    let mut nearest_view: Vec<Option<usize>> = Vec::with_capacity(view_of.len());
    for index in tree.indices() {
        let above = tree[index].parent.and_then(|parent| nearest_view[parent]);
        if let (Some(parent), Some(_)) = (above, view_of[index]) {
            views[parent].c.push(tree[index].short_id());
        }
        nearest_view.push(view_of[index].or(above));
    }
}

/// Says what a list left out, and how to see it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Omitted {
    pub count: usize,
    pub hint: String,
}

impl Omitted {
    pub fn of(scene: &Scene, left_out: &[usize], hint: &str) -> Option<Self> {
        let mut counts = [("in view", 0), ("out of view", 0), ("behind the dialog", 0)];
        for &index in left_out {
            let behind = scene.layers.is_behind(index);
            counts[if behind { 2 } else { usize::from(scene.tree[index].visible.is_none()) }].1 += 1;
        }
        let counts = counts.iter().filter(|(_, count)| *count > 0);
        let parts = Vec::from_iter(counts.map(|(place, count)| format!("{count} {place}")));
        (!left_out.is_empty())
            .then(|| Self { count: left_out.len(), hint: format!("{}; {hint}", parts.join(", ")) })
    }
}

/// Returns the first few elements, for an error's `candidates`.
pub fn candidates(scene: &Scene, indices: impl IntoIterator<Item = usize>) -> Vec<ElementView> {
    indices
        .into_iter()
        .take(MOST_CANDIDATES)
        .map(|index| ElementView::of(scene, index, Format::Text, 80))
        .collect()
}

/// Returns how many of the items fit in a budget of bytes. It is at least one, if there is any.
pub fn count_within<T>(items: impl Iterator<Item = T>, budget: usize, size: impl Fn(T) -> usize) -> usize {
    let mut spent = 0;
    let fits = |&(at, size): &(usize, usize)| {
        spent += size;
        at == 0 || spent <= budget
    };
    items.map(size).enumerate().take_while(fits).count()
}
