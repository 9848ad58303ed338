//! A tool's arguments, under the several names that models give them.

use foveal_core::error::{Error, Result};
use foveal_core::text::excerpt;
use serde_json::{Map, Value};

use crate::parts::Applet;
use crate::{Baseline, TestOptions, testing};

/// Each key with its aliases, which are in lower case and have no punctuation.
const KEYS: [(&str, &[&str]); 15] = [
    ("slug", &["id", "applet", "appletslug", "appletid"]),
    ("name", &["title", "appletname"]),
    ("description", &[]),
    ("html", &["content", "contenthtml", "body", "markup"]),
    ("js", &["script", "scriptjs", "javascript"]),
    ("css", &["style", "stylecss", "styles"]),
    ("test", &["tests", "testyaml"]),
    ("theme", &[]),
    ("restore", &[]),
    ("steps", &[]),
    ("baseline", &[]),
    ("update_baseline", &["updatebaseline", "savebaseline", "update"]),
    ("state", &[]),
    ("reply", &[]),
    ("dark", &[]),
];
pub const PARTS: [&str; 7] = ["name", "description", "html", "js", "css", "test", "theme"];

pub struct Arguments(Map<String, Value>);

impl Arguments {
    /// `known` are the tool's keys, beside `slug` and `name`. A null is a key left out.
    pub fn read(tool: &str, given: &Value, known: &[&str]) -> Result<Self> {
        let keys = || Vec::from_iter(["slug"].into_iter().chain(known.iter().copied())).join(", ");
        let refuse = |message: String| Error::bad_input(message, format!("its keys are: {}", keys()));
        if !given.is_object() && !given.is_null() {
            return Err(refuse(format!("the arguments of {tool} are not an object")));
        }
        let mut read = Map::new();
        for (name, value) in given.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            let plain = name.replace(['_', '-', '.'], "").to_ascii_lowercase();
            let key = KEYS.iter().find(|(key, others)| *key == plain || others.contains(&plain.as_str()));
            let key = match key.map(|it| it.0) {
                Some("steps") if known.contains(&"test") => "test",
                Some("test") if known.contains(&"steps") => "steps",
                Some(key) if known.contains(&key) || ["slug", "name"].contains(&key) => key,
                _ => return Err(refuse(format!("{tool} has no key {}", excerpt(name)))),
            };
            if read.insert(key.into(), value.clone()).is_some_and(|other| other != *value) {
                return Err(refuse(format!("`{key}` is given twice, under two names")));
            }
        }
        Ok(Self(read))
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn text(&self, key: &str) -> Result<Option<&str>> {
        let wrong =
            || Error::bad_input(format!("`{key}` must be a string"), "give it as one, or leave it out");
        self.0.get(key).map(|value| value.as_str().ok_or_else(wrong)).transpose()
    }

    pub fn switch(&self, key: &str) -> Result<bool> {
        let Some(value) = self.0.get(key) else { return Ok(false) };
        let read = value.as_bool().or_else(|| value.as_str()?.parse().ok());
        read.ok_or_else(|| {
            Error::bad_input(format!("`{key}` must be true or false"), "give one, or leave it out")
        })
    }

    /// Returns the applet with the given parts replaced. An empty string removes an optional part.
    pub fn applied_to(&self, mut applet: Applet) -> Result<Applet> {
        for key in ["name", "description"] {
            applet.meta.extend(self.text(key)?.map(|text| (key.into(), text.into())));
        }
        if self.has("theme") {
            applet.meta.insert("theme".into(), self.switch("theme")?.into());
        }
        for (key, part) in [("html", &mut applet.html), ("js", &mut applet.js), ("css", &mut applet.css)] {
            self.text(key)?.into_iter().for_each(|text| *part = text.into());
        }
        if let Some(test) = self.0.get("test") {
            applet.test = match test {
                Value::String(text) => text.clone(),
                // In a file `${` starts a variable, and here there are none.
                Value::Array(steps) => {
                    steps.iter().map(|it| format!("- {it}\n").replace("${", "$${")).collect()
                }
                other => format!("{other:#}\n"),
            };
            testing::read_saved(&applet.test)?;
        }
        Ok(applet)
    }

    pub fn test_options(&self) -> Result<TestOptions> {
        let word = self.0.get("baseline").map(|it| it.as_str().map_or_else(|| it.to_string(), String::from));
        let baseline = match word.as_deref() {
            _ if self.switch("update_baseline")? => Baseline::Update,
            None | Some("compare" | "true" | "") => Baseline::Compare,
            Some("update" | "save") => Baseline::Update,
            Some("skip" | "none" | "false") => Baseline::Skip,
            Some(other) => {
                let message = format!("`baseline` cannot be {}", excerpt(other));
                return Err(Error::bad_input(message, "give compare, update or skip"));
            }
        };
        Ok(TestOptions {
            steps: self.0.get("steps").cloned(),
            baseline,
            state: self.0.get("state").cloned().unwrap_or_default(),
            reply: self.text("reply")?.map(String::from),
            is_dark: self.switch("dark")?,
        })
    }
}
