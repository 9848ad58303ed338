//! Keeps secrets out of records, by writing `${NAME}` for each.

use foveal_core::secrets::SHORTEST;
use foveal_core::steps::Variables;
use foveal_core::text::quoted;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

const PASSWORD: &str = "PASSWORD";
/// Local servers take any word for a key, and such a word is no secret.
pub const SHORTEST_KEY: usize = 8;
/// Their values are foveal's own words, which must survive a password that happens to be one of them.
const OWN_KEYS: [&str; 13] = [
    "action", "r", "sr", "roles", "scope", "space", "code", "acted", "file", "mode", "status", "started",
    "secrets",
];

#[derive(Debug, Default)]
pub struct Placeholders {
    /// Each form of a secret and what stands for it, the longest first.
    forms: Vec<(String, String)>,
    /// By name.
    secrets: Vec<(String, String)>,
    variables: Variables,
}

impl Placeholders {
    pub fn new(variables: &Variables, key: Option<&str>) -> Self {
        let mut placeholders = Self { variables: variables.clone(), ..Self::default() };
        for (name, _) in variables.names().filter(|(_, is_secret)| *is_secret) {
            placeholders.add(name, variables.get(name).map_or("", String::as_str));
        }
        placeholders.masking(key)
    }

    pub fn masking(mut self, key: Option<&str>) -> Self {
        if let Some(key) = key.filter(|key| key.len() >= SHORTEST_KEY) {
            let at = self.forms.partition_point(|(form, _)| form.len() > key.len());
            self.forms.insert(at, (key.into(), "********".into()));
        }
        self
    }

    /// For text that comes in pieces: takes the start of `held` and scrubs it, and leaves what may be half a secret.
    pub fn release(&self, held: &mut String) -> String {
        let mut at = 0;
        while let Some(next) = held[at..].chars().next() {
            let rest = &held[at..];
            if self.forms.iter().any(|(form, _)| form.len() > rest.len() && form.starts_with(rest)) {
                break;
            }
            let whole = self.forms.iter().find(|(form, _)| rest.starts_with(form.as_str()));
            at += whole.map_or(next.len_utf8(), |(form, _)| form.len());
        }
        self.text(held.drain(..at).as_str())
    }

    fn add(&mut self, name: &str, secret: &str) {
        let placeholder = format!("${{{name}}}");
        let in_quotes = quoted(secret);
        if secret.chars().count() >= SHORTEST {
            let in_a_url: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            let forms =
                [secret, &in_quotes[1..in_quotes.len() - 1], &in_a_url, &in_a_url.replace('+', "%20")];
            let forms = forms
                .map(String::from)
                .into_iter()
                .chain([false, true].map(|upper| in_ascii(forms[1], upper)));
            self.forms.extend(forms.map(|form| (form, placeholder.clone())));
        } else {
            // A PIN of three digits would be found in coordinates and ordinary words.
            self.forms.push((in_quotes, quoted(&placeholder)));
            self.forms.push((format!("'{secret}'"), format!("'{placeholder}'")));
        }
        self.forms.sort_by_key(|(form, _)| std::cmp::Reverse(form.len()));
        self.forms.dedup();
        self.secrets.push((name.into(), secret.into()));
    }

    /// Takes note of what went into a password field, and gives its placeholder.
    pub fn learn(&mut self, password: &str) -> String {
        let known = self.secrets.iter().find(|(_, it)| it == password).map(|(name, _)| name.clone());
        let name = known.unwrap_or_else(|| {
            let name = self.name_for(password);
            self.add(&name, password);
            name
        });
        format!("${{{name}}}")
    }

    #[must_use]
    pub fn knowing(mut self, passwords: &[String]) -> Self {
        passwords.iter().for_each(|password| drop(self.learn(password)));
        self
    }

    /// That of the `--var` that holds it, or else a free one.
    fn name_for(&self, password: &str) -> String {
        let holds_it = |name: &&str| self.variables.get(name).is_some_and(|it| it == password);
        let given = self.variables.names().map(|(name, _)| name).find(holds_it);
        let is_free = |name: &String| {
            self.variables.get(name).is_none() && self.secrets.iter().all(|(taken, _)| taken != name)
        };
        let numbered = (2..).map(|number| format!("{PASSWORD}_{number}"));
        let fresh = || std::iter::once(PASSWORD.to_owned()).chain(numbered).find(is_free);
        given.map(String::from).or_else(fresh).unwrap_or_default()
    }

    /// Keeps these names for secrets whose values are not at hand.
    pub fn reserve(&mut self, names: &[String]) {
        self.secrets.extend(names.iter().map(|name| (name.clone(), String::new())));
    }

    pub fn values(&self) -> Vec<String> {
        self.secrets.iter().map(|(_, value)| value.clone()).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.secrets.iter().map(|(name, _)| name.clone()).collect()
    }

    /// In one pass, since a placeholder may itself hold a secret: `PASSWORD` is a common one.
    pub fn text(&self, text: &str) -> String {
        if !self.forms.iter().any(|(form, _)| text.contains(form)) {
            return text.to_owned();
        }
        let (mut rest, mut out) = (text, String::with_capacity(text.len()));
        while let Some(next) = rest.chars().next() {
            let kept = self.forms.iter().map(|(_, it)| (it, it));
            let mut forms = kept.chain(self.forms.iter().map(|(form, it)| (form, it)));
            let (taken, written) = forms
                .find(|(form, _)| rest.starts_with(form.as_str()))
                .map_or((next.len_utf8(), &rest[..next.len_utf8()]), |(form, it)| (form.len(), it));
            out.push_str(written);
            rest = &rest[taken..];
        }
        out
    }

    pub fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(map) => {
                // A step named `action` is a map, and holds the model's words.
                let open =
                    map.iter_mut().filter(|(key, it)| it.is_object() || !OWN_KEYS.contains(&key.as_str()));
                open.for_each(|(_, item)| self.value(item));
            }
            _ => {}
        }
    }

    pub fn scrubbed<T: Serialize + DeserializeOwned + Clone + Default>(&self, record: &T) -> T {
        if self.forms.is_empty() {
            return record.clone();
        }
        let mut value = serde_json::to_value(record).unwrap_or_default();
        self.value(&mut value);
        serde_json::from_value(value).unwrap_or_default()
    }
}

/// As JSON writers spell it that keep to ASCII.
fn in_ascii(text: &str, is_upper_case: bool) -> String {
    let spelt = |unit: u16| match char::from_u32(unit.into()).filter(char::is_ascii) {
        Some(c) => c.into(),
        None if is_upper_case => format!("\\u{unit:04X}"),
        None => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(spelt).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_that_comes_in_pieces_is_never_let_out() {
        let (mut placeholders, mut held) = (Placeholders::default(), String::new());
        placeholders.learn("hunter22");
        let told = ["a hunt", "er22 and a hu", "t."].map(|piece| {
            held += piece;
            placeholders.release(&mut held)
        });
        assert_eq!(told, ["a ", "${PASSWORD} and a ", "hut."]);
    }

    #[test]
    fn scrubbing_twice_changes_nothing_more() {
        let mut placeholders = Placeholders::default();
        assert_eq!(placeholders.learn("PASS"), "${PASSWORD}");
        let once = placeholders.text("type PASS here");
        assert_eq!(once, "type ${PASSWORD} here");
        assert_eq!(placeholders.text(&once), once);
    }

    #[test]
    fn a_short_password_is_replaced_only_in_quotes() {
        let mut placeholders = Placeholders::default();
        placeholders.learn("500");
        assert_eq!(
            placeholders.text(r#"click(500, 3) write("500")"#),
            r#"click(500, 3) write("${PASSWORD}")"#
        );
    }

    #[test]
    fn a_password_is_found_as_json_and_urls_write_it() {
        let mut placeholders = Placeholders::default();
        placeholders.learn("pässword");
        assert_eq!(placeholders.text(r"p\u00e4ssword"), "${PASSWORD}");
        assert_eq!(placeholders.learn("a\"b c"), "${PASSWORD_2}");
        assert_eq!(placeholders.text(r#""a\"b c" ?p=a%22b+c"#), r#""${PASSWORD_2}" ?p=${PASSWORD_2}"#);
    }
}
