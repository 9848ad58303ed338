//! Finds the credentials in requests and responses: cookies, authorization, and fields that are named as secret.

use std::ops::Range;

use super::{Keys, MASK, replace};

/// A shorter value, such as a cookie's "en" or "dark", would be found in ordinary text.
const SHORTEST_ECHO: usize = 8;
const LONGEST_NAME: usize = 60;
const MOST_ECHOES: usize = 64;

/// Whether a header, a parameter or a key with this name holds a credential.
pub fn names_a_credential(name: &str) -> bool {
    const PARTS: [&str; 9] = [
        "password",
        "passwd",
        "passphrase",
        "secret",
        "apikey",
        "authorization",
        "credential",
        "csrf",
        "xsrf",
    ];
    const ENDINGS: [&str; 9] =
        ["token", "cookie", "pwd", "jwt", "otp", "sessionid", "accesskey", "privatekey", "passcode"];
    let plain = name.replace(['-', '_', '[', ']'], "").to_lowercase();
    !plain.starts_with("accesscontrol")
        && (PARTS.iter().any(|it| plain.contains(it))
            || ENDINGS.iter().any(|it| plain.ends_with(it))
            || matches!(plain.as_str(), "pass" | "pw" | "pin" | "sid" | "auth" | "xauth"))
}

/// Masks credentials, and their values wherever a server repeats them.
#[derive(Debug, Default)]
pub struct Credentials {
    values: Vec<String>,
    keys: Keys,
}

impl Credentials {
    /// Takes note of a header that holds a credential.
    pub fn note_header(&mut self, name: &str, value: &str) {
        let pairs = value
            .lines()
            .flat_map(|line| line.split(';').take(if name == "set-cookie" { 1 } else { usize::MAX }));
        match name {
            "cookie" | "set-cookie" => {
                pairs.filter_map(|it| it.split_once('=')).for_each(|it| self.note(it.1))
            }
            _ => self.note(value.rsplit(' ').next().unwrap_or_default()),
        }
    }

    fn note(&mut self, value: &str) {
        if value.len() >= SHORTEST_ECHO
            && self.values.len() < MOST_ECHOES
            && !self.values.iter().any(|it| it == value)
        {
            self.values.push(value.into());
            self.keys.add(value);
        }
    }

    /// Masks a URL, a body or the value of a header that is no credential itself.
    pub fn mask(&self, text: &mut String) {
        self.keys.mask(text);
        let ranges =
            text.match_indices(['=', ':']).filter_map(|(at, _)| named_value(text, at)).map(|it| (it, MASK));
        let ranges = Vec::from_iter(ranges);
        replace(text, ranges);
    }
}

/// Returns a credential's header with only its cookies' names and attributes, or its scheme, left.
pub fn masked_header(name: &str, value: &str) -> String {
    let masked_pair = |pair: &str| format!("{}={MASK}", pair.split_once('=').map_or("", |it| it.0));
    let masked_line = |line: &str| match (name, line.split_once(';'), line.split_once(' ')) {
        ("cookie", ..) => Vec::from_iter(line.split(';').map(masked_pair)).join(";"),
        ("set-cookie", Some((pair, attributes)), _) => format!("{};{attributes}", masked_pair(pair)),
        ("set-cookie", ..) => masked_pair(line),
        (_, _, Some((scheme @ ("Basic" | "Bearer" | "Digest"), _))) => format!("{scheme} {MASK}"),
        _ => MASK.into(),
    };
    Vec::from_iter(value.lines().map(masked_line)).join("\n")
}

/// Returns the place of a credential's value, if the `=` or `:` at this offset follows its name. That may be in a
/// query or a form, in JSON, or in a part of a multipart form.
fn named_value(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, after) = (&text[..at], &text[at + 1..]);
    let is_in_a_name = |c: char| c.is_ascii_alphanumeric() || "-_[]%".contains(c);
    let name_ending = |text: &'_ str| {
        let length = text.bytes().rev().take(LONGEST_NAME).take_while(|&it| is_in_a_name(it.into())).count();
        names_a_credential(&text[text.len() - length..].replace("%5D", ""))
    };
    let until = |start: usize, ends: &dyn Fn(char) -> bool| {
        let length = text[start..].find(ends).unwrap_or(text.len() - start);
        (length > 0).then_some(start..start + length)
    };
    if let Some(quoted) = after.strip_prefix('"').filter(|_| before.ends_with("form-data; name")) {
        let (name, rest) = quoted.split_once('"')?;
        let value = rest.strip_prefix("\r\n\r\n").filter(|_| names_a_credential(name))?;
        return until(text.len() - value.len(), &|c| c == '\r');
    }
    if text[at..].starts_with('=') {
        return name_ending(before).then(|| until(at + 1, &|c| c.is_whitespace() || "&#\"';".contains(c)))?;
    }
    name_ending(before.trim_end().strip_suffix('"')?).then_some(())?;
    let value = after.trim_start();
    let start = text.len() - value.len();
    let Some(string) = value.strip_prefix('"') else { return until(start, &|c| !c.is_ascii_digit()) };
    let mut is_escaped = false;
    let length = string.find(|c| {
        let ends = c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        ends
    });
    Some(start + 1..start + 1 + length.unwrap_or(string.len())).filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn masked(text: &str) -> String {
        let (mut credentials, mut text) = (Credentials::default(), text.to_owned());
        credentials.note_header("cookie", "lang=en; sid=0123456789");
        credentials.mask(&mut text);
        text.replace(MASK, "*")
    }

    #[test]
    fn a_value_is_masked_by_its_name_or_as_an_echo() {
        assert_eq!(
            masked("/a?user=en&user%5Bpassword%5D=x1&max_tokens=5"),
            "/a?user=en&user%5Bpassword%5D=*&max_tokens=5"
        );
        assert_eq!(
            masked(r#"{"accessToken": "a\"b", "pin":1234, "seen":"0123456789"}"#),
            r#"{"accessToken": "*", "pin":*, "seen":"*"}"#
        );
        assert_eq!(
            masked("form-data; name=\"passwd\"\r\n\r\nx y\r\n--"),
            "form-data; name=\"passwd\"\r\n\r\n*\r\n--"
        );
        assert_eq!(masked_header("set-cookie", "a=1; Path=/\nb=2").replace(MASK, "*"), "a=*; Path=/\nb=*");
    }

    proptest! {
        #![proptest_config(foveal_test_support::seeded(500))]

        #[test]
        fn a_password_is_masked_whatever_is_around_it(before in "[a=:\"\\\\é &]{0,12}", after in "[a=:\"\\\\é &]{0,12}") {
            for field in ["&password=hunter2&", r#","password":"hunter2","#] {
                let text = [&before, field, &after].concat();
                prop_assert!(!masked(&text).contains("hunter2"));
            }
        }
    }
}
