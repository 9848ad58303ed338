//! The virtual keyboard. A stroke is written in one piece, so no key stays down while anything is awaited.

use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use foveal_core::error::{Error, Result};
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::keysyms;
use tokio::sync::{Mutex, MutexGuard};
use wayland_client::delegate_noop;
use wayland_client::protocol::wl_keyboard::{self, KeymapFormat, WlKeyboard};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1;
use xkeysym::Keysym;

use super::keymap::{self, Keymap, Stroke};
use super::lacks;
use super::link::Link;
use super::pointer::now;
use super::state::{State, on_event};
use crate::linux::memory_file;
use crate::screen::typable;

/// X11 programs look a key up when they get to it, in the keymap of that moment.
const KEYMAP_RESET_DELAY: Duration = Duration::from_millis(100);

pub struct Keyboard {
    device: ZwpVirtualKeyboardV1,
    loaded: Mutex<Loaded>,
}

#[derive(Default)]
pub struct Loaded {
    pub keymap: Keymap,
    /// The seat's count of keymaps just after ours. Sway puts its own on our keyboard when it reloads.
    announced: Option<u64>,
}

impl Keyboard {
    pub async fn new(link: &Link) -> Result<Self> {
        let missing = |what| lacks(what, "press keys");
        let manager: ZwpVirtualKeyboardManagerV1 = link.bind().ok_or_else(|| missing("virtual-keyboard"))?;
        let seat = link.state().seat.clone().ok_or_else(|| missing("a seat"))?;
        let mut keyboard = Self {
            device: manager.create_virtual_keyboard(&seat, &link.queue, ()),
            loaded: Mutex::default(),
        };
        keyboard.upload(&Keymap::default())?;
        link.sync().await?;
        if !link.state().has_keyboard {
            return Err(missing("a seat that takes a virtual keyboard"));
        }
        seat.get_keyboard(&link.queue, ());
        link.sync().await?;
        keyboard.loaded.get_mut().announced = Some(link.state().keymaps);
        Ok(keyboard)
    }

    /// Gives the compositor a keymap with the first symbol, and as many of the next as fit.
    pub async fn load(&self, link: &Link, symbols: &[Keysym]) -> Result<MutexGuard<'_, Loaded>> {
        let mut loaded = self.loaded.lock().await;
        if symbols.first().is_some_and(|&first| loaded.keymap.stroke(first).is_none()) {
            if loaded.keymap.is_full() {
                tokio::time::sleep(KEYMAP_RESET_DELAY).await;
                loaded.keymap = Keymap::default();
            }
            loaded.keymap.add_symbols(symbols);
            loaded.announced = None;
        }
        link.sync().await?;
        if loaded.announced != Some(link.state().keymaps) {
            self.upload(&loaded.keymap)?;
            link.sync().await?;
            loaded.announced = Some(link.state().keymaps);
        }
        Ok(loaded)
    }

    fn upload(&self, keymap: &Keymap) -> Result<()> {
        let text = keymap.text();
        let memory =
            memory_file(text.len()).and_then(|file| file.write_all_at(text.as_bytes(), 0).map(|()| file));
        let memory = memory.map_err(|cause| Error::io("write a keymap", cause).hint("free some memory"))?;
        self.device.keymap(KeymapFormat::XkbV1.into(), memory.as_fd(), text.len() as u32);
        Ok(())
    }

    pub fn send_keys(&self, stroke: Stroke) {
        let own = keymap::modifier_keys().find(|(code, _)| *code == stroke.code).map(|(_, mask)| mask);
        self.holding(stroke.modifiers | own.unwrap_or(0), || {
            if own.is_none() {
                self.device.key(now(), stroke.code, 1);
                self.device.key(now(), stroke.code, 0);
            }
        });
    }

    /// Wayland programs go by the mask, and Xwayland by the keys.
    pub fn holding(&self, modifiers: u32, act: impl FnOnce()) {
        let keys = || keymap::modifier_keys().filter(|(_, mask)| modifiers & mask != 0);
        let mut held = 0;
        let mut turn = |(code, mask): (u32, u32)| {
            held ^= mask;
            self.device.key(now(), code, u32::from(held & mask != 0));
            self.device.modifiers(held, 0, 0, 0);
        };
        keys().for_each(&mut turn);
        act();
        keys().rev().for_each(turn);
    }
}

pub fn mask_of(modifiers: &[Modifier]) -> u32 {
    modifiers.iter().fold(0, |mask, &modifier| mask | keymap::mask_of(keysyms::of_modifier(modifier)))
}

pub fn symbol_of(chord: &Chord) -> Keysym {
    // Shift does not choose between the keymap's spare levels.
    let is_spare = matches!(chord.key, Key::Char(letter) if !letter.is_ascii());
    let is_shifted = is_spare && chord.modifiers.contains(&Modifier::Shift);
    keysyms::of_key(if is_shifted { keysyms::capital(chord.key) } else { chord.key })
}

pub fn symbols_of(text: &str) -> Result<Vec<Keysym>> {
    Ok(typable(text)?.into_iter().map(Key::Char).map(keysyms::exact).collect())
}

on_event!(WlKeyboard, (), |state, _, event, ()| {
    if let wl_keyboard::Event::Keymap { .. } = event {
        state.keymaps += 1;
    }
});

delegate_noop!(State: ZwpVirtualKeyboardManagerV1);
delegate_noop!(State: ZwpVirtualKeyboardV1);
