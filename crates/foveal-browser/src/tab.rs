//! One tab, and what its events say about it: frames, their worlds, loads and requests.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use foveal_core::geometry::{Point, Size};
use foveal_core::surface::IdSource;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::bundle;
use crate::cdp::{BROWSER, Connection, Event, Failure, lock};
use crate::navigation::Load;
use crate::network::Requests;
use crate::walk::ReadFrame;
use crate::world::{WORLD_NAME, World};

#[derive(Default)]
pub struct TabState {
    /// By frame id.
    pub worlds: HashMap<String, Arc<World>>,
    /// The sessions of the frames that run in a process of their own, by frame id.
    pub frame_sessions: HashMap<String, String>,
    /// The frames of the last read, the main one first.
    pub frames: Vec<ReadFrame>,
    pub load: Load,
    pub requests: Requests,
    /// Where the button is down, during a drag.
    pub held_at: Option<Point>,
    /// The last read found the page zoomed by a pinch.
    pub is_pinched: bool,
    pub gone: bool,
}

/// What is not set stays as the window has it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Screen {
    pub viewport: Option<Size>,
    pub scale: Option<f64>,
}

pub struct Tab {
    pub connection: Connection,
    /// Also the id of its main frame.
    pub target: String,
    pub session: String,
    pub ids: Arc<dyn IdSource>,
    state: Mutex<TabState>,
    changed: watch::Sender<()>,
}

impl Tab {
    pub async fn attach(
        connection: &Connection,
        target: String,
        ids: Arc<dyn IdSource>,
    ) -> Result<Arc<Self>, Failure> {
        let params = json!({"targetId": target, "flatten": true});
        let Attachment { session_id: session, .. } =
            connection.call(BROWSER, "Target.attachToTarget", params).await?;
        let (state, changed) = (Mutex::default(), watch::Sender::new(()));
        let tab = Arc::new(Self { connection: connection.clone(), target, session, ids, state, changed });
        tab.prepare(&tab.session);
        // The page must act as if it had the focus, even in the background or with no window.
        tab.run("Emulation.setFocusEmulationEnabled", json!({"enabled": true})).await?;
        Ok(tab)
    }

    /// Sets up the tab's own session, or that of a frame in another process.
    fn prepare(self: &Arc<Self>, session: &str) {
        let tab = Arc::downgrade(self);
        self.connection.listen(session, move |event| {
            if let Some(tab) = tab.upgrade() {
                tab.hear(event);
                tab.changed.send_replace(());
            }
        });
        let frames_only = json!([{"type": "iframe"}, {"exclude": true}]);
        let steps = [
            ("Inspector.enable", json!({})),
            ("Page.enable", json!({})),
            ("Runtime.enable", json!({})),
            (
                "Network.enable",
                json!({"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1}),
            ),
            ("Page.addScriptToEvaluateOnNewDocument", json!({"source": *bundle::HOOKS})),
            (
                "Page.addScriptToEvaluateOnNewDocument",
                json!({"source": *bundle::ISOLATED, "worldName": WORLD_NAME}),
            ),
            (
                "Target.setAutoAttach",
                json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": frames_only}),
            ),
            ("Runtime.runIfWaitingForDebugger", json!({})),
        ];
        for (method, params) in steps {
            self.connection.post(session, method, params);
        }
    }

    pub fn state(&self) -> MutexGuard<'_, TabState> {
        lock(&self.state)
    }

    pub fn is_alive(&self) -> bool {
        !self.state().gone
    }

    pub fn run(&self, method: &str, params: Value) -> impl Future<Output = Result<(), Failure>> + use<> {
        self.connection.run(&self.session, method, params)
    }

    pub async fn set_screen(&self, screen: Screen) -> Result<(), Failure> {
        if screen == Screen::default() {
            return Ok(());
        }
        // Zero leaves the window's own.
        let Size { width, height } = screen.viewport.unwrap_or(Size { width: 0, height: 0 });
        let metrics = json!({
            "width": width,
            "height": height,
            "screenWidth": width,
            "screenHeight": height,
            "deviceScaleFactor": screen.scale.unwrap_or(0.0),
            "mobile": false,
        });
        self.run("Emulation.setDeviceMetricsOverride", metrics).await
    }

    /// Waits, on the tab's events, until `ready` gives something.
    pub async fn until<T>(&self, mut ready: impl FnMut(&mut TabState) -> Option<T>) -> Result<T, Failure> {
        let mut changed = self.changed.subscribe();
        loop {
            {
                let mut state = self.state();
                if state.gone {
                    return Err(Failure::Gone);
                }
                if let Some(value) = ready(&mut state) {
                    return Ok(value);
                }
            }
            changed.changed().await.map_err(|_| Failure::Gone)?;
        }
    }

    fn hear(self: &Arc<Self>, event: &Event) -> Option<()> {
        match event.method.split_once('.')? {
            ("Network", _) => self.state().requests.hear(event),
            ("Page", _) if event.session == self.session => {
                let state = &mut *self.state();
                state.load.hear(event, &self.target, &mut state.requests)
            }
            ("Runtime", _) => World::hear(event, &mut self.state().worlds),
            ("Target", "attachedToTarget") => {
                let Attachment { session_id, target_info } = event.params()?;
                self.prepare(&session_id);
                self.state().frame_sessions.insert(target_info?.target_id, session_id).map(drop)
            }
            ("Target", "detachedFromTarget") => self.lose(&event.params::<Attachment>()?.session_id),
            ("Inspector", "targetCrashed" | "detached") => self.lose(event.session),
            _ => None,
        }
    }

    fn lose(&self, session: &str) -> Option<()> {
        self.connection.abandon(session);
        let mut state = self.state();
        state.gone |= session == self.session;
        state.frame_sessions.retain(|_, it| it != session);
        state.worlds.retain(|_, world| world.session != session);
        state.requests.forget_session(session);
        Some(())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attachment {
    session_id: String,
    target_info: Option<TargetInfo>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetInfo {
    pub target_id: String,
    pub title: String,
    pub url: String,
}
