//! What OCR is forgiven: letters that look alike in most fonts, and small marks between letters. A digit never is.

/// Each pair is what was read, and what may have been drawn.
const LOOKALIKES: [(&str, &str); 6] =
    [("I", "l"), ("|", "l"), ("rn", "m"), ("m", "rn"), ("vv", "w"), ("w", "vv")];

/// Returns how many bytes at the start of `read` may stand for all of `wanted`, which is in lower case.
fn length_as(read: &str, wanted: &str, may_be_a_capital: bool) -> Option<usize> {
    let Some(next) = wanted.chars().next() else { return Some(0) };
    let first = read.chars().next()?;
    // A small "i" has a dot, so only a capital one looks like "l".
    let is_same =
        first.to_lowercase().eq([next]) || (next == 'i' && may_be_a_capital && matches!(first, 'l' | '|'));
    let by_lookalike = || {
        let (shown, drawn) =
            LOOKALIKES.iter().find(|it| read.starts_with(it.0) && wanted.starts_with(it.1))?;
        Some((shown.len(), drawn.len()))
    };
    let (used, matched) = is_same.then(|| (first.len_utf8(), next.len_utf8())).or_else(by_lookalike)?;
    Some(
        used + length_as(
            &read[used..],
            &wanted[matched..],
            !first.is_lowercase() && is_shouted(first, &read[used..]),
        )?,
    )
}

/// Whether a capital may follow: at the start of a word, or in one whose other letters are capitals.
fn is_shouted(last: char, rest: &str) -> bool {
    let mut word = rest.chars().take_while(|it| it.is_alphabetic());
    !last.is_alphabetic() || word.all(|it| it.is_uppercase() || it == 'l')
}

/// Returns the text with `wanted` in place of the first words that may be a misreading of it.
pub fn corrected(read: &str, wanted: &str) -> Option<String> {
    const LONGEST: usize = 200;
    let starts_a_word = |&at: &usize| wanted.len() <= LONGEST && !read[..at].ends_with(char::is_alphanumeric);
    read.char_indices().map(|it| it.0).filter(starts_a_word).find_map(|at| {
        let end = at + length_as(&read[at..], wanted, true)?;
        Some(format!("{}{wanted}{}", &read[..at], &read[end..]))
    })
}

/// Whether two normalized texts differ only in marks of a few pixels. One beside a digit counts, and so does a leading one.
pub fn differ_in_small_marks(read: &str, wanted: &str) -> bool {
    fn without_them(text: &str) -> String {
        let is_small = |it: char| " .,_-'`:;".contains(it);
        let counts = |&(at, it): &(usize, char)| {
            let (before, after) =
                (text[..at].trim_end_matches(is_small), text[at..].trim_start_matches(is_small));
            !is_small(it) || !before.ends_with(char::is_alphabetic) || after.starts_with(char::is_numeric)
        };
        text.char_indices().filter(counts).map(|it| it.1).collect()
    }
    without_them(read) == without_them(wanted)
}

#[cfg(test)]
mod tests {
    use super::{corrected, differ_in_small_marks};

    #[test]
    fn a_small_mark_is_forgiven_only_after_a_letter_and_before_no_digit() {
        for (read, wanted, is_forgiven) in [
            ("insert cells.", "insert cells...", true),
            ("singlewindow mode", "single-window mode", true),
            ("hello.world!", "hello, world!", true),
            ("1.5 kg", "15 kg", false),
            ("add 5", "add -5", false),
            ("x", "-x", false),
            ("c", "c++", false),
        ] {
            assert_eq!(differ_in_small_marks(read, wanted), is_forgiven, "{read} for {wanted}");
        }
    }

    #[test]
    fn only_letters_that_look_alike_are_forgiven() {
        for (read, wanted, is_forgiven) in [
            ("lmport", "import", true),
            ("FiIe", "file", true),
            ("EDlT", "edit", true),
            ("Sign ln", "sign in", true),
            ("Narne", "name", true),
            ("Mall", "mail", false),
            ("Fail", "fall", false),
            ("Room 1", "room l", false),
            ("Room l", "room 1", false),
            ("1O", "10", false),
            ("Item 13", "item 18", false),
        ] {
            assert_eq!(corrected(read, wanted).is_some(), is_forgiven, "{read} for {wanted}");
        }
    }
}
