//! Presses, drags and the wheel: they go to the intended window, or to none.

use std::time::{Duration, Instant};

use foveal_core::element::{Element, ElementId, Role};
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_core::lock;
use foveal_core::surface::{Delivery, Gesture};

use super::DesktopSurface;
use super::aim::describe;
use super::input_lock::FOCUS_TIMEOUT;
use super::snapshot::Snapshot;
use crate::accessibility::Operation;
use crate::scope::Scope;
use crate::screen::{Layout, NativeWindow, WindowKind};

/// Toolkits take a second press this soon and this near for a double click.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(520);
const DOUBLE_CLICK_DISTANCE: f64 = 6.0;
const USUAL_NOTCH: f64 = 60.0;
pub const MAX_NOTCHES: f64 = 2000.0;

impl DesktopSurface {
    /// How much longer a press at the point would be taken for the second of two.
    pub(super) fn would_be_a_double_click(&self, point: Point) -> Option<Duration> {
        let (last, when) = (*lock(&self.desktop.last_click))?;
        let is_near = (last.x - point.x).abs().max((last.y - point.y).abs()) <= DOUBLE_CLICK_DISTANCE;
        DOUBLE_CLICK_TIME.checked_sub(when.elapsed()).filter(|_| is_near)
    }

    pub(super) async fn gesture(
        &self,
        at: Point,
        gesture: &Gesture,
        meant_for: Option<ElementId>,
    ) -> Result<Delivery> {
        self.lock_input().await;
        let screen = &self.desktop.screen;
        let is_a_press = matches!(gesture, Gesture::Click { .. } | Gesture::DragStart);
        if meant_for.is_none() && !matches!(gesture, Gesture::DragMove | Gesture::DragEnd) {
            self.uncover(at).await?;
        }
        if let Some(rest) = self.would_be_a_double_click(at).filter(|_| is_a_press) {
            tokio::time::sleep(rest).await;
        }
        match gesture {
            // A drag may cross the dashboard, but one that is cut short must not drop there.
            Gesture::DragMove if self.is_shielded_at(at).await? => return Ok(Delivery::Delivered),
            Gesture::DragMove => {}
            _ => self.shield_point(at).await?,
        }
        screen.move_pointer(at).await?;
        if let Some(id) = meant_for.filter(|_| is_a_press) {
            let (known, index) = self.find(id)?;
            if self.opens_on_hover(&known, index).await? {
                return Ok(Delivery::Delivered);
            }
            if !self.is_still_in_place(&known, index).await? {
                return Ok(Delivery::Withheld {
                    description: "something else, since it is not where it was read".into(),
                });
            }
            let under = screen.window_at(at).await?;
            if let Some(cover) = under.filter(|_| under != known.origins[index].host) {
                return Ok(Delivery::Withheld { description: describe(&known.app_list, cover) });
            }
        }
        match gesture {
            Gesture::Hover | Gesture::DragMove => {}
            Gesture::Click { button, count, modifiers } => screen.click(*button, *count, modifiers).await?,
            Gesture::DragStart | Gesture::DragEnd => screen.hold_button(is_a_press).await?,
            &Gesture::Wheel { dx, dy } => {
                self.scroll(at, Point { x: dx, y: dy }).await?;
                self.state().moves += 1;
            }
        }
        if is_a_press {
            *lock(&self.desktop.last_click) = Some((at, Instant::now()));
        }
        Ok(Delivery::Delivered)
    }

    /// Whether neither the element nor its window has moved since the read, now that the pointer is there.
    async fn is_still_in_place(&self, known: &Snapshot, index: usize) -> Result<bool> {
        let (origin, screen) = (&known.origins[index], &self.desktop.screen);
        let bounds_in = |layout: &Layout| origin.host.and_then(|host| Some(layout.window(host)?.bounds));
        if let Some(host) = origin.host.filter(|_| known.tree[index].role == Role::Menuitem) {
            screen.await_input_taken(host).await?;
        }
        let is_confirmed = match &origin.client {
            Some(client) => client.confirm_place(known.tree[index].id).await,
            None => true,
        };
        Ok(is_confirmed && bounds_in(&screen.layout().await?) == bounds_in(&known.app_list.layout))
    }

    /// While a menu is open, the pointer alone may open another, which a press would then close.
    async fn opens_on_hover(&self, known: &Snapshot, index: usize) -> Result<bool> {
        let (tree, item) = (&known.tree, &known.tree[index]);
        let is_open = |it: &Element| it.role == Role::Menu && it.layer.floating;
        if item.role != Role::Menuitem
            || item.state.expanded != Some(false)
            || !tree.elements().iter().any(is_open)
        {
            return Ok(false);
        }
        self.await_quiet(FOCUS_TIMEOUT).await?;
        Ok(self.snapshot().await?.tree.get(item.id).is_some_and(|it| it.state.expanded == Some(true)))
    }

    /// Raises the scope's window at the point, and fails if another window still covers it there.
    async fn uncover(&self, point: Point) -> Result<()> {
        let Some(pid) = self.scope.pid() else { return Ok(()) };
        let app_list = self.desktop.app_list().await?;
        if app_list.layout.windows.is_none() {
            return Ok(());
        }
        let own = self.own_windows(&app_list);
        let is_there = |it: &&&NativeWindow| it.is_opaque() && it.bounds.contains(point);
        let Some(window) = own.iter().rfind(is_there) else {
            // A compositor does not tell of popups, which may reach beyond their window.
            let what =
                if matches!(self.scope, Scope::Window(..)) { "the window".into() } else { self.title() };
            return Err(Error::bad_input(
                format!("{},{} is not on {what}", point.x, point.y),
                "--desktop reaches the whole screen",
            ));
        };
        self.require_free_pointer(&app_list, pid).await?;
        if window.kind != WindowKind::Popup && !own.iter().any(|it| it.kind == WindowKind::Popup) {
            self.raise(Some(window.handle), &app_list).await?;
        }
        match self.desktop.screen.window_at(point).await? {
            Some(other) if !own.iter().any(|it| it.handle == other) => {
                let cover = describe(&self.desktop.app_list().await?, other);
                Err(Error::new(Code::Covered, format!("{},{} is covered by {cover}", point.x, point.y))
                    .hint("close or move that first"))
            }
            _ => Ok(()),
        }
    }

    /// A scroll bar can be set to the pixel. The wheel goes by notches, whose length is a guess.
    async fn scroll(&self, at: Point, by: Point) -> Result<()> {
        let mut notch = [USUAL_NOTCH; 2];
        let snapshot = self.state().snapshot.clone();
        if let Some(snapshot) = snapshot
            && let Some((index, range)) = scroller_at(&snapshot, at, by)
            && let Ok(Some(client)) = snapshot.unblocked_client(index)
        {
            let (scroller, share) = (&snapshot.tree[index], |by: f64, range: f64| by / range.max(1.0));
            let shares = Point { x: share(by.x, range.x), y: share(by.y, range.y) };
            if client.operate(snapshot.origins[index].client_id, Operation::ScrollBy(shares)).await?.is_some()
            {
                return Ok(());
            }
            notch = [scroller.bounds.width, scroller.bounds.height].map(|length| client.notch(length));
        }
        let notches = |by: f64, notch: f64| match by == 0.0 {
            true => 0,
            false => (by.abs() / notch).round().clamp(1.0, MAX_NOTCHES).copysign(by) as i32,
        };
        self.desktop.screen.turn_wheel(notches(by.x, notch[0]), notches(by.y, notch[1])).await
    }
}

/// The innermost box at the point that scrolls that way, and its range.
fn scroller_at(snapshot: &Snapshot, point: Point, by: Point) -> Option<(usize, Point)> {
    let tree = &snapshot.tree;
    let is_under = |&at: &usize| tree[at].visible.is_some_and(|it| it.contains(point));
    let top = tree.indices().filter(is_under).max_by_key(|&at| (tree[at].layer.z, at))?;
    let ranges = tree.self_and_ancestors(top).filter_map(|at| Some((at, tree[at].scroll?.range)));
    ranges.into_iter().find(|(_, range)| if by.y == 0.0 { range.x > 0.0 } else { range.y > 0.0 })
}
