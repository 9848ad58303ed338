//! The chat's model. It starts in the background, may be missing, and follows the config file.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_model::{Choice, Model};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::JoinHandle;

#[derive(Clone)]
enum ModelState {
    Missing(Error),
    /// Holds the latest progress message.
    Starting(String),
    Ready(Arc<Model>),
    Failed(Error),
}

/// What the model's server has turned out not to take.
#[derive(Default)]
pub struct ServerLimits {
    pub takes_no_tools: AtomicBool,
    pub takes_no_pictures: AtomicBool,
    /// The tokens of a request, once the server has refused a longer one. Zero before that.
    pub budget: AtomicU64,
}

impl ServerLimits {
    fn forget(&self) {
        self.takes_no_tools.store(false, Relaxed);
        self.takes_no_pictures.store(false, Relaxed);
        self.budget.store(0, Relaxed);
    }
}

pub struct ModelHandle {
    choice: Choice,
    /// What the config file and the flags named at the last start.
    started: Mutex<Option<Choice>>,
    home: PathBuf,
    pub limits: ServerLimits,
    state: watch::Sender<ModelState>,
    starting: Mutex<Option<JoinHandle<()>>>,
    updates: watch::Sender<()>,
    log: fn(&str),
}

impl ModelHandle {
    pub fn new(choice: Choice, home: PathBuf, updates: watch::Sender<()>, log: fn(&str)) -> Arc<Self> {
        let missing = ModelState::Missing(Error::new(Code::Unavailable, "no model is set up"));
        let (state, (limits, starting, started)) = (watch::Sender::new(missing), Default::default());
        Arc::new(Self { choice, started, home, limits, state, starting, updates, log })
    }

    fn set(&self, state: ModelState) {
        self.state.send_replace(state);
        self.updates.send_replace(());
    }

    /// Reads the config file again, and starts the model that it names, unless that is ready or starting.
    pub fn start(self: &Arc<Self>) -> Result<()> {
        let setup = self.choice.resolve(&self.home).inspect_err(|error| match error.code {
            Code::Unavailable => self.set(ModelState::Missing(error.clone())),
            _ => self.set(ModelState::Failed(error.clone())),
        })?;
        let is_the_same =
            lock(&self.started).replace(setup.choice().clone()).as_ref() == Some(setup.choice());
        if is_the_same && matches!(*self.state.borrow(), ModelState::Starting(_) | ModelState::Ready(_)) {
            return Ok(());
        }
        lock(&self.starting).take().inspect(|earlier| earlier.abort());
        self.limits.forget();
        self.set(ModelState::Starting(String::new()));
        let handle = self.clone();
        *lock(&self.starting) = Some(tokio::spawn(async move {
            let progress = |text: &str| {
                (handle.log)(text);
                handle.set(ModelState::Starting(text.into()));
            };
            let started = setup.start(&progress).await;
            let started = started.inspect_err(|error| (handle.log)(&format!("{error}; {}", error.hint)));
            handle.set(started.map_or_else(ModelState::Failed, |model| ModelState::Ready(Arc::new(model))));
        }));
        Ok(())
    }

    pub async fn ready(&self) -> Result<Arc<Model>> {
        let mut changes = self.state.subscribe();
        loop {
            let state = changes.borrow_and_update().clone();
            match state {
                ModelState::Ready(model) => return Ok(model),
                ModelState::Missing(error) | ModelState::Failed(error) => return Err(error),
                ModelState::Starting(_) => drop(changes.changed().await),
            }
        }
    }

    pub fn is_missing(&self) -> bool {
        matches!(*self.state.borrow(), ModelState::Missing(_))
    }

    pub fn status(&self) -> Value {
        match &*self.state.borrow() {
            ModelState::Missing(error) => {
                json!({"state": "missing", "error": error, "config": self.home.join("config.yaml").to_string_lossy()})
            }
            ModelState::Starting(note) => json!({"state": "starting", "note": note}),
            ModelState::Ready(model) => json!({"state": "ready", "name": model.name()}),
            ModelState::Failed(error) => json!({"state": "failed", "error": error}),
        }
    }

    /// Ends a local model's server, or its download.
    pub async fn stop(&self) {
        let starting = lock(&self.starting).take();
        if let Some(starting) = starting {
            starting.abort();
            let _ = starting.await;
        }
        let ended =
            ModelState::Failed(Error::new(Code::Unavailable, "foveal is ending").hint("start it again"));
        if let ModelState::Ready(model) = self.state.send_replace(ended)
            && let Some(model) = Arc::into_inner(model)
        {
            model.stop().await;
        }
    }
}
