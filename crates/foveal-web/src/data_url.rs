//! Pictures in base64, as pages and clients send them.

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};

pub fn of_png(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png))
}

/// Returns the text after the comma, or `None` if this is not a data URL. The media type is ignored.
pub fn payload(text: &str) -> Option<&str> {
    let text = text.trim();
    let is_data = text.get(..5)?.eq_ignore_ascii_case("data:");
    is_data.then(|| text.split_once(',').map_or("", |it| it.1))
}

/// Decodes base64, even if it is wrapped, unpadded, percent-encoded or URL-safe.
pub fn decode(payload: &str) -> Option<Vec<u8>> {
    let normalized = || {
        let escapes = [("%2B", "+"), ("%2F", "/"), ("%3D", ""), ("%0A", ""), ("-", "+"), ("_", "/")];
        let mut text = escapes.iter().fold(payload.to_owned(), |text, (from, to)| text.replace(from, to));
        text.retain(|c| c != '=' && !c.is_ascii_whitespace());
        text
    };
    BASE64_STANDARD.decode(payload).or_else(|_| BASE64_STANDARD_NO_PAD.decode(normalized())).ok()
}
