//! The applet tools as a model sees them.

use foveal_model::Tool;
use serde_json::{Value, json};

use crate::Applets;

const SANDBOX: &str = "It runs in a sandbox: no network, CDN, localStorage, alert or confirm. Its async globals: \
    submitToChat(prompt, imageData?), promptAgent(message, imageData?) gives your reply, captureApplet() and \
    captureCamera() give a data URL, saveState(value), loadState()";
const STEPS: &str = r##"[{"click":"Add"},{"type":{"target":"Name","text":"Ada"}},{"assert":{"text":"Total: 1"}},{"eval":"items.length"}]"##;

impl Applets {
    pub fn tools() -> Vec<Tool> {
        let slug = || json!({"slug": {"type": "string"}});
        let mut changes = parts();
        changes["restore"] =
            json!({"type": "boolean", "description": "Go back to the version before, or undo a delete"});
        let mut test = test_keys();
        test["reply"] = json!({"type": "string", "description": "What promptAgent resolves to"});
        test["state"] = json!({"type": "object", "description": "What loadState gives at first"});
        vec![
            Tool::new(
                "create_applet",
                &format!("Make a small web app, and show it. {SANDBOX}"),
                parts(),
                &["name", "html"],
            ),
            Tool::new(
                "update_applet",
                "Replace the parts given, each whole, and keep the rest",
                changes,
                &["slug"],
            ),
            Tool::new("list_applets", "List the applets, the built-in ones too", json!({}), &[]),
            Tool::new("load_applet", "Show an applet to the user, and get its source", slug(), &["slug"]),
            Tool::new("delete_applet", "Delete an applet", slug(), &["slug"]),
            Tool::new("get_applet_state", "What an applet has saved with saveState", slug(), &[]),
            Tool::new("get_applet_errors", "An applet's console since it was last loaded", slug(), &[]),
            Tool::new(
                "capture_applet_screenshot",
                "See an applet as the user has it now, or else loaded afresh. The default is the one shown",
                slug(),
                &[],
            ),
            Tool::new("test_applet", &about_test(), test, &["slug"]),
        ]
    }

    /// Returns the smaller set of tools for an MCP client, which has no pane.
    pub fn mcp_tools() -> [Tool; 3] {
        let about = "Write a small web app, or the parts given. Sandboxed: no network, storage or alert; it has \
            saveState, loadState, promptAgent, submitToChat, captureApplet, captureCamera";
        let mut parts = parts();
        parts.as_object_mut().into_iter().for_each(|keys| drop(keys.shift_remove("description")));
        let slug = json!({"slug": {"type": "string"}});
        [
            Tool::new("save_applet", about, parts, &["slug"]),
            Tool::new("capture_applet_screenshot", "See an applet, headless at 800x600", slug, &[]),
            Tool::new("test_applet", &about_test(), test_keys(), &["slug"]),
        ]
    }
}

fn about_test() -> String {
    format!(
        "Run steps, or its saved test, in a headless 800x600 applet: {STEPS}. Gives its picture, failures, console \
         errors, canvas hashes and unsent prompts"
    )
}

fn parts() -> Value {
    json!({
        "slug": {"type": "string", "description": "a-z, 0-9 and -"},
        "name": {"type": "string"},
        "description": {"type": "string"},
        "html": {"type": "string"},
        "js": {"type": "string"},
        "css": {"type": "string"},
        "test": {"type": "array", "items": {"type": "object"}, "description": "Steps for test_applet"},
    })
}

fn test_keys() -> Value {
    json!({
        "slug": {"type": "string"},
        "steps": {"type": "array", "items": {"type": "object"}},
        "baseline": {"type": "string", "enum": ["compare", "update", "skip"]},
    })
}
