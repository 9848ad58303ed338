//! Watching for the user to say stop, with the pointer in a corner or with a key.
//!
//! Keys are heard as raw events, since a grab would miss them while a menu is open. A remote user's input
//! comes through XTest as ours does, so ours is told by a record of what was sent, not by its device.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use foveal_core::geometry::{Point, Rect};
use foveal_core::lock;
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{self, ConnectionExt as _, Device, XIEventMask};
use x11rb::protocol::xproto::{ConnectionExt as _, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode};
use xkeysym::Keysym;

use super::call::{Call, Outcome};
use super::events::Listener;
use super::server::Server;
use super::stack::rect_of;
use super::windows::ask_for_monitors;
use crate::fail_safe::FailSafe;
use crate::screen::{Signal, Watch};
use crate::threads;

/// A pointer that is warped, as a remote desktop's may be, raises no event.
const POINTER_PACE: Duration = Duration::from_millis(15);
/// The server drops some of our keys, such as a press of one that is down, and those must not hide the user's.
const OWN_KEY_TIMEOUT: Duration = Duration::from_secs(2);

type Pixel = (i16, i16);
/// A press or a release, of that key.
type Stroke = (u8, Keycode);

/// Listens for the user's stop signals. It is empty while nobody watches.
#[derive(Default)]
pub struct StopListener(Mutex<Option<WatchState>>);

struct WatchState {
    fail_safe: FailSafe,
    /// Our own keys that have not been heard yet.
    expected: VecDeque<(Instant, Stroke)>,
}

impl WatchState {
    fn is_ours(&mut self, stroke: Stroke) -> bool {
        self.expected.retain(|(sent, _)| sent.elapsed() < OWN_KEY_TIMEOUT);
        let found = self.expected.iter().position(|it| it.1 == stroke);
        found.and_then(|at| self.expected.remove(at)).is_some()
    }
}

impl StopListener {
    /// Call this before sending each key or button.
    pub fn expect(&self, event: u8, detail: u8) {
        let Some(state) = &mut *lock(&self.0) else { return };
        state.fail_safe.expect_input();
        if matches!(event, KEY_PRESS_EVENT | KEY_RELEASE_EVENT) {
            state.expected.push_back((Instant::now(), (event, detail)));
        }
    }

    /// Checks the pointer. Call it before each move too, which could take the pointer out of a corner unnoticed.
    pub fn check_pointer(&self, server: &Server, next_move: Option<Pixel>) -> Outcome<()> {
        let Some(state) = &mut *lock(&self.0) else { return Ok(()) };
        state.fail_safe.see(pointer(server)?, || monitors(server).unwrap_or_default());
        if let Some(to) = next_move {
            state.fail_safe.expect_move(point(to));
        }
        Ok(())
    }
}

/// All watches share one thread, which ends with the last of them.
pub fn begin(server: &Arc<Server>) -> Outcome<Watch> {
    let gap = (!server.extensions.raw_keys)
        .then(|| "the stop key is not watched, since the X server lacks XInput 2.1".into());
    let mut slot = lock(&server.stop_listener.0);
    if let Some(state) = &*slot {
        return Ok(Watch { alarms: state.fail_safe.alarms(), gap });
    }
    let listener = server.listeners.add();
    select_key_events(server, XIEventMask::RAW_KEY_PRESS | XIEventMask::RAW_KEY_RELEASE)?;
    let fail_safe = FailSafe::new(pointer(server)?, &monitors(server)?);
    let watched = server.clone();
    let watch = move || {
        if keep_watch(&watched, &listener).is_err() {
            lock(&watched.stop_listener.0).take();
        }
    };
    threads::spawn("x11-watch", watch)?;
    let alarms = fail_safe.alarms();
    *slot = Some(WatchState { fail_safe, expected: VecDeque::new() });
    Ok(Watch { alarms, gap })
}

fn keep_watch(server: &Server, listener: &Listener) -> Outcome<()> {
    // The server's own modifiers will not do: before it types, foveal lifts the keys that the user holds.
    let mut held = HashMap::new();
    loop {
        let next_check = Instant::now() + POINTER_PACE;
        while let Some(left) = next_check.checked_duration_since(Instant::now())
            && let Some(stroke) = listener.within(&Call::default(), left, |event, _| stroke_of(event))?
        {
            let is_ours = lock(&server.stop_listener.0).as_mut().is_some_and(|state| state.is_ours(stroke));
            if !is_ours && let Some(name) = stop_key(server, &mut held, stroke)? {
                lock(&server.stop_listener.0)
                    .iter()
                    .for_each(|state| state.fail_safe.raise(Signal::Key(name)));
            }
        }
        server.stop_listener.check_pointer(server, None)?;
        let mut slot = lock(&server.stop_listener.0);
        if slot.as_ref().is_none_or(|state| !state.fail_safe.has_listeners()) {
            select_key_events(server, XIEventMask::default())?;
            *slot = None;
            return Ok(());
        }
    }
}

fn select_key_events(server: &Server, mask: XIEventMask) -> Outcome<()> {
    if server.extensions.raw_keys {
        let mask = xinput::EventMask { deviceid: Device::ALL_MASTER.into(), mask: vec![mask] };
        server.conn.xinput_xi_select_events(server.root, &[mask])?.check()?;
    }
    Ok(())
}

fn stroke_of(event: &Event) -> Option<Stroke> {
    match event {
        Event::XinputRawKeyPress(key) => Some((KEY_PRESS_EVENT, key.detail.try_into().ok()?)),
        Event::XinputRawKeyRelease(key) => Some((KEY_RELEASE_EVENT, key.detail.try_into().ok()?)),
        _ => None,
    }
}

/// The name of the stop key that the user's stroke completes.
fn stop_key(
    server: &Server,
    held: &mut HashMap<Keycode, Keysym>,
    (event, key): Stroke,
) -> Outcome<Option<&'static str>> {
    if event == KEY_RELEASE_EVENT {
        held.remove(&key);
        return Ok(None);
    }
    let symbols = server.conn.get_keyboard_mapping(key, 1)?.reply()?.keysyms;
    let symbol = Keysym::new(symbols.first().copied().unwrap_or_default());
    held.insert(key, symbol);
    let holds = |either: [Keysym; 2]| held.values().any(|it| either.contains(it));
    let has_modifiers =
        holds([Keysym::Control_L, Keysym::Control_R]) && holds([Keysym::Alt_L, Keysym::Alt_R]);
    Ok(match symbol {
        Keysym::Pause => Some("Pause"),
        Keysym::Escape if has_modifiers => Some("Ctrl+Alt+Escape"),
        _ => None,
    })
}

fn point((x, y): Pixel) -> Point {
    Point { x: x.into(), y: y.into() }
}

fn pointer(server: &Server) -> Outcome<Point> {
    let pointer = server.conn.query_pointer(server.root)?.reply()?;
    Ok(point((pointer.root_x, pointer.root_y)))
}

fn monitors(server: &Server) -> Outcome<Vec<Rect>> {
    let monitors = ask_for_monitors(server)?;
    let size = server.conn.get_geometry(server.root)?.reply()?;
    monitors(rect_of(0, 0, size.width, size.height))
}
