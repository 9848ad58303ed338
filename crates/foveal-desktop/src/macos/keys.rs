//! Chords and text as the key codes, flags and UTF-16 of keyboard events, on any layout.

use std::collections::HashMap;

use foveal_core::error::{Code, Error, Result};
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::text::excerpt;

pub type KeyCode = u16;
/// `CGEventFlags`.
pub type Flags = u64;

pub const SHIFT: Flags = 1 << 17;
pub const CONTROL: Flags = 1 << 18;
pub const OPTION: Flags = 1 << 19;
pub const COMMAND: Flags = 1 << 20;
const KEYPAD: Flags = 1 << 21;
const FUNCTION: Flags = 1 << 23;

pub const ESCAPE: KeyCode = 53;
const RETURN: KeyCode = 36;
const TAB: KeyCode = 48;
const FUNCTION_KEYS: [KeyCode; 20] =
    [122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111, 105, 107, 113, 106, 64, 79, 80, 90];
/// The US layout by key code, plain and shifted. A NUL is a key with no character.
const US: [&str; 2] = [
    "asdfhgzxcv\0bqweryt123465=97-80]ou[ip\0lj'k;\\,/nm.\0 `",
    "ASDFHGZXCV\0BQWERYT!@#$^%+(&_*)}OU{IP\0LJ\"K:|<?NM>\0 ~",
];

/// One keyboard event.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stroke {
    pub code: KeyCode,
    pub is_down: bool,
    pub flags: Flags,
    /// What it types, whatever the layout makes of the code. Empty leaves that to the layout.
    pub text: Vec<u16>,
}

/// The key, and the modifiers that a character needs on it.
type KeyPosition = (KeyCode, &'static [Modifier]);

pub struct Keymap {
    plain: HashMap<char, KeyPosition>,
    /// With Command held, some layouts turn into QWERTY.
    with_command: HashMap<char, KeyPosition>,
}

impl Keymap {
    /// `translate` gives what a key types with those modifiers held, and nothing for a dead key.
    pub fn new(translate: impl Fn(KeyCode, &[Modifier]) -> Option<char>) -> Self {
        use Modifier::{Alt, Meta, Shift};
        let table = |held: &[Modifier]| {
            let mut positions = HashMap::new();
            for level in [&[][..], &[Shift], &[Alt], &[Alt, Shift]] {
                // The keypad is left out. The last two keys are on Japanese keyboards.
                for code in (0..=50).chain([93, 94]) {
                    if let Some(typed) =
                        translate(code, &[held, level].concat()).filter(|it| !it.is_control())
                    {
                        positions.entry(typed).or_insert((code, level));
                    }
                }
            }
            positions
        };
        Self { plain: table(&[]), with_command: table(&[Meta]) }
    }

    pub fn us() -> Self {
        Self::new(|code, held| {
            let row = US[usize::from(held.contains(&Modifier::Shift))];
            row.chars().nth(code.into()).filter(|_| !held.contains(&Modifier::Alt))
        })
    }

    /// One character. Many applications read only the first of an event, and the system cuts it at 20 units.
    pub fn typed(&self, character: char) -> [Stroke; 2] {
        let text = || character.encode_utf16(&mut [0; 2]).to_vec();
        // A virtual machine goes by the code alone. A terminal would take Option for Meta.
        let (code, flags, text) = match (character, self.plain.get(&character)) {
            ('\n' | '\r', _) => (RETURN, 0, Vec::new()),
            ('\t', _) => (TAB, 0, Vec::new()),
            (_, Some(&(code, level))) if !level.contains(&Modifier::Alt) => (code, flags_of(level), text()),
            _ => (0, 0, text()),
        };
        // The session keeps the flags of the last event, so that one has none.
        [
            Stroke { code, is_down: true, flags, text: text.clone() },
            Stroke { code, is_down: false, flags: 0, text },
        ]
    }

    pub fn chord(&self, chord: &Chord) -> Result<Vec<Stroke>> {
        let mut held = chord.modifiers.clone();
        let (code, extra) = match chord.key {
            Key::Char(character) if held.is_empty() => return Ok(self.typed(character).into()),
            Key::Char(character) => {
                let (code, level) = self.position(character, held.contains(&Modifier::Meta))?;
                held.extend(level.iter().filter(|it| !chord.modifiers.contains(it)));
                (code, 0)
            }
            Key::Modifier(modifier) => {
                held.retain(|it| *it != modifier);
                held.push(modifier);
                return Ok([hold(&held), release(&held)].concat());
            }
            key => named(key).ok_or_else(|| {
                Error::new(Code::Unsupported, "macOS has no function key past F20").hint("use F1 to F20")
            })?,
        };
        let stroke = |is_down, flags| Stroke { code, is_down, flags, text: Vec::new() };
        let flags = flags_of(&held);
        Ok([hold(&held), vec![stroke(true, flags | extra), stroke(false, flags)], release(&held)].concat())
    }

    fn position(&self, character: char, holds_command: bool) -> Result<KeyPosition> {
        let tables =
            if holds_command { [&self.with_command, &self.plain] } else { [&self.plain, &self.with_command] };
        // On a layout with no Latin letters, shortcuts go by where the US layout has them.
        let by_place =
            || Self::us().plain.get(&character).copied().filter(|_| !self.plain.contains_key(&'a'));
        tables.iter().find_map(|it| it.get(&character).copied()).or_else(by_place).ok_or_else(|| {
            let message = format!("the keyboard layout has no key for {}", excerpt(&character.to_string()));
            Error::new(Code::Unsupported, message)
                .hint("use `menu` for the command, or `type` for the character")
        })
    }
}

/// With the flags that a real keyboard adds, without which the system's own shortcuts do not match.
fn named(key: Key) -> Option<(KeyCode, Flags)> {
    Some(match key {
        Key::Enter => (RETURN, 0),
        Key::Tab => (TAB, 0),
        Key::Escape => (ESCAPE, 0),
        Key::Backspace => (51, 0),
        Key::ContextMenu => (110, 0),
        Key::Insert => (114, FUNCTION),
        Key::Home => (115, FUNCTION),
        Key::PageUp => (116, FUNCTION),
        Key::Delete => (117, FUNCTION),
        Key::End => (119, FUNCTION),
        Key::PageDown => (121, FUNCTION),
        Key::ArrowLeft => (123, FUNCTION | KEYPAD),
        Key::ArrowRight => (124, FUNCTION | KEYPAD),
        Key::ArrowDown => (125, FUNCTION | KEYPAD),
        Key::ArrowUp => (126, FUNCTION | KEYPAD),
        Key::Function(number) => (*FUNCTION_KEYS.get(usize::from(number).checked_sub(1)?)?, FUNCTION),
        Key::Char(_) | Key::Modifier(_) => return None,
    })
}

/// The left key of each pair. The low bit says so, and some applications go by it.
fn modifier_key(modifier: Modifier) -> (KeyCode, Flags) {
    match modifier {
        Modifier::Meta => (55, COMMAND | 0x08),
        Modifier::Shift => (56, SHIFT | 0x02),
        Modifier::Alt => (58, OPTION | 0x20),
        Modifier::Control => (59, CONTROL | 0x01),
    }
}

pub fn flags_of(held: &[Modifier]) -> Flags {
    held.iter().fold(0, |flags, &it| flags | modifier_key(it).1)
}

fn shift(modifier: Modifier, is_down: bool, still_held: &[Modifier]) -> Stroke {
    Stroke { code: modifier_key(modifier).0, is_down, flags: flags_of(still_held), text: Vec::new() }
}

pub fn hold(modifiers: &[Modifier]) -> Vec<Stroke> {
    (0..modifiers.len()).map(|at| shift(modifiers[at], true, &modifiers[..=at])).collect()
}

pub fn release(modifiers: &[Modifier]) -> Vec<Stroke> {
    (0..modifiers.len()).rev().map(|at| shift(modifiers[at], false, &modifiers[..at])).collect()
}
