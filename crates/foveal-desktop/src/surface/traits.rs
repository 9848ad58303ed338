//! Implements the engine's traits for `DesktopSurface`.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use foveal_core::element::ElementId;
use foveal_core::error::{Code, Error, Result};
use foveal_core::frame::Frame;
use foveal_core::geometry::{Point, Rect, Size};
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::surface::{
    AccessibilityActions, Arrangement, Capture, Caret, Choice, Delivery, Documents, ElementAction, Fields,
    Gesture, HitTest, Input, Insertion, Intent, NativeWindows, SettleTimeouts, SideEffects, Surface,
    TextSelection, Typing, View,
};
use foveal_core::tree::Tree;

use super::aim::describe;
use super::{ActionState, DesktopSurface};
use crate::accessibility::{Application, Operation};
use crate::scope::Scope;
use crate::screen::{Handle, WindowKind};

/// An animation must not turn a wait into a busy loop.
const SHORTEST_WAIT: Duration = Duration::from_millis(25);
const SLOW_KEY_PACE: Duration = Duration::from_millis(30);
/// The least of a monitor's width and height that panels leave to a maximised window.
const MAXIMIZED_SHARE: f64 = 0.8;

impl DesktopSurface {
    /// Returns the element's application, and the id by which that knows it.
    pub(super) fn client_of(&self, id: ElementId) -> Result<(Arc<dyn Application>, ElementId)> {
        let (snapshot, index) = self.find(id)?;
        let origin = &snapshot.origins[index];
        Ok((origin.client.clone().ok_or_else(Error::vanished)?, origin.client_id))
    }

    /// Toolkits would perform an action behind a modal dialog, so that is checked against a fresh read.
    async fn operate(&self, id: ElementId, operation: Operation) -> Result<Option<Duration>> {
        self.snapshot().await?;
        let (snapshot, index) = self.find(id)?;
        self.shield_element(&snapshot, index)?;
        let client = snapshot.unblocked_client(index)?;
        self.state().action.intended_pid = Some(snapshot.origins[index].pid);
        let Some(client) = client else { return Ok(None) };
        client.operate(snapshot.origins[index].client_id, operation).await
    }
}

#[async_trait]
impl Surface for DesktopSurface {
    fn noun(&self) -> &'static str {
        "the application"
    }

    async fn read(&self) -> Result<Arc<Tree>> {
        Ok(self.snapshot().await?.tree.clone())
    }

    async fn side_effects(&self) -> SideEffects {
        SideEffects { remarks: std::mem::take(&mut self.state().remarks), ..SideEffects::default() }
    }

    async fn view(&self) -> Result<View> {
        let app_list = self.desktop.app_list().await?;
        let viewport = self.area(&app_list)?;
        let managed = self.own_windows(&app_list).into_iter().filter(|it| it.is_managed());
        let places: std::collections::HashMap<Handle, Rect> =
            managed.map(|it| (it.handle, it.bounds)).collect();
        let mut state = self.state();
        let has_moved =
            places.iter().any(|(window, now)| state.places.get(window).is_some_and(|was| was != now));
        (state.moves, state.places) = (state.moves + u64::from(has_moved), places);
        let stamp = format!("{} {:?}", state.moves, app_list.layout.monitors);
        Ok(View { viewport, page: app_list.screen(), scale: app_list.layout.scale, stamp, document: None })
    }

    async fn capture(&self, view: &View, region: Rect, zoom: f64) -> Result<Capture> {
        let app_list = self.desktop.app_list().await?;
        let clip = region.snapped_out().intersection(&view.page).unwrap_or(view.page);
        let own =
            self.own_windows(&app_list).into_iter().filter(|it| self.scope != Scope::Screen && !it.hidden);
        let in_front: Vec<Handle> = own.chain(self.newcomers(&app_list)).map(|it| it.handle).collect();
        let mut picture = self.desktop.screen.capture(clip, &in_front).await?;
        let [width, height] =
            [picture.width(), picture.height()].map(|side| (f64::from(side) * zoom).round().max(1.0) as u32);
        let size = Size { width, height };
        if zoom != 1.0 {
            picture = picture.resized(size);
        }
        let png = picture.to_png().map_err(|error| Error::new(Code::Unavailable, error.to_string()))?;
        Ok(Capture { png, frame: Frame { clip, size } })
    }

    async fn await_change(&self, longest: Duration) -> Result<()> {
        tokio::join!(self.desktop.await_change(longest), tokio::time::sleep(SHORTEST_WAIT.min(longest)));
        Ok(())
    }

    fn text_selection(&self) -> Option<&dyn TextSelection> {
        Some(self)
    }

    fn documents(&self) -> Option<&dyn Documents> {
        Some(self)
    }

    fn accessibility_actions(&self) -> Option<&dyn AccessibilityActions> {
        Some(self)
    }

    fn native_windows(&self) -> Option<&dyn NativeWindows> {
        Some(self)
    }
}

#[async_trait]
impl Input for DesktopSurface {
    async fn begin_action(&self) -> Result<()> {
        self.begin_settling();
        Ok(())
    }

    async fn settle(&self, timeouts: SettleTimeouts) -> Result<bool> {
        self.settle_within(timeouts.cap, timeouts.longest_timer).await
    }

    async fn reveal(&self, id: ElementId) -> Result<()> {
        loop {
            let (snapshot, index) = self.find(id)?;
            let element = &snapshot.tree[index];
            if element.visible == Some(element.bounds) || !self.scroll_toward(&snapshot, index).await? {
                return Ok(());
            }
        }
    }

    async fn aim(&self, id: ElementId, intent: &Intent, crop: Option<Rect>) -> Result<HitTest> {
        self.aim_at(id, intent, crop).await
    }

    async fn point(&self, at: Point, gesture: &Gesture, meant_for: Option<ElementId>) -> Result<Delivery> {
        self.expect_response(matches!(gesture, Gesture::Click { .. }));
        self.gesture(at, gesture, meant_for).await
    }

    async fn press(&self, chord: &Chord) -> Result<()> {
        self.expect_response(*chord == Key::Enter.into());
        self.send_chord(chord).await
    }

    async fn hold_keys(&self, _: &[Modifier]) -> Result<()> {
        Err(Error::new(Code::Unsupported, "keys are held during a drag or a long press only in a browser")
            .hint("leave out --modifiers"))
    }

    async fn type_text(&self, typing: &Typing<'_>) -> Result<()> {
        let mut rest = typing.text;
        while !rest.is_empty() {
            // Each part ends with a line, so that a count of what has gone out is known if the time runs out.
            let end = match typing.is_slow {
                true => rest.chars().next().map(char::len_utf8),
                false => rest.find('\n').map(|at| at + 1),
            };
            let (part, after) = rest.split_at(end.unwrap_or(rest.len()));
            self.send_text(part).await?;
            typing.typed.fetch_add(part.chars().count(), Ordering::Relaxed);
            if typing.is_slow {
                tokio::time::sleep(SLOW_KEY_PACE).await;
            }
            rest = after;
        }
        Ok(())
    }

    async fn insert_text(&self, id: ElementId, text: &str, _: Insertion) -> Result<bool> {
        self.paste(id, text).await.map(|()| true)
    }
}

#[async_trait]
impl Fields for DesktopSurface {
    async fn focus(&self, id: ElementId, caret: Caret) -> Result<bool> {
        self.give_keyboard(id, caret).await
    }

    async fn value(&self, id: ElementId) -> Result<String> {
        let (client, id) = self.client_of(id)?;
        client.value(id).await
    }

    async fn assign(&self, id: ElementId, value: &str) -> Result<bool> {
        Ok(self.operate(id, Operation::Assign(value.into())).await?.is_some())
    }

    async fn choices(&self, id: ElementId) -> Result<Vec<Choice>> {
        let focused = self.snapshot().await?.tree.focused_element().map(|it| it.id);
        let (client, id) = self.client_of(id)?;
        if !client.opens_list_to_read(id).await {
            return client.choices(id).await;
        }
        let choices = client.choices(id).await?;
        self.restore_focus(focused).await.map(|()| choices)
    }

    async fn choose(&self, id: ElementId, positions: &[usize]) -> Result<()> {
        let position = positions.first().copied().unwrap_or_default();
        self.operate(id, Operation::Choose(position)).await?.map(drop).ok_or_else(Error::vanished)
    }
}

#[async_trait]
impl AccessibilityActions for DesktopSurface {
    async fn perform(&self, id: ElementId, action: ElementAction) -> Result<bool> {
        let Some(delay) = self.operate(id, Operation::Perform(action)).await? else { return Ok(false) };
        self.state().action.settle.iter_mut().for_each(|settle| settle.due = Instant::now() + delay);
        Ok(true)
    }
}

#[async_trait]
impl NativeWindows for DesktopSurface {
    async fn close_window(&self, window: u64) -> Result<()> {
        let (snapshot, index) = self.find(ElementId(window))?;
        self.shield_element(&snapshot, index)?;
        snapshot.unblocked_client(index)?;
        self.desktop.screen.close_window(snapshot.origins[index].window.unwrap_or_default()).await
    }

    async fn arrange_window(&self, window: ElementId, how: Arrangement) -> Result<()> {
        let (snapshot, index) = self.find(window)?;
        self.shield_element(&snapshot, index)?;
        let native = snapshot.origins[index].window.and_then(|it| snapshot.app_list.layout.window(it));
        let native = native.ok_or_else(|| {
            Error::new(Code::Unsupported, "this compositor lets no program arrange windows")
                .hint("use `launch --virtual`, or an X11 login")
        })?;
        self.desktop.screen.arrange(native, how).await
    }

    async fn fills_a_monitor(&self, bounds: Rect) -> Result<bool> {
        let fills = |it: &Rect| {
            bounds.width >= it.width * MAXIMIZED_SHARE && bounds.height >= it.height * MAXIMIZED_SHARE
        };
        Ok(self.desktop.screen.layout().await?.monitors.iter().any(fills))
    }

    async fn cover_in(&self, region: Rect) -> Result<Option<String>> {
        if self.desktop.screen.shows_covered_windows() {
            return Ok(None);
        }
        let app_list = self.desktop.app_list().await?;
        Ok(self.cover_over(&app_list, region).map(|it| describe(&app_list, it.handle)))
    }

    async fn take_keyboard(&self) -> Result<()> {
        self.key_window().await?;
        let app_list = self.desktop.app_list().await?;
        let own = self.own_windows(&app_list);
        let active = app_list.layout.active.filter(|&active| own.iter().any(|it| it.handle == active));
        if self.scope != Scope::Screen && !own.iter().any(|it| it.kind == WindowKind::Popup) {
            self.raise(active, &app_list).await?;
        }
        Ok(())
    }

    fn shield_dashboard(&self) {
        self.state().action.is_shielded = true;
    }

    async fn check_drop_point(&self, at: Point) -> Result<()> {
        self.shield_drop(at).await
    }

    fn escape_stops_at_the_menu_bar(&self) -> bool {
        self.desktop.screen.escape_stops_at_the_menu_bar()
    }

    fn end_turn(&self) {
        let action = std::mem::take(&mut self.state().action);
        if let ActionState { input_lock: Some(_), .. } = action {
            self.release_input();
        }
    }
}
