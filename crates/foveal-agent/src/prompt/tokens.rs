//! Estimates tokens without a tokenizer. It errs high, since a prompt that is too long fails or is cut.

/// Most tokenizers spend a token on each digit, sign and CJK character, and one on about four letters.
pub fn estimate(text: &str) -> u64 {
    let (mut tokens, mut letters) = (0, 0u64);
    for c in text.chars() {
        if c.is_ascii_alphabetic() {
            letters += 1;
            continue;
        }
        tokens += std::mem::take(&mut letters).div_ceil(5);
        tokens += match c {
            ' ' => 0,
            _ => (c.len_utf8() as u64).div_ceil(2),
        };
    }
    tokens + letters.div_ceil(5)
}

/// Returns as many of the first lines as fit in `room` tokens, with a note if some are left out.
pub fn first_lines(text: &str, room: u64) -> String {
    const CUT: &str = "… (the rest is left out, for room)\n";
    if estimate(text) <= room {
        return text.to_owned();
    }
    let mut left = room.saturating_sub(estimate(CUT));
    let fits = |line: &&str| left.checked_sub(estimate(line)).map(|rest| left = rest).is_some();
    text.split_inclusive('\n').take_while(fits).chain([CUT]).collect()
}

/// Returns as much of the end as fits in `room` tokens, since that is a story's latest part.
pub fn last_words(text: &str, room: u64) -> String {
    if estimate(text) <= room {
        return text.to_owned();
    }
    let starts: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    let first = starts.partition_point(|&at| estimate(&text[at..]) + 2 > room);
    format!("…{}", starts.get(first).map_or("", |&at| &text[at..]))
}
