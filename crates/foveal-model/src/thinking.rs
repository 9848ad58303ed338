//! Parts a reply's text from the thinking that some servers leave in it, as the pieces come.

use crate::Hear;
use crate::answer::Delta;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Clone, Default, PartialEq)]
enum Place {
    #[default]
    Start,
    Inside,
    /// Text, unless a lone closing tag follows: Qwen's template writes the opening one in the prompt.
    Unsure,
    Text,
}

#[derive(Clone, Default)]
pub(crate) struct Splitter {
    place: Place,
    /// What may be the start of a tag.
    held: String,
    text: String,
    thinking: String,
}

impl Splitter {
    /// Thinking that came in a field of its own.
    pub fn think(&mut self, piece: &str, hear: Hear) {
        if !piece.is_empty() {
            self.thinking.push_str(piece);
            hear(Delta::Thinking(piece.into()));
        }
    }

    pub fn push(&mut self, piece: &str, hear: Hear) {
        let all = std::mem::take(&mut self.held) + piece;
        let mut rest = all.as_str();
        if self.place == Place::Start {
            rest = rest.trim_start();
            match rest.strip_prefix(OPEN) {
                Some(inside) => (self.place, rest) = (Place::Inside, inside),
                None if OPEN.starts_with(rest) => return self.held.push_str(rest),
                None => self.place = Place::Unsure,
            }
        }
        if let Some((before, after)) = rest.split_once(CLOSE).filter(|_| self.place != Place::Text) {
            self.pass(before, hear);
            if self.place == Place::Unsure && self.is_only_quoting() {
                self.pass(CLOSE, hear);
            } else {
                self.thinking.push_str(&std::mem::take(&mut self.text));
            }
            (self.place, rest) = (Place::Text, after);
        }
        let begun = rest.rfind('<').filter(|&at| self.place != Place::Text && CLOSE.starts_with(&rest[at..]));
        let (sure, held) = rest.split_at(begun.unwrap_or(rest.len()));
        self.pass(sure, hear);
        self.held = held.into();
    }

    /// The text, and the thinking.
    pub fn finish(mut self, hear: Hear) -> (String, String) {
        let held = std::mem::take(&mut self.held);
        self.pass(&held, hear);
        (self.text.trim_end().into(), self.thinking.trim().into())
    }

    fn pass(&mut self, piece: &str, hear: Hear) {
        if self.place == Place::Inside {
            return self.think(piece, hear);
        }
        let piece = if self.text.is_empty() { piece.trim_start() } else { piece };
        if !piece.is_empty() {
            self.text.push_str(piece);
            hear(Delta::Text(piece.into()));
        }
    }

    /// Whether a closing tag here is part of what the model says, as when it repeats a page's words.
    fn is_only_quoting(&self) -> bool {
        let line = self.text.rsplit('\n').next().unwrap_or_default().replace("\\\"", "");
        let is_open = |mark| line.matches(mark).count() % 2 == 1;
        let has_thought = !self.thinking.is_empty() && !self.text.is_empty();
        is_open('"') || is_open('`') || has_thought || self.text.contains(OPEN)
    }
}
