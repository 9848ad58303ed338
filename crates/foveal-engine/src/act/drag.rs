//! `drag`: presses the button, moves the pointer in steps, pauses, and releases the button.

use foveal_core::changes::Changes;
use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::listing::ElementView;
use foveal_core::resolve::Wanted;
use foveal_core::surface::{Delivery, Gesture, Intent};
use foveal_protocol::command::{Drag, DragEnd};
use foveal_protocol::results::DragDetails;
use foveal_vision::PointerAction;

use super::Act;
use super::pointer::{Requirements, aim, check_usable, resolve};
use crate::picture::{CROP_HINT, add_heat, locate};

/// Far enough for any library, and for the browser, to take it for a drag.
const FIRST_PULL: f64 = 12.0;
const STRIDE: f64 = 24.0;
const MOST_STRIDES: f64 = 16.0;
/// A sortable list swaps two items once the pointer is past the other's middle.
const PAST_THE_MIDDLE: f64 = 4.0;

pub async fn drag(act: &mut Act<'_>, drag: &Drag) -> Result<()> {
    let (exec, [start, end]) = (act.exec, drag.ends());
    // Both ends are checked before anything is pressed or scrolled.
    let (from, to) = (locate(&exec, &start.point_args).await?, locate(&exec, &end.point_args).await?);
    let mut waypoints = Vec::new();
    for waypoint in drag.waypoints() {
        waypoints.extend(locate(&exec, &waypoint).await?);
    }
    let drop_id = match to {
        Some(_) => None,
        None => Some(drop_target(act, &end).await?),
    };
    let (scene, under, from, grabbed) = match from {
        Some(point) => {
            let scene = act.scene().await?;
            (scene.clone(), scene.element_at(point), point, None)
        }
        None => loop {
            let (scene, index) = resolve(act, start.target.as_target(), Wanted::Anything).await?;
            check_usable(&scene, index, Requirements::PRESS)?;
            if let Some(point) = aim(act, &scene, index, &Intent::Point { words: None }).await? {
                break (scene.clone(), Some(index), point, Some(scene.tree[index].id));
            }
        },
    };
    if to.is_some() && grabbed.is_some() {
        // Bringing the element into view may have made the other end's picture stale.
        locate(&exec, &end.point_args).await?;
    }
    if let Some(index) = under {
        act.name_target(&scene, index);
    }
    let in_view = match drop_id {
        Some(id) => exec.scene().await?.tree.get(id).and_then(|it| it.visible),
        None => None,
    };
    let to = to.map(Ok).or_else(|| in_view.map(|bounds| drop_point(act, from, bounds))).transpose()?;
    if let Some((to, windows)) = to.zip(exec.surface.native_windows()) {
        windows.check_drop_point(to).await?;
    }

    act.note_gesture(under.map(|index| &scene.tree[index]), &Gesture::DragStart);
    act.hold_keys(&drag.held_keys()?).await?;
    if act.point(from, &Gesture::DragStart, grabbed).await? != Delivery::Delivered {
        let message = "something else came under the pointer at the drag's start";
        return Err(Error::new(Code::Covered, message).hint("`look`, and try again"));
    }
    let heading = waypoints.first().copied().or(to).unwrap_or(Point { y: from.y + FIRST_PULL, ..from });
    let mut pulled = toward(from, heading, FIRST_PULL);
    move_along(act, &[toward(from, pulled, FIRST_PULL / 2.0), pulled]).await?;
    act.pause().await?;
    for waypoint in waypoints {
        move_along(act, &strides(std::mem::replace(&mut pulled, waypoint), waypoint)).await?;
    }
    let to = match (to, drop_id) {
        (Some(to), _) => to,
        (None, id) => scroll_to_drop_target(act, from, id.unwrap_or_default()).await?,
    };
    move_along(act, &strides(pulled, to)).await?;
    // A drop zone accepts on its second event, and some only after a frame.
    act.pause().await?;
    move_along(act, &[to]).await?;
    act.point(to, &Gesture::DragEnd, None).await?;

    act.result.point = Some(from.shown());
    let dropped_on = act.result.dropped_on().cloned();
    act.result.details = DragDetails { to: Some(to.shown()), dropped_on }.into();
    add_heat(&exec, PointerAction::Drag(from, to), &scene, under);
    let Some((dragged, dom)) = grabbed.zip(exec.surface.dom()) else { return Ok(()) };
    let after = act.settled_scene().await?;
    // A sortable list may move its item on the way, and need no drop.
    if dom.was_drop_refused(dragged).await && Changes::between(Some(&scene), &after, act.context).is_empty() {
        return Err(Error::new(Code::ValueMismatch, "the page did not accept the drop there")
            .hint("drop it on a place that takes it"));
    }
    Ok(())
}

/// Finds the element to drop on, and names it in the reply.
async fn drop_target(act: &mut Act<'_>, end: &DragEnd) -> Result<ElementId> {
    let queried = act.exec.query(end.target.as_target()).await?;
    let index = queried.search(end.target.as_target(), Wanted::Anything).one()?.index;
    check_usable(&queried.scene, index, Requirements::HOVER)?;
    let dropped_on = Some(ElementView::brief(&queried.scene, index, act.exec.options.format));
    act.result.details = DragDetails { to: None, dropped_on }.into();
    Ok(queried.scene.tree[index].id)
}

/// Scrolls with the button held, as a person does during a drag.
async fn scroll_to_drop_target(act: &mut Act<'_>, from: Point, id: ElementId) -> Result<Point> {
    act.dispatch_input(act.exec.surface.reveal(id)).await?;
    act.pause().await?;
    let visible = act.exec.scene().await?.tree.get(id).and_then(|it| it.visible);
    drop_point(act, from, visible.ok_or_else(Error::vanished)?)
}

fn drop_point(act: &Act<'_>, from: Point, bounds: Rect) -> Result<Point> {
    let crop = act.exec.crop().unwrap_or(bounds);
    let bounds = bounds.intersection(&crop).ok_or_else(|| {
        Error::new(Code::Denied, format!("the drag would end outside the crop, {crop}")).hint(CROP_HINT)
    })?;
    let (middle, further) =
        (bounds.center(), |gap: f64, room: f64| PAST_THE_MIDDLE.min(room / 4.0).copysign(gap));
    let (across, down) = (middle.x - from.x, middle.y - from.y);
    Ok(match down.abs() > bounds.height / 2.0 {
        true => Point { y: middle.y + further(down, bounds.height), ..middle },
        false => Point { x: middle.x + further(across, bounds.width), ..middle },
    })
}

async fn move_along(act: &mut Act<'_>, path: &[Point]) -> Result<()> {
    for &point in path {
        act.point(point, &Gesture::DragMove, None).await?;
    }
    Ok(())
}

/// Returns the points of a straight move, without its start.
fn strides(from: Point, to: Point) -> Vec<Point> {
    let length = distance(from, to);
    let count = (length / STRIDE).ceil().clamp(1.0, MOST_STRIDES);
    (1..=count as usize).map(|nth| toward(from, to, length * nth as f64 / count)).collect()
}

fn distance(a: Point, b: Point) -> f64 {
    (b.x - a.x).hypot(b.y - a.y)
}

/// The point that far along the way, and no further than its end.
fn toward(from: Point, to: Point, length: f64) -> Point {
    let share = (length / distance(from, to)).min(1.0);
    Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
}
