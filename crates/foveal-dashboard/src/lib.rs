//! The dashboard, a web page on which a user watches and steers a run or a session, or looks through a finished one.
//!
//! Make a `Dashboard`, pass it each of the run's events with `on_event`, and serve its `routes`. The `proxy` module
//! produces the same events from another agent's requests. This crate is internal to foveal and has no stable API.

pub mod proxy;

mod allowlist;
mod controls;
mod event_log;
mod pages;
mod payloads;
mod state;
mod stream;
mod surface;
mod turns;

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use axum::Router;
use axum::routing::{get, post};
use foveal_agent::record::{Recorded, turns_in};
use foveal_agent::{Event, Steering};
use foveal_core::error::Error;
use foveal_core::lock;
use foveal_web::guard::Routes;
use tokio::sync::watch;
use tokio::time::timeout;

use state::RunState;

const LARGEST_BODY: usize = 64 << 10;
const PAUSE_FILE_RECHECK: Duration = Duration::from_millis(200);
/// How long an open page has to fetch the last of a run, before the process ends.
const CLOSE_GRACE: Duration = Duration::from_secs(2);
const LAST_FLUSH: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Run,
    Proxy,
    View,
    Watch,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Proxy => "proxy",
            Self::View => "view",
            Self::Watch => "watch",
        }
    }
}

pub struct Dashboard {
    kind: Kind,
    steering: Arc<Steering>,
    state: Mutex<RunState>,
    /// Signals each change of state to the readers of `/events`.
    updates: watch::Sender<()>,
}

impl Dashboard {
    /// Must be called inside the Tokio runtime.
    pub fn new(steering: Arc<Steering>, kind: Kind) -> Arc<Self> {
        let state = Mutex::new(RunState::new(kind, steering.now()));
        let dashboard = Arc::new(Self { kind, steering, state, updates: watch::Sender::default() });
        tokio::spawn(watch_steering(Arc::downgrade(&dashboard), dashboard.steering.clone()));
        dashboard
    }

    /// Makes a read-only dashboard for a run that has ended or was killed.
    pub fn of_record(Recorded { folder, run }: &Recorded) -> Arc<Self> {
        let dashboard = Self::new(Arc::default(), Kind::View);
        dashboard.on_event(Event::Began { run, folder: Some(folder), session: None });
        dashboard.on_event(Event::Ended(run));
        let last = turns_in(folder).flatten().filter(|it| it.picture.is_some()).map(|it| it.turn).max();
        dashboard.change(|state| state.last_pictured = last);
        dashboard
    }

    /// Applies an event of the run. It never waits for a page.
    pub fn on_event(&self, event: Event) {
        self.change(|state| state.on_event(event));
    }

    /// Returns the routes for `GuardedListener::serve_pages`.
    pub fn routes(self: &Arc<Self>) -> Routes {
        let public = pages::files().route("/", get(pages::home)).route("/canvas", get(pages::canvas));
        let guarded = Router::new()
            .route("/turns", get(turns::list))
            .route("/turn/{number}", get(turns::one))
            .route("/turn/{number}/screenshot", get(turns::screenshot))
            .route("/preview", get(surface::preview))
            .route("/tabs", get(surface::tabs))
            .route("/crop", post(surface::crop))
            .route("/input", post(surface::input))
            .route("/events", get(stream::events))
            .route("/state", get(stream::state))
            .route("/pause", post(controls::pause))
            .route("/unpause", post(controls::unpause))
            .route("/step", post(controls::step))
            .route("/stop", post(controls::stop))
            .route("/hint", post(controls::hint))
            .route("/answer", post(controls::answer))
            .route("/approve", post(controls::approve))
            .route("/allowed_tools", post(controls::allow_tools));
        Routes { public: public.with_state(self.clone()), guarded: guarded.with_state(self.clone()) }
    }

    /// Tells open pages that the server is about to end, and gives them a moment to catch up.
    /// `failure` is an error that no `Ended` event has reported.
    pub async fn close(&self, failure: Option<&Error>) {
        self.change(|state| state.close(failure));
        let _ = timeout(CLOSE_GRACE, self.updates.closed()).await;
        self.change(|state| state.is_over = true);
        let _ = timeout(LAST_FLUSH, self.updates.closed()).await;
        // Lets the streams' last bytes out.
        tokio::task::yield_now().await;
    }

    fn change(&self, change: impl FnOnce(&mut RunState)) {
        let mut state = lock(&self.state);
        state.set_control(self.steering.now());
        change(&mut state);
        drop(state);
        self.updates.send_replace(());
    }
}

/// Follows changes made outside the dashboard: by the terminal, the `PAUSED` file or a desktop's signals.
async fn watch_steering(dashboard: Weak<Dashboard>, steering: Arc<Steering>) {
    let mut changes = steering.changes();
    loop {
        let has_changed = timeout(PAUSE_FILE_RECHECK, changes.changed()).await.is_ok();
        match dashboard.upgrade() {
            Some(dashboard) if has_changed => dashboard.change(|_| {}),
            Some(_) => steering.check_pause_file(),
            None => return,
        }
    }
}
