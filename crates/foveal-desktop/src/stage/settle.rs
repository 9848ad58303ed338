//! Waiting for an action's work to end: the application has taken the input, and then all is quiet.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foveal_core::element::Role;
use foveal_core::error::{Code, Result};
use foveal_core::text::excerpt;
use foveal_core::tree::Tree;
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

use super::Stage;
use super::answer::Owed;
use super::snapshot::Snapshot;
use crate::activity::{Mark, Stir};
use crate::census::{App, Census};
use crate::screen::Handle;

/// Longer than a frame.
const QUIET: Duration = Duration::from_millis(22);
/// An application with no tree cannot be asked whether it has caught up.
const QUIET_WHEN_BLIND: Duration = Duration::from_millis(150);
/// What stirs this long with no pause is an animation or a counter, and is not waited for.
const RESTLESS_AFTER: Duration = Duration::from_millis(450);
const PAUSE: Duration = Duration::from_millis(250);
const PAINT_CELL: f64 = 48.0;
const WIDEST_CARET: f64 = 4.0;
/// An application may answer from a timer or another thread, so "nothing changed" takes this long to say.
const LONGEST_FOR_AN_ANSWER: Duration = Duration::from_millis(500);
/// How long a window may take to appear, or a process to end after its last window has.
const LONGEST_FLUX: Duration = Duration::from_millis(1200);
/// A read can itself raise events, and so put the quiet off.
const MOST_READS_AHEAD: usize = 6;
/// Events come in bursts, and a read is not begun again until one has paused for this long.
const LULL: Duration = Duration::from_millis(4);
/// A larger tree takes so much longer than the quiet that a wasted read would outweigh the gain.
const MOST_ELEMENTS_READ_AHEAD: usize = 300;

/// One action's input, and what there was before it.
pub struct Work {
    began: Instant,
    /// The toolkit does not begin before this.
    pub due: Instant,
    windows: Vec<Handle>,
    was_in_flux: bool,
    tree: Option<Arc<Tree>>,
    owed: Owed,
}

#[derive(PartialEq, Eq, Hash)]
enum Source {
    Element(Arc<str>, Arc<str>),
    Paint(Handle, [i32; 2]),
}

/// For each source, when its present run of stirs began and when it last stirred.
#[derive(Default)]
pub struct Restlessness {
    mark: Mark,
    runs: HashMap<Source, (Instant, Instant)>,
}

/// What has stirred in a scope, apart from what is restless anyway.
#[derive(Default)]
struct Stirs {
    last: Option<Instant>,
    has_painted: bool,
}

impl Stage {
    pub(super) fn begin_work(&self) {
        let (snapshot, now) = (self.state().snapshot.clone(), Instant::now());
        let mut work = Work {
            began: now,
            due: now,
            windows: Vec::new(),
            was_in_flux: false,
            owed: Owed::default(),
            tree: None,
        };
        if let Some(snapshot) = snapshot {
            self.take_stirs(&snapshot.census);
            work.windows = snapshot.census.layout.windows.iter().flatten().map(|it| it.handle).collect();
            (work.was_in_flux, work.tree) = (snapshot.is_in_flux, Some(snapshot.tree.clone()));
        }
        self.state().turn.work = Some(work);
    }

    pub(super) fn expect_an_answer(&self, may_pick: bool) {
        let mut state = self.state();
        let tree = state.snapshot.as_ref().map(|it| it.tree.clone());
        state.turn.work.iter_mut().for_each(|work| work.owed = Owed { since: tree.clone(), may_pick });
    }

    fn take_stirs(&self, census: &Census) -> Stirs {
        let (own, mut stirs) = (self.own_windows(census), Stirs::default());
        let keys: Vec<&str> = self.in_scope(census).flat_map(|app| &app.clients).map(|it| it.key()).collect();
        let Restlessness { mark, runs } = &mut self.state().restlessness;
        self.desktop.activity.catch_up(mark, |when, stir| {
            let source = match stir {
                Stir::Windows => None,
                Stir::Element { application, element, .. } if keys.contains(&&**application) => {
                    Some(Source::Element(application.clone(), element.clone()))
                }
                Stir::Painted(window, area)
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
                if when - run.0 > RESTLESS_AFTER {
                    return;
                }
            }
            stirs.has_painted |= matches!(stir, Stir::Painted(..));
            stirs.last = Some(when);
        });
        runs.retain(|_, (_, last)| last.elapsed() <= PAUSE);
        stirs
    }

    /// Returns once the applications that may have got input have worked through it.
    async fn catch_up(&self, census: &Census) -> Result<()> {
        let is_active = |app: &App| app.managed().any(|it| census.layout.active == Some(it.handle));
        let intended = self.state().turn.intended_pid;
        let concerned = self.in_scope(census).filter(|app| match self.scope.pid().or(intended) {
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

    /// False if it was still astir after `longest`.
    pub(super) async fn await_calm(&self, longest: Duration) -> Result<bool> {
        timeout(longest, self.until_calm(longest, 0)).await.unwrap_or(Ok(false))
    }

    /// With `reads_ahead`, the tree is read while the quiet passes. That read stands only if nothing stirs after
    /// its start, as any other does.
    async fn until_calm(&self, longest: Duration, mut reads_ahead: usize) -> Result<bool> {
        let began = Instant::now();
        let (mut last_stir, mut last_frame) = (None, None);
        loop {
            let census = self.desktop.census().await?;
            self.catch_up(&census).await?;
            let has_no_tree = self.in_scope(&census).any(|app| app.clients.is_empty());
            let mut stirred = self.note_painting(&census);
            if has_no_tree && !self.desktop.screen.reports_painting() {
                let frame = self
                    .desktop
                    .screen
                    .capture(self.area(&census).unwrap_or(census.screen()), &[])
                    .await
                    .ok();
                stirred = stirred.or((frame != last_frame).then(Instant::now));
                last_frame = frame;
            }
            // The quiet counts from when the application had caught up, at the earliest.
            let since =
                *last_stir.insert(last_stir.unwrap_or_else(Instant::now).max(stirred.unwrap_or(began)));
            let quiet = if has_no_tree { QUIET_WHEN_BLIND } else { QUIET }.min(longest / 3);
            let clients = self.in_scope(&census).flat_map(|app| &app.clients);
            let reticence = clients.map(|it| it.reticence()).max().unwrap_or_default().min(longest / 2);
            let due = self.state().turn.work.as_ref().map_or(began, |it| it.due);
            match (since + quiet)
                .max(began + reticence)
                .max(due + quiet)
                .checked_duration_since(Instant::now())
            {
                Some(rest) if reads_ahead > 0 && rest <= quiet && self.is_worth_reading_ahead() => {
                    reads_ahead -= 1;
                    last_stir = last_stir.max(self.read_ahead(rest).await?);
                }
                Some(rest) => sleep(rest).await,
                None if stirred.is_none() => return Ok(true),
                None => {}
            }
        }
    }

    /// Takes `rest` at least, unless something stirs: it then gives the read up, and tells when that last was.
    async fn read_ahead(&self, rest: Duration) -> Result<Option<Instant>> {
        let (rest, census) = (sleep(rest), self.desktop.census().await?);
        let mut last_stir = tokio::select! {
            biased;
            when = self.next_stir(&census) => when,
            _ = async { tokio::join!(self.snapshot(), rest) } => return Ok(None),
        };
        let end = Instant::now() + QUIET;
        while Instant::now() < end
            && let Ok(when) = timeout(LULL, self.next_stir(&census)).await
        {
            last_stir = when;
        }
        Ok(Some(last_stir))
    }

    async fn next_stir(&self, census: &Census) -> Instant {
        loop {
            let mark = self.state().restlessness.mark;
            self.desktop.activity.await_stir(mark, QUIET).await;
            if let Some(when) = self.note_painting(census) {
                return when;
            }
        }
    }

    fn is_worth_reading_ahead(&self) -> bool {
        let is_small = |it: &Arc<Snapshot>| it.tree.elements().len() <= MOST_ELEMENTS_READ_AHEAD;
        self.scope.pid().is_some()
            && self.desktop.screen.reports_painting()
            && self.state().snapshot.as_ref().is_some_and(is_small)
    }

    /// When something last stirred, if anything has since the last call.
    fn note_painting(&self, census: &Census) -> Option<Instant> {
        let stirs = self.take_stirs(census);
        let mut state = self.state();
        state.revision += u64::from(stirs.has_painted && state.turn.work.is_some());
        stirs.last
    }

    pub(super) async fn settle_work(&self, cap: Duration) -> Result<bool> {
        let settled = timeout(cap, self.until_settled(cap)).await.unwrap_or(Ok(false));
        // An application that hangs must not keep the pointer from the others.
        if cap > LONGEST_FLUX && !matches!(settled, Ok(true)) {
            self.state().turn.hands = None;
        }
        settled
    }

    async fn until_settled(&self, cap: Duration) -> Result<bool> {
        let began = Instant::now();
        let snapshot = loop {
            self.until_calm(cap, MOST_READS_AHEAD).await?;
            let snapshot = match self.snapshot().await {
                Err(error) if error.code == Code::Gone => return Ok(true),
                snapshot => snapshot?,
            };
            let (was_in_flux, is_unanswered) = self
                .state()
                .turn
                .work
                .as_ref()
                .map(|it| (it.was_in_flux, it.owed.is_unanswered(it.tree.as_deref(), &snapshot.tree)))
                .unwrap_or_default();
            let timeouts = LONGEST_FOR_AN_ANSWER.min(cap / 2).saturating_sub(began.elapsed());
            if !timeouts.is_zero() && is_unanswered {
                self.desktop.activity.await_stir(self.desktop.activity.mark(), timeouts).await;
                continue;
            }
            let is_ending = snapshot.tree.elements().is_empty()
                && self
                    .scope
                    .pid()
                    .is_some_and(|pid| foveal_os::is_running(pid) && snapshot.census.app(pid).is_none());
            if !((snapshot.is_in_flux && !was_in_flux) || is_ending) || began.elapsed() > LONGEST_FLUX {
                break snapshot;
            }
        };
        self.await_new_dialog(&snapshot).await;
        self.note_strangers(&snapshot.census).await;
        let state = self.state();
        let action_began = state.turn.work.as_ref().map_or(began, |it| it.began);
        let is_its_doing = |(source, (first, last)): (&Source, &(Instant, Instant))| {
            let goes_on = *last > began + PAUSE && *last - *first > RESTLESS_AFTER;
            matches!(source, Source::Element(..)) && *first > action_began && goes_on
        };
        Ok(!state.restlessness.runs.iter().any(is_its_doing))
    }

    /// Chromium ignores a click on one of its dialogs for half a second, against pages that steer the pointer there.
    async fn await_new_dialog(&self, snapshot: &Snapshot) {
        let Some(before) = self.state().turn.work.as_ref().and_then(|it| it.tree.clone()) else { return };
        let tree = &snapshot.tree;
        let is_new = |&at: &usize| tree[at].subrole.ends_with("dialog") && before.get(tree[at].id).is_none();
        let own =
            tree.indices().filter(is_new).filter(|&at| tree.lineage(at).all(|it| tree[it].role != Role::Web));
        let reticence = own.filter_map(|at| Some(snapshot.origins[at].client.as_ref()?.reticence())).max();
        if let Some(reticence) = reticence.filter(|it| !it.is_zero()) {
            sleep(reticence * 4 / 3).await;
        }
    }

    /// A window that another process opened is not in the scope's changes.
    async fn note_strangers(&self, census: &Census) {
        let known = self.state().turn.work.as_ref().map(|it| it.windows.clone()).filter(|it| !it.is_empty());
        let Some((known, pid)) = known.zip(self.scope.pid()) else { return };
        for app in census.apps.iter().filter(|app| app.pid != pid) {
            if let Some(window) = app.managed().find(|it| !known.contains(&it.handle)) {
                let (name, title) = (excerpt(&app.name().await), excerpt(&window.title));
                let remark = format!("{name} opened the window {title}: reach it with --pid {}", app.pid);
                let mut state = self.state();
                state.remarks.retain(|it| *it != remark);
                state.remarks.push(remark);
            }
        }
    }
}
