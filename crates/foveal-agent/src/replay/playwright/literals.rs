//! Writes recorded text as JavaScript literals, so that no text of a page can become code.

use std::collections::BTreeMap;

use serde_json::Value;

pub fn quoted(text: &str) -> String {
    Value::from(text).to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

/// A recorded text's part.
enum Piece {
    Text(String),
    Secret(String),
}

/// Fills in a run's variables, and takes its secrets from the environment.
pub struct Literals<'a> {
    pub variables: &'a BTreeMap<String, String>,
    pub secrets: &'a [String],
}

impl Literals<'_> {
    fn pieces(&self, text: &str) -> Vec<Piece> {
        let (mut pieces, mut plain, mut rest) = (Vec::new(), String::new(), text);
        while let Some((before, after)) = rest.split_once("${") {
            let named = after.split_once('}').filter(|_| !before.ends_with('$'));
            plain += before.strip_suffix('$').unwrap_or(before);
            rest = match named {
                Some((name, after)) if self.variables.contains_key(name) => {
                    plain += &self.variables[name];
                    after
                }
                Some((name, after)) if self.secrets.iter().any(|it| it == name) => {
                    pieces.extend([Piece::Text(std::mem::take(&mut plain)), Piece::Secret(name.into())]);
                    after
                }
                _ => {
                    plain += "${";
                    after
                }
            };
        }
        pieces.push(Piece::Text(plain + rest));
        pieces
    }

    pub fn string(&self, text: &str) -> String {
        let code = |piece: &Piece| match piece {
            Piece::Text(text) => (!text.is_empty()).then(|| quoted(text)),
            Piece::Secret(name) => Some(format!("secret({})", quoted(name))),
        };
        Some(Vec::from_iter(self.pieces(text).iter().filter_map(code)).join(" + "))
            .filter(|it| !it.is_empty())
            .unwrap_or(quoted(""))
    }

    pub fn of(&self, value: &Value) -> String {
        match value {
            Value::String(text) => self.string(text),
            Value::Array(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|it| self.of(it))).join(", "))
            }
            Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
            other => other.as_bool().map_or("undefined".into(), |it| it.to_string()),
        }
    }

    /// Returns the body of a regular expression. `special` translates the characters that stand for others.
    fn expression(&self, text: &str, special: impl Fn(char) -> Option<&'static str>) -> String {
        let escaped = |c: char| match special(c) {
            Some(meaning) => meaning.into(),
            None if c.is_alphanumeric() || " -_:,=&%#!'\"@<>;~".contains(c) => c.to_string(),
            None if c.is_ascii_punctuation() && c != '`' => format!("\\{c}"),
            None => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        };
        let code = |piece: &Piece| {
            if let Piece::Text(text) = piece { text.chars().map(escaped).collect() } else { ".*".to_owned() }
        };
        self.pieces(text).iter().map(code).collect()
    }

    /// For a whole text, in which `*` is anything and `?` any character.
    pub fn glob(&self, glob: &str) -> String {
        let body =
            self.expression(glob, |c| [('*', ".*"), ('?', ".")].iter().find(|it| it.0 == c).map(|it| it.1));
        let body = body.strip_prefix(".*").map_or(format!("^{body}"), String::from);
        format!(
            "/{}/",
            body.strip_suffix(".*")
                .filter(|it| !it.is_empty() && !it.ends_with('\\'))
                .map_or(format!("{body}$"), String::from)
        )
    }

    /// For the URLs that a pattern of `route` fits.
    pub fn url_pattern(&self, pattern: &str) -> String {
        let has_choices = pattern.contains('{');
        let meanings =
            [('*', ".*"), ('?', "."), ('{', "("), ('}', ")"), (',', if has_choices { "|" } else { "," })];
        let body = self
            .expression(&pattern.replace("**", "*"), |c| meanings.iter().find(|it| it.0 == c).map(|it| it.1));
        let start = if pattern.starts_with('/') { "^\\w+:\\/\\/[^\\/]+" } else { "" };
        let is_a_word = !pattern.contains('*') && !pattern.starts_with('/') && !pattern.contains("://");
        format!(
            "/{start}{}{}/",
            body.strip_prefix(".*").unwrap_or(&body),
            if is_a_word { "" } else { "(\\?|$)" }
        )
    }

    /// For a name, in which `*` is a word and `#` a word with a digit.
    pub fn like(&self, pattern: &str) -> String {
        let word = |word: &str| match word {
            "*" => "\\S+".into(),
            "#" => "\\S*[\\d#]\\S*".into(),
            word => self.fragment(word),
        };
        format!(
            "/{}/i",
            Some(Vec::from_iter(pattern.split(' ').map(word)).join("\\s*"))
                .filter(|it| !it.is_empty())
                .unwrap_or(".".into())
        )
    }

    /// Returns a part of a regular expression, for this very text.
    pub fn fragment(&self, text: &str) -> String {
        self.expression(text, |_| None)
    }

    /// For exactly this text, with any spacing around it.
    pub fn whole(&self, text: &str) -> String {
        format!("/^\\s*{}\\s*$/i", self.fragment(text))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(foveal_test_support::seeded(500))]

        #[test]
        fn any_text_stays_one_literal(text in "[a\"'`/*\\\\$\n\u{2028}{}\\[é]{0,20}") {
            let literals = Literals { variables: &BTreeMap::new(), secrets: &[] };
            let code = literals.string(&text.replace("${", "$${"));
            prop_assert_eq!(serde_json::from_str::<String>(&code).unwrap(), text.as_str());
            for code in [literals.glob(&text), literals.like(&text), literals.whole(&text)] {
                let bare = code.replace("\\\\", "").replace("\\/", "");
                prop_assert!(bare.matches('/').count() == 2 && !code.contains(['\n', '\u{2028}']) && !code.starts_with("/*"), "{}", code);
            }
        }
    }
}
