//! Anthropic's tools for a screen. Each generation of its models takes another.

use foveal_core::surface::TabInfo;
use foveal_core::text::{one_line, shortened};
use serde_json::{Value, json};

use crate::conversation::Screen;

const MOST_TABS: usize = 100;
const LONGEST_TAB_TEXT: usize = 500;
/// The tools before the toolsets, each with the beta that it needs.
pub const OLDER: [(&str, &str); 2] =
    [("computer_20251124", "computer-use-2025-11-24"), ("computer_20250124", "computer-use-2025-01-24")];

/// A model whose name has no version is taken for a new one.
pub fn for_screen(screen: Screen, model: &str, version: Option<(u32, u32)>) -> Value {
    let off = json!({"enabled": false});
    match version {
        Some(version) if version < (4, 8) => {
            let has_zoom = version >= (4, 6) || (version == (4, 5) && model.contains("opus"));
            let mut tool = json!({
                "type": OLDER[usize::from(!has_zoom)].0,
                "name": "computer",
                "display_width_px": screen.size.width,
                "display_height_px": screen.size.height,
            });
            if has_zoom {
                tool["enable_zoom"] = true.into();
            }
            tool
        }
        _ if screen.is_a_page => {
            json!({"type": "browser_toolset_20260801", "configs": {"hold_key": off}})
        }
        _ => json!({"type": "computer_toolset_20260801", "configs": {"hold_key": off}}),
    }
}

pub fn browser_state(tabs: &[TabInfo], opened: &[u64]) -> Value {
    let plain = |text: &str| one_line(&shortened(text, LONGEST_TAB_TEXT)).replace(char::is_control, " ");
    let mut shown = Vec::from_iter(tabs);
    if shown.len() > MOST_TABS {
        shown.sort_by_key(|it| !it.active);
        shown.truncate(MOST_TABS);
    }
    let entry = |it: &&TabInfo| json!({"tab_id": it.id.to_string(), "title": plain(&it.title), "url": plain(&it.url), "active": it.active});
    let mut state = json!({"type": "browser_state", "tabs": Vec::from_iter(shown.iter().map(entry))});
    if !opened.is_empty() {
        state["state_changes"] =
            opened.iter().map(|id| json!({"type": "tab_opened", "tab_id": id.to_string()})).collect();
    }
    state
}
