//! Builds the steps of a vendor's call. The vendors' tools differ in their names, and hardly in what they do.

use foveal_core::error::{Error, Result};
use foveal_core::text::excerpt;
use serde_json::{Value, json};

use crate::reply::point::{self, Pair};
use crate::reply::{Action, chords};

const MOST_REPEATS: u64 = 100;
const MODIFIERS: [&str; 9] = ["ctrl", "control", "shift", "alt", "option", "meta", "cmd", "command", "super"];

/// What a call's result must hold.
#[derive(Debug, Default, PartialEq)]
pub enum Wanted {
    #[default]
    Changes,
    Picture,
    /// The corners of a part of the turn's picture.
    Region([f64; 4]),
    Tabs,
    /// The lines of the page that fit this description.
    Matches(String),
    Text(String),
}

#[derive(Default)]
pub struct Call {
    pub actions: Vec<Action>,
    pub wanted: Wanted,
    /// Why the vendor wants the user to confirm the call.
    pub warning: Option<String>,
}

/// The pointer and the keys as the model has left them, and the call that is being built.
#[derive(Default)]
pub struct Input {
    pub call: Call,
    pub pointer: Option<Pair>,
    /// The id of the active tab.
    pub tab: Option<u64>,
    /// Where the pointer has been since the button went down.
    path: Vec<Pair>,
    held_keys: Vec<String>,
}

pub fn invalid(what: impl Into<String>) -> Error {
    Error::bad_input(what, "make the call again as the tool describes it")
}

pub fn unsupported(name: &str) -> Error {
    Error::bad_input(format!("{} cannot be done here", excerpt(name)), "use another action")
}

pub fn string<'a>(arguments: &'a Value, key: &str) -> Result<&'a str> {
    arguments[key].as_str().ok_or_else(|| invalid(format!("{key} is missing, or is not a string")))
}

/// Reads a point from [x, y], or from an object with those keys.
pub fn pair(value: &Value) -> Result<Pair> {
    point::under("", value).ok_or_else(|| invalid("a point is missing, or is not two numbers"))
}

/// Reads key names from a string or a list.
pub fn key_names(value: &Value) -> Vec<&str> {
    value.as_array().map_or_else(
        || Vec::from_iter(value.as_str()),
        |items| items.iter().filter_map(Value::as_str).collect(),
    )
}

impl Input {
    pub fn add(&mut self, name: &str, keys: Value) {
        self.call.actions.push(Action { name: name.into(), step: json!({name: keys}) });
    }

    pub fn release(&mut self) {
        (self.path, self.held_keys) = Default::default();
    }

    /// Returns the keys of a step at this point, or else where the pointer is.
    pub fn at(&mut self, given: Option<Pair>) -> Result<Value> {
        self.pointer = given.or(self.pointer);
        Ok(point::as_keys(self.pointer.ok_or_else(|| invalid("the point is missing"))?).into())
    }

    fn hold_during(&self, keys: &mut Value, modifiers: &[&str]) -> Result<()> {
        let all = Vec::from_iter(
            self.held_keys
                .iter()
                .map(String::as_str)
                .chain(modifiers.iter().copied())
                .filter(|it| !it.is_empty()),
        );
        if !all.is_empty() {
            keys["modifiers"] = chords::spelled(all).map_err(invalid)?.into();
        }
        Ok(())
    }

    /// `kind` is left, right, middle, double or triple.
    pub fn click(&mut self, mut keys: Value, kind: &str, modifiers: &[&str]) -> Result<()> {
        match kind {
            "left" => {}
            "middle" => keys["button"] = kind.into(),
            "right" | "double" | "triple" => keys[kind] = true.into(),
            _ => return Err(unsupported(kind)),
        }
        self.hold_during(&mut keys, modifiers)?;
        self.add("click", keys);
        Ok(())
    }

    pub fn drag(&mut self, path: &[Pair], modifiers: &[&str]) -> Result<()> {
        let [from, via @ .., to] = path else { return Err(invalid("a drag needs two points")) };
        let mut keys = json!({"from": point::as_list(*from), "to": point::as_list(*to)});
        if !via.is_empty() {
            keys["via"] = via.iter().map(|it| point::as_list(*it)).collect();
        }
        self.hold_during(&mut keys, modifiers)?;
        self.pointer = Some(*to);
        self.add("drag", keys);
        Ok(())
    }

    /// No button stays down between steps, so a press waits for its release, and the two are one drag or click.
    pub fn button_down(&mut self, at: Option<Pair>) -> Result<()> {
        self.at(at)?;
        self.path = Vec::from_iter(self.pointer);
        self.call.wanted =
            Wanted::Text("The press and the moves after it take effect when you release the button.".into());
        Ok(())
    }

    pub fn move_to(&mut self, to: Pair) -> Result<()> {
        let keys = self.at(Some(to))?;
        if self.path.is_empty() {
            self.add("hover", keys);
        } else {
            self.path.push(to);
        }
        Ok(())
    }

    pub fn button_up(&mut self, at: Option<Pair>) -> Result<()> {
        let (keys, mut path) = (self.at(at)?, std::mem::take(&mut self.path));
        if path.is_empty() {
            return Err(invalid("the button is not down"));
        }
        path.extend(self.pointer);
        path.dedup();
        if path.len() == 1 { self.click(keys, "left", &[]) } else { self.drag(&path, &[]) }
    }

    pub fn scroll(&mut self, at: Option<Pair>, direction: &str, pixels: Option<f64>) {
        let mut keys = self.at(at).unwrap_or_else(|_| json!({}));
        keys["direction"] = direction.into();
        pixels.iter().for_each(|it| keys["amount"] = point::written(it.abs().round()));
        self.add("scroll", keys);
    }

    /// A line break at the end is the Enter key. Any other stays text.
    pub fn write(&mut self, text: &str, presses_enter: bool) {
        match text.strip_suffix('\n').or(presses_enter.then_some(text)) {
            Some("") => self.add("press", json!({"keys": "Enter"})),
            Some(line) => self.add("type", json!({"text": line, "key": "Enter"})),
            None => self.add("type", json!({"text": text})),
        }
    }

    pub fn press(&mut self, names: &[&str], repeats: Option<u64>) -> Result<()> {
        let repeats = Some(repeats.unwrap_or(1)).filter(|it| (1..=MOST_REPEATS).contains(it));
        let repeats = repeats.ok_or_else(|| invalid(format!("repeat runs from 1 to {MOST_REPEATS}")))?;
        let keys = chords::spelled(self.held_keys.iter().map(String::as_str).chain(names.iter().copied()))
            .map_err(invalid)?;
        self.add("press", json!({"keys": vec![keys; repeats as usize].join(" ")}));
        Ok(())
    }

    /// A modifier is held during the steps that follow. Any other key is pressed once.
    pub fn key_down(&mut self, name: &str) -> Result<()> {
        if !MODIFIERS.contains(&name.to_lowercase().as_str()) {
            return self.press(&[name], None);
        }
        self.key_up(name);
        self.held_keys.push(name.into());
        Ok(())
    }

    pub fn key_up(&mut self, name: &str) {
        self.held_keys.retain(|it| !it.eq_ignore_ascii_case(name));
    }

    pub fn wait(&mut self, seconds: f64) {
        self.add("sleep", json!({"ms": (seconds * 1000.0).round() as u64}));
    }
}
