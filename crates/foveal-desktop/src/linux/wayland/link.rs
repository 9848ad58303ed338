//! The connection to the compositor, and the task that carries its messages without ever blocking.

use std::io;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use foveal_core::error::Result;
use foveal_core::lock;
use tokio::io::Interest;
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use wayland_client::backend::WaylandError;
use wayland_client::protocol::wl_registry::WlRegistry;
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle};

use super::gone;
use super::state::State;

const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

/// The process at the other end of the socket.
#[derive(Clone)]
pub struct Peer {
    pub uid: u32,
    pub pid: Option<i32>,
    /// The path that it listens at, as it wrote it.
    pub address: Option<PathBuf>,
}

pub struct Link {
    pub queue: QueueHandle<State>,
    registry: WlRegistry,
    peer: Peer,
    shared: Arc<Shared>,
    io_task: JoinHandle<()>,
    socket: UnixStream,
}

struct Shared {
    connection: Connection,
    state: Mutex<State>,
    /// Events were handled, or the connection was lost.
    changed: Notify,
    /// Requests wait to be written.
    unsent: Notify,
}

impl Link {
    pub async fn open(path: &Path) -> io::Result<Self> {
        let stream = tokio::net::UnixStream::connect(path).await?;
        let credentials = stream.peer_cred()?;
        let address = stream.peer_addr()?.as_pathname().map(Path::to_owned);
        let peer = Peer { uid: credentials.uid(), pid: credentials.pid().filter(|&pid| pid > 0), address };

        let socket = stream.into_std()?;
        let readiness = tokio::net::UnixStream::from_std(socket.try_clone()?)?;
        let connection = Connection::from_socket(socket.try_clone()?).map_err(io::Error::other)?;
        let events = connection.new_event_queue();
        let queue = events.handle();
        let registry = connection.display().get_registry(&queue, ());
        let shared = Arc::new(Shared {
            connection,
            state: Mutex::default(),
            changed: Notify::new(),
            unsent: Notify::new(),
        });
        let io_task = tokio::spawn(shared.clone().run(readiness, events));
        Ok(Self { queue, registry, peer, shared, io_task, socket })
    }

    pub fn peer(&self) -> &Peer {
        &self.peer
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.shared.state()
    }

    /// The first version of a global, if the compositor offers it.
    pub fn bind<G: Proxy + 'static>(&self) -> Option<G>
    where
        State: Dispatch<G, ()>,
    {
        let name = self.state().global(G::interface().name)?;
        Some(self.registry.bind(name, 1, &self.queue, ()))
    }

    pub fn flush(&self) {
        self.shared.flush();
    }

    /// Waits until `ready` returns a value. It is called again after each batch of events.
    pub async fn until<T>(&self, mut ready: impl FnMut() -> Option<T>) -> Result<T> {
        self.flush();
        loop {
            let changed = self.shared.changed.notified();
            if let Some(value) = ready() {
                return Ok(value);
            }
            if let Some(cause) = &self.state().lost {
                return Err(gone(cause));
            }
            changed.await;
        }
    }

    /// Returns once the compositor has handled all requests so far, and we its answers.
    pub async fn sync(&self) -> Result<()> {
        let done = Arc::new(AtomicBool::new(false));
        self.shared.connection.display().sync(&self.queue, done.clone());
        self.until(|| done.load(Ordering::Relaxed).then_some(())).await
    }
}

impl Drop for Link {
    /// A compositor throws away the unread requests of a client that has hung up, and the last one may
    /// release a button. So a thread keeps the socket open until the compositor has read to its end.
    fn drop(&mut self) {
        self.io_task.abort();
        self.flush();
        let Ok(mut socket) = self.socket.try_clone() else { return };
        let _ = std::thread::Builder::new().name("wayland-parting".into()).spawn(move || {
            socket.shutdown(Shutdown::Write)?;
            socket.set_nonblocking(false)?;
            socket.set_read_timeout(Some(DRAIN_TIMEOUT))?;
            io::copy(&mut socket, &mut io::sink())
        });
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Writes what the socket takes now, and leaves the rest to the task.
    fn flush(&self) {
        if self.connection.flush().is_err() {
            self.unsent.notify_one();
        }
    }

    async fn run(self: Arc<Self>, socket: tokio::net::UnixStream, mut events: EventQueue<State>) {
        let cause = loop {
            if let Err(cause) = self.exchange(&socket, &mut events).await {
                break cause;
            }
        };
        self.state().lost = Some(cause.to_string());
        self.changed.notify_waiters();
    }

    async fn exchange(
        &self,
        socket: &tokio::net::UnixStream,
        events: &mut EventQueue<State>,
    ) -> io::Result<()> {
        let flush = || self.connection.flush().map_err(to_io);
        let read = || self.connection.prepare_read().map_or(Ok(0), |guard| guard.read().map_err(to_io));
        tokio::select! {
            () = self.unsent.notified() => socket.async_io(Interest::WRITABLE, flush).await,
            result = socket.async_io(Interest::READABLE, read) => {
                events.dispatch_pending(&mut self.state()).map_err(io::Error::other)?;
                self.changed.notify_waiters();
                // Handling an event may have made a request.
                self.flush();
                result.map(drop)
            }
        }
    }
}

fn to_io(error: WaylandError) -> io::Error {
    match error {
        WaylandError::Io(error) => error,
        WaylandError::Protocol(error) => io::Error::other(error),
    }
}
