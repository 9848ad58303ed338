//! The one thread that reads events. It never waits for a reply, and hands events to whoever listens.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use foveal_core::lock;
use x11rb::connection::{Connection, SequenceNumber};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, NotifyDetail, NotifyMode,
    PropMode, Timestamp, Window,
};
use x11rb::wrapper::ConnectionExt as _;

use super::call::{Call, Outcome};
use super::clipboard;
use super::server::Server;
use crate::activity::ActivityEvent;
use crate::threads;

/// How soon a wait notices that its call was dropped.
const CANCEL_POLL: Duration = Duration::from_millis(10);

type Numbered = (Event, SequenceNumber);

#[derive(Default)]
pub struct Listeners(Mutex<Vec<Weak<Sender<Numbered>>>>);

/// Receives every event from its creation on.
pub struct Listener {
    events: Receiver<Numbered>,
    _sender: Arc<Sender<Numbered>>,
}

impl Listeners {
    pub fn add(&self) -> Listener {
        let (sender, events) = mpsc::channel();
        let sender = Arc::new(sender);
        lock(&self.0).push(Arc::downgrade(&sender));
        Listener { events, _sender: sender }
    }

    fn tell(&self, event: &Numbered) {
        lock(&self.0)
            .retain(|sender| sender.upgrade().is_some_and(|sender| sender.send(event.clone()).is_ok()));
    }
}

impl Listener {
    /// The first event that `pick` takes, or `None` when the time is up.
    pub fn within<T>(
        &self,
        call: &Call,
        time: Duration,
        mut pick: impl FnMut(&Event, SequenceNumber) -> Option<T>,
    ) -> Outcome<Option<T>> {
        let deadline = Instant::now() + time;
        loop {
            call.check_cancelled()?;
            let left = deadline.saturating_duration_since(Instant::now());
            match self.events.recv_timeout(left.min(CANCEL_POLL)) {
                Ok((event, sequence)) => {
                    if let Some(picked) = pick(&event, sequence) {
                        return Ok(Some(picked));
                    }
                }
                Err(RecvTimeoutError::Timeout) if !left.is_zero() => {}
                Err(_) => return Ok(None),
            }
        }
    }

    /// Waits for as long as the call and the server last.
    pub fn until<T>(
        &self,
        server: &Server,
        call: &Call,
        mut pick: impl FnMut(&Event, SequenceNumber) -> Option<T>,
    ) -> Outcome<T> {
        server.conn.flush()?;
        loop {
            match self.within(call, 10 * CANCEL_POLL, &mut pick)? {
                Some(picked) => return Ok(picked),
                None => server.sync()?,
            }
        }
    }
}

/// A client has one mask on each window, so every part of this module asks for the same.
pub fn follow(server: &Server, window: Window) -> Outcome<()> {
    let mut mask = EventMask::STRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE | EventMask::FOCUS_CHANGE;
    if window == server.root {
        mask |= EventMask::SUBSTRUCTURE_NOTIFY;
    }
    server.conn.change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(mask))?;
    Ok(())
}

pub fn start(server: &Arc<Server>) -> Outcome<()> {
    follow(server, server.root)?;
    let server = server.clone();
    let read = move || {
        while let Ok(numbered) = server.conn.wait_for_event_with_sequence() {
            let event = &numbered.0;
            if changes_windows(&server, event) {
                server.activity.note(ActivityEvent::Windows);
            }
            note_grab(&server, event);
            server.painting.handle_event(&server, event);
            // It fails only with the connection, which the next read finds out.
            let _ = clipboard::serve(&server, event);
            if !matches!(event, Event::DamageNotify(_)) {
                server.listeners.tell(&numbered);
            }
        }
        server.is_lost.store(true, Ordering::Relaxed);
        server.painting.stop();
    };
    Ok(threads::spawn("x11-events", read)?)
}

/// X does not say who holds a grab, but it tells the focused window when a grab elsewhere takes its keys.
fn note_grab(server: &Server, event: &Event) {
    let is_diverted = match event {
        Event::FocusOut(it) if it.mode == NotifyMode::GRAB && it.detail != NotifyDetail::INFERIOR => true,
        Event::FocusIn(it) if it.mode == NotifyMode::UNGRAB || it.mode == NotifyMode::NORMAL => false,
        _ => return,
    };
    server.is_keyboard_diverted.store(is_diverted, Ordering::Relaxed);
}

/// The server's time. Every earlier event has been dealt with when it returns.
pub fn catch_up(server: &Server, call: &Call) -> Outcome<Timestamp> {
    let listener = server.listeners.add();
    let clock = server.atoms._FOVEAL_CLOCK;
    let asked = server
        .conn
        .change_property8(PropMode::REPLACE, server.own, clock, AtomEnum::STRING, &[])?
        .sequence_number();
    listener.until(server, call, |event, sequence| match event {
        Event::PropertyNotify(change) if change.atom == clock && sequence >= asked => Some(change.time),
        _ => None,
    })
}

pub fn changes_windows(server: &Server, event: &Event) -> bool {
    match event {
        Event::MapNotify(_) | Event::UnmapNotify(_) | Event::CirculateNotify(_) => true,
        Event::ConfigureNotify(change) => change.window != server.own,
        Event::DestroyNotify(change) => change.event == change.window,
        Event::FocusIn(change) | Event::FocusOut(change) => change.detail != NotifyDetail::POINTER,
        Event::PropertyNotify(change) => shows_in_layout(server, change.atom),
        _ => false,
    }
}

fn shows_in_layout(server: &Server, property: Atom) -> bool {
    let atoms = &server.atoms;
    [
        AtomEnum::WM_NAME.into(),
        AtomEnum::WM_TRANSIENT_FOR.into(),
        atoms.WM_STATE,
        atoms._GTK_FRAME_EXTENTS,
        atoms._NET_ACTIVE_WINDOW,
        atoms._NET_CLIENT_LIST_STACKING,
        atoms._NET_CURRENT_DESKTOP,
        atoms._NET_FRAME_EXTENTS,
        atoms._NET_WM_DESKTOP,
        atoms._NET_WM_NAME,
        atoms._NET_WM_STATE,
        atoms._NET_WM_WINDOW_TYPE,
    ]
    .contains(&property)
}
