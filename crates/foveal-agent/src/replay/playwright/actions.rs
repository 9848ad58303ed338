//! Turns a step into Playwright's calls.

use foveal_core::keys::{Chord, Key};
use foveal_core::recording::AriaFacts;
use serde_json::Value;

use super::Writer;
use super::literals::quoted;
use super::locators::Subject;

const USUAL_SCROLL: f64 = 720.0;
const TO_THE_END: f64 = 1e6;

/// Returns an argument with the options that are set, or nothing.
pub(super) fn options<const N: usize>(all: [(&str, Option<String>); N]) -> String {
    let given =
        Vec::from_iter(all.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?))));
    if given.is_empty() { String::new() } else { format!("{{ {} }}", given.join(", ")) }
}

fn presses(keys: &str) -> Option<Vec<String>> {
    let line = |chord: Chord| {
        let key = match chord.key {
            Key::Char(' ') => "Space".into(),
            Key::Char(letter) => letter.to_string(),
            Key::Function(number) => format!("F{number}"),
            Key::Modifier(modifier) => format!("{modifier:?}"),
            named => format!("{named:?}"),
        };
        let names = Vec::from_iter(chord.modifiers.iter().map(|it| format!("{it:?}")).chain([key]));
        format!("await page.keyboard.press({});", quoted(&names.join("+")))
    };
    Some(Chord::parse_all(keys).ok()?.into_iter().map(line).collect())
}

impl Writer<'_> {
    /// Returns `None` for a step that Playwright has nothing like.
    pub(super) fn action(&self, name: &str, keys: &Value, facts: &[AriaFacts]) -> Option<Vec<String>> {
        let literals = &self.literals;
        let name_key = match name {
            "type" | "select" | "upload" | "select-text" => "target",
            "drag" => "from_text",
            _ => "text",
        };
        let subject = Subject::of(keys, name_key, facts);
        let (own, target) = (
            subject.as_ref().map(|it| it.facts.clone()).unwrap_or_default(),
            subject.and_then(|it| it.one(literals)),
        );
        let value = |key: &str| keys.get(key).map(|it| literals.of(it));
        let point = value("x").zip(value("y")).map(|(x, y)| format!("{x}, {y}"));
        let on_target = |call: &str| Some(format!("await {}.{call};", target.as_ref()?));
        let by_text = |text: &str| {
            format!(
                "page.getByText({}, {{ exact: true }}).filter({{ visible: true }}).last()",
                literals.string(text.trim())
            )
        };
        let line = match name {
            "wait" | "assert" => return self.check(keys, facts),
            "open" if keys["new_tab"] == true => {
                return Some(vec![
                    "page = await context.newPage();".into(),
                    self.goto(keys["url"].as_str()?),
                ]);
            }
            "open" => self.goto(keys["url"].as_str()?),
            "back" => "await page.goBack();".into(),
            "forward" => "await page.goForward();".into(),
            "reload" => "await page.reload();".into(),
            "tab" if keys["close"] == true => {
                return Some(vec![
                    format!(
                        "await {}.close();",
                        keys["id"]
                            .as_u64()
                            .map_or("page".into(), |id| format!("context.pages()[{}]", id.saturating_sub(1)))
                    ),
                    "page = context.pages()[0];".into(),
                ]);
            }
            "tab" => format!(
                "page = context.pages()[{}] ?? context.pages().at(-1);",
                keys["id"].as_u64()?.saturating_sub(1)
            ),
            "click" | "download" => {
                let button = if keys["right"] == true { Some(quoted("right")) } else { value("button") };
                let modifiers = keys["modifiers"]
                    .as_str()
                    .and_then(|it| Chord::parse_all(&format!("{it}+a")).ok()?.pop());
                let given = options([
                    ("button", button),
                    (
                        "clickCount",
                        [("triple", "3"), ("double", "2")]
                            .iter()
                            .find(|it| keys[it.0] == true)
                            .map(|it| it.1.into()),
                    ),
                    ("delay", keys["hold"].as_f64().map(|seconds| (seconds * 1000.0).to_string())),
                    (
                        "modifiers",
                        modifiers.map(|it| {
                            format!("{:?}", Vec::from_iter(it.modifiers.iter().map(|it| format!("{it:?}"))))
                        }),
                    ),
                    // A drawn tick box often lies over the real one.
                    ("force", own.kind.is_checkable().then(|| "true".into())),
                ]);
                match &point {
                    Some(point) => format!(
                        "await page.mouse.click({});",
                        [point, &given].map(String::as_str).join(", ").trim_end_matches(", ")
                    ),
                    None => on_target(&format!("click({given})"))?,
                }
            }
            "hover" => {
                point.map(|it| format!("await page.mouse.move({it});")).or_else(|| on_target("hover()"))?
            }
            "type" => {
                let (text, appends) = (value("text")?, keys["append"] == true);
                let lines = match on_target("focus()") {
                    None => vec![format!("await page.keyboard.type({text});")],
                    Some(_) if !appends && !own.is_an_editor => vec![on_target(&format!("fill({text})"))?],
                    Some(focus) => {
                        let caret = quoted(if appends { "ControlOrMeta+End" } else { "ControlOrMeta+a" });
                        vec![
                            focus,
                            format!("await page.keyboard.press({caret});"),
                            format!("await page.keyboard.insertText({text});"),
                        ]
                    }
                };
                return Some([lines, keys["key"].as_str().map_or(Some(Vec::new()), presses)?].concat());
            }
            "press" => return presses(keys["keys"].as_str()?),
            "select" | "set-value" if own.is_a_native_list => {
                on_target(&format!("selectOption({})", value("option").or(value("value"))?))?
            }
            "select" => {
                let options =
                    keys["option"].as_array().map_or(std::slice::from_ref(&keys["option"]), Vec::as_slice);
                let clicks = options
                    .iter()
                    .filter_map(Value::as_str)
                    .map(|it| format!("await {}.click();", by_text(it)));
                return Some(on_target("click()").into_iter().chain(clicks).collect());
            }
            "set-value" if own.kind.is_checkable() => {
                let is_off = ["false", "off", "no", "0", "unchecked"]
                    .contains(&keys["value"].as_str()?.to_lowercase().as_str());
                on_target(&format!("setChecked({}, {{ force: true }})", !is_off))?
            }
            "set-value" => on_target(&format!("fill({})", value("value")?))?,
            "action" => on_target(match keys["action"].as_str().unwrap_or("press") {
                "check" => "check({ force: true })",
                "uncheck" => "uncheck({ force: true })",
                "focus" => "focus()",
                "show-menu" => "click({ button: \"right\" })",
                "increment" => "press(\"ArrowUp\")",
                "decrement" => "press(\"ArrowDown\")",
                _ => "click()",
            })?,
            "menu" => {
                let context_menu = keys["on"]
                    .as_str()
                    .map(|it| format!("await {}.click({{ button: \"right\" }});", by_text(it)));
                let clicks =
                    keys["path"].as_str()?.split('>').map(|it| format!("await {}.click();", by_text(it)));
                return Some(context_menu.into_iter().chain(clicks).collect());
            }
            "drag" => {
                let to = keys["to_text"].as_str().map(by_text);
                if let Some(line) = to.and_then(|to| on_target(&format!("dragTo({to})"))) {
                    return Some(vec![line]);
                }
                let moved = |point: &Value| {
                    Some(format!(
                        "await page.mouse.move({}, {}, {{ steps: 5 }});",
                        point[0].as_f64()?,
                        point[1].as_f64()?
                    ))
                };
                let start = on_target("hover()").or_else(|| moved(&keys["from"]))?;
                let end = keys["to_text"]
                    .as_str()
                    .map(|it| format!("await {}.hover();", by_text(it)))
                    .or_else(|| moved(&keys["to"]))?;
                let on_the_way = keys["via"].as_array().into_iter().flatten().filter_map(moved);
                return Some(
                    [start, "await page.mouse.down();".into()]
                        .into_iter()
                        .chain(on_the_way)
                        .chain([end, "await page.mouse.up();".into()])
                        .collect(),
                );
            }
            "scroll" if target.is_some() && keys.get("direction").or(keys.get("amount")).is_none() => {
                on_target("scrollIntoViewIfNeeded()")?
            }
            "scroll" => {
                let amount = keys["amount"].as_f64().unwrap_or(USUAL_SCROLL);
                let (x, y) = match keys["direction"].as_str().unwrap_or("down") {
                    "up" => (0.0, -amount),
                    "left" => (-amount, 0.0),
                    "right" => (amount, 0.0),
                    "top" => (0.0, -TO_THE_END),
                    "bottom" => (0.0, TO_THE_END),
                    _ => (0.0, amount),
                };
                let hover =
                    point.map(|it| format!("await page.mouse.move({it});")).or_else(|| on_target("hover()"));
                return Some(
                    hover.into_iter().chain([format!("await page.mouse.wheel({x}, {y});")]).collect(),
                );
            }
            "upload" => match on_target("click()") {
                Some(click) => {
                    return Some(vec![
                        format!(
                            "page.once(\"filechooser\", (chooser) => chooser.setFiles({}));",
                            value("files")?
                        ),
                        click,
                    ]);
                }
                None => {
                    format!("await page.locator(\"input[type=file]\").setInputFiles({});", value("files")?)
                }
            },
            "eval" => format!("await page.evaluate({});", value("js")?),
            "sleep" => format!("await page.waitForTimeout({});", value("ms")?),
            "screenshot" | "look" => format!(
                "await page.screenshot({});",
                options([("path", value("out")), ("fullPage", value("full_page"))])
            ),
            "pdf" => format!("await page.pdf({});", options([("path", value("out"))])),
            "save-state" => format!("await context.storageState({});", options([("path", value("file"))])),
            "ask" => "await page.pause();".into(),
            // These only read, and save what they have read.
            "table" | "markdown" | "diff" | "crop" => return Some(Vec::new()),
            _ => return self.setting(name, keys),
        };
        Some(vec![line])
    }

    pub(super) fn goto(&self, url: &str) -> String {
        let path = self
            .origin
            .as_ref()
            .and_then(|origin| url.strip_prefix(origin))
            .filter(|it| it.starts_with('/') && !it.starts_with("//"));
        format!("await page.goto({});", self.literals.string(path.unwrap_or(url)))
    }
}
