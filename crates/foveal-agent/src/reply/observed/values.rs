//! Turns parsed JSON and tool calls into steps.

use serde_json::{Map, Value, json};

use super::Observed;
use super::foreign::{Kind, snake_case};
use crate::reply::arguments::Arguments;
use crate::reply::builder::{PlanBuilder, as_text};
use crate::reply::verbs::{Dialect, Verb};
use crate::reply::{loose, steps};

type Keys = Map<String, Value>;

/// The keys under which a tool for all actions names the one that is meant.
const ACTION_KEYS: [&str; 5] = ["action", "action_type", "type", "command", "operation"];

fn is_known(name: &str) -> bool {
    Kind::named(name).is_some() || Verb::named(&snake_case(name)).is_some() || steps::is_step_name(name)
}

impl Observed {
    /// Reads a plan, a list, a call or a step. Unless `is_meant`, it may be mere data, and only a known name counts.
    pub(super) fn json(&mut self, value: &Value, is_meant: bool) {
        let keys = match value {
            Value::Array(items) => return items.iter().for_each(|item| self.json(item, is_meant)),
            Value::String(call) if is_meant => {
                self.calls(call.trim());
                return;
            }
            Value::Object(keys) => keys,
            _ => return,
        };
        self.note(&as_text(
            keys.get("note").filter(|_| keys.contains_key("actions")).unwrap_or(&value["thought"]),
        ));
        let arguments = ["arguments", "parameters", "args", "input"].iter().find_map(|key| keys.get(*key));
        if let Some((name, arguments)) = value["name"].as_str().zip(arguments) {
            return self.tool(name, arguments);
        } else if self.dispatch(keys) {
            return;
        }
        // The branches of a condition are left alone, since which was taken is not known.
        for (name, given) in
            keys.iter().filter(|(name, _)| !["thought", "then", "else"].contains(&name.as_str()))
        {
            match given {
                _ if name == "try" => self.json(given, true),
                Value::Null | Value::Bool(false) => {}
                _ if keys.len() > 1 && !given.is_object() && !given.is_array() => {}
                _ if !(is_known(name) || is_meant && keys.len() == 1) => {}
                Value::Object(named) if Kind::named(name).is_some() => self.named(name, named.clone()),
                Value::Array(items) if Kind::named(name).is_some() => {
                    self.action(name, Arguments { positional: items.clone().into(), ..Arguments::default() });
                }
                _ => self.steps.push(json!({name: given})),
            }
        }
    }

    pub(super) fn tool(&mut self, name: &str, arguments: &Value) {
        let keys = match arguments {
            // On the wire, arguments are JSON within a string.
            Value::String(text) if text.trim().is_empty() => Keys::new(),
            Value::String(text) => match serde_json::from_str(text).or_else(|_| loose::read(text.trim()).0) {
                Ok(parsed) => return self.tool(name, &parsed),
                Err(_) => return self.fault(name, "its arguments are not JSON"),
            },
            Value::Object(keys) => keys.clone(),
            Value::Null => Keys::new(),
            _ => return self.fault(name, "its arguments are not an object"),
        };
        let names_a_gesture = keys.get("action").and_then(Value::as_str).and_then(Kind::named).is_some();
        if is_known(name) && !names_a_gesture || !self.dispatch(&keys) {
            self.named(name, keys);
        }
    }

    /// Reads keys that name their own action or actions. Returns false if they do not.
    fn dispatch(&mut self, keys: &Keys) -> bool {
        let inner = ["actions", "action"].iter().find_map(|key| match keys.get(*key)? {
            Value::String(call) if !call.contains('(') => None,
            Value::Null => None,
            inner => Some(inner),
        });
        if let Some(inner) = inner {
            self.json(inner, true);
            return true;
        }
        let name = ACTION_KEYS.iter().find_map(|key| {
            Some((*key, keys.get(*key)?.as_str().filter(|name| *key == "action" || is_known(name))?))
        });
        let Some((key, name)) = name else { return false };
        let mut rest = keys.clone();
        rest.retain(|it, _| it != key && it != "thought");
        for wrapper in ["arguments", "parameters", "params", "args"] {
            if let Some(Value::Object(inner)) = rest.shift_remove(wrapper) {
                rest.extend(inner);
            }
        }
        self.named(name, rest);
        true
    }

    fn named(&mut self, name: &str, named: Keys) {
        self.action(name, Arguments { named, ..Arguments::default() });
    }

    pub(super) fn action(&mut self, name: &str, given: Arguments) {
        let step = match Kind::named(name).map(|kind| kind.step(&given, &mut self.pointer)) {
            Some(Err(fault)) => return self.fault(name, &fault),
            Some(Ok(step)) => step,
            None => self.own_step(name, given.clone()),
        };
        self.steps.push(step.unwrap_or_else(|| match given.positional.is_empty() {
            true => json!({name: given.named}),
            false => json!({name: given.positional}),
        }));
    }

    fn own_step(&mut self, name: &str, given: Arguments) -> Option<Value> {
        let mut builder = PlanBuilder::default();
        builder.pointer = self.pointer;
        Verb::named(&snake_case(name))?.add(&mut builder, given, Dialect::Qwen, name).ok()?;
        self.pointer = builder.pointer;
        builder.plan.ending.map(|it| it.step()).or_else(|| builder.plan.actions.pop().map(|it| it.step))
    }
}
