//! Normalizes a reply's JSON into steps, in the one shape that a `do` file has.

use foveal_core::error::{Error, Result};
use foveal_core::text::excerpt;
use foveal_protocol::catalogue::Spec;
use serde_json::{Map, Value, json};

use super::builder::{PlanBuilder, as_text};
use super::{Action, Ending, Plan, point, tool};

type Keys = Map<String, Value>;

pub const FORM: &str = r#"reply with one JSON object, such as {"note": "…", "actions": [{"click": {"text": "Save"}}]}; the last action may be {"done": {"answer": "…"}} or {"give_up": {"reason": "…"}}"#;
const ONE: &str = r#"a step is one name with its keys, such as {"click": {"text": "Save"}}; put each in an object of its own"#;
/// The steps that have other steps under a key beside their own.
const WITH_BRANCHES: [&str; 3] = ["if-exists", "if-focused", "for-each"];
const ENDINGS: [&str; 2] = ["done", "give-up"];

fn hyphenated(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', ' '], "-")
}

pub fn is_step_name(name: &str) -> bool {
    let name = hyphenated(name);
    Spec::named(&name).is_some()
        || [&WITH_BRANCHES[..], &ENDINGS, &["try", "sleep"]].concat().contains(&&*name)
}

pub fn is_full_plan(value: &Value) -> bool {
    match value {
        Value::Array(items) => matches!(&items[..], [only] if only.get("actions").is_some()),
        _ => value.get("actions").or(value.get("thought")).is_some(),
    }
}

/// Whether this is a step or a list of steps, with no `actions` around it.
pub fn is_bare_plan(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty() || items.iter().any(is_bare_plan),
        Value::Object(keys) => keys.keys().any(|key| is_step_name(key)),
        Value::String(name) => is_step_name(name),
        _ => false,
    }
}

/// Reads a tool call that is a step or a whole reply. Returns `None` for one in another dialect.
pub fn plan_of_call(name: &str, arguments: &Value) -> Option<Result<Plan>> {
    let (name, keys) = (hyphenated(name), arguments.as_object()?);
    let is_step = match Spec::named(&name) {
        Some(spec) => keys.keys().all(|key| spec.key(key).is_some()),
        None => name == "sleep" && keys.contains_key("ms"),
    };
    match is_step {
        true => Some(plan(json!({"actions": [{name: arguments}]}))),
        false => keys.contains_key("actions").then(|| plan(arguments.clone())),
    }
}

pub fn name_by_step(action: &mut Action) {
    if let Some(name) = action.step.as_object().and_then(|step| step.keys().next()) {
        action.name.clone_from(name);
    }
}

pub fn plan(value: Value) -> Result<Plan> {
    let is_wrapped = is_full_plan(&value);
    let mut keys = match value {
        Value::Object(keys) => keys,
        Value::Array(mut items) if is_wrapped => return plan(items.remove(0)),
        list => Keys::from_iter([("actions".into(), list)]),
    };
    let mut builder = PlanBuilder::default();
    let mut text = |key: &str| as_text(&keys.shift_remove(key).unwrap_or_default()).trim().to_owned();
    builder.plan.thought = [text("thought"), text("note")].join("\n").trim().into();
    builder.plan.stuck = Some(text("stuck")).filter(|it| !is_filler(it));
    let endings = endings(&mut keys);
    match actions(keys)? {
        Some(steps) => listed(steps).into_iter().try_for_each(|step| add(&mut builder, step))?,
        None if endings.is_empty() => return Err(Error::bad_input("the reply has no \"actions\"", FORM)),
        None => {}
    }
    for ending in endings {
        // `"done": true` beside a closing done says the same thing twice.
        let is_repeat =
            builder.plan.ending.as_ref().map(std::mem::discriminant) == Some(std::mem::discriminant(&ending));
        if !is_repeat {
            builder.end(ending)?;
        }
    }
    Ok(builder.plan)
}

/// Whether this is a filler such as "none", which a model writes in a field that it has no use for.
fn is_filler(text: &str) -> bool {
    ["", "false", "no", "none", "null", "n/a"].contains(&text.trim().to_lowercase().as_str())
}

/// Removes and returns the endings that stand beside `actions` instead of in it.
fn endings(keys: &mut Keys) -> Vec<Ending> {
    let has_actions = keys.contains_key("actions") || keys.contains_key("action");
    let mut found = Vec::new();
    for (name, text_key) in [("done", "answer"), ("give_up", "reason"), ("give-up", "reason")] {
        match keys.shift_remove(name) {
            None | Some(Value::Null | Value::Bool(false)) => {}
            Some(Value::String(text)) if has_actions && is_filler(&text) => {}
            Some(Value::Bool(true)) => {
                found.push(ending(name, &keys.shift_remove(text_key).unwrap_or_default()))
            }
            Some(value) => found.push(ending(name, &value)),
        }
    }
    found
}

fn ending(name: &str, value: &Value) -> Ending {
    let said = match value {
        Value::Bool(true) => &Value::Null,
        Value::Object(keys) if keys.is_empty() => &Value::Null,
        _ => ["answer", "reason", "text"].iter().find_map(|key| value.get(key)).unwrap_or(value),
    };
    match name {
        "done" => Ending::Done { answer: as_text(said) },
        _ => Ending::GiveUp { reason: as_text(said) },
    }
}

fn actions(mut keys: Keys) -> Result<Option<Value>> {
    // `action` is also the name of a step, whose keys are no step themselves.
    let holds_steps = keys.get("action").is_some_and(|it| match it {
        Value::Object(inner) => inner.keys().any(|key| key != "action" && is_step_name(key)),
        other => other.is_array(),
    });
    let given = keys.shift_remove("actions").or_else(|| holds_steps.then(|| keys.shift_remove("action"))?);
    let stray = keys.iter().find(|(key, value)| is_step_name(key) && !value.is_null());
    match (given, stray) {
        (Some(_), Some((key, Value::Object(_) | Value::Array(_)))) => {
            Err(Error::bad_input(format!("{} is outside \"actions\"", excerpt(key)), FORM))
        }
        (None, Some(_)) => Ok(Some(keys.into())),
        (given, _) => Ok(given),
    }
}

fn listed(steps: Value) -> Vec<Value> {
    match steps {
        Value::Array(steps) => steps,
        Value::Null => Vec::new(),
        one => vec![one],
    }
}

fn add(builder: &mut PlanBuilder, step: Value) -> Result<()> {
    if is_qwens(&step) {
        let before = builder.plan.actions.len();
        tool::computer_use(builder, &step).map_err(|error| error.hint(ONE))?;
        builder.plan.actions[before..].iter_mut().for_each(name_by_step);
        return Ok(());
    }
    let (name, keys) = named(step)?;
    if ENDINGS.contains(&&*name) {
        return match &keys[&name] {
            Value::Bool(false) => Ok(()),
            value => builder.end(ending(&name, value)),
        };
    }
    let step = mended(builder, &name, keys)?;
    builder.plan.actions.push(Action { name, step });
    Ok(())
}

/// Whether a step is the arguments of Qwen's `computer_use`, without the call around them.
fn is_qwens(step: &Value) -> bool {
    step["action"].as_str().is_some_and(|name| {
        !is_step_name(name) || name == "scroll" && step["pixels"].is_number() || step["time"].is_number()
    })
}

/// Returns the step's name, and the step with that name as a key.
fn named(step: Value) -> Result<(String, Keys)> {
    let mut keys = match step {
        Value::String(name) => Keys::from_iter([(name, json!({}))]),
        Value::Object(keys) => keys,
        other => return Err(Error::bad_input(format!("{} is not a step", excerpt(&other.to_string())), ONE)),
    };
    if let Some(name) = keys.get("action").and_then(Value::as_str).map(str::to_owned) {
        keys.shift_remove("action");
        keys = Keys::from_iter([(name, keys.into())]);
    }
    let written = keys.len();
    let keys: Keys = keys.into_iter().map(|(key, value)| (hyphenated(&key), value)).collect();
    let mut names = keys.keys().filter(|key| !["then", "else", "steps"].contains(&key.as_str()));
    match (names.next(), names.next()) {
        (Some(first), Some(second)) => {
            Err(Error::bad_input(format!("a step has both {} and {}", excerpt(first), excerpt(second)), ONE))
        }
        (Some(name), None)
            if written == keys.len() && (written == 1 || WITH_BRANCHES.contains(&name.as_str())) =>
        {
            Ok((name.clone(), keys))
        }
        _ => Err(Error::bad_input(format!("{} is not a step", excerpt(&Value::from(keys).to_string())), ONE)),
    }
}

fn mended(builder: &mut PlanBuilder, name: &str, mut step: Keys) -> Result<Value> {
    builder.count(name)?;
    for (key, value) in &mut step {
        match (key.as_str(), &mut *value) {
            ("then" | "else" | "steps" | "try", _) => {
                let steps = listed(value.take()).into_iter().map(|step| nested(builder, step));
                *value = steps.collect::<Result<_>>()?;
            }
            (_, Value::Object(keys)) => mend_points(name, keys)?,
            (_, Value::Null) => *value = json!({}),
            _ => {}
        }
    }
    Ok(step.into())
}

fn nested(builder: &mut PlanBuilder, step: Value) -> Result<Value> {
    let (name, keys) = named(step)?;
    if ENDINGS.contains(&&*name) {
        return Err(Error::bad_input(
            format!("{} is inside a branch", name.replace('-', "_")),
            "done and give_up come last in \"actions\" itself: see how the branch went, and end in the next turn",
        ));
    }
    mended(builder, &name, keys)
}

fn mend_points(name: &str, keys: &mut Keys) -> Result<()> {
    const HINT: &str = r#"give one point, as "x" and "y", or for a drag as "from": [x, y] and "to": [x, y]"#;
    let read = |key: &str, value: &Value| {
        let unreadable = || format!("{key} is {}, which is not a point", excerpt(&as_text(value)));
        point::under(key, value).ok_or_else(|| Error::bad_input(unreadable(), HINT))
    };
    if name == "drag" {
        for (key, value) in keys.iter_mut().filter(|it| ["from", "to"].contains(&&**it.0) && it.1.is_object())
        {
            *value = point::as_list(read(key, value)?);
        }
        return Ok(());
    }
    for key in point::KEYS {
        let Some(value) = keys.shift_remove(key).filter(|it| !it.is_null()) else { continue };
        let point = read(key, &value)?;
        if point::among(keys).is_some_and(|other| other != point) {
            return Err(Error::bad_input(format!("{} has two different points", excerpt(name)), HINT));
        }
        keys.extend(point::as_keys(point));
    }
    Ok(())
}
