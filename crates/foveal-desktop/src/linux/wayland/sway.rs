//! Windows, as sway lists, focuses and closes them.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::lock;
use foveal_core::surface::Arrangement;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::net::UnixStream;
use tokio::time::{Instant, timeout_at};

use super::ipc::{Ipc, MessageType};
use super::link::Peer;
use super::tree::Node;
use crate::activity::{Activity, ActivityEvent};
use crate::screen::{Handle, Layout};

/// Sway moves the focus at once, unless a launcher or a screen locker holds it.
const FOCUS_TIME: Duration = Duration::from_secs(2);
/// An application may ignore the request to close.
const CLOSING_TIME: Duration = Duration::from_millis(500);

pub struct Sway {
    ipc: Ipc,
    activity: Arc<Activity>,
    last: Mutex<Layout>,
}

#[derive(Deserialize)]
struct Outcome {
    success: bool,
    #[serde(default)]
    error: String,
}

impl Sway {
    /// `None` if no socket is given and the compositor has none.
    pub async fn find(
        wayland_socket: &Path,
        given: Option<&Path>,
        compositor: &Peer,
        activity: Arc<Activity>,
    ) -> Result<Option<Self>> {
        let stream = match (given, compositor.pid) {
            (Some(path), _) => connect_to(path, compositor).await?,
            (None, Some(pid)) => {
                let path = wayland_socket.with_file_name(format!("sway-ipc.{}.{pid}.sock", compositor.uid));
                let Ok(stream) = connect_to(&path, compositor).await else { return Ok(None) };
                stream
            }
            (None, None) => return Ok(None),
        };
        let sway = Self { ipc: Ipc::new(stream, activity.clone()), activity, last: Mutex::default() };
        let subscribed: Outcome = sway.ask(MessageType::Subscribe, r#"["window","workspace"]"#).await?;
        if !subscribed.success {
            return Err(Error::new(Code::Unavailable, "sway would not tell of changes to its windows"));
        }
        Ok(Some(sway))
    }

    pub async fn layout(&self) -> Result<Layout> {
        let layout = self.ask::<Node>(MessageType::Tree, "").await?.layout();
        // Sway has no event for a window that is dragged or resized.
        let mut last = lock(&self.last);
        if *last != layout {
            self.activity.note(ActivityEvent::Windows);
            last.clone_from(&layout);
        }
        Ok(layout)
    }

    pub async fn activate(&self, window: Handle) -> Result<()> {
        self.command(window, "focus").await?;
        let has_keyboard = |layout: &Layout| {
            layout
                .active_window()
                .is_some_and(|active| active.handle == window || active.owner == Some(window))
        };
        if self.await_condition(FOCUS_TIME, has_keyboard).await? {
            return Ok(());
        }
        self.layout().await?.window(window).ok_or_else(closed)?;
        Err(Error::new(Code::Covered, "sway did not give the window the keyboard")
            .hint("close the launcher, lock screen or fullscreen window that holds it")
            .acted(Acted::Unknown))
    }

    /// Waits a moment for the window to go, or for a new one that asks whether it should.
    pub async fn close(&self, window: Handle) -> Result<()> {
        let before = self.layout().await?;
        self.command(window, "kill").await?;
        let answered = |layout: &Layout| {
            layout.window(window).is_none()
                || layout.all().iter().any(|now| before.window(now.handle).is_none())
        };
        self.await_condition(CLOSING_TIME, answered).await.map(drop)
    }

    /// Sway has no minimised windows: its scratchpad stands for that, and `focus` brings one back from there.
    pub async fn arrange(&self, window: Handle, how: Arrangement) -> Result<()> {
        let verb = match how {
            Arrangement::Restore => "focus, fullscreen disable, floating enable".into(),
            Arrangement::Maximize => "focus, fullscreen enable".into(),
            Arrangement::Minimize => "move scratchpad".into(),
            Arrangement::Place(bounds) => {
                let [x, y, width, height] = bounds.rounded();
                format!("resize set {width} px {height} px, move absolute position {x} {y}")
            }
        };
        self.command(window, &verb).await
    }

    async fn await_condition(&self, within: Duration, holds: impl Fn(&Layout) -> bool) -> Result<bool> {
        let (deadline, mut events) = (Instant::now() + within, self.ipc.events());
        while !holds(&self.layout().await?) {
            if timeout_at(deadline, events.changed()).await.is_err() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn command(&self, window: Handle, verb: &str) -> Result<()> {
        // Workspaces and splits are numbered in the same series as windows.
        self.layout().await?.window(window).ok_or_else(closed)?;
        let outcomes: Vec<Outcome> =
            self.ask(MessageType::Command, &format!("[con_id={window}] {verb}")).await?;
        let Some(failure) = outcomes.into_iter().find(|outcome| !outcome.success) else { return Ok(()) };
        self.layout().await?.window(window).ok_or_else(closed)?;
        Err(Error::new(Code::Denied, format!("sway would not {verb} the window: {}", failure.error))
            .hint("`look` at what is in the way"))
    }

    async fn ask<T: DeserializeOwned>(&self, question: MessageType, payload: &str) -> Result<T> {
        let answer = self.ipc.ask(question, payload).await?;
        // Sway passes on titles that are not UTF-8.
        serde_json::from_str(&String::from_utf8_lossy(&answer))
            .map_err(|cause| Error::new(Code::Unavailable, format!("could not understand sway: {cause}")))
    }
}

async fn connect_to(path: &Path, compositor: &Peer) -> Result<UnixStream> {
    let unavailable = |cause: String| {
        Error::new(Code::Unavailable, format!("could not use sway's socket {}: {cause}", path.display()))
            .hint("unset SWAYSOCK: foveal then finds the right socket itself")
    };
    let stream = UnixStream::connect(path).await.map_err(|cause| unavailable(cause.to_string()))?;
    let pid = stream.peer_cred().ok().and_then(|credentials| credentials.pid());
    // Its windows would be on another screen than our pixels and keys.
    if compositor.pid.is_some() && pid != compositor.pid {
        return Err(unavailable("it belongs to another compositor".into()));
    }
    Ok(stream)
}

fn closed() -> Error {
    Error::new(Code::Stale, "the window is gone")
}
