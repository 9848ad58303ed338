//! Recognises buttons, fields and drop-down lists by the box around their text.

use foveal_vision::{Area, Picture};

use super::{FAINTEST_VALUE, Item, Kind, Placed};
use crate::layout::{Ground, Scale, brightness, contrast};

const TALLEST_CONTROL: i32 = 72;
const WIDEST_BUTTON: i32 = 480;
const MOST_BUTTON_WORDS: usize = 6;
const MOST_TINT: u8 = 64;
const FAINTEST_BORDER: u8 = 10;

pub fn join(picture: &Picture, grounds: &[Ground], placed: &mut Vec<Placed>, fields: &[Area], scale: Scale) {
    let mut controls = Vec::new();
    let mut is_a_control = vec![false; grounds.len()];
    let mut order = Vec::from_iter((0..grounds.len()).filter(|&at| grounds[at].is_a_box));
    order.sort_by_key(|&at| std::cmp::Reverse(grounds[at].area.pixels()));
    for at in order {
        let ground = &grounds[at];
        if controls.iter().any(|it: &Item| it.area.encloses(ground.area)) {
            continue;
        }
        let was_a_field = fields.iter().any(|it| {
            it.padded(scale.of(3)).encloses(ground.area) && ground.area.padded(scale.of(3)).encloses(*it)
        });
        // A selection is a box of its own inside a field.
        let inside = placed.iter().map(|it| &it.0).filter(|it| ground.area.padded(1).encloses(it.area));
        let Some(kind) =
            kind_of(picture, grounds, ground, &Vec::from_iter(inside.clone()), was_a_field, scale)
        else {
            continue;
        };
        let mut texts = Vec::from_iter(inside.filter(|it| !it.words.is_empty()));
        texts.sort_by(|a, b| {
            if a.is_level_with(b) { a.area.left.cmp(&b.area.left) } else { a.area.top.cmp(&b.area.top) }
        });
        let words = texts.iter().flat_map(|it| it.words.clone()).collect();
        let contrast = texts.iter().map(|it| it.contrast).max().unwrap_or(0);
        controls.push(Item { words, contrast, ..Item::new(kind, ground.area) });
        is_a_control[at] = true;
    }
    let is_a_part = |item: &Item| {
        // An icon in a field clears it or opens something.
        controls.iter().any(|it| {
            it.area.padded(1).encloses(item.area) && (it.kind != Kind::Field || item.kind != Kind::Icon)
        })
    };
    placed.retain(|it| !is_a_part(&it.0));
    placed.extend(controls.into_iter().map(|it| (it, None)));
}

fn kind_of(
    picture: &Picture,
    grounds: &[Ground],
    ground: &Ground,
    inside: &[&Item],
    was_a_field: bool,
    scale: Scale,
) -> Option<Kind> {
    let area = ground.area;
    let (width, height) = (area.width(), area.height());
    if was_a_field {
        return Some(Kind::Field);
    }
    let texts = Vec::from_iter(inside.iter().filter(|it| !it.words.is_empty()));
    let is_plain = inside.iter().all(|it| !matches!(it.kind, Kind::TickBox { .. }));
    (is_plain && texts.len() <= 1 && height >= scale.of(13) && picture.area().padded(-1).encloses(area))
        .then_some(())?;
    // The cells of a table have boxes of their own size right above or below them.
    let is_stacked = |other: &Ground| {
        let gap = (other.area.top - area.bottom).max(area.top - other.area.bottom);
        (other.area.left, other.area.right, other.colour) == (area.left, area.right, ground.colour)
            && (0..=scale.of(1)).contains(&gap)
    };
    let is_a_cell = grounds.iter().any(is_stacked);
    // A coloured bar is a selected row.
    let is_grey = ground.colour.iter().max()? - ground.colour.iter().min()? <= MOST_TINT;
    let is_for_input = is_grey
        && !is_a_cell
        && width >= scale.of(22)
        && width * 4 >= height * 5
        && is_sunk(picture, ground, scale);
    let Some(content) = inside.iter().map(|it| it.area).reduce(Area::union) else {
        let is_bare = !grounds.iter().any(|it| it.area != area && area.encloses(it.area));
        return (is_for_input && is_bare && height <= scale.of(320)).then_some(Kind::Field);
    };
    if height > scale.of(TALLEST_CONTROL) {
        let has_only_a_grip = texts.is_empty() && content.left >= area.right - scale.of(20);
        return (is_for_input && has_only_a_grip).then_some(Kind::Field);
    }
    let (before, after) = (content.left - area.left, area.right - content.right);
    let is_centred =
        (before - after).abs() <= scale.of(7).min(2 * before.min(after)).max(before.min(after) / 2);
    let Some(text) = texts.first().map(|it| it.area) else {
        let is_small = width <= 2 * height;
        return if is_small && is_centred {
            Some(Kind::Icon)
        } else {
            (is_for_input && !is_small && inside.len() == 1).then_some(Kind::Field)
        };
    };
    let ends_with_an_icon = content.right > text.right && after <= height;
    let has_room = area.right - text.right > 2 * height;
    let is_an_arrow = |it: &&Item| {
        it.kind == Kind::Icon && it.area.right == content.right && it.area.width() > it.area.height()
    };
    if ends_with_an_icon && inside.iter().any(is_an_arrow) && text.left - area.left <= height {
        Some(Kind::DropDown)
    } else if is_centred && !(ends_with_an_icon && has_room) && !is_a_cell {
        (width <= scale.of(WIDEST_BUTTON).max(3 * text.width()) && texts[0].words.len() <= MOST_BUTTON_WORDS)
            .then_some(Kind::Button)
    } else {
        let has_a_placeholder = is_grey
            && !is_a_cell
            && has_room
            && texts[0].contrast < FAINTEST_VALUE
            && width <= scale.of(WIDEST_BUTTON * 2);
        ((is_for_input || has_a_placeholder) && before <= height).then_some(Kind::Field)
    }
}

/// Whether it has a border all around, or is white on a darker ground.
fn is_sunk(picture: &Picture, ground: &Ground, scale: Scale) -> bool {
    let Area { left, top, right, bottom } = ground.area;
    let (x, y) = ((left + right) / 2, (top + bottom) / 2);
    let sides = [(left - 1, y, -1, 0), (right, y, 1, 0), (x, top - 1, 0, -1), (x, bottom, 0, 1)];
    let is_set_off = |(x, y, dx, dy): (i32, i32, i32, i32)| {
        let at = |step: i32| picture.pixel((x + dx * step) as u32, (y + dy * step) as u32);
        let outward = Vec::from_iter((0..=scale.of(5)).map_while(at));
        let is_a_border = |step: usize| {
            let differs = |other: &[u8; 3]| contrast(outward[step], *other) >= FAINTEST_BORDER;
            differs(&ground.colour) && outward[step + 1..].iter().any(differs)
        };
        let is_darker =
            outward.last().is_some_and(|&it| brightness(ground.colour) >= 250 && brightness(it) <= 244);
        is_darker || (0..outward.len().min(scale.of(2) as usize)).any(is_a_border)
    };
    sides.into_iter().all(is_set_off)
}
