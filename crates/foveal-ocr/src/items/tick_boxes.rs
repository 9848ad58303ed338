//! Recognises tick boxes and radio buttons by their shape, and joins each with the text after it.

use foveal_vision::{Area, Picture};

use super::{Item, Kind, Placed};
use crate::layout::{Rgb, Scale, brightness, contrast};

const FAINTEST_OUTLINE: u8 = 18;
/// A tick differs from its box by at least this much.
const FAINTEST_TICK: u8 = 56;
const WHITE: u8 = 240;

pub fn join(
    picture: &Picture,
    placed: &mut Vec<Placed>,
    colour_of: impl Fn(Option<usize>) -> Option<Rgb>,
    scale: Scale,
) {
    let shape_of = |(item, ground): &Placed| {
        let is_a_shape = item.kind == Kind::Icon || item.text().chars().count() == 1;
        shape(picture, item.area.within(picture.area()), colour_of(*ground).filter(|_| is_a_shape)?, scale)
            .filter(|it| {
                // A letter O is no radio button.
                item.kind == Kind::Icon || matches!(it, Kind::TickBox { is_round: false, .. })
            })
    };
    let shapes = Vec::from_iter(placed.iter().map(shape_of));
    let mut is_taken = vec![false; placed.len()];
    for (at, kind) in shapes.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
        let own = placed[at].0.clone();
        // Many icons are round, so a chosen radio button counts only beside one that is not chosen.
        let is_a_sibling = |(other, shape): (&Placed, &Option<Kind>)| {
            *shape == Some(Kind::TickBox { is_round: true, is_ticked: false })
                && (other.0.area.width() - own.area.width()).abs() <= scale.of(2)
        };
        let is_a_chosen_radio = kind == Kind::TickBox { is_round: true, is_ticked: true };
        if is_a_chosen_radio && !placed.iter().zip(&shapes).any(is_a_sibling) {
            continue;
        }
        let follows = |&other: &usize| {
            let text = &placed[other].0;
            let is_near = (0..=scale.of(18)).contains(&(text.area.left - own.area.right));
            matches!(text.kind, Kind::Text | Kind::Code)
                && placed[other].1 == placed[at].1
                && is_near
                && text.is_level_with(&own)
        };
        placed[at].0 = match (0..placed.len()).find(follows) {
            Some(label) => {
                is_taken[label] = true;
                Item { kind, area: own.area.union(placed[label].0.area), ..placed[label].0.clone() }
            }
            None if matches!(kind, Kind::TickBox { is_round: true, .. }) => continue,
            // A row of squares is a window's buttons.
            None if (0..placed.len()).any(|it| {
                it != at
                    && shapes[it].is_some()
                    && placed[it].0.is_level_with(&own)
                    && placed[it].0.area.gap_to(own.area) <= scale.of(8)
            }) =>
            {
                continue;
            }
            None => Item::new(kind, own.area),
        };
    }
    let mut is_taken = is_taken.into_iter();
    placed.retain(|_| is_taken.next() != Some(true));
}

fn shape(picture: &Picture, area: Area, ground: Rgb, scale: Scale) -> Option<Kind> {
    // One that was cut from a line of text has that line's height.
    let has_ink =
        |y: &i32| (area.left..area.right).any(|x| contrast(picture.at(x, *y), ground) >= FAINTEST_OUTLINE);
    let area = Area {
        top: (area.top..area.bottom).find(has_ink)?,
        bottom: (area.top..area.bottom).rfind(has_ink)? + 1,
        ..area
    };
    let side = area.width();
    ((side - area.height()).abs() <= scale.of(1) && (scale.of(9)..=scale.of(30)).contains(&side))
        .then_some(())?;
    let at = |across: f64, down: f64| {
        let [x, y] = [(across, side), (down, area.height())]
            .map(|(share, length)| (share * f64::from(length - 1)).round() as i32);
        picture.at(area.left + x, area.top + y)
    };
    let is_ink = |(across, down): (f64, f64)| contrast(at(across, down), ground) >= FAINTEST_OUTLINE;
    let on_each_side = |along: f64| [(along, 0.0), (along, 1.0), (0.0, along), (1.0, along)];
    let is_square = [0.2, 0.35, 0.5, 0.65, 0.8].into_iter().flat_map(on_each_side).all(is_ink);
    let on_the_circle = |step: i32| {
        let (down, across) = (f64::from(step) * std::f64::consts::PI / 8.0).sin_cos();
        [0.5, 0.45].into_iter().any(|radius| is_ink((0.5 + across * radius, 0.5 + down * radius)))
    };
    let has_corners = [(0.06, 0.06), (0.94, 0.06), (0.06, 0.94), (0.94, 0.94)].into_iter().any(is_ink);
    let on_the_diamond = |step: i32| {
        let across = f64::from(step) / 8.0;
        [across.min(1.0 - across), -across.min(1.0 - across)]
            .into_iter()
            .all(|down| is_ink((across, 0.5 + down * 0.85)))
    };
    let is_round = !has_corners && ((0..16).all(on_the_circle) || (1..8).all(on_the_diamond));
    (is_square || is_round).then_some(())?;

    let inner = area.padded(-(side * if is_round { 25 } else { 18 } / 100).max(scale.of(2)));
    let fill = if is_round { at(0.5, 0.5) } else { picture.at(inner.left, inner.top) };
    let pixels = (inner.top..inner.bottom).flat_map(|y| (inner.left..inner.right).map(move |x| (x, y)));
    let drawn = Vec::from_iter(pixels.filter(|&(x, y)| contrast(picture.at(x, y), fill) >= FAINTEST_TICK));
    let is_pale = contrast(fill, ground) < FAINTEST_TICK + FAINTEST_TICK / 2 || brightness(fill) >= WHITE;
    let is_empty = is_pale && (drawn.is_empty() || (is_round && drawn.len() * 4 < inner.pixels() as usize));
    // Tk fills its box, and leaves a rim.
    let is_filled = !is_pale && drawn.is_empty() && contrast(fill, at(1.0, 0.5)) >= FAINTEST_TICK;
    // A tick is lowest left of its middle, and highest at its right end.
    let share = |point: Option<&(i32, i32)>| point.map(|it| (it.0 - inner.left) * 100 / inner.width());
    let (highest, lowest) = (share(drawn.first()), share(drawn.last()));
    let is_a_tick = highest.is_some_and(|it| it >= 55) && lowest.is_some_and(|it| (15..=62).contains(&it));
    (is_empty || is_round || is_filled || is_a_tick)
        .then_some(Kind::TickBox { is_round, is_ticked: !is_empty })
}
