//! Waits for an action to settle: the application has taken the input, and then no more events come.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foveal_core::element::Role;
use foveal_core::error::{Code, Result};
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

use super::DesktopSurface;
use super::response::{ExpectedResponse, has_new_selection};
use super::snapshot::Snapshot;
use crate::activity::{ActivityEvent, LogPosition};
use crate::app_list::{App, AppList};
use crate::screen::Handle;

/// How long no event may come. It is longer than one display refresh.
const QUIET: Duration = Duration::from_millis(22);
/// An application with no tree cannot be asked whether it has caught up.
const QUIET_WITHOUT_TREE: Duration = Duration::from_millis(150);
/// A source that sends events for this long with no pause is an animation or a counter, and is ignored.
const ANIMATION_AFTER: Duration = Duration::from_millis(450);
const PAUSE: Duration = Duration::from_millis(250);
const PAINT_CELL: f64 = 48.0;
const WIDEST_CARET: f64 = 4.0;
/// An application may answer from a timer or another thread, so "nothing changed" takes this long to say.
const ANSWER_TIMEOUT: Duration = Duration::from_millis(500);
/// An application may put off showing what a selected row stands for, in case the selection moves on.
const SELECTION_DELAY: Duration = Duration::from_millis(100);
/// How long a window may take to appear, or a process to end after its last window has.
const LONGEST_FLUX: Duration = Duration::from_millis(1200);
/// A read can itself raise events, and so put the quiet off.
const MAX_READS_AHEAD: usize = 6;
/// Events come in bursts, and a read is not begun again until one has paused for this long.
const BURST_GAP: Duration = Duration::from_millis(4);
/// A larger tree takes so much longer than the quiet that a wasted read would outweigh the gain.
const MAX_ELEMENTS_READ_AHEAD: usize = 300;

/// When an action's input began, and the state of the desktop before it.
pub struct SettleState {
    began: Instant,
    /// The toolkit does not begin before this.
    pub due: Instant,
    before: Option<Arc<Snapshot>>,
    expected: ExpectedResponse,
    /// The application's child processes that need not be waited for.
    pub known_children: Vec<u32>,
}

#[derive(PartialEq, Eq, Hash)]
enum Source {
    Element(Arc<str>, Arc<str>),
    Paint(Handle, [i32; 2]),
}

/// Detects animations. It holds the times of the first and last event in each source's current run of events.
#[derive(Default)]
pub struct AnimationTracker {
    position: LogPosition,
    runs: HashMap<Source, (Instant, Instant)>,
}

/// A summary of a scope's new events, without those of animations.
#[derive(Default)]
struct RecentEvents {
    last: Option<Instant>,
    has_painted: bool,
}

impl DesktopSurface {
    pub(super) fn begin_settling(&self) {
        let (snapshot, now) = (self.state().snapshot.clone(), Instant::now());
        if let Some(snapshot) = &snapshot {
            self.take_events(&snapshot.app_list);
        }
        let known_children = self.scope.pid().map(foveal_os::children_of).unwrap_or_default();
        let expected = ExpectedResponse::default();
        let settle = SettleState { began: now, due: now, before: snapshot, expected, known_children };
        self.state().action.settle = Some(settle);
    }

    pub(super) fn expect_response(&self, may_pick: bool) {
        let mut state = self.state();
        let since = state.snapshot.as_ref().map(|it| it.tree.clone());
        if let Some(settle) = &mut state.action.settle {
            settle.expected = ExpectedResponse { since, may_pick };
        }
    }

    /// Returns the snapshot from before the action's input.
    pub(super) fn before_action(&self) -> Option<Arc<Snapshot>> {
        self.state().action.settle.as_ref()?.before.clone()
    }

    fn take_events(&self, app_list: &AppList) -> RecentEvents {
        let (own, mut events) = (self.own_windows(app_list), RecentEvents::default());
        let keys: Vec<&str> =
            self.in_scope(app_list).flat_map(|app| &app.clients).map(|it| it.key()).collect();
        let AnimationTracker { position, runs } = &mut self.state().animations;
        self.desktop.activity.catch_up(position, |when, event| {
            let source = match event {
                ActivityEvent::Windows => None,
                ActivityEvent::Element { application, element, .. } if keys.contains(&&**application) => {
                    Some(Source::Element(application.clone(), element.clone()))
                }
                ActivityEvent::Painted(window, area)
                    if area.width > WIDEST_CARET && own.iter().any(|it| it.handle == *window) =>
                {
                    let centre = area.center();
                    Some(Source::Paint(*window, [centre.x, centre.y].map(|at| (at / PAINT_CELL) as i32)))
                }
                _ => return,
            };
            if let Some(source) = source {
                let run = runs.entry(source).or_insert((when, when));
                *run = (if when - run.1 > PAUSE { when } else { run.0 }, when);
                if when - run.0 > ANIMATION_AFTER {
                    return;
                }
            }
            events.has_painted |= matches!(event, ActivityEvent::Painted(..));
            events.last = Some(when);
        });
        runs.retain(|_, (_, last)| last.elapsed() <= PAUSE);
        events
    }

    /// Returns once the applications that may have got input have worked through it.
    async fn catch_up(&self, app_list: &AppList) -> Result<()> {
        let is_active = |app: &App| app.managed().any(|it| app_list.layout.active == Some(it.handle));
        let intended = self.state().action.intended_pid;
        let concerned = self.in_scope(app_list).filter(|app| match self.scope.pid().or(intended) {
            Some(pid) => app.pid == pid,
            None => is_active(app) && !foveal_os::is_stopped(app.pid),
        });
        for app in concerned {
            if let Some(window) = app.managed().rfind(|it| !it.hidden) {
                self.desktop.screen.await_input_taken(window.handle).await?;
            }
            join_all(app.clients.iter().map(|client| client.catch_up())).await;
        }
        Ok(())
    }

    /// Waits until no more events come. Returns false if they still came after `longest`.
    pub(super) async fn await_quiet(&self, longest: Duration) -> Result<bool> {
        timeout(longest, self.until_quiet(longest, 0)).await.unwrap_or(Ok(false))
    }

    /// With `reads_ahead`, the tree is read during the quiet period. Like any cached read, that one stays valid
    /// only if no event comes after its start.
    async fn until_quiet(&self, longest: Duration, mut reads_ahead: usize) -> Result<bool> {
        let began = Instant::now();
        let (mut last_event, mut last_frame) = (None, None);
        loop {
            let app_list = self.desktop.app_list().await?;
            self.catch_up(&app_list).await?;
            let has_no_tree = self.in_scope(&app_list).any(|app| app.clients.is_empty());
            let mut event_at = self.note_painting(&app_list);
            if has_no_tree && !self.desktop.screen.reports_painting() {
                let area = self.area(&app_list).unwrap_or(app_list.screen());
                let frame = self.desktop.screen.capture(area, &[]).await.ok();
                event_at = event_at.or((frame != last_frame).then(Instant::now));
                last_frame = frame;
            }
            // The quiet counts from when the application had caught up, at the earliest.
            let since =
                *last_event.insert(last_event.unwrap_or_else(Instant::now).max(event_at.unwrap_or(began)));
            let quiet = if has_no_tree { QUIET_WITHOUT_TREE } else { QUIET }.min(longest / 3);
            let clients = self.in_scope(&app_list).flat_map(|app| &app.clients);
            let event_latency =
                clients.map(|it| it.event_latency()).max().unwrap_or_default().min(longest / 2);
            let due = self.state().action.settle.as_ref().map_or(began, |it| it.due);
            let end = (since + quiet).max(began + event_latency).max(due + quiet);
            match end.checked_duration_since(Instant::now()) {
                Some(rest) if reads_ahead > 0 && rest <= quiet && self.is_worth_reading_ahead() => {
                    reads_ahead -= 1;
                    last_event = last_event.max(self.read_ahead(rest).await?);
                }
                Some(rest) => sleep(rest).await,
                None if event_at.is_none() => return Ok(true),
                None => {}
            }
        }
    }

    /// Reads the tree, taking at least `rest`. If events come, it abandons the read and returns the last one's time.
    async fn read_ahead(&self, rest: Duration) -> Result<Option<Instant>> {
        let (rest, app_list) = (sleep(rest), self.desktop.app_list().await?);
        let mut last_event = tokio::select! {
            biased;
            when = self.next_event(&app_list) => when,
            _ = async { tokio::join!(self.snapshot(), rest) } => return Ok(None),
        };
        let end = Instant::now() + QUIET;
        while Instant::now() < end
            && let Ok(when) = timeout(BURST_GAP, self.next_event(&app_list)).await
        {
            last_event = when;
        }
        Ok(Some(last_event))
    }

    async fn next_event(&self, app_list: &AppList) -> Instant {
        loop {
            let position = self.state().animations.position;
            self.desktop.activity.await_event(position, QUIET).await;
            if let Some(when) = self.note_painting(app_list) {
                return when;
            }
        }
    }

    fn is_worth_reading_ahead(&self) -> bool {
        let is_small = |it: &Arc<Snapshot>| it.tree.elements().len() <= MAX_ELEMENTS_READ_AHEAD;
        self.scope.pid().is_some()
            && self.desktop.screen.reports_painting()
            && self.state().snapshot.as_ref().is_some_and(is_small)
    }

    /// Takes the new events, counts any painting as a revision, and returns the time of the last event.
    fn note_painting(&self, app_list: &AppList) -> Option<Instant> {
        let events = self.take_events(app_list);
        let mut state = self.state();
        state.revision += u64::from(events.has_painted && state.action.settle.is_some());
        events.last
    }

    /// `longest_timer` bounds each wait for an answer that may come from a timer.
    pub(super) async fn settle_within(&self, cap: Duration, longest_timer: Duration) -> Result<bool> {
        let answer_timeout = ANSWER_TIMEOUT.min(cap / 2).min(longest_timer);
        let settled = timeout(cap, self.until_settled(cap, answer_timeout)).await.unwrap_or(Ok(false));
        // An application that hangs must not keep the pointer from the others.
        if cap > LONGEST_FLUX && !matches!(settled, Ok(true)) {
            self.state().action.input_lock = None;
        }
        settled
    }

    async fn until_settled(&self, cap: Duration, answer_timeout: Duration) -> Result<bool> {
        let mut began = Instant::now();
        let before = self.before_action();
        let (first, was_in_flux) =
            (before.as_ref().map(|it| &*it.tree), before.as_ref().is_some_and(|it| it.is_in_flux));
        let mut has_awaited_selection = false;
        let snapshot = loop {
            self.until_quiet(cap, MAX_READS_AHEAD).await?;
            if self.await_new_children(cap / 2).await {
                began = Instant::now();
                continue;
            }
            let snapshot = match self.snapshot().await {
                Err(error) if error.code == Code::Gone => return Ok(true),
                snapshot => snapshot?,
            };
            let is_unanswered = self
                .state()
                .action
                .settle
                .as_ref()
                .is_some_and(|it| it.expected.is_unanswered(first, &snapshot.tree));
            let limit = answer_timeout.saturating_sub(began.elapsed());
            if !limit.is_zero() && is_unanswered {
                self.desktop.activity.await_event(self.desktop.activity.position(), limit).await;
                continue;
            }
            if !has_awaited_selection && first.is_some_and(|it| has_new_selection(it, &snapshot.tree)) {
                has_awaited_selection = true;
                sleep(SELECTION_DELAY.min(answer_timeout)).await;
                continue;
            }
            let is_ending = snapshot.tree.elements().is_empty()
                && self
                    .scope
                    .pid()
                    .is_some_and(|pid| foveal_os::is_running(pid) && snapshot.app_list.app(pid).is_none());
            if !((snapshot.is_in_flux && !was_in_flux) || is_ending) || began.elapsed() > LONGEST_FLUX {
                break snapshot;
            }
        };
        self.await_new_dialog(&snapshot).await;
        self.note_windows_of_other_apps(&snapshot.app_list).await;
        let state = self.state();
        let action_began = state.action.settle.as_ref().map_or(began, |it| it.began);
        let was_started_by_action = |(source, (first, last)): (&Source, &(Instant, Instant))| {
            let goes_on = *last > began + PAUSE && *last - *first > ANIMATION_AFTER;
            matches!(source, Source::Element(..)) && *first > action_began && goes_on
        };
        Ok(!state.animations.runs.iter().any(was_started_by_action))
    }

    /// Chromium ignores a click on one of its dialogs for half a second, against pages that steer the pointer there.
    async fn await_new_dialog(&self, snapshot: &Snapshot) {
        let Some(before) = self.before_action() else { return };
        let tree = &snapshot.tree;
        let is_new =
            |&at: &usize| tree[at].subrole.ends_with("dialog") && before.tree.get(tree[at].id).is_none();
        let own = tree
            .indices()
            .filter(is_new)
            .filter(|&at| tree.self_and_ancestors(at).all(|it| tree[it].role != Role::Web));
        let event_latency =
            own.filter_map(|at| Some(snapshot.origins[at].client.as_ref()?.event_latency())).max();
        if let Some(event_latency) = event_latency.filter(|it| !it.is_zero()) {
            sleep(event_latency * 4 / 3).await;
        }
    }
}
