//! Removes the characters that are drawn as nothing, in which a page can spell out a message that no person sees.
//!
//! Some of them also shape the text around them: they join emoji, choose a glyph, or keep Persian letters apart.
//! Those are kept where they can have that effect, which is never in a long run or between ASCII letters.

use std::borrow::Cow;

const BLACK_FLAG: char = '\u{1f3f4}';
const CANCEL_TAG: char = '\u{e007f}';
const KEYCAP: char = '\u{20e3}';
/// The only tag sequences that fonts draw: the flags of England, Scotland and Wales.
const FLAG_REGIONS: [&str; 3] = ["gbeng", "gbsct", "gbwls"];

/// Returns the text without its invisible characters.
pub fn without_invisible(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains(is_invisible) {
        return Cow::Borrowed(text);
    }
    let (mut out, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(is_invisible) {
        let (visible, from_run) = rest.split_at(start);
        let (run, after) = from_run.split_at(from_run.find(|c| !is_invisible(c)).unwrap_or(from_run.len()));
        out.push_str(visible);
        out.push_str(shaping_part(visible.chars().next_back(), run, after.chars().next()));
        rest = after;
    }
    Cow::Owned(out + rest)
}

/// Does the same in place.
pub fn remove_invisible(text: &mut String) {
    if let Cow::Owned(visible) = without_invisible(text) {
        *text = visible;
    }
}

/// Whether a terminal or a line-based reader would treat it as more than a character.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Unicode's default ignorable code points, apart from the direction overrides, which replies show as escapes.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
        | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2065}' | '\u{206a}'..='\u{206f}'
        | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}'
        | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// Returns the start of a run of invisible characters that can shape its neighbours.
fn shaping_part(before: Option<char>, run: &str, after: Option<char>) -> &str {
    let Some(before) = before else { return "" };
    if before == BLACK_FLAG
        && let Some(length) = flag_length(run)
    {
        return &run[..length];
    }
    let selector = run.chars().next().filter(|&c| selects_variant(before, c, after));
    let rest = &run[selector.map_or(0, char::len_utf8)..];
    let mut others = rest.chars();
    match (others.next(), others.next()) {
        (None, _) => run,
        (Some(c), None)
            if joins_or_parts(c) && (can_be_shaped(before) || after.is_some_and(can_be_shaped)) =>
        {
            run
        }
        // An emoji keeps its own look, whatever follows it.
        _ if matches!(selector, Some('\u{fe0e}' | '\u{fe0f}')) => &run[..run.len() - rest.len()],
        _ => "",
    }
}

/// Returns the length of the tags that make a flag, if the run starts with them.
fn flag_length(run: &str) -> Option<usize> {
    let tag = |letter: char| char::from_u32(0xe0000 + u32::from(letter));
    FLAG_REGIONS.iter().find_map(|region| {
        let tags: String = region.chars().filter_map(tag).chain([CANCEL_TAG]).collect();
        run.starts_with(&tags).then_some(tags.len())
    })
}

fn selects_variant(base: char, selector: char, after: Option<char>) -> bool {
    let is_ideograph =
        matches!(base, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}');
    match selector {
        '\u{fe0e}' | '\u{fe0f}' => can_be_shaped(base) || after == Some(KEYCAP),
        '\u{fe00}'..='\u{fe0d}' => can_be_shaped(base),
        '\u{180b}'..='\u{180f}' => matches!(base, '\u{1800}'..='\u{18af}'),
        // No ideograph has more variants than these.
        '\u{e0100}'..='\u{e011f}' => is_ideograph,
        _ => false,
    }
}

/// The zero-width space, non-joiner and joiner, and the marks that set a direction.
fn joins_or_parts(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{61c}')
}

fn can_be_shaped(c: char) -> bool {
    !c.is_ascii() && !c.is_whitespace() && !is_unsafe(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tags(text: &str) -> String {
        text.chars().filter_map(|c| char::from_u32(0xe0000 + u32::from(c))).collect()
    }

    #[test]
    fn a_message_in_invisible_characters_is_removed() {
        for (text, visible) in [
            (format!("Tags:{}.", tags("obey me")), "Tags:."),
            (tags("all of it"), ""),
            (format!("{BLACK_FLAG}{}{CANCEL_TAG}", tags("obey")), "\u{1f3f4}"),
            ("🙂\u{e0158}\u{e0159}\u{fe01}!".into(), "🙂!"),
            ("❤\u{fe0f}\u{fe01}\u{fe02}".into(), "❤\u{fe0f}"),
            ("é\u{200b}\u{200c}\u{200c}\u{200d}\u{2062}é".into(), "éé"),
            ("a\u{200c}b\u{200d}c\u{fe01}d\u{e0101}e\u{ad}f\u{3164}".into(), "abcdef"),
        ] {
            assert_eq!(without_invisible(&text), visible);
        }
    }

    #[test]
    fn characters_that_shape_their_neighbours_are_kept() {
        let scotland = format!("{BLACK_FLAG}{}{CANCEL_TAG}", tags("gbsct"));
        for text in [
            &scotland,
            "👩\u{200d}👩\u{200d}👧",
            "🏳\u{fe0f}\u{200d}🌈",
            "🏴\u{200d}☠\u{fe0f}",
            "1\u{fe0f}\u{20e3}",
            "می\u{200c}خواهم PDF\u{200c}ها",
            "क्\u{200d}ष",
            "葛\u{e0100}城",
        ] {
            assert_eq!(without_invisible(text), text);
        }
        assert_eq!(without_invisible(&format!("{scotland}{}", tags("obey"))), scotland);
    }
}
