//! Chooses what a reply shows: everything for `read`, and otherwise only what its client has not seen.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Style;
use super::blocks::Item;
use super::budget::{self, Extent, Selection};
use super::lines::{self, Line};
use super::regions::{Kind, Region, region_inside, regions_of};
use super::removals;
use super::wording::{self, in_quotes};
use super::writer::Writer;
use crate::changes::{Difference, LONGEST_TITLE, LONGEST_URL, appearance};
use crate::element::{Element, ElementId};
use crate::listing::ElementView;
use crate::render::Format;
use crate::scene::Scene;
use crate::text::{inert, shortened};
use crate::tree::{Document, Tree};

/// What is known of the input that led from one scene to the next.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cause {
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
            let longest = if room.is_some() { crate::listing::BRIEF_TEXT } else { usize::MAX };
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
    pub fn changes(&mut self, before: Option<&Scene>, after: &Scene, cause: Cause, style: Style) -> String {
        let mut head = self.new_address(before, after, style);
        let is_same = |it: &&Scene| it.tree.document.serial == after.tree.document.serial;
        // A form that is sent often brings back the same page, with one thing changed.
        let is_reloaded = |it: &&Scene| {
            !cause.is_navigation && it.tree.document.url == after.tree.document.url && shares_most(it, after)
        };
        let same_document = before.filter(|it| is_same(it) || is_reloaded(it));
        if same_document.is_some_and(|it| !is_same(&it)) {
            head += "reloaded: the same page, with new ids\n";
        }
        let difference = same_document.map(|before| Difference::of(before, after));
        let (unseen, seen) = (std::mem::take(&mut self.unseen), std::mem::take(&mut self.seen));
        self.seen_url = None;
        let mut is_touched = vec![difference.is_none(); after.tree.elements().len()];
        if let Some(Difference { added, changed, revealed, .. }) = &difference {
            let unseen = unseen
                .iter()
                .filter_map(|&id| after.tree.index_of(id))
                .filter(|&at| !after.layers.is_behind(at));
            let revealed = revealed.iter().filter(|_| cause.scrolled);
            added
                .iter()
                .chain(changed)
                .chain(revealed)
                .copied()
                .chain(unseen)
                .for_each(|at| is_touched[at] = true);
        }
        let is_new_page = same_document
            .zip(difference.as_ref())
            .is_none_or(|(before, it)| is_another_page(before, after, it));
        for (id, print) in seen.iter().filter(|_| !is_new_page) {
            after
                .tree
                .index_of(*id)
                .into_iter()
                .for_each(|at| is_touched[at] = fingerprint([&after.tree[at]]) != *print);
        }
        let reordered = difference.as_ref().map_or(&[][..], |it| &it.reordered);
        let mut selections = Vec::new();
        if is_new_page {
            let earlier = before.map(|before| (before, regions_of(before)));
            selections.extend(regions_of(after).into_iter().map(|region| match &earlier {
                Some((before, regions)) if region.kind.is_surrounding() => {
                    compared(region, after, before, regions, &unseen)
                }
                Some((before, regions)) if region.kind == Kind::Main => {
                    Selection::of(with_repeated_top(region, after, before, regions), |_| true)
                }
                _ => Selection::of(region, |_| true),
            }));
        } else if is_touched.contains(&true) || (!reordered.is_empty() && !cause.scrolled) {
            let regions = regions_of(after).into_iter();
            let regions =
                regions.filter(|it| !it.lines.is_empty() || it.element.is_some_and(|at| is_touched[at]));
            let reloaded = same_document.filter(|it| !is_same(it)).map(|before| (before, regions_of(before)));
            let reordered = if cause.scrolled { &[] } else { reordered };
            selections.extend(regions.map(|region| {
                match reloaded.as_ref().filter(|_| region.kind == Kind::Footer) {
                    Some((before, earlier)) => {
                        Selection { is_as_before: false, ..compared(region, after, before, earlier, &unseen) }
                    }
                    None => touched(region, &after.tree, &is_touched, reordered),
                }
            }));
        }
        self.unseen = unseen.into_iter().filter(|&id| is_behind(after, id)).collect();
        for selection in selections.iter_mut().filter(|it| it.region.kind == Kind::Behind) {
            self.hold_back(selection, after, is_new_page);
        }
        if let Some((before, difference)) = same_document.zip(difference.as_ref()).filter(|_| !is_new_page) {
            head += &removals::describe(before, after, difference, cause.scrolled, style.masker);
        }
        let earlier = same_document.filter(|_| !is_new_page);
        let mut text = self.write(head, Writer { scene: after, earlier, style }, &selections, Extent::Brief);
        let focused = after
            .tree
            .focused()
            .filter(|&at| !is_new_page && !is_touched[at] && !seen.contains_key(&after.tree[at].id));
        let was_focused = earlier.and_then(|it| it.tree.focused_element()).map(|it| it.id);
        if let Some(index) =
            focused.filter(|&at| ![was_focused, cause.target].contains(&Some(after.tree[at].id)))
            && text.is_empty()
        {
            let mut view = ElementView { f: None, ..ElementView::brief(after, index, Format::Text) };
            style.masker.mask_view(&mut view);
            text = format!("focused: {}\n", wording::element(&view, style.has_boxes));
        }
        text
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

/// Room for saying how many matches were left out.
const CLOSING_WORDS: usize = 40;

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

/// Whether a script has put another page in the same document: the address has changed, and much of the content.
fn is_another_page(before: &Scene, after: &Scene, difference: &Difference) -> bool {
    let is_content = |scene: &Scene, at: usize| {
        scene.tree[at].is_content() && scene.layers.containing_overlay(at).is_none()
    };
    let count =
        |scene: &Scene, indices: &[usize]| indices.iter().filter(|&&at| is_content(scene, at)).count();
    before.tree.document.url != after.tree.document.url
        && count(before, &difference.removed) + count(after, &difference.added) + difference.changed.len() > 2
        && count(after, &difference.added) + difference.changed.len() > 0
        && after.layers.wall().is_none()
}

/// Whether more than half of the later scene's content was in the earlier one.
fn shares_most(before: &Scene, after: &Scene) -> bool {
    let known: HashSet<_> = before.tree.elements().iter().map(appearance).collect();
    let content = Vec::from_iter(after.tree.elements().iter().filter(|it| it.is_content()));
    content.iter().filter(|it| known.contains(&appearance(it))).count() * 2 > content.len()
}

fn fingerprint<'a>(elements: impl IntoIterator<Item = &'a Element>) -> u64 {
    let mut hasher = DefaultHasher::new();
    elements.into_iter().for_each(|it| appearance(it).hash(&mut hasher));
    hasher.finish()
}

/// Selects the lines of a region that the same region of the last page did not have.
fn compared(
    region: Region,
    after: &Scene,
    before: &Scene,
    earlier: &[Region],
    unseen: &HashSet<ElementId>,
) -> Selection {
    let print = |scene: &Scene, line: &Line| {
        fingerprint(line.items.iter().flat_map(Item::indices).map(|at| &scene.tree[at]))
    };
    // A footer's numbers, such as the time that the page took, differ each time.
    let print = |scene: &Scene, line: &Line| {
        if region.kind == Kind::Footer { wording_print(scene, line) } else { print(scene, line) }
    };
    let lines = earlier
        .iter()
        .filter(|it| it.kind == region.kind || it.kind == Kind::Behind)
        .flat_map(|it| &it.lines);
    let was_seen = |line: &&Line| !line.indices().any(|at| unseen.contains(&before.tree[at].id));
    let known: HashSet<u64> = lines.filter(was_seen).map(|line| print(before, line)).collect();
    let now: HashSet<u64> = region.lines.iter().map(|line| print(after, line)).collect();
    // Lines that only went would not be noticed among "the same as before".
    let was_behind = earlier.iter().any(|it| it.kind == Kind::Behind);
    let has_only_lost = now.is_subset(&known) && now.len() < known.len() && !was_behind;
    let is_as_before = !has_only_lost && now.intersection(&known).count() * 2 >= now.len();
    let is_wanted =
        region.lines.iter().map(|line| !is_as_before || !known.contains(&print(after, line))).collect();
    Selection { region, is_wanted, is_as_before }
}

/// Returns a hash of a line's names, without their digits.
fn wording_print(scene: &Scene, line: &Line) -> u64 {
    let mut hasher = DefaultHasher::new();
    line.indices().flat_map(|at| removals::words_of(&scene.tree[at])).for_each(|it| it.hash(&mut hasher));
    hasher.finish()
}

/// Joins the bars of controls at the top of the main content into one short line, if the last page began with them too.
fn with_repeated_top(mut region: Region, after: &Scene, before: &Scene, earlier: &[Region]) -> Region {
    let known = earlier.iter().filter(|it| it.kind == Kind::Main).flat_map(|it| &it.lines);
    let is_a_bar = |line: &Line| {
        let elements = Vec::from_iter(line.indices().map(|at| &after.tree[at]));
        let controls = elements.iter().filter(|it| it.is_operable()).count();
        line.parent.is_none()
            && controls > 2
            && controls * 2 > elements.len()
            && !elements.iter().any(|it| it.takes_value() || it.role.is_checkable())
    };
    let names = |scene: &Scene, line: &Line| {
        Vec::from_iter(line.indices().map(|at| scene.tree[at].name().to_owned()))
    };
    let count = region
        .lines
        .iter()
        .zip(known)
        .take_while(|(now, was)| is_a_bar(now) && names(after, now) == names(before, was))
        .count();
    region.lines.iter_mut().take(count).for_each(|line| line.kind = lines::Kind::Repeated);
    region
}

/// Selects the lines with a change. A row is kept whole, and any other line keeps only the items that changed.
fn touched(mut region: Region, tree: &Tree, is_touched: &[bool], reordered: &[usize]) -> Selection {
    let has_moved = |line: &Line| line.indices().any(|at| reordered.binary_search(&at).is_ok());
    let sorted: HashSet<_> = region
        .lines
        .iter()
        .filter(|it| has_moved(it))
        .map(|it| (it.parent, it.kind == lines::Kind::Row))
        .collect();
    let mut is_wanted = Vec::new();
    for line in &mut region.lines {
        let is_sorted = sorted.contains(&(line.parent, line.kind == lines::Kind::Row))
            && (line.kind == lines::Kind::Row || has_moved(line));
        let has_a_change = line.indices().any(|at| is_touched[at]);
        if has_a_change && !is_sorted && line.kind == lines::Kind::Plain {
            let has_a_change = |item: &Item| item.indices().any(|at| is_touched[at]);
            // A bare value means little without the words beside it.
            if line.items.len() > 3 {
                line.items.retain(has_a_change);
            }
        }
        is_wanted.push(has_a_change || is_sorted);
    }
    add_context(tree, &region.lines, &mut is_wanted);
    Selection { region, is_wanted, is_as_before: false }
}

/// Also selects what tells where a change is: the heading of its section, and the line before a bare number.
fn add_context(tree: &Tree, lines: &[Line], is_wanted: &mut [bool]) {
    let is_heading = |line: &Line| line.indices().any(|at| tree[at].subrole == "heading");
    let has_sections = lines.iter().filter(|it| is_heading(it)).count() > 1;
    let mut heading = None;
    for (at, line) in lines.iter().enumerate() {
        if is_heading(line) {
            heading = Some(at).filter(|_| has_sections && line.kind == lines::Kind::Plain);
        } else if is_wanted[at] {
            let is_bare = line
                .indices()
                .all(|at| !tree[at].is_operable() && !tree[at].name().contains(char::is_alphabetic));
            let label = at.checked_sub(1).filter(|&before| is_bare && lines[before].items.len() == 1);
            heading.into_iter().chain(label).for_each(|at| is_wanted[at] = true);
        }
    }
}
