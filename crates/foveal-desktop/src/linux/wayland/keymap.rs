//! A US keyboard, with whatever else is to be typed on the higher levels of its printing keys.
//!
//! Chromium drops or misreads keys by their evdev codes and X11 has only 248 codes, so spare codes won't do.

use std::fmt::Write;

use xkeysym::Keysym;

use foveal_core::keysyms::US_ROWS;

const SHIFT: u32 = 1;
const MOD3: u32 = 1 << 5;
const MOD5: u32 = 1 << 7;

/// The evdev code, symbol, modifier and its mask.
const MODIFIER_KEYS: [(u32, Keysym, &str, u32); 6] = [
    (29, Keysym::Control_L, "Control", 1 << 2),
    (56, Keysym::Alt_L, "Mod1", 1 << 3),
    (125, Keysym::Super_L, "Mod4", 1 << 6),
    (42, Keysym::Shift_L, "Shift", SHIFT),
    (84, Keysym::ISO_Level3_Shift, "Mod5", MOD5),
    (195, Keysym::ISO_Level5_Shift, "Mod3", MOD3),
];

const PRINTING_KEYS: usize = 47;
const SPARE_LEVELS: [u32; 3] = [MOD5, MOD3, MOD5 | MOD3];

const TAB: u32 = 15;
const NAMED_KEYS: [(u32, Keysym); 16] = [
    (1, Keysym::Escape),
    (14, Keysym::BackSpace),
    (TAB, Keysym::Tab),
    (28, Keysym::Return),
    (57, Keysym::space),
    (102, Keysym::Home),
    (103, Keysym::Up),
    (104, Keysym::Page_Up),
    (105, Keysym::Left),
    (106, Keysym::Right),
    (107, Keysym::End),
    (108, Keysym::Down),
    (109, Keysym::Page_Down),
    (110, Keysym::Insert),
    (111, Keysym::Delete),
    (127, Keysym::Menu),
];

/// A key, and the mask of the modifiers to hold around it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stroke {
    pub code: u32,
    pub modifiers: u32,
}

#[derive(Default)]
pub struct Keymap {
    extras: Vec<Keysym>,
}

impl Keymap {
    pub fn stroke(&self, symbol: Keysym) -> Option<Stroke> {
        if let Some((code, _)) = single_keys().find(|(_, single)| *single == symbol) {
            return Some(Stroke { code, modifiers: 0 });
        }
        if let Some((code, plain, _)) =
            printing_keys().find(|&(_, plain, shifted)| symbol == plain || symbol == shifted)
        {
            return Some(Stroke { code, modifiers: if symbol == plain { 0 } else { SHIFT } });
        }
        let slot = self.extras.iter().position(|extra| *extra == symbol)?;
        let (code, ..) = printing_keys().nth(slot % PRINTING_KEYS)?;
        Some(Stroke { code, modifiers: SPARE_LEVELS[slot / PRINTING_KEYS] })
    }

    /// Adds the symbols that it lacks, from the first, until it is full.
    pub fn add_symbols(&mut self, symbols: &[Keysym]) {
        for &symbol in symbols {
            if self.is_full() {
                break;
            }
            if self.stroke(symbol).is_none() {
                self.extras.push(symbol);
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.extras.len() == PRINTING_KEYS * SPARE_LEVELS.len()
    }

    /// In XKB's text format.
    pub fn text(&self) -> String {
        let (mut codes, mut keys) = (String::new(), String::new());
        let mut add = |code: u32, kind: &str, symbols: &[Keysym]| {
            let symbols: Vec<_> = symbols.iter().map(|symbol| format!("{:#x}", symbol.raw())).collect();
            let _ = writeln!(codes, "<K{code}> = {};", code + 8);
            let _ = writeln!(keys, "key <K{code}> {{ type = \"{kind}\", [ {} ] }};", symbols.join(", "));
        };
        for (code, symbol) in single_keys() {
            match code {
                TAB => add(code, "TWO_LEVEL", &[symbol, Keysym::ISO_Left_Tab]),
                _ => add(code, "ONE_LEVEL", &[symbol]),
            }
        }
        for (index, (code, plain, shifted)) in printing_keys().enumerate() {
            let mut symbols = vec![plain, shifted];
            symbols.extend(self.extras.iter().skip(index).step_by(PRINTING_KEYS));
            add(code, if symbols.len() > 2 { "SPARE" } else { "TWO_LEVEL" }, &symbols);
        }
        for (code, _, name, _) in MODIFIER_KEYS {
            let _ = writeln!(keys, "modifier_map {name} {{ <K{code}> }};");
        }
        format!(
            "xkb_keymap {{
xkb_keycodes \"foveal\" {{ minimum = 8; maximum = 255;\n{codes}}};
xkb_types \"foveal\" {{ include \"complete\"
type \"SPARE\" {{ modifiers = Shift+Mod3+Mod5; map[Shift] = 2;
map[Mod5] = 3; map[Mod3] = 4; map[Mod3+Mod5] = 5;
map[Shift+Mod5] = 3; map[Shift+Mod3] = 4; map[Shift+Mod3+Mod5] = 5; }}; }};
xkb_compatibility \"foveal\" {{ include \"complete\" }};
xkb_symbols \"foveal\" {{\n{keys}}};
}};\n\0"
        )
    }
}

/// The code and mask of each modifier key.
pub fn modifier_keys() -> impl DoubleEndedIterator<Item = (u32, u32)> {
    MODIFIER_KEYS.into_iter().map(|(code, _, _, mask)| (code, mask))
}

pub fn mask_of(symbol: Keysym) -> u32 {
    MODIFIER_KEYS.iter().find(|key| key.1 == symbol).map_or(0, |key| key.3)
}

fn single_keys() -> impl Iterator<Item = (u32, Keysym)> {
    let functions = (59..=68).chain(87..=88).chain(183..=194).zip((Keysym::F1.raw()..).map(Keysym::new));
    NAMED_KEYS.into_iter().chain(MODIFIER_KEYS.map(|(code, symbol, ..)| (code, symbol))).chain(functions)
}

fn printing_keys() -> impl Iterator<Item = (u32, Keysym, Keysym)> {
    let symbols = |row: &'static str| row.bytes().map(|ascii| Keysym::new(ascii.into()));
    US_ROWS.into_iter().flat_map(move |(first, plain, shifted)| {
        (u32::from(first)..)
            .zip(symbols(plain).zip(symbols(shifted)))
            .map(|(code, (plain, shifted))| (code, plain, shifted))
    })
}
