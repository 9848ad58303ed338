//! Reaching an element with the pointer, and `click` and `hover`.

use std::sync::Arc;
use std::time::Duration;

use foveal_core::element::{Element, ElementId, Entry, Role};
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_core::listing::{self, ElementView};
use foveal_core::overlay::Place;
use foveal_core::resolve::{Resolved, Search, Wanted};
use foveal_core::scene::Scene;
use foveal_core::surface::{Button, Delivery, ElementAction, Gesture, HitTest, Intent};
use foveal_core::target::{Filter, Target};
use foveal_protocol::command::{Click, Hover, PointArgs};
use foveal_vision::PointerAction;
use tracing::debug;

use super::Act;
use crate::execution::with_caveat;
use crate::picture::CROP_WAY_OUT;

pub(super) const RETRY_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_TO_ENABLE: Duration = Duration::from_secs(1);
const MOST_PRESSES: usize = 8;

/// What an action needs of its target.
#[derive(Clone, Copy)]
pub struct Requirements {
    pub wanted: Wanted,
    pub enabled: bool,
    pub writable: bool,
}

impl Requirements {
    pub const HOVER: Self = Self { wanted: Wanted::Anything, enabled: false, writable: false };
    pub const PRESS: Self = Self { wanted: Wanted::Anything, enabled: true, writable: false };

    pub const fn entry(wanted: Wanted) -> Self {
        Self { wanted, enabled: true, writable: true }
    }
}

/// An element that is visible, at rest, and the topmost thing at `point`.
#[derive(Clone)]
pub struct Reached {
    pub scene: Arc<Scene>,
    pub index: usize,
    pub point: Point,
}

impl Reached {
    pub fn element(&self) -> &Element {
        &self.scene.tree[self.index]
    }
}

pub fn by_id(id: ElementId) -> Filter {
    Filter { id: Some(id), ..Filter::default() }
}

impl Act<'_> {
    pub async fn click(&mut self, click: &Click) -> Result<()> {
        let gesture = click.gesture()?;
        if click.spot.coordinates().is_some() {
            return self.gesture_at(&click.spot, &gesture).await;
        }
        self.dismiss_suggestions(click.target()).await?;
        let reached = self.reach(click.target(), Requirements::PRESS).await?;
        self.press_on(&reached, click.target(), &gesture).await?;
        if reached.element().entry == Entry::Listed && reached.element().subrole.is_empty() && self.has_dom()
        {
            let choices = self.exec.surface.choices(reached.element().id).await.unwrap_or_default();
            self.result.options = Some(super::select::first_labels(choices.into_iter().map(|it| it.label)));
            self.reply.add_note("the browser draws this list outside the page: choose with `select`");
        }
        Ok(())
    }

    pub async fn hover(&mut self, hover: &Hover) -> Result<()> {
        if hover.spot.coordinates().is_some() {
            return self.gesture_at(&hover.spot, &Gesture::Hover).await;
        }
        let reached = self.reach(hover.target(), Requirements::HOVER).await?;
        self.press_on(&reached, hover.target(), &Gesture::Hover).await
    }

    async fn gesture_at(&mut self, spot: &PointArgs, gesture: &Gesture) -> Result<()> {
        let point = self.exec.locate(spot).await?;
        let scene = self.scene().await?;
        let under = scene.element_at(point);
        if let Some(index) = under {
            self.name_target(&scene, index);
        }
        debug!(under = ?under.map(|index| scene.tree[index].to_string()), "the point is at {:?}", point.shown());
        self.result.point = Some(point.shown());
        self.note_gesture(under.map(|index| &scene.tree[index]), gesture);
        self.dispatch_input(self.exec.surface.point(point, gesture, None)).await?;
        self.leave_trace(&scene, under, point, gesture);
        Ok(())
    }

    fn leave_trace(&self, scene: &Scene, under: Option<usize>, at: Point, gesture: &Gesture) {
        let trace = match gesture {
            Gesture::Click { button: Button::Right, .. } => PointerAction::RightClick(at),
            Gesture::Click { count: 1, .. } => PointerAction::Click(at),
            Gesture::Click { .. } => PointerAction::DoubleClick(at),
            _ => return,
        };
        self.exec.add_heat(trace, scene, under);
    }

    pub(super) fn note_gesture(&self, element: Option<&Element>, gesture: &Gesture) {
        self.note_input_target(element);
        if matches!(gesture, Gesture::Click { .. } | Gesture::DragStart) && !self.exec.options.is_out_of_band
        {
            self.exec.memory().clicked = element.map(|element| (element.id, element.bounds));
        }
    }

    pub(super) fn name_target(&mut self, scene: &Scene, index: usize) {
        self.result.target = Some(ElementView::brief(scene, index, self.exec.options.format));
        // Giving a field the focus is what a click on it is for.
        self.context.target = Some(&scene.tree[index]).filter(|it| !it.takes_value()).map(|it| it.id);
    }

    /// Finds the command's target, and says in the reply how.
    pub(super) async fn resolve(
        &mut self,
        target: Target<'_>,
        wanted: Wanted,
    ) -> Result<(Arc<Scene>, usize)> {
        let queried = self.exec.query(target).await?;
        self.keep_as_before(&queried.scene);
        log_matches(&queried.search(target, wanted));
        let Resolved { index, quality, auto_scoped, chosen_by } =
            match (queried.search(target, wanted).one(), target.name) {
                (Err(miss), Some(name))
                    if miss.code == Code::NotFound && self.exec.has_hidden(name).await =>
                {
                    let hint = format!(
                        "{}; something with that name is hidden: `hover` its row, or open what holds it",
                        miss.hint
                    );
                    return Err(miss.hint(hint));
                }
                (Err(miss), _) if miss.code == Code::NotFound => {
                    return Err(with_caveat(miss, &queried.scene));
                }
                (found, _) => found?,
            };
        debug!(?quality, ?auto_scoped, ?chosen_by, "the target is {}", queried.scene.tree[index]);
        // Later steps of the same action, such as a click on an option, leave the reply alone.
        if self.exec.progress.acted() == Acted::No {
            self.name_target(&queried.scene, index);
            self.result.auto_scoped = auto_scoped;
            self.result.r#match = quality.remark().map(String::from);
            self.result.chosen_by = chosen_by.map(String::from);
        }
        Ok((queried.scene, index))
    }

    /// Waits until the target can take the pointer, resolving it anew while the page is in motion.
    pub(super) async fn reach(&mut self, target: Target<'_>, requirements: Requirements) -> Result<Reached> {
        let intent = Intent::Point { words: target.name.map(String::from) };
        loop {
            let (scene, index) = self.resolve(target, requirements.wanted).await?;
            match check_usable(&scene, index, requirements) {
                Err(error) if error.code == Code::Disabled && self.may_yet_be_enabled() => {
                    self.exec.surface.await_change(RETRY_PAUSE).await?;
                    continue;
                }
                checked => checked?,
            }
            // A field that has the focus takes keys, wherever it may be.
            let state = scene.tree[index].state;
            if self.uses_actions_only
                || (requirements.writable
                    && state.has_unknown_bounds
                    && state.focused
                    && scene.tree[index].is_typable())
            {
                return Ok(Reached { point: scene.tree[index].bounds.center(), scene, index });
            }
            if let Some(point) = self.aim(&scene, index, &intent).await? {
                return Ok(Reached { scene, index, point });
            }
        }
    }

    /// An application's timers cannot be seen, and a file chooser enables its button from one.
    pub(super) fn may_yet_be_enabled(&self) -> bool {
        let is_recent = self.exec.memory().last_input.is_some_and(|it| it.elapsed() < LONGEST_TO_ENABLE);
        self.has_native_windows() && is_recent && !self.exec.progress.is_over()
    }

    /// `None` means that it is worth trying again.
    pub(super) async fn aim(
        &mut self,
        scene: &Scene,
        index: usize,
        intent: &Intent,
    ) -> Result<Option<Point>> {
        let (element, progress) = (&scene.tree[index], self.exec.progress);
        progress.wait_for(format!("{element} to stop moving"));
        let crop = self.exec.crop();
        let outside = |crop| {
            Error::new(Code::Denied, format!("{element} is outside the crop, {crop}")).hint(CROP_WAY_OUT)
        };
        if let Some(crop) =
            crop.filter(|crop| element.visible.is_some_and(|it| it.intersection(crop).is_none()))
        {
            return Err(outside(crop));
        }
        let hit = self.exec.surface.aim(element.id, intent, crop).await;
        debug!("the hit test of {element} gave {:?}", hit.as_ref().map_err(|error| error.code));
        match hit {
            Ok(HitTest::At(point)) => return Ok(Some(point)),
            Ok(HitTest::Moving) | Err(Error { code: Code::Stale, .. }) => {}
            Ok(HitTest::Covered { in_motion: true, .. }) if !progress.is_over() => {
                self.exec.surface.await_change(RETRY_PAUSE).await?;
            }
            Ok(HitTest::Covered { by: None, .. }) if self.is_inert(element).await => {
                return Err(Error::new(Code::Disabled, format!("{element} does not take the pointer"))
                    .hint("the page has switched it off: do what it needs first, or wait"));
            }
            Ok(HitTest::Covered { by, description, .. }) => {
                return Err(covered(scene, index, by.and_then(|id| scene.tree.index_of(id)), &description));
            }
            Ok(HitTest::OutOfReach) => {
                let unreachable =
                    Error::new(Code::Covered, format!("{element} cannot be scrolled into view")).hint(
                        "open, expand or scroll what holds it, or make the window or the --viewport larger",
                    );
                return Err(crop.map_or(unreachable, outside));
            }
            Err(error) => return Err(error),
        }
        if progress.is_over() { Err(progress.timed_out()) } else { Ok(None) }
    }

    /// Whether the pointer passes through the element. A page tells that only once aiming has scrolled it into view.
    async fn is_inert(&self, element: &Element) -> bool {
        if element.layer.inert || element.visible.is_some() || !self.has_dom() {
            return element.layer.inert;
        }
        self.exec.scene().await.is_ok_and(|now| now.tree.get(element.id).is_some_and(|it| it.layer.inert))
    }

    /// A press that was withheld, or whose element was detached, clicked nothing, so aiming and pressing again is safe.
    pub(super) async fn press_on(
        &mut self,
        reached: &Reached,
        target: Target<'_>,
        gesture: &Gesture,
    ) -> Result<()> {
        if self.uses_actions_only {
            return self.perform_action(reached.element(), ElementAction::Press).await;
        }
        let (mut reached, acted_before) = (reached.clone(), self.exec.progress.acted());
        for attempt in 1.. {
            let element = reached.element();
            self.note_gesture(Some(element), gesture);
            let delivery =
                self.dispatch_input(self.exec.surface.point(reached.point, gesture, Some(element.id))).await;
            debug!(
                attempt,
                "{gesture:?} at {:?} gave {:?}",
                reached.point.shown(),
                delivery.as_ref().map_err(|error| error.code)
            );
            let cover = match delivery {
                Ok(Delivery::Delivered) => {
                    self.leave_trace(&reached.scene, Some(reached.index), reached.point, gesture);
                    break;
                }
                Ok(Delivery::Withheld { description }) => description,
                Ok(Delivery::Detached) if attempt == MOST_PRESSES => {
                    return Err(Error::new(
                        Code::Stale,
                        format!("{element} is replaced at every press, so it gets no click"),
                    )
                    .hint("see `changes`; `action --action focus` and `press Enter` may work it"));
                }
                Ok(Delivery::Detached) | Err(Error { code: Code::Stale, .. }) => {
                    "its own replacement".to_owned()
                }
                Ok(Delivery::Lost) => {
                    self.exec.progress.set_acted(Acted::Unknown);
                    return Err(Error::new(Code::Covered, format!("{element} never received the press"))
                        .hint("something else may have taken it: `look` at the page before trying again"));
                }
                Err(error) => return Err(error),
            };
            self.exec.progress.set_acted(acted_before);
            if attempt == MOST_PRESSES || self.exec.progress.is_over() {
                return Err(covered(&reached.scene, reached.index, None, &cover));
            }
            let wanted = if element.takes_value() { Wanted::Field } else { Wanted::Anything };
            reached = self.reach(target, Requirements { wanted, ..Requirements::PRESS }).await?;
        }
        Ok(())
    }
}

/// Logs what a search had to choose from.
fn log_matches(search: &Search) {
    const MOST_LOGGED: usize = 10;
    if !tracing::enabled!(tracing::Level::DEBUG) {
        return;
    }
    let (scene, matches) = (search.scene, search.all().unwrap_or_default());
    debug!(in_front = ?scene.front_title(), "{} of {} elements match {}", matches.len(), scene.tree.elements().len(), search.target);
    for found in matches.iter().take(MOST_LOGGED) {
        let (element, is_behind) = (&scene.tree[found.index], scene.layers.place(found.index).is_behind());
        debug!(quality = ?found.score.quality, scope = scene.scope_of(found.index), is_behind, bounds = ?element.bounds.rounded(), "{element} matches");
    }
}

pub(super) fn check_usable(scene: &Scene, index: usize, requirements: Requirements) -> Result<()> {
    let element = &scene.tree[index];
    if let (Place::Behind { blocked: true }, Some(wall)) = (scene.layers.place(index), scene.layers.wall()) {
        return Err(covered(scene, index, Some(wall.root), ""));
    }
    if requirements.enabled && element.state.disabled {
        return Err(Error::new(Code::Disabled, format!("{element} is disabled"))
            .hint("do what it needs first, or wait for it with `wait --enabled`"));
    }
    if requirements.writable && element.state.readonly {
        return Err(Error::new(Code::Readonly, format!("{element} is read-only"))
            .hint("it is set some other way: a click on it may open a picker"));
    }
    Ok(())
}

fn covered(scene: &Scene, index: usize, by: Option<usize>, description: &str) -> Error {
    let overlay =
        by.and_then(|by| scene.layers.overlay_of(by)).filter(|it| !scene.tree.holds(it.span, index));
    let cover = match (overlay, by.map(|by| &scene.tree[by])) {
        (Some(overlay), _) => scene.title_of(overlay),
        (None, Some(element)) if !element.name().is_empty() => element.to_string(),
        _ => description.to_owned(),
    };
    // A bar that is no overlay is dismissed by one of its buttons.
    let bar = by.filter(|_| overlay.is_none()).and_then(|by| {
        scene
            .tree
            .self_and_ancestors(by)
            .find(|&at| scene.tree[at].layer.floating && !scene.tree.holds(at, index))
    });
    let buttons = bar.into_iter().flat_map(|bar| scene.tree.subtree(bar));
    let buttons = buttons.filter(|&at| scene.tree[at].role == Role::Btn && Some(at) != by).take(3);
    Error::new(Code::Covered, format!("{} is covered by {cover}", scene.tree[index]))
        .hint("close or dismiss what covers it first; `look` shows it")
        .candidates(listing::candidates(scene, overlay.map(|it| it.root).or(by).into_iter().chain(buttons)))
}
