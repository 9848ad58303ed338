//! The tool list, derived from the commands. It costs tokens on every turn, so it has only the common keys.

use std::collections::HashSet;
use std::sync::LazyLock;

use foveal_applets::Applets;
use foveal_model::Tool;
use foveal_protocol::catalogue::{COMMANDS, Key, Spec};
use rmcp::model::{Tool as McpTool, ToolAnnotations};
use serde_json::json;

use crate::Server;

#[derive(Clone, Copy)]
enum Effect {
    /// Reads only what is on this machine.
    ReadsLocally,
    Reads,
    /// Changes what is in view, and loses nothing.
    Moves,
    Acts,
    /// Changes only what is on this machine.
    ActsLocally,
}

/// Each command that is a tool, with the keys that its schema lists.
const OFFERED: [(&str, Effect, &[&str]); 12] = [
    ("open", Effect::Acts, &["url"]),
    ("read", Effect::Reads, &["more", "scope_id"]),
    ("look", Effect::Reads, &["no_focus"]),
    ("click", Effect::Acts, &["text", "id", "near", "nth", "double", "right", "x", "y", "space"]),
    ("type", Effect::Acts, &["target", "id", "text", "key", "append"]),
    ("select", Effect::Acts, &["target", "id", "option"]),
    ("press", Effect::Acts, &["keys"]),
    ("scroll", Effect::Moves, &["direction", "amount", "text", "id"]),
    ("find", Effect::Reads, &["text", "roles"]),
    ("wait", Effect::Reads, &["text", "gone", "value", "url", "timeout"]),
    ("ask", Effect::Moves, &["message"]),
    ("read_image", Effect::ReadsLocally, &["path", "region", "size"]),
];

/// The tools of an MCP client.
pub static TOOLS: LazyLock<Vec<McpTool>> = LazyLock::new(|| {
    let mut tools = command_tools();
    for (tool, _) in &mut tools {
        tool.parameters["properties"]["session"] = match tool.name.as_str() {
            "open" => json!({"type": "string", "description": "Another browser; optional"}),
            _ => json!({"type": "string"}),
        };
    }
    tools.extend(Applets::mcp_tools().map(|tool| match tool.name.as_str() {
        "capture_applet_screenshot" => (tool, Effect::ReadsLocally),
        _ => (tool, Effect::ActsLocally),
    }));
    tools.into_iter().map(for_mcp).collect()
});

impl Server {
    /// Returns the command tools and `diff`, which an MCP client runs as a step of `do`. They have no `session` key,
    /// since a model in this process has only one session. It needs no `ask`, since it talks with its user.
    pub fn tools_for_a_model() -> Vec<Tool> {
        let diff = command_tool("diff", &["a", "b", "threshold"], &mut HashSet::new());
        command_tools()
            .into_iter()
            .map(|(tool, _)| tool)
            .filter(|it| it.name != "ask")
            .chain([diff])
            .collect()
    }
}

fn command_tools() -> Vec<(Tool, Effect)> {
    let mut explained = HashSet::new();
    let mut tools =
        Vec::from(OFFERED.map(|(name, effect, keys)| (command_tool(name, keys, &mut explained), effect)));
    let steps = json!({"steps": {"type": "array", "items": {"type": "object"}}});
    tools.push((Tool::new("do", &about_do(), steps, &["steps"]), Effect::Acts));
    let about_help =
        "List all commands, error codes and what is allowed; or one command's every key, with examples";
    tools.push((
        Tool::new("help", about_help, json!({"command": {"type": "string"}}), &[]),
        Effect::ReadsLocally,
    ));
    tools
}

/// A key that several tools share is explained only in the first. `explained` has the help texts given so far.
fn command_tool(name: &str, keys: &[&str], explained: &mut HashSet<String>) -> Tool {
    let spec = Spec::named(name).expect("a tool is a command");
    let keys: Vec<_> = keys.iter().map(|key| spec.key(key).expect("a tool's key is its command's")).collect();
    // Only with a key that the tool does not list may `open` go without a URL.
    let is_required = |key: &&&Key| key.is_required || name == "open";
    let required: Vec<_> = keys.iter().filter(is_required).map(|key| key.name.as_str()).collect();
    let properties =
        keys.iter().map(|key| (key.name.clone(), key.schema(explained.insert(key.help.clone()))));
    Tool::new(name, &spec.about, properties.collect(), &required)
}

fn about_do() -> String {
    let is_a_tool = |spec: &&Spec| OFFERED.iter().any(|(name, ..)| name.replace('_', "-") == spec.name);
    let others: Vec<_> =
        COMMANDS.iter().filter(|spec| !is_a_tool(spec)).map(|spec| spec.name.as_str()).collect();
    format!(
        "Run steps in order, until one fails: [{{\"click\":{{\"text\":\"Save\"}}}},{{\"look\":{{}}}}]. \
         A step is a tool above with its keys, or (see help): {} if-exists if-focused for-each try sleep",
        others.join(" ")
    )
}

fn for_mcp((tool, effect): (Tool, Effect)) -> McpTool {
    let schema = tool.parameters.as_object().cloned().unwrap_or_default();
    // An open world is the protocol's default.
    let hints = ToolAnnotations::new();
    McpTool::new(tool.name, tool.description, schema).with_annotations(match effect {
        Effect::ReadsLocally => hints.read_only(true).open_world(false),
        Effect::Reads => hints.read_only(true),
        Effect::Moves => hints.read_only(false).destructive(false),
        Effect::Acts => hints.read_only(false).destructive(true),
        Effect::ActsLocally => hints.read_only(false).destructive(true).open_world(false),
    })
}
