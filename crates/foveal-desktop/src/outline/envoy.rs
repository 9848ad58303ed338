//! One application's `Informant` on a thread of its own, so that a hung application holds up no other.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::Duration;

use async_trait::async_trait;
use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_core::lock;
use foveal_core::surface::{Caret, Choice, ElementAction, IdSource};
use tokio::sync::oneshot;

use super::{Informant, compose};
use crate::accessibility::{Application, Reading};
use crate::screen::NativeWindow;

/// An element that is hidden keeps its id, until this many are.
const MOST_HIDDEN: usize = 20_000;
/// Three lines, on both systems.
const NOTCH: f64 = 48.0;
/// The outline nests, and so do the walks that make it.
const STACK_SIZE: usize = 8 << 20;

type Errand<I> = Box<dyn FnOnce(&mut I) + Send>;

#[derive(Default)]
struct Register {
    ids: HashMap<String, ElementId>,
    /// Of the elements in the last reading.
    keys: HashMap<ElementId, String>,
}

pub struct Envoy<I> {
    pid: u32,
    key: String,
    name: OnceLock<String>,
    reticence: Duration,
    errands: mpsc::Sender<Errand<I>>,
    id_source: Arc<dyn IdSource>,
    register: Mutex<Register>,
}

impl<I: Informant> Envoy<I> {
    /// `make` runs on the new thread. The application's `key` is its process's id, as text.
    pub fn start(
        pid: u32,
        reticence: Duration,
        id_source: Arc<dyn IdSource>,
        make: impl FnOnce() -> I + Send + 'static,
    ) -> Result<Self> {
        let (errands, queue) = mpsc::channel::<Errand<I>>();
        let serve = move || {
            let mut informant = make();
            queue.into_iter().for_each(|errand| errand(&mut informant));
        };
        let thread = std::thread::Builder::new().name(format!("envoy-{pid}")).stack_size(STACK_SIZE);
        thread.spawn(serve).map_err(|error| Error::io("start a thread", error))?;
        let (key, name, register) = (pid.to_string(), OnceLock::new(), Mutex::default());
        Ok(Self { pid, key, name, reticence, errands, id_source, register })
    }

    /// An errand whose command has timed out is dropped: it must not act when the application wakes.
    async fn ask<T: Send + 'static>(&self, errand: impl FnOnce(&mut I) -> T + Send + 'static) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        let _ = self.errands.send(Box::new(move |informant| {
            if !answer.is_closed() {
                let _ = answer.send(errand(informant));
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
        errand: impl FnOnce(&mut I, &str) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let key = lock(&self.register).keys.get(&id).cloned().ok_or_else(|| Error::stale(id))?;
        let stale = |error: Error| if error.code == Code::Stale { Error::stale(id) } else { error };
        self.ask(move |informant| errand(informant, &key)).await?.map_err(stale)
    }

    fn number(&self, reading: &mut Reading, keys: Vec<String>) -> Result<()> {
        let Register { ids, keys: shown } = &mut *lock(&self.register);
        let new: Vec<&String> = keys.iter().filter(|key| !ids.contains_key(*key)).collect();
        if !new.is_empty() {
            let fresh = self.id_source.take(new.len() as u64)?..;
            ids.extend(new.into_iter().cloned().zip(fresh.map(ElementId)));
        }
        shown.clear();
        for (hosted, key) in reading.elements.iter_mut().zip(keys) {
            hosted.element.id = ids[&key];
            shown.insert(hosted.element.id, key);
        }
        if ids.len() > shown.len() + MOST_HIDDEN {
            ids.retain(|_, id| shown.contains_key(id));
        }
        Ok(())
    }
}

#[async_trait]
impl<I: Informant> Application for Envoy<I> {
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

    fn reticence(&self) -> Duration {
        self.reticence
    }

    async fn catch_up(&self) -> bool {
        self.ask(I::catch_up).await.unwrap_or(false)
    }

    async fn read(&self, windows: Option<&[NativeWindow]>, _: bool) -> Result<Arc<Reading>> {
        let windows = windows.unwrap_or_default().to_vec();
        let read = move |it: &mut I| it.outline(&windows).map(|outline| compose(&outline, &windows));
        let (mut reading, keys) = self.ask(read).await??;
        self.number(&mut reading, keys)?;
        Ok(Arc::new(reading))
    }

    async fn perform(&self, id: ElementId, action: ElementAction) -> Result<Option<Duration>> {
        self.ask_about(id, move |it, key| it.perform(key, action)).await
    }

    async fn assign(&self, id: ElementId, value: &str) -> Result<bool> {
        let value = value.to_owned();
        self.ask_about(id, move |it, key| it.assign(key, &value)).await
    }

    async fn value(&self, id: ElementId) -> Result<String> {
        self.ask_about(id, I::value).await
    }

    async fn place_caret(&self, id: ElementId, caret: Caret) -> Result<bool> {
        self.ask_about(id, move |it, key| it.place_caret(key, caret)).await
    }

    async fn cover_at(&self, id: ElementId, shares: Point) -> Option<ElementId> {
        let cover = self.ask_about(id, move |it, key| Ok(it.cover_at(key, shares))).await.ok()??;
        lock(&self.register).ids.get(&cover).copied()
    }

    async fn reveal(&self, id: ElementId) -> Result<bool> {
        self.ask_about(id, I::reveal).await
    }

    async fn scroll_by(&self, id: ElementId, shares: Point) -> Result<bool> {
        self.ask_about(id, move |it, key| it.scroll_by(key, shares)).await
    }

    fn notch(&self, _: f64) -> f64 {
        NOTCH
    }

    async fn choices(&self, id: ElementId) -> Result<Vec<Choice>> {
        self.ask_about(id, I::choices).await
    }

    async fn choose(&self, id: ElementId, position: usize) -> Result<()> {
        self.ask_about(id, move |it, key| it.choose(key, position)).await
    }
}

/// The envoys of the applications that are running.
pub struct Envoys<I>(Mutex<HashMap<u32, Arc<Envoy<I>>>>);

impl<I> Default for Envoys<I> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<I: Informant> Envoys<I> {
    /// One for each process. It is kept while the process runs, so that its ids outlast a spell with no window.
    pub fn of(
        &self,
        pids: HashSet<u32>,
        start: impl Fn(u32) -> Result<Envoy<I>>,
    ) -> Result<Vec<Arc<dyn Application>>> {
        let mut envoys = lock(&self.0);
        envoys.retain(|pid, _| pids.contains(pid) || foveal_os::is_running(*pid));
        let one = |pid| {
            let envoy = envoys.get(&pid).cloned().map_or_else(|| start(pid).map(Arc::new), Ok)?;
            envoys.insert(pid, envoy.clone());
            Ok(envoy as Arc<dyn Application>)
        };
        pids.into_iter().map(one).collect()
    }
}
