//! One tab: the state that its events update, and calls to the injected scripts in its frames.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use foveal_core::element::ElementId;
use foveal_core::error::{Error, Result};
use foveal_core::geometry::Point;
use foveal_core::keys::Modifier;
use foveal_core::lock;
use foveal_core::surface::IdSource;
use foveal_core::tree::Tree;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::navigation::{Load, Settled};
use super::network::Requests;
use super::read::{ReadFrame, RenderCounts};
use super::recent::Recent;
use super::tabs::Tabs;
use super::uploads::FileChooser;
use super::world::{CallError, LocalId, World};
use crate::bundle;
use crate::cdp::{AddedScript, CdpError, Connection, FileInput, RemoteValue, Session, events};

/// What `injected/registry.js` throws for an element that has left the document.
const STALE: &str = "foveal: stale element";

#[derive(Default)]
pub struct TabState {
    /// Each frame's isolated world, by frame id.
    pub worlds: HashMap<String, Arc<World>>,
    /// The sessions of the frames that run in a process of their own, by frame id.
    pub frame_sessions: HashMap<String, String>,
    /// The frames of the last read, the main one first.
    pub frames: Vec<ReadFrame>,
    /// The cached tree. It is also shown while a native dialog blocks the page.
    pub last_tree: Arc<Tree>,
    pub counts_at_last_read: Option<RenderCounts>,
    /// The cached tree has just been found to hold still.
    pub confirmed: Option<Recent<()>>,
    /// What the main document said at the end of the last settle.
    pub after_settle: Option<Recent<(Arc<World>, Settled)>>,
    /// The main document, if the last settle found no change in it since its last read but the text of fields.
    pub only_text_changed_in: Option<u64>,
    /// How many elements of the main document the last read took over from the one before.
    pub reused_count: usize,
    pub load: Load,
    pub requests: Requests,
    /// The file chooser that the page last opened.
    pub chooser: Option<FileChooser>,
    /// The field that got the last upload, unless that was a drop.
    pub last_file_input: Option<FileInput>,
    /// The sessions of its pages' workers, and of the service workers that answer their requests.
    pub worker_sessions: Vec<String>,
    /// Injected scripts to remove once the next page has run them.
    pub scripts_to_remove: Vec<AddedScript>,
    /// How many popups the current action has asked for.
    pub popups_asked_for: usize,
    /// How many downloads it has asked for that no settle has waited for yet.
    pub downloads_asked_for: usize,
    /// Messages that the current action has shown and removed again.
    pub transient_messages: Vec<String>,
    /// Where the button is down, during a drag.
    pub button_down_at: Option<Point>,
    pub held_keys: Vec<Modifier>,
    /// The last read found the page zoomed by a pinch.
    pub is_pinch_zoomed: bool,
    /// The tab answers every request with an empty page, to reach an origin's storage without its server.
    pub is_stub: bool,
    pub gone: bool,
}

pub struct Tab {
    /// The number by which replies name the tab.
    pub id: u64,
    pub connection: Connection,
    /// The tab's target id, which is also the id of its main frame.
    pub target: String,
    pub session: Session,
    pub ids: Arc<dyn IdSource>,
    tabs: Weak<Tabs>,
    state: Mutex<TabState>,
    /// Chromium rescales the page while it takes a picture, and the pointer would land elsewhere meanwhile.
    pub scale_lock: tokio::sync::Mutex<()>,
}

impl Tab {
    pub fn new(tabs: &Arc<Tabs>, id: u64, target: &str, session: &str) -> Arc<Self> {
        let tab = Arc::new(Self {
            id,
            connection: tabs.connection.clone(),
            target: target.to_owned(),
            session: tabs.connection.session(session),
            ids: tabs.ids.clone(),
            tabs: Arc::downgrade(tabs),
            state: Mutex::default(),
            scale_lock: Default::default(),
        });
        events::attach_tab(&tab, tabs);
        tab
    }

    pub fn tabs(&self) -> Result<Arc<Tabs>, CdpError> {
        self.tabs.upgrade().ok_or(CdpError::Gone)
    }

    pub fn state(&self) -> MutexGuard<'_, TabState> {
        lock(&self.state)
    }

    /// Returns the serial number of the main document, which changes with each navigation.
    pub fn page_serial(&self, state: &TabState) -> Option<u64> {
        state.worlds.get(&self.target).map(|world| world.serial)
    }

    /// Returns the tab's session, and those of its frames in other processes.
    pub fn sessions(&self) -> Vec<String> {
        std::iter::once(&self.session.id).chain(self.state().frame_sessions.values()).cloned().collect()
    }

    pub fn is_alive(&self) -> bool {
        !self.state().gone
    }

    /// Calls `ready` after each event until it returns a value. Fails if the tab has gone.
    pub async fn until<T>(&self, mut ready: impl FnMut(&mut TabState) -> Option<T>) -> Result<T, CdpError> {
        let check = || {
            let mut state = self.state();
            if state.gone { Some(Err(CdpError::Gone)) } else { ready(&mut state).map(Ok) }
        };
        self.tabs()?.until(check).await?
    }

    pub fn drop_session(&self, session: &str) {
        let sessions = if session == self.session.id { self.sessions() } else { vec![session.to_owned()] };
        let mut state = self.state();
        state.gone |= session == self.session.id;
        let is_gone = state.gone;
        for worker in state.worker_sessions.extract_if(.., |it| is_gone || it == session) {
            self.connection.abandon(&worker);
        }
        for session in sessions {
            self.connection.abandon(&session);
            state.frame_sessions.retain(|_, it| *it != session);
            state.worlds.retain(|_, world| world.context.session.id != session);
            state.requests.forget_session(&session);
        }
    }

    /// Returns a frame's world. A frame that has no session of its own is looked for in `parent_session`.
    pub async fn world_of(&self, frame: &str, parent_session: &str) -> Result<Arc<World>, CallError> {
        let session = {
            let state = self.state();
            if state.gone {
                return Err(CallError::Failed(CdpError::Gone.into()));
            }
            if let Some(world) = state.worlds.get(frame) {
                return Ok(world.clone());
            }
            state.frame_sessions.get(frame).map_or(parent_session, String::as_str).to_owned()
        };
        // A frame that never navigated, or an error page, has run none of our scripts.
        self.connection.session(&session).create_world(frame).await.map_err(|it| self.classify(it))?;
        let world = self.state().worlds.get(frame).cloned().ok_or(CallError::Replaced)?;
        world.has_script.store(false, Ordering::Relaxed);
        Ok(world)
    }

    pub async fn main_world(&self) -> Result<Arc<World>, CallError> {
        self.world_of(&self.target, &self.session.id).await
    }

    /// Calls one of the functions that `injected/main.js` lists.
    pub async fn call<T: DeserializeOwned>(
        &self,
        world: &World,
        name: &str,
        args: Value,
    ) -> Result<T, CallError> {
        tracing::trace!("asking the page for {name}");
        let result = self.run_in(world, &format!("foveal.call({name:?}, {args})")).await?;
        let json = result.value.as_ref().and_then(Value::as_str).unwrap_or("null");
        crate::json::parse(json)
            .map_err(|error| CallError::Failed(CdpError::Refused(format!("{name}: {error}")).into()))
    }

    /// Returns a handle to an element, which the protocol's own calls take.
    pub async fn element_handle(&self, world: &World, id: LocalId) -> Result<RemoteValue, CallError> {
        self.run_in(world, &format!("foveal.element({id})")).await
    }

    async fn run_in(&self, world: &World, code: &str) -> Result<RemoteValue, CallError> {
        if !world.has_script.swap(true, Ordering::Relaxed) {
            world.context.post(&bundle::ISOLATED);
        }
        match world.context.evaluate(code).await.map_err(|it| self.classify(it))?.into_result() {
            Ok(result) => Ok(result),
            Err(message) if message.contains(STALE) => Err(CallError::StaleElement),
            Err(message) => Err(CallError::Failed(CdpError::Refused(message).into())),
        }
    }

    pub fn classify(&self, failure: CdpError) -> CallError {
        match &failure {
            CdpError::Gone if self.is_alive() && !self.connection.is_closed() => CallError::Replaced,
            _ if failure.means_replaced() => CallError::Replaced,
            _ => CallError::Failed(failure.into()),
        }
    }

    /// Calls a function in the main document, and retries in the new document if that one is replaced.
    pub async fn call_main<T: DeserializeOwned>(&self, name: &str, args: Value) -> Result<T> {
        Ok(self.call_main_world(name, args).await?.1)
    }

    /// Like `call_main`, but also returns the world that answered.
    pub async fn call_main_world<T: DeserializeOwned>(
        &self,
        name: &str,
        args: Value,
    ) -> Result<(Arc<World>, T)> {
        self.in_main_world(|world| {
            let args = args.clone();
            async move { self.call(&world, name, args).await }
        })
        .await
    }

    /// Runs a task on the main document, and again on the new one if that is replaced.
    pub async fn in_main_world<T, F: Future<Output = Result<T, CallError>>>(
        &self,
        task: impl Fn(Arc<World>) -> F,
    ) -> Result<(Arc<World>, T)> {
        loop {
            let attempt = async {
                let world = self.main_world().await?;
                Ok((world.clone(), task(world).await?))
            };
            match attempt.await {
                // No event says when the new document is ready, so this polls.
                Err(CallError::Replaced) => tokio::time::sleep(std::time::Duration::from_millis(5)).await,
                done => return Ok(done?),
            }
        }
    }

    /// Returns the frames from the element's own out to the main one, each with the local id of the
    /// element, or of the frame element that contains it.
    pub fn path_to(&self, id: ElementId) -> Result<Vec<(Arc<World>, LocalId)>> {
        let frames = &self.state().frames;
        let start = frames.iter().enumerate().find_map(|(at, frame)| Some((at, frame.world.local(id)?)));
        let path =
            std::iter::successors(Some(start.ok_or_else(Error::vanished)?), |&(at, _)| frames[at].owner);
        Ok(path.map(|(at, local)| (frames[at].world.clone(), local)).collect())
    }

    /// Calls a function whose first argument is the element, in the element's own frame.
    pub async fn call_on<T: DeserializeOwned>(&self, id: ElementId, name: &str, more: Value) -> Result<T> {
        let (world, local) = self.path_to(id)?.swap_remove(0);
        let args = std::iter::once(json!(local)).chain(more.as_array().into_iter().flatten().cloned());
        Ok(self.call(&world, name, args.collect()).await?)
    }
}
