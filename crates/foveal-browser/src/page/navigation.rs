//! Loading pages, and waiting until an action's work has ended.

use std::sync::Arc;
use std::time::Duration;

use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::surface::{Gesture, HistoryNavigation, SettleTimeouts};
use foveal_core::text::shortened;
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, timeout, timeout_at};

use super::recent::Recent;
use super::tab::Tab;
use super::world::{CallError, LocalId, World};

/// A frozen frame must not hold up an action on the page around it.
const LONGEST_FRAME_SETTLE: Duration = Duration::from_millis(300);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LoadState {
    #[default]
    Ready,
    /// A navigation has begun, and no response has arrived.
    Requested,
    Parsing,
}

/// The loading progress of the main frame.
#[derive(Default)]
pub struct Load {
    pub state: LoadState,
    /// The URL that the current action failed to load.
    pub unreachable: Option<String>,
    /// The URL of the current document.
    pub url: String,
    /// Counts the navigations that have begun.
    pub navigation_count: u64,
}

impl Load {
    pub fn is_awaiting_a_server(&self) -> bool {
        self.state == LoadState::Requested
    }
}

fn failed_to_load(url: &str, cause: Option<&str>) -> Error {
    let hint = match cause.unwrap_or_default() {
        cause if cause.contains("CERT") => "if you trust it all the same, `open` it with --insecure",
        cause if cause.contains("DISCONNECTED") => {
            "if the session is offline, `emulate --offline false` ends that"
        }
        cause if cause.contains("AUTH") => "it asks for a login: `open` it with --auth USER:PASSWORD",
        cause if cause.contains("PROXY") || cause.contains("TUNNEL") => "check --proxy, and its login",
        _ => "check the address, and that its server is running; then `open` it again",
    };
    let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
    Error::new(Code::NavigationFailed, format!("could not load {}{cause}", shortened(url, 300))).hint(hint)
}

fn still_loading() -> Error {
    Error::new(Code::Timeout, "timed out waiting for the page to load")
        .hint("it goes on loading: `wait` for what you need, or pass a longer --timeout")
}

/// A document's result of `settle`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settled {
    is_settled: bool,
    downloads: usize,
    messages: Vec<String>,
    /// The number of its last read, if it knows of no change since.
    pub valid_read_number: Option<u64>,
    has_only_changed_text: bool,
    focused_value: Option<(LocalId, String)>,
}

impl Tab {
    pub async fn navigate(&self, url: &str) -> Result<()> {
        self.state().requests.note_input();
        let Some(cause) = self.session.navigate(url).await? else { return Ok(()) };
        // The error page has yet to arrive, and would cut the next command short.
        let _ = timeout(LONGEST_FRAME_SETTLE * 3, self.loaded()).await;
        Err(self.load_failure(url, Some(&cause)))
    }

    /// A redirect may have led to another URL than the one that was asked for.
    fn load_failure(&self, url: &str, cause: Option<&str>) -> Error {
        let url = self.state().load.unreachable.take().unwrap_or_else(|| url.to_owned());
        // The error tells of the failed request, so the next reply need not.
        let _ = self.tabs().map(|tabs| tabs.shared().request_log.take_failures());
        let refusal = self.tabs().ok().and_then(|tabs| tabs.domains.require(&url).err());
        refusal.unwrap_or_else(|| failed_to_load(&url, cause))
    }

    pub async fn navigate_history(&self, way: HistoryNavigation) -> Result<()> {
        let before = self.state().load.navigation_count;
        if way == HistoryNavigation::Reload {
            self.session.reload().await?;
        } else {
            let (step, word) = if way == HistoryNavigation::Back { (-1, "back") } else { (1, "forward") };
            if !self.session.step_history(step).await? {
                return Err(Error::new(Code::NavigationFailed, format!("there is no page to go {word} to"))
                    .hint("`open` the page instead"));
            }
        }
        let has_moved = |load: &Load| load.navigation_count != before && !load.is_awaiting_a_server();
        Ok(self.until(|state| has_moved(&state.load).then_some(())).await?)
    }

    pub async fn loaded(&self) -> Result<()> {
        Ok(self.until(|state| (state.load.state == LoadState::Ready).then_some(())).await?)
    }

    /// Returns the worlds of the frames in view, without the main one.
    fn frames_in_view(&self) -> Vec<Arc<World>> {
        let frames = &self.state().frames;
        frames.iter().skip(1).filter(|frame| frame.in_view).map(|frame| frame.world.clone()).collect()
    }

    /// Does the part of beginning an action that needs no answer from the page.
    pub fn begin_watching(&self) {
        self.intercept_file_choosers(true);
        let mut state = self.state();
        state.requests.begin_action();
        (state.load.unreachable, state.popups_asked_for, state.downloads_asked_for) = (None, 0, 0);
        state.transient_messages.clear();
        state.only_text_changed_in = None;
    }

    pub async fn begin_action(&self) -> Result<()> {
        let frames = self.frames_in_view();
        let in_frames = frames
            .iter()
            .map(|world| timeout(LONGEST_FRAME_SETTLE, self.call::<()>(world, "beginAction", json!([]))));
        let (main, _) = tokio::join!(self.call_main::<()>("beginAction", json!([])), join_all(in_frames));
        main
    }

    pub fn end_action(&self) {
        self.intercept_file_choosers(false);
        let (has_touch, mut state) = (self.has_touch(), self.state());
        if let Some(at) = state.button_down_at.take() {
            drop(self.session.point(at, &Gesture::DragEnd, &[], has_touch));
        }
        drop(self.session.change_held_keys(&std::mem::take(&mut state.held_keys), &[]));
        state.requests.end_action();
        state.worlds.values().for_each(|world| world.context.post("foveal.call('endAction', [])"));
    }

    pub async fn settle(&self, timeouts: SettleTimeouts) -> Result<bool> {
        let load_deadline = Instant::now() + timeouts.load;
        let mut cap = Instant::now() + timeouts.cap;
        loop {
            if self.state().load.state != LoadState::Ready {
                timeout_at(load_deadline, self.loaded()).await.map_err(|_| still_loading())??;
                cap = (Instant::now() + timeouts.cap).min(load_deadline.max(cap));
            }
            if self.state().load.unreachable.is_some() {
                return Err(self.load_failure("", None));
            }
            let events_before = self.requests_done(cap).await?;
            let pages_are_settled = self.settle_pages(cap, timeouts).await?;
            let state = self.state();
            let is_loading = state.load.state != LoadState::Ready || state.load.unreachable.is_some();
            let is_quiet = !state.requests.is_busy() && state.requests.work_event_count == events_before;
            if pages_are_settled && is_quiet && !is_loading {
                return Ok(true);
            }
            if !is_loading && Instant::now() >= cap {
                return Ok(false);
            }
        }
    }

    /// Returns a field's value, which a settle may just have told.
    pub async fn field_value(&self, id: ElementId) -> Result<String> {
        let told = |(world, settled): &(Arc<World>, Settled)| {
            settled.focused_value.clone().filter(|(local, _)| world.global(*local) == Some(id))
        };
        let told = self.state().after_settle.as_ref().and_then(|it| told(it.get(&self.connection)?));
        match told {
            Some((_, value)) => Ok(value),
            None => self.call_on(id, "fieldValue", json!([])).await,
        }
    }

    /// Waits for the action's requests, until `cap` at most, and returns the count of their events.
    async fn requests_done(&self, cap: Instant) -> Result<u64> {
        loop {
            let expiry = self.state().requests.next_expiry();
            let wake = expiry.map_or(cap, |at| at.min(cap));
            let changed = self.until(|state| {
                let is_over = !state.requests.is_busy() || state.load.state != LoadState::Ready;
                (is_over || state.requests.next_expiry() != expiry).then_some(is_over)
            });
            if timeout_at(wake, changed).await.unwrap_or(Ok(wake == cap))? {
                return Ok(self.state().requests.work_event_count);
            }
        }
    }

    async fn settle_pages(&self, cap: Instant, timeouts: SettleTimeouts) -> Result<bool> {
        let left = cap.saturating_duration_since(Instant::now());
        let frames = self.frames_in_view();
        // Work can pass between documents unseen, and a tap is handled after its touches.
        let may_skip_frame = timeouts.may_skip_frame && frames.is_empty() && !self.has_touch();
        let args =
            json!([left.as_millis() as u64, timeouts.longest_timer.as_millis() as u64, may_skip_frame]);
        let in_frames = frames
            .iter()
            .map(|world| timeout(left + LONGEST_FRAME_SETTLE, self.call(world, "settle", args.clone())));
        let in_main = async {
            let world = self.main_world().await?;
            let mut settled: Settled = self.call(&world, "settle", args.clone()).await?;
            let (is_settled, mut state) = (settled.is_settled, self.state());
            state.downloads_asked_for += settled.downloads;
            state.only_text_changed_in =
                (settled.has_only_changed_text && frames.is_empty()).then_some(world.serial);
            state.transient_messages.append(&mut settled.messages);
            state.confirmed = None;
            state.after_settle = Some(Recent::new((world, settled), &self.connection));
            Ok(is_settled)
        };
        let (main, frames) = tokio::join!(in_main, join_all(in_frames));
        let mut frames_are_settled = true;
        for Settled { is_settled, messages, .. } in frames.into_iter().flatten().flatten() {
            frames_are_settled &= is_settled;
            self.state().transient_messages.extend(messages);
        }
        match main {
            Err(CallError::Replaced) => Ok(false),
            main => Ok(main? && frames_are_settled),
        }
    }
}
