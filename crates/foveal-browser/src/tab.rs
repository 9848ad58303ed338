//! One tab, and what its events say about it: frames, their worlds, loads and requests.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use foveal_core::geometry::Point;
use foveal_core::lock;
use foveal_core::surface::IdSource;
use foveal_core::tree::Tree;
use serde_json::{Value, json};

use crate::bundle;
use crate::cache::RenderCounts;
use crate::cdp::{CdpError, Connection, Event};
use crate::dialog::Dialog;
use crate::navigation::Load;
use crate::network::Requests;
use crate::page_files::FileChooser;
use crate::printing::is_print_request;
use crate::tabs::Tabs;
use crate::walk::ReadFrame;
use crate::world::{WORLD_NAME, World};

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
    pub load: Load,
    pub requests: Requests,
    /// The file chooser that the page last opened.
    pub chooser: Option<FileChooser>,
    /// Injected scripts to remove once the next page has run them.
    pub scripts_for_one_page: Vec<Value>,
    /// How many popups the current action has asked for.
    pub popups_asked_for: usize,
    /// How many downloads it has asked for that no settle has waited for yet.
    pub downloads_asked_for: usize,
    /// Messages that the current action has shown and removed again.
    pub flashed: Vec<String>,
    /// Where the button is down, during a drag.
    pub button_down_at: Option<Point>,
    /// The last read found the page zoomed by a pinch.
    pub is_pinched: bool,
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
    pub session: String,
    pub ids: Arc<dyn IdSource>,
    tabs: Weak<Tabs>,
    state: Mutex<TabState>,
}

impl Tab {
    pub fn new(tabs: &Arc<Tabs>, id: u64, target: &str, session: &str) -> Arc<Self> {
        let tab = Arc::new(Self {
            id,
            connection: tabs.connection.clone(),
            target: target.to_owned(),
            session: session.to_owned(),
            ids: tabs.ids.clone(),
            tabs: Arc::downgrade(tabs),
            state: Mutex::default(),
        });
        // The page must act as if it had the focus, even in the background or with no window.
        tab.connection.post(session, "Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        tab.prepare(tabs, session);
        tab
    }

    /// Sets up the tab's own session, or that of a frame in another process.
    fn prepare(self: &Arc<Self>, tabs: &Tabs, session: &str) {
        let tab = Arc::downgrade(self);
        self.connection.listen(session, move |event| {
            if let Some((tab, tabs)) = tab.upgrade().and_then(|tab| tab.tabs().ok().map(|tabs| (tab, tabs))) {
                tab.handle_event(&tabs, event);
                tabs.changed.send_replace(());
            }
        });
        // Scripts also run immediately, in the blank document that a popup or an adopted tab already has.
        let script =
            |source: &str, world: &str| json!({"source": source, "worldName": world, "runImmediately": true});
        // Chromium pauses a new worker even if the filter leaves it out, so we attach in order to resume it.
        let children = json!([{"type": "iframe"}, {"type": "worker"}, {"exclude": true}]);
        let steps = [
            ("Inspector.enable", json!({})),
            ("Page.enable", json!({})),
            ("Runtime.enable", json!({})),
            ("Performance.enable", json!({})),
            (
                "Network.enable",
                json!({"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1}),
            ),
            ("Page.addScriptToEvaluateOnNewDocument", script(&bundle::HOOKS, "")),
            ("Page.addScriptToEvaluateOnNewDocument", script(&bundle::ISOLATED, WORLD_NAME)),
            (
                "Target.setAutoAttach",
                json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": children}),
            ),
        ];
        let settings = tabs.shared().settings.calls(session == self.session);
        for (method, params) in
            steps.into_iter().chain(settings).chain([("Runtime.runIfWaitingForDebugger", json!({}))])
        {
            self.connection.post(session, method, params);
        }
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
        std::iter::once(&self.session).chain(self.state().frame_sessions.values()).cloned().collect()
    }

    pub fn is_alive(&self) -> bool {
        !self.state().gone
    }

    pub fn run(&self, method: &str, params: Value) -> impl Future<Output = Result<(), CdpError>> + use<> {
        self.connection.run(&self.session, method, params)
    }

    /// Calls `ready` after each event until it returns a value. Fails if the tab has gone.
    pub async fn until<T>(&self, mut ready: impl FnMut(&mut TabState) -> Option<T>) -> Result<T, CdpError> {
        let check = || {
            let mut state = self.state();
            if state.gone { Some(Err(CdpError::Gone)) } else { ready(&mut state).map(Ok) }
        };
        self.tabs()?.until(check).await?
    }

    fn handle_event(self: &Arc<Self>, tabs: &Tabs, event: &Event) -> Option<()> {
        match event.method.split_once('.')? {
            ("Network", _) => {
                let failure = self.state().requests.handle_event(event)?;
                tabs.shared().console_log.request_failed(failure, &tabs.domains);
            }
            ("Page", "javascriptDialogOpening") => {
                let dialog = Dialog::from_event(event, self.id, &*self.ids)?;
                tabs.shared().dialogs.push_back(dialog);
            }
            ("Page", "javascriptDialogClosed") => {
                let position =
                    tabs.shared().dialogs.iter().position(|dialog| dialog.session == event.session)?;
                let dialog = tabs.shared().dialogs.remove(position)?;
                if dialog.asks_before_leaving() && event.params::<Value>()?["result"] == false {
                    self.state().load.cancel();
                }
            }
            ("Page", "fileChooserOpened") => self.state().chooser = FileChooser::from_event(event),
            ("Page", "windowOpen") => self.state().popups_asked_for += 1,
            ("Page", _) if event.session == self.session => {
                let state = &mut *self.state();
                state.load.handle_event(event, &self.target, &mut state.requests);
                for script in
                    state.scripts_for_one_page.extract_if(.., |_| event.method == "Page.domContentEventFired")
                {
                    self.connection.post(&self.session, "Page.removeScriptToEvaluateOnNewDocument", script);
                }
            }
            ("Runtime", "consoleAPICalled") if is_print_request(event) => tabs.note_print_request(),
            ("Runtime", "consoleAPICalled" | "exceptionThrown") => {
                tabs.shared().console_log.handle_event(event);
                // Otherwise the browser keeps every logged object alive for this client.
                self.connection.post(event.session, "Runtime.discardConsoleEntries", json!({}));
            }
            ("Runtime", _) => {
                let origin = World::handle_event(event, &mut self.state().worlds)?;
                tabs.shared().origins.extend(Some(origin).filter(|origin| origin.starts_with("http")));
            }
            ("Fetch", _) => {
                let (paused, is_stub) = (event.params::<Value>()?, self.state().is_stub);
                let (method, params) = match is_stub {
                    true => (
                        "Fetch.fulfillRequest",
                        json!({"requestId": paused["requestId"], "responseCode": 200, "body": "PHA+"}),
                    ),
                    false => tabs.shared().settings.resume(event.method, &paused),
                };
                self.connection.post(event.session, method, params);
            }
            ("Target", "attachedToTarget") => {
                let params: Value = event.params()?;
                let (frame, session) =
                    (params["targetInfo"]["targetId"].as_str()?, params["sessionId"].as_str()?);
                if params["targetInfo"]["type"] == "worker" {
                    self.connection.post(session, "Runtime.runIfWaitingForDebugger", json!({}));
                    return Some(());
                }
                self.prepare(tabs, session);
                self.state().frame_sessions.insert(frame.to_owned(), session.to_owned());
            }
            ("Target", "detachedFromTarget") => {
                self.drop_session(event.params::<Value>()?["sessionId"].as_str()?)
            }
            ("Inspector", "targetCrashed" | "detached") => {
                self.drop_session(event.session);
                tabs.shared().dialogs.retain(|dialog| dialog.session != event.session);
            }
            _ => {}
        }
        Some(())
    }

    pub fn drop_session(&self, session: &str) {
        let sessions = if session == self.session { self.sessions() } else { vec![session.to_owned()] };
        let mut state = self.state();
        state.gone |= session == self.session;
        for session in sessions {
            self.connection.abandon(&session);
            state.frame_sessions.retain(|_, it| *it != session);
            state.worlds.retain(|_, world| world.session != session);
            state.requests.forget_session(&session);
        }
    }
}
