//! Parses JSON from JavaScript, whose strings may hold half of a surrogate pair where Rust's may not.

use serde::de::DeserializeOwned;

pub fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_lone_surrogates(json)))
}

fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut out, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_whole) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (12, true),
            (Some(0xd800..=0xdfff), _) => (6, false),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, true),
        };
        out.push_str(if is_whole { &rest[..length] } else { "\u{fffd}" });
        rest = &rest[length..];
    }
    out + rest
}

#[cfg(test)]
mod tests {
    use foveal_test_support::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn any_javascript_string_is_read(units in prop::collection::vec(prop_oneof![0xd7f0..0xe010u16, Just(0x5c), any::<u16>()], 0..20)) {
            let escaped: String = units.iter().map(|unit| format!("\\u{unit:04x}")).collect();
            prop_assert_eq!(super::parse::<String>(&format!("\"{escaped}\"")).unwrap(), String::from_utf16_lossy(&units));
        }
    }

    #[test]
    fn only_a_lone_half_is_replaced() {
        let text: String = super::parse(r#""\ud83d\ude42 \ud83d \\ud83d \ude42\n""#).unwrap();
        assert_eq!(text, "🙂 \u{fffd} \\ud83d \u{fffd}\n");
    }
}
