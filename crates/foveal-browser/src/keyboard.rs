//! Real key input. Pages see the key codes of a US layout, and any other character as text.

use foveal_core::error::Result;
use foveal_core::keys::{Chord, Key, Modifier};
use futures_util::future::try_join_all;
use serde_json::{Value, json};

use crate::tab::Tab;

/// Longer text is inserted whole, as a paste would be.
const MOST_KEYSTROKES: usize = 400;

/// Each key with its character, its shifted character, its code and its key code.
const PUNCTUATION: [(char, char, &str, u32); 12] = [
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

struct PhysicalKey {
    name: String,
    code: String,
    key_code: u32,
    text: String,
    /// The character needs Shift.
    shifted: bool,
}

fn physical(key: Key, shift: bool) -> PhysicalKey {
    let named = |name: &str, code: &str, key_code: u32| {
        let text = if key == Key::Enter { "\r" } else { "" }.to_owned();
        PhysicalKey { name: name.into(), code: code.into(), key_code, text, shifted: false }
    };
    let plain = |key_code: u32| named(&format!("{key:?}"), &format!("{key:?}"), key_code);
    match key {
        Key::Char(c) => character(c, shift),
        Key::Function(n) => named(&format!("F{n}"), &format!("F{n}"), 111 + u32::from(n)),
        Key::Modifier(Modifier::Shift) => named("Shift", "ShiftLeft", 16),
        Key::Modifier(Modifier::Control) => named("Control", "ControlLeft", 17),
        Key::Modifier(Modifier::Alt) => named("Alt", "AltLeft", 18),
        Key::Modifier(Modifier::Meta) => named("Meta", "MetaLeft", 91),
        Key::Backspace => plain(8),
        Key::Tab => plain(9),
        Key::Enter => plain(13),
        Key::Escape => plain(27),
        Key::PageUp => plain(33),
        Key::PageDown => plain(34),
        Key::End => plain(35),
        Key::Home => plain(36),
        Key::ArrowLeft => plain(37),
        Key::ArrowUp => plain(38),
        Key::ArrowRight => plain(39),
        Key::ArrowDown => plain(40),
        Key::Insert => plain(45),
        Key::Delete => plain(46),
        Key::ContextMenu => plain(93),
    }
}

fn character(c: char, shift: bool) -> PhysicalKey {
    let digit = c.to_digit(10).map(|digit| digit as usize).or_else(|| SHIFTED_DIGITS.find(c));
    let (lower, upper, code, key_code) = if c.is_ascii_alphabetic() {
        let upper = c.to_ascii_uppercase();
        (c.to_ascii_lowercase(), upper, format!("Key{upper}"), upper as u32)
    } else if let Some(digit) = digit {
        let lower = char::from(b'0' + digit as u8);
        (lower, char::from(SHIFTED_DIGITS.as_bytes()[digit]), format!("Digit{digit}"), lower as u32)
    } else if let Some(&(lower, upper, code, key_code)) =
        PUNCTUATION.iter().find(|key| key.0 == c || key.1 == c)
    {
        (lower, upper, code.to_owned(), key_code)
    } else {
        (c, c, String::new(), 0)
    };
    let produced = if shift { upper } else { c };
    PhysicalKey { name: produced.into(), code, key_code, text: produced.into(), shifted: produced != lower }
}

pub fn modifier_bits(modifiers: &[Modifier]) -> u32 {
    let bit = |modifier: &Modifier| match modifier {
        Modifier::Alt => 1,
        Modifier::Control => 2,
        Modifier::Meta => 4,
        Modifier::Shift => 8,
    };
    modifiers.iter().map(bit).fold(0, |bits, bit| bits | bit)
}

/// On macOS the editing shortcuts belong to the menu bar and the text system, which protocol input passes by.
fn editing_command(chord: &Chord) -> Option<String> {
    let is_shifted = chord.modifiers.contains(&Modifier::Shift);
    let is_commanded = chord.modifiers.iter().filter(|&&it| it != Modifier::Shift).eq(&[Modifier::Meta]);
    let moving = |to: &str| format!("moveTo{to}{}", if is_shifted { "AndModifySelection" } else { "" });
    Some(match (chord.key, is_shifted) {
        _ if !cfg!(target_os = "macos") || !is_commanded => return None,
        (Key::Char('a'), false) => "selectAll".into(),
        (Key::Char('c'), false) => "copy".into(),
        (Key::Char('x'), false) => "cut".into(),
        (Key::Char('v'), false) => "paste".into(),
        (Key::Char('z'), false) => "undo".into(),
        (Key::Char('z'), true) => "redo".into(),
        (Key::Backspace, false) => "deleteToBeginningOfLine".into(),
        (Key::ArrowLeft, _) => moving("LeftEndOfLine"),
        (Key::ArrowRight, _) => moving("RightEndOfLine"),
        (Key::ArrowUp, _) => moving("BeginningOfDocument"),
        (Key::ArrowDown, _) => moving("EndOfDocument"),
        _ => return None,
    })
}

fn events(chord: &Chord) -> Vec<Value> {
    let event = |kind: &str, key: &PhysicalKey, held: &[Modifier]| {
        let modifiers = modifier_bits(held) | if key.shifted { modifier_bits(&[Modifier::Shift]) } else { 0 };
        json!({"type": kind, "key": key.name, "code": key.code, "windowsVirtualKeyCode": key.key_code, "modifiers": modifiers})
    };
    let held = &chord.modifiers;
    let modifier_key = |at: usize| physical(Key::Modifier(held[at]), false);
    let key = physical(chord.key, held.contains(&Modifier::Shift));
    let mut down = event("rawKeyDown", &key, held);
    if !key.text.is_empty() && held.iter().all(|&modifier| modifier == Modifier::Shift) {
        (down["type"], down["text"]) = ("keyDown".into(), key.text.as_str().into());
    }
    down["commands"] = editing_command(chord).into_iter().collect();
    let pressed = (0..held.len()).map(|at| event("rawKeyDown", &modifier_key(at), &held[..=at]));
    let released = (0..held.len()).rev().map(|at| event("keyUp", &modifier_key(at), &held[..at]));
    pressed.chain([down, event("keyUp", &key, held)]).chain(released).collect()
}

impl Tab {
    pub async fn press(&self, chord: &Chord) -> Result<()> {
        self.state().requests.note_input();
        // All are sent before any is awaited, so no key stays down if the command is cancelled.
        let sent: Vec<_> =
            events(chord).into_iter().map(|event| self.run("Input.dispatchKeyEvent", event)).collect();
        Ok(try_join_all(sent).await.map(drop)?)
    }

    pub async fn insert_text(&self, text: &str) -> Result<()> {
        self.state().requests.note_input();
        Ok(self.run("Input.insertText", json!({"text": text})).await?)
    }

    async fn focus_is_in_an_editor(&self) -> bool {
        let frames = self.state().frames.clone();
        for frame in frames.iter().filter(|frame| frame.in_view) {
            if matches!(self.call(&frame.world, "isEditing", json!([])).await, Ok(true)) {
                return true;
            }
        }
        false
    }

    pub async fn type_text(&self, text: &str) -> Result<()> {
        let mut rest = text;
        // The last character is always a key, for pages that listen for nothing else.
        if let Some((last, _)) =
            text.char_indices().next_back().filter(|_| text.chars().count() > MOST_KEYSTROKES)
        {
            self.insert_text(&text[..last]).await?;
            rest = &text[last..];
        }
        // Enter and Tab would submit or leave the field, and an emoji is more than one key can carry.
        let is_a_key = |c: char| !c.is_control() && c.len_utf16() == 1;
        // An editor loses an inserted line break. Shift+Enter makes one there, and sends no message.
        let in_an_editor = rest.contains('\n') && self.focus_is_in_an_editor().await;
        for c in rest.chars() {
            if c == '\n' && in_an_editor {
                self.press(&Chord { modifiers: vec![Modifier::Shift], key: Key::Enter }).await?
            } else if is_a_key(c) {
                self.press(&Key::Char(c).into()).await?
            } else {
                self.insert_text(&c.to_string()).await?
            }
        }
        Ok(())
    }
}
