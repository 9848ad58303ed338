//! The server of `foveal chat`, where a user talks with an agent that writes, looks at and tests applets.
//!
//! Make a `Chat` and call `serve`. A prompt arrives in `message`, is answered in `turn`, and reaches the page through
//! `feed`. This crate is internal to foveal and has no stable API.

mod ask;
mod body;
mod conversation;
mod entry;
mod feed;
mod folder;
mod history;
mod markdown;
mod message;
mod model_handle;
mod pane;
mod picture;
mod prompt_limit;
mod routes;
mod store;
mod stream;
mod system_prompt;
mod text_calls;
mod tools;
mod turn;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use foveal_client::{Settings, home};
use foveal_core::error::{Code, Result};
use foveal_core::lock;
use foveal_model::Choice;
use foveal_protocol::permissions::Permissions;
use foveal_protocol::steps::Variables;
use foveal_web::guard::GuardedListener;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use model_handle::ModelHandle;
use pane::Pages;
use store::ConversationStore;
use stream::Streams;
use tools::Tools;

const STOP_LIMIT: Duration = Duration::from_secs(2);
/// Lets the streams' last events out.
const LAST_FLUSH: Duration = Duration::from_millis(50);

pub struct Options {
    pub model: Choice,
    /// Never offer native tools, for a server that takes them and ignores them.
    pub text_tools: bool,
    pub settings: Settings,
    pub permissions: Permissions,
    pub variables: Variables,
    /// Prints a line on the terminal.
    pub log: fn(&str),
}

pub struct Chat {
    store: ConversationStore,
    streams: Streams,
    model: Arc<ModelHandle>,
    tools: Tools,
    has_text_tools: bool,
    pages: Pages,
    /// Signals each change to what a page shows.
    updates: watch::Sender<()>,
}

impl Chat {
    /// Must be called inside the Tokio runtime. A missing model is not an error, but bad flags for one are.
    pub fn new(listener: &GuardedListener, options: Options) -> Result<Arc<Self>> {
        let Options { model, text_tools, settings, permissions, variables, log } = options;
        let (home, updates) = (home()?, watch::Sender::default());
        let tools = Tools::new(settings, permissions, variables, listener.token())?;
        let model = ModelHandle::new(model, home.clone(), updates.clone(), log);
        model.start().or_else(|error| if error.code == Code::Unavailable { Ok(()) } else { Err(error) })?;
        let (store, pages) = (ConversationStore::new(&home, updates.clone()), Pages::new(updates.clone()));
        Ok(Arc::new(Self {
            store,
            streams: Streams::default(),
            model,
            tools,
            has_text_tools: text_tools,
            pages,
            updates,
        }))
    }

    pub fn has_a_model(&self) -> bool {
        !self.model.is_missing()
    }

    /// Serves until `ending`, then stops the turns, and ends the browser and any local model.
    pub async fn serve(
        self: Arc<Self>,
        listener: GuardedListener,
        ending: impl Future<Output = ()>,
    ) -> Result<()> {
        let routes = routes::all(&self).merge(self.tools.applets.routes());
        let outcome = tokio::select! {
            biased;
            () = ending => Ok(()),
            outcome = listener.serve_pages(routes, Router::new()) => outcome,
        };
        let _ = timeout(STOP_LIMIT, self.stop_turns()).await;
        tokio::join!(self.tools.close(), self.model.stop(), sleep(LAST_FLUSH));
        outcome
    }

    async fn stop_turns(&self) {
        let mut updates = self.updates.subscribe();
        loop {
            let open = self.store.all_open();
            if open.iter().all(|it| lock(&it.state).turns.is_empty()) {
                return;
            }
            for conversation in open {
                conversation.stop();
            }
            let _ = updates.changed().await;
        }
    }
}
