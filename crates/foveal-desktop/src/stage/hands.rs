//! The pointer and the keyboard: whose turn it is, and that input goes to the intended window only.

use std::time::{Duration, Instant};

use foveal_core::element::{Element, ElementId, Role};
use foveal_core::error::{Acted, Code, Error, Result};
use foveal_core::geometry::Point;
use foveal_core::keys::{Chord, Key, Modifier};
use foveal_core::lock;
use foveal_core::surface::{Caret, Deed, Delivery, Gesture};
use foveal_core::text::excerpt;

use super::Stage;
use super::aim::describe;
use super::shield::is_dashboard;
use super::snapshot::Snapshot;
use crate::census::{Census, Scope};
use crate::screen::{Handle, NativeWindow, WindowKind};

/// Toolkits take a second press this soon and this near for a double click.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(520);
const DOUBLE_CLICK_DISTANCE: f64 = 6.0;
const LONGEST_FOR_FOCUS: Duration = Duration::from_millis(500);
const FOCUS_RECHECK: Duration = Duration::from_millis(50);
/// A busy application is found asleep now and then, as it waits for the display server.
const RESTS_WHEN_IDLE: usize = 3;
const USUAL_NOTCH: f64 = 60.0;
const MOST_NOTCHES: f64 = 2000.0;

impl Stage {
    pub(super) async fn take_hands(&self) {
        if self.state().turn.hands.is_none() {
            let hands = self.desktop.hands.clone().lock_owned().await;
            self.state().turn.hands = Some(hands);
        }
    }

    /// Notes where the keyboard is left, for `Desktop::refocus`.
    pub(super) fn let_go(&self) {
        self.desktop.screen.release_all();
        let Some(snapshot) = self.state().snapshot.clone() else { return };
        let layout = &snapshot.census.layout;
        if let Some(window) = layout.active_window().filter(|it| !is_dashboard(layout, Some(it.handle))) {
            *lock(&self.desktop.workplace) = Some((window.handle, window.pid));
        }
    }

    /// Once in an action, so that a window which the user or a dialog keeps in front is not fought over.
    pub(super) async fn raise(&self, window: Option<Handle>, census: &Census) -> Result<bool> {
        let Some(window) = window.filter(|it| !self.state().turn.raised.contains(it)) else {
            return Ok(false);
        };
        let all = census.layout.windows.as_deref().unwrap_or_default();
        let Some(level) = all.iter().position(|it| it.handle == window) else { return Ok(false) };
        let lies_over = |it: &NativeWindow| {
            it.kind == WindowKind::Normal
                && !it.hidden
                && it.bounds.intersection(&all[level].bounds).is_some()
        };
        let is_in_front = census.layout.active == Some(window) && !all[level + 1..].iter().any(lies_over);
        if is_in_front || all[level].kind == WindowKind::Shell {
            return Ok(false);
        }
        self.state().turn.raised.push(window);
        self.desktop.screen.activate(window).await?;
        self.await_calm(LONGEST_FOR_FOCUS).await?;
        Ok(true)
    }

    /// An open menu of another application would swallow the input.
    pub(super) async fn require_free_pointer(&self, census: &Census, pid: u32) -> Result<()> {
        let is_a_menu = |it: &NativeWindow| it.kind == WindowKind::Popup && !it.hidden;
        let has_keyboard = |it: &NativeWindow| census.layout.active == Some(it.handle);
        let mut others = census.apps.iter().filter(|app| app.pid != pid && app.managed().any(has_keyboard));
        let Some(holder) = others.find(|app| app.windows.iter().flatten().any(is_a_menu)) else {
            return Ok(());
        };
        Err(Error::new(
            Code::Covered,
            format!("{} has a menu open, which takes all input", excerpt(&holder.name().await)),
        )
        .hint(format!("close it first: `press Escape --pid {}`", holder.pid)))
    }

    /// The window that keys are meant for, brought to the front. `None` where they are for the desktop itself.
    pub(super) async fn key_window(&self) -> Result<Option<Handle>> {
        self.take_hands().await;
        let census = self.desktop.census().await?;
        let (intended, has_sent_keys) = {
            let turn = &self.state().turn;
            (turn.intended_pid.or(self.scope.pid()), turn.has_sent_keys)
        };
        let Some(pid) = intended else { return Ok(None) };
        if census.layout.windows.is_none() {
            return self.blind_key_window().await;
        }
        let mut own = self.own_windows(&census);
        own.retain(|it| it.pid.unwrap_or_default() == pid && it.is_managed());
        if let Some(active) = own.iter().find(|it| census.layout.active == Some(it.handle)) {
            return Ok(Some(active.handle));
        }
        let Some(front) = own.iter().max_by_key(|it| (it.modal, !it.hidden)) else {
            return Err(self.gone(format!("{} shows no window to take the keys", self.title())));
        };
        if has_sent_keys && census.layout.active_window().is_some_and(|it| it.pid != Some(pid)) {
            return Err(Error::new(
                Code::Covered,
                "another application took the keyboard, so the rest was not sent",
            )
            .hint("`list` shows which; `look` shows what has arrived"));
        }
        self.require_free_pointer(&census, pid).await?;
        self.desktop.screen.activate(front.handle).await?;
        self.await_calm(LONGEST_FOR_FOCUS).await?;
        let active = self.desktop.screen.layout().await?.active;
        Ok(own.iter().map(|it| it.handle).find(|&it| Some(it) == active).or(Some(front.handle)))
    }

    /// Where the display server tells nothing of windows, the application must say that it has the focus.
    async fn blind_key_window(&self) -> Result<Option<Handle>> {
        if self.snapshot().await?.is_active {
            return Ok(None);
        }
        Err(Error::new(
            Code::Unsupported,
            format!("{} does not have the keyboard, and this compositor cannot give it", self.title()),
        )
        .hint("use `action` or `set-value`; `launch --virtual` or an X11 login has no such limit"))
    }

    pub(super) async fn send_chord(&self, chord: &Chord) -> Result<()> {
        let window = self.key_window().await?;
        self.shield_keys(window).await?;
        self.desktop.screen.press(chord, window).await?;
        self.state().turn.has_sent_keys = true;
        Ok(())
    }

    pub(super) async fn send_text(&self, text: &str) -> Result<()> {
        let intended = self.state().turn.intended_window;
        let window = match intended {
            Some(window) => Some(window),
            None => self.key_window().await?.or_else(|| self.state().snapshot.as_ref()?.census.layout.active),
        };
        self.shield_keys(window).await?;
        self.state().turn.has_sent_keys = true;
        let is_refusal = |error: &Error| error.code == Code::Unsupported;
        let sent = self.desktop.screen.type_text(text, window).await;
        sent.map_err(|error| if is_refusal(&error) { error } else { error.acted(Acted::Unknown) })
    }

    /// Whether the element took the keyboard.
    pub(super) async fn give_keyboard(&self, id: ElementId, caret: Caret) -> Result<bool> {
        self.take_hands().await;
        let (known, index) = self.find(id)?;
        self.shield_element(&known, index)?;
        let Some(client) = known.operator_of(index)? else { return Ok(false) };
        let origin = &known.origins[index];
        self.state().turn.intended_pid = Some(origin.pid);
        self.state().turn.intended_window = origin.window;
        if self.raise(origin.window, &known.census).await? || !known.tree[index].state.focused {
            let has_it = self.snapshot().await?.tree.get(id).is_some_and(|it| it.state.focused);
            if !has_it {
                client.perform(id, Deed::Focus).await?;
                self.await_calm(LONGEST_FOR_FOCUS).await?;
                if !self.await_focus(id, origin.pid).await? {
                    return Ok(false);
                }
            }
        }
        if !client.place_caret(id, caret).await? {
            // On a Mac, End only scrolls.
            let end = if cfg!(target_os = "macos") { Key::ArrowDown } else { Key::End };
            let key = if caret == Caret::End { end } else { Key::Char('a') };
            self.send_chord(&Chord { modifiers: vec![Modifier::PRIMARY], key }).await?;
        }
        Ok(true)
    }

    /// GTK 3 tells where the focus is only once it has nothing else to do, such as measuring a long list.
    async fn await_focus(&self, id: ElementId, pid: u32) -> Result<bool> {
        let mut rests = 0;
        loop {
            let tree = self.snapshot().await?.tree.clone();
            let is_untold = tree.focused().is_some_and(|at| tree[at].role == Role::Window);
            if !is_untold || rests == RESTS_WHEN_IDLE {
                return Ok(tree.get(id).is_some_and(|it| it.state.focused));
            }
            tokio::time::sleep(FOCUS_RECHECK).await;
            rests = if foveal_os::is_busy(pid) { 0 } else { rests + 1 };
        }
    }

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
        self.take_hands().await;
        let screen = &self.desktop.screen;
        let is_a_press = matches!(gesture, Gesture::Click { .. } | Gesture::Grab);
        if meant_for.is_none() && !matches!(gesture, Gesture::Carry | Gesture::Release) {
            self.uncover(at).await?;
        }
        if let Some(rest) = self.would_be_a_double_click(at).filter(|_| is_a_press) {
            tokio::time::sleep(rest).await;
        }
        match gesture {
            // A drag may cross the dashboard, but one that is cut short must not drop there.
            Gesture::Carry if self.is_shielded_at(at).await? => return Ok(Delivery::Delivered),
            Gesture::Carry => {}
            _ => self.shield_point(at).await?,
        }
        screen.move_pointer(at).await?;
        if let Some(id) = meant_for.filter(|_| is_a_press) {
            let (known, index) = self.find(id)?;
            if self.opens_on_hover(&known, index).await? {
                return Ok(Delivery::Delivered);
            }
            let under = screen.window_at(at).await?;
            if let Some(intruder) = under.filter(|_| under != known.origins[index].host) {
                return Ok(Delivery::Withheld { description: describe(&known.census, intruder) });
            }
        }
        match gesture {
            Gesture::Hover | Gesture::Carry => {}
            Gesture::Click { button, count, modifiers } => screen.click(*button, *count, modifiers).await?,
            Gesture::Grab | Gesture::Release => screen.hold_button(is_a_press).await?,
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
        self.await_calm(LONGEST_FOR_FOCUS).await?;
        Ok(self.snapshot().await?.tree.get(item.id).is_some_and(|it| it.state.expanded == Some(true)))
    }

    /// A point on an application's surface is meant for that application, whatever lies over it.
    async fn uncover(&self, point: Point) -> Result<()> {
        let Some(pid) = self.scope.pid() else { return Ok(()) };
        let census = self.desktop.census().await?;
        if census.layout.windows.is_none() {
            return Ok(());
        }
        let own = self.own_windows(&census);
        let is_there =
            |it: &&&NativeWindow| !it.hidden && it.kind != WindowKind::Notice && it.bounds.contains(point);
        let Some(window) = own.iter().rfind(is_there) else {
            // A compositor does not tell of popups, which may reach beyond their window.
            let what =
                if matches!(self.scope, Scope::Window(..)) { "the window".into() } else { self.title() };
            return Err(Error::bad_input(
                format!("{},{} is not on {what}", point.x, point.y),
                "--desktop reaches the whole screen",
            ));
        };
        self.require_free_pointer(&census, pid).await?;
        if window.kind != WindowKind::Popup && !own.iter().any(|it| it.kind == WindowKind::Popup) {
            self.raise(Some(window.handle), &census).await?;
        }
        match self.desktop.screen.window_at(point).await? {
            Some(other) if !own.iter().any(|it| it.handle == other) => {
                let cover = describe(&self.desktop.census().await?, other);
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
            && let Ok(Some(client)) = snapshot.operator_of(index)
        {
            let (scroller, share) = (&snapshot.tree[index], |by: f64, range: f64| by / range.max(1.0));
            if client
                .scroll_by(scroller.id, Point { x: share(by.x, range.x), y: share(by.y, range.y) })
                .await?
            {
                return Ok(());
            }
            notch = [scroller.bounds.width, scroller.bounds.height].map(|length| client.notch(length));
        }
        let notches = |by: f64, notch: f64| match by == 0.0 {
            true => 0,
            false => (by.abs() / notch).round().clamp(1.0, MOST_NOTCHES).copysign(by) as i32,
        };
        self.desktop.screen.turn_wheel(notches(by.x, notch[0]), notches(by.y, notch[1])).await
    }
}

/// The innermost box at the point that scrolls that way, and its range.
fn scroller_at(snapshot: &Snapshot, point: Point, by: Point) -> Option<(usize, Point)> {
    let tree = &snapshot.tree;
    let is_under = |&at: &usize| tree[at].visible.is_some_and(|it| it.contains(point));
    let top = tree.indices().filter(is_under).max_by_key(|&at| (tree[at].layer.z, at))?;
    let ranges = tree.lineage(top).filter_map(|at| Some((at, tree[at].scroll?.range)));
    ranges.into_iter().find(|(_, range)| if by.y == 0.0 { range.x > 0.0 } else { range.y > 0.0 })
}
