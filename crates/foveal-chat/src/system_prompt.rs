//! The system prompt and the list of tools, shortened to fit the model's context window.

use foveal_agent::tokens::estimate;
use foveal_model::Tool;
use serde_json::{Value, json};

const FULL: &str = include_str!("../assets/chat/instructions/full.md");
const BRIEF: &str = include_str!("../assets/chat/instructions/brief.md");
const CALLS_IN_TEXT: &str = include_str!("../assets/chat/instructions/calls.md");
/// These tools are also steps of `do`, so a small window can do without them.
const STEPS: [&str; 10] =
    ["open", "read", "look", "click", "type", "select", "press", "scroll", "find", "wait"];

pub struct SystemPrompt {
    pub system: String,
    /// Empty if they are in the system prompt.
    pub tools: Vec<Tool>,
    pub cost: u64,
}

impl SystemPrompt {
    /// Returns the fullest prompt that takes at most 60% of the budget.
    pub fn fitting(budget: u64, all: &[Tool], has_tools: bool) -> Self {
        let few = || all.iter().filter(|it| !STEPS.contains(&it.name.as_str()));
        let fits = |prompt: Self| Some(prompt).filter(|it| it.cost * 5 <= budget * 3);
        fits(Self::new(FULL, all.to_vec(), has_tools))
            .or_else(|| fits(Self::new(FULL, few().cloned().collect(), has_tools)))
            .or_else(|| fits(Self::new(BRIEF, few().map(shortened).collect(), has_tools)))
            .or_else(|| fits(Self::with_lines(BRIEF, few().map(signature).collect())))
            .unwrap_or_else(|| Self::new("You are a helpful assistant. Be brief.", Vec::new(), true))
    }

    fn new(instructions: &str, tools: Vec<Tool>, has_tools: bool) -> Self {
        let lines: String = tools.iter().map(|tool| format!("{}\n", json!(tool))).collect();
        if !has_tools {
            return Self::with_lines(instructions, lines);
        }
        Self { cost: estimate(instructions) + estimate(&lines), system: instructions.into(), tools }
    }

    fn with_lines(instructions: &str, tools: String) -> Self {
        let system = format!("{instructions}\n{CALLS_IN_TEXT}\n{tools}");
        Self { cost: estimate(&system), system, tools: Vec::new() }
    }
}

/// Returns the tool with only its first sentence, and no descriptions of its keys.
fn shortened(tool: &Tool) -> Tool {
    let mut parameters = tool.parameters.clone();
    let keys = parameters.get_mut("properties").and_then(Value::as_object_mut);
    for schema in keys.into_iter().flat_map(|it| it.values_mut()).filter_map(Value::as_object_mut) {
        schema.remove("description");
    }
    let description = tool.description.split(". ").next().unwrap_or_default().into();
    Tool { name: tool.name.clone(), description, parameters }
}

fn signature(tool: &Tool) -> String {
    let keys = tool.parameters["properties"].as_object().into_iter().flat_map(|it| it.keys());
    format!("{}({})\n", tool.name, keys.map(String::as_str).collect::<Vec<_>>().join(" "))
}
