//! The actions that a model may pick from, as a grammar or a schema, and the reading of its pick.

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::{excerpt, quoted};
use serde_json::{Value, json};

use super::screen::{Kind, Line};
use crate::reply::{Action, Ending, Plan};

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    /// A step, and the key of it that takes free text, if one does.
    Step(Value, Option<&'static str>),
    NextPage,
    Done,
    GiveUp,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Offer {
    /// What the model writes, before any free text.
    pub words: String,
    /// The name of its control, or else its words.
    pub subject: String,
    /// The kind of its control, or else `Text`.
    pub kind: Kind,
    pub effect: Effect,
    /// The steps that follow its first.
    pub further: Vec<Value>,
}

impl Offer {
    pub fn plain(words: &str, effect: Effect) -> Self {
        Self { words: words.into(), subject: words.into(), kind: Kind::Text, effect, further: Vec::new() }
    }

    pub fn step(words: &str, step: Value) -> Self {
        Self::plain(words, Effect::Step(step, None))
    }

    /// Returns several clicks as one action. They go by name, since a click may draw the control anew.
    pub fn repeated_click(line: &Line, times: usize) -> Self {
        let step = json!({"click": {"text": line.label, "exact": true}});
        let words = format!("click {} {times} times", quoted(&line.name));
        Self {
            subject: line.name.clone(),
            kind: line.kind,
            further: vec![step.clone(); times - 1],
            ..Self::step(&words, step)
        }
    }

    /// Returns the ticking of several boxes as one action.
    pub fn checks(first: &Line, others: &[&Line]) -> Self {
        let click = |line: &&Line| json!({"click": {"id": line.id}});
        let names = Vec::from_iter([first].iter().chain(others).map(|it| quoted(&it.name))).join(", ");
        let offer = Self::step(&format!("check all of {names}"), click(&first));
        Self {
            subject: first.name.clone(),
            kind: first.kind,
            further: others.iter().map(click).collect(),
            ..offer
        }
    }

    /// Returns what can be done with a control. `keeps_selection` makes a click on an option add to those that are selected.
    pub fn all_for(line: &Line, is_a_page: bool, keeps_selection: bool) -> Vec<Self> {
        let (id, name) = (line.id, quoted(&line.name));
        let offer = |words: String, step: Value, text_key| Self {
            words,
            subject: line.name.clone(),
            kind: line.kind,
            effect: Effect::Step(step, text_key),
            further: Vec::new(),
        };
        let click = |verb: &str| offer(format!("{verb} {name}"), json!({"click": {"id": id}}), None);
        let choose = |option: &String| {
            offer(
                format!("select {name} {}", quoted(option)),
                json!({"select": {"id": id, "option": option}}),
                None,
            )
        };
        match line.kind {
            Kind::Text => Vec::new(),
            Kind::Radio if line.is_on => Vec::new(),
            Kind::Checkbox | Kind::Radio => vec![click(if line.is_on { "uncheck" } else { "check" })],
            Kind::Field => {
                vec![offer(format!("type {name}"), json!({"type": {"id": id}}), Some("text")), click("click")]
            }
            Kind::Slider => {
                vec![offer(format!("type {name}"), json!({"set-value": {"id": id}}), Some("value"))]
            }
            Kind::List if line.options.is_empty() => vec![
                click("click"),
                offer(format!("select {name}"), json!({"select": {"id": id}}), Some("option")),
            ],
            Kind::List => line.options.iter().map(choose).collect(),
            Kind::Item if keeps_selection && line.is_an_option => {
                vec![offer(format!("click {name}"), json!({"click": {"id": id, "modifiers": "Mod"}}), None)]
            }
            Kind::Item if !is_a_page => vec![
                click("click"),
                offer(format!("open {name}"), json!({"click": {"id": id, "double": true}}), None),
            ],
            // A click on such an item may choose it, and close the menu.
            Kind::MenuItem if is_a_page && line.is_expanded == Some(false) => {
                vec![offer(format!("open {name}"), json!({"hover": {"id": id}}), None), click("click")]
            }
            _ => vec![click("click")],
        }
    }

    /// The name of its step, which `--only` checks.
    pub fn step_name(&self) -> Option<&str> {
        let Effect::Step(step, _) = &self.effect else { return None };
        step.as_object()?.keys().next().map(String::as_str)
    }

    fn takes_text(&self) -> bool {
        matches!(self.effect, Effect::Step(_, Some(_)) | Effect::Done | Effect::GiveUp)
    }

    /// Returns the whole action, as the model writes it.
    pub fn written_with(&self, text: &str) -> String {
        if text.is_empty() { self.words.clone() } else { format!("{} {}", self.words, quoted(text)) }
    }

    pub fn plan_with(&self, text: String) -> Plan {
        let mut plan = Plan::default();
        match self.effect.clone() {
            Effect::Step(mut step, text_key) => {
                let name = self.step_name().unwrap_or_default().to_owned();
                text_key.into_iter().for_each(|key| step[&name][key] = text.as_str().into());
                let steps = [step].into_iter().chain(self.further.clone());
                plan.actions = steps.map(|step| Action { name: name.clone(), step }).collect();
            }
            Effect::NextPage => plan.thought = "It asks for more of the screen.".into(),
            Effect::Done => plan.ending = Some(Ending::Done { answer: text }),
            Effect::GiveUp => plan.ending = Some(Ending::GiveUp { reason: text }),
        }
        plan
    }
}

/// Returns a grammar in llama.cpp's GBNF.
pub fn grammar(offers: &[Offer]) -> String {
    let rule = |offer: &Offer| {
        let words = format!("\"{}\"", offer.words.replace('\\', "\\\\").replace('"', "\\\""));
        match offer.effect {
            Effect::Done | Effect::GiveUp => format!("{words} text?"),
            _ if offer.takes_text() => format!("{words} text"),
            _ => words,
        }
    };
    let text = r#"text ::= " \"" ([^"\\\x00-\x1f] | "\\" ["\\n])+ "\"""#;
    format!("root ::= {}\n{text}\n", Vec::from_iter(offers.iter().map(rule)).join(" | "))
}

pub fn schema(offers: &[Offer]) -> Value {
    let actions = Vec::from_iter(offers.iter().map(|it| &it.words));
    let properties = json!({"action": {"type": "string", "enum": actions}, "text": {"type": "string"}});
    json!({"type": "object", "properties": properties, "required": ["action", "text"], "additionalProperties": false})
}

/// Returns an action of the examples as the schema has it.
pub fn as_json(action: &str) -> String {
    let has_text = ["type ", "done \"", "give_up \""].iter().any(|start| action.starts_with(start));
    let (words, text) = action.rsplit_once(" \"").filter(|_| has_text).unwrap_or((action, ""));
    json!({"action": words, "text": text.trim_end_matches('"')}).to_string()
}

/// Returns the offer that a reply picks, and its free text. A server need not have kept to the grammar or the schema.
pub fn pick<'o>(offers: &'o [Offer], reply: &str) -> Result<(&'o Offer, String)> {
    let object = reply
        .find('{')
        .and_then(|at| serde_json::Deserializer::from_str(&reply[at..]).into_iter::<Value>().next()?.ok());
    let object =
        object.filter(|it| it["action"].is_string() && !reply.trim_start().starts_with(char::is_lowercase));
    let (action, given) = object.as_ref().map_or((reply, ""), |it| {
        (it["action"].as_str().unwrap_or_default(), it["text"].as_str().unwrap_or_default())
    });
    let read = |line: &str, offer: &'o Offer| {
        let rest = line.strip_prefix(&offer.words)?.trim();
        let text = if rest.is_empty() {
            given.to_owned()
        } else {
            serde_json::from_str(rest).ok().filter(|_| offer.takes_text())?
        };
        let needs_text = matches!(offer.effect, Effect::Step(_, Some(_)));
        (!needs_text || !text.is_empty())
            .then(|| (offer, if offer.takes_text() { text } else { String::new() }))
    };
    let mut lines = action.lines().map(|it| it.trim().trim_matches('`'));
    lines.find_map(|line| offers.iter().find_map(|offer| read(line, offer))).ok_or_else(|| {
        Error::new(
            Code::ModelError,
            format!("{} is not an action that the screen permits", excerpt(action.trim())),
        )
        .hint("reply with one action, on a control of the screen")
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(foveal_test_support::seeded(256))]

        #[test]
        fn any_name_and_text_are_read_back_from_either_form(name in "\\PC{1,12}", text in "[\\PC\n]{1,12}") {
            let typing = Effect::Step(json!({"type": {}}), Some("text"));
            let offers = [Offer::plain("done", Effect::Done), Offer::plain(&format!("type {}", quoted(&name)), typing)];
            for reply in [offers[1].written_with(&text), json!({"action": offers[1].words, "text": text}).to_string()] {
                prop_assert_eq!(pick(&offers, &reply), Ok((&offers[1], text.clone())));
            }
        }
    }
}
