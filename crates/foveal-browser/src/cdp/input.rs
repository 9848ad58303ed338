//! Real mouse, touch and key input. Pages see the key codes of a US layout, and any other character as text.

use foveal_core::geometry::Point;
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::surface::{Button, Gesture};
use futures_util::TryFutureExt;
use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::{CdpError, Session};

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

fn modifier_bits(modifiers: &[Modifier]) -> u32 {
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
    let is_command_key_held =
        chord.modifiers.iter().filter(|&&it| it != Modifier::Shift).eq(&[Modifier::Meta]);
    let moving = |to: &str| format!("moveTo{to}{}", if is_shifted { "AndModifySelection" } else { "" });
    Some(match (chord.key, is_shifted) {
        _ if !cfg!(target_os = "macos") || !is_command_key_held => return None,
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

fn key_event(kind: &str, key: &PhysicalKey, held: &[Modifier]) -> Value {
    let modifiers = modifier_bits(held) | if key.shifted { modifier_bits(&[Modifier::Shift]) } else { 0 };
    json!({"type": kind, "key": key.name, "code": key.code, "windowsVirtualKeyCode": key.key_code, "modifiers": modifiers})
}

fn presses_of(keys: &[Modifier]) -> impl Iterator<Item = Value> {
    (0..keys.len()).map(|at| key_event("rawKeyDown", &physical(Key::Modifier(keys[at]), false), &keys[..=at]))
}

fn releases_of(keys: &[Modifier]) -> impl Iterator<Item = Value> {
    (0..keys.len()).rev().map(|at| key_event("keyUp", &physical(Key::Modifier(keys[at]), false), &keys[..at]))
}

fn key_events(chord: &Chord) -> Vec<Value> {
    let held = &chord.modifiers;
    let key = physical(chord.key, held.contains(&Modifier::Shift));
    let mut down = key_event("rawKeyDown", &key, held);
    if !key.text.is_empty() && held.iter().all(|&modifier| modifier == Modifier::Shift) {
        (down["type"], down["text"]) = ("keyDown".into(), key.text.as_str().into());
    }
    down["commands"] = editing_command(chord).into_iter().collect();
    presses_of(held).chain([down, key_event("keyUp", &key, held)]).chain(releases_of(held)).collect()
}

fn mouse_events(at: Point, gesture: &Gesture, held_keys: &[Modifier]) -> Vec<Value> {
    let own_keys = if let Gesture::Click { modifiers, .. } = gesture { &modifiers[..] } else { &[] };
    let event = |kind: &str, mut fields: Value| {
        fields["modifiers"] = (modifier_bits(held_keys) | modifier_bits(own_keys)).into();
        (fields["type"], fields["x"], fields["y"]) = (kind.into(), at.x.into(), at.y.into());
        fields
    };
    let mut events = vec![event("mouseMoved", json!({}))];
    match gesture {
        Gesture::Hover => {}
        Gesture::DragStart => events.push(event(
            "mousePressed",
            json!({"button": "left", "buttons": 1, "clickCount": 1, "force": 0.5}),
        )),
        Gesture::DragMove => {
            return vec![event("mouseMoved", json!({"button": "left", "buttons": 1, "force": 0.5}))];
        }
        Gesture::DragEnd => {
            return vec![event("mouseReleased", json!({"button": "left", "buttons": 0, "clickCount": 1}))];
        }
        Gesture::Wheel { dx, dy } => events.push(event("mouseWheel", json!({"deltaX": dx, "deltaY": dy}))),
        Gesture::Click { button, count, .. } => {
            let held = match button {
                Button::Left => 1,
                Button::Right => 2,
                Button::Middle => 4,
            };
            for nth in 1..=*count {
                for (kind, buttons, force) in [("mousePressed", held, 0.5), ("mouseReleased", 0, 0.0)] {
                    let fields =
                        json!({"button": button, "buttons": buttons, "clickCount": nth, "force": force});
                    events.push(event(kind, fields));
                }
            }
        }
    }
    events
}

/// Returns nothing for what a finger cannot do, such as hovering.
fn touch_events(at: Point, gesture: &Gesture, held_keys: &[Modifier]) -> Option<Vec<Value>> {
    let (kinds, own_keys) = match gesture {
        Gesture::Click { button: Button::Left, count, modifiers } => {
            (["touchStart", "touchEnd"].repeat(usize::from(*count)), &modifiers[..])
        }
        Gesture::DragStart => (vec!["touchStart"], &[][..]),
        Gesture::DragMove => (vec!["touchMove"], &[][..]),
        Gesture::DragEnd => (vec!["touchEnd"], &[][..]),
        _ => return None,
    };
    let event = |kind: &str| {
        let points = Vec::from_iter((kind != "touchEnd").then(|| json!({"x": at.x, "y": at.y})));
        json!({"type": kind, "touchPoints": points, "modifiers": modifier_bits(held_keys) | modifier_bits(own_keys)})
    };
    Some(kinds.into_iter().map(event).collect())
}

impl Session {
    pub fn point(
        &self,
        at: Point,
        gesture: &Gesture,
        held_keys: &[Modifier],
        by_touch: bool,
    ) -> impl Future<Output = Result<(), CdpError>> + use<> {
        match touch_events(at, gesture, held_keys).filter(|_| by_touch) {
            Some(events) => self.dispatch("Input.dispatchTouchEvent", events),
            None => self.dispatch("Input.dispatchMouseEvent", mouse_events(at, gesture, held_keys)),
        }
    }

    pub fn change_held_keys(
        &self,
        old: &[Modifier],
        new: &[Modifier],
    ) -> impl Future<Output = Result<(), CdpError>> + use<> {
        self.dispatch("Input.dispatchKeyEvent", releases_of(old).chain(presses_of(new)).collect())
    }

    pub async fn press(&self, chord: &Chord) -> Result<(), CdpError> {
        self.dispatch("Input.dispatchKeyEvent", key_events(chord)).await
    }

    /// All events are sent before any is awaited, so no key or button stays down if the command is cancelled.
    fn dispatch(
        &self,
        method: &str,
        events: Vec<Value>,
    ) -> impl Future<Output = Result<(), CdpError>> + use<> {
        let sent: Vec<_> = events.into_iter().map(|event| self.run(method, event)).collect();
        try_join_all(sent).map_ok(drop)
    }

    pub async fn insert_text(&self, text: &str) -> Result<(), CdpError> {
        self.run("Input.insertText", json!({"text": text})).await
    }

    /// Has the browser carry out an editing command, such as "copy", as it would for a shortcut.
    pub async fn edit(&self, command: &str) -> Result<(), CdpError> {
        let events = vec![json!({"type": "rawKeyDown", "commands": [command]}), json!({"type": "keyUp"})];
        self.dispatch("Input.dispatchKeyEvent", events).await
    }
}
