//! Keys and characters as the symbols that X11, Wayland and VNC know them by.

use xkeysym::Keysym;

use crate::keys::{Key, Modifier};

const UNICODE_SYMBOLS: u32 = 0x0100_0000;

/// The rows of a US keyboard: the first key's evdev code, and then the characters without and with Shift.
pub const US_ROWS: [(u8, &str, &str); 4] = [
    (2, "1234567890-=", "!@#$%^&*()_+"),
    (16, "qwertyuiop[]", "QWERTYUIOP{}"),
    (30, "asdfghjkl;'`", "ASDFGHJKL:\"~"),
    (43, "\\zxcvbnm,./", "|ZXCVBNM<>?"),
];

pub fn of_modifier(modifier: Modifier) -> Keysym {
    match modifier {
        Modifier::Alt => Keysym::Alt_L,
        Modifier::Control => Keysym::Control_L,
        Modifier::Meta => Keysym::Super_L,
        Modifier::Shift => Keysym::Shift_L,
    }
}

pub fn of_char(character: char) -> Keysym {
    match character {
        '\n' | '\r' => Keysym::Return,
        '\t' => Keysym::Tab,
        other => Keysym::from_char(other),
    }
}

pub fn of_key(key: Key) -> Keysym {
    match key {
        Key::Char(character) => of_char(character),
        Key::Modifier(modifier) => of_modifier(modifier),
        Key::Function(number) => Keysym::new(Keysym::F1.raw() + u32::from(number) - 1),
        Key::Enter => Keysym::Return,
        Key::Tab => Keysym::Tab,
        Key::Escape => Keysym::Escape,
        Key::Backspace => Keysym::BackSpace,
        Key::Delete => Keysym::Delete,
        Key::Insert => Keysym::Insert,
        Key::Home => Keysym::Home,
        Key::End => Keysym::End,
        Key::PageUp => Keysym::Page_Up,
        Key::PageDown => Keysym::Page_Down,
        Key::ArrowLeft => Keysym::Left,
        Key::ArrowUp => Keysym::Up,
        Key::ArrowRight => Keysym::Right,
        Key::ArrowDown => Keysym::Down,
        Key::ContextMenu => Keysym::Menu,
    }
}

/// Toolkits disagree on some of the old symbols beyond Latin-1, but not on the Unicode ones.
pub fn exact(key: Key) -> Keysym {
    match key {
        Key::Char(character) if character > 'ÿ' => Keysym::new(UNICODE_SYMBOLS | u32::from(character)),
        key => of_key(key),
    }
}

/// Returns what the key gives with Shift, if it is a letter whose capital is one character.
pub fn capital(key: Key) -> Key {
    match key {
        Key::Char(letter) if letter.to_uppercase().len() == 1 => {
            letter.to_uppercase().next().map_or(key, Key::Char)
        }
        key => key,
    }
}
