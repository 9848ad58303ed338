//! Chords and text as keyboard events.

use foveal_core::error::{Code, Result};
use foveal_core::keys::{Chord, Modifier};
use foveal_desktop::macos::keys::{COMMAND, CONTROL, Keymap, OPTION, SHIFT, Stroke};

const MODIFIERS: u64 = COMMAND | CONTROL | OPTION | SHIFT;

/// Each key with what it types plain, shifted, with Option and with Command. A space is nothing.
fn layout(keys: &'static [(u16, &str)]) -> Keymap {
    Keymap::new(|code, held| {
        let level = [&[][..], &[Modifier::Shift], &[Modifier::Alt], &[Modifier::Meta]]
            .iter()
            .position(|it| *it == held)?;
        keys.iter().find(|(it, _)| *it == code)?.1.chars().nth(level).filter(|&it| it != ' ')
    })
}

fn strokes(keymap: &Keymap, chord: &str) -> Result<Vec<Stroke>> {
    keymap.chord(&Chord::parse_all(chord)?[0])
}

/// The last key to go down, and the modifiers on it.
fn key(keymap: &Keymap, chord: &str) -> (u16, u64) {
    let down = strokes(keymap, chord).unwrap().into_iter().rfind(|it| it.is_down).unwrap();
    (down.code, down.flags & MODIFIERS)
}

#[test]
fn every_chord_lets_go_of_all_that_it_presses() {
    let us = Keymap::us();
    let all = strokes(&us, "Cmd+Shift+S").unwrap();
    let all: Vec<_> = all.iter().map(|it| (it.code, it.is_down, it.flags & MODIFIERS)).collect();
    let both = COMMAND | SHIFT;
    assert_eq!(
        all,
        [
            (55, true, COMMAND),
            (56, true, both),
            (1, true, both),
            (1, false, both),
            (56, false, COMMAND),
            (55, false, 0)
        ]
    );
    for chord in ["Enter", "A", "Shift", "Ctrl+Ctrl", "Option+Left", "F5", "Cmd++", "Ctrl+Space"] {
        let all = strokes(&us, chord).unwrap();
        let codes = |is_down| all.iter().filter(move |it| it.is_down == is_down).map(|it| it.code);
        assert!(codes(true).eq(codes(false).rev()) && all.last().unwrap().flags == 0, "{chord}: {all:?}");
    }
    assert_eq!(
        [key(&us, "Cmd++"), key(&us, "Cmd+`"), key(&us, "Ctrl+Space")],
        [(24, both), (50, COMMAND), (49, CONTROL)]
    );
    assert_eq!(strokes(&us, "F21").unwrap_err().code, Code::Unsupported);
}

#[test]
fn a_chord_goes_to_the_key_that_the_layout_has_it_on() {
    let french = layout(&[(0, "qQ q"), (12, "aA a"), (18, "&1 &"), (10, "  @ ")]);
    assert_eq!([key(&french, "Cmd+A"), key(&french, "Cmd+1")], [(12, COMMAND), (18, COMMAND | SHIFT)]);
    assert_eq!(strokes(&french, "Cmd+[").unwrap_err().code, Code::Unsupported);
    let dvorak_with_qwerty_commands = layout(&[(0, "aA a"), (1, "oO s"), (41, "sS ;")]);
    assert_eq!(["Cmd+S", "Ctrl+S"].map(|it| key(&dvorak_with_qwerty_commands, it).0), [1, 41]);
    let russian = layout(&[(8, "сС  ")]);
    assert_eq!(key(&russian, "Ctrl+C"), (8, CONTROL));
    let [down, _] = french.typed('@');
    assert_eq!((down.flags, down.text), (0, vec![0x40]), "a terminal would take Option for Meta");
}

#[test]
fn any_character_is_one_whole_piece_of_utf_16() {
    let (us, text) = (Keymap::us(), "aZ é中😀👩‍💻");
    let pieces = text.chars().map(|it| String::from_utf16(&us.typed(it)[0].text).unwrap());
    assert_eq!(pieces.collect::<String>(), text);
    assert_eq!(['\n', '\t', 'Z'].map(|it| us.typed(it)[0].code), [36, 48, 6]);
}
