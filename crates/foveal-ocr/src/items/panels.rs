//! Finds panels by their edges, and tells a dialog by the dimmed ground around it.

use foveal_vision::{Area, Picture};

use super::{Item, Kind};
use crate::layout::{Ground, Scale, brightness};

const NARROWEST: i32 = 40;
const LOWEST: i32 = 18;
/// What is behind a dialog keeps no more than this many hundredths of its contrast.
const DIMMED: i32 = 76;

pub fn around(picture: &Picture, grounds: &[Ground], items: &[Item], scale: Scale) -> Vec<Item> {
    let is_large = |it: &Area| it.width() >= scale.of(NARROWEST) && it.height() >= scale.of(LOWEST);
    let is_a_control = |area: &Area| items.iter().any(|it| it.area.encloses(*area));
    let mut parts =
        Vec::from_iter(grounds.iter().map(|it| it.area).filter(|it| is_large(it) && !is_a_control(it)));
    parts.sort_by_key(|it| it.top);
    // A title bar, a body and a row of buttons make one panel.
    let mut stacks: Vec<(Area, Area, usize)> = Vec::new();
    for &part in &parts {
        let goes_on = |(stack, ..): &&mut (Area, Area, usize)| {
            let is_aligned =
                (stack.left - part.left).abs().max((stack.right - part.right).abs()) <= scale.of(3);
            is_aligned && (-scale.of(8)..=scale.of(10)).contains(&(part.top - stack.bottom))
        };
        match stacks.iter_mut().find(goes_on) {
            Some((stack, _, count)) => (*stack, *count) = (stack.union(part), *count + 1),
            None => stacks.push((part, part, 1)),
        }
    }
    let has_a_title = |(stack, top, count): &&(Area, Area, usize)| {
        let mut texts = items.iter().filter(|it| top.encloses(it.area) && !it.words.is_empty());
        let is_centred =
            |it: &Item| (it.area.left + it.area.right - top.left - top.right).abs() * 4 <= top.width();
        *count > 1
            && top.height() <= scale.of(48)
            && stack.height() >= 3 * top.height()
            && texts.next().is_some_and(is_centred)
            && texts.next().is_none()
    };
    let windows = Vec::from_iter(stacks.iter().filter(has_a_title).map(|it| it.0));
    let mut areas = Vec::from_iter(stacks.iter().filter(|it| it.2 > 1).map(|it| it.0).chain(parts));
    areas.retain(|area| *area != picture.area() && items.iter().any(|it| area.encloses(it.area)));
    areas.sort_by_key(|it| (std::cmp::Reverse(it.pixels()), it.top, it.left));
    areas.dedup();

    let modal =
        areas.iter().find(|&&area| is_set_off_by_dimming(picture, area, items, false, scale)).copied();
    let panel = |area: Area| {
        let lies_on = |other: &Area| *other != area && other.encloses(area);
        let floats = Some(area) == modal || (windows.contains(&area) && windows.iter().any(lies_on));
        Item::new(Kind::Panel { floats, is_modal: Some(area) == modal }, area)
    };
    areas.into_iter().map(panel).collect()
}

/// Whether all that is around the panel is duller than what is in it. Unless the panel has only just appeared, it must
/// also be in the middle, and all around it must be darker.
pub fn is_set_off_by_dimming(
    picture: &Picture,
    panel: Area,
    items: &[Item],
    is_new: bool,
    scale: Scale,
) -> bool {
    let (whole, margin) = (picture.area(), panel.padded(scale.of(6)));
    let is_centred = (panel.left + panel.right - whole.right).abs() * 10 <= whole.right;
    let is_a_card =
        whole.encloses(margin) && panel.width() >= scale.of(120) && panel.height() >= scale.of(60);
    let strongest = |is_inside: bool| {
        let texts = items.iter().filter(|it| margin.encloses(it.area) == is_inside && !it.words.is_empty());
        texts.map(|it| i32::from(it.contrast)).max()
    };
    let is_duller = strongest(false)
        .zip(strongest(true))
        .is_some_and(|(outside, inside)| outside * 100 <= inside * DIMMED);
    if !(is_a_card && (is_centred || is_new) && is_duller) {
        return false;
    }
    let mut ranges = [(255, 0); 2];
    for y in (0..whole.bottom).step_by(2) {
        for (x, &pixel) in (0..).zip(picture.row(y)) {
            let is_inside = margin.encloses(Area::new(x, y, 1, 1));
            let ((darkest, lightest), level) =
                (&mut ranges[usize::from(is_inside)], i32::from(brightness(pixel)));
            (*darkest, *lightest) = (level.min(*darkest), level.max(*lightest));
        }
    }
    let [outside, inside] = ranges;
    (outside.1 - outside.0) * 100 <= (inside.1 - inside.0) * DIMMED
        && (is_new || outside.1 * 100 <= inside.1 * DIMMED)
}
