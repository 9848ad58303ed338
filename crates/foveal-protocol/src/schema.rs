//! The JSON Schema of every command and result, for `foveal schema` and for MCP tools.

use clap::Parser;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::catalogue::{COMMANDS, Invocation, Key, Kind, Spec};
use crate::reply::{Reply, ScriptResult};

/// The flags that say what a command is about, and so can go without their names in a library.
const MAIN_FLAGS: [&str; 7] = ["target", "text", "option", "value", "action", "from_text", "to_text"];

/// Returns one document. `commands.NAME.keys` describes a step, and `commands.NAME.result` its reply when it works.
/// `commands.NAME.arguments` names the keys that a library takes by position.
pub fn of_all_commands() -> Value {
    let mut generator = SchemaSettings::draft2020_12().into_generator();
    let reply = generator.subschema_for::<Reply>();
    let mut commands = Map::new();
    for spec in COMMANDS.iter() {
        let result = (spec.example().command.definition().result.schema)(&mut generator);
        let command = json!({"description": spec.about, "arguments": spec.arguments(), "keys": spec.schema(), "result": {"allOf": [reply, result]}});
        commands.insert(spec.name.clone(), command);
    }
    let script = json!({"allOf": [reply, generator.subschema_for::<ScriptResult>()]});
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "foveal's commands and their results",
        "commands": commands,
        "script_result": script,
        "$defs": generator.take_definitions(true),
    })
}

impl Spec {
    /// Parses an example from the command's help, since `Command::definition` needs a value of the command.
    fn example(&self) -> Invocation {
        let words = self.examples.iter().filter_map(|line| shlex::split(line));
        let mut parsed = words.filter_map(|words| Invocation::try_parse_from(&words[1..]).ok());
        parsed.next().expect("each command has an example")
    }

    /// A point or a rectangle is among them only if the command has nothing else.
    fn arguments(&self) -> Vec<&str> {
        let is_a_check = self.key("gone").is_some();
        let is_main =
            |key: &&Key| MAIN_FLAGS.contains(&key.name.as_str()) && !(is_a_check && key.name == "value");
        let (numbers, others): (Vec<_>, Vec<_>) = self
            .keys
            .iter()
            .filter(|it| it.flag.is_none() || is_main(it))
            .partition(|it| it.kind == Kind::Numbers);
        (if others.is_empty() { numbers } else { others }).iter().map(|it| it.name.as_str()).collect()
    }

    fn schema(&self) -> Value {
        let schema_of = |key: &Key| {
            let mut schema = key.schema(true);
            if key.is_a_path {
                schema["format"] = "path".into();
            }
            (key.name.clone(), schema)
        };
        let properties: Map<String, Value> = self.all_keys().map(schema_of).collect();
        let required = Vec::from_iter(self.keys.iter().filter(|key| key.is_required).map(|key| &key.name));
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    }
}

impl Key {
    pub fn schema(&self, has_description: bool) -> Value {
        let mut schema = match self.kind {
            Kind::Numbers => json!({"type": "array", "items": {"type": "number"}}),
            kind => json!({"type": kind.name()}),
        };
        if !self.choices.is_empty() {
            schema["enum"] = self.choices.clone().into();
        }
        if self.repeats {
            schema = json!({"type": "array", "items": schema});
        }
        if has_description {
            let help = self.help.split(" [default").next().unwrap_or_default();
            schema["description"] = match self.form.as_deref() {
                Some(form) => format!("{help} ({form})").into(),
                None => help.into(),
            };
        }
        schema
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Switch | Self::Bool => "boolean",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Text => "string",
            Self::Numbers => "numbers",
        }
    }
}
