//! The ways in which models write a point.

use foveal_model::{Answer, ToolCall};
use serde_json::{Map, Value};

/// x and y, in the model's own numbers.
pub type Pair = [f64; 2];

/// The keys that hold a point or a box, in any family's syntax.
pub const KEYS: [&str; 4] = ["coordinate", "point_2d", "bbox_2d", "box_2d"];

const TAGS: [&str; 6] = ["<|box_start|>", "<|box_end|>", "<point>", "</point>", "<bbox>", "</bbox>"];

/// Reads a point, or the centre of a box, that was given under `key`.
pub fn under(key: &str, value: &Value) -> Option<Pair> {
    value.as_object().map_or_else(|| of_numbers(key, &numbers(value)?), among)
}

/// Reads two numbers as a point, or four as the centre of a box.
pub fn of_numbers(key: &str, numbers: &[f64]) -> Option<Pair> {
    let [first, second] = match *numbers {
        [a, b] => [a, b],
        [a, b, c, d] => [a.midpoint(c), b.midpoint(d)],
        _ => return None,
    };
    // Gemini's boxes are [ymin, xmin, ymax, xmax].
    Some(if key == "box_2d" { [second, first] } else { [first, second] })
}

pub fn among(keys: &Map<String, Value>) -> Option<Pair> {
    match (keys.get("x"), keys.get("y")) {
        (Some(x), Some(y)) => Some([number(x)?, number(y)?]),
        _ => KEYS.into_iter().find_map(|key| under(key, keys.get(key)?)),
    }
}

pub fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|it| it.is_finite())
}

fn numbers(value: &Value) -> Option<Vec<f64>> {
    match value {
        Value::Array(items) => {
            Some(items.iter().map(numbers).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
        }
        Value::String(text) => TAGS
            .iter()
            .fold(text.clone(), |text, tag| text.replace(tag, " "))
            .split(|c: char| c.is_whitespace() || "()[],".contains(c))
            .filter(|word| !word.is_empty())
            .map(|word| word.parse().ok().filter(|it: &f64| it.is_finite()))
            .collect(),
        other => Some(vec![other.as_f64()?]),
    }
}

/// A whole number stays whole, so that the record shows what the model wrote.
pub fn written(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e15 { (number as i64).into() } else { number.into() }
}

pub fn as_list(point: Pair) -> Value {
    point.map(written).to_vec().into()
}

pub fn as_keys([x, y]: Pair) -> Map<String, Value> {
    Map::from_iter([("x".into(), written(x)), ("y".into(), written(y))])
}

/// Returns what is wrong with a point, if anything, where coordinates run to `across` and `down`.
pub fn point_flaw([x, y]: Pair, [across, down]: Pair) -> Option<String> {
    let flaw = if !(0.0..=across).contains(&x) || !(0.0..=down).contains(&y) {
        "out of range"
    } else if x.max(y) <= 1.0 && (x.fract() != 0.0 || y.fract() != 0.0) {
        // It would land in the corner.
        "in fractions"
    } else {
        return None;
    };
    Some(format!("the point ({x}, {y}) is {flaw}"))
}

/// Rewrites a reply whose each `"point": [y, x]` has y first, with the one key that is read in that order.
pub fn with_y_first(answer: &Answer) -> Answer {
    const KEY: &str = "\"point\"";
    let rewritten = |text: &str| {
        let mut pieces = text.split(KEY);
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |text, rest| {
            let is_a_list =
                rest.trim_start().strip_prefix(':').is_some_and(|it| it.trim_start().starts_with('['));
            text + if is_a_list { "\"box_2d\"" } else { KEY } + rest
        })
    };
    let calls =
        answer.calls.iter().map(|call| ToolCall { arguments: rewritten(&call.arguments), ..call.clone() });
    Answer { text: rewritten(&answer.text), calls: calls.collect(), ..answer.clone() }
}
