//! Chooses what a reply shows: everything for `read`, and otherwise only what its client has not seen.

use std::collections::{HashMap, HashSet};

use super::Style;
use super::budget::{self, Extent, Selection};
use super::comparison::{
    fingerprint, is_another_page, of_a_new_page, of_the_same_page, shares_most, touched_elements,
};
use super::lines::{self, Line};
use super::regions::{Kind, region_inside, regions_of};
use super::removals;
use super::wording::{self, in_quotes};
use super::writer::Writer;
use crate::changes::{Difference, LONGEST_TITLE, LONGEST_URL, appearance};
use crate::element::{Element, ElementId};
use crate::listing::{BRIEF_TEXT, ElementView};
use crate::render::Format;
use crate::scene::Scene;
use crate::text::{inert, shortened};
use crate::tree::Document;

/// Room for saying how many matches were left out.
const CLOSING_WORDS: usize = 40;

/// What is known of the input that led from one scene to the next.
#[derive(Debug, Clone, Copy, Default)]
pub struct ActionContext {
    pub scrolled: bool,
    /// The command asked for a page, so a new document is shown whole even if its address is the old one.
    pub is_navigation: bool,
    /// The action's target, which is expected to take the focus.
    pub target: Option<ElementId>,
}

/// Remembers, from one reply to the next, what a client has yet to see of a surface.
#[derive(Debug, Default)]
pub struct Reporter {
    /// What appeared or changed while it was behind a wall. It is reported when the wall goes.
    unseen: HashSet<ElementId>,
    /// How elements looked when a step of a script, or the first line of a reply, showed them.
    seen: HashMap<ElementId, u64>,
    /// The address that a step of a script showed.
    seen_url: Option<String>,
    /// What the budget cut from the last reply that it cut anything from.
    left_out: HashSet<ElementId>,
}

impl Reporter {
    /// Returns the whole scene, or all that is inside the element with the index `scope`.
    pub fn read(&mut self, scene: &Scene, scope: Option<usize>, style: Style) -> String {
        let regions = scope.map_or_else(|| regions_of(scene), |index| region_inside(scene, index));
        let selections = Vec::from_iter(regions.into_iter().map(|region| Selection::of(region, |_| true)));
        let extent = if style.budget.is_none() { Extent::Everything } else { Extent::Reachable };
        let head = if scope.is_some() { String::new() } else { address(None, &scene.tree.document, style) };
        self.left_out.clear();
        let text = self.write(head, Writer { scene, earlier: None, style }, &selections, extent);
        if scope.is_none() {
            self.unseen = self.left_out.iter().copied().filter(|&id| is_behind(scene, id)).collect();
            (self.seen, self.seen_url) = Default::default();
        }
        text
    }

    /// Returns the next part of what was cut, as it is now.
    pub fn more(&mut self, scene: &Scene, style: Style) -> String {
        let left_out = std::mem::take(&mut self.left_out);
        let is_left_out = |line: &Line| line.indices().any(|at| left_out.contains(&scene.tree[at].id));
        let regions = regions_of(scene).into_iter().filter(|it| !it.lines.is_empty());
        let selections = Vec::from_iter(regions.map(|region| Selection::of(region, is_left_out)));
        self.write(String::new(), Writer { scene, earlier: None, style }, &selections, Extent::Everything)
    }

    /// The elements that `read --more` would go on with.
    pub fn left_out(&self) -> &HashSet<ElementId> {
        &self.left_out
    }

    pub fn set_left_out(&mut self, elements: impl IntoIterator<Item = ElementId>) {
        self.left_out = elements.into_iter().collect();
    }

    /// Returns the matches of a search, a line for each. A match in a row comes with that row.
    pub fn matches(&mut self, scene: &Scene, order: &[usize], style: Style) -> String {
        let (regions, writer) = (regions_of(scene), Writer { scene, earlier: None, style });
        let rows = regions.iter().flat_map(|it| &it.lines).filter(|it| it.kind == lines::Kind::Row);
        let row_of: HashMap<usize, &Line> =
            rows.flat_map(|row| row.indices().map(move |at| (at, row))).collect();
        let (mut out, room) = (String::new(), style.budget.map(|it| it.saturating_sub(CLOSING_WORDS)));
        for (position, &index) in order.iter().enumerate() {
            let longest = if room.is_some() { BRIEF_TEXT } else { usize::MAX };
            let mut view = ElementView::of(scene, index, Format::Text, longest);
            style.masker.mask_view(&mut view);
            let mut line = format!(" {}", wording::element(&view, style.has_boxes));
            if let Some(row) = row_of.get(&index) {
                let others = row.items.iter().filter(|it| it.index() != Some(index)).cloned().collect();
                line += &format!(" in row: {}", writer.line(&Line { items: others, ..(*row).clone() }));
            }
            if position > 0 && room.is_some_and(|room| out.len() + line.len() >= room) {
                self.set_left_out(order[position..].iter().map(|&at| scene.tree[at].id));
                return format!("{out} … {} more: read --more\n", order.len() - position);
            }
            out.extend([&line, "\n"]);
            self.note_seen(&scene.tree[index]);
        }
        out
    }

    /// Notes that a reply has shown the element as it is now, so that the next changes leave it out.
    pub fn note_seen(&mut self, element: &Element) {
        self.seen.insert(element.id, fingerprint([element]));
    }

    /// Returns what a step of a script must tell at once, because a later step may take it away: a new address, and
    /// new messages.
    pub fn step(&mut self, before: Option<&Scene>, after: &Scene, style: Style) -> String {
        let head = self.new_address(before, after, style);
        self.seen_url = Some(after.tree.document.url.clone());
        let is_new = |&at: &usize| {
            let was = before.and_then(|it| it.tree.get(after.tree[at].id));
            was.is_none_or(|was| appearance(was) != appearance(&after.tree[at]))
                && self.seen.get(&after.tree[at].id) != Some(&fingerprint([&after.tree[at]]))
        };
        if !after.tree.elements().iter().any(|it| matches!(it.subrole.as_str(), "alert" | "status")) {
            return head;
        }
        let messages = regions_of(after).into_iter().filter(|it| it.kind.is_message());
        let selections =
            Vec::from_iter(messages.map(|it| Selection::of(it, |line| line.indices().any(|at| is_new(&at)))));
        let shown = selections.iter().flat_map(|it| &it.region.lines).flat_map(Line::indices).filter(is_new);
        Vec::from_iter(shown).into_iter().for_each(|at| self.note_seen(&after.tree[at]));
        self.write(head, Writer { scene: after, earlier: None, style }, &selections, Extent::Brief)
    }

    /// Returns what differs between two scenes. `before` is `None` if the client has seen nothing yet.
    pub fn changes(
        &mut self,
        before: Option<&Scene>,
        after: &Scene,
        context: ActionContext,
        style: Style,
    ) -> String {
        let mut head = self.new_address(before, after, style);
        let (unseen, seen) = (std::mem::take(&mut self.unseen), std::mem::take(&mut self.seen));
        self.seen_url = None;
        let is_same = |it: &Scene| it.tree.document.serial == after.tree.document.serial;
        // A form that is sent often brings back the same page, with one thing changed.
        let is_reloaded = |it: &Scene| {
            !context.is_navigation
                && it.tree.document.url == after.tree.document.url
                && shares_most(it, after)
        };
        let same_page = before
            .filter(|it| is_same(it) || is_reloaded(it))
            .map(|before| (before, Difference::of(before, after)));
        let same_page = same_page.filter(|(before, difference)| !is_another_page(before, after, difference));
        let mut selections = match &same_page {
            Some((before, difference)) => {
                if !is_same(before) {
                    head += "reloaded: the same page, with new ids\n";
                }
                head += &removals::describe(before, after, difference, context.scrolled, style.masker);
                let is_touched = touched_elements(after, difference, context.scrolled, &unseen, &seen);
                of_the_same_page(
                    before,
                    after,
                    &is_touched,
                    if context.scrolled { &[] } else { &difference.reordered },
                )
            }
            None => of_a_new_page(before, after, &unseen),
        };
        self.unseen = unseen.into_iter().filter(|&id| is_behind(after, id)).collect();
        for selection in selections.iter_mut().filter(|it| it.region.kind == Kind::Behind) {
            self.hold_back(selection, after, same_page.is_none());
        }
        let earlier = same_page.map(|(before, _)| before);
        let text = self.write(head, Writer { scene: after, earlier, style }, &selections, Extent::Brief);
        // A move of the focus is worth a line only if nothing else happened.
        let expected = [earlier.and_then(|it| it.tree.focused_element()).map(|it| it.id), context.target];
        let has_moved = |&at: &usize| {
            !expected.contains(&Some(after.tree[at].id)) && !seen.contains_key(&after.tree[at].id)
        };
        let Some(index) = after.tree.focused().filter(has_moved).filter(|_| text.is_empty()) else {
            return text;
        };
        let mut view = ElementView { f: None, ..ElementView::brief(after, index, Format::Text) };
        style.masker.mask_view(&mut view);
        format!("focused: {}\n", wording::element(&view, style.has_boxes))
    }

    /// Keeps what changed behind a wall for when the wall goes. Only a line or two of plain text is said at once,
    /// since that may be a status.
    fn hold_back(&mut self, selection: &mut Selection, scene: &Scene, is_new_page: bool) {
        let Selection { region, is_wanted, .. } = selection;
        let is_a_status = !is_new_page && is_wanted.iter().filter(|it| **it).count() <= 2;
        for (line, is_wanted) in region.lines.iter().zip(is_wanted).filter(|(_, is_wanted)| **is_wanted) {
            *is_wanted = is_a_status && line.indices().all(|at| !scene.tree[at].is_operable());
            self.unseen.extend(line.indices().filter(|_| !*is_wanted).map(|at| scene.tree[at].id));
        }
    }

    fn new_address(&self, before: Option<&Scene>, after: &Scene, style: Style) -> String {
        let (was, now) = (before.map(|it| &it.tree.document), &after.tree.document);
        let is_known = self.seen_url.as_ref() == Some(&now.url) && was.is_none_or(|was| was.url != now.url);
        if is_known { String::new() } else { address(was, now, style) }
    }

    fn write(
        &mut self,
        head: String,
        mut writer: Writer,
        selections: &[Selection],
        extent: Extent,
    ) -> String {
        writer.style.budget = writer.style.budget.map(|it| it.saturating_sub(head.len()).max(1));
        let written = budget::write(&writer, selections, extent);
        if !written.left_out.is_empty() {
            self.set_left_out(written.left_out);
        }
        head + &written.text
    }
}

fn is_behind(scene: &Scene, id: ElementId) -> bool {
    scene.tree.index_of(id).is_some_and(|at| scene.layers.is_behind(at))
}

/// Returns the line with the address and the title, as far as they differ from those that the client knows.
fn address(was: Option<&Document>, now: &Document, style: Style) -> String {
    let title = in_quotes(&shortened(&style.masker.masked(&now.title), LONGEST_TITLE));
    let has_new_title = !now.title.is_empty() && was.is_none_or(|was| was.title != now.title);
    if now.url.is_empty() || was.is_some_and(|was| was.url == now.url) {
        return if has_new_title { format!("title: {title}\n") } else { String::new() };
    }
    let origin = |url: &str| url::Url::parse(url).ok().map(|it| it.origin().ascii_serialization());
    let shared = was.and_then(|was| origin(&was.url)).filter(|it| Some(it) == origin(&now.url).as_ref());
    let url = style.masker.masked(&now.url);
    let url = shared.and_then(|origin| url.strip_prefix(&origin)).unwrap_or(&url);
    let url = wording::escape_ids(&inert(&shortened(url, LONGEST_URL))).replace(' ', "%20");
    if has_new_title { format!("url: {url} {title}\n") } else { format!("url: {url}\n") }
}
