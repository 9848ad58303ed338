//! The members of Anthropic's computer and browser toolsets, and the actions of its older `computer` tool.

use foveal_core::error::Result;
use serde_json::{Value, json};

use super::steps::{Input, Wanted, invalid, key_names, pair, string, unsupported};
use crate::reply::point::Pair;

const NOTCH: f64 = 100.0;
const USUAL_NOTCHES: f64 = 3.0;

pub fn translate(input: &mut Input, name: &str, given: &Value) -> Result<()> {
    let name = if name == "computer" { string(given, "action")? } else { name };
    let modifiers = key_names(given.get("modifiers").unwrap_or(&given["text"]));
    if let Some(tab) = tab(given)?.filter(|&id| input.tab != Some(id) && name != "close_tab") {
        input.add("tab", json!({"id": tab}));
        input.tab = Some(tab);
    }
    match name {
        "left_click" | "right_click" | "middle_click" | "double_click" | "triple_click" => {
            let keys = target(input, given)?;
            input.click(keys, name.trim_end_matches("_click"), &modifiers)?;
        }
        "hover" if given["target"]["type"] == "ref" => input.add("hover", element(&given["target"])?),
        "hover" | "mouse_move" => input.move_to(required_point(given)?)?,
        "left_click_drag" => {
            let start =
                given.get("start_coordinate").or(given.get("from")).map(pair).transpose()?.or(input.pointer);
            input.drag(
                &[start.ok_or_else(|| invalid("the start is missing"))?, required_point(given)?],
                &modifiers,
            )?;
        }
        "left_mouse_down" => input.button_down(point(given)?)?,
        "left_mouse_up" => input.button_up(point(given)?)?,
        "scroll" if !modifiers.concat().is_empty() => return Err(unsupported("scrolling with a key held")),
        "scroll" => {
            let notches = given["scroll_amount"].as_f64().unwrap_or(USUAL_NOTCHES);
            input.scroll(point(given)?, string(given, "scroll_direction")?, Some(notches * NOTCH));
        }
        "type" => input.write(string(given, "text")?, false),
        "key" => input.press(&[string(given, "text")?], given["repeat"].as_u64())?,
        "wait" => input.wait(given["duration"].as_f64().unwrap_or(1.0)),
        "screenshot" => input.call.wanted = Wanted::Picture,
        "zoom" => {
            let corners = serde_json::from_value(given["region"].clone());
            input.call.wanted = Wanted::Region(corners.map_err(|_| invalid("region is not four numbers"))?);
        }
        "cursor_position" => {
            let place = input
                .pointer
                .map_or("You have not moved the pointer yet.".into(), |[x, y]| format!("X={x},Y={y}"));
            input.call.wanted = Wanted::Text(place);
        }
        _ => return translate_for_a_page(input, name, given),
    }
    Ok(())
}

fn translate_for_a_page(input: &mut Input, name: &str, given: &Value) -> Result<()> {
    match name {
        "navigate" => match string(given, "url")? {
            command @ ("back" | "forward" | "reload") => input.add(command, json!({})),
            url => input.add("open", json!({"url": url})),
        },
        "list_tabs" | "switch_tab" => input.call.wanted = Wanted::Tabs,
        "new_tab" => {
            input.add("open", json!({"url": "about:blank", "new_tab": true}));
            (input.call.wanted, input.tab) = (Wanted::Tabs, None);
        }
        "close_tab" => {
            input.add("tab", json!({"id": tab(given)?, "close": true}));
            (input.call.wanted, input.tab) = (Wanted::Tabs, None);
        }
        "read_page" => {
            let mut keys = json!({"all": given["filter"] == "all"});
            if given["ref"].is_string() {
                keys["scope_id"] = element(given)?["id"].take();
            }
            input.add("read", keys);
        }
        "get_page_text" => input.add("markdown", json!({})),
        "find" => {
            input.call.wanted = Wanted::Matches(string(given, "query")?.into());
            input.add("read", json!({"all": true}));
        }
        "form_input" => {
            let (mut keys, value) = (element(&given["target"])?, &given["value"]);
            keys["value"] = value.as_str().map_or_else(|| value.to_string(), String::from).into();
            input.add("set-value", keys);
        }
        "scroll_to" => input.add("scroll", element(&given["target"])?),
        _ => return Err(unsupported(name)),
    }
    Ok(())
}

fn tab(given: &Value) -> Result<Option<u64>> {
    given["tab_id"]
        .as_str()
        .map(|id| id.parse().map_err(|_| invalid("there is no tab with that tab_id")))
        .transpose()
}

fn element(target: &Value) -> Result<Value> {
    let id: u64 = string(target, "ref")?
        .trim_start_matches("ref_")
        .parse()
        .map_err(|_| invalid("there is no such ref"))?;
    Ok(json!({"id": id}))
}

fn point(given: &Value) -> Result<Option<Pair>> {
    given.get("coordinate").or(given.get("target")).filter(|it| !it.is_null()).map(pair).transpose()
}

fn required_point(given: &Value) -> Result<Pair> {
    point(given)?.ok_or_else(|| invalid("the point is missing"))
}

fn target(input: &mut Input, given: &Value) -> Result<Value> {
    if given["target"]["type"] == "ref" { element(&given["target"]) } else { input.at(point(given)?) }
}
