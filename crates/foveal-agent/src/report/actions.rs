//! Describes a step and its result in a few words.

use foveal_core::error::Code;
use foveal_core::listing::ElementView;
use foveal_core::text::{one_line, shortened};
use serde::Deserialize;
use serde_json::{Value, json};

use super::words::{Tone, counted};
use crate::record::{ByUser, Turn};

const MOST_NAMED: usize = 3;
const MOST_DESCRIBED: usize = 16;
const LONGEST_NAME: usize = 60;
const LONGEST_LINE: usize = 300;
/// Keys whose value speaks for itself.
const PLAIN_KEYS: [&str; 7] = ["text", "keys", "url", "answer", "reason", "direction", "js"];

pub struct ActionSummary {
    pub name: String,
    pub given: String,
    pub tone: Tone,
    /// How it went, in a word or two.
    pub verdict: &'static str,
    /// The error and its hint, or what changed.
    pub lines: Vec<String>,
}

pub fn of(turn: &Turn) -> impl Iterator<Item = ActionSummary> {
    turn.actions.iter().take(MOST_DESCRIBED).enumerate().map(|(at, step)| {
        let result = turn.results.get(at).unwrap_or(&Value::Null);
        let (name, keys) = match step {
            Value::Object(step) => step.iter().next().map_or(("", &Value::Null), |(name, keys)| (name, keys)),
            other => (other.as_str().unwrap_or_default(), &Value::Null),
        };
        let lines = lines(result).iter().map(|it| shortened(it, LONGEST_LINE).into()).collect();
        let given = shortened(&given(keys, result), LONGEST_LINE).into();
        let (tone, verdict) = verdict_on(result);
        ActionSummary { name: shortened(name, LONGEST_NAME).into(), given, tone, verdict, lines }
    })
}

/// Returns a turn's tone, and a word for it if it did not go as the model meant.
pub fn verdict_of(turn: &Turn) -> (Tone, Option<&'static str>) {
    let of_the_turn = turn.error.iter().map(|error| json!({"ok": false, "error": error}));
    let verdicts = Vec::from_iter(of_the_turn.chain(turn.results.iter().cloned()).map(|it| verdict_on(&it)));
    match [Tone::Bad, Tone::Warn].iter().find_map(|tone| verdicts.iter().find(|it| it.0 == *tone)) {
        Some(&(tone, word)) => (tone, Some(word)),
        None => (if turn.notices.is_empty() { Tone::Plain } else { Tone::Warn }, None),
    }
}

fn verdict_on(result: &Value) -> (Tone, &'static str) {
    match (ByUser::deserialize(&result["by_user"]), result["ok"].as_bool()) {
        (Ok(ByUser::Refused), _) => (Tone::Warn, "refused"),
        (Ok(ByUser::TakenOver), _) => (Tone::Warn, "taken over"),
        (Ok(ByUser::NewCrop), _) => (Tone::Warn, "new crop"),
        (Ok(ByUser::Hint), _) => (Tone::Warn, "hint"),
        _ if result["error"]["code"] == json!(Code::Stopped) => (Tone::Warn, "stopped"),
        // Only a proxy's results have this key.
        _ if result["heat"].is_boolean() => (Tone::Plain, "not seen to run"),
        (_, Some(true)) => (Tone::Good, "done"),
        (_, Some(false)) if result["skipped"] != true => (Tone::Bad, "failed"),
        _ => (Tone::Plain, "not run"),
    }
}

fn given(keys: &Value, result: &Value) -> String {
    let Value::Object(map) = keys else { return value(keys) };
    let parts = map.iter().filter_map(|(key, it)| {
        Some(match key.as_str() {
            "x" => {
                let on = element(&result["target"]).map(|it| format!(", on {it}")).unwrap_or_default();
                format!("at {}, {}{on}", value(it), value(&keys["y"]))
            }
            "y" | "space" | "image" => return None,
            "id" => element(&result["target"]).unwrap_or_else(|| format!("id {it}")),
            "key" => format!("then {}", it.as_str().unwrap_or_default()),
            "keys" | "direction" | "url" => it.as_str()?.into(),
            key if PLAIN_KEYS.contains(&key) => value(it),
            key if it == true => key.into(),
            key => format!("{} {}", key.replace('_', " "), value(it)),
        })
    });
    parts.collect::<Vec<_>>().join(" · ")
}

fn value(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => format!("“{}”", one_line(&shortened(text, LONGEST_LINE))),
        Value::Number(number) => {
            number.as_f64().map(|it| ((it * 10.0).round() / 10.0).to_string()).unwrap_or_default()
        }
        Value::Array(items) => items.iter().map(self::value).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

fn element(view: &Value) -> Option<String> {
    let view = ElementView::deserialize(view).ok()?;
    let name = [&view.t, &view.d].into_iter().find(|it| !it.is_empty())?;
    Some(format!("{} “{}”", view.r.word(), one_line(&shortened(name, LONGEST_NAME))))
}

fn lines(result: &Value) -> Vec<String> {
    if result["skipped"] == true {
        return vec![
            if result["by_user"].is_null() {
                "Not reached."
            } else {
                "The user stepped in, so the run went on."
            }
            .into(),
        ];
    } else if result["heat"].is_boolean() {
        return vec!["The proxy does not see whether it runs.".into()];
    }
    if let Some(message) = result["error"]["message"].as_str() {
        return [message].into_iter().chain(result["error"]["hint"].as_str()).map(Into::into).collect();
    }
    let changes = &result["changes"];
    let mut lines = Vec::new();
    lines.extend(changes["url"].as_str().map(|url| format!("Went to {url}")));
    lines.extend(changes["overlay"].as_str().map(|overlay| match overlay {
        "none" => "The overlay closed.".into(),
        _ => format!("Now in front: {}", overlay.split(" (id=").next().unwrap_or(overlay)),
    }));
    lines.extend(result["value"].as_str().map(|_| format!("It holds {}", value(&result["value"]))));
    let lists =
        [("added", "Added"), ("changed", "Changed"), ("revealed", "Revealed"), ("removed", "Removed")];
    lines.extend(
        lists.into_iter().filter_map(|(key, verb)| Some(format!("{verb} {}", elements(&changes[key])?))),
    );
    lines.extend(element(&changes["focused"]).map(|it| format!("Focused {it}")));
    lines.extend(changes["moved"].as_u64().map(|count| format!("Moved {}", counted(count, "element"))));
    lines.extend(elements(&result["elements"]).map(|it| format!("Found {it}")));
    lines.extend(
        result["steps"].as_array().map(|steps| format!("Ran {}", counted(steps.len() as u64, "step"))),
    );
    lines.extend(result.get("result").map(|it| format!("Returned {it}")));
    lines.extend(result["note"].as_str().map(Into::into));
    if lines.is_empty() && changes.is_object() {
        lines.push("No element changed.".into());
    }
    lines
}

fn elements(list: &Value) -> Option<String> {
    let list = list.as_array().filter(|it| !it.is_empty())?;
    let named: Vec<String> = list.iter().filter_map(element).take(MOST_NAMED).collect();
    Some(match (named.len(), list.len() - named.len()) {
        (0, all) => counted(all as u64, "element"),
        (_, 0) => named.join(", "),
        (_, more) => format!("{} and {more} more", named.join(", ")),
    })
}
