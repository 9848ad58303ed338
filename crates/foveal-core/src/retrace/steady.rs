//! Tells text that a second run will show again from times, dates and made-up ids, which it will not.

const LEAST_ID_DIGITS: usize = 6;
const LEAST_ID_LENGTH: usize = 8;
const LEAST_LETTERS: usize = 3;

fn is_fleeting(word: &str) -> bool {
    let word = word.trim_matches(|c: char| !c.is_alphanumeric());
    let joins_figures = |sign: u8| {
        let joints = word.as_bytes().windows(3);
        joints.filter(|it| it[0].is_ascii_digit() && it[1] == sign && it[2].is_ascii_digit()).count()
    };
    let is_time_or_date =
        joins_figures(b':') > 0 || [b'-', b'/', b'.'].into_iter().any(|it| joins_figures(it) > 1);
    let is_long_number = word.split(|c: char| !c.is_ascii_digit()).any(|it| it.len() >= LEAST_ID_DIGITS);
    let turns = word.as_bytes().windows(2).filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit());
    is_time_or_date
        || is_long_number
        || (word.len() >= LEAST_ID_LENGTH && word.is_ascii() && turns.count() >= 3)
}

/// For each word, whether it is fleeting. "3 minutes ago" and "41 ms" are.
fn fleeting(words: &[&str]) -> Vec<bool> {
    let mut fleeting: Vec<bool> = words.iter().map(|word| is_fleeting(word)).collect();
    for (at, word) in words.iter().enumerate() {
        let reach = match word.trim_matches(|c: char| !c.is_alphabetic()) {
            "ago" => 2,
            "ms" => usize::from(!word.contains(|c: char| c.is_ascii_digit())),
            _ => continue,
        };
        fleeting[at.saturating_sub(reach)..=at].fill(true);
    }
    fleeting
}

pub fn is_steady(text: &str) -> bool {
    !fleeting(&text.split_whitespace().collect::<Vec<_>>()).contains(&true)
}

/// The longest run of steady words, if it says anything.
pub fn steady_part(text: &str) -> Option<String> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let marked: Vec<(&str, bool)> = words.iter().copied().zip(fleeting(&words)).collect();
    let runs = marked.split(|it| it.1).map(|run| run.iter().map(|it| it.0).collect::<Vec<_>>().join(" "));
    let letters = |run: &String| run.chars().filter(|c| c.is_alphabetic()).count();
    runs.max_by_key(letters).filter(|run| letters(run) >= LEAST_LETTERS)
}

/// A glob for the URL on any host, with `*` for what is fleeting in it.
pub fn steady_url(url: &str) -> Option<String> {
    let rest = url.split_once("://").and_then(|(_, rest)| Some(&rest[rest.find('/')?..]))?;
    let pieces = rest.split_inclusive(['/', '?', '&', '=', '#']).map(|piece| {
        let (word, sign) = piece.split_at(piece.trim_end_matches(['/', '?', '&', '=', '#']).len());
        // An escape such as %20 is no sign of an id.
        if word.split('%').any(is_fleeting) { format!("*{sign}") } else { piece.to_owned() }
    });
    Some(format!("*{}", pieces.collect::<String>()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_and_counts_are_steady() {
        for text in
            ["Total: $1,250.00", "3 of 12 done", "Room B12", "Lisbon 94107", "Order #17", "ada@example.com"]
        {
            assert!(is_steady(text), "{text}");
        }
    }

    #[test]
    fn times_dates_and_ids_are_left_out() {
        for (text, part) in [
            ("Saved at 12:03:11", Some("Saved at")),
            ("Order 48213957 has been placed", Some("has been placed")),
            ("Ticket a3f9c2e71b created", Some("created")),
            ("Last edited 3 minutes ago", Some("Last edited")),
            ("12 results in 41 ms", Some("12 results in")),
            ("2027-03-01", None),
        ] {
            assert!(!is_steady(text), "{text}");
            assert_eq!(steady_part(text).as_deref(), part);
        }
    }

    #[test]
    fn a_url_keeps_its_path_and_loses_its_host_and_ids() {
        let url = "http://127.0.0.1:8123/orders/6f1c2a9e-77d0/items/17?q=green%20tea&t=1798231#top";
        assert_eq!(steady_url(url).unwrap(), "*/orders/*/items/17?q=green%20tea&t=*#top");
        assert_eq!(steady_url("about:blank"), None);
    }
}
