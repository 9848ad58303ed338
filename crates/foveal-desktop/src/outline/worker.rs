//! Runs one application's `BlockingApp` on a thread of its own, so that a hung application blocks no other.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_core::lock;
use foveal_core::surface::{Choice, IdSource};
use tokio::sync::oneshot;

use super::{IdRegistry, Outline, compose};
use crate::accessibility::{Application, Operation, Reading};
use crate::screen::NativeWindow;
use crate::threads;

/// One notch of the wheel scrolls three lines, on both Windows and macOS.
const NOTCH: f64 = 48.0;

type Task<I> = Box<dyn FnOnce(&mut I) + Send>;

/// The blocking form of `Application`, with a node's key in place of an id. No call may block for ever.
pub trait BlockingApp: 'static {
    fn name(&mut self) -> Option<String>;

    fn catch_up(&mut self) -> bool;

    fn outline(&mut self, windows: &[NativeWindow]) -> Result<Outline>;

    /// It must not wait for a dialog that the operation opens to close.
    fn operate(&mut self, key: &str, operation: Operation) -> Result<Option<Duration>>;

    fn value(&mut self, key: &str) -> Result<String>;

    fn cover_at(&mut self, _key: &str, _shares: Point) -> Option<String> {
        None
    }

    fn choices(&mut self, key: &str) -> Result<Vec<Choice>>;
}

pub struct AppWorker<I> {
    pid: u32,
    key: String,
    name: OnceLock<String>,
    event_latency: Duration,
    tasks: mpsc::Sender<Task<I>>,
    id_source: Arc<dyn IdSource>,
    ids: Mutex<IdRegistry>,
    last_reading: Mutex<Arc<Reading>>,
}

impl<I: BlockingApp> AppWorker<I> {
    /// `make` runs on the new thread. The application's `key` is its process's id, as text.
    pub fn start(
        pid: u32,
        event_latency: Duration,
        id_source: Arc<dyn IdSource>,
        make: impl FnOnce() -> I + Send + 'static,
    ) -> Result<Self> {
        let (tasks, queue) = mpsc::channel::<Task<I>>();
        let serve = move || {
            let mut app = make();
            queue.into_iter().for_each(|task| task(&mut app));
        };
        threads::spawn(&format!("app-worker-{pid}"), serve)?;
        let (name, ids, last_reading) = Default::default();
        Ok(Self { pid, key: pid.to_string(), name, event_latency, tasks, id_source, ids, last_reading })
    }

    /// Runs a task on the thread. One whose command has timed out is skipped: it must not act when the app wakes.
    async fn ask<T: Send + 'static>(&self, task: impl FnOnce(&mut I) -> T + Send + 'static) -> Result<T> {
        let (reply, answered) = oneshot::channel();
        let _ = self.tasks.send(Box::new(move |app| {
            if !reply.is_closed() {
                let _ = reply.send(task(app));
            }
        }));
        answered.await.map_err(|_| {
            Error::new(Code::Unavailable, format!("the elements of the process {} cannot be read", self.pid))
                .hint("`close` the session, and try again")
        })
    }

    async fn ask_about<T: Send + 'static>(
        &self,
        id: ElementId,
        task: impl FnOnce(&mut I, &str) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let key = lock(&self.last_reading).key_of(id)?.to_owned();
        let stale = |error: Error| if error.code == Code::Stale { Error::vanished() } else { error };
        self.ask(move |app| task(app, &key)).await?.map_err(stale)
    }
}

#[async_trait]
impl<I: BlockingApp> Application for AppWorker<I> {
    fn pid(&self) -> u32 {
        self.pid
    }

    fn key(&self) -> &str {
        &self.key
    }

    async fn name(&self) -> Option<String> {
        if self.name.get().is_none() {
            let _ = self.name.set(self.ask(I::name).await.ok()??);
        }
        self.name.get().cloned()
    }

    fn event_latency(&self) -> Duration {
        self.event_latency
    }

    async fn catch_up(&self) -> bool {
        self.ask(I::catch_up).await.unwrap_or(false)
    }

    async fn read(&self, windows: Option<&[NativeWindow]>, _: bool) -> Result<Arc<Reading>> {
        let windows = windows.unwrap_or_default().to_vec();
        let read = move |it: &mut I| it.outline(&windows).map(|outline| compose(&outline, &windows));
        let mut reading = self.ask(read).await??;
        lock(&self.ids).assign(&mut reading, &*self.id_source)?;
        let reading = Arc::new(reading);
        *lock(&self.last_reading) = reading.clone();
        Ok(reading)
    }

    async fn operate(&self, id: ElementId, operation: Operation) -> Result<Option<Duration>> {
        self.ask_about(id, move |it, key| it.operate(key, operation)).await
    }

    async fn value(&self, id: ElementId) -> Result<String> {
        self.ask_about(id, I::value).await
    }

    async fn cover_at(&self, id: ElementId, shares: Point) -> Option<ElementId> {
        let cover = self.ask_about(id, move |it, key| Ok(it.cover_at(key, shares))).await.ok()??;
        lock(&self.last_reading).id_of(&cover)
    }

    fn notch(&self, _: f64) -> f64 {
        NOTCH
    }

    async fn choices(&self, id: ElementId) -> Result<Vec<Choice>> {
        self.ask_about(id, I::choices).await
    }
}

/// The workers of the applications that are running.
pub struct AppWorkers<I>(Mutex<HashMap<u32, Arc<AppWorker<I>>>>);

impl<I> Default for AppWorkers<I> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<I: BlockingApp> AppWorkers<I> {
    /// Returns a worker for each process. It lives as long as the process, so ids survive a time with no window.
    pub fn of(
        &self,
        pids: HashSet<u32>,
        start: impl Fn(u32) -> Result<AppWorker<I>>,
    ) -> Result<Vec<Arc<dyn Application>>> {
        let mut workers = lock(&self.0);
        workers.retain(|pid, _| pids.contains(pid) || foveal_os::is_running(*pid));
        let one = |pid| {
            let worker = workers.get(&pid).cloned().map_or_else(|| start(pid).map(Arc::new), Ok)?;
            workers.insert(pid, worker.clone());
            Ok(worker as Arc<dyn Application>)
        };
        pids.into_iter().map(one).collect()
    }
}
