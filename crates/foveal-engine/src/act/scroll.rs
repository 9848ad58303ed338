//! `scroll`: finds the box to scroll, and scrolls it. Whatever listens to the wheel gets real wheel events.

use foveal_core::element::{Element, ElementId, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_core::resolve::Wanted;
use foveal_core::scene::Scene;
use foveal_core::surface::{Gesture, Intent};
use foveal_protocol::command::{Direction, Scroll};
use foveal_protocol::results::{ScrollDetails, Scrolled};

use super::Act;
use super::pointer::{aim, resolve};
use crate::picture::locate;

/// Some overlap, so that nothing passes unseen behind a sticky header.
const PAGE_SHARE: f64 = 0.8;
/// The wheel is handled off the page's thread, and its effect may take a few frames to show there.
const FRAMES_FOR_A_TURN: usize = 6;
const MOST_CORRECTIONS: usize = 3;
/// The share of the distance by which a scroll may miss it.
const TOLERANCE: f64 = 0.15;
const SMALLEST_CORRECTION: f64 = 48.0;
const MOST_AMPLIFICATION: f64 = 4.0;

pub async fn scroll(act: &mut Act<'_>, scroll: &Scroll) -> Result<()> {
    act.context.scrolled = true;
    let target = scroll.target();
    if target.is_given() && scroll.direction.is_none() && scroll.amount.is_none() {
        let (scene, index) = resolve(act, target, Wanted::Anything).await?;
        return bring_into_view(act, scene.tree[index].id).await;
    }
    let direction = scroll.direction.unwrap_or(Direction::Down);
    let vertical = !matches!(direction, Direction::Left | Direction::Right);
    let point = locate(&act.exec, &scroll.point_args).await?;
    act.result.point = point.map(|it| it.shown());
    let (scene, subject) = if target.is_given() {
        resolve(act, target, Wanted::Anything).await.map(|(scene, index)| (scene, Some(index)))?
    } else {
        (act.scene().await?, None)
    };
    let scroller = match (point, subject) {
        (Some(point), _) => scroller_at(&scene, point, vertical),
        (None, Some(index)) => scroller_for(&scene, index, vertical).or(subject),
        (None, None) => main_scroller(&scene, vertical),
    };
    let Some(scroller) = scroller else {
        return Err(Error::new(Code::NotFound, "there is nothing to scroll").hint("`open` a page first"));
    };
    let room = scene.tree[scroller].visible.unwrap_or(scene.tree[scroller].bounds);
    let page = (if vertical { room.height } else { room.width } * PAGE_SHARE).round();
    let distance = scroll.amount.map_or(page, f64::from);
    let distance = match (direction, scene.tree[scroller].scroll) {
        (Direction::Down | Direction::Right, _) => distance,
        (Direction::Up | Direction::Left, _) => -distance,
        (Direction::Top, Some(now)) => -now.offset.y.ceil().max(1.0),
        (Direction::Bottom, Some(now)) => (now.range.y - now.offset.y).ceil().max(1.0),
        (_, None) => {
            let message = format!("{} does not report how far it scrolls", scene.tree[scroller]);
            return Err(Error::new(Code::Unsupported, message).hint("scroll up or down by --amount"));
        }
    };
    let by = if vertical { Point { x: 0.0, y: distance } } else { Point { x: distance, y: 0.0 } };

    let mut after = turn_wheel(act, &scene, scroller, by, point).await?;
    // Turning the wheel has already waited for a frame.
    act.may_skip_frame = true;
    if act.has_native_windows() && matches!(direction, Direction::Top | Direction::Bottom) {
        after = reach_the_end(act, &scene.tree[scroller], page.copysign(distance), point, after).await?;
    } else if act.has_native_windows() {
        after = correct_distance(act, &scene.tree[scroller], by, point, after).await?;
    }
    let scroll = scene.tree[scroller].scroll.zip(after).map(|(before, at)| {
        let whole = |x: f64, y: f64| [x.round() as i64, y.round() as i64];
        let by = whole(at.x - before.offset.x, at.y - before.offset.y);
        Scrolled { by, at: whole(at.x, at.y), max: whole(before.range.x, before.range.y) }
    });
    act.result.details = ScrollDetails { scroll: scroll.clone() }.into();
    if scroll.is_some_and(|it| it.by == [0, 0]) {
        act.reply.add_note("nothing scrolled: it goes no further that way");
    }
    Ok(())
}

/// How far an application's wheel goes is a guess, so this scrolls on or back until it is about right.
async fn correct_distance(
    act: &mut Act<'_>,
    scroller: &Element,
    by: Point,
    at: Option<Point>,
    mut offset: Option<Point>,
) -> Result<Option<Point>> {
    let Some(start) = scroller.scroll.map(|it| it.offset) else { return Ok(offset) };
    let along = |point: Point| if by.y == 0.0 { point.x } else { point.y };
    let (wanted, mut asked, mut earlier) = (along(by), along(by), 0.0);
    for _ in 0..MOST_CORRECTIONS {
        let Some(moved) = offset.map(|now| along(now) - along(start)) else { break };
        if moved * wanted < 0.0 {
            let message = format!("{scroller} scrolled the other way, by {}", moved.abs().round());
            return Err(
                Error::new(Code::ValueMismatch, message).hint("use its keys, such as `press PageDown`")
            );
        }
        let (step, rest) = (moved - earlier, wanted - moved);
        if step * asked <= 0.0 || rest.abs() <= (wanted.abs() * TOLERANCE).max(SMALLEST_CORRECTION) {
            break;
        }
        let scene = act.scene().await?;
        let Some(index) = scene.tree.index_of(scroller.id) else { break };
        (asked, earlier) = (rest * (asked / step).min(MOST_AMPLIFICATION), moved);
        let by = if by.y == 0.0 { Point { x: asked, y: 0.0 } } else { Point { x: 0.0, y: asked } };
        offset = turn_wheel(act, &scene, index, by, at).await?;
    }
    Ok(offset)
}

/// Turns the wheel a page further than the end, for as long as that moves anything.
async fn reach_the_end(
    act: &mut Act<'_>,
    scroller: &Element,
    page: f64,
    at: Option<Point>,
    mut offset: Option<Point>,
) -> Result<Option<Point>> {
    let end = if page < 0.0 { 0.0 } else { scroller.scroll.map_or(0.0, |it| it.range.y) };
    while let Some(rest) = offset.map(|it| end - it.y).filter(|rest| rest * page.signum() >= 1.0) {
        let scene = act.scene().await?;
        let Some(index) = scene.tree.index_of(scroller.id) else { break };
        let now = turn_wheel(act, &scene, index, Point { x: 0.0, y: rest + page }, at).await?;
        if std::mem::replace(&mut offset, now) == now {
            break;
        }
    }
    Ok(offset)
}

async fn bring_into_view(act: &mut Act<'_>, id: ElementId) -> Result<()> {
    act.dispatch_input(act.exec.surface.reveal(id)).await?;
    let scene = act.settled_scene().await?;
    let Some(index) = scene.tree.index_of(id) else { return Ok(()) };
    act.name_target(&scene, index);
    if scene.tree[index].visible.is_some() {
        return Ok(());
    }
    Err(Error::new(Code::Covered, format!("{} did not come into view", scene.tree[index]))
        .hint("open or expand what holds it"))
}

/// Scrolls a box with the wheel, and returns its offset afterwards, if it reports one.
pub async fn turn_wheel(
    act: &mut Act<'_>,
    scene: &Scene,
    index: usize,
    by: Point,
    at: Option<Point>,
) -> Result<Option<Point>> {
    let (scroller, vertical) = (&scene.tree[index], by.y != 0.0);
    let along = |point: Point| if vertical { point.y } else { point.x };
    let room = scroller.scroll.filter(|it| along(it.range) > 1.0).map(|it| match along(by) > 0.0 {
        true => along(it.range) - along(it.offset),
        false => along(it.offset),
    });
    // At its end an inner box would pass the turn on to the page.
    // An application's scroll bar may not tell the true end, so there the wheel is tried if nothing else would take it.
    let is_nested = act.has_dom()
        || scene.tree.self_and_ancestors(index).skip(1).any(|at| can_scroll(scene, at, vertical));
    if room.is_some_and(|room| room < 1.0) && scroller.parent.is_some() && is_nested {
        return Ok(scroller.scroll.map(|it| it.offset));
    }
    let mut point = at;
    while point.is_none() {
        point = aim(act, scene, index, &Intent::Wheel { vertical }).await?;
    }
    let point = point.unwrap_or_default();
    // A turn of the wheel waits for a display frame before the page gets it.
    let dom = act.exec.surface.dom().filter(|_| at.is_none() && room.is_some_and(|room| room >= 1.0));
    let has_scrolled = match dom {
        Some(dom) => act.dispatch_input(dom.scroll_without_wheel(scroller.id, point, by)).await?,
        None => false,
    };
    if !has_scrolled {
        act.point(point, &Gesture::Wheel { dx: by.x, dy: by.y }, None).await?;
    }
    let mut offset = None;
    for _ in 0..FRAMES_FOR_A_TURN {
        act.pause().await?;
        offset = act.scene().await?.tree.get(scroller.id).and_then(|it| it.scroll).map(|it| it.offset);
        if room.is_none_or(|room| room < 1.0) || offset != scroller.scroll.map(|it| it.offset) {
            break;
        }
    }
    Ok(offset)
}

fn can_scroll(scene: &Scene, index: usize, vertical: bool) -> bool {
    scene.tree[index].scroll.is_some_and(|it| if vertical { it.range.y > 1.0 } else { it.range.x > 1.0 })
}

fn largest_scroller(scene: &Scene, among: impl Iterator<Item = usize>, vertical: bool) -> Option<usize> {
    let usable = among.filter(|&at| can_scroll(scene, at, vertical) && !scene.layers.is_behind(at));
    usable.max_by_key(|&at| (scene.tree[at].visible.map_or(0, |it| it.area() as u64), std::cmp::Reverse(at)))
}

/// The box in or around the element. A drawing that listens, such as a map, takes the wheel itself.
fn scroller_for(scene: &Scene, index: usize, vertical: bool) -> Option<usize> {
    let (tree, element) = (&scene.tree, &scene.tree[index]);
    let around = || {
        tree.self_and_ancestors(index)
            .find(|&at| can_scroll(scene, at, vertical) && !scene.layers.is_behind(at))
    };
    let is_drawing = element.role == Role::Img && element.subrole == "canvas";
    let own = Some(index).filter(|_| is_drawing || can_scroll(scene, index, vertical));
    own.or_else(|| largest_scroller(scene, tree.subtree(index), vertical)).or_else(around)
}

fn scroller_at(scene: &Scene, point: Point, vertical: bool) -> Option<usize> {
    let under =
        scene.tree.indices().filter(|&at| scene.tree[at].visible.is_some_and(|it| it.contains(point)));
    let scrollers = under.filter(|&at| can_scroll(scene, at, vertical));
    scrollers.max_by_key(|&at| (scene.tree[at].layer.z, at)).or(scene.tree.indices().next())
}

/// What a person would expect to move: the overlay in front, else the page, else the largest pane.
fn main_scroller(scene: &Scene, vertical: bool) -> Option<usize> {
    let tree = &scene.tree;
    for overlay in scene.layers.reachable() {
        match largest_scroller(scene, tree.subtree(overlay.span), vertical) {
            None if overlay.floor.is_none() => {}
            inside => return inside.or(Some(overlay.root)),
        }
    }
    let page = tree.indices().next()?;
    let pane = || largest_scroller(scene, tree.indices(), vertical).unwrap_or(page);
    Some(if can_scroll(scene, page, vertical) { page } else { pane() })
}
