//! Key chords.

use foveal_core::error::Code;
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_test_support::seeded;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::arbitrary::hostile_text;

fn chord() -> impl Strategy<Value = String> {
    const NAMED: &[&str] =
        &["Enter", "Esc", "Tab", "Space", "PageDown", "ArrowLeft", "F1", "F12", "Shift", "+"];
    let modifiers = |least| subsequence(&["Ctrl+", "Alt+", "Shift+", "Cmd+", "Mod+"][..], least..4);
    // A letter alone is text, and keeps its case.
    prop_oneof![
        (modifiers(0), select(NAMED)).prop_map(|(held, key)| held.concat() + key),
        (modifiers(1), "[a-z0-9/,éöя-]").prop_map(|(held, key)| held.concat() + &key),
    ]
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_text_is_chords_or_bad_input(
        text in prop_oneof![any::<String>(), hostile_text(), "(Ctrl|[+]|[+]|é|İ|f|[0-9]|_| ){0,6}"],
    ) {
        match Chord::parse_all(&text) {
            Ok(chords) => prop_assert_eq!(chords.len(), text.split_whitespace().count()),
            Err(error) => prop_assert_eq!(error.code, Code::BadInput),
        }
    }

    #[test]
    fn letter_case_does_not_change_a_chord(chords in vec(chord(), 1..4), capitals in any::<u64>()) {
        let text = chords.join(" ");
        let recase = |(at, c): (usize, char)| match capitals >> (at % 64) & 1 {
            0 => c.to_lowercase().to_string(),
            _ => c.to_uppercase().to_string(),
        };
        let recased: String = text.chars().enumerate().map(recase).collect();
        prop_assert_eq!(Chord::parse_all(&recased).unwrap(), Chord::parse_all(&text).unwrap());
    }
}

#[test]
fn spaces_separate_chords_and_a_plus_can_be_the_key() {
    let chord = |modifiers: &[Modifier], key| Chord { modifiers: modifiers.to_vec(), key };
    let expected = [
        chord(&[Modifier::Control, Modifier::Shift], Key::Char('t')),
        chord(&[Modifier::Control], Key::Char('+')),
        chord(&[], Key::Enter),
    ];
    assert_eq!(Chord::parse_all(" Ctrl+Shift+T  Ctrl++ Enter").unwrap(), expected);
}

#[test]
fn mod_is_cmd_on_macos_and_ctrl_elsewhere() {
    let spelled_out = if cfg!(target_os = "macos") { "Cmd+S" } else { "Ctrl+S" };
    assert_eq!(Chord::parse_all("Mod+S").unwrap(), Chord::parse_all(spelled_out).unwrap());
}

#[test]
fn what_is_not_a_chord_is_bad_input() {
    for text in ["", " ", "Ctrl+", "+A", "Ctrl++A", "Hyper+A", "A+B", "hello", "F0", "F99", "Enter nope"] {
        assert_eq!(Chord::parse_all(text).unwrap_err().code, Code::BadInput, "{text}");
    }
}
