//! Sends input no sooner and no faster than the applications can take it.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use foveal_core::error::{Acted, Result};
use foveal_core::lock;
use tokio::time::{Instant, sleep};

use super::backlog::{self, Backlog};
use super::link::Link;
use crate::screen::NativeWindow;

/// The kernel has no event for a socket that someone else has emptied.
const POLL: Duration = Duration::from_millis(2);
/// About a quarter of what a socket holds.
const MAX_BACKLOG: u32 = 48 << 10;
/// After each batch, where backlogs cannot be seen.
const FALLBACK_PAUSE: Duration = Duration::from_millis(10);
/// How long a client that cannot be watched gets to bind new devices.
const FALLBACK_BIND_WAIT: Duration = Duration::from_millis(200);
/// The longest wait for a client that can be watched, but is never idle.
const BIND_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Throttle {
    link: Arc<Link>,
    /// The processes known to listen to our devices. `None` stands for all that cannot be watched.
    listening: Mutex<HashSet<Option<u32>>>,
}

impl Throttle {
    pub fn new(link: Arc<Link>) -> Self {
        Self { link, listening: Mutex::default() }
    }

    /// A client asks for a seat's pointer and keyboard only once it has read that there are some,
    /// and input before that is lost. Says whether there was anything to wait for.
    pub async fn await_listening(&self, window: Option<&NativeWindow>) -> Result<bool> {
        let pid = window.and_then(wayland_pid);
        if lock(&self.listening).contains(&pid) {
            return Ok(false);
        }
        self.link.sync().await?;
        let watched = self.await_read(pid).await?;
        let deadline = Instant::now() + BIND_TIMEOUT;
        let behind = || match pid {
            Some(pid) if watched => backlog::is_busy(pid),
            _ => self.backlogs().is_some_and(|all| all.iter().any(|client| client.unread > 0)),
        };
        while behind() && Instant::now() < deadline {
            sleep(POLL).await;
        }
        if !watched {
            sleep(FALLBACK_BIND_WAIT).await;
        }
        self.link.sync().await?;
        lock(&self.listening).insert(pid);
        Ok(true)
    }

    /// Sends one small batch, and waits for any client that it leaves far behind.
    pub async fn send(&self, batch: impl FnOnce()) -> Result<()> {
        let before = self.backlogs();
        batch();
        self.await_room(before).await.map_err(|error| error.acted(Acted::Unknown))
    }

    async fn await_room(&self, before: Option<Vec<Backlog>>) -> Result<()> {
        self.flush_clients().await?;
        let (Some(before), Some(after)) = (before, self.backlogs()) else {
            sleep(FALLBACK_PAUSE).await;
            return Ok(());
        };
        // A client that is stuck but got nothing from us is no reason to wait.
        let grew =
            |now: &Backlog| before.iter().any(|then| then.socket == now.socket && then.unread < now.unread);
        let behind = after.iter().filter(|client| client.unread > MAX_BACKLOG && grew(client));
        self.await_empty(&behind.map(|client| client.socket).collect()).await.map(drop)
    }

    pub async fn await_taken(&self, window: Option<&NativeWindow>) -> Result<()> {
        self.flush_clients().await?;
        self.await_read(window.and_then(wayland_pid)).await.map(drop)
    }

    /// The compositor may write our answer before the other clients' events, but not the next answer.
    async fn flush_clients(&self) -> Result<()> {
        self.link.sync().await?;
        self.link.sync().await
    }

    async fn await_read(&self, pid: Option<u32>) -> Result<bool> {
        self.await_empty(&pid.map(backlog::sockets_of).unwrap_or_default()).await
    }

    /// Says whether any of the sockets could be watched.
    async fn await_empty(&self, sockets: &HashSet<u32>) -> Result<bool> {
        if sockets.is_empty() {
            return Ok(false);
        }
        loop {
            let mut clients = self.backlogs().unwrap_or_default();
            clients.retain(|client| sockets.contains(&client.socket));
            if clients.iter().all(|client| client.unread == 0) {
                // A compositor that has ended has no backlogs either.
                return self.link.sync().await.map(|()| !clients.is_empty());
            }
            sleep(POLL).await;
        }
    }

    fn backlogs(&self) -> Option<Vec<Backlog>> {
        backlog::of_clients(self.link.peer())
    }
}

/// An X11 program is not itself a client of the compositor.
fn wayland_pid(window: &NativeWindow) -> Option<u32> {
    window.pid.filter(|_| !window.knows_its_place)
}
