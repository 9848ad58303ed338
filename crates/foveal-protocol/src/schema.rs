//! The JSON Schema of every command and result, for `foveal schema` and for MCP tools.

use clap::Parser;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::catalogue::{COMMANDS, Invocation, Key, Kind, Spec};
use crate::reply::{Reply, ScriptResult};

/// Returns one document. `commands.NAME.keys` describes a step, and `commands.NAME.result` its reply when it works.
pub fn of_all_commands() -> Value {
    let mut generator = SchemaSettings::draft2020_12().into_generator();
    let reply = generator.subschema_for::<Reply>();
    let mut commands = Map::new();
    for spec in COMMANDS.iter() {
        let result = (spec.example().command.definition().result.schema)(&mut generator);
        let command =
            json!({"description": spec.about, "keys": spec.schema(), "result": {"allOf": [reply, result]}});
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

    fn schema(&self) -> Value {
        let properties: Map<String, Value> =
            self.all_keys().map(|key| (key.name.clone(), key.schema(true))).collect();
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
