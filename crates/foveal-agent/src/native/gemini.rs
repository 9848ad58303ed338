//! The functions of Gemini's computer tool, both those from version 3.5 and the older ones.

use foveal_core::error::Result;
use serde_json::{Value, json};

use super::steps::{Input, Wanted, key_names, pair, string, unsupported};

const USUAL_SCROLL: f64 = 300.0;
const USUAL_OLDER_SCROLL: f64 = 800.0;
const SEARCH_PAGE: &str = "https://www.google.com";

pub fn translate(input: &mut Input, name: &str, given: &Value) -> Result<()> {
    let safety = &given["safety_decision"];
    if safety["decision"] == "require_confirmation" {
        input.call.warning = Some(safety["explanation"].as_str().unwrap_or("No reason is given.").into());
    }
    let end = |prefix: &str| pair(&json!([given[format!("{prefix}_x")], given[format!("{prefix}_y")]]));
    match name {
        "click" | "click_at" | "double_click" | "triple_click" | "middle_click" | "right_click" => {
            let at = input.at(Some(pair(given)?))?;
            input.click(at, name.strip_suffix("_click").unwrap_or("left"), &[])?;
        }
        "move" | "hover_at" => input.move_to(pair(given)?)?,
        "mouse_down" => input.button_down(pair(given).ok())?,
        "mouse_up" => input.button_up(pair(given).ok())?,
        "drag_and_drop" => input.drag(
            &[end("start").or_else(|_| pair(given))?, end("end").or_else(|_| end("destination"))?],
            &[],
        )?,
        "type" => input.write(string(given, "text")?, given["press_enter"] == true),
        "type_text_at" => {
            let (text, at) = (string(given, "text")?, input.at(Some(pair(given)?))?);
            input.click(at, "left", &[])?;
            if given["clear_before_typing"] != false {
                input.add("press", json!({"keys": "Mod+a Backspace"}));
            }
            input.write(text, given["press_enter"] != false);
        }
        "scroll" | "scroll_at" => {
            let pixels = ["magnitude_in_pixels", "magnitude"].iter().find_map(|key| given[key].as_f64());
            let usual = if name == "scroll" { USUAL_SCROLL } else { USUAL_OLDER_SCROLL };
            input.scroll(Some(pair(given)?), string(given, "direction")?, Some(pixels.unwrap_or(usual)));
        }
        "scroll_document" => input.add("scroll", json!({"direction": string(given, "direction")?})),
        "press_key" => input.press(&[string(given, "key")?], None)?,
        "hotkey" | "key_combination" => input.press(&key_names(&given["keys"]), None)?,
        "key_down" => input.key_down(string(given, "key")?)?,
        "key_up" => input.key_up(string(given, "key")?),
        "wait" => input.wait(given["seconds"].as_f64().unwrap_or(1.0)),
        "wait_5_seconds" => input.wait(5.0),
        "take_screenshot" | "open_web_browser" => input.call.wanted = Wanted::Picture,
        "navigate" => input.add("open", json!({"url": string(given, "url")?})),
        "search" => input.add("open", json!({"url": SEARCH_PAGE})),
        "go_back" => input.add("back", json!({})),
        "go_forward" => input.add("forward", json!({})),
        _ => return Err(unsupported(name)),
    }
    Ok(())
}
