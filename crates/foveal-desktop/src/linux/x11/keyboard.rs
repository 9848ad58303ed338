//! Text and chords, through XTest.
//!
//! Keys go out in small batches. Each is checked, sent and tidied up after while the server serves
//! nobody else, so neither the focus nor the layout can change half way.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foveal_core::error::Acted;
use foveal_core::keys::{Chord, Key, Modifier};
use x11rb::protocol::xkb::{ConnectionExt as _, GetStateReply};
use x11rb::protocol::xproto::{
    ConnectionExt as _, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode, ModMask, Window,
};

use super::barrier::{self, Ack};
use super::batch::{is_command_key, plan, shortcut_place};
use super::call::{Call, Fault, Outcome};
use super::focus;
use super::input::NeedsUndo;
use super::keymap::{KEYBOARD, Keymap};
use super::loan::Loans;
use super::server::Server;
use crate::screen::{partly_typed, typable};

/// The focus is nowhere for a moment when it moves, and a window manager's shortcut is a short grab.
const FOCUS_GRACE: Duration = Duration::from_millis(100);
const RETRY_PACE: Duration = Duration::from_millis(10);
/// A program that answers no pings may never rest, as a game does not.
const IDLE_TIMEOUT: Duration = Duration::from_millis(100);

pub struct Keyboard {
    server: Arc<Server>,
    pub loans: Loans,
}

/// How far a call has got.
#[derive(Default)]
struct SendProgress {
    sent: usize,
    /// The acknowledgement of the last batch, while it is outstanding.
    ack: Option<Ack>,
}

impl Keyboard {
    pub fn new(server: Arc<Server>, needs_undo: Arc<NeedsUndo>) -> Self {
        Self { loans: Loans::new(server.clone(), needs_undo), server }
    }

    pub fn press(&mut self, call: &Call, chord: Chord, only_to: Option<Window>) -> Outcome<()> {
        let server = &*self.server;
        if let Some(place) = shortcut_place(chord.key, !chord.modifiers.is_empty())
            && let Ok(Some(window)) = focus::receiver(server, only_to)?
            && Keymap::read(server)?.is_non_ascii(place)
        {
            // That key may be about to be borrowed, so its earlier presses must have been read.
            Ack::ask(server, window)?.wait(server, call)?;
        }
        self.send(call, &[chord.key], &chord.modifiers, only_to)
    }

    pub fn type_text(&mut self, call: &Call, text: &str, only_to: Option<Window>) -> Outcome<()> {
        let keys: Vec<Key> = typable(text)?.into_iter().map(Key::Char).collect();
        self.send(call, &keys, &[], only_to)
    }

    fn send(
        &mut self,
        call: &Call,
        keys: &[Key],
        modifiers: &[Modifier],
        only_to: Option<Window>,
    ) -> Outcome<()> {
        let mut progress = SendProgress::default();
        let outcome = self.send_batches(call, keys, modifiers, only_to, &mut progress);
        let returned = self.loans.end(progress.ack);
        outcome.and(returned).map_err(|Fault(error)| Fault(partly_typed(error, progress.sent, keys.len())))
    }

    fn send_batches(
        &mut self,
        call: &Call,
        keys: &[Key],
        modifiers: &[Modifier],
        only_to: Option<Window>,
        progress: &mut SendProgress,
    ) -> Outcome<()> {
        let server = &*self.server.clone();
        let mut may_move_focus = true;
        while progress.sent < keys.len() {
            if let Some(window) = only_to.filter(|_| may_move_focus) {
                barrier::focus_settled(server, call, window)?;
            }
            self.loans.reclaim()?;
            let (rest, before) = (&keys[progress.sent..], self.loans.current.clone());
            let (count, receiver) = self.send_when_focused(call, rest, modifiers, only_to)?;
            progress.sent += count;
            may_move_focus = count > 0 && is_command_key(rest, count - 1);
            let borrowed = !self.loans.current.is_empty();
            if let Some(window) = receiver.filter(|_| borrowed || progress.sent < keys.len()) {
                match progress.ack.insert(Ack::ask(server, window)?) {
                    Ack::At(_) if !borrowed => {}
                    ack @ Ack::Idle { .. } if !borrowed => {
                        _ = ack.comes_within(server, call, IDLE_TIMEOUT)?
                    }
                    ack => ack.wait(server, call)?,
                }
                progress.ack = None;
            }
            if borrowed && progress.sent == keys.len() {
                self.loans.confirm(&Keymap::read(server)?)?;
            } else if self.loans.current != before && !before.is_empty() {
                // The window manager reloads the layout on every change, and manages no windows while it lags behind.
                barrier::window_manager(server, call)?;
            }
        }
        Ok(())
    }

    /// How many of the keys went out, and to whom.
    fn send_when_focused(
        &mut self,
        call: &Call,
        keys: &[Key],
        modifiers: &[Modifier],
        only_to: Option<Window>,
    ) -> Outcome<(usize, Option<Window>)> {
        let server = &*self.server.clone();
        let deadline = Instant::now() + FOCUS_GRACE;
        loop {
            let grab = server.grab()?;
            match focus::receiver(server, only_to)? {
                Ok(receiver) => return Ok((self.send_batch(call, keys, modifiers)?, receiver)),
                Err(refusal) if Instant::now() >= deadline => return Err(refusal),
                Err(_) => drop(grab),
            }
            std::thread::sleep(RETRY_PACE);
            call.check_cancelled()?;
        }
    }

    fn send_batch(&mut self, call: &Call, keys: &[Key], modifiers: &[Modifier]) -> Outcome<usize> {
        let server = &*self.server.clone();
        release_held_keys(server, call)?;
        let keymap = Keymap::read(server)?;
        let state = server.conn.xkb_get_state(KEYBOARD)?.reply()?;
        let locks = state.locked_mods & keymap.harmless_locks();
        let chord = keymap.modifier_keys(modifiers)?;
        let own_group = u8::from(state.locked_group);
        self.loans.confirm(&keymap)?;
        call.check_cancelled()?;
        let strokes = plan(&mut self.loans, &keymap, own_group, locks, keys, !modifiers.is_empty())?;

        let mut group = own_group;
        if state.mods != locks || state.group != state.locked_group {
            set_locks(server, locks, group)?;
        }
        for stroke in &strokes {
            if stroke.group != group {
                group = stroke.group;
                set_locks(server, locks, group)?;
            }
            let level = stroke.held.iter().filter(|key| !chord.contains(key));
            let held: Vec<Keycode> =
                chord.iter().chain(level).copied().filter(|&key| key != stroke.key).collect();
            holding(server, &held, || holding(server, &[stroke.key], || Ok(())))?;
        }
        restore_locks(server, &state).map_err(|fault| fault.acted(Acted::Unknown))?;
        Ok(strokes.len())
    }
}

pub fn holding(server: &Server, keys: &[Keycode], meanwhile: impl FnOnce() -> Outcome<()>) -> Outcome<()> {
    keys.iter().try_for_each(|&key| server.fake_input(KEY_PRESS_EVENT, key))?;
    meanwhile()?;
    keys.iter().rev().try_for_each(|&key| server.fake_input(KEY_RELEASE_EVENT, key))
}

/// Lifts the keys that a person holds. They are not pressed again, as nothing of ours would release them.
pub fn release_held_keys(server: &Server, call: &Call) -> Outcome<()> {
    let down = server.conn.query_keymap()?.reply()?.keys;
    call.check_cancelled()?;
    let mut held = (0..=Keycode::MAX).filter(|key| down[usize::from(key / 8)] & (1 << (key % 8)) != 0);
    held.try_for_each(|key| server.fake_input(KEY_RELEASE_EVENT, key))
}

/// It also clears what sticky keys have latched.
fn set_locks(server: &Server, locks: ModMask, group: u8) -> Outcome<()> {
    let all = ModMask::from(0xff_u16);
    server.conn.xkb_latch_lock_state(KEYBOARD, all, locks, true, group.into(), all, true, 0)?;
    Ok(())
}

/// A chord such as Alt+Shift may itself have switched the layout.
fn restore_locks(server: &Server, before: &GetStateReply) -> Outcome<()> {
    let now = server.conn.xkb_get_state(KEYBOARD)?.reply()?;
    if (now.locked_mods, now.locked_group) != (before.locked_mods, before.locked_group) {
        set_locks(server, before.locked_mods, before.locked_group.into())?;
        server.sync()?;
    }
    Ok(())
}
