//! Decodes the text files that users supply.

use std::io::Read;

use crate::error::{Code, Error, Result};

/// Reads UTF-8, or UTF-16 with a byte order mark, as PowerShell writes it. `name` is for error messages.
pub fn read_text(source: std::io::Result<impl Read>, name: &str, largest: usize) -> Result<String> {
    let mut bytes = Vec::new();
    source.and_then(|source| source.take(largest as u64 + 1).read_to_end(&mut bytes)).map_err(|error| {
        Error::io(format!("read {name}"), error).hint("give the path of a file that you may read")
    })?;
    if bytes.len() > largest {
        return Err(Error::new(Code::TooLarge, format!("{name} is over {} MB", largest >> 20))
            .hint("split it, or check that it is the right file"));
    }
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    match text.find(|c| c == '\0' || (is_damaged && c == char::REPLACEMENT_CHARACTER)) {
        Some(at) => {
            let line = text[..at].matches('\n').count() + 1;
            Err(Error::bad_input(
                format!("{name}: line {line} is neither UTF-8 nor UTF-16 with a byte order mark"),
                "save the file as UTF-8",
            ))
        }
        None => Ok(text.into_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<String> {
        read_text(Ok(bytes), "file", 100)
    }

    #[test]
    fn utf_8_and_marked_utf_16_give_the_same_text() {
        let (text, marked) = ("é\n🙂\u{fffd}", "\u{feff}é\n🙂\u{fffd}");
        let utf_16 = |order: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(order));
        for bytes in [text.into(), marked.into(), utf_16(u16::to_le_bytes), utf_16(u16::to_be_bytes)] {
            assert_eq!(read(&bytes).unwrap(), text);
        }
    }

    #[test]
    fn bytes_that_cannot_be_decoded_are_refused_with_their_line() {
        for bytes in [&b"a\ncaf\xE9"[..], b"\xFF\xFE\n\0\0\xD8", b"\n\0a\0"] {
            assert!(read(bytes).unwrap_err().message.starts_with("file: line 2 is neither"));
        }
    }
}
