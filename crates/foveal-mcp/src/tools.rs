//! The tool list, derived from the commands. It costs tokens on every turn, so it has only the common keys.

use std::collections::HashSet;
use std::sync::LazyLock;

use foveal_protocol::catalogue::{COMMANDS, Spec};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
enum Effect {
    /// Reads only what is on this machine.
    ReadsLocally,
    Reads,
    /// Changes what is in view, and loses nothing.
    Moves,
    Acts,
}

/// Each command that is a tool, with the keys that its schema lists.
const OFFERED: [(&str, Effect, &[&str]); 11] = [
    ("open", Effect::Acts, &["url"]),
    ("read", Effect::Reads, &["scope_id"]),
    ("look", Effect::Reads, &["no_focus"]),
    ("click", Effect::Acts, &["text", "id", "near", "nth", "double", "right", "x", "y", "space"]),
    ("type", Effect::Acts, &["target", "id", "text", "key", "append"]),
    ("select", Effect::Acts, &["target", "id", "option"]),
    ("press", Effect::Acts, &["keys"]),
    ("scroll", Effect::Moves, &["direction", "amount", "text", "id"]),
    ("find", Effect::Reads, &["text", "roles"]),
    ("wait", Effect::Reads, &["text", "gone", "value", "url", "timeout"]),
    ("read_image", Effect::ReadsLocally, &["path", "region", "size"]),
];

pub static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let mut explained = HashSet::new();
    let mut tools = Vec::new();
    for (name, effect, keys) in OFFERED {
        let spec = Spec::named(name).expect("a tool is a command");
        let keys: Vec<_> =
            keys.iter().map(|key| spec.key(key).expect("a tool's key is its command's")).collect();
        let required: Vec<_> =
            keys.iter().filter(|key| key.is_required).map(|key| key.name.as_str()).collect();
        // A key that several tools share is explained in the first.
        let properties = keys.iter().map(|key| (key.name.clone(), key.schema(explained.insert(&key.help))));
        tools.push(tool(name, spec.about.clone(), effect, properties.collect(), &required));
    }
    let only = |key: &str, schema: Value| JsonObject::from_iter([(key.into(), schema)]);
    let steps = only("steps", json!({"type": "array", "items": {"type": "object"}}));
    tools.push(tool("do", about_do(), Effect::Acts, steps, &["steps"]));
    let about_help =
        "List all commands, error codes and what is allowed; or one command's every key, with examples";
    let command = only("command", json!({"type": "string"}));
    tools.push(tool("help", about_help.into(), Effect::ReadsLocally, command, &[]));
    tools.extend(crate::applets::tools());
    tools
});

/// The `diff` tool, for the chat. An MCP client runs it as a step of `do`.
pub fn diff() -> Tool {
    let spec = Spec::named("diff").expect("a tool is a command");
    let keys = ["a", "b", "threshold"].into_iter().filter_map(|key| spec.key(key));
    let properties = keys.map(|key| (key.name.clone(), key.schema(true))).collect();
    tool("diff", spec.about.clone(), Effect::ReadsLocally, properties, &["a", "b"])
}

fn about_do() -> String {
    let is_a_tool = |spec: &&Spec| OFFERED.iter().any(|(name, ..)| name.replace('_', "-") == spec.name);
    let others: Vec<_> =
        COMMANDS.iter().filter(|spec| !is_a_tool(spec)).map(|spec| spec.name.as_str()).collect();
    format!(
        "Run steps in order, until one fails: [{{\"click\":{{\"text\":\"Save\"}}}},{{\"look\":{{}}}}]. \
         A step is a tool above with its keys, or (see help): {} if-exists if-focused try sleep",
        others.join(" ")
    )
}

fn tool(
    name: &'static str,
    about: String,
    effect: Effect,
    mut properties: JsonObject,
    required: &[&str],
) -> Tool {
    let mut session = json!({"type": "string"});
    if name == "open" {
        session["description"] = "Names a separate browser; usually left out".into();
    }
    properties.insert("session".into(), session);
    let mut schema =
        JsonObject::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    // An open world is the protocol's default.
    let hints = ToolAnnotations::new();
    Tool::new(name, about, schema).with_annotations(match effect {
        Effect::ReadsLocally => hints.read_only(true).open_world(false),
        Effect::Reads => hints.read_only(true),
        Effect::Moves => hints.read_only(false).destructive(false),
        Effect::Acts => hints.read_only(false).destructive(true),
    })
}
