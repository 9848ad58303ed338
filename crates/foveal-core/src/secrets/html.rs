//! Masks the HTML that `markdown` is made from, by the text that it shows and not by its tags.

use super::{MASK, Masker, replace};

/// A word goes on across these. Any other tag ends a line.
const INLINE_TAGS: [&str; 7] = ["a", "b", "strong", "em", "i", "code", "s"];

impl Masker {
    /// The HTML must be foveal's own, in which every `<`, `>` and `"` of a text or an attribute is escaped.
    pub fn mask_html(&self, html: &mut String) {
        if self.passwords.is_empty() {
            return;
        }
        // The text without tags, and where in the HTML each piece of it begins.
        let (mut text, mut pieces) = (String::new(), Vec::new());
        let (mut ranges, mut at) = (Vec::new(), 0);
        for part in html.split_inclusive('>') {
            let (words, tag) = part.split_at(part.find('<').unwrap_or(part.len()));
            pieces.push((text.len()..text.len() + words.len(), at));
            text += words;
            let name = tag.split(['<', '/', ' ', '>']).find(|it| !it.is_empty()).unwrap_or_default();
            text += if INLINE_TAGS.contains(&name) { "" } else { "\n" };
            at += words.len();
            for (position, quoted) in tag.split_inclusive('"').enumerate() {
                let in_value =
                    self.passwords.iter().filter(|_| position % 2 == 1).flat_map(|it| it.ranges_in(quoted));
                ranges.extend(in_value.map(|range| (at + range.start..at + range.end, MASK)));
                at += quoted.len();
            }
        }
        for range in self.passwords.iter().flat_map(|it| it.ranges_in(&text)) {
            let first = pieces.partition_point(|(piece, _)| piece.end <= range.start);
            for (piece, at) in pieces[first..].iter().take_while(|(piece, _)| piece.start < range.end) {
                let [start, end] =
                    [range.start.max(piece.start), range.end.min(piece.end)].map(|it| at + it - piece.start);
                ranges.push((start..end, if piece.contains(&range.start) { MASK } else { "" }));
            }
        }
        replace(html, ranges);
    }
}
