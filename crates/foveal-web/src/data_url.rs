//! Pictures in base64, as pages and clients send them.

use std::borrow::Cow;
use std::sync::LazyLock;

use data_encoding::{BASE64, BASE64_NOPAD, Encoding};
use percent_encoding::percent_decode_str;

/// Base64 that may be wrapped, unpadded or URL-safe.
static LENIENT_BASE64: LazyLock<Encoding> = LazyLock::new(|| {
    let mut rules = BASE64_NOPAD.specification();
    rules.ignore = "= \t\r\n\x0C".into();
    (rules.translate.from, rules.translate.to) = ("-_".into(), "+/".into());
    rules.encoding().expect("the rules name each character once")
});

pub fn of_png(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", BASE64.encode(png))
}

/// Returns the text after the comma, or `None` if this is not a data URL. The media type is ignored.
pub fn payload(text: &str) -> Option<&str> {
    let text = text.trim();
    let is_data = text.get(..5)?.eq_ignore_ascii_case("data:");
    is_data.then(|| text.split_once(',').map_or("", |it| it.1))
}

pub fn decode(payload: &str) -> Option<Vec<u8>> {
    LENIENT_BASE64.decode(&Cow::from(percent_decode_str(payload))).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn base64_may_be_wrapped_unpadded_percent_encoded_or_url_safe() {
        for text in ["+/+/YQ==", "+/+/\r\nYQ", "%2B%2F%2b/%0AYQ%3D%3D", "-_-_YQ"] {
            assert_eq!(decode(text).unwrap(), b"\xFB\xFF\xBFa", "{text}");
        }
        assert_eq!(decode("%%%"), None);
    }
}
