//! Reads the pointer actions of other agents, whose tools and arguments may have any names.

use serde_json::{Map, Value, json};

use crate::reply::arguments::{Arguments, ParseError};
use crate::reply::builder::as_text;
use crate::reply::gestures::POINTS;
use crate::reply::point::{self, Pair};

const POINT_KEYS: [&str; 10] =
    ["coordinates", "coord", "coords", "position", "pos", "location", "loc", "at", "box", "bbox"];
const STARTS: [&str; 4] = ["start", "from", "source", "src"];
const ENDS: [&str; 5] = ["end", "to", "destination", "dest", "target"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Click { is_double: bool, is_right: bool },
    Drag,
    Move,
}

/// `leftClick`, `left-click` and `mouse.left_click` all have the words `left` and `click`.
pub fn snake_case(name: &str) -> String {
    let (mut words, mut last) = (String::new(), '_');
    for c in name.trim().chars() {
        if c.is_uppercase() && last.is_lowercase() {
            words.push('_');
        }
        words.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { '_' });
        last = c;
    }
    words
}

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        let name = snake_case(name);
        let has = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
        let is_long_press = has(&["long"]) && has(&["press", "tap"]);
        let is_double = has(&["double", "triple", "dbl", "dblclick", "doubleclick"]);
        let is_right = has(&["right", "context", "rightclick"]) || is_long_press;
        let is_click = has(&["click", "tap", "touch", "leftclick", "rightclick", "doubleclick", "dblclick"])
            || ["left_single", "right_single", "left_double"].contains(&&*name);
        if has(&["drag", "swipe"]) {
            Some(Self::Drag)
        } else if is_click || is_long_press {
            Some(Self::Click { is_double, is_right })
        } else {
            let is_move = has(&["move"]) && has(&["mouse", "cursor", "pointer"]);
            (has(&["hover"]) || is_move || name == "move" || name.ends_with("move_to")).then_some(Self::Move)
        }
    }

    /// Returns the step, or `None` if it names no point, as with a click on an element.
    pub fn step(self, given: &Arguments, pointer: &mut Option<Pair>) -> Result<Option<Value>, ParseError> {
        let named = given.named.iter().filter(|(_, it)| !it.is_null() && **it != json!([]));
        let named = named.map(|(key, it)| (snake_case(key), it.clone())).collect();
        let given = &mut Arguments { named, positional: given.positional.clone() };
        let space = given.by_name(&["space"]);
        let (name, mut keys) = match self {
            Self::Drag => {
                let Some([from, to]) = ends(given, *pointer)? else { return Ok(None) };
                *pointer = Some(to);
                ("drag", json!({"from": point::as_list(from), "to": point::as_list(to)}))
            }
            Self::Move => {
                let Some(at) = find_point(given)? else { return Ok(None) };
                ("hover", point::as_keys(*pointer.insert(at)).into())
            }
            Self::Click { is_double, is_right } => {
                let (at, options) = (find_point(given)?, options(given, is_double, is_right));
                // A click that names nothing at all is where the pointer was moved to.
                let is_bare = given.named.is_empty() && given.positional.is_empty();
                let Some(at) = at.or(pointer.filter(|_| is_bare)) else { return Ok(None) };
                ("click", point::as_keys(*pointer.insert(at)).into_iter().chain(options).collect())
            }
        };
        if let Some(space) = space {
            keys["space"] = space;
        }
        Ok(Some(json!({name: keys})))
    }
}

fn find_point(given: &mut Arguments) -> Result<Option<Pair>, ParseError> {
    let is_a_name =
        |it: &Value| it.is_string() && point::number(it).or(point::under("", it).map(|it| it[0])).is_none();
    if given.positional.front().is_some_and(is_a_name) {
        return Ok(None);
    }
    let first = given.point(&POINTS, &["x"], &["y"])?;
    Ok(first
        .or_else(|| POINT_KEYS.iter().chain(&ENDS).find_map(|key| point::under(key, given.named.get(*key)?))))
}

fn options(given: &mut Arguments, is_double: bool, is_right: bool) -> Map<String, Value> {
    let mut words = String::new();
    while let Some(word) = given.by_name(&["button", "mouse_button", "click_type", "type"]) {
        words += &as_text(&word).to_lowercase();
    }
    words.extend(given.positional.iter().filter_map(Value::as_str));
    let count = given.by_name(&["clicks", "click_count", "num_clicks", "count"]);
    let mut is_set = |names| given.by_name(names).is_some_and(|it| it == true || it == "true");
    let is_double = is_set(&["double", "double_click", "is_double"])
        || is_double
        || words.contains("double")
        || count.as_ref().and_then(point::number).is_some_and(|it| it >= 2.0);
    let is_right = is_set(&["right"]) || is_right || words.contains("right");
    let flags = [("double", is_double), ("right", is_right)].into_iter().filter(|it| it.1);
    let middle = words.contains("middle").then(|| ("button".into(), "middle".into()));
    flags.map(|(key, _)| (key.into(), true.into())).chain(middle).collect()
}

fn ends(given: &mut Arguments, pointer: Option<Pair>) -> Result<Option<[Pair; 2]>, ParseError> {
    if let Some(Value::Array(path)) = given.by_name(&["path", "points"]) {
        let [from, to] = [path.first(), path.last()].map(|it| point::under("", it?));
        return from.zip(to).map(|it| Some(it.into())).ok_or_else(|| "its path is not of points".into());
    }
    let (from, to) = (end(&given.named, &STARTS, '1'), end(&given.named, &ENDS, '2'));
    // A point with a plain name, or with none, is whichever end has not been named.
    Ok(match (from, to) {
        (Some(from), Some(to)) => Some([from, to]),
        (None, Some(to)) => Some([find_point_or(given, pointer)?, to]),
        (Some(from), None) => {
            given.named.retain(|key, _| !key.starts_with("start"));
            Some([from, find_point(given)?.ok_or("its end is missing")?])
        }
        (None, None) => match (find_point(given)?, given.positional.is_empty()) {
            (None, _) => None,
            (Some(from), false) => Some([from, find_point(given)?.ok_or("its end is missing")?]),
            (Some(to), true) => Some([pointer.ok_or(NO_START)?, to]),
        },
    })
}

const NO_START: &str = "where it starts is not known";

fn find_point_or(given: &mut Arguments, pointer: Option<Pair>) -> Result<Pair, ParseError> {
    given.named.retain(|key, _| !ENDS.contains(&key.as_str()));
    find_point(given)?.or(pointer).ok_or_else(|| NO_START.into())
}

/// Finds one end of a drag, under `start`, `start_coordinate`, `start_x` and `start_y`, `x1` and `y1`, or the like.
fn end(named: &Map<String, Value>, words: &[&str], digit: char) -> Option<Pair> {
    let own = named.iter().filter_map(|(key, value)| {
        let word = key.split('_').find(|it| words.contains(it));
        let rest = word.map(|word| key.replacen(word, "", 1)).or(key.strip_suffix(digit).map(Into::into))?;
        Some((rest.trim_matches('_').to_owned(), value.clone()))
    });
    let own: Map<String, Value> = own.collect();
    point::among(&own).or_else(|| own.iter().find_map(|(key, value)| point::under(key, value)))
}
