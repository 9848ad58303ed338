//! Bringing an element to the front and into view, and finding a point where it is topmost.

use std::time::Duration;

use foveal_core::element::{Element, ElementId, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::surface::{HitTest, Intent};
use foveal_core::text::excerpt;

use super::DesktopSurface;
use super::pointer::MAX_NOTCHES;
use super::snapshot::Snapshot;
use crate::accessibility::Operation;
use crate::app_list::AppList;
use crate::screen::{Handle, WindowKind};

const MAX_SCROLLS: usize = 40;
/// A notch's length is a guess, and too many would pass the element.
const WHEEL_SAFETY_FACTOR: f64 = 0.6;
const SCROLL_SETTLE_TIMEOUT: Duration = Duration::from_millis(400);
/// The points of an element to try, as fractions of its width and height.
const AIM_POINTS: [(f64, f64); 9] = [
    (0.5, 0.5),
    (0.3, 0.5),
    (0.7, 0.5),
    (0.1, 0.5),
    (0.9, 0.5),
    (0.5, 0.15),
    (0.5, 0.85),
    (0.1, 0.15),
    (0.9, 0.85),
];
/// The wheel is turned at a box's edge, where its scroll bar is: a slider or a list inside would take the turn.
const WHEEL_INSET: f64 = 4.0;
/// How far in from its end an element has its tick box or its arrow.
const END_INSET: f64 = 8.0;
const THINNEST_SLIVER: f64 = 6.0;

impl DesktopSurface {
    pub(super) async fn aim_at(&self, id: ElementId, intent: &Intent, crop: Option<Rect>) -> Result<HitTest> {
        self.lock_input().await;
        let (known, index) = self.find(id)?;
        // For an application, aim at its front window. This happens when no box is known to scroll.
        let index = if known.tree[index].parent.is_none() { index + 1 } else { index };
        self.shield_element(&known, index)?;
        let id = known.tree[index].id;
        let is_for_no_box = matches!(intent, Intent::Wheel { .. }) && known.tree[index].scroll.is_none();
        let intent = if is_for_no_box { &Intent::Point { words: None } } else { intent };
        let (element, origin) = (&known.tree[index], &known.origins[index]);
        if let Some(blocker) = known.blocker_of(index) {
            return Ok(covered(Some(blocker.id), blocker.to_string()));
        }
        if element.state.has_unknown_bounds {
            if known.is_in_flux && self.await_quiet_once().await? {
                return Ok(HitTest::Moving);
            }
            return Err(Error::new(Code::Unsupported, format!("the display server does not tell where {element} is"))
                .hint("use `action`, or `look` and click a point; `launch --virtual` or an X11 login has no such limit"));
        }
        self.require_free_pointer(&known.app_list, origin.pid).await?;
        self.state().action.intended_pid = Some(origin.pid);
        let is_in_a_popup = origin.host != origin.window;
        if !is_in_a_popup && self.raise(origin.window, &known.app_list).await? {
            return Ok(HitTest::Moving);
        }
        let is_usable = |it: &Rect| {
            it.width.min(it.height) >= THINNEST_SLIVER.min(element.bounds.width.min(element.bounds.height))
        };
        let on_a_monitor = |it: Rect| {
            known
                .app_list
                .layout
                .monitors
                .iter()
                .filter_map(|monitor| monitor.intersection(&it))
                .max_by_key(|it| it.area() as u64)
        };
        let Some(visible) = element.visible.filter(is_usable) else {
            return Ok(if self.scroll_toward(&known, index).await? {
                HitTest::Moving
            } else {
                HitTest::OutOfReach
            });
        };
        let Some(room) = on_a_monitor(visible).and_then(|it| crop.unwrap_or(it).intersection(&it)) else {
            return Ok(HitTest::OutOfReach);
        };
        let now = self.snapshot().await?;
        let Some(index) = now.tree.index_of(id).filter(|&at| now.tree[at].bounds == element.bounds) else {
            return Ok(HitTest::Moving);
        };
        if let Intent::Point { words: Some(words) } = intent
            && let Some(point) = now.point_on_words(index, words).await
        {
            // A terminal's line has only a rough box of its own.
            let holder = now.tree[index].parent.filter(|&at| now.tree[at].subrole == "terminal");
            return match holder.and_then(|at| now.tree[at].visible).unwrap_or(room).contains(point) {
                true => self.free_point(&now, holder.unwrap_or(index), vec![point]).await,
                false if self.scroll_to_point(&now, index, point).await? => Ok(HitTest::Moving),
                false => Ok(HitTest::OutOfReach),
            };
        }
        // Qt stretches a tick box over its row, but takes a press only on the box and its words.
        let is_stretched = matches!(element.role, Role::Chk | Role::Radio) && room.width > 3.0 * room.height;
        let on_the_box = is_stretched.then(|| Point { x: room.x + END_INSET, y: room.center().y.floor() });
        self.free_point(&now, index, on_the_box.into_iter().chain(points_in(room, intent)).collect()).await
    }

    async fn free_point(&self, snapshot: &Snapshot, index: usize, mut points: Vec<Point>) -> Result<HitTest> {
        let (tree, host) = (&snapshot.tree, snapshot.origins[index].host);
        let holds = |at: usize, point: Point| tree[at].visible.is_some_and(|it| it.contains(point));
        let is_on_a_part = |point: Point| {
            tree.subtree(index).skip(1).any(|at| tree[at].role.is_control() && holds(at, point))
        };
        points.sort_by_key(|&point| (is_on_a_part(point), self.would_be_a_double_click(point).is_some()));
        let mut first_cover = None;
        for point in points {
            let lies_over = |&at: &usize| {
                let is_above = tree[at].layer.floating && tree[at].layer.z > tree[index].layer.z;
                is_above && snapshot.origins[at].host == host && holds(at, point) && !tree.holds(index, at)
            };
            let bounds = tree[index].bounds;
            let shares =
                Point { x: (point.x - bounds.x) / bounds.width, y: (point.y - bounds.y) / bounds.height };
            let hit = match &snapshot.origins[index].client {
                Some(client) => {
                    client.cover_at(tree[index].id, shares).await.and_then(|id| tree.index_of(id))
                }
                None => None,
            };
            let cover =
                match (tree.indices().find(lies_over).or(hit), self.desktop.screen.window_at(point).await?) {
                    (Some(cover), _) => covered(Some(tree[cover].id), tree[cover].to_string()),
                    (None, Some(other)) if Some(other) != host => {
                        if self.dismiss_tooltip(snapshot, other, point).await? {
                            return Ok(HitTest::Moving);
                        }
                        covered(snapshot.element_in(other), describe(&snapshot.app_list, other))
                    }
                    _ => return Ok(HitTest::At(point)),
                };
            first_cover.get_or_insert(cover);
        }
        Ok(first_cover.unwrap_or(HitTest::OutOfReach))
    }

    /// Moves the pointer so that a tooltip goes away. Returns false if the window is no tooltip, or on a retry.
    async fn dismiss_tooltip(&self, snapshot: &Snapshot, window: Handle, to: Point) -> Result<bool> {
        if snapshot.app_list.layout.window(window).is_none_or(|it| it.kind != WindowKind::Notice) {
            return Ok(false);
        }
        self.shield_point(to).await?;
        self.desktop.screen.move_pointer(to).await?;
        self.await_quiet_once().await
    }

    /// Scrolls the element toward the view. Returns false if there is no way left to try.
    pub(super) async fn scroll_toward(&self, snapshot: &Snapshot, index: usize) -> Result<bool> {
        self.scroll_to_point(snapshot, index, snapshot.tree[index].bounds.center()).await
    }

    /// The same for one point of the element.
    async fn scroll_to_point(&self, snapshot: &Snapshot, index: usize, point: Point) -> Result<bool> {
        let (tree, screen) = (&snapshot.tree, &self.desktop.screen);
        let Some(client) =
            snapshot.unblocked_client(index)?.filter(|_| self.state().action.scrolls < MAX_SCROLLS)
        else {
            return Ok(false);
        };
        self.shield_element(snapshot, index)?;
        self.state().action.scrolls += 1;
        let is_whole = point == tree[index].bounds.center();
        if !is_whole || client.operate(snapshot.origins[index].client_id, Operation::Reveal).await?.is_none()
        {
            // A long menu and a Qt table have no scroll bar to set.
            let scrolls =
                |it: &&Element| it.scroll.is_some() || (it.layer.floating && it.role != Role::Window);
            let Some(view) = tree
                .self_and_ancestors(index)
                .skip(1)
                .map(|at| &tree[at])
                .find(scrolls)
                .and_then(|it| it.visible)
            else {
                return Ok(false);
            };
            let is_beside =
                (view.y..view.bottom()).contains(&point.y) && !(view.x..view.right()).contains(&point.x);
            let distance = if is_beside { point.x - view.center().x } else { point.y - view.center().y };
            let notches =
                (distance.abs() / client.notch(view.height) * WHEEL_SAFETY_FACTOR).ceil().min(MAX_NOTCHES);
            let notches = notches.copysign(distance) as i32;
            self.lock_input().await;
            self.shield_point(view.center()).await?;
            screen.move_pointer(view.center()).await?;
            if is_beside { screen.turn_wheel(notches.signum(), 0) } else { screen.turn_wheel(0, notches) }
                .await?;
        }
        self.state().moves += 1;
        self.await_quiet(SCROLL_SETTLE_TIMEOUT).await?;
        let now = self.snapshot().await?;
        // The element's own bounds may be a stand-in, which stays put until it is in view.
        let has_moved = |was: &Element| {
            now.tree.get(was.id).is_none_or(|is| is.bounds != was.bounds || is.scroll != was.scroll)
        };
        Ok(tree.self_and_ancestors(index).any(|at| has_moved(&tree[at])))
    }

    /// Waits for quiet, at most once in an action. Returns false if it has already waited.
    async fn await_quiet_once(&self) -> Result<bool> {
        if std::mem::replace(&mut self.state().action.scrolls, MAX_SCROLLS) == MAX_SCROLLS {
            return Ok(false);
        }
        self.await_quiet(SCROLL_SETTLE_TIMEOUT).await.map(|_| true)
    }
}

fn points_in(room: Rect, intent: &Intent) -> Vec<Point> {
    let at = |(across, down): (f64, f64)| Point {
        x: (room.x + room.width * across).floor(),
        y: (room.y + room.height * down).floor(),
    };
    let edge = |point: Point| match intent {
        Intent::Wheel { vertical: true } => Point { x: room.right() - WHEEL_INSET, ..point },
        Intent::Wheel { vertical: false } => Point { y: room.bottom() - WHEEL_INSET, ..point },
        Intent::Point { .. } | Intent::Caret { .. } => point,
    };
    // All but the arrow of a combo box may be its text field.
    let arrow = Point { x: room.right() - END_INSET, y: room.center().y.floor() };
    AIM_POINTS.into_iter().map(at).chain([arrow]).map(edge).filter(|point| room.contains(*point)).collect()
}

fn covered(by: Option<ElementId>, description: String) -> HitTest {
    HitTest::Covered { by, description, in_motion: false }
}

pub(super) fn describe(app_list: &AppList, window: Handle) -> String {
    match app_list.layout.window(window) {
        Some(it) if it.kind == WindowKind::Popup => format!("a popup of {}", excerpt(&it.class)),
        Some(it) if it.kind == WindowKind::Notice => format!("a tooltip or notice of {}", excerpt(&it.class)),
        Some(it) => format!("the window {} of {}", excerpt(&it.title), excerpt(&it.class)),
        None => "another window".into(),
    }
}
