//! The one pipeline for every action: resolve the target, check it, give input, settle, and report
//! what changed. A handler is a function that takes an [`Act`], in one of the modules beside this one.

pub mod actions;
mod documents;
pub mod drag;
mod drawn_fields;
mod editors;
pub mod entry;
pub mod files;
pub mod menu;
pub mod page;
mod passwords;
mod pickers;
pub mod pointer;
mod readback;
pub mod recording;
mod report;
pub mod scroll;
pub mod select;
pub mod select_text;
mod sheets;
mod stepping;
mod text_input;
mod typing_steps;
mod verify;
pub mod window;

use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foveal_core::changes::DiffContext;
use foveal_core::element::{Element, ElementId};
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_core::keys::{Chord, Modifier};
use foveal_core::listing::{BRIEF_TEXT, ElementView};
use foveal_core::outline::ActionContext;
use foveal_core::scene::Scene;
use foveal_core::surface::{Caret, Delivery, Gesture, SettleTimeouts};
use foveal_core::text::shortened;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::ActionResult;

use crate::execution::{Execution, StepScene};

const SETTLE_CAP: Duration = Duration::from_secs(2);
/// Shorter than a second, since "Copied!" and its like are shown for that long.
const LONGEST_TIMER: Duration = Duration::from_millis(950);
/// A search may be debounced by a whole second.
const LONGEST_TIMER_AFTER_TYPING: Duration = Duration::from_millis(1000);

/// One action under way. Handlers give their input through it, and fill in its result.
pub struct Act<'a> {
    exec: Execution<'a>,
    /// The reply without its result, which is joined to it at the end.
    reply: Reply,
    result: ActionResult,
    /// The last scene before any input.
    before: Option<Arc<Scene>>,
    /// The scene to report, if the handler has that already.
    after: Option<StepScene>,
    context: DiffContext,
    longest_timer: Duration,
    may_skip_frame: bool,
    /// Whether the surface has been told that an action has begun, which happens just before the first input.
    has_begun: bool,
    /// Elements are operated by their own actions, with neither pointer nor keys.
    uses_actions_only: bool,
    /// Whether the surface settled, unless there has been input since.
    settled: Option<bool>,
    /// An empty report is left out, as for a script that only reads.
    quiet_if_unchanged: bool,
}

/// Runs an action's handler with its arguments, once the previous action has ended, and reports what it changed.
pub async fn run<A>(
    exec: &Execution<'_>,
    handler: impl AsyncFnOnce(&mut Act, A) -> Result<()>,
    args: A,
) -> Result<Reply> {
    exec.progress.wait_for("the session's previous action to end");
    let _turn = exec.engine.turn.lock().await;
    if let Some(windows) = exec.surface.native_windows().filter(|_| exec.options.is_from_a_model) {
        windows.shield_dashboard();
    }
    let mut act = Act {
        exec: *exec,
        reply: Reply::done(),
        result: ActionResult::default(),
        before: None,
        after: None,
        context: exec.diff_context(),
        longest_timer: LONGEST_TIMER,
        may_skip_frame: false,
        has_begun: false,
        uses_actions_only: false,
        settled: None,
        quiet_if_unchanged: false,
    };
    let mut outcome = handler(&mut act, args).await;
    recording::record_target(&mut act);
    // A failure after input is reported with what the input did.
    let is_out_of_time = outcome.as_ref().is_err_and(|error| error.code == Code::Timeout);
    if outcome.is_ok() || (exec.progress.acted() == Acted::Yes && !is_out_of_time) {
        outcome = outcome.and(report::report(&mut act).await);
    }
    if outcome.is_ok() || exec.progress.acted() != Acted::No {
        let context = ActionContext {
            scrolled: act.context.scrolled,
            target: act.context.target,
            ..ActionContext::default()
        };
        foveal_core::lock(exec.observed).action = Some((act.before.clone(), context));
    }
    let error = outcome.err().map(|error| error.acted(exec.progress.acted()));
    Ok(Reply { ok: error.is_none(), error, result: take(&mut act.result).into(), ..take(&mut act.reply) })
}

/// Ends the action on the surface, even if the command is cancelled.
impl Drop for Act<'_> {
    fn drop(&mut self) {
        if self.has_begun {
            self.exec.surface.end_action();
        }
        self.exec.surface.native_windows().inspect(|windows| windows.end_turn());
    }
}

impl Act<'_> {
    fn has_dom(&self) -> bool {
        self.exec.surface.dom().is_some()
    }

    fn has_native_windows(&self) -> bool {
        self.exec.surface.native_windows().is_some()
    }

    fn has_accessibility_actions(&self) -> bool {
        self.exec.surface.accessibility_actions().is_some()
    }

    /// Keeps the scene as the one to compare with, if no input has been given yet.
    fn keep_as_before(&mut self, scene: &Arc<Scene>) {
        if self.exec.progress.acted() == Acted::No {
            self.before = Some(scene.clone());
        }
    }

    async fn scene(&mut self) -> Result<Arc<Scene>> {
        let scene = self.exec.scene().await?;
        self.keep_as_before(&scene);
        Ok(scene)
    }

    /// Notes where input is about to go, so that what appears next counts as a response to it.
    fn note_input_target(&self, element: Option<&Element>) {
        self.exec.memory().history.note_input(element.map(|element| (element.id, element.bounds)));
    }

    fn note_gesture(&self, element: Option<&Element>, gesture: &Gesture) {
        self.note_input_target(element);
        if matches!(gesture, Gesture::Click { .. } | Gesture::DragStart) && !self.exec.options.is_out_of_band
        {
            self.exec.memory().clicked = element.map(|element| (element.id, element.bounds));
        }
    }

    /// Makes this element the `target` of the reply.
    fn name_target(&mut self, scene: &Scene, index: usize) {
        self.result.target = Some(ElementView::brief(scene, index, self.exec.options.format));
        // A click on a field is meant to focus it, so that focus is reported as a change.
        self.context.target = Some(&scene.tree[index]).filter(|it| !it.takes_value()).map(|it| it.id);
    }

    /// Puts what the field holds in the reply, unless it is a password.
    fn show_value(&mut self, field: &Element, held: &str) {
        self.result.value = (!field.state.secret).then(|| shortened(held, BRIEF_TEXT).into());
    }

    /// Ends the action with `verified: false`, and a note that says why its effect could not be checked.
    fn unverified(&mut self, why: impl Into<String>) -> Result<()> {
        self.result.verified = Some(false);
        self.reply.add_note(why);
        Ok(())
    }

    /// Tells the surface that an action begins, unless that is done.
    async fn begin(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.has_begun, true) {
            Ok(())
        } else {
            self.exec.surface.begin_action().await
        }
    }

    /// All input passes through here, so that a failure or a timeout knows whether any was given.
    async fn dispatch_input<T>(&mut self, input: impl Future<Output = Result<T>>) -> Result<T> {
        let progress = self.exec.progress;
        self.exec.set_timeout_reason("to take the input");
        self.begin().await?;
        (self.settled, self.after, self.exec.memory().last_step_scene) = (None, None, None);
        let earlier = progress.acted();
        if earlier == Acted::No {
            progress.set_acted(Acted::Unknown);
        }
        // A desktop refuses input before it sends any, or else says so in the error.
        let is_refusal = |error: &&Error| self.has_native_windows() && error.acted == Acted::No;
        let given = input.await;
        given.as_ref().err().filter(is_refusal).inspect(|_| progress.set_acted(earlier));
        let given = given?;
        progress.set_acted(Acted::Yes);
        let memory = &mut *self.exec.memory();
        (memory.last_input, memory.has_just_typed) = (Some(Instant::now()), false);
        Ok(given)
    }

    async fn point(
        &mut self,
        at: Point,
        gesture: &Gesture,
        meant_for: Option<ElementId>,
    ) -> Result<Delivery> {
        self.dispatch_input(self.exec.surface.point(at, gesture, meant_for)).await
    }

    async fn press(&mut self, chord: impl Into<Chord>) -> Result<()> {
        self.dispatch_input(self.exec.surface.press(&chord.into())).await
    }

    /// The end of the action lets go of them.
    async fn hold_keys(&mut self, keys: &[Modifier]) -> Result<()> {
        if keys.is_empty() { Ok(()) } else { self.dispatch_input(self.exec.surface.hold_keys(keys)).await }
    }

    async fn focus(&mut self, field: &Element, caret: Caret) -> Result<()> {
        self.note_input_target(Some(field));
        if self.dispatch_input(self.exec.surface.focus(field.id, caret)).await? {
            return Ok(());
        }
        Err(Error::new(Code::Covered, format!("{field} does not take the focus"))
            .hint("the focus is kept elsewhere: `look` shows what is in front"))
    }

    /// Waits for the input's work to end, and returns the scene then.
    async fn settled_scene(&mut self) -> Result<Arc<Scene>> {
        self.settle().await?;
        self.scene().await
    }

    /// Waits for the input's work to end.
    async fn settle(&mut self) -> Result<bool> {
        if let Some(settled) = self.settled {
            return Ok(settled);
        }
        let left = self.exec.progress.left();
        self.exec.set_timeout_reason("to load and settle");
        let timeouts = SettleTimeouts {
            cap: SETTLE_CAP.min(left),
            load: left,
            longest_timer: self.longest_timer,
            may_skip_frame: self.may_skip_frame,
        };
        Ok(*self.settled.insert(self.exec.surface.settle(timeouts).await?))
    }

    /// Between the steps of one action: waits only for the page's immediate reaction.
    async fn pause(&mut self) -> Result<()> {
        let brief = Duration::from_millis(100);
        let timeouts = SettleTimeouts {
            cap: brief,
            load: self.exec.progress.left(),
            longest_timer: brief / 2,
            may_skip_frame: self.may_skip_frame,
        };
        self.exec.surface.settle(timeouts).await.map(drop)
    }
}
