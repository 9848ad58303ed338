//! Detects whether an application has responded to input yet. It may do so from a timer, which cannot be seen.

use std::sync::Arc;

use foveal_core::element::{Element, Role, State};
use foveal_core::tree::Tree;

/// The response that an action's latest click or key still needs, even if earlier input has had one.
#[derive(Default)]
pub struct ExpectedResponse {
    pub since: Option<Arc<Tree>>,
    /// Whether the input may pick from an open menu or list, whose closing then does not count as a response.
    pub may_pick: bool,
}

impl ExpectedResponse {
    /// `first` is from before all of the action's input.
    pub fn is_unanswered(&self, first: Option<&Tree>, now: &Tree) -> bool {
        // With no tree, painting is the only answer that there is.
        if now.document.has_no_tree
            && self.since.as_ref().is_some_and(|it| it.document.revision != now.document.revision)
        {
            return false;
        }
        let mut earlier = first.into_iter().chain(self.since.as_deref());
        let picked_from = self.since.as_deref().filter(|_| self.may_pick);
        earlier.any(|tree| looks_the_same(tree.elements(), now))
            || picked_from.is_some_and(|tree| looks_the_same(outside_popups(tree), now))
    }
}

/// Whether a list or table that was there before has a row selected that was not.
pub fn has_new_selection(before: &Tree, now: &Tree) -> bool {
    let is_selected = |it: &Element| it.state.selected == Some(true);
    outside_popups(now)
        .filter(|it| matches!(it.role, Role::Row | Role::Cell | Role::Img) && is_selected(it))
        .any(|it| match before.get(it.id) {
            Some(was) => !is_selected(was),
            // Some lists make their rows anew when the selection changes.
            None => it.parent.is_some_and(|at| before.get(now[at].id).is_some()),
        })
}

fn outside_popups(tree: &Tree) -> impl Iterator<Item = &Element> {
    let is_a_popup = |at: usize| tree[at].layer.native && tree[at].role != Role::Window;
    tree.indices().filter(move |&at| !tree.self_and_ancestors(at).any(is_a_popup)).map(|at| &tree[at])
}

/// Compares two trees. It ignores the focus, which any click moves, a menu's title that has collapsed, and a
/// row that is deselected, as a file chooser's is while it checks a name.
fn looks_the_same<'a>(before: impl IntoIterator<Item = &'a Element>, after: &Tree) -> bool {
    let is_same = |was: &Element, is: &Element| {
        let is_deselected = is.state.pressable && is.state.selected == Some(false);
        let selected = if is_deselected { was.state.selected } else { is.state.selected };
        let expanded = if is.state.expanded == Some(false) { was.state.expanded } else { is.state.expanded };
        (was.id, &was.text, &was.value, was.bounds) == (is.id, &is.text, &is.value, is.bounds)
            && was.state == State { focused: was.state.focused, selected, expanded, ..is.state }
    };
    let mut before = before.into_iter();
    after.elements().iter().all(|is| before.next().is_some_and(|was| is_same(was, is)))
        && before.next().is_none()
}
