//! Turns the next few keys of a text or a chord into strokes.

use std::collections::HashSet;

use foveal_core::keys::Key;
use x11rb::protocol::xproto::{Keycode, ModMask};

use super::call::Outcome;
use super::keymap::{Keymap, Stroke, us_keycode};
use super::loan::Loans;
use foveal_core::keysyms;

const BATCH: usize = 48;
/// How far to look for more characters to borrow keys for, as each change of the layout is costly.
const LOOK_AHEAD: usize = 2048;

/// The next batch. It ends early where the borrowed keys run out.
pub fn plan(
    loans: &mut Loans,
    keymap: &Keymap,
    group: u8,
    locks: ModMask,
    keys: &[Key],
    chord: bool,
) -> Outcome<Vec<Stroke>> {
    let strokes = keymap.strokes(group, locks, &loans.lent_keys());
    let own = |key: Key| strokes.get(&keysyms::of_key(key)).or_else(|| strokes.get(&keysyms::exact(key)));
    let levels = keymap.widest_type().1;
    let stroke =
        |loans: &Loans, key| own(key).cloned().or_else(|| loans.stroke(keysyms::exact(key), &levels, group));
    let batch = &keys[..batch_length(keys)];
    let needed = if loans.current.is_empty() { batch } else { &batch[..1] };
    if needed.iter().any(|&key| stroke(loans, key).is_none()) {
        let mut seen = HashSet::new();
        let lacking = keys
            .iter()
            .take(LOOK_AHEAD)
            .filter(|&&key| own(key).is_none() && seen.insert(keysyms::exact(key)));
        let wanted =
            lacking.map(|&key| [key, if chord { keysyms::capital(key) } else { key }].map(keysyms::exact));
        let place = shortcut_place(keys[0], chord).filter(|&place| keymap.is_non_ascii(place));
        loans.borrow(keymap, &wanted.collect::<Vec<_>>(), place)?;
    }
    Ok(batch.iter().map_while(|&key| stroke(loans, key)).collect())
}

/// Chromium knows a shortcut by its key's place and GTK by its symbol, so both must be right.
pub fn shortcut_place(key: Key, chord: bool) -> Option<Keycode> {
    match key {
        Key::Char(character) if chord => us_keycode(character),
        _ => None,
    }
}

/// Whether the key may do more than enter text. A space presses a button that a Tab has led to.
pub fn is_command_key(keys: &[Key], at: usize) -> bool {
    matches!(keys[at], Key::Char('\n' | '\r' | '\t')) || (at == 0 && keys[0] == Key::Char(' '))
}

fn batch_length(keys: &[Key]) -> usize {
    let most = keys.len().min(BATCH);
    (0..most).find(|&at| is_command_key(keys, at)).map_or(most, |at| at + 1)
}
