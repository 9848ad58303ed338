//! The pointer and the keyboard of a remote screen.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use foveal_core::element::ElementId;
use foveal_core::error::{Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::keysyms::{self, US_ROWS};
use foveal_core::lock;
use foveal_core::surface::*;
use tokio::time::sleep;
use vnc::X11Event;

use crate::RemoteScreen;

/// Nothing tells when the remote application has taken the input, so "nothing changed" takes this long to say.
const LONGEST_TO_ANSWER: Duration = Duration::from_millis(600);
const QUIET: Duration = Duration::from_millis(200);
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(520);
/// Toolkits ignore a press that comes with the pointer's arrival, and a virtual machine drops keys that come at once.
const POINTER_PACE: Duration = Duration::from_millis(20);
const KEY_PACE: Duration = Duration::from_millis(4);
const NOTCH: f64 = 60.0;
const MOST_NOTCHES: f64 = 100.0;
const LEFT_BUTTON: u8 = 1;

#[derive(Default)]
pub struct Hands {
    pointer: Point,
    buttons: u8,
    keys: Vec<Modifier>,
    last_click: Option<(Point, Instant)>,
    /// The count of drawings when input was last given, until that has settled.
    unanswered: Option<u64>,
    /// It grows when input has had something drawn.
    pub revision: u64,
    pub turns_of_the_wheel: u64,
}

impl RemoteScreen {
    fn send(&self, event: X11Event) -> Result<()> {
        lock(&self.hands).unanswered = Some(self.connection.screen()?.drawings);
        self.connection.send(event)
    }

    fn set_pointer(&self, at: Point, buttons: u8) -> Result<()> {
        {
            let hands = &mut *lock(&self.hands);
            (hands.pointer, hands.buttons) = (at, buttons);
        }
        self.send(X11Event::PointerEvent((at.x as u16, at.y as u16, buttons).into()))
    }

    fn set_key(&self, key: Key, is_down: bool) -> Result<()> {
        self.send(X11Event::KeyEvent((keysyms::of_key(key).raw(), is_down).into()))
    }

    fn hold(&self, keys: &[Modifier]) -> Result<()> {
        let held = std::mem::replace(&mut lock(&self.hands).keys, keys.into());
        held.iter()
            .filter(|it| !keys.contains(it))
            .try_for_each(|&it| self.set_key(Key::Modifier(it), false))?;
        keys.iter().filter(|it| !held.contains(it)).try_for_each(|&it| self.set_key(Key::Modifier(it), true))
    }

    /// A virtual machine's server presses the key that has the symbol, and leaves Shift to the client.
    async fn strike(&self, key: Key, modifiers: &[Modifier]) -> Result<()> {
        let key = if modifiers.contains(&Modifier::Shift) { keysyms::capital(key) } else { key };
        let needs_shift = matches!(key, Key::Char(it) if US_ROWS.iter().any(|row| row.2.contains(it)));
        let shift = (needs_shift && !modifiers.contains(&Modifier::Shift)).then_some(Modifier::Shift);
        self.hold(&Vec::from_iter(modifiers.iter().copied().chain(shift)))?;
        self.set_key(key, true).and(self.set_key(key, false)).and(self.hold(&[]))?;
        sleep(KEY_PACE).await;
        Ok(())
    }

    async fn click(&self, at: Point, button: Button, count: u8, modifiers: &[Modifier]) -> Result<()> {
        let last =
            lock(&self.hands).last_click.filter(|(point, _)| (point.x - at.x).hypot(point.y - at.y) <= 8.0);
        sleep(last.map_or(POINTER_PACE, |(_, when)| {
            DOUBLE_CLICK_TIME.saturating_sub(when.elapsed()).max(POINTER_PACE)
        }))
        .await;
        let mask = match button {
            Button::Left => LEFT_BUTTON,
            Button::Middle => 2,
            Button::Right => 4,
        };
        self.hold(modifiers)?;
        for buttons in (0..count).flat_map(|_| [mask, 0]) {
            self.set_pointer(at, buttons)?;
            sleep(POINTER_PACE).await;
        }
        lock(&self.hands).last_click = Some((at, Instant::now()));
        self.hold(&[])
    }

    /// Each notch is a press of a button of its own.
    fn turn_wheel(&self, at: Point, distance: f64, [back, forth]: [u8; 2]) -> Result<()> {
        let mask = if distance < 0.0 { back } else { forth };
        let notches = (distance.abs() / NOTCH).ceil().min(MOST_NOTCHES) as usize;
        lock(&self.hands).turns_of_the_wheel += 1;
        (0..notches).flat_map(|_| [mask, 0]).try_for_each(|buttons| self.set_pointer(at, buttons))
    }
}

#[async_trait]
impl Input for RemoteScreen {
    async fn begin_action(&self) -> Result<()> {
        Ok(())
    }

    async fn settle(&self, timeouts: SettleTimeouts) -> Result<bool> {
        let Some(drawings) = lock(&self.hands).unanswered else { return Ok(true) };
        let end = Instant::now() + timeouts.cap;
        let mut wait = if self.connection.screen()?.drawings == drawings { LONGEST_TO_ANSWER } else { QUIET };
        while self.connection.await_drawing(wait.min(end.saturating_duration_since(Instant::now()))).await? {
            wait = QUIET;
        }
        let hands = &mut *lock(&self.hands);
        hands.revision += u64::from(self.connection.screen()?.drawings != drawings);
        hands.unanswered.take_if(|_| Instant::now() < end);
        Ok(hands.unanswered.is_none())
    }

    fn end_action(&self) {
        let Hands { pointer, buttons, .. } = *lock(&self.hands);
        let _ = (self.hold(&[]), (buttons != 0).then(|| self.set_pointer(pointer, 0)));
        lock(&self.hands).unanswered = None;
    }

    async fn reveal(&self, _: ElementId) -> Result<()> {
        Ok(())
    }

    async fn aim(&self, _: ElementId, _: &Intent, crop: Option<Rect>) -> Result<HitTest> {
        Ok(HitTest::At(crop.unwrap_or(self.connection.screen()?.bounds()).center()))
    }

    async fn point(&self, at: Point, gesture: &Gesture, _: Option<ElementId>) -> Result<Delivery> {
        let held = lock(&self.hands).buttons;
        self.set_pointer(at, held)?;
        match gesture {
            Gesture::Click { button, count, modifiers } => self.click(at, *button, *count, modifiers).await?,
            Gesture::Wheel { dx, dy } => {
                self.turn_wheel(at, *dy, [8, 16]).and(self.turn_wheel(at, *dx, [32, 64]))?
            }
            Gesture::Hover | Gesture::DragMove => sleep(POINTER_PACE).await,
            Gesture::DragStart | Gesture::DragEnd => {
                sleep(POINTER_PACE).await;
                self.set_pointer(at, if *gesture == Gesture::DragStart { LEFT_BUTTON } else { 0 })?;
            }
        }
        Ok(Delivery::Delivered)
    }

    async fn press(&self, chord: &Chord) -> Result<()> {
        self.strike(chord.key, &chord.modifiers).await
    }

    async fn hold_keys(&self, keys: &[Modifier]) -> Result<()> {
        self.hold(keys)
    }

    async fn type_text(&self, typing: &Typing<'_>) -> Result<()> {
        for letter in typing.text.chars() {
            self.strike(Key::Char(letter), &[]).await?;
            typing.typed.fetch_add(1, Ordering::Relaxed);
        }
        Ok(())
    }

    /// The protocol's clipboard holds only Latin-1, and nothing tells which keys would paste.
    async fn insert_text(&self, _: ElementId, _: &str, _: Insertion) -> Result<bool> {
        Ok(false)
    }
}

/// The screen has no fields of its own.
#[async_trait]
impl Fields for RemoteScreen {
    async fn focus(&self, _: ElementId, _: Caret) -> Result<bool> {
        Ok(true)
    }

    async fn value(&self, _: ElementId) -> Result<String> {
        Err(Error::vanished())
    }

    async fn assign(&self, _: ElementId, _: &str) -> Result<bool> {
        Ok(false)
    }

    async fn choices(&self, _: ElementId) -> Result<Vec<Choice>> {
        Ok(Vec::new())
    }

    async fn choose(&self, _: ElementId, _: &[usize]) -> Result<()> {
        Err(Error::vanished())
    }
}
