//! A run's session under the user's control: waiting out pauses, and the safeguards for a real desktop.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use foveal_client::Settings;
use foveal_core::error::Result;
use foveal_core::lock;
use foveal_protocol::command::{Command, DesktopArgs};
use foveal_protocol::permissions::Permission;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::WatchStopResult;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::event::{Event, Watcher};
use crate::session::RunSession;
use crate::steering::Steering;
use crate::task::Task;

/// How the caller steers and watches a run.
#[derive(Clone, Copy)]
pub struct RunHooks<'a> {
    pub steering: &'a Arc<Steering>,
    pub watcher: Watcher<'a>,
}

pub struct SupervisedSession<'a> {
    pub session: Arc<RunSession>,
    pub steering: &'a Arc<Steering>,
    pub watcher: Watcher<'a>,
    /// On a real desktop, the task that watches for the stop key and for the pointer in a corner.
    stop_watcher: Option<JoinHandle<()>>,
    time_paused: Mutex<Duration>,
}

impl<'a> SupervisedSession<'a> {
    pub async fn begin(task: &Task, RunHooks { steering, watcher }: RunHooks<'a>) -> Result<Self> {
        steering.permit_by_default(task.options.permitted()?);
        let session = RunSession::open(task, steering).await?;
        session.crop_notice.iter().for_each(|notice| watcher(Event::Notice(notice)));
        let mut supervised =
            Self { session, steering, watcher, stop_watcher: None, time_paused: Mutex::default() };
        match steering.unless_stopped(supervised.watch_for_stop()).await {
            Ok(()) => Ok(supervised),
            Err(error) => {
                supervised.end().await;
                Err(error)
            }
        }
    }

    async fn watch_for_stop(&mut self) -> Result<()> {
        let (session, steering) = (self.session.clone(), self.steering.clone());
        let may_leave_the_page =
            session.is_a_page && session.config.permissions.allow.contains(&Permission::Desktop);
        let whole_desktop = DesktopArgs { desktop: true, ..DesktopArgs::default() };
        let on = if may_leave_the_page { whole_desktop } else { session.config.on.clone() };
        let (report, mut reports) = mpsc::unbounded_channel();
        let stop_watcher = tokio::spawn(async move {
            let (settings, mut is_real) = (Settings { on, timeout: None, ..session.settings.clone() }, false);
            let on_event = |event: Reply| {
                match event.event {
                    Some(0) => {
                        is_real = event.get::<WatchStopResult>().is_some_and(|it| it.is_real);
                        let _ = report.send(Ok(is_real.then_some(event.note)));
                    }
                    _ => steering.pause(&event.note.unwrap_or_default()),
                }
                true
            };
            let end = session.client.stream(Command::WatchStop {}, &settings, on_event).await;
            if is_real {
                steering.stop("the desktop can no longer be watched for the stop key");
            }
            let _ = report.send(end.error.map_or(Ok(None), Err));
        });
        self.stop_watcher = Some(stop_watcher);
        let warning = match reports.recv().await {
            Some(Ok(Some(warning))) => warning,
            // With no desktop to reach, there is none to guard.
            Some(Err(error)) if !may_leave_the_page => return Err(error),
            _ => {
                self.stop_watcher = None;
                return Ok(());
            }
        };
        let keys = if cfg!(target_os = "macos") { "Ctrl+Option+Escape" } else { "Pause or Ctrl+Alt+Escape" };
        let ways = &format!("To pause it, move the pointer into a corner of the screen, or press {keys}");
        let notice = format!("This run is on your real desktop. {}.", warning.as_deref().unwrap_or(ways));
        (self.watcher)(Event::Notice(&notice));
        if !self.session.config.yes {
            self.steering.pause("a run on your real desktop starts paused, unless --yes is given");
        }
        Ok(())
    }

    /// Waits while the run is paused. `action` is shown to the user meanwhile, so it must have no secret in it.
    pub async fn wait_if_paused(&self, action: Option<&Value>) {
        // Lets the stop watcher pass on a pause that it has just seen.
        tokio::task::yield_now().await;
        drop(self.session.user_input.lock().await);
        while let Some(reason) = self.steering.why_paused() {
            let began = Instant::now();
            self.steering
                .change(|state| state.held_action = action.filter(|_| state.intervention.is_none()).cloned());
            (self.watcher)(Event::Paused(&reason));
            self.steering.until_resumed().await;
            self.steering.change(|state| state.held_action = None);
            self.end_wait(began).await;
            (self.watcher)(Event::Resumed);
        }
    }

    /// Ends a wait for the user: lets their last input finish, restores the focus, and counts the time as paused.
    pub(crate) async fn end_wait(&self, left: Instant) {
        drop(self.session.user_input.lock().await);
        if self.stop_watcher.is_some()
            && let Err(error) = self.session.send(Command::Refocus {}).await
        {
            (self.watcher)(Event::Notice(&format!("The focus could not be restored: {error}.")));
        }
        *lock(&self.time_paused) += left.elapsed();
    }

    /// Starts a stopwatch that gives milliseconds, and stands still in pauses.
    pub fn stopwatch(&self) -> impl Fn() -> f64 + use<'_, 'a> {
        let (began, paused_before) = (Instant::now(), *lock(&self.time_paused));
        move || {
            let time = began.elapsed().saturating_sub(*lock(&self.time_paused) - paused_before);
            (time.as_secs_f64() * 10_000.0).round() / 10.0
        }
    }

    pub async fn end(&mut self) {
        self.stop_watcher.take().inspect(|stop_watcher| stop_watcher.abort());
        self.steering.keep_file_in(None);
        self.session.close().await;
    }
}
