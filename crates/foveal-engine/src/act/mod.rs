//! The one pipeline for every action: resolve the target, check it, give input, settle, and report
//! what changed. The handlers are in the modules beside this one.

mod actions;
mod drag;
mod entry;
mod files;
mod menu;
mod page;
mod passwords;
mod pointer;
mod readback;
mod recording;
mod scroll;
mod select;
mod verify;
mod window;

use std::sync::Arc;
use std::time::{Duration, Instant};

use foveal_core::changes::{Changes, DiffContext};
use foveal_core::element::Element;
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::keys::{Chord, Key};
use foveal_core::scene::Scene;
use foveal_core::surface::{SettleTimeouts, SideEffects};
use foveal_core::text::excerpt;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{ActionResult, Details, ScrollDetails};
use tracing::debug;

use crate::execution::Execution;

const SETTLE_CAP: Duration = Duration::from_secs(2);
/// Shorter than a second, since "Copied!" and its like are shown for that long.
const LONGEST_TIMER: Duration = Duration::from_millis(950);
/// A search may be debounced by a whole second.
const LONGEST_TIMER_AFTER_TYPING: Duration = Duration::from_millis(1000);
const MOST_FLASHES: usize = 3;

pub struct Act<'a> {
    exec: Execution<'a>,
    /// The reply without its result, which is joined to it at the end.
    reply: Reply,
    result: ActionResult,
    /// The last scene before any input.
    before: Option<Arc<Scene>>,
    context: DiffContext,
    longest_timer: Duration,
    has_begun: bool,
    /// Elements are operated by their own actions, with neither pointer nor keys.
    uses_actions_only: bool,
    /// Whether the surface settled, unless there has been input since.
    settled: Option<bool>,
    /// An empty report is left out, as for a script that only reads.
    quiet_if_unchanged: bool,
}

impl Execution<'_> {
    pub async fn act(&self, handler: impl AsyncFnOnce(&mut Act) -> Result<()>) -> Result<Reply> {
        self.progress.wait_for("the session's previous action to end");
        let _turn = self.engine.turn.lock().await;
        if let Some(windows) = self.surface.native_windows().filter(|_| self.options.is_from_a_model) {
            windows.shield_dashboard();
        }
        let mut act = Act {
            exec: *self,
            reply: Reply::done(),
            result: ActionResult::default(),
            before: None,
            context: DiffContext { format: self.options.format, ..DiffContext::default() },
            longest_timer: LONGEST_TIMER,
            has_begun: false,
            uses_actions_only: false,
            settled: None,
            quiet_if_unchanged: false,
        };
        let mut outcome = handler(&mut act).await;
        act.record_target();
        // A failure after input is reported with what the input did.
        let is_out_of_time = outcome.as_ref().is_err_and(|error| error.code == Code::Timeout);
        if outcome.is_ok() || (self.progress.acted() == Acted::Yes && !is_out_of_time) {
            outcome = outcome.and(act.report().await);
        }
        let mut reply =
            Reply { result: std::mem::take(&mut act.result).into(), ..std::mem::take(&mut act.reply) };
        if let Err(error) = outcome {
            (reply.ok, reply.error) = (false, Some(error.acted(self.progress.acted())));
        }
        Ok(reply)
    }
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

    /// All input passes through here, so that a failure or a timeout knows whether any was given.
    async fn dispatch_input<T>(&mut self, input: impl Future<Output = Result<T>>) -> Result<T> {
        let progress = self.exec.progress;
        self.exec.await_surface("to take the input");
        if !std::mem::replace(&mut self.has_begun, true) {
            self.exec.surface.begin_action().await?;
        }
        self.settled = None;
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

    async fn press_all(&mut self, chords: &[Chord]) -> Result<()> {
        for (position, chord) in chords.iter().enumerate() {
            if position > 0 {
                // Menus move their focus in a timer or on the next frame.
                self.pause().await?;
                if !matches!(chord.key, Key::Char(_)) {
                    self.note_pressed_keys().await?;
                }
            }
            self.dispatch_input(self.exec.surface.press(chord)).await?;
        }
        Ok(())
    }

    /// Waits for the input's work to end.
    async fn settle(&mut self) -> Result<bool> {
        if let Some(settled) = self.settled {
            return Ok(settled);
        }
        let left = self.exec.progress.left();
        self.exec.await_surface("to load and settle");
        let timeouts =
            SettleTimeouts { cap: SETTLE_CAP.min(left), load: left, longest_timer: self.longest_timer };
        Ok(*self.settled.insert(self.exec.surface.settle(timeouts).await?))
    }

    /// Between the steps of one action: waits only for the page's immediate reaction.
    async fn pause(&mut self) -> Result<()> {
        let brief = Duration::from_millis(100);
        let timeouts =
            SettleTimeouts { cap: brief, load: self.exec.progress.left(), longest_timer: brief / 2 };
        self.exec.surface.settle(timeouts).await.map(drop)
    }

    /// Adds the surface's side effects to the result, unless `download` has taken them already.
    async fn gather_side_effects(&mut self) {
        if self.result.side_effects == SideEffects::default() {
            self.result.side_effects = self.exec.surface.side_effects().await;
        }
        for remark in std::mem::take(&mut self.result.side_effects.remarks) {
            self.reply.add_note(remark);
        }
    }

    /// Keeps the last few messages that came and went. A text that was there before, or still is, does not count.
    fn keep_flashes(&mut self, after: &Scene) {
        let flashed = &mut self.result.side_effects.flashed;
        let scenes = || self.before.as_deref().into_iter().chain([after]);
        flashed.retain(|text| !scenes().any(|scene| scene.tree.elements().iter().any(|it| it.text == *text)));
        flashed.drain(..flashed.len().saturating_sub(MOST_FLASHES));
        if self.has_begun {
            self.exec.memory().flashed.clone_from(flashed);
        }
    }

    async fn report(&mut self) -> Result<()> {
        let settled = !self.has_begun || self.settle().await?;
        let after = self.exec.scene().await?;
        if settled {
            self.exec.memory().history.note_settled();
        }
        let changes = Changes::between(self.before.as_deref(), &after, self.context);
        debug!(settled, "{} element(s) were added or changed", changes.touched.len());
        self.exec.memory().trail.keep_clear_of(&changes.touched);
        self.record_effects(&after, settled);
        self.gather_side_effects().await;
        self.keep_flashes(&after);
        let validation_error = after.tree.document.validation_error.as_ref().filter(|_| self.has_begun);
        if let Some((field, why)) = validation_error.and_then(|(id, why)| after.tree.get(*id).zip(Some(why)))
        {
            self.reply
                .add_note(format!("the form was not sent, because {field} is invalid: {}", excerpt(why)));
        }
        let has_no_tree = after.tree.document.has_no_tree && self.has_begun;
        self.result.verified = self.result.verified.or(has_no_tree.then_some(false));
        let side_effects = &self.result.side_effects;
        let has_side_effects = matches!(
            self.result.details,
            Details::Scroll(ScrollDetails { scroll: Some(_) }) | Details::Tab(_)
        ) || self.reply.note.is_some()
            || side_effects.downloads.len()
                + side_effects.tabs_opened.len()
                + side_effects.tabs_closed.len()
                + side_effects.flashed.len()
                > 0;
        if changes.is_empty() && self.quiet_if_unchanged && settled {
            return Ok(());
        }
        if changes.is_empty() && !has_side_effects {
            let restyled = self
                .before
                .as_ref()
                .is_some_and(|it| it.tree.document.revision != after.tree.document.revision);
            let on_a_canvas = self.result.target.as_ref().is_some_and(|it| it.sr == "canvas");
            self.reply.add_note(match (settled, restyled, on_a_canvas) {
                (_, true, _) if has_no_tree => "the picture changed; `look` shows it",
                (true, ..) if has_no_tree => {
                    "there are no elements to tell a change by; `look` shows the picture"
                }
                (false, ..) => "nothing has changed yet",
                (_, true, _) if !self.has_dom() => {
                    "nothing changed in the elements; `look` shows what was drawn"
                }
                (_, _, true) => "nothing changed in the elements; `look` shows what the canvas drew",
                (_, true, _) => {
                    "nothing changed in the elements, but the page restyled something; `look` shows it"
                }
                _ => "nothing changed",
            });
        }
        (self.result.changes, self.result.settled) = (Some(changes), Some(settled));
        Ok(())
    }
}
