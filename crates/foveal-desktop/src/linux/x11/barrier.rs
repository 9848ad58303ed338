//! Waiting until another program has dealt with the events sent to it so far.

use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ConfigureWindowAux, ConnectionExt as _, EventMask, GrabMode, GrabStatus, Window,
};
use x11rb::{CURRENT_TIME, NONE};

use super::call::{Call, Outcome};
use super::events::Listener;
use super::server::Server;
use super::stack::{Role, Stack};
use super::windows::describe;

const WINDOW_MANAGER_TIME: Duration = Duration::from_millis(500);
/// A triple click is held up three times.
const REPLAYS: usize = 4;
/// How long a process must sleep undisturbed to count as idle.
const IDLE_TIME: Duration = Duration::from_millis(2);
/// For a program that can be neither asked nor watched.
const FALLBACK_WAIT: Duration = Duration::from_millis(250);
const RECHECK: Duration = Duration::from_millis(50);

/// Waits until the window manager has caught up, by asking it to move a window that it does not manage.
/// Every window manager passes such a request on. Returns false on a timeout.
pub fn window_manager(server: &Server, call: &Call) -> Outcome<bool> {
    let listener = server.listeners.add();
    let x = (server.next_serial() % 0x4000) as i16 + 1;
    server.conn.configure_window(server.own, &ConfigureWindowAux::new().x(i32::from(x)))?;
    server.conn.flush()?;
    let moved = listener.within(call, WINDOW_MANAGER_TIME, |event, _| {
        matches!(event, Event::ConfigureNotify(change) if change.window == server.own && change.x >= x)
            .then_some(())
    })?;
    Ok(moved.is_some())
}

/// A window manager holds a click back until it has seen it, while later keys go straight through.
fn clicks_passed_on(server: &Server, call: &Call) -> Outcome<()> {
    for _ in 0..REPLAYS {
        // It always fails, as our window is not shown.
        let (mask, mode) = (EventMask::NO_EVENT, GrabMode::ASYNC);
        let probe =
            server.conn.grab_pointer(false, server.own, mask, mode, mode, NONE, NONE, CURRENT_TIME)?;
        if probe.reply()?.status != GrabStatus::ALREADY_GRABBED || !window_manager(server, call)? {
            break;
        }
    }
    Ok(())
}

pub fn input_taken(server: &Server, call: &Call, window: Window) -> Outcome<()> {
    clicks_passed_on(server, call)?;
    if let Some(asked) = answers_pings_for(server, window)? {
        // Qt answers while the keys that it has read still wait in a queue of its own.
        for _ in 0..2 {
            Ack::ping(server, asked)?.wait(server, call)?;
        }
    }
    server.sync()
}

/// Waits until the input so far has moved the focus, if it is going to.
pub fn focus_settled(server: &Server, call: &Call, window: Window) -> Outcome<()> {
    input_taken(server, call, window)?;
    window_manager(server, call).map(drop)
}

fn answers_pings_for(server: &Server, window: Window) -> Outcome<Option<Window>> {
    let stack = Stack::read(server)?;
    let candidates: Vec<Window> = match stack.find(window) {
        Some(top) if top.role == Role::Managed => vec![window],
        _ if !server.exists(window)? => Vec::new(),
        _ => {
            let managed = stack.listed().rev().filter(|top| top.role == Role::Managed).map(|top| top.window);
            managed.filter(|&other| server.client_of(other) == server.client_of(window)).collect()
        }
    };
    for candidate in candidates {
        let protocols = server.property(candidate, server.atoms.WM_PROTOCOLS)?.numbers()?;
        if protocols.contains(&server.atoms._NET_WM_PING) {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

/// An acknowledgement, which arrives once an application has read all the events sent before it was requested.
pub enum Ack {
    Pong {
        window: Window,
        stamp: u32,
        listener: Listener,
    },
    /// A process that sleeps has emptied its socket, or that would have woken it.
    Idle {
        pid: u32,
        asked: Instant,
    },
    At(Instant),
}

impl Ack {
    pub fn ask(server: &Server, window: Window) -> Outcome<Self> {
        if let Some(asked) = answers_pings_for(server, window)? {
            return Self::ping(server, asked);
        }
        let Some(described) = describe(server, Stack::read(server)?.find(window))?.pop() else {
            return Ok(Self::At(Instant::now()));
        };
        Ok(match described.pid.filter(|&pid| server.local && status_of(pid, false).is_some()) {
            Some(pid) => Self::Idle { pid, asked: Instant::now() },
            None => Self::At(Instant::now() + FALLBACK_WAIT),
        })
    }

    fn ping(server: &Server, window: Window) -> Outcome<Self> {
        let listener = server.listeners.add();
        // Answers go to everyone, so the stamp must differ from other clients'.
        let stamp = server.own.wrapping_add(server.next_serial());
        Ok(match server.tell_window(window, server.atoms._NET_WM_PING, stamp)? {
            true => Self::Pong { window, stamp, listener },
            false => Self::At(Instant::now()),
        })
    }

    pub fn wait(&mut self, server: &Server, call: &Call) -> Outcome<()> {
        while !self.comes_within(server, call, RECHECK)? {}
        Ok(())
    }

    pub fn comes_within(&mut self, server: &Server, call: &Call, time: Duration) -> Outcome<bool> {
        call.check_cancelled()?;
        let came = match self {
            Self::Pong { window, stamp, listener } => {
                let answer = [server.atoms._NET_WM_PING, *stamp];
                let heard = listener.within(call, time, |event, _| match event {
                    Event::ClientMessage(message) => (message.data.as_data32()[..2] == answer).then_some(()),
                    Event::DestroyNotify(end) => (end.window == *window).then_some(()),
                    _ => None,
                })?;
                heard.is_some() || !server.exists(*window)?
            }
            Self::Idle { pid, asked } => goes_idle(server, call, *pid, *asked, time)?,
            Self::At(then) => {
                std::thread::sleep(then.saturating_duration_since(Instant::now()).min(time));
                Instant::now() >= *then
            }
        };
        if came {
            *self = Self::At(Instant::now());
        }
        Ok(came)
    }
}

fn goes_idle(server: &Server, call: &Call, pid: u32, asked: Instant, time: Duration) -> Outcome<bool> {
    let deadline = Instant::now() + time;
    loop {
        call.check_cancelled()?;
        server.sync()?;
        // A thread that has nothing to do with events may never rest.
        let with_all_threads = asked.elapsed() < FALLBACK_WAIT;
        let before = status_of(pid, with_all_threads);
        // If it sleeps on a reply, the server sends that by the end of the second round trip.
        server.sync()?;
        std::thread::sleep(IDLE_TIME);
        server.sync()?;
        match status_of(pid, with_all_threads) {
            None => return Ok(true),
            Some(now) if now.awaits_events && Some(&now) == before.as_ref() => return Ok(true),
            Some(_) if Instant::now() >= deadline => return Ok(false),
            Some(_) => {}
        }
    }
}

#[derive(PartialEq)]
struct Status {
    awaits_events: bool,
    sleeps: String,
}

/// `None` if the process has ended. Java reads its events on another thread than its first, so all can count.
fn status_of(pid: u32, with_all_threads: bool) -> Option<Status> {
    let field = |status: &str, name: &str| {
        status.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default().trim().to_owned()
    };
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).ok()?.flatten();
    let statuses =
        Vec::from_iter(threads.filter_map(|it| std::fs::read_to_string(it.path().join("status")).ok()));
    let place = std::fs::read_to_string(format!("/proc/{pid}/wchan")).unwrap_or_default();
    // A first thread that waits in `poll` is the one that reads the events, whatever the others do.
    let count = if with_all_threads && place.contains("futex") { statuses.len() } else { 1 };
    let readers = || statuses.iter().take(count);
    (!field(statuses.first()?, "State:").starts_with('Z')).then(|| Status {
        awaits_events: readers().all(|it| field(it, "State:").starts_with('S')) && may_await_events(&place),
        sleeps: readers().map(|it| field(it, "voluntary_ctxt_switches:")).collect(),
    })
}

/// Whether a thread that sleeps in this function of the kernel waits for no timer, child or pipe.
fn may_await_events(place: &str) -> bool {
    !(place.starts_with("do_wait") || place.contains("nanosleep") || place.contains("pipe"))
}

#[cfg(test)]
mod tests {
    use super::may_await_events;

    #[test]
    fn a_wait_for_a_lock_is_told_from_one_for_a_child_on_every_kernel() {
        for place in ["futex_wait_queue", "futex_do_wait", "do_poll.constprop.0", "do_epoll_wait", "0"] {
            assert!(may_await_events(place), "{place}");
        }
        for place in ["do_wait", "hrtimer_nanosleep", "pipe_read", "anon_pipe_read"] {
            assert!(!may_await_events(place), "{place}");
        }
    }
}
