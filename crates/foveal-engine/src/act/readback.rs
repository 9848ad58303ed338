//! Compares what a field holds with what was entered.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Readback {
    Same,
    /// The same content in another form, as a mask leaves it.
    Reformatted,
    Different,
}

const LONGEST_DIALLING_CODE: usize = 3;

/// Editors keep spaces as no-break spaces, and every field keeps one kind of line end.
fn plain(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\u{a0}', " ")
}

pub fn is_same(entered: &str, held: &str) -> bool {
    plain(entered) == plain(held)
}

/// Whether `held` is `earlier` with the text put in at one place, perhaps over a selection, and with nothing else.
pub fn is_inserted(text: &str, earlier: &str, held: &str) -> bool {
    let [text, earlier, held] = [text, earlier, held].map(plain);
    let Some(kept) = held.len().checked_sub(text.len()).filter(|&kept| kept <= earlier.len()) else {
        return false;
    };
    let start = earlier.bytes().zip(held.bytes()).take_while(|(a, b)| a == b).count();
    let end = earlier.bytes().rev().zip(held.bytes().rev()).take_while(|(a, b)| a == b).count();
    let stands_at = |at: usize| held.as_bytes()[at..].starts_with(text.as_bytes());
    (held != earlier || held == text) && (kept.saturating_sub(end)..=start.min(kept)).any(stands_at)
}

pub fn compare(entered: &str, held: &str) -> Readback {
    let (entered, held) = (plain(entered), plain(held));
    if entered == held {
        Readback::Same
    } else if is_another_amount(&entered, &held) {
        Readback::Different
    } else if is_masked(&entered, &held) || number(&entered).is_some_and(|it| Some(it) == number(&held)) {
        Readback::Reformatted
    } else {
        Readback::Different
    }
}

/// Whether `held` is a bullet for each character of `entered`, which is all that a desktop's password field tells.
pub fn is_masking(entered: &str, held: &str) -> bool {
    let (count, bullet) = (held.chars().count(), held.chars().next().filter(|c| !c.is_alphanumeric()));
    held.chars().all(|c| Some(c) == bullet)
        && [entered.chars().count(), entered.encode_utf16().count()].contains(&count)
}

/// Each letter or digit with the punctuation before it, and then what trails.
fn pieces(text: &str) -> Vec<(String, Option<char>)> {
    let mut pieces = vec![(String::new(), None)];
    for c in text.chars().flat_map(char::to_lowercase) {
        let last = pieces.len() - 1;
        // An emoji is content, not punctuation.
        if c.is_alphanumeric() || !(c.is_ascii() || c.is_whitespace() || "€£¥".contains(c)) {
            pieces[last].1 = Some(c);
            pieces.push((String::new(), None));
        } else {
            pieces[last].0.push(c);
        }
    }
    pieces
}

/// A mask may add separators, swap them, and drop those that only group. A lost "." or "@" or sign changes the meaning.
fn is_masked(entered: &str, held: &str) -> bool {
    let (ours, theirs) = (pieces(entered), pieces(held));
    let dialling_code = theirs.len().saturating_sub(ours.len());
    let may_have_one = held.starts_with('+') && dialling_code <= LONGEST_DIALLING_CODE && ours.len() > 4;
    if theirs.len() < ours.len() || (dialling_code > 0 && !may_have_one) {
        return false;
    }
    // A mask puts brackets around an area code. Any other that is added is an editor's doing.
    let brackets = |text: &str, kinds: &str| text.chars().filter(|&c| kinds.contains(c)).count();
    let is_a_bare_number = entered.chars().all(|c| c.is_ascii_digit() || " +-./".contains(c));
    let kinds = if is_a_bare_number { "[]{}<>\"`" } else { "()[]{}<>\"'`" };
    if brackets(held, kinds) > brackets(entered, kinds) {
        return false;
    }
    // In a number or a code, spaces only group. In prose they part the words.
    let is_code = entered.contains(|c: char| c.is_ascii_digit())
        && !entered.contains('\n')
        && entered.split(' ').all(|it| it.len() <= 6);
    ours.iter().zip(&theirs[dialling_code..]).enumerate().all(|(position, ((given, a), (held_gap, b)))| {
        let is_inner = position > 0 && a.is_some();
        let only_groups = |c: char| {
            (c.is_whitespace() && (is_code || !is_inner || held_gap.contains(char::is_whitespace)))
                || "()".contains(c)
                || (is_inner && "-/".contains(c))
        };
        let is_swapped = |c: char| is_inner && ".,:".contains(c) && !held_gap.trim().is_empty();
        a == b && given.chars().all(|c| held_gap.contains(c) || only_groups(c) || is_swapped(c))
    })
}

/// A mask for cents makes 12.50 of 1250. Dots between thousands, as in 1.250, change nothing.
fn is_another_amount(entered: &str, held: &str) -> bool {
    let only_groups =
        !entered.contains(['.', ',']) && held.split('.').skip(1).all(|group| group.trim().len() == 3);
    !only_groups && number(entered).zip(number(held)).is_some_and(|(ours, theirs)| ours != theirs)
}

/// "$1,200.00" and "1200" are the same amount.
fn number(text: &str) -> Option<f64> {
    let bare = text.trim().trim_matches(['$', '€', '£', '¥', '%', ' ']);
    let groups_thousands = bare.split('.').next()?.split(',').skip(1).all(|group| group.len() == 3);
    let has_leading_zero = bare.len() > 1 && bare.starts_with('0') && !bare.starts_with("0.");
    let is_plain = bare.len() <= 15 && bare.chars().all(|c| c.is_ascii_digit() || ".,-".contains(c));
    (groups_thousands && is_plain && !has_leading_zero).then(|| bare.replace(',', "").parse().ok())?
}

#[cfg(test)]
mod tests {
    use super::Readback::{Different, Reformatted, Same};
    use super::{compare, is_inserted};

    #[test]
    fn an_insertion_adds_the_text_and_nothing_else() {
        for (text, earlier, held, is_so) in [
            ("b", "ac", "abc", true),
            ("é", "a selected c", "a é c", true),
            ("aa", "aa", "aaaa", true),
            ("f(x)", "", "f(x))", false),
            ("f(x)", "a selected c", "a f(x)) c", false),
            ("b", "abc", "abc", false),
        ] {
            assert_eq!(is_inserted(text, earlier, held), is_so, "{held}");
        }
    }

    #[test]
    fn a_mask_is_told_from_a_loss() {
        for (entered, held, readback) in [
            ("a b", "a\u{a0}b", Same),
            ("5551234567", "(555) 123-4567", Reformatted),
            ("5551234567", "+1 (555) 123-4567", Reformatted),
            ("4111 1111", "41111111", Reformatted),
            ("31.12.2026", "31/12/2026", Reformatted),
            ("sw1a 1aa", "SW1A 1AA", Reformatted),
            ("1200", "$1,200.00", Reformatted),
            ("1250", "1.250", Reformatted),
            ("f(a[0])", "f(a[0])])", Different),
            ("(1+2", "(1+2)", Different),
            ("say 'hi", "say 'hi'", Different),
            ("1250", "12.50", Different),
            ("1.250", "1,250", Different),
            ("Hi\nthere", "Hithere", Different),
            ("two words", "twowords", Different),
            ("1.5", "15", Different),
            ("-5", "5", Different),
            ("007", "7", Different),
            ("a@b.c", "abc", Different),
            ("hello!", "hello", Different),
            ("hi 🙂", "hi ", Different),
            ("abcdef", "abc", Different),
            ("abc", "", Different),
            ("", "abc", Different),
        ] {
            assert_eq!(compare(entered, held), readback, "{entered:?} held as {held:?}");
        }
    }
}
