//! Rewrites a model's step so that it can be replayed: without ids, and by name instead of by point if possible.

use std::sync::LazyLock;
use std::time::Duration;

use foveal_core::error::Acted;
use foveal_core::listing::ElementView;
use foveal_core::recording::{Locator, Recording};
use foveal_core::target::Filter;
use foveal_core::text::excerpt;
use foveal_protocol::catalogue::Spec;
use foveal_protocol::command::{Command, Trigger};
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{ActionResult, Details};
use foveal_protocol::steps::Variables;
use serde_json::{Map, Value, json};

use crate::record::RecordedStep;

type Keys = Map<String, Value>;

/// The keys that pick or narrow a target, beside its name.
static FILTER: LazyLock<Value> = LazyLock::new(|| json!(Filter::default()));
const POINTING: [&str; 4] = ["x", "y", "space", "image"];
const DRAGGING: [&str; 8] =
    ["from", "from_text", "from_id", "from_selector", "to", "to_text", "to_id", "to_selector"];
/// A shorter value would be found inside other words.
const SHORTEST_VARIABLE: usize = 3;
const USUAL_WAIT: Duration = Duration::from_secs(10);
const BY_POINT: &str = "it goes by a point, so a change of layout misleads it";
const BY_POSITION: &str = "it goes by its place among equals, so a change of order misleads it";

pub struct StepRecorder<'a> {
    pub variables: &'a Variables,
    /// True in `pixels` mode, which must work where there are no elements.
    pub keeps_points: bool,
}

impl StepRecorder<'_> {
    /// Returns the step to replay, or `None` if it had no lasting effect.
    pub fn record(&self, command: &Command, step: &Value, reply: &Reply) -> Option<RecordedStep> {
        let has_acted = reply.error.as_ref().is_none_or(|error| error.acted == Acted::Yes);
        let name = command.name();
        let mut keys = step[name].as_object()?.clone();
        let leaves_something = command.is_an_action()
            || command.chooses_the_surface()
            || matches!(name, "wait" | "assert" | "load-state" | "save-state" | "ask")
            || matches!(command, Command::Route(route) if !route.only_lists())
            || (name != "record"
                && ["out", "set", "delete", "clear"].iter().any(|key| keys.contains_key(*key)));
        if !has_acted || !leaves_something {
            return None;
        }
        keys.values_mut().for_each(|value| each_text(value, &|text| self.model_text(text)));
        let recording = reply.recording.clone().unwrap_or_default();
        let warning = match command {
            Command::Drag(_) => self.retarget_drag(&mut keys, &recording, reply)?,
            Command::Tab(_) => None,
            _ => self.retarget(name, &mut keys, &recording, reply)?,
        };
        // A native list may have been given a part of its option's name.
        let chosen = reply.get::<ActionResult>().and_then(|it| it.value.as_ref());
        if let (Command::Select(select), Some(chosen)) = (command, chosen)
            && let [option] = &select.option[..]
            && recording.aria.first().is_some_and(|it| it.is_a_native_list)
            && !step.to_string().contains("${")
            && option != chosen
            && !chosen.ends_with('…')
        {
            keys.insert("option".into(), json!([self.screen_text(chosen)]));
        }
        let mut aria = recording.aria;
        aria.iter_mut().for_each(|facts| facts.name = self.screen_text(&facts.name));
        let mut expect = recording.effects;
        expect.iter_mut().for_each(|keys| self.quote(keys.as_object_mut()));
        let goes_by_a_point = keys.contains_key("x") || keys.contains_key("from");
        let lands_on = (goes_by_a_point && name != "scroll").then(|| element_at_point(reply));
        let step = json!({name: keys});
        // It failed after it had given input, which later steps may have built on.
        let step = if reply.ok { step } else { json!({"try": [step]}) };
        let brings = (reply.ok && reply.changes().is_some()).then(|| Trigger::all_of(reply));
        let warning = warning.map(String::from);
        Some(RecordedStep { step, expect, brings, lands_on, warning, is_late: false, aria })
    }

    /// Returns a `wait` for effects that came while the model waited. `waited` is the time since the last action.
    pub fn late(&self, mut effects: Vec<Value>, waited: Duration) -> Option<RecordedStep> {
        effects.iter_mut().for_each(|keys| self.quote(keys.as_object_mut()));
        let mut first = effects.drain(..1.min(effects.len())).next()?;
        if waited > USUAL_WAIT / 2 {
            first["timeout"] = (waited * 2).as_secs().into();
        }
        let step = json!({"wait": first});
        Some(RecordedStep { step, expect: effects, is_late: true, ..RecordedStep::default() })
    }

    /// Rewrites the step's target. Returns `None` if it cannot be replayed, and otherwise an optional warning.
    fn retarget(
        &self,
        command: &str,
        keys: &mut Keys,
        recording: &Recording,
        reply: &Reply,
    ) -> Option<Option<&'static str>> {
        let name_key = if Spec::named(command)?.key("target").is_some() { "target" } else { "text" };
        let targets = |key: &str| key == name_key || FILTER.get(key).is_some() || POINTING.contains(&key);
        let (is_a_point, has_ids) =
            (keys.contains_key("x"), keys.contains_key("id") || keys.contains_key("scope_id"));
        let by_name =
            recording.target.as_ref().filter(|_| !is_a_point || (recording.is_uniform && !self.keeps_points));
        let (found_by, warning) = match (by_name, reply.point()) {
            _ if !keys.keys().any(|key| targets(key)) => return Some(None),
            (Some(locator), _) => self.located(locator, name_key),
            (None, Some([x, y])) => {
                (Keys::from_iter([("x".into(), json!(x)), ("y".into(), json!(y))]), Some(BY_POINT))
            }
            (None, None) if has_ids => (self.named(reply.target()?, name_key), None),
            (None, None) => return Some(None),
        };
        keys.retain(|key, _| !targets(key));
        *keys = found_by.into_iter().chain(std::mem::take(keys)).collect();
        Some(warning)
    }

    fn retarget_drag(
        &self,
        keys: &mut Keys,
        recording: &Recording,
        reply: &Reply,
    ) -> Option<Option<&'static str>> {
        let start = recording.target.as_ref().filter(|_| !keys.contains_key("from"));
        keys.retain(|key, _| {
            FILTER.get(key).is_none() && !POINTING.iter().chain(&DRAGGING).any(|it| it == key)
        });
        let mut warning = None;
        match start {
            Some(locator) => {
                let (found_by, by_position) = self.located(locator, "from_text");
                keys.extend(found_by);
                warning = by_position;
            }
            None => drop(keys.insert("from".into(), json!(reply.point()?))),
        }
        match &recording.dropped_on {
            Some(name) => keys.insert("to_text".into(), self.screen_text(name).into()),
            None => {
                let Details::Drag(drag) = &reply.get::<ActionResult>()?.details else { return None };
                keys.insert("to".into(), json!(drag.to?))
            }
        };
        Some((start.is_none() || recording.dropped_on.is_none()).then_some(BY_POINT).or(warning))
    }

    fn located(&self, locator: &Locator, name_key: &str) -> (Keys, Option<&'static str>) {
        let mut keys = locator.keys(name_key);
        self.quote(Some(&mut keys));
        (keys, locator.goes_by_position().then_some(BY_POSITION))
    }

    /// Returns keys for an element that has no recorded locator, such as the subject of a `wait`.
    fn named(&self, element: &ElementView, name_key: &str) -> Keys {
        let name = [&element.d, &element.t].into_iter().find(|it| !it.is_empty());
        let name = name.map(|name| (name_key.into(), self.screen_text(name.trim_end_matches('…')).into()));
        name.into_iter().chain([("roles".into(), json!([element.r]))]).collect()
    }

    fn quote(&self, keys: Option<&mut Keys>) {
        let worded =
            keys.into_iter().flatten().filter(|(key, _)| !["roles", "scope"].contains(&key.as_str()));
        worded.for_each(|(_, value)| each_text(value, &|text| self.screen_text(text)));
    }

    /// Escapes screen text, and replaces a variable's value with its name, so that a replay may give another value.
    fn screen_text(&self, text: &str) -> String {
        let text = text.replace("${", "$${");
        let plain = self.variables.names().filter(|(_, is_secret)| !is_secret);
        let held =
            plain.filter_map(|(name, _)| Some((name, self.variables.get(name)?))).filter(|(_, value)| {
                value.len() >= SHORTEST_VARIABLE
                    && text.contains(*value)
                    && !text.contains(&format!("${value}"))
            });
        match held.max_by_key(|(_, value)| value.len()) {
            Some((name, value)) => text.replace(value, &format!("${{{name}}}")),
            None => text,
        }
    }

    /// Escapes each `${…}` that names no variable. It was typed literally, and a `do` file would refuse it.
    fn model_text(&self, text: &str) -> String {
        let mut pieces = text.split("${");
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |done, piece| {
            let is_known = piece.split_once('}').is_some_and(|(name, _)| self.variables.get(name).is_some());
            let opening = if is_known || done.ends_with('$') { "${" } else { "$${" };
            done + opening + piece
        })
    }
}

/// Describes the element at a step's point. Only a control is named, since other text may differ between runs.
pub fn element_at_point(reply: &Reply) -> String {
    let Some(target) = reply.target() else { return "nothing".into() };
    let kind = if target.sr.is_empty() { target.r.key() } else { &target.sr };
    let name = [&target.d, &target.t].into_iter().find(|it| !it.is_empty());
    match name.filter(|name| target.r.is_control() && !name.contains(|c: char| c.is_ascii_digit())) {
        Some(name) => format!("{kind} {}", excerpt(name)),
        None => kind.into(),
    }
}

fn each_text(value: &mut Value, change: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, change)),
        _ => {}
    }
}
