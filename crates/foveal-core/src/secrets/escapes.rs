//! Reads one character as a URL, JSON or HTML may have escaped it.

const ENTITIES: [(&str, char); 7] = [
    ("&amp;", '&'),
    ("&lt;", '<'),
    ("&gt;", '>'),
    ("&quot;", '"'),
    ("&#39;", '\''),
    ("&#x27;", '\''),
    ("&nbsp;", ' '),
];

/// Each character that the start of `text` may stand for, with how many bytes it takes.
pub fn readings(text: &str) -> impl Iterator<Item = (char, usize)> {
    let first = text.chars().next();
    let escaped = match first {
        // A URL inside another URL is encoded twice.
        Some('%') => [percent_encoded(text, "%"), percent_encoded(text, "%25")],
        Some('+') => [Some((' ', 1)), None],
        Some('\\') => [unicode_escape(text), backslash_escape(text)],
        Some('&') => {
            [ENTITIES.iter().find(|(name, _)| text.starts_with(name)).map(|(name, c)| (*c, name.len())), None]
        }
        _ => [None, None],
    };
    first.map(|c| (c, c.len_utf8())).into_iter().chain(escaped.into_iter().flatten())
}

/// Whether the letter or digit that ends `text` is part of an escape, as in `%22` or `\n`.
pub fn ends_with_an_escape(text: &str) -> bool {
    [2, 3, 5, 6].into_iter().any(|length| {
        let tail = text.len().checked_sub(length).and_then(|start| text.get(start..)).unwrap_or_default();
        readings(tail).skip(1).any(|(c, taken)| taken == length && !c.is_alphanumeric())
    })
}

/// The numbers that `text` begins with, each as `prefix` and so many hexadecimal digits.
fn numbers<'a>(text: &'a str, prefix: &'a str, digits: usize) -> impl Iterator<Item = u16> + 'a {
    let width = prefix.len() + digits;
    (0..4).map_while(move |at| {
        let number = text.get(at * width..(at + 1) * width)?.strip_prefix(prefix)?;
        u16::from_str_radix(number, 16).ok()
    })
}

fn percent_encoded(text: &str, prefix: &str) -> Option<(char, usize)> {
    let bytes: Vec<u8> = numbers(text, prefix, 2).map(|byte| byte as u8).collect();
    let width = prefix.len() + 2;
    match bytes.utf8_chunks().next()?.valid().chars().next() {
        Some(c) => Some((c, c.len_utf8() * width)),
        // A form in a page with no declared encoding sends Latin-1.
        None => Some((bytes[0].into(), width)),
    }
}

fn unicode_escape(text: &str) -> Option<(char, usize)> {
    let c = char::decode_utf16(numbers(text, "\\u", 4)).next()?.ok()?;
    Some((c, c.len_utf16() * 6))
}

fn backslash_escape(text: &str) -> Option<(char, usize)> {
    match text[1..].chars().next()? {
        'n' | 'r' | 't' => Some((' ', 2)),
        c => c.is_ascii_punctuation().then_some((c, 2)),
    }
}
