//! Keeps the values of password fields out of replies, wherever a page has copied them to.

use serde_json::Value;
use url::form_urlencoded::byte_serialize;

use crate::reply::Reply;

const MASK: &str = "********";
/// A shorter one would be found in ordinary words. Its field is masked all the same.
pub const SHORTEST: usize = 4;
const MOST_KEPT: usize = 200;
/// Their values are foveal's own words, which must survive a password that happens to be one of them.
const OWN_KEYS: [&str; 13] = [
    "action",
    "r",
    "sr",
    "a",
    "code",
    "acted",
    "match",
    "overlay",
    "auto_scoped",
    "path",
    "baseline",
    "actual",
    "highlighted",
];

/// Each secret in the forms that it may take, the longest first.
#[derive(Debug, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        if secret.chars().count() < SHORTEST {
            return;
        }
        let in_a_form: String = byte_serialize(secret.as_bytes()).collect();
        let in_quotes = crate::text::quoted(secret);
        let in_html = secret.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let as_shown = crate::text::squeezed(secret);
        let forms = [
            secret,
            &as_shown,
            &in_a_form,
            &in_a_form.replace('+', "%20"),
            &in_quotes[1..in_quotes.len() - 1],
            &in_html,
        ];
        self.0.truncate(MOST_KEPT);
        self.0.extend(forms.into_iter().filter(|form| form.chars().count() >= SHORTEST).map(String::from));
        self.0.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        self.0.dedup();
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| text.contains(secret))
    }

    pub fn scrub_text(&self, text: &mut String) {
        for secret in &self.0 {
            if text.contains(secret) {
                *text = text.replace(secret, MASK);
            }
        }
    }

    pub fn scrub(&self, mut reply: Reply) -> Reply {
        if self.0.is_empty() {
            return reply;
        }
        // It was made without them, and must stay in foveal's own words.
        let retrace = reply.retrace.take();
        // A script's result has keys of its own choosing, so none of them is spared.
        let mut result = reply.result.take();
        let steps = reply.steps.take().map(|steps| steps.into_iter().map(|step| self.scrub(step)).collect());
        result.iter_mut().for_each(|result| self.scrub_value(result, &[]));
        let mut value = serde_json::to_value(&reply).unwrap_or_default();
        self.scrub_value(&mut value, &OWN_KEYS);
        Reply { result, steps, retrace, ..serde_json::from_value(value).unwrap_or_default() }
    }

    fn scrub_value(&self, value: &mut Value, spared: &[&str]) {
        match value {
            Value::String(text) => self.scrub_text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_value(item, spared)),
            Value::Object(map) => {
                let open = map.iter_mut().filter(|(key, _)| !spared.contains(&key.as_str()));
                open.for_each(|(_, item)| self.scrub_value(item, spared));
            }
            _ => {}
        }
    }
}
