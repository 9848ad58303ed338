//! Takes out the backslashes that a converter puts before signs which Markdown would not have read as markup.

/// Returns the Markdown without its needless escapes. Code is left as it is, since a backslash there is text.
pub fn without_needless_escapes(markdown: &str) -> String {
    let (mut out, mut fence) = (String::with_capacity(markdown.len()), None);
    for line in markdown.split_inclusive('\n') {
        let words = line.trim_start_matches([' ', '>']);
        let ticks = words.bytes().take_while(|&it| it == b'`').count();
        let is_a_fence =
            ticks >= 3 && !words[ticks..].contains('`') && fence.is_none_or(|opened| ticks >= opened);
        match (is_a_fence, fence) {
            (false, None) => add_line(line, &mut out),
            _ => out += line,
        }
        if is_a_fence {
            fence = fence.xor(Some(ticks));
        }
    }
    out
}

fn add_line(line: &str, out: &mut String) {
    let start = out.len();
    let has_a_link = line.contains("](") || line.contains("]:") || line.contains("]\\[");
    let (mut rest, is_one_star) = (line, line.matches('*').count() == 1);
    while let Some(at) = rest.find(['\\', '`']) {
        *out += &rest[..at];
        rest = &rest[at..];
        let taken = match rest[1..].chars().next().filter(|_| rest.starts_with('\\')) {
            Some(sign) => {
                let (before, after) = (&out[start..], &rest[1 + sign.len_utf8()..]);
                let is_needless = match sign {
                    '_' => {
                        before.ends_with(char::is_alphanumeric)
                            && after.trim_start_matches("\\_").starts_with(char::is_alphanumeric)
                    }
                    '*' => {
                        before.contains(char::is_alphanumeric)
                            && (is_one_star || (before.ends_with(' ') && after.starts_with(' ')))
                    }
                    '[' | ']' => !has_a_link,
                    // These begin a heading or a list only at the start of a line.
                    '#' | '-' | '+' | '=' | '>' | '.' => before.contains(char::is_alphabetic),
                    _ => false,
                };
                rest = &rest[usize::from(is_needless)..];
                usize::from(!is_needless) + sign.len_utf8()
            }
            None => {
                let ticks = rest.bytes().take_while(|&it| it == b'`').count().max(1);
                rest[ticks..].find(&rest[..ticks]).map_or(ticks, |end| end + 2 * ticks)
            }
        };
        *out += &rest[..taken];
        rest = &rest[taken..];
    }
    *out += rest;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_escape_stays_only_where_markup_could_begin() {
        for (given, expected) in [
            ("snake\\_case and \\_this\\_", "snake_case and \\_this\\_"),
            ("2 \\* 3 \\* 4, a\\*b\\*c", "2 * 3 * 4, a\\*b\\*c"),
            ("list\\[0\\]", "list[0]"),
            ("\\[not\\](a link)", "\\[not\\](a link)"),
            ("\\# no heading, a \\# b", "\\# no heading, a # b"),
            ("1\\. no list", "1\\. no list"),
            ("`a\\_b` a\\\\b", "`a\\_b` a\\\\b"),
            ("```\na\\_b\n```\na\\_b", "```\na\\_b\n```\na_b"),
        ] {
            assert_eq!(without_needless_escapes(given), expected);
        }
    }
}
