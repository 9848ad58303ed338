//! The actions of OpenAI's `computer` tool. One call holds a batch of them.

use foveal_core::error::Result;
use serde_json::{Value, json};

use super::steps::{Input, key_names, pair, string, unsupported};

const WAIT_SECONDS: f64 = 2.0;

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn translate(input: &mut Input, name: &str, given: &Value) -> Result<()> {
    if name != "computer" {
        return Err(unsupported(name));
    }
    let checks = items(&given["pending_safety_checks"]).map(|it| {
        ["message", "code"].iter().find_map(|key| it[key].as_str()).unwrap_or("No reason is given.")
    });
    input.call.warning = checks.map(String::from).reduce(|all, next| format!("{all} {next}"));
    items(&given["actions"]).try_for_each(|action| add(input, action))
}

fn add(input: &mut Input, action: &Value) -> Result<()> {
    let keys = key_names(&action["keys"]);
    match (string(action, "type")?, action["button"].as_str().unwrap_or("left")) {
        ("click", command @ ("back" | "forward")) => input.add(command, json!({})),
        (kind @ ("click" | "double_click"), button) => {
            let at = input.at(Some(pair(action)?))?;
            input.click(
                at,
                if kind == "double_click" {
                    "double"
                } else if button == "wheel" {
                    "middle"
                } else {
                    button
                },
                &keys,
            )?;
        }
        ("move", _) => input.move_to(pair(action)?)?,
        ("drag", _) => input.drag(&items(&action["path"]).map(pair).collect::<Result<Vec<_>>>()?, &keys)?,
        ("scroll", _) if !keys.is_empty() => return Err(unsupported("scrolling with a key held")),
        ("scroll", _) => {
            for (key, [back, forth]) in [("scroll_y", ["up", "down"]), ("scroll_x", ["left", "right"])] {
                if let Some(pixels) = action[key].as_f64().filter(|&it| it != 0.0) {
                    input.scroll(Some(pair(action)?), if pixels < 0.0 { back } else { forth }, Some(pixels));
                }
            }
        }
        ("keypress", _) => {
            // The model writes every key in capitals, and names Shift if it means that.
            let names = Vec::from_iter(keys.iter().map(|it| it.to_lowercase()));
            input.press(&Vec::from_iter(names.iter().map(String::as_str)), None)?;
        }
        ("type", _) => input.write(string(action, "text")?, false),
        ("wait", _) => input.wait(WAIT_SECONDS),
        // Every result has one.
        ("screenshot", _) => {}
        (other, _) => return Err(unsupported(other)),
    }
    Ok(())
}
