//! The chat's model. It starts in the background, may be missing, and is tried again when it is next needed.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

use foveal_core::error::{Code, Error, Result};
use foveal_core::lock;
use foveal_model::{Choice, Model};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::JoinHandle;

#[derive(Clone)]
enum Standing {
    Missing(Error),
    /// Holds the latest progress message.
    Starting(String),
    Ready(Arc<Model>),
    Failed(Error),
}

/// What the model's server has turned out not to take.
#[derive(Default)]
pub struct Habits {
    pub takes_no_tools: AtomicBool,
    pub takes_no_pictures: AtomicBool,
    /// The tokens of a request, once the server has refused a longer one. Zero before that.
    pub room: AtomicU64,
}

pub struct Mind {
    choice: Choice,
    home: PathBuf,
    pub habits: Habits,
    standing: watch::Sender<Standing>,
    starting: Mutex<Option<JoinHandle<()>>>,
    bell: watch::Sender<()>,
    tell: fn(&str),
}

impl Mind {
    pub fn new(choice: Choice, home: PathBuf, bell: watch::Sender<()>, tell: fn(&str)) -> Arc<Self> {
        let standing =
            watch::Sender::new(Standing::Missing(Error::new(Code::Unavailable, "no model is set up")));
        Arc::new(Self {
            choice,
            home,
            habits: Habits::default(),
            standing,
            starting: Mutex::default(),
            bell,
            tell,
        })
    }

    fn set(&self, standing: Standing) {
        self.standing.send_replace(standing);
        self.bell.send_replace(());
    }

    /// Starts the model unless it is ready or starting. The config file is read again, in case it was fixed.
    pub fn wake(self: &Arc<Self>) -> Result<()> {
        if matches!(*self.standing.borrow(), Standing::Starting(_) | Standing::Ready(_)) {
            return Ok(());
        }
        let setup = self.choice.resolve(&self.home).inspect_err(|error| match error.code {
            Code::Unavailable => self.set(Standing::Missing(error.clone())),
            _ => self.set(Standing::Failed(error.clone())),
        })?;
        self.set(Standing::Starting(String::new()));
        let mind = self.clone();
        *lock(&self.starting) = Some(tokio::spawn(async move {
            let tell = |text: &str| {
                (mind.tell)(text);
                mind.set(Standing::Starting(text.into()));
            };
            let started = setup.start(&tell).await;
            let started = started.inspect_err(|error| (mind.tell)(&format!("{error}; {}", error.hint)));
            mind.set(started.map_or_else(Standing::Failed, |model| Standing::Ready(Arc::new(model))));
        }));
        Ok(())
    }

    pub async fn model(&self) -> Result<Arc<Model>> {
        let mut changes = self.standing.subscribe();
        loop {
            let standing = changes.borrow_and_update().clone();
            match standing {
                Standing::Ready(model) => return Ok(model),
                Standing::Missing(error) | Standing::Failed(error) => return Err(error),
                Standing::Starting(_) => drop(changes.changed().await),
            }
        }
    }

    pub fn is_missing(&self) -> bool {
        matches!(*self.standing.borrow(), Standing::Missing(_))
    }

    pub fn shown(&self) -> Value {
        match &*self.standing.borrow() {
            Standing::Missing(error) => {
                json!({"state": "missing", "error": error, "config": self.home.join("config.yaml").to_string_lossy()})
            }
            Standing::Starting(note) => json!({"state": "starting", "note": note}),
            Standing::Ready(model) => json!({"state": "ready", "name": model.name()}),
            Standing::Failed(error) => json!({"state": "failed", "error": error}),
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
            Standing::Failed(Error::new(Code::Unavailable, "foveal is ending").hint("start it again"));
        if let Standing::Ready(model) = self.standing.send_replace(ended)
            && let Some(model) = Arc::into_inner(model)
        {
            model.stop().await;
        }
    }
}
