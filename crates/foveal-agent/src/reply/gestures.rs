//! Reads the arguments of a drag, a scroll and a key press, which differ most between the dialects.

use foveal_core::text::excerpt;
use serde_json::{Map, Value};

use super::arguments::{Arguments, ParseError};
use super::builder::as_text;
use super::chords;
use super::point::{self, Pair};

pub const POINTS: [&str; 8] =
    ["start_box", "start_point", "start_coordinate", "coordinate", "point", "point_2d", "bbox_2d", "box_2d"];
const ENDS: [&str; 6] = ["end_box", "end_point", "end_coordinate", "coordinate2", "coordinate", "to"];
const NOTCH: f64 = 100.0;
const MOST_NOTCHES: f64 = 50.0;
/// Qwen's `pixels` often goes to a mouse wheel, so a small number there counts notches.
const MOST_QWEN_NOTCHES: f64 = 20.0;

/// Qwen names only the end, and starts where the pointer is. If that is not known, `from` is left out.
pub fn drag(given: &mut Arguments, pointer: &mut Option<Pair>) -> Result<Map<String, Value>, ParseError> {
    let has_coordinate = given.named.contains_key("coordinate");
    let first = given.point(&[&["from"], &POINTS[..]].concat(), &["x1", "start_x"], &["y1", "start_y"])?;
    let (from, to) = match (first, given.point(&ENDS, &["x2", "end_x"], &["y2", "end_y"])?) {
        (Some(from), Some(to)) => (Some(from), to),
        (Some(to), None) if has_coordinate => (*pointer, to),
        _ => return Err("it needs two points".into()),
    };
    *pointer = Some(to);
    let ends = [("from", from), ("to", Some(to))];
    Ok(ends.into_iter().filter_map(|(key, at)| Some((key.into(), point::as_list(at?)))).collect())
}

pub fn scroll(
    given: &mut Arguments,
    pointer: &mut Option<Pair>,
    sideways: bool,
) -> Result<Map<String, Value>, ParseError> {
    *pointer = given.point(&POINTS, &["x"], &["y"])?.or(*pointer);
    let mut keys = pointer.map(point::as_keys).unwrap_or_default();
    let word = given.positional.front().is_some_and(|it| point::number(it).is_none());
    let direction = given
        .by_name(&["direction", "scroll_direction"])
        .or_else(|| word.then(|| given.positional.pop_front())?);
    let [back, forth] = if sideways { ["left", "right"] } else { ["up", "down"] };
    let distance = match given.by_name(&["pixels"]) {
        Some(pixels) => {
            let pixels = point::number(&pixels).ok_or("pixels is not a number")?;
            let pixels = if pixels.abs() <= MOST_QWEN_NOTCHES { pixels * NOTCH } else { pixels };
            // A wheel's positive turn goes up, or to the right.
            Some(
                pixels.clamp(-MOST_NOTCHES * NOTCH, MOST_NOTCHES * NOTCH) * if sideways { 1.0 } else { -1.0 },
            )
        }
        None => given.number(&["n", "notches", "amount", "scroll_amount"])?.map(|notches| notches * NOTCH),
    };
    let direction = match (direction.map(|it| as_text(&it).to_lowercase()), distance) {
        (Some(word), _) if ["up", "down", "left", "right"].contains(&word.as_str()) => word,
        (Some(word), _) => return Err(format!("{} is not a direction", excerpt(&word))),
        (None, Some(distance)) => if distance < 0.0 { back } else { forth }.into(),
        (None, None) => return Err("it does not say how far".into()),
    };
    keys.insert("direction".into(), direction.into());
    match distance.map(|it| it.abs().round()) {
        Some(0.0) => return Err("the distance is 0".into()),
        Some(far) if far > MOST_NOTCHES * NOTCH => return Err(format!("it is over {MOST_NOTCHES} notches")),
        amount => keys.extend(amount.map(|it| ("amount".into(), point::written(it)))),
    }
    Ok(keys)
}

/// Returns the chords that are given as strings or as lists of strings.
pub fn keys(given: impl IntoIterator<Item = Value>) -> Result<String, ParseError> {
    let names = |value| match value {
        Value::Array(items) => items.iter().map(as_text).collect(),
        one => vec![as_text(&one)],
    };
    chords::spelled(given.into_iter().flat_map(names).collect::<Vec<_>>().iter().map(String::as_str))
}
