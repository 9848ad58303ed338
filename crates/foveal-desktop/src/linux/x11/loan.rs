//! Spare keys, borrowed for symbols that the layout lacks.
//!
//! An application looks a key up when it gets to the press, not when that was sent. So a key keeps
//! its symbol until the application's `Ack` has come, however long that takes.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use foveal_core::error::Code;
use x11rb::protocol::xkb::KeySymMap;
use x11rb::protocol::xproto::Keycode;
use xkeysym::Keysym;

use super::barrier::Ack;
use super::call::{Call, Fault, Outcome};
use super::input::NeedsUndo;
use super::keymap::{Bindings, Keymap, Stroke};
use super::server::Server;

pub struct Loans {
    server: Arc<Server>,
    needs_undo: Arc<NeedsUndo>,
    /// The keys that the running call has borrowed.
    pub current: Bindings,
    /// The keys of calls that ended before their application had caught up.
    overdue: Vec<(Bindings, Ack)>,
    /// What each lent key was before.
    originals: HashMap<Keycode, KeySymMap>,
}

impl Loans {
    pub fn new(server: Arc<Server>, needs_undo: Arc<NeedsUndo>) -> Self {
        Self { server, needs_undo, current: Bindings::new(), overdue: Vec::new(), originals: HashMap::new() }
    }

    pub fn any_overdue(&self) -> bool {
        !self.overdue.is_empty()
    }

    pub fn lent_keys(&self) -> Vec<Keycode> {
        self.overdue.iter().flat_map(|(keys, _)| keys.keys()).chain(self.current.keys()).copied().collect()
    }

    /// How to type the symbol with the running call's keys.
    pub fn stroke(&self, symbol: Keysym, levels: &[Vec<Keycode>], group: u8) -> Option<Stroke> {
        self.current.iter().find_map(|(&key, symbols)| {
            let held = levels.get(symbols.iter().position(|&its| its == symbol)?)?.clone();
            Some(Stroke { group, held, key })
        })
    }

    /// Puts as many of the symbols on spare keys as fit, in place of the running call's earlier ones,
    /// whose `Ack`s must have come. Each comes with what Shift gives, if that level is left over.
    /// With `place`, the one symbol goes on that key instead, though the layout uses it.
    pub fn borrow(&mut self, keymap: &Keymap, wanted: &[[Keysym; 2]], place: Option<Keycode>) -> Outcome<()> {
        let keys: Vec<Keycode> = match place.filter(|key| !self.lent_keys().contains(key)) {
            Some(key) => vec![key],
            None => keymap.spare_keys().chain(self.current.keys().copied()).collect(),
        };
        let levels = keymap.widest_type().1.len();
        let mut bindings = Bindings::new();
        for (at, (key, pair)) in keys.iter().zip(wanted).enumerate() {
            let symbol =
                |level: usize| wanted.get(level * keys.len() + at).map_or(pair[level % 2], |it| it[0]);
            bindings.insert(*key, (0..levels).map(symbol).collect());
        }
        if bindings.is_empty() {
            let cause = match self.any_overdue() {
                true => "an application that does not answer still needs the spare keys",
                false => "has no spare key",
            };
            let message = format!("the keyboard layout lacks a character, and {cause}");
            return Err(Fault::new(Code::Unsupported, message, "paste the text from the clipboard"));
        }
        for &key in bindings.keys().filter(|key| !self.current.contains_key(key)) {
            self.originals.insert(key, keymap.definition(key).cloned().unwrap_or_default());
        }
        self.needs_undo.keymap.store(true, Ordering::SeqCst);
        keymap.write(&self.server, &bindings)?;
        self.current.extend(bindings);
        Ok(())
    }

    /// Fails if the application may have looked the last presses up in another layout.
    pub fn confirm(&self, keymap: &Keymap) -> Outcome<()> {
        if self.current.iter().all(|(&key, symbols)| keymap.first_symbol(key) == Some(symbols[0])) {
            return Ok(());
        }
        let message = "the keyboard was used or its layout changed meanwhile, so characters may be missing";
        Err(Fault::new(Code::ValueMismatch, message, "`read` to see what arrived"))
    }

    /// Gives the running call's keys back: now, or once the outstanding `Ack` has come.
    pub fn end(&mut self, outstanding: Option<Ack>) -> Outcome<()> {
        let keys = std::mem::take(&mut self.current);
        match outstanding {
            _ if keys.is_empty() => Ok(()),
            Some(ack) => {
                self.overdue.push((keys, ack));
                Ok(())
            }
            None => self.give_back(keys),
        }
    }

    pub fn reclaim(&mut self) -> Outcome<()> {
        for at in (0..self.overdue.len()).rev() {
            if self.overdue[at].1.comes_within(&self.server, &Call::default(), Duration::ZERO).unwrap_or(true)
            {
                let (keys, _) = self.overdue.remove(at);
                self.give_back(keys)?;
            }
        }
        Ok(())
    }

    /// At the very end, the user's layout matters more than a stopped application's last letters.
    pub fn reclaim_all(&mut self, limit: Duration) -> Outcome<()> {
        while let Some((keys, mut ack)) = self.overdue.pop() {
            ack.comes_within(&self.server, &Call::default(), limit)?;
            self.give_back(keys)?;
        }
        Ok(())
    }

    fn give_back(&mut self, mut keys: Bindings) -> Outcome<()> {
        // The user may have loaded another layout meanwhile.
        let keymap = Keymap::read(&self.server)?;
        keys.retain(|&key, symbols| keymap.first_symbol(key) == Some(symbols[0]));
        let originals = keys.into_keys().filter_map(|key| self.originals.remove_entry(&key));
        keymap.replace(&self.server, originals.collect())?;
        self.needs_undo.keymap.store(self.any_overdue() || !self.current.is_empty(), Ordering::SeqCst);
        Ok(())
    }
}
