//! Key chords as people write them: `Enter`, `Ctrl+Shift+T`, `Mod+S`.

use crate::error::{Error, Result};
use crate::text::excerpt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Modifier {
    Alt,
    Control,
    Meta,
    Shift,
}

impl Modifier {
    /// What `Mod` stands for.
    pub const PRIMARY: Self = if cfg!(target_os = "macos") { Self::Meta } else { Self::Control };

    fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "alt" | "option" | "opt" => Self::Alt,
            "ctrl" | "control" => Self::Control,
            "meta" | "cmd" | "command" | "super" | "win" => Self::Meta,
            "shift" => Self::Shift,
            "mod" => Self::PRIMARY,
            _ => return None,
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Char(char),
    Modifier(Modifier),
    Function(u8),
    Enter,
    Tab,
    Escape,
    Backspace,
    Delete,
    Insert,
    Home,
    End,
    PageUp,
    PageDown,
    ArrowLeft,
    ArrowUp,
    ArrowRight,
    ArrowDown,
    ContextMenu,
}

impl Key {
    fn parse(name: &str) -> Option<Self> {
        let mut chars = name.chars();
        if let (Some(only), None) = (chars.next(), chars.next()) {
            return (!only.is_control()).then_some(Self::Char(only));
        }
        let name = name.to_lowercase().replace(['_', '-'], "");
        Some(match name.as_str() {
            "enter" | "return" => Self::Enter,
            "tab" => Self::Tab,
            "escape" | "esc" => Self::Escape,
            "space" | "spacebar" => Self::Char(' '),
            "plus" => Self::Char('+'),
            "minus" => Self::Char('-'),
            "backspace" => Self::Backspace,
            "delete" | "del" => Self::Delete,
            "insert" | "ins" => Self::Insert,
            "home" => Self::Home,
            "end" => Self::End,
            "pageup" | "pgup" => Self::PageUp,
            "pagedown" | "pgdn" => Self::PageDown,
            "left" | "arrowleft" => Self::ArrowLeft,
            "up" | "arrowup" => Self::ArrowUp,
            "right" | "arrowright" => Self::ArrowRight,
            "down" | "arrowdown" => Self::ArrowDown,
            "contextmenu" | "menu" => Self::ContextMenu,
            other => match Modifier::parse(other) {
                Some(modifier) => Self::Modifier(modifier),
                None => {
                    Self::Function(other.strip_prefix('f')?.parse().ok().filter(|n| (1..=24).contains(n))?)
                }
            },
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chord {
    pub modifiers: Vec<Modifier>,
    pub key: Key,
}

impl From<Key> for Chord {
    fn from(key: Key) -> Self {
        Self { modifiers: Vec::new(), key }
    }
}

impl Chord {
    /// Parses chords that are separated by spaces.
    pub fn parse_all(text: &str) -> Result<Vec<Self>> {
        const HINT: &str = "write chords such as Enter, Down, F5, Ctrl+Shift+T or Mod+S, with spaces between several: \"1 + 2 =\"; `type` enters text";
        if text.trim().is_empty() {
            return Err(Error::bad_input("no key was given", HINT));
        }
        let unknown = |chord: &str| Error::bad_input(format!("{} is not a key chord", excerpt(chord)), HINT);
        text.split_whitespace().map(|chord| Self::parse(chord).ok_or_else(|| unknown(chord))).collect()
    }

    fn parse(text: &str) -> Option<Self> {
        // The last character may itself be a plus.
        let (last, _) = text.char_indices().next_back()?;
        let (held, key) = text[..last].rfind('+').map_or(("", text), |at| (&text[..=at], &text[at + 1..]));
        let mut modifiers = Vec::new();
        for name in held.split_terminator('+') {
            let modifier = Modifier::parse(&name.to_lowercase())?;
            if !modifiers.contains(&modifier) {
                modifiers.push(modifier);
            }
        }
        let key = match Key::parse(key)? {
            // Letter case carries no meaning in a chord: only Shift does.
            Key::Char(letter) if !modifiers.is_empty() => Key::Char(letter.to_lowercase().next()?),
            key => key,
        };
        Some(Self { modifiers, key })
    }
}
