//! The actions that a call can name, in our words, Qwen's and UI-TARS's, and the step that each becomes.

use foveal_core::error::{Error, Result};
use foveal_core::text::excerpt;
use serde_json::{Map, Value, json};

use super::Ending;
use super::arguments::{Arguments, ParseError};
use super::builder::{PlanBuilder, as_text};
use super::gestures::{self, POINTS};
use super::point::{self, Pair};

pub const OURS: [&str; 11] = [
    "click",
    "right_click",
    "double_click",
    "drag",
    "write",
    "press",
    "scroll",
    "remember",
    "recall",
    "done",
    "give_up",
];
const LONGEST_WAIT_SECONDS: f64 = 5.0;
const TEXTS: [&str; 6] = ["text", "content", "answer", "reason", "note", "message"];

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Call,
    /// Qwen has one tool for all actions, so a call may carry arguments that its action has no use for.
    Qwen,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Click,
    RightClick,
    MiddleClick,
    DoubleClick,
    Hover,
    Drag,
    Write,
    Press,
    Back,
    Scroll,
    ScrollSideways,
    Wait,
    Watch,
    Remember,
    Recall,
    Done,
    GiveUp,
    Terminate,
}

enum Meaning {
    Step(&'static str, Value),
    End(Ending),
    Nothing,
}

pub fn unknown(name: &str) -> Error {
    Error::bad_input(
        format!("{} is not an action", excerpt(name)),
        format!("the calls are {}", OURS.join(", ")),
    )
}

impl Verb {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "click" | "left_click" | "left_single" => Self::Click,
            // A long press opens on a phone what the right button opens elsewhere.
            "right_click" | "right_single" | "long_press" => Self::RightClick,
            "middle_click" => Self::MiddleClick,
            // Qwen's own tool also clicks twice for a triple click.
            "double_click" | "left_double" | "triple_click" => Self::DoubleClick,
            "hover" | "mouse_move" => Self::Hover,
            "drag" | "left_click_drag" | "swipe" => Self::Drag,
            "write" | "type" => Self::Write,
            "press" | "key" | "hotkey" | "system_button" => Self::Press,
            "press_back" => Self::Back,
            "scroll" => Self::Scroll,
            "hscroll" => Self::ScrollSideways,
            "wait" | "sleep" => Self::Wait,
            "screenshot" => Self::Watch,
            "remember" => Self::Remember,
            "recall" => Self::Recall,
            "done" | "finished" | "answer" => Self::Done,
            "give_up" | "call_user" => Self::GiveUp,
            "terminate" => Self::Terminate,
            _ => return None,
        })
    }

    /// Adds this action to the plan. `written` names the call in an error.
    pub fn add(
        self,
        builder: &mut PlanBuilder,
        mut arguments: Arguments,
        dialect: Dialect,
        written: &str,
    ) -> Result<()> {
        let meaning = self.read(&mut arguments, &mut builder.pointer, dialect).and_then(|meaning| {
            if dialect == Dialect::Qwen { Ok(meaning) } else { arguments.finish().map(|()| meaning) }
        });
        match meaning.map_err(|fault| self.refusal(written, &fault))? {
            Meaning::Step(name, step) => builder.act(name, step),
            // Qwen gives its answer, and then terminates.
            Meaning::End(Ending::Done { .. })
                if self == Self::Terminate && matches!(builder.plan.ending, Some(Ending::Done { .. })) =>
            {
                Ok(())
            }
            Meaning::End(ending) => builder.end(ending),
            Meaning::Nothing => Ok(()),
        }
    }

    pub fn refusal(self, written: &str, fault: &str) -> Error {
        let form = match self {
            Self::Click | Self::MiddleClick => "click(412, 230), with x and y as plain numbers",
            Self::RightClick => "right_click(412, 230), with x and y as plain numbers",
            Self::DoubleClick => "double_click(412, 230), with x and y as plain numbers",
            Self::Hover => "hover(412, 230), with x and y as plain numbers",
            Self::Drag => "drag(100, 200, 300, 200), from the first point to the second",
            Self::Write => r#"write("some text"), on one line, with \" for a quote and \n for Enter"#,
            Self::Press | Self::Back => r#"press("enter") or press("ctrl+s"); write("…") enters text"#,
            Self::Scroll | Self::ScrollSideways => {
                "scroll(500, 500, 3): x, y, and 1 to 50 notches down, or -1 to -50 up"
            }
            Self::Wait | Self::Watch => "wait(2), in seconds",
            Self::Remember => r#"remember("a note"), on one line"#,
            Self::Recall => "recall()",
            Self::Done | Self::Terminate => r#"done("the answer"), on one line, with \" for a quote"#,
            Self::GiveUp => r#"give_up("the reason"), on one line"#,
        };
        Error::bad_input(format!("{written} cannot be done: {fault}"), format!("write it like {form}"))
    }

    fn read(
        self,
        given: &mut Arguments,
        pointer: &mut Option<Pair>,
        dialect: Dialect,
    ) -> Result<Meaning, ParseError> {
        let text = |given: &mut Arguments| given.take(&TEXTS).as_ref().map(as_text);
        let required = |given: &mut Arguments| text(given).ok_or("the text is missing");
        Ok(match self {
            Self::Click | Self::RightClick | Self::MiddleClick | Self::DoubleClick | Self::Hover => {
                let at =
                    given.point(&POINTS, &["x"], &["y"])?.or(pointer.filter(|_| dialect == Dialect::Qwen));
                let keys = point::as_keys(*pointer.insert(at.ok_or("the point is missing")?));
                self.pointing(keys, given)?
            }
            Self::Drag => Meaning::Step("drag", json!({"drag": gestures::drag(given, pointer)?})),
            Self::Write if given.by_name(&POINTS).is_some() => {
                return Err("it takes no point: click first".into());
            }
            Self::Write => {
                let text = required(given)?;
                let keys = match text.strip_suffix('\n') {
                    Some(line) => json!({"text": line.trim_end_matches('\r'), "key": "Enter"}),
                    None => json!({"text": text}),
                };
                Meaning::Step("write", json!({"type": keys}))
            }
            Self::Press => press(given)?,
            Self::Back => Meaning::Step("press", json!({"back": {}})),
            Self::Scroll | Self::ScrollSideways => Meaning::Step(
                "scroll",
                json!({"scroll": gestures::scroll(given, pointer, self == Self::ScrollSideways)?}),
            ),
            Self::Wait => {
                let seconds = given.number(&["time", "seconds", "duration"])?.unwrap_or(LONGEST_WAIT_SECONDS);
                let ms = (seconds.clamp(0.0, LONGEST_WAIT_SECONDS) * 1000.0).round() as u64;
                Meaning::Step("sleep", json!({"sleep": {"ms": ms}}))
            }
            Self::Watch => Meaning::Nothing,
            Self::Remember => Meaning::Step("remember", json!({"remember": {"text": required(given)?}})),
            Self::Recall => Meaning::Step("recall", json!({"recall": {}})),
            Self::Done => Meaning::End(Ending::Done { answer: text(given).unwrap_or_default() }),
            Self::GiveUp => {
                let reason = text(given).unwrap_or_else(|| "the model needs the user's help".into());
                Meaning::End(Ending::GiveUp { reason })
            }
            Self::Terminate => Meaning::End(match given.take(&["status"]).as_ref().and_then(Value::as_str) {
                Some("success") => Ending::Done { answer: text(given).unwrap_or_default() },
                Some("failure" | "fail") => Ending::GiveUp {
                    reason: text(given).unwrap_or_else(|| "the model reported failure".into()),
                },
                _ => return Err("its status is neither success nor failure".into()),
            }),
        })
    }

    fn pointing(self, mut keys: Map<String, Value>, given: &mut Arguments) -> Result<Meaning, ParseError> {
        let verb = match (self, given.by_name(&["button"]).as_ref().map(as_text).as_deref()) {
            (Self::Hover, _) => return Ok(Meaning::Step("hover", json!({"hover": keys}))),
            (verb, None | Some("left")) => verb,
            (Self::Click | Self::RightClick, Some("right")) => Self::RightClick,
            (Self::Click | Self::MiddleClick, Some("middle")) => Self::MiddleClick,
            (_, Some(other)) => return Err(format!("it cannot use the button {}", excerpt(other))),
        };
        let (name, extra) = match verb {
            Self::RightClick => ("right_click", Some(("right", json!(true)))),
            Self::DoubleClick => ("double_click", Some(("double", json!(true)))),
            Self::MiddleClick => ("click", Some(("button", json!("middle")))),
            _ => ("click", None),
        };
        keys.extend(extra.map(|(key, value)| (key.into(), value)));
        if let Some(held) = given.by_name(&["keys", "modifiers"]) {
            keys.insert("modifiers".into(), gestures::keys([held])?.into());
        }
        Ok(Meaning::Step(name, json!({"click": keys})))
    }
}

fn press(given: &mut Arguments) -> Result<Meaning, ParseError> {
    let named = match given.by_name(&["button"]) {
        Some(button) if button == "Back" => return Ok(Meaning::Step("press", json!({"back": {}}))),
        Some(button) if button == "Home" => return Err("there is no home screen here".into()),
        button => button.or_else(|| given.by_name(&["keys", "key", "hotkey", "text"])),
    };
    let keys = gestures::keys(named.into_iter().chain(given.positional.drain(..)))?;
    Ok(Meaning::Step("press", json!({"press": {"keys": keys}})))
}
