//! Gives each item the serial that it had in the last frame, and finds the panels that have come up over that frame.

use std::collections::{HashMap, HashSet};

use foveal_vision::{Area, Picture};

use crate::items::{Item, Kind, is_set_off_by_dimming};
use crate::layout::Scale;

/// How far an item may be from where it is expected. A pressed button moves its text.
const SLACK: i32 = 4;
/// A panel that takes up this many hundredths of the picture is a new screen.
const NEARLY_ALL: i64 = 85;

/// The items of one part of a surface.
#[derive(Default)]
pub struct Tracker {
    shown: Vec<Item>,
    /// Items that something lies over. They keep their serials for when they show again.
    hidden: Vec<Item>,
    last_serial: u64,
}

/// What an item is known by, apart from its place. A highlight makes text look like a button, and a field's text changes.
fn identity(item: &Item) -> (u8, String) {
    match item.kind {
        Kind::Field | Kind::DropDown => (0, String::new()),
        Kind::Panel { .. } => (1, String::new()),
        Kind::Icon => (2, String::new()),
        _ => (3, item.text()),
    }
}

fn place(item: &Item) -> Area {
    let by_words = item.words.iter().map(|it| it.area).reduce(Area::union);
    by_words.filter(|_| identity(item).0 == 3).unwrap_or(item.area)
}

fn is_near(a: Area, b: Area, slack: i32) -> bool {
    a.padded(slack).encloses(b) && b.padded(slack).encloses(a)
}

impl Tracker {
    pub fn shown(&self) -> &[Item] {
        &self.shown
    }

    pub fn fields(&self) -> Vec<Area> {
        self.shown.iter().chain(&self.hidden).filter(|it| it.kind == Kind::Field).map(|it| it.area).collect()
    }

    /// `covers` are the parts of the picture that something else lies over.
    pub fn update(&mut self, picture: &Picture, mut items: Vec<Item>, covers: &[Area], scale: Scale) {
        let earlier = [std::mem::take(&mut self.shown), std::mem::take(&mut self.hidden)].concat();
        let matches = pair(&earlier, &items, scale.of(SLACK));
        for (item, was) in items.iter_mut().zip(&matches) {
            item.serial = was.map_or(self.last_serial + 1, |at| earlier[at].serial);
            self.last_serial = self.last_serial.max(item.serial);
            if let Some(was) = was.map(|at| &earlier[at]).filter(|it| it.floats()) {
                item.kind = was.kind;
            }
        }
        mark_new_layers(picture, &mut items, &matches, scale);
        let layers = Vec::from_iter(items.iter().filter(|it| it.floats()).map(|it| it.area));
        // What a layer cuts off has lost some of its letters.
        let is_cut = |(item, was): &(Item, Option<usize>)| {
            let abuts = |layer: &Area| !layer.encloses(item.area) && layer.gap_to(item.area) <= scale.of(14);
            let was_longer = |old: &Item| {
                !old.is_a_panel()
                    && old.area.padded(1).encloses(item.area)
                    && old.area.width() > item.area.width() + 2
            };
            was.is_none() && !item.is_a_panel() && layers.iter().any(abuts) && earlier.iter().any(was_longer)
        };
        self.shown = items.into_iter().zip(matches).filter(|it| !is_cut(it)).map(|it| it.0).collect();
        let serials = HashSet::<u64>::from_iter(self.shown.iter().map(|it| it.serial));
        let is_covered = |item: &Item| {
            let is_under = |it: &Area| !it.within(item.area).is_empty();
            let is_under_a_layer =
                self.shown.iter().any(|it| it.floats() && it.serial > item.serial && is_under(&it.area));
            !serials.contains(&item.serial) && (covers.iter().any(is_under) || is_under_a_layer)
        };
        self.hidden = earlier.into_iter().filter(is_covered).collect();
    }
}

/// Returns, for each item, its index among the earlier ones. One whose text is unique may have moved anywhere. Any other
/// must have moved as the nearest of those has, or else it could be the same button of another row.
fn pair(earlier: &[Item], items: &[Item], slack: i32) -> Vec<Option<usize>> {
    let by_identity = |all: &[Item]| {
        let mut groups: HashMap<(u8, String), Vec<usize>> = HashMap::new();
        all.iter().enumerate().for_each(|(at, item)| groups.entry(identity(item)).or_default().push(at));
        groups
    };
    let (then, now) = (by_identity(earlier), by_identity(items));
    let mut matches = vec![None; items.len()];
    let mut anchors = Vec::new();
    for (key, group) in now.iter().filter(|(key, group)| !key.1.is_empty() && group.len() == 1) {
        match then.get(key).map(Vec::as_slice) {
            Some(&[only]) => matches[group[0]] = Some(only),
            Some(_) => continue,
            None => {}
        }
        anchors.push(group[0]);
    }
    anchors.sort_unstable();
    let mut taken = HashSet::<usize>::from_iter(matches.iter().flatten().copied());
    for at in (0..items.len()).filter(|at| anchors.binary_search(at).is_err()) {
        let (item, own) = (&items[at], place(&items[at]));
        let distance = |&&other: &&usize| (!items[other].is_level_with(item), items[other].area.gap_to(own));
        let anchor = anchors.iter().min_by_key(distance).copied();
        let moved = anchor.and_then(|other| Some((place(&earlier[matches[other]?]), place(&items[other]))));
        let (dx, dy) = moved.map_or((0, 0), |(from, to)| (from.left - to.left, from.top - to.top));
        let candidates = then.get(&identity(item)).map_or(&[][..], Vec::as_slice);
        let is_in_a_new_row =
            anchor.is_some_and(|other| matches[other].is_none() && items[other].is_level_with(item));
        let is_one_of_many = !item.words.is_empty() && identity(item).0 == 3;
        let find = |area: Area| {
            candidates
                .iter()
                .copied()
                .find(|it| !taken.contains(it) && is_near(place(&earlier[*it]), area, slack))
        };
        matches[at] = match is_one_of_many {
            true => find(own.moved(dx, dy)).filter(|_| !is_in_a_new_row),
            false => {
                find(own.moved(dx, dy)).or_else(|| find(own).filter(|_| item.kind != Kind::Icon || dy == 0))
            }
        };
        taken.extend(matches[at]);
    }
    matches
}

/// A panel floats if it is new with most of its text, while most of the text around it has stayed.
fn mark_new_layers(picture: &Picture, items: &mut [Item], matches: &[Option<usize>], scale: Scale) {
    let mut panels =
        Vec::from_iter((0..items.len()).filter(|&at| items[at].is_a_panel() && matches[at].is_none()));
    panels.sort_by_key(|&at| std::cmp::Reverse(items[at].area.pixels()));
    let mut layers: Vec<Area> = Vec::new();
    for at in panels {
        let area = items[at].area;
        let count = |is_inside: bool, is_new: bool| {
            let texts = (0..items.len())
                .filter(|&it| !items[it].words.is_empty() && area.encloses(items[it].area) == is_inside);
            texts.filter(|&it| matches[it].is_none() == is_new).count()
        };
        let has_come_up =
            count(true, true) >= count(true, false).max(2) && count(false, false) > count(false, true);
        if has_come_up
            && area.pixels() * 100 < picture.area().pixels() * NEARLY_ALL
            && !layers.iter().any(|it| it.encloses(area))
        {
            items[at].kind = Kind::Panel {
                floats: true,
                is_modal: is_set_off_by_dimming(picture, area, items, true, scale),
            };
            layers.push(area);
        }
    }
}
