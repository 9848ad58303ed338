//! Reaching an element with the pointer, and `click` and `hover`.

use std::sync::Arc;
use std::time::Duration;

use foveal_core::element::{Element, ElementId, Entry, Role};
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_core::listing;
use foveal_core::overlay::Placement;
use foveal_core::resolve::{Resolved, Search, Wanted};
use foveal_core::scene::Scene;
use foveal_core::surface::{Button, Delivery, ElementAction, Gesture, HitTest, Intent};
use foveal_core::target::{Target, TargetBuf};
use foveal_protocol::command::{Click, Hover};
use foveal_vision::PointerAction;
use tracing::debug;

use super::Act;
use super::actions::perform_action;
use super::window::dismiss_suggestions;
use crate::execution::with_incomplete_hint;
use crate::picture::{CROP_HINT, add_heat, locate};

pub(super) const RETRY_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_TO_ENABLE: Duration = Duration::from_secs(1);
const MOST_PRESSES: usize = 8;
const HIDDEN_HINT: &str = "something with that name is hidden: `hover` its row, or open what holds it";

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
    /// What to search for, if the element must be found again.
    pub target: TargetBuf,
}

impl Reached {
    pub fn element(&self) -> &Element {
        &self.scene.tree[self.index]
    }
}

pub async fn click(act: &mut Act<'_>, click: &Click) -> Result<()> {
    let gesture = click.gesture()?;
    if let Some(duration) = click.hold() {
        return hold(act, click, duration).await;
    }
    if let Some(point) = locate(&act.exec, &click.point_args).await? {
        if super::pickers::click_in_open_picker(act, point).await? {
            act.result.point = Some(point.shown());
            return Ok(());
        }
        return gesture_at(act, point, &gesture).await;
    }
    dismiss_suggestions(act, click.target()).await?;
    let mut reached = reach(act, click.target(), Requirements::PRESS).await?;
    if let Some(part) = answering_part(&reached).filter(|_| gesture == Gesture::CLICK && act.has_dom()) {
        reached = reach(act, TargetBuf::by_id(part.short_id()).as_target(), Requirements::PRESS).await?;
    }
    // The browser itself answers a click with other keys or buttons, and one on a list or a picker.
    act.may_skip_frame =
        gesture == Gesture::CLICK && !matches!(reached.element().entry, Entry::Listed | Entry::Assigned);
    press_on(act, &reached, &gesture).await?;
    if reached.element().entry == Entry::Listed && reached.element().subrole.is_empty() && act.has_dom() {
        let choices = act.exec.surface.choices(reached.element().id).await.unwrap_or_default();
        act.result.options = Some(super::select::first_labels(choices.iter().map(|it| &it.label)));
        act.reply.add_note("the browser draws this list outside the page: choose with `select`");
    }
    Ok(())
}

async fn hold(act: &mut Act<'_>, click: &Click, duration: Duration) -> Result<()> {
    let point = locate(&act.exec, &click.point_args).await?;
    let reached =
        if point.is_none() { Some(reach(act, click.target(), Requirements::PRESS).await?) } else { None };
    act.scene().await?;
    act.hold_keys(&click.held_keys()?).await?;
    let point = match reached {
        Some(reached) => deliver(act, &reached, &Gesture::DragStart).await?,
        None => gesture_at(act, point.unwrap_or_default(), &Gesture::DragStart)
            .await
            .map(|()| point.unwrap_or_default())?,
    };
    act.exec.progress.wait_for("--hold to end");
    tokio::time::sleep(duration).await;
    act.point(point, &Gesture::DragEnd, None).await.map(drop)
}

/// Returns the first clickable cell or link of a row that does not respond to the pointer as a whole, or the link that
/// has all of a tab's or a menu item's words.
fn answering_part(reached: &Reached) -> Option<&Element> {
    let (tree, row) = (&reached.scene.tree, reached.element());
    let parts = &tree.elements()[tree.subtree(reached.index)];
    let answers = |it: &&Element| {
        it.role == Role::Lnk || (it.state.pressable && it.role == Role::Cell && !it.text.is_empty())
    };
    parts.iter().find(answers).filter(|part| match row.role {
        Role::Row => !row.is_operable(),
        Role::Tab | Role::Menuitem => part.text == row.text && !row.text.is_empty(),
        _ => false,
    })
}

pub async fn hover(act: &mut Act<'_>, hover: &Hover) -> Result<()> {
    if let Some(point) = locate(&act.exec, &hover.point_args).await? {
        return gesture_at(act, point, &Gesture::Hover).await;
    }
    let reached = reach(act, hover.target(), Requirements::HOVER).await?;
    act.may_skip_frame = true;
    press_on(act, &reached, &Gesture::Hover).await
}

pub async fn click_by_id(act: &mut Act<'_>, id: ElementId) -> Result<()> {
    let reached = reach(act, act.exec.target_for(id).as_target(), Requirements::PRESS).await?;
    press_on(act, &reached, &Gesture::CLICK).await
}

async fn gesture_at(act: &mut Act<'_>, point: Point, gesture: &Gesture) -> Result<()> {
    let scene = act.scene().await?;
    let under = scene.element_at(point);
    if let Some(index) = under {
        act.name_target(&scene, index);
    }
    debug!(under = ?under.map(|index| scene.tree[index].to_string()), "the point is at {:?}", point.shown());
    act.result.point = Some(point.shown());
    act.note_gesture(under.map(|index| &scene.tree[index]), gesture);
    act.point(point, gesture, None).await?;
    add_click_heat(act, &scene, under, point, gesture);
    Ok(())
}

fn add_click_heat(act: &Act<'_>, scene: &Scene, under: Option<usize>, at: Point, gesture: &Gesture) {
    let trace = match gesture {
        Gesture::Click { button: Button::Right, .. } => PointerAction::RightClick(at),
        Gesture::Click { count: 1, .. } => PointerAction::Click(at),
        Gesture::Click { .. } => PointerAction::DoubleClick(at),
        _ => return,
    };
    add_heat(&act.exec, trace, scene, under);
}

/// Finds the command's target, and says in the reply how.
pub async fn resolve(act: &mut Act<'_>, target: Target<'_>, wanted: Wanted) -> Result<(Arc<Scene>, usize)> {
    let queried = act.exec.query(target).await?;
    act.keep_as_before(&queried.scene);
    log_matches(&queried.search(target, wanted));
    let Resolved { index, quality, auto_scoped, chosen_by } = match queried.search(target, wanted).one() {
        Err(miss) if miss.code == Code::NotFound => {
            return Err(match target.name {
                Some(name) if act.exec.has_hidden(name).await => miss.add_hint(HIDDEN_HINT),
                _ => with_incomplete_hint(miss, &queried.scene),
            });
        }
        found => found?,
    };
    debug!(?quality, ?auto_scoped, ?chosen_by, "the target is {}", queried.scene.tree[index]);
    // Later steps of the same action, such as a click on an option, leave the reply alone.
    if act.exec.progress.acted() == Acted::No {
        act.name_target(&queried.scene, index);
        act.result.auto_scoped = auto_scoped;
        act.result.r#match = quality.match_kind().map(String::from);
        act.result.chosen_by = chosen_by.map(String::from);
    }
    Ok((queried.scene, index))
}

/// Waits until the target can take the pointer, resolving it anew while the page is in motion.
pub async fn reach(act: &mut Act<'_>, target: Target<'_>, requirements: Requirements) -> Result<Reached> {
    let intent = Intent::Point { words: target.name.map(String::from) };
    loop {
        let (scene, index) = resolve(act, target, requirements.wanted).await?;
        match check_usable(&scene, index, requirements) {
            Err(error) if error.code == Code::Disabled && may_yet_be_enabled(act) => {
                act.exec.surface.await_change(RETRY_PAUSE).await?;
                continue;
            }
            checked => checked?,
        }
        // A field that has the focus takes keys, wherever it may be.
        let (element, state) = (&scene.tree[index], scene.tree[index].state);
        let takes_keys = requirements.writable && state.focused && element.is_typable() && !state.ocr;
        let needs_no_pointer = takes_keys || (act.has_dom() && element.is_operable());
        // A spreadsheet's cell is given the focus directly.
        let is_a_cell = requirements.writable && element.entry == Entry::Cell;
        let point = match act.uses_actions_only || is_a_cell || (needs_no_pointer && state.has_unknown_bounds)
        {
            true => Some(element.bounds.center()),
            false => aim(act, &scene, index, &intent).await?,
        };
        if let Some(point) = point {
            return Ok(Reached { scene, index, point, target: target.to_buf() });
        }
    }
}

/// Whether to keep waiting for a disabled element. A file chooser enables its button from a timer, which foveal
/// cannot see.
pub fn may_yet_be_enabled(act: &Act<'_>) -> bool {
    let is_recent = act.exec.memory().last_input.is_some_and(|it| it.elapsed() < LONGEST_TO_ENABLE);
    act.has_native_windows() && is_recent && !act.exec.progress.is_over()
}

/// Returns a point at which the element takes the pointer, or `None` if the caller should try again.
pub async fn aim(act: &mut Act<'_>, scene: &Scene, index: usize, intent: &Intent) -> Result<Option<Point>> {
    let (element, progress) = (&scene.tree[index], act.exec.progress);
    if element.state.has_unknown_bounds && act.has_dom() {
        return Err(has_no_place(element));
    }
    progress.wait_for(format!("{element} to stop moving"));
    let crop = act.exec.crop();
    let outside =
        |crop| Error::new(Code::Denied, format!("{element} is outside the crop, {crop}")).hint(CROP_HINT);
    if let Some(crop) = crop.filter(|crop| element.visible.is_some_and(|it| it.intersection(crop).is_none()))
    {
        return Err(outside(crop));
    }
    let hit = act.exec.surface.aim(element.id, intent, crop).await;
    debug!("the hit test of {element} gave {:?}", hit.as_ref().map_err(|error| error.code));
    match hit {
        Ok(HitTest::At(point)) => return Ok(Some(point)),
        Ok(HitTest::Moving) | Err(Error { code: Code::Stale, .. }) => {}
        Ok(HitTest::Covered { in_motion: true, .. }) if !progress.is_over() => {
            act.exec.surface.await_change(RETRY_PAUSE).await?;
        }
        Ok(HitTest::Covered { by: None, .. }) if is_inert(act, element).await => {
            return Err(Error::new(Code::Disabled, format!("{element} does not take the pointer"))
                .hint("the page has disabled it: complete what it depends on first, or wait"));
        }
        Ok(HitTest::Covered { by, description, .. }) => {
            return Err(covered(scene, index, by.and_then(|id| scene.tree.index_of(id)), &description));
        }
        Ok(HitTest::OutOfReach) => {
            let unreachable = Error::new(Code::Covered, format!("{element} cannot be scrolled into view"))
                .hint("open, expand or scroll what holds it, or make the window or the --viewport larger");
            return Err(crop.map_or(unreachable, outside));
        }
        Err(error) => return Err(error),
    }
    if progress.is_over() { Err(progress.timed_out()) } else { Ok(None) }
}

/// Whether the pointer passes through the element. A page tells that only once aiming has scrolled it into view.
async fn is_inert(act: &Act<'_>, element: &Element) -> bool {
    if element.layer.inert || element.visible.is_some() || !act.has_dom() {
        return element.layer.inert;
    }
    act.exec.scene().await.is_ok_and(|now| now.tree.get(element.id).is_some_and(|it| it.layer.inert))
}

fn has_no_place(element: &Element) -> Error {
    Error::new(Code::Unsupported, format!("the page does not tell where {element} is drawn"))
        .hint("`look`, and give a point")
}

pub async fn press_on(act: &mut Act<'_>, reached: &Reached, gesture: &Gesture) -> Result<()> {
    let element = reached.element();
    if act.uses_actions_only {
        return perform_action(act, element, ElementAction::Press).await;
    }
    match act.exec.surface.dom().filter(|_| element.state.has_unknown_bounds && *gesture == Gesture::CLICK) {
        Some(dom) => {
            act.note_gesture(Some(element), gesture);
            act.dispatch_input(dom.press_unplaced(element.id)).await
        }
        None => deliver(act, reached, gesture).await.map(drop),
    }
}

/// Gives the element the gesture, and returns the point at which it got it.
///
/// A press that was withheld, or whose element was detached, clicked nothing, so aiming and pressing again is safe.
async fn deliver(act: &mut Act<'_>, reached: &Reached, gesture: &Gesture) -> Result<Point> {
    if reached.element().state.has_unknown_bounds && act.has_dom() {
        return Err(has_no_place(reached.element()));
    }
    let (mut reached, acted_before) = (reached.clone(), act.exec.progress.acted());
    for attempt in 1.. {
        let element = reached.element();
        act.note_gesture(Some(element), gesture);
        let delivery = act.point(reached.point, gesture, Some(element.id)).await;
        let outcome = delivery.as_ref().map_err(|error| error.code);
        debug!(attempt, "{gesture:?} at {:?} gave {outcome:?}", reached.point.shown());
        let cover = match delivery {
            Ok(Delivery::Delivered) => {
                add_click_heat(act, &reached.scene, Some(reached.index), reached.point, gesture);
                break;
            }
            Ok(Delivery::Withheld { description }) => description,
            Ok(Delivery::Detached) if attempt == MOST_PRESSES => {
                let message = format!("{element} is replaced at every press, so it gets no click");
                return Err(Error::new(Code::Stale, message)
                    .hint("see the changes, or try `action --action focus` and then `press Enter`"));
            }
            Ok(Delivery::Detached) | Err(Error { code: Code::Stale, .. }) => "its own replacement".to_owned(),
            Ok(Delivery::Lost) => {
                act.exec.progress.set_acted(Acted::Unknown);
                return Err(Error::new(Code::Covered, format!("{element} never received the press"))
                    .hint("something else may have taken it: `look` at the page before trying again"));
            }
            Err(error) => return Err(error),
        };
        act.exec.progress.set_acted(acted_before);
        if attempt == MOST_PRESSES || act.exec.progress.is_over() {
            return Err(covered(&reached.scene, reached.index, None, &cover));
        }
        let wanted = if element.takes_value() { Wanted::Field } else { Wanted::Anything };
        let requirements = Requirements { wanted, ..Requirements::PRESS };
        let target = reached.target.as_target();
        reached = match reach(act, target, requirements).await {
            // An icon has no size while the picture for its hovered state loads.
            Err(Error { code: Code::Stale | Code::NotFound, .. }) => {
                act.pause().await?;
                reach(act, target, requirements).await?
            }
            again => again?,
        };
    }
    Ok(reached.point)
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
        let (element, is_behind) = (&scene.tree[found.index], scene.layers.is_behind(found.index));
        debug!(quality = ?found.score.quality, scope = scene.scope_of(found.index), is_behind, bounds = ?element.bounds.rounded(), "{element} matches");
    }
}

pub(super) fn check_usable(scene: &Scene, index: usize, requirements: Requirements) -> Result<()> {
    let element = &scene.tree[index];
    if let (Placement::Behind { blocked: true }, Some(wall)) =
        (scene.layers.placement(index), scene.layers.wall())
    {
        return Err(covered(scene, index, Some(wall.root), ""));
    }
    if requirements.enabled && element.state.disabled {
        return Err(Error::new(Code::Disabled, format!("{element} is disabled"))
            .hint("complete what it depends on first, or wait for it with `wait --enabled`"));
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
    // A bar that is not an overlay is dismissed by one of its buttons.
    let is_a_bar = |&at: &usize| scene.tree[at].layer.floating && !scene.tree.holds(at, index);
    let bar =
        by.filter(|_| overlay.is_none()).and_then(|by| scene.tree.self_and_ancestors(by).find(is_a_bar));
    let buttons = bar.into_iter().flat_map(|bar| scene.tree.subtree(bar));
    let buttons = buttons.filter(|&at| scene.tree[at].role == Role::Btn && Some(at) != by).take(3);
    Error::new(Code::Covered, format!("{} is covered by {cover}", scene.tree[index]))
        .hint("close or dismiss what covers it first; `look` shows it")
        .candidates(listing::candidates(scene, overlay.map(|it| it.root).or(by).into_iter().chain(buttons)))
}
