//! The pointer, through XTest.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use foveal_core::error::Code;
use foveal_core::geometry::Point;
use foveal_core::keys::Modifier;
use foveal_core::surface::Button;
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, KeyButMask, MOTION_NOTIFY_EVENT, Window,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::barrier;
use super::call::{Call, Fault, Outcome};
use super::input::NeedsUndo;
use super::keyboard::{holding, release_held_keys};
use super::keymap::Keymap;
use super::server::Server;
use super::stack::Stack;

/// How long a program may keep the pointer frozen before a move counts as failed.
const FROZEN_POINTER_TIMEOUT: Duration = Duration::from_secs(1);
const MOVE_RETRY_INTERVAL: Duration = Duration::from_millis(2);

const LEFT: u8 = 1;
const MIDDLE: u8 = 2;
const RIGHT: u8 = 3;
const WHEEL_UP: u8 = 4;
const WHEEL_DOWN: u8 = 5;
const WHEEL_LEFT: u8 = 6;
const WHEEL_RIGHT: u8 = 7;

pub struct Pointer {
    server: Arc<Server>,
    needs_undo: Arc<NeedsUndo>,
    held: Option<u8>,
}

fn pixel_of(point: Point) -> Option<(i16, i16)> {
    let whole = |at: f64| (0.0..f64::from(i16::MAX)).contains(&at).then_some(at as i16);
    whole(point.x).zip(whole(point.y))
}

pub fn window_at(server: &Server, point: Point) -> Outcome<Option<Window>> {
    let Some((x, y)) = pixel_of(point) else { return Ok(None) };
    // The server picks the child as it does for a press, by its shapes.
    let frame = server.conn.translate_coordinates(server.root, server.root, x, y)?.reply()?.child;
    if frame == NONE {
        return Ok(None);
    }
    Ok(Some(Stack::read(server)?.tops.iter().rfind(|top| top.frame == frame).map_or(frame, |top| top.window)))
}

impl Pointer {
    pub fn new(server: Arc<Server>, needs_undo: Arc<NeedsUndo>) -> Self {
        Self { server, needs_undo, held: None }
    }

    pub fn move_to(&self, call: &Call, to: Point) -> Outcome<()> {
        let (server, conn) = (&*self.server, &self.server.conn);
        let screen = conn.get_geometry(server.root)?.reply()?;
        let on_screen = |&(x, y): &(i16, i16)| (x as u16) < screen.width && (y as u16) < screen.height;
        let Some((x, y)) = pixel_of(to).filter(on_screen) else {
            let message = format!("{},{} is off the screen", to.x, to.y);
            return Err(Fault::new(Code::BadInput, message, "give a point on one of the monitors"));
        };
        self.release_stuck_button()?;
        let deadline = Instant::now() + FROZEN_POINTER_TIMEOUT;
        loop {
            call.check_cancelled()?;
            server.stop_listener.check_pointer(server, Some((x, y)))?;
            conn.xtest_fake_input(MOTION_NOTIFY_EVENT, 0, CURRENT_TIME, server.root, x, y, 0)?;
            let now = conn.query_pointer(server.root)?.reply()?;
            if (now.root_x, now.root_y) == (x, y) {
                return server.stop_listener.check_pointer(server, None);
            }
            if Instant::now() >= deadline {
                let message = format!("the pointer stays at {},{}, short of {x},{y}", now.root_x, now.root_y);
                return Err(Fault::new(Code::Covered, message, "a program holds the pointer: try Escape"));
            }
            barrier::window_manager(server, call)?;
            std::thread::sleep(MOVE_RETRY_INTERVAL);
        }
    }

    pub fn click(&self, call: &Call, button: Button, count: u8, modifiers: &[Modifier]) -> Outcome<()> {
        let button = self.physical(match button {
            Button::Left => LEFT,
            Button::Middle => MIDDLE,
            Button::Right => RIGHT,
        })?;
        let keys = match modifiers {
            [] => Vec::new(),
            _ => Keymap::read(&self.server)?.modifier_keys(modifiers)?,
        };
        release_held_keys(&self.server, call)?;
        holding(&self.server, &keys, || (0..count).try_for_each(|_| self.tap(button)))?;
        self.server.sync()
    }

    pub fn turn_wheel(&self, call: &Call, across: i32, down: i32) -> Outcome<()> {
        release_held_keys(&self.server, call)?;
        for (notches, back, forth) in [(across, WHEEL_LEFT, WHEEL_RIGHT), (down, WHEEL_UP, WHEEL_DOWN)] {
            for _ in 0..notches.unsigned_abs() {
                let button = self.physical(if notches < 0 { back } else { forth })?;
                call.check_cancelled()?;
                self.tap(button)?;
            }
        }
        self.server.sync()
    }

    pub fn hold(&mut self, call: &Call) -> Outcome<()> {
        let button = self.physical(LEFT)?;
        release_held_keys(&self.server, call)?;
        self.needs_undo.button.store(true, Ordering::SeqCst);
        self.held = Some(button);
        self.server.fake_input(BUTTON_PRESS_EVENT, button)?;
        self.server.sync()
    }

    pub fn release(&mut self) -> Outcome<()> {
        if let Some(button) = self.held.take() {
            self.server.fake_input(BUTTON_RELEASE_EVENT, button)?;
            self.server.sync()?;
            self.needs_undo.button.store(false, Ordering::SeqCst);
        }
        Ok(())
    }

    /// A daemon that was killed during a drag has left its button down, which would swallow the next press.
    fn release_stuck_button(&self) -> Outcome<()> {
        let mask = self.server.conn.query_pointer(self.server.root)?.reply()?.mask;
        if self.held.is_none() && mask.contains(KeyButMask::BUTTON1) {
            self.server.fake_input(BUTTON_RELEASE_EVENT, self.physical(LEFT)?)?;
        }
        Ok(())
    }

    fn tap(&self, button: u8) -> Outcome<()> {
        self.server.fake_input(BUTTON_PRESS_EVENT, button)?;
        self.server.fake_input(BUTTON_RELEASE_EVENT, button)
    }

    /// A left-handed mouse and natural scrolling swap buttons, ours too.
    fn physical(&self, button: u8) -> Outcome<u8> {
        let map = self.server.conn.get_pointer_mapping()?.reply()?.map;
        (1..=u8::MAX).zip(map).find(|&(_, meant)| meant == button).map(|(physical, _)| physical).ok_or_else(
            || {
                let message = format!("button {button} is turned off on this display");
                Fault::new(Code::Unsupported, message, "run `xmodmap -e 'pointer = default'`")
            },
        )
    }
}
