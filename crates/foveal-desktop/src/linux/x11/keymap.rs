//! The layout as the server has it: which key, with which modifiers, gives a symbol.

use std::collections::{BTreeMap, HashMap};

use foveal_core::error::Code;
use foveal_core::keys::Modifier;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xkb::{self, KeySymMap, KeyType, MapPart, SetMapAux};
use x11rb::protocol::xproto::{KEY_RELEASE_EVENT, Keycode, ModMask};
use xkeysym::Keysym;

use super::call::{Fault, Outcome};
use super::server::Server;
use foveal_core::keysyms;

pub const KEYBOARD: xkb::DeviceSpec = 0x100;
/// Beyond the space bar lie the keypad and media keys, which repeat some symbols.
const LAST_MAIN_KEY: Keycode = 65;

/// Every keymap has this key type first.
const ONE_LEVEL: u8 = 0;

/// What each key gives, level by level.
pub type Bindings = BTreeMap<Keycode, Vec<Keysym>>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stroke {
    pub group: u8,
    /// The modifier keys that choose the level.
    pub held: Vec<Keycode>,
    pub key: Keycode,
}

pub struct Keymap {
    device: u8,
    first: Keycode,
    keys: Vec<KeySymMap>,
    types: Vec<KeyType>,
    /// The modifier bits that each key sets.
    modifiers: HashMap<Keycode, u16>,
}

impl Keymap {
    pub fn read(server: &Server) -> Outcome<Self> {
        // The core keyboard takes on the layout of the device that last sent a key. A release of a key
        // that is up makes that ours, and reaches nobody.
        server.fake_input(KEY_RELEASE_EVENT, server.conn.setup().min_keycode)?;
        let full = MapPart::KEY_TYPES | MapPart::KEY_SYMS | MapPart::MODIFIER_MAP;
        let request = xkb::GetMapRequest { device_spec: KEYBOARD, full, ..Default::default() };
        let reply = server.conn.send_trait_request_with_reply(request)?.reply()?;
        let modifiers = reply.map.modmap_rtrn.unwrap_or_default();
        Ok(Self {
            device: reply.device_id,
            first: reply.first_key_sym,
            keys: reply.map.syms_rtrn.unwrap_or_default(),
            types: reply.map.types_rtrn.unwrap_or_default(),
            modifiers: modifiers.into_iter().map(|key| (key.keycode, key.mods.into())).collect(),
        })
    }

    /// The key type with the most levels that we can reach, and the keys to hold for each level.
    pub fn widest_type(&self) -> (u8, Vec<Vec<Keycode>>) {
        let levels = self.levels();
        let all = levels.iter().fold(0, |all, (_, bits)| all | bits);
        let fits = |kind: &KeyType| {
            usize::from(kind.num_levels) == levels.len()
                && u16::from(kind.mods_mask) == all
                && levels.iter().zip(0..).all(|((_, bits), level)| level_of(kind, *bits) == level)
        };
        match self.types.iter().position(fits) {
            Some(at) => (at as u8, levels.into_iter().map(|(held, _)| held).collect()),
            None => (ONE_LEVEL, vec![Vec::new()]),
        }
    }

    /// Each key must have a symbol for every level of the widest type.
    pub fn write(&self, server: &Server, bindings: &Bindings) -> Outcome<()> {
        let kind = self.widest_type().0;
        let key_of = |symbols: &[Keysym]| KeySymMap {
            kt_index: [kind, 0, 0, 0],
            group_info: 1,
            width: symbols.len() as u8,
            syms: symbols.iter().map(|symbol| symbol.raw()).collect(),
        };
        self.replace(server, bindings.iter().map(|(&code, symbols)| (code, key_of(symbols))).collect())
    }

    pub fn definition(&self, code: Keycode) -> Option<&KeySymMap> {
        self.keys.get(usize::from(code.checked_sub(self.first)?))
    }

    /// In one request, as every program reloads the layout for each. Naming the core keyboard by its id
    /// keeps the change off the real keyboards, whose layouts may differ from ours.
    pub fn replace(&self, server: &Server, mut new: BTreeMap<Keycode, KeySymMap>) -> Outcome<()> {
        let Some((&first, &last)) = new.keys().min().zip(new.keys().max()) else { return Ok(()) };
        let range = self.keys().filter(|(code, _)| (first..=last).contains(code));
        let keys: Vec<_> =
            range.map(|(code, old)| new.remove(&code).unwrap_or_else(|| old.clone())).collect();
        let setup = server.conn.setup();
        let request = xkb::SetMapRequest {
            device_spec: self.device.into(),
            min_key_code: setup.min_keycode,
            max_key_code: setup.max_keycode,
            first_key_sym: first,
            n_key_syms: keys.len() as u8,
            total_syms: keys.iter().map(|key| key.syms.len() as u16).sum(),
            values: std::borrow::Cow::Owned(SetMapAux::new().syms(keys)),
            flags: 0u16.into(),
            virtual_mods: 0u16.into(),
            first_type: 0,
            n_types: 0,
            first_key_action: 0,
            n_key_actions: 0,
            total_actions: 0,
            first_key_behavior: 0,
            n_key_behaviors: 0,
            total_key_behaviors: 0,
            first_key_explicit: 0,
            n_key_explicit: 0,
            total_key_explicit: 0,
            first_mod_map_key: 0,
            n_mod_map_keys: 0,
            total_mod_map_keys: 0,
            first_v_mod_map_key: 0,
            n_v_mod_map_keys: 0,
            total_v_mod_map_keys: 0,
        };
        Ok(server.conn.send_trait_request_without_reply(request)?.check()?)
    }

    fn keys(&self) -> impl Iterator<Item = (Keycode, &KeySymMap)> {
        (self.first..=Keycode::MAX).zip(&self.keys)
    }

    /// Keys that mean nothing. The very first is no key at all to some toolkits.
    pub fn spare_keys(&self) -> impl Iterator<Item = Keycode> {
        let unused = |(code, key): &(Keycode, &KeySymMap)| {
            key.syms.iter().all(|&symbol| symbol == 0) && !self.modifiers.contains_key(code)
        };
        self.keys().skip(1).filter(unused).map(|(code, _)| code)
    }

    pub fn first_symbol(&self, code: Keycode) -> Option<Keysym> {
        self.definition(code)?.syms.first().copied().map(Keysym::new)
    }

    /// The key gives a letter beyond ASCII, as those of a Russian layout do.
    pub fn is_non_ascii(&self, code: Keycode) -> bool {
        self.first_symbol(code)
            .and_then(Keysym::key_char)
            .is_some_and(|it| it.is_alphabetic() && !it.is_ascii())
    }

    /// The key, and the bits that it sets.
    fn modifier(&self, symbol: Keysym) -> Option<(Keycode, u16)> {
        let mut keys = self.keys().filter(|(_, key)| key.syms.first() == Some(&symbol.raw()));
        keys.find_map(|(code, _)| Some((code, *self.modifiers.get(&code)?)))
    }

    pub fn modifier_keys(&self, modifiers: &[Modifier]) -> Outcome<Vec<Keycode>> {
        let key_of = |&modifier: &Modifier| {
            let left = keysyms::of_modifier(modifier);
            // Each right-hand symbol follows its left-hand one.
            let found = self.modifier(left).or_else(|| self.modifier(Keysym::new(left.raw() + 1)));
            found.map(|(code, _)| code).ok_or_else(|| {
                let message = format!("the keyboard layout has no {modifier:?} key");
                Fault::new(Code::Unsupported, message, "choose a layout with one, such as `setxkbmap us`")
            })
        };
        modifiers.iter().map(key_of).collect()
    }

    /// Num Lock changes only the keypad, so it may stay on.
    pub fn harmless_locks(&self) -> ModMask {
        self.modifier(Keysym::Num_Lock).map_or(0, |(_, bits)| bits).into()
    }

    /// No modifier, Shift, AltGr and both, as far as the layout has them: the keys, and the bits they set.
    fn levels(&self) -> Vec<(Vec<Keycode>, u16)> {
        let mut levels = vec![(Vec::new(), 0)];
        for (key, its) in
            [Keysym::Shift_L, Keysym::ISO_Level3_Shift].map(|it| self.modifier(it)).into_iter().flatten()
        {
            for (held, bits) in levels.clone() {
                levels.push(([vec![key], held].concat(), bits | its));
            }
        }
        levels
    }

    /// The simplest stroke for each symbol, in `group` if it is there. It leaves out the `lent` keys.
    pub fn strokes(&self, group: u8, locked: ModMask, lent: &[Keycode]) -> HashMap<Keysym, Stroke> {
        let levels = self.levels();
        let groups = self.keys.iter().map(|key| key.group_info & 0x0f).max().unwrap_or(1);
        let mut strokes = HashMap::new();
        for group in std::iter::once(group).chain((0..groups).filter(|&other| other != group)) {
            for main in [true, false] {
                for (held, bits) in &levels {
                    let bits = bits | u16::from(locked);
                    let keys = self
                        .keys()
                        .filter(|(code, _)| (*code <= LAST_MAIN_KEY) == main && !lent.contains(code));
                    for (code, key) in keys {
                        let Some(symbol) = self.symbol(key, group, bits) else { continue };
                        strokes.entry(symbol).or_insert_with(|| Stroke {
                            group,
                            held: held.clone(),
                            key: code,
                        });
                    }
                }
            }
        }
        strokes
    }

    fn symbol(&self, key: &KeySymMap, group: u8, bits: u16) -> Option<Keysym> {
        const CLAMP: u8 = 0x40;
        const REDIRECT: u8 = 0x80;
        let group = match key.group_info & 0x0f {
            0 => return None,
            groups if group < groups => group,
            groups if key.group_info & CLAMP != 0 => groups - 1,
            groups if key.group_info & REDIRECT != 0 => {
                Some(key.group_info >> 4 & 3).filter(|&to| to < groups).unwrap_or(0)
            }
            groups => group % groups,
        };
        let kind = self.types.get(usize::from(*key.kt_index.get(usize::from(group))?))?;
        let at = usize::from(group) * usize::from(key.width) + usize::from(level_of(kind, bits));
        key.syms.get(at).copied().filter(|&symbol| symbol != 0).map(Keysym::new)
    }
}

fn level_of(kind: &KeyType, bits: u16) -> u8 {
    let bits = bits & u16::from(kind.mods_mask);
    kind.map
        .iter()
        .find(|entry| entry.active && u16::from(entry.mods_mask) == bits)
        .map_or(0, |entry| entry.level)
}

/// Where a US keyboard has the character.
pub fn us_keycode(character: char) -> Option<Keycode> {
    // X11's key codes are evdev's plus 8.
    keysyms::US_ROWS.iter().find_map(|(first, row, _)| Some(first + 8 + row.find(character)? as u8))
}
