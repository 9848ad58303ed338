//! Runs a script's steps in turn. The reply is brief for each, with the changes once at the end.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use foveal_core::changes::Changes;
use foveal_core::element::Role;
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::listing::{BRIEF_TEXT, ElementView};
use foveal_core::render::Format;
use foveal_core::target::RowKey;
use foveal_core::text::{quoted, shortened};
use foveal_protocol::catalogue::Invocation;
use foveal_protocol::command::{Command, DesktopArgs};
use foveal_protocol::definition::Needs;
use foveal_protocol::reply::{Reply, ScriptResult};
use foveal_protocol::results::{ActionResult, ConditionResult, FindResult, ObserveResult, RowsResult};
use foveal_protocol::steps::{Script, Step, StepKind};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::time::{Instant, sleep};

use crate::client::{Client, Settings};

const RETRY_PAUSE: Duration = Duration::from_millis(50);
/// A try is not worth starting with less time than this.
const SHORTEST_TRY: Duration = Duration::from_millis(500);
static BOOKMARKS: AtomicU64 = AtomicU64::new(0);

struct Player<'a> {
    client: &'a Client,
    settings: &'a Settings,
    ran: Vec<Reply>,
    has_acted: bool,
    /// The row that the innermost `for-each` step is at.
    row: Option<RowKey>,
    /// The daemon's note of the surface before the first action on it.
    bookmark: Option<(u64, DesktopArgs)>,
    last_changes: Option<Changes>,
    /// What changed between the last reply and the first action.
    late_changes: Option<Changes>,
    /// Where the last step ran, unless that closed its surface.
    last_surface: Option<DesktopArgs>,
}

impl Client {
    /// Refuses a script with a step that would be refused before it is sent.
    pub fn precheck_script(&self, script: &Script, settings: &Settings) -> Result<()> {
        script.clone().try_for_each(|step| match &step.kind {
            StepKind::Run(invocation) => self
                .precheck(&invocation.command, &settings.for_invocation(invocation))
                .map_err(|error| step.locate(error)),
            _ => Ok(()),
        })
    }

    /// Whether a condition holds. It looks once, or with a `timeout` of its own until then.
    pub async fn holds(&self, test: &Invocation, needs_focus: bool, settings: &Settings) -> Result<bool> {
        let deadline = Instant::now() + test.timeout.unwrap_or_default();
        let sees_behind = matches!(&test.command, Command::Find(find) if find.filter.no_auto_scope);
        let settings = Settings {
            timeout: settings.timeout,
            format: Format::Json,
            is_step: true,
            ..settings.for_invocation(test)
        };
        loop {
            let reply = self.send(test.command.clone(), &settings).await;
            let counts = |it: &ElementView| {
                (sees_behind || it.behind.is_none()) && (!needs_focus || it.f == Some(true))
            };
            let holds = match reply.into_result() {
                Ok(reply) => reply.take::<FindResult>().elements.iter().any(counts),
                Err(error) if matches!(error.code, Code::NotFound | Code::Stale) => false,
                Err(error) => return Err(error),
            };
            if holds || Instant::now() >= deadline {
                return Ok(holds);
            }
            sleep(RETRY_PAUSE).await;
        }
    }

    /// Returns the reply of a `for-each` step, with its rows. It looks once, or with a `timeout` of its own until there
    /// are some.
    pub async fn rows(&self, test: &Invocation, settings: &Settings) -> Reply {
        let Command::Find(find) = &test.command else { return Reply::done() };
        let deadline = Instant::now() + test.timeout.unwrap_or_default();
        loop {
            let reply =
                self.send(Command::Rows(find.clone()), &Settings { is_step: true, ..settings.clone() }).await;
            if reply.get::<RowsResult>().is_none_or(|it| it.count > 0) || Instant::now() >= deadline {
                return reply;
            }
            sleep(RETRY_PAUSE).await;
        }
    }

    /// Nothing runs unless every step is permitted. It stops at the first failure outside a `try`.
    pub async fn play(&self, script: &Script, settings: &Settings) -> Reply {
        self.play_until(script, settings, std::future::pending()).await
    }

    /// Like `play`, but it stops when `interruption` completes.
    pub async fn play_until(
        &self,
        script: &Script,
        settings: &Settings,
        interruption: impl Future<Output = ()>,
    ) -> Reply {
        let mut player = Player {
            client: self,
            settings,
            ran: Vec::new(),
            has_acted: false,
            row: None,
            bookmark: None,
            last_changes: None,
            late_changes: None,
            last_surface: None,
        };
        let outcome = match self.precheck_script(script, settings) {
            Ok(()) => tokio::select! {
                outcome = player.steps(&script.steps) => outcome,
                () = interruption => Err(Error::new(Code::Gone, "the script was interrupted")
                    .hint("`steps` has those that had ended; the next may have begun")
                    .acted(Acted::Unknown)),
            },
            Err(refusal) => Err(settings.mask(refusal)),
        };
        let (changes, outline) = player.changes_since().await;
        let acted = |error: Error| if player.has_acted { error.acted(Acted::Yes) } else { error };
        let error = outcome.err().map(acted);
        Reply {
            ok: error.is_none(),
            action: Some("do".into()),
            error,
            outline,
            late_changes: player.late_changes,
            result: ScriptResult { steps: Some(player.ran), changes, ..ScriptResult::default() }.into(),
            ..Reply::default()
        }
    }
}

impl Player<'_> {
    fn steps<'s>(&'s mut self, steps: &'s [Step]) -> BoxFuture<'s, Result<()>> {
        async move {
            for step in steps {
                self.step(step).await?;
            }
            Ok(())
        }
        .boxed()
    }

    async fn step(&mut self, step: &Step) -> Result<()> {
        let step_reply = |action: &str, reply: Reply| Reply {
            step: Some(step.number),
            action: Some(action.into()),
            ..reply
        };
        match &step.kind {
            StepKind::Run(invocation) => {
                let mut reply = self.run(&invocation.limited_to(self.row.as_ref())).await;
                reply.fail_if_pictures_differ();
                let error = reply.error.take().map(|error| step.locate(error));
                self.ran.push(step_reply(invocation.command.name(), brief(reply)));
                error.map_or(Ok(()), Err)
            }
            StepKind::If { test, needs_focus, then, otherwise } => {
                let holds =
                    self.client.holds(&test.limited_to(self.row.as_ref()), *needs_focus, self.settings).await;
                let reply =
                    holds.clone().map(|result| Reply::with(ConditionResult { result })).unwrap_or_default();
                self.ran.push(step_reply(if *needs_focus { "if-focused" } else { "if-exists" }, reply));
                self.steps(if holds.map_err(|error| step.locate(error))? { then } else { otherwise }).await
            }
            StepKind::ForEach { test, steps } => {
                let settings = self.settings.for_invocation(test);
                let mut reply = self.client.rows(&test.limited_to(self.row.as_ref()), &settings).await;
                let (error, rows) = (reply.error.clone(), reply.take_rows());
                self.ran.push(step_reply("for-each", Reply { error: None, ..reply }));
                error.map_or(Ok(()), |error| Err(step.locate(error)))?;
                let (outer, count) = (self.row.take(), rows.len());
                let mut outcome = Ok(());
                for (number, row) in (1..).zip(rows) {
                    self.row = Some(row);
                    outcome = self
                        .steps(steps)
                        .await
                        .map_err(|error| error.prefixed(format_args!("row {number} of {count}")));
                    if outcome.is_err() {
                        break;
                    }
                }
                self.row = outer;
                outcome
            }
            StepKind::Try(steps) => match self.steps(steps).await {
                // `try` passes over a failure, but never over a refusal.
                Err(error) if error.code != Code::Denied => {
                    let note = format!("passed over by `try`: {}", error.message);
                    self.ran.last_mut().into_iter().for_each(|failed| failed.add_note(&note));
                    Ok(())
                }
                outcome => outcome,
            },
            StepKind::Sleep(time) => {
                sleep(*time).await;
                self.ran.push(step_reply("sleep", Reply::done()));
                Ok(())
            }
        }
    }

    /// A step whose target is not ready is tried again, which is safe since it has not acted.
    async fn run(&mut self, invocation: &Invocation) -> Reply {
        let command = &invocation.command;
        let mut settings = Settings { is_step: true, ..self.settings.for_invocation(invocation) };
        // `find` asks a question, so it waits only if it has a timeout of its own.
        let is_a_question = matches!(command, Command::Find(_));
        let wait = if is_a_question {
            invocation.timeout.unwrap_or_default()
        } else {
            settings.timeout.unwrap_or(command.default_timeout())
        };
        let deadline = Instant::now() + wait;
        loop {
            if command.is_an_action() && self.bookmark.as_ref().is_none_or(|(_, on)| *on != settings.on) {
                self.set_bookmark(&settings).await;
            }
            let mut events = Vec::new();
            let on_event = |event: Reply| {
                events.extend(event.take::<ObserveResult>().changes);
                true
            };
            let mut reply = self.client.stream(command.clone(), &settings, on_event).await;
            let acted =
                reply.error.as_ref().map_or(reply.changes().is_some(), |error| error.acted != Acted::No);
            let is_not_ready = |error: &Error| {
                matches!(error.code, Code::NotFound | Code::Disabled | Code::Covered | Code::Readonly)
            };
            let may_come = (command.has_a_target() || settings.on.is_given())
                && reply.error.as_ref().is_some_and(is_not_ready);
            if acted || !may_come || Instant::now() >= deadline {
                self.has_acted |= acted;
                if command.chooses_the_surface() {
                    self.bookmark = None;
                }
                if command.definition().needs != Needs::Nothing {
                    self.last_surface = (*command != Command::Close {}).then_some(settings.on);
                }
                if reply.get::<FindResult>().is_some()
                    && let Some(miss) = reply.error.take_if(|it| it.code == Code::NotFound)
                {
                    (reply.ok, reply.note) = (true, Some(format!("{}; {}", miss.message, miss.hint)));
                }
                note_overlay(&mut reply);
                let changes = reply.get_mut::<ActionResult>().and_then(|it| it.changes.take());
                if settings.format != Format::Text {
                    self.last_changes = changes.or(events.pop()).or(self.last_changes.take());
                }
                return reply;
            }
            sleep(RETRY_PAUSE).await;
            settings.timeout = Some(deadline.saturating_duration_since(Instant::now()).max(SHORTEST_TRY));
        }
    }

    async fn set_bookmark(&mut self, settings: &Settings) {
        let number = u64::from(std::process::id()) << 32 | BOOKMARKS.fetch_add(1, Ordering::Relaxed);
        let settings = Settings { timeout: Some(SHORTEST_TRY * 4), is_step: false, ..settings.clone() };
        let reply = self.client.send(Command::Bookmark(number), &settings).await;
        self.bookmark = reply.ok.then_some((number, settings.on));
        self.late_changes = self.late_changes.take().or(reply.late_changes);
    }

    /// Returns the changes since the first action on the last surface, or else those of the last step. In the text
    /// format it also returns the outline of all that the steps have not shown.
    async fn changes_since(&mut self) -> (Option<Changes>, Option<String>) {
        let last_surface = self.last_surface.take().filter(|_| self.settings.format == Format::Text);
        let bookmark = self.bookmark.take().filter(|_| self.has_acted);
        let Some((number, on)) = bookmark.or(last_surface.map(|on| (0, on))) else {
            return (self.last_changes.take(), None);
        };
        let settings = Settings { on, timeout: Some(SHORTEST_TRY * 4), ..self.settings.clone() };
        let mut since = self.client.send(Command::ChangesSince(number), &settings).await;
        let outline = since.outline.take();
        (since.take::<ObserveResult>().changes.or(self.last_changes.take()), outline)
    }
}

/// Removes the fields that a step's reply can do without.
fn brief(mut reply: Reply) -> Reply {
    reply.get_mut::<ActionResult>().map(|it| it.settled.take_if(|settled| *settled));
    Reply { session: None, ..reply }
}

/// Names the overlay that a step opened. A later step may close it, and then the final changes would not show what an alert said.
fn note_overlay(reply: &mut Reply) -> Option<()> {
    let changes = reply.changes()?;
    let overlay = changes.overlay.clone().filter(|it| it != "none")?;
    let words: Vec<&str> =
        changes.added.iter().filter(|it| it.r == Role::Txt).map(|it| it.t.as_str()).collect();
    if overlay.starts_with("alertdialog") && !words.is_empty() {
        reply.add_note(format!("it says {}", quoted(&shortened(&words.join(" "), BRIEF_TEXT))));
    }
    reply.get_mut::<ActionResult>()?.overlay = Some(overlay);
    Some(())
}
