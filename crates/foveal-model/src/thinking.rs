//! Separates a reply's text from the thinking that some servers leave in it, between `<think>` tags.

use crate::OnDelta;
use crate::answer::Delta;

/// Matched in any letter case.
const TAGS: [&str; 4] = ["<think>", "<thinking>", "</think>", "</thinking>"];

/// Returns a whole reply without its thinking, for a reader that will act on it.
///
/// Every tag counts here, even one that may be quoted, so that nothing is done that was only considered.
pub fn without_thinking(text: &str) -> String {
    let mut splitter = Splitter { counts_every_tag: true, ..Splitter::default() };
    splitter.push(text, &mut drop);
    splitter.finish(&mut drop).0
}

/// Splits a reply as its pieces arrive. By default, a tag that the model only mentions stays in the text.
#[derive(Clone, Default)]
pub(crate) struct Splitter {
    counts_every_tag: bool,
    is_inside: bool,
    has_seen_closing: bool,
    /// The end of the last piece, if it may be the start of a tag.
    held: String,
    text: String,
    thinking: String,
}

impl Splitter {
    /// Adds thinking that came in a field of its own.
    pub fn think(&mut self, piece: &str, on_delta: OnDelta) {
        if !piece.is_empty() {
            self.thinking.push_str(piece);
            on_delta(Delta::Thinking(piece.into()));
        }
    }

    pub fn push(&mut self, piece: &str, on_delta: OnDelta) {
        let all = std::mem::take(&mut self.held) + piece;
        let mut from = 0;
        for (at, _) in all.match_indices('<') {
            let agrees =
                |tag: &&str| all[at..].bytes().zip(tag.bytes()).all(|(a, b)| a.eq_ignore_ascii_case(&b));
            let Some(tag) = TAGS.into_iter().find(agrees) else { continue };
            self.pass(&all[from..at], on_delta);
            from = at + tag.len();
            let Some(written) = all.get(at..from) else { return self.held.push_str(&all[at..]) };
            if !self.apply_tag(tag) {
                self.pass(written, on_delta);
            }
        }
        self.pass(&all[from..], on_delta);
    }

    /// Returns the text and the thinking.
    pub fn finish(mut self, on_delta: OnDelta) -> (String, String) {
        let held = std::mem::take(&mut self.held);
        self.pass(&held, on_delta);
        (self.text.trim_end().into(), self.thinking.trim().into())
    }

    /// Opens or closes the thinking. Returns false if the tag is only part of what the model says.
    fn apply_tag(&mut self, tag: &str) -> bool {
        if !tag.starts_with("</") {
            let opens = !self.is_inside && (self.counts_every_tag || self.text.is_empty());
            self.is_inside |= opens;
            return opens;
        }
        let is_first = !std::mem::replace(&mut self.has_seen_closing, true);
        if std::mem::take(&mut self.is_inside) {
            return true;
        }
        // Some chat templates write the opening tag in the prompt, so a closing tag may come alone.
        let closes = self.counts_every_tag || (is_first && !self.is_only_quoting());
        if closes {
            self.thinking.push_str(&std::mem::take(&mut self.text));
        }
        closes
    }

    fn pass(&mut self, piece: &str, on_delta: OnDelta) {
        if self.is_inside {
            return self.think(piece, on_delta);
        }
        let piece = if self.text.is_empty() { piece.trim_start() } else { piece };
        if !piece.is_empty() {
            self.text.push_str(piece);
            on_delta(Delta::Text(piece.into()));
        }
    }

    /// Whether a closing tag here is part of what the model says, as when it repeats a page's words.
    fn is_only_quoting(&self) -> bool {
        let line = self.text.rsplit('\n').next().unwrap_or_default().replace("\\\"", "");
        let is_open = |mark| line.matches(mark).count() % 2 == 1;
        let has_thought = !self.thinking.is_empty() && !self.text.is_empty();
        is_open('"') || is_open('`') || has_thought || self.text.to_lowercase().contains("<think")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doubtful_tag_is_shown_but_not_acted_on() {
        for (reply, shown, acted_on) in [
            ("<Thinking>a</THINKING>\n<think>b</think> é <th", "é <th", "é <th"),
            ("a</thinking>b", "b", "b"),
            ("<think>a</think>b</think>c", "b</think>c", "c"),
            ("a <think>b</think>c<think>d", "a <think>b</think>c<think>d", "a c"),
        ] {
            let mut splitter = Splitter::default();
            reply.chars().for_each(|it| splitter.push(&it.to_string(), &mut drop));
            assert_eq!([splitter.finish(&mut drop).0, without_thinking(reply)], [shown, acted_on]);
        }
    }
}
