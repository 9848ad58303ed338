//! `alert`, `confirm`, `prompt` and leave-page boxes, as overlays like any other. While one is open
//! the page cannot answer, so its elements are made here, over the page's last tree.

mod layout;
mod race;

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error};
use foveal_core::keys::{Chord, Key};
use foveal_core::surface::IdSource;
use foveal_core::text::{excerpt, shortened};

const LONGEST_MESSAGE: usize = 2000;

/// The parts of a dialog, in the order of their ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Box,
    Message,
    Field,
    Accept,
    Dismiss,
    /// Stands for a page that was never read.
    Page,
}

#[derive(Clone)]
pub struct Dialog {
    pub session: String,
    pub tab: u64,
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    kind: String,
    message: String,
    pub prompt_text: String,
    /// The next character replaces the text.
    pub is_selected: bool,
    /// It opened during the current action, whose later input was not meant for it.
    pub is_unexpected: bool,
    first_id: u64,
}

impl Dialog {
    /// `texts` holds the kind, the message and a prompt's default text.
    pub fn new(session: &str, tab: u64, texts: [String; 3], ids: &dyn IdSource) -> Option<Self> {
        let [kind, mut message, prompt_text] =
            texts.map(|text| shortened(&text, LONGEST_MESSAGE).into_owned());
        if kind == "beforeunload" {
            message = "Leave site? Changes you made may not be saved.".into();
        }
        let first_id = ids.take(Part::Page as u64 + 1).ok()?;
        Some(Self {
            session: session.to_owned(),
            tab,
            kind,
            message,
            prompt_text,
            is_selected: true,
            is_unexpected: true,
            first_id,
        })
    }

    pub fn asks_before_leaving(&self) -> bool {
        self.kind == "beforeunload"
    }

    fn title(&self) -> &str {
        if self.asks_before_leaving() { "leave-page" } else { &self.kind }
    }

    fn id(&self, part: Part) -> ElementId {
        ElementId(self.first_id + part as u64)
    }

    pub fn part(&self, id: ElementId) -> Option<Part> {
        [Part::Box, Part::Message, Part::Field, Part::Accept, Part::Dismiss]
            .into_iter()
            .find(|&part| self.id(part) == id)
    }

    fn captions(&self) -> [&'static str; 2] {
        match self.kind.as_str() {
            "alert" => ["OK", ""],
            "beforeunload" => ["Leave", "Stay"],
            _ => ["OK", "Cancel"],
        }
    }

    /// Returns the error for a command that needs the page while this dialog blocks it.
    pub fn blocking_error(&self) -> Error {
        let buttons: Vec<String> = self
            .captions()
            .iter()
            .filter(|it| !it.is_empty())
            .map(|it| format!("`click --text {it}`"))
            .collect();
        Error::new(Code::Covered, format!("the page is held by {self}"))
            .hint(format!("answer it first: {}", buttons.join(" or ")))
    }

    pub fn enter(&mut self, text: &str) {
        if std::mem::take(&mut self.is_selected) {
            self.prompt_text.clear();
        }
        self.prompt_text += text;
    }

    /// Handles a key. Returns whether to accept the dialog, if the key answers it.
    pub fn press(&mut self, chord: &Chord) -> Option<bool> {
        match (chord.key, chord.modifiers.is_empty()) {
            (Key::Enter, _) => return Some(true),
            (Key::Escape, _) => return Some(false),
            (Key::Char('a'), false) => self.is_selected = true,
            (Key::Char(c), true) => self.enter(&c.to_string()),
            (Key::Backspace | Key::Delete, _) if self.is_selected => self.enter(""),
            (Key::Backspace, _) => drop(self.prompt_text.pop()),
            _ => {}
        }
        None
    }
}

impl std::fmt::Display for Dialog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the {} box {}", self.title(), excerpt(&self.message))
    }
}
