//! Decodes the text files that users supply.

use std::io::Read;

use crate::error::{Code, Error, Result};

/// Reads UTF-8, or UTF-16 with a byte order mark, as PowerShell writes it. `name` is for error messages.
pub fn read_text(source: std::io::Result<impl Read>, name: &str, largest: usize) -> Result<String> {
    let mut bytes = Vec::new();
    let read = source.and_then(|source| source.take(largest as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| {
        Error::io(format!("read {name}"), error).hint("give the path of a file that you may read")
    })? > largest
    {
        return Err(Error::new(Code::TooLarge, format!("{name} is over {} MB", largest >> 20))
            .hint("split it, or check that it is the right file"));
    }
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    let (encoding, mark) = encoding_rs::Encoding::for_bom(&bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let is_damaged = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]).is_none();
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
