//! Chords and text as the key strokes that `SendInput` takes.

use foveal_core::error::{Code, Error, Result};
use foveal_core::keys::{Chord, Key, Modifier};

use crate::screen::typable;

/// Few enough that a window which loses the keyboard is not sent much more.
const MAX_IN_A_BATCH: usize = 16;

/// The left and right Shift, Ctrl, Alt and Windows keys.
pub const MODIFIER_KEYS: [Symbol; 8] = [
    plain(0xa0),
    plain(0xa1),
    plain(0xa2),
    extended(0xa3),
    plain(0xa4),
    extended(0xa5),
    extended(0x5b),
    extended(0x5c),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Symbol {
    /// A virtual key. Without `is_extended`, an arrow would be the number pad's.
    Key { virtual_key: u16, is_extended: bool },
    /// One unit of UTF-16, which needs no key on the layout.
    Unit(u16),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stroke {
    pub code: Symbol,
    pub is_down: bool,
}

const fn plain(virtual_key: u16) -> Symbol {
    Symbol::Key { virtual_key, is_extended: false }
}

const fn extended(virtual_key: u16) -> Symbol {
    Symbol::Key { virtual_key, is_extended: true }
}

pub fn modifier_key(modifier: Modifier) -> Symbol {
    match modifier {
        Modifier::Shift => plain(0xa0),
        Modifier::Control => plain(0xa2),
        Modifier::Alt => plain(0xa4),
        Modifier::Meta => extended(0x5b),
    }
}

/// The key, or the character whose key depends on the layout.
fn fixed_key(key: Key) -> std::result::Result<Symbol, char> {
    Ok(match key {
        Key::Char(character) => return Err(character),
        Key::Modifier(modifier) => modifier_key(modifier),
        Key::Function(number) => plain(0x6f + u16::from(number)),
        Key::Backspace => plain(0x08),
        Key::Tab => plain(0x09),
        Key::Enter => plain(0x0d),
        Key::Escape => plain(0x1b),
        Key::PageUp => extended(0x21),
        Key::PageDown => extended(0x22),
        Key::End => extended(0x23),
        Key::Home => extended(0x24),
        Key::ArrowLeft => extended(0x25),
        Key::ArrowUp => extended(0x26),
        Key::ArrowRight => extended(0x27),
        Key::ArrowDown => extended(0x28),
        Key::Insert => extended(0x2d),
        Key::Delete => extended(0x2e),
        Key::ContextMenu => extended(0x5d),
    })
}

/// All go down in order, and come up in reverse.
fn together(codes: &[Symbol]) -> Vec<Stroke> {
    let downs = codes.iter().map(|&code| Stroke { code, is_down: true });
    downs.chain(codes.iter().rev().map(|&code| Stroke { code, is_down: false })).collect()
}

fn of_character(character: char) -> Vec<Stroke> {
    match character {
        '\n' | '\r' => together(&[plain(0x0d)]),
        '\t' => together(&[plain(0x09)]),
        _ => {
            character.encode_utf16(&mut [0; 2]).iter().flat_map(|&it| together(&[Symbol::Unit(it)])).collect()
        }
    }
}

/// `scan` is `VkKeyScanEx` for the layout of the window that gets the keys: the key in the low byte, the Shift,
/// Ctrl and Alt that it needs in the high one, and -1 for a character that the layout lacks.
pub fn of_chord(chord: &Chord, scan: impl Fn(u16) -> i16) -> Result<Vec<Stroke>> {
    let mut modifiers = chord.modifiers.clone();
    let key = match fixed_key(chord.key) {
        Ok(key) => key,
        Err(character) => match u16::try_from(u32::from(character)).map_or(-1, scan).to_le_bytes() {
            [key, level @ 0..8] => {
                let needed = [(1, Modifier::Shift), (2, Modifier::Control), (4, Modifier::Alt)];
                modifiers.extend(needed.iter().filter(|it| level & it.0 != 0).map(|it| it.1));
                plain(key.into())
            }
            _ if modifiers.is_empty() => return Ok(of_character(character)),
            // A Cyrillic or Greek layout keeps the Latin keys for shortcuts.
            _ if character.is_ascii_alphanumeric() => plain(character.to_ascii_uppercase() as u16),
            _ => {
                return Err(Error::new(
                    Code::Unsupported,
                    format!("the keyboard's layout has no key for {character:?}"),
                )
                .hint("use the command's menu item, or switch the layout"));
            }
        },
    };
    let mut codes = Vec::new();
    for code in modifiers.into_iter().map(modifier_key).chain([key]) {
        if !codes.contains(&code) {
            codes.push(code);
        }
    }
    Ok(together(&codes))
}

/// Returns batches, each with its count of characters. Enter and Tab end theirs, since they may move the keyboard, and so
/// does a character with no key. `key_for` gives a character's virtual key, and whether it needs Shift.
pub fn of_text(
    text: &str,
    key_for: impl Fn(char) -> Option<(u16, bool)>,
) -> Result<Vec<(usize, Vec<Stroke>)>> {
    let with_key =
        |character: char| (character, Some(character).filter(|it| !it.is_control()).and_then(&key_for));
    let characters = Vec::from_iter(typable(text)?.into_iter().map(with_key));
    let strokes = |&(character, key): &(char, Option<(u16, bool)>)| match key {
        Some((key, true)) => together(&[modifier_key(Modifier::Shift), plain(key)]),
        Some((key, false)) => together(&[plain(key)]),
        None => of_character(character),
    };
    let batches = characters.split_inclusive(|it| it.1.is_none()).flat_map(|it| it.chunks(MAX_IN_A_BATCH));
    Ok(batches.map(|it| (it.len(), it.iter().flat_map(strokes).collect())).collect())
}
