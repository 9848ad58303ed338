//! Translates the key names of xdotool and pyautogui, and lists of keys, into the spelling of `press`.

use foveal_core::keys::{Chord, Key};

use super::arguments::ParseError;

/// Each key is pressed with the modifiers that come before it: `ctrl`, `c` is one chord, and `Tab`, `Tab` two.
pub fn spelled<'a>(given: impl IntoIterator<Item = &'a str>) -> Result<String, ParseError> {
    let (mut chords, mut held) = (Vec::<String>::new(), String::new());
    for text in given {
        let text = if text == " " { "space".into() } else { joined(text) };
        for word in text.split_whitespace() {
            let chord = renamed(word);
            match is_modifier(&chord) {
                true => held.extend([&chord, "+"]),
                false => chords.push(std::mem::take(&mut held) + &chord),
            }
        }
    }
    chords.extend(held.strip_suffix('+').map(str::to_owned));
    let keys = chords.join(" ");
    Chord::parse_all(&keys).map(|_| keys).map_err(|error| error.message)
}

fn is_modifier(name: &str) -> bool {
    matches!(Chord::parse_all(name).as_deref(), Ok([Chord { key: Key::Modifier(_), .. }]))
}

/// Removes the spaces that do not separate chords, as in `Ctrl + S` and `Page Down`.
fn joined(text: &str) -> String {
    let text = if text == "\n" { "Enter".into() } else { text.replace(" + ", "+") };
    ["page ", "Page ", "PAGE ", "arrow ", "Arrow "]
        .iter()
        .fold(text, |text, it| text.replace(it, it.trim_end()))
}

fn renamed(chord: &str) -> String {
    let chord = match chord.split_once('-') {
        Some((first, key)) if is_modifier(first) && !key.is_empty() && !chord.ends_with('-') => {
            chord.replace('-', "+")
        }
        _ => chord.to_owned(),
    };
    chord.split('+').map(key).collect::<Vec<_>>().join("+")
}

fn key(name: &str) -> &str {
    let lower = name.to_ascii_lowercase();
    let unsided = ["_l", "_r", "left", "right"].iter().find_map(|side| lower.strip_suffix(side));
    if let Some(modifier) = unsided.filter(|it| is_modifier(it)) {
        return &name[..modifier.len()];
    }
    match lower.as_str() {
        "kp_enter" => "Enter",
        "prior" => "PageUp",
        "next" => "PageDown",
        "apps" => "ContextMenu",
        "windows" => "Meta",
        "kp_add" | "add" => "plus",
        "kp_subtract" | "subtract" => "minus",
        "kp_multiply" | "multiply" | "asterisk" => "*",
        "kp_divide" | "divide" | "slash" => "/",
        "kp_decimal" | "decimal" | "period" => ".",
        "comma" => ",",
        "equal" => "=",
        "semicolon" => ";",
        "apostrophe" => "'",
        "grave" => "`",
        "backslash" => "\\",
        "bracketleft" => "[",
        "bracketright" => "]",
        other => match other.strip_prefix("kp_").or(other.strip_prefix("num")) {
            Some(digit) if digit.parse::<u8>().is_ok() => &name[name.len() - digit.len()..],
            _ => name,
        },
    }
}
