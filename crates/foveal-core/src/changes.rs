//! What an action changed: the difference between two scenes.

use std::collections::{HashMap, HashSet, VecDeque};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::element::{Element, ElementId, Role};
use crate::listing::{self, BRIEF_TEXT, ElementView};
use crate::overlay::Kind;
use crate::render::Format;
use crate::scene::Scene;
use crate::text::shortened;

const BUDGET: usize = 2400;
/// Removed elements matter least, so they get a small budget.
const REMOVED_BUDGET: usize = 400;
pub const LONGEST_URL: usize = 300;
pub const LONGEST_TITLE: usize = 120;

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Changes {
    pub url: Option<String>,
    pub title: Option<String>,
    /// The overlay that is now in front, or "none" when the last one closed.
    pub overlay: Option<String>,
    pub added: Vec<ElementView>,
    pub removed: Vec<ElementView>,
    pub changed: Vec<ElementView>,
    /// What a scroll brought into view.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub revealed: Vec<ElementView>,
    /// Where the focus went, unless a list above shows it.
    pub focused: Option<ElementView>,
    /// How many elements changed places.
    pub moved: Option<usize>,
    /// How many entries the budget left out.
    pub omitted: Option<usize>,
    /// Every added or changed element, including those over the budget. It is not part of a reply.
    #[serde(skip)]
    pub touched: Vec<ElementId>,
}

/// The facts about an action that affect how its changes are reported.
#[derive(Debug, Clone, Copy, Default)]
pub struct DiffContext {
    pub format: Format,
    pub scrolled: bool,
    /// The lists are not shown, because an outline stands for them, so they use up no short ids.
    pub omits_ids: bool,
    /// The action's target. It is expected to take the focus, so that is not reported.
    pub target: Option<ElementId>,
}

/// Everything that a reply shows of an element, except its id, position and focus.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Appearance<'a>(Role, [Option<&'a str>; 3], Option<&'a str>, [Option<bool>; 2], [bool; 6]);

pub(crate) fn appearance(element: &Element) -> Appearance<'_> {
    let state = element.state;
    // Most are empty, and comparing two empty strings can be slow, since they point at no memory.
    let texts =
        [&element.text, &element.label, element.name()].map(|it| Some(it).filter(|it| !it.is_empty()));
    let marks = [state.selected, state.expanded];
    let flags = [state.mixed, state.disabled, state.readonly, state.required, state.invalid, state.struck];
    Appearance(element.role, texts, element.value.as_deref(), marks, flags)
}

impl Changes {
    /// Compares two scenes. `before` is `None` for the first page of a session.
    pub fn between(before: Option<&Scene>, after: &Scene, context: DiffContext) -> Self {
        let (format, new) = (context.format, &after.tree);
        let view = |scene: &Scene, index: usize, format: Format, longest: usize| match context.omits_ids {
            true => ElementView::without_id(scene, index, format, longest),
            false => ElementView::of(scene, index, format, longest),
        };
        let within = |order: &[usize], budget: &mut usize| -> Vec<ElementView> {
            let views = order.iter().map(|&index| view(after, index, format, BRIEF_TEXT));
            views.map_while(|view| listing::spend(budget, view.cost(format)).then_some(view)).collect()
        };
        let same = before.filter(|before| before.tree.document.serial == new.document.serial);
        let mut difference = match same {
            Some(before) => Difference::of(before, after),
            None => Difference { added: new.indices().collect(), ..Difference::default() },
        };
        if !context.scrolled {
            difference.revealed.clear();
        }
        let [changed, added, revealed] = [&difference.changed, &difference.added, &difference.revealed]
            .map(|indices| listing::in_order(after, indices.iter().copied()));
        let removed = same.map(|before| listing::in_order(before, difference.removed.iter().copied()));

        let old = same.map(|before| &before.tree.document);
        let mut changes = Self {
            url: (old.map_or("", |it| &it.url) != new.document.url)
                .then(|| shortened(&new.document.url, LONGEST_URL).into_owned()),
            title: (old.map_or("", |it| &it.title) != new.document.title)
                .then(|| shortened(&new.document.title, LONGEST_TITLE).into_owned()),
            overlay: (same.and_then(front_of) != front_of(after))
                .then(|| after.front_title().unwrap_or_else(|| "none".into())),
            touched: changed.iter().chain(&added).map(|&index| new[index].id).collect(),
            moved: Some(difference.moved).filter(|&count| count > 0 && !context.scrolled),
            ..Self::default()
        };
        // Changed elements get half the budget, or all of it if no element was added or revealed.
        let reserved_for_new = if added.is_empty() && revealed.is_empty() { 0 } else { BUDGET / 2 };
        let mut budget = BUDGET - reserved_for_new;
        changes.changed = within(&changed, &mut budget);
        for (view, &index) in changes.changed.iter_mut().zip(&changed) {
            let was = same.and_then(|before| before.tree.get(new[index].id));
            if let Some(part) = was.and_then(|was| from_the_change(&was.text, &new[index].text)) {
                view.t = part;
            }
        }
        budget += reserved_for_new;
        changes.added = within(&added, &mut budget);
        changes.revealed = within(&revealed, &mut budget);
        if let (Some(before), Some(removed)) = (same, &removed) {
            let views = removed.iter().map(|&index| view(before, index, Format::Text, 60));
            let mut budget = REMOVED_BUDGET;
            changes.removed =
                views.take_while(|view| listing::spend(&mut budget, view.cost(format))).collect();
        }
        let shown =
            || [&changes.added, &changes.changed, &changes.revealed, &changes.removed].into_iter().flatten();
        let total = changed.len() + added.len() + revealed.len() + removed.map_or(0, |it| it.len());
        let omitted = Some(total - shown().count()).filter(|&count| count > 0);

        let was_focused = same.and_then(|before| Some(before.tree[before.tree.focused()?].id));
        let lists = [(&added, &changes.added), (&changed, &changes.changed), (&revealed, &changes.revealed)];
        let is_shown =
            |index: usize| lists.iter().any(|(order, views)| order[..views.len()].contains(&index));
        let focused = new.focused().filter(|&index| {
            let id = Some(new[index].id);
            id != was_focused && id != context.target && !is_shown(index)
        });
        Self { omitted, focused: focused.map(|index| view(after, index, format, BRIEF_TEXT)), ..changes }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

fn front_of(scene: &Scene) -> Option<(Kind, ElementId)> {
    scene.layers.reachable().next().map(|it| (it.kind, scene.tree[it.root].id))
}

/// Returns a long text from just before its first change, if its start alone would look unchanged.
pub(crate) fn from_the_change(was: &str, is: &str) -> Option<String> {
    const LEAD_IN: usize = 60;
    let shared = was.chars().zip(is.chars()).take_while(|(a, b)| a == b).count();
    (was != is && shared >= BRIEF_TEXT).then(|| {
        let part: String = is.chars().skip(shared - LEAD_IN).take(BRIEF_TEXT).collect();
        format!("…{}", shortened(&part, BRIEF_TEXT - 1))
    })
}

/// The elements that differ. `removed` indexes the earlier tree, and the other lists the later one.
#[derive(Default)]
pub(crate) struct Difference {
    pub added: Vec<usize>,
    pub removed: Vec<usize>,
    pub changed: Vec<usize>,
    pub revealed: Vec<usize>,
    pub moved: usize,
    /// The elements that have changed places, as far as that is certain.
    pub reordered: Vec<usize>,
}

impl Difference {
    pub fn of(before: &Scene, after: &Scene) -> Self {
        let (old, new) = (&before.tree, &after.tree);
        // An element that was replaced by an identical one was only re-rendered.
        let mut vanished: HashMap<(Appearance, bool), VecDeque<usize>> = HashMap::new();
        for index in old.indices().filter(|&at| new.get(old[at].id).is_none()) {
            let floats = before.layers.overlay_of(index).is_some();
            vanished.entry((appearance(&old[index]), floats)).or_default().push_back(index);
        }
        let mut difference = Self::default();
        let (mut last_place, mut last_certain, mut sorted_lists) = (None, None, HashSet::new());
        let is_ambiguous: HashSet<usize> =
            vanished.values().filter(|it| it.len() > 1).flatten().copied().collect();
        for (index, element) in new.elements().iter().enumerate() {
            let twin = old.index_of(element.id).or_else(|| {
                let floats = after.layers.overlay_of(index).is_some();
                let twins = vanished.get_mut(&(appearance(element), floats))?;
                // The same menu opened on another row is a change, and nameless controls all look alike.
                let must_stay = floats || (element.is_operable() && element.name().is_empty());
                let in_place =
                    !must_stay || old[*twins.front()?].bounds.rounded() == element.bounds.rounded();
                if in_place { twins.pop_front() } else { None }
            });
            let Some(twin) = twin else {
                difference.added.push(index);
                continue;
            };
            if appearance(&old[twin]) != appearance(element) {
                difference.changed.push(index);
            } else if old[twin].visible.is_none() && element.visible.is_some() {
                difference.revealed.push(index);
            }
            if element.is_content() {
                difference.moved += usize::from(last_place.is_some_and(|last| twin < last));
                last_place = Some(twin);
                let is_in_flow = after.layers.containing_overlay(index).is_none();
                let previous = (is_in_flow && !is_ambiguous.contains(&twin))
                    .then(|| last_certain.replace((twin, index)));
                if let Some((_, previous)) = previous.flatten().filter(|(last, _)| twin < *last) {
                    let list = element.parent.filter(|&at| new[at].role == Role::List);
                    difference.reordered.extend([previous, index]);
                    sorted_lists.extend(list);
                }
            }
        }
        difference.removed = vanished.into_values().flatten().collect();
        difference.removed.sort_unstable();
        difference.reordered.extend(sorted_lists.into_iter().flat_map(|list| new.subtree(list)));
        difference.reordered.sort_unstable();
        difference
    }
}
