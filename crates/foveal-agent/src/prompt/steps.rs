//! The steps that a model is taught in `sight` and `tree` mode, and the schema of its reply.
//! It may use any other too, and is taught those that `--only` names.

use foveal_protocol::catalogue::{Key, Kind, Spec};
use foveal_protocol::permissions::Permission;
use serde_json::{Map, Value, json};

use super::PromptContext;
use crate::record::Mode;
use crate::reply::MOST_ACTIONS;

#[derive(Clone, Copy, PartialEq)]
enum Applies {
    Always,
    OnPages,
    OnDesktops,
    WithPictures,
    IfAllowed(Permission),
}

/// A step's name, where it is of use, the keys that the schema lists, an example, and a remark.
type StepGuide = (&'static str, Applies, &'static [&'static str], &'static str, &'static str);

const STEP_GUIDES: [StepGuide; 20] = [
    (
        "click",
        Applies::Always,
        &["id", "text", "near", "x", "y", "double", "right"],
        r#"{"id": 12}"#,
        r#"or by "text": "Save", with "near": "Row name" among equals; "double" or "right": true"#,
    ),
    (
        "type",
        Applies::Always,
        &["id", "target", "text", "key"],
        r#"{"id": 7, "text": "tea", "key": "Enter"}"#,
        r#"replaces the field's text; "target": "Label" for the id; "key" is optional"#,
    ),
    ("select", Applies::Always, &["id", "target", "option"], r#"{"id": 9, "option": "Portugal"}"#, ""),
    (
        "set-value",
        Applies::Always,
        &["id", "text", "value"],
        r#"{"id": 4, "value": "2027-03-01"}"#,
        "dates and sliders",
    ),
    (
        "press",
        Applies::Always,
        &["keys"],
        r#"{"keys": "Escape"}"#,
        if cfg!(target_os = "macos") { "or Enter, Tab, Cmd+S" } else { "or Enter, Tab, Ctrl+S" },
    ),
    (
        "scroll",
        Applies::Always,
        &["direction", "id", "text"],
        r#"{"direction": "down"}"#,
        r#"with an "id", inside that"#,
    ),
    ("hover", Applies::Always, &["id", "text", "x", "y"], r#"{"id": 12}"#, ""),
    (
        "drag",
        Applies::Always,
        &["from_id", "to_id", "from", "to"],
        r#"{"from_id": 3, "to_id": 5}"#,
        r#"or "from" and "to": [x, y]"#,
    ),
    ("select-text", Applies::Always, &["text"], r#"{"text": "some words"}"#, "selects them in a field"),
    ("menu", Applies::OnDesktops, &["path"], r#"{"path": "File > Save As"}"#, ""),
    ("wait", Applies::Always, &["text", "gone"], r#"{"text": "Saved"}"#, r#"or with "gone": true"#),
    ("find", Applies::Always, &["text"], r#"{"text": "Invoice"}"#, "lists matches, also those out of view"),
    ("markdown", Applies::OnPages, &[], "{}", "gives the page's text"),
    ("look", Applies::WithPictures, &[], "{}", "the next picture shows the whole view"),
    ("open", Applies::OnPages, &["url"], r#"{"url": "https://example.com"}"#, ""),
    ("back", Applies::OnPages, &[], "{}", ""),
    ("tab", Applies::OnPages, &["id"], r#"{"id": 2}"#, "switches tabs"),
    ("upload", Applies::OnPages, &["files", "id"], r#"{"files": ["cv.pdf"], "id": 6}"#, ""),
    ("eval", Applies::IfAllowed(Permission::Eval), &["js"], r#"{"js": "document.title"}"#, ""),
    ("launch", Applies::IfAllowed(Permission::Launch), &["program"], r#"{"program": ["mousepad"]}"#, ""),
];

/// In a small window, only this many of the first steps are taught.
const ESSENTIAL: usize = 6;

/// Returns each step on offer, with the keys that the schema lists, and its line in the instructions.
fn offers(context: &PromptContext) -> Vec<(&'static Spec, Vec<&'static Key>, String)> {
    let is_of_use = |condition: Applies| match condition {
        Applies::Always => true,
        Applies::OnPages => context.is_a_page,
        Applies::OnDesktops => !context.is_a_page,
        Applies::WithPictures => context.mode == Mode::Sight,
        Applies::IfAllowed(permission) => context.allowed.contains(&permission),
    };
    let usual = STEP_GUIDES.iter().take(if context.is_terse { ESSENTIAL } else { STEP_GUIDES.len() });
    let names: Vec<&str> = match context.only.names().filter(|names| names.len() <= STEP_GUIDES.len()) {
        Some(names) => names,
        None => usual.filter(|it| is_of_use(it.1) && context.only.permits(it.0)).map(|it| it.0).collect(),
    };
    let offer = |spec: &'static Spec| match STEP_GUIDES.iter().find(|guide| guide.0 == spec.name) {
        Some((name, _, keys, example, remark)) => {
            let keys = keys.iter().filter_map(|key| spec.key(key)).collect();
            (spec, keys, format!("{{\"{name}\": {example}}} {remark}"))
        }
        None => {
            let keys: Vec<&str> = spec.keys.iter().map(|key| key.name.as_str()).collect();
            let line = format!("{{\"{}\": {{…}}}} {}. Keys: {}", spec.name, spec.about, keys.join(", "));
            (spec, spec.keys.iter().collect(), line)
        }
    };
    names.into_iter().filter_map(Spec::named).map(offer).collect()
}

/// Returns a line of instructions for each step on offer.
pub fn listing(context: &PromptContext) -> String {
    offers(context).iter().map(|(_, _, line)| line.trim_end().to_owned() + "\n").collect()
}

fn object(properties: Map<String, Value>, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn sole(name: &str, inner: Value) -> Value {
    object(Map::from_iter([(name.into(), inner)]), &[name])
}

fn property(key: &Key) -> Value {
    match key.kind {
        Kind::Switch | Kind::Bool => json!({"type": "boolean"}),
        Kind::Integer => json!({"type": "integer"}),
        Kind::Number => json!({"type": "number"}),
        Kind::Numbers => json!({"type": "array", "items": {"type": "number"}, "maxItems": 4}),
        Kind::Text if !key.choices.is_empty() => json!({"type": "string", "enum": key.choices}),
        Kind::Text if key.repeats && key.flag.is_none() => {
            json!({"type": "array", "items": {"type": "string"}})
        }
        Kind::Text => json!({"type": "string"}),
    }
}

pub fn schema(context: &PromptContext) -> Value {
    let text = || json!({"type": "string"});
    let steps = offers(context).into_iter().map(|(spec, keys, _)| {
        let required: Vec<&str> =
            keys.iter().filter(|key| key.is_required).map(|key| key.name.as_str()).collect();
        sole(
            &spec.name,
            object(keys.iter().map(|key| (key.name.clone(), property(key))).collect(), &required),
        )
    });
    let endings = [sole("done", sole("answer", text())), sole("give_up", sole("reason", text()))];
    let items: Vec<Value> = steps.chain(endings).collect();
    let actions = json!({"type": "array", "items": {"anyOf": items}, "maxItems": MOST_ACTIONS + 1});
    let properties = [
        Some(("note".into(), text())),
        context.persona.map(|_| ("stuck".into(), text())),
        Some(("actions".into(), actions)),
    ];
    object(properties.into_iter().flatten().collect(), &["note", "actions"])
}

#[cfg(test)]
mod tests {
    use foveal_protocol::steps::{Variables, invocation_from_model};

    use super::*;

    #[test]
    fn every_example_is_a_step_and_every_key_is_its_commands() {
        for (name, _, keys, example, _) in STEP_GUIDES {
            let example = serde_json::from_str(example).unwrap();
            invocation_from_model(name, &example, &Variables::default())
                .unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(keys.iter().all(|key| Spec::named(name).unwrap().key(key).is_some()), "{name}");
        }
    }
}
