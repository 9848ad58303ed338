//! Clicks, keys and text, each sent only where it is meant to go.

use std::sync::Arc;

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Chord, Modifier};
use foveal_core::surface::Button;
use wayland_client::protocol::wl_pointer::Axis;
use xkeysym::Keysym;

use super::keyboard::{self, Keyboard};
use super::keymap::Stroke;
use super::link::Link;
use super::pointer::Pointer;
use super::sway::Sway;
use super::throttle::Throttle;
use super::tree::window_at;
use super::{no_windows, outputs};
use crate::screen::{Handle, Layout, partly_typed};

/// How many strokes or notches are sent between two checks of the focus and the backlogs.
const BATCH: usize = 16;

pub struct Input {
    link: Arc<Link>,
    sway: Option<Arc<Sway>>,
    pointer: Result<Pointer>,
    keyboard: Result<Keyboard>,
    throttle: Throttle,
}

/// Releases the button if the call that presses it fails or is cancelled.
struct ReleaseGuard<'a>(Option<&'a Input>);

impl Input {
    /// The devices are made at once: on a seat with no keyboard, no window counts itself as focused.
    pub async fn new(link: Arc<Link>, sway: Option<Arc<Sway>>) -> Result<Self> {
        let keyboard = match Keyboard::new(&link).await {
            Err(error) if error.code != Code::Unsupported => return Err(error),
            keyboard => keyboard,
        };
        let pointer = Pointer::new(&link);
        Ok(Self { throttle: Throttle::new(link.clone()), link, sway, pointer, keyboard })
    }

    pub fn is_offered(&self) -> bool {
        self.pointer.is_ok() && self.keyboard.is_ok()
    }

    pub async fn move_pointer(&self, to: Point) -> Result<()> {
        let pointer = self.pointer_for(Some(to)).await?;
        let monitors: Vec<Rect> =
            outputs::monitors(&self.link).await?.iter().map(|monitor| monitor.rect).collect();
        // The compositor would take the nearest point that is on one.
        let on_screen = monitors.iter().any(|monitor| monitor.contains(to));
        let Some(layout) = Rect::around(monitors).filter(|_| on_screen) else {
            let [x, y] = to.shown();
            return Err(Error::bad_input(format!("{x},{y} is on no monitor"), "give a point on the screen"));
        };
        self.throttle.send(|| pointer.move_to(to, layout)).await
    }

    pub async fn click(&self, button: Button, count: u8, modifiers: &[Modifier]) -> Result<()> {
        let pointer = self.pointer_for(None).await?;
        let clicks = || (0..count).for_each(|_| pointer.click(button));
        if modifiers.is_empty() {
            return self.throttle.send(clicks).await;
        }
        let keyboard = self.keyboard.as_ref().map_err(Error::clone)?;
        let _loaded = keyboard.load(&self.link, &[]).await?;
        self.throttle.send(|| keyboard.holding(keyboard::mask_of(modifiers), clicks)).await
    }

    pub async fn hold_button(&self, down: bool) -> Result<()> {
        let mut pressing = ReleaseGuard(Some(self));
        let pointer =
            if down { self.pointer_for(None).await? } else { self.pointer.as_ref().map_err(Error::clone)? };
        self.throttle.send(|| pointer.hold(down)).await?;
        pressing.0 = None;
        Ok(())
    }

    pub async fn turn_wheel(&self, across: i32, down: i32) -> Result<()> {
        let pointer = self.pointer_for(None).await?;
        for (axis, notches) in [(Axis::HorizontalScroll, across), (Axis::VerticalScroll, down)] {
            for left in (1..=notches.unsigned_abs() as usize).rev().step_by(BATCH) {
                self.throttle
                    .send(|| (0..left.min(BATCH)).for_each(|_| pointer.notch(axis, notches.signum())))
                    .await?;
            }
        }
        Ok(())
    }

    pub async fn press(&self, chord: &Chord, only_to: Option<Handle>) -> Result<()> {
        self.send_keys(&[keyboard::symbol_of(chord)], keyboard::mask_of(&chord.modifiers), only_to)
            .await
            .map(drop)
    }

    pub async fn type_text(&self, text: &str, only_to: Option<Handle>) -> Result<()> {
        self.keyboard.as_ref().map_err(Error::clone)?;
        let symbols = keyboard::symbols_of(text)?;
        let mut typed = 0;
        while typed < symbols.len() {
            let batch = self.send_keys(&symbols[typed..], 0, only_to).await;
            typed += batch.map_err(|error| partly_typed(error, typed, symbols.len()))?;
            if let Some(window) = only_to.filter(|_| typed < symbols.len()) {
                // Keys that it has not read yet may be about to move the focus.
                self.await_taken(window).await.map_err(|error| partly_typed(error, typed, symbols.len()))?;
            }
        }
        Ok(())
    }

    /// Keys are never down between calls, so there is only the button.
    pub fn release_all(&self) {
        if let Ok(pointer) = &self.pointer {
            pointer.hold(false);
            self.link.flush();
        }
    }

    pub async fn await_taken(&self, window: Handle) -> Result<()> {
        self.throttle.await_taken(self.layout().await?.window(window)).await
    }

    /// Sends one batch from the start of `symbols`, and says how many that was.
    async fn send_keys(&self, symbols: &[Keysym], modifiers: u32, only_to: Option<Handle>) -> Result<usize> {
        let keyboard = self.keyboard.as_ref().map_err(Error::clone)?;
        if only_to.is_some() && self.sway.is_none() {
            return Err(no_windows());
        }
        let loaded = keyboard.load(&self.link, symbols).await?;
        loop {
            let layout = self.layout().await?;
            if only_to.is_some() && layout.active != only_to {
                return Err(Error::new(Code::Covered, "the window does not have the keyboard")
                    .hint("`look` at what has come in front of it"));
            }
            if !self.throttle.await_listening(layout.active_window()).await? {
                break;
            }
        }
        // Enter is the key that most often opens or closes a window.
        let line = symbols.iter().take(BATCH).position(|&symbol| symbol == Keysym::Return);
        let batch = symbols.iter().take(line.map_or(BATCH, |end| end + 1));
        let strokes: Vec<Stroke> = batch.map_while(|&symbol| loaded.keymap.stroke(symbol)).collect();
        let send_keys = |stroke: &Stroke| {
            keyboard.send_keys(Stroke { modifiers: stroke.modifiers | modifiers, ..*stroke })
        };
        self.throttle.send(|| strokes.iter().for_each(send_keys)).await?;
        Ok(strokes.len())
    }

    /// The pointer, once the window at the point, or else the one under it, listens.
    async fn pointer_for(&self, point: Option<Point>) -> Result<&Pointer> {
        let pointer = self.pointer.as_ref().map_err(Error::clone)?;
        let layout = self.layout().await?;
        self.throttle
            .await_listening(point.or(pointer.place()).and_then(|point| window_at(&layout, point)))
            .await?;
        Ok(pointer)
    }

    /// Returns the windows, which only sway tells.
    pub async fn layout(&self) -> Result<Layout> {
        match &self.sway {
            Some(sway) => sway.layout().await,
            None => Ok(Layout::default()),
        }
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        self.release_all();
    }
}

impl Drop for ReleaseGuard<'_> {
    fn drop(&mut self) {
        if let Some(input) = self.0 {
            input.release_all();
        }
    }
}
