//! Compares two scenes line by line, to select the lines that tell a client something new.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::blocks::Item;
use super::budget::Selection;
use super::lines::{self, Line};
use super::regions::{Kind, Region, regions_of};
use super::removals;
use crate::changes::{Difference, appearance};
use crate::element::{Element, ElementId};
use crate::scene::Scene;
use crate::tree::Tree;

/// Whether a script has put another page in the same document: the address has changed, and much of the content.
pub fn is_another_page(before: &Scene, after: &Scene, difference: &Difference) -> bool {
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
pub fn shares_most(before: &Scene, after: &Scene) -> bool {
    let known: HashSet<_> = before.tree.elements().iter().map(appearance).collect();
    let content = Vec::from_iter(after.tree.elements().iter().filter(|it| it.is_content()));
    content.iter().filter(|it| known.contains(&appearance(it))).count() * 2 > content.len()
}

pub fn fingerprint<'a>(elements: impl IntoIterator<Item = &'a Element>) -> u64 {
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
    // A footer's numbers, such as the time that the page took, differ each time.
    let print = |scene: &Scene, line: &Line| {
        if region.kind == Kind::Footer {
            fingerprint_without_digits(scene, line)
        } else {
            fingerprint(line.items.iter().flat_map(Item::indices).map(|at| &scene.tree[at]))
        }
    };
    let lines = earlier
        .iter()
        .filter(|it| it.kind == region.kind || it.kind == Kind::Behind)
        .flat_map(|it| &it.lines);
    let was_seen = |line: &&Line| !line.indices().any(|at| unseen.contains(&before.tree[at].id));
    let known: HashSet<u64> = lines.filter(was_seen).map(|line| print(before, line)).collect();
    let now: HashSet<u64> = region.lines.iter().map(|line| print(after, line)).collect();
    // If lines were only removed, "as before" would hide that, so the region is shown whole.
    let was_behind = earlier.iter().any(|it| it.kind == Kind::Behind);
    let has_only_lost = now.is_subset(&known) && now.len() < known.len() && !was_behind;
    let is_as_before = !has_only_lost && now.intersection(&known).count() * 2 >= now.len();
    let is_wanted =
        region.lines.iter().map(|line| !is_as_before || !known.contains(&print(after, line))).collect();
    Selection { region, is_wanted, is_as_before }
}

/// Returns a hash of a line's names, without their digits.
fn fingerprint_without_digits(scene: &Scene, line: &Line) -> u64 {
    let mut hasher = DefaultHasher::new();
    line.indices().flat_map(|at| removals::words_of(&scene.tree[at])).for_each(|it| it.hash(&mut hasher));
    hasher.finish()
}

/// Marks the bars of controls at the top of the main content as repeated, if the last page began with them too.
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
            // A bare value means little without the words beside it, so a short line stays whole.
            let is_short = line.items.len() <= 3;
            line.items.retain(|item| is_short || item.indices().any(|at| is_touched[at]));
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

/// Returns, for each element of the later scene, whether it is new to the client. `unseen` came while it was behind a
/// wall, and `seen` has the fingerprints of what the client has been shown since the earlier scene.
pub fn touched_elements(
    after: &Scene,
    difference: &Difference,
    has_scrolled: bool,
    unseen: &HashSet<ElementId>,
    seen: &HashMap<ElementId, u64>,
) -> Vec<bool> {
    let mut is_touched = vec![false; after.tree.elements().len()];
    let uncovered =
        unseen.iter().filter_map(|&id| after.tree.index_of(id)).filter(|&at| !after.layers.is_behind(at));
    let revealed = difference.revealed.iter().filter(|_| has_scrolled);
    for at in difference.added.iter().chain(&difference.changed).chain(revealed).copied().chain(uncovered) {
        is_touched[at] = true;
    }
    for (at, print) in seen.iter().filter_map(|(&id, print)| Some((after.tree.index_of(id)?, print))) {
        is_touched[at] = fingerprint([&after.tree[at]]) != *print;
    }
    is_touched
}

/// Selects all of a new page, except what the page before it had too.
pub fn of_a_new_page(before: Option<&Scene>, after: &Scene, unseen: &HashSet<ElementId>) -> Vec<Selection> {
    let earlier = before.map(|before| (before, regions_of(before)));
    let select = |region: Region| match &earlier {
        Some((before, regions)) if region.kind.is_surrounding() => {
            compared(region, after, before, regions, unseen)
        }
        Some((before, regions)) if region.kind == Kind::Main => {
            Selection::of(with_repeated_top(region, after, before, regions), |_| true)
        }
        _ => Selection::of(region, |_| true),
    };
    regions_of(after).into_iter().map(select).collect()
}

/// Selects the lines of one page that have a touched or a reordered element.
pub fn of_the_same_page(
    before: &Scene,
    after: &Scene,
    is_touched: &[bool],
    reordered: &[usize],
) -> Vec<Selection> {
    if !is_touched.contains(&true) && reordered.is_empty() {
        return Vec::new();
    }
    let is_reloaded = before.tree.document.serial != after.tree.document.serial;
    let select = |region: Region| match is_reloaded && region.kind == Kind::Footer {
        true => Selection {
            is_as_before: false,
            ..compared(region, after, before, &regions_of(before), &HashSet::new())
        },
        false => touched(region, &after.tree, is_touched, reordered),
    };
    let may_be_new = |it: &Region| !it.lines.is_empty() || it.element.is_some_and(|at| is_touched[at]);
    regions_of(after).into_iter().filter(may_be_new).map(select).collect()
}
