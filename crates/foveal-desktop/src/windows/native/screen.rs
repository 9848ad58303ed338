//! Win32 as a `Screen`. What may wait for another program runs on a thread of its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Chord, Modifier};
use foveal_core::lock;
use foveal_core::surface::{Arrangement, Button};
use foveal_core::text::excerpt;
use foveal_vision::Picture;
use windows::Win32::UI::WindowsAndMessaging::{SC_CLOSE, WM_SYSCOMMAND};

use super::hooks::StopListener;
use super::window::Window;
use super::{capture, clipboard, dpi, foreground, input, layout, rights};
use crate::activity::{Activity, ActivityEvent};
use crate::screen::{ClipboardFormats, Handle, Layout, NativeWindow, Screen, Watch, partly_typed};
use crate::threads;
use crate::windows::coordinates::pixel_for;
use crate::windows::{denial, strokes};

/// No window is in front for a moment when that changes.
const FOCUS_GRACE: Duration = Duration::from_millis(100);
const RETRY_PACE: Duration = Duration::from_millis(10);
/// Windows 11's Notepad garbles characters that have no key if they come any faster.
const UNICODE_PACE: Duration = Duration::from_millis(25);
const MAX_POINTER_TRIES: usize = 5;

pub struct Win32 {
    activity: Arc<Activity>,
    stop_listener: Arc<StopListener>,
    holds_button: AtomicBool,
    /// Which windows there were at the last look, and which was active.
    last_seen: Mutex<(Vec<Handle>, Option<Handle>)>,
}

/// The window that keys would go to, if they may.
async fn key_receiver(only_to: Option<Handle>) -> Result<Option<Window>> {
    rights::check_screen()?;
    let began = Instant::now();
    loop {
        let front = Window::foreground();
        if only_to.is_none_or(|it| front == Some(Window(it))) {
            return front.map_or(Ok(()), rights::check_window).map(|()| front);
        }
        if began.elapsed() > FOCUS_GRACE {
            let holder =
                front.map_or("no window".into(), |it| format!("the window {}", excerpt(&it.title())));
            return Err(Error::new(
                Code::Covered,
                format!("{holder} has the keyboard, so the keys were not sent"),
            )
            .hint("`look` shows what is in front; `focus` brings a window back"));
        }
        tokio::time::sleep(RETRY_PACE).await;
    }
}

impl Win32 {
    pub fn new(activity: Arc<Activity>) -> Self {
        let (stop_listener, holds_button, last_seen) = Default::default();
        Self { activity, stop_listener, holds_button, last_seen }
    }

    /// Before a button or the wheel. An elevated window in front would make Windows drop those, wherever they go.
    fn ready_pointer(&self) -> Result<()> {
        rights::check(layout::pointer().and_then(layout::window_at))?;
        Window::foreground().map_or(Ok(()), rights::check_window)?;
        self.stop_listener.expect(None);
        Ok(())
    }

    async fn type_batch(
        &self,
        strokes: &[strokes::Stroke],
        only_to: Option<Handle>,
        is_last: bool,
    ) -> Result<()> {
        let receiver = key_receiver(only_to).await?;
        self.stop_listener.expect(None);
        input::send_keys(strokes)?;
        if strokes.iter().any(|it| matches!(it.code, strokes::Symbol::Unit(_))) {
            tokio::time::sleep(UNICODE_PACE).await;
        }
        match receiver.filter(|_| !is_last) {
            Some(window) => self.await_input_taken(window.0).await,
            None => Ok(()),
        }
    }
}

impl Drop for Win32 {
    fn drop(&mut self) {
        self.release_all();
    }
}

#[async_trait]
impl Screen for Win32 {
    fn describe(&self) -> String {
        format!("Windows, in {} pixels", if dpi::is_per_monitor() { "each monitor's own" } else { "scaled" })
    }

    fn input(&self) -> Result<String> {
        rights::check(Window::foreground())?;
        Ok(format!("by SendInput, {}", denial::describe_reach(*rights::OWN_LEVEL)))
    }

    async fn is_connected(&self) -> bool {
        true
    }

    async fn layout(&self) -> Result<Layout> {
        let layout = layout::layout();
        // An event comes some time after its change.
        let seen = (layout.all().iter().map(|it| it.handle).collect(), layout.active);
        let mut last_seen = lock(&self.last_seen);
        if *last_seen != seen {
            *last_seen = seen;
            self.activity.note(ActivityEvent::Windows);
        }
        Ok(layout)
    }

    async fn activate(&self, window: Handle) -> Result<()> {
        rights::check(Some(Window(window)))?;
        threads::run(move || foreground::activate(Window(window))).await?
    }

    async fn close_window(&self, window: Handle) -> Result<()> {
        rights::check(Some(Window(window)))?;
        Window(window).post(WM_SYSCOMMAND, SC_CLOSE as usize, 0)
    }

    async fn arrange(&self, window: &NativeWindow, how: Arrangement) -> Result<()> {
        rights::check(Some(Window(window.handle)))?;
        layout::arrange(window, how)
    }

    async fn capture(&self, region: Rect, in_front: &[Handle]) -> Result<Picture> {
        rights::check_screen()?;
        in_front.iter().try_for_each(|&it| rights::check_window(Window(it)))?;
        threads::run(move || capture::capture(region)).await?
    }

    fn shows_covered_windows(&self) -> bool {
        false
    }

    async fn window_at(&self, point: Point) -> Result<Option<Handle>> {
        rights::check_screen()?;
        Ok(layout::window_at(point).map(|it| it.0))
    }

    async fn move_pointer(&self, to: Point) -> Result<()> {
        let monitors = layout::monitors();
        let pixel = pixel_for(to, &monitors);
        rights::check(layout::window_at(pixel))?;
        Window::foreground().map_or(Ok(()), rights::check_window)?;
        self.stop_listener.expect(Some(pixel));
        input::move_pointer(pixel, Rect::around(monitors).unwrap_or_default())?;
        for attempt in 0..MAX_POINTER_TRIES {
            if layout::pointer() == Some(pixel) {
                return Ok(());
            }
            if attempt == 1 {
                self.stop_listener.expect(Some(pixel));
                input::put_pointer(pixel);
            }
            tokio::time::sleep(RETRY_PACE).await;
        }
        Err(Error::new(Code::Covered, format!("the pointer did not come to {},{}", pixel.x, pixel.y))
            .hint("someone is moving it, or a program confines it to its window"))
    }

    async fn click(&self, button: Button, count: u8, modifiers: &[Modifier]) -> Result<()> {
        self.ready_pointer()?;
        input::click(button, count, modifiers)
    }

    async fn hold_button(&self, down: bool) -> Result<()> {
        self.ready_pointer()?;
        input::hold_button(down)?;
        self.holds_button.store(down, Ordering::Relaxed);
        Ok(())
    }

    async fn turn_wheel(&self, across: i32, down: i32) -> Result<()> {
        self.ready_pointer()?;
        input::turn_wheel(across, down)
    }

    async fn press(&self, chord: &Chord, only_to: Option<Handle>) -> Result<()> {
        key_receiver(only_to).await?;
        let strokes = strokes::of_chord(chord, input::key_for)?;
        self.stop_listener.expect(None);
        input::send_keys(&strokes)
    }

    async fn type_text(&self, text: &str, only_to: Option<Handle>) -> Result<()> {
        let batches = strokes::of_text(text, input::key_that_types)?;
        let (total, mut sent) = (batches.iter().map(|it| it.0).sum::<usize>(), 0);
        for (count, strokes) in batches {
            let outcome = self.type_batch(&strokes, only_to, sent + count == total).await;
            outcome.map_err(|error| partly_typed(error, sent, total))?;
            sent += count;
        }
        Ok(())
    }

    fn escape_stops_at_the_menu_bar(&self) -> bool {
        true
    }

    /// If Windows refuses now, it is tried again after the next action.
    fn release_all(&self) {
        if self.holds_button.load(Ordering::Relaxed) && input::hold_button(false).is_ok() {
            self.holds_button.store(false, Ordering::Relaxed);
        }
    }

    async fn await_input_taken(&self, window: Handle) -> Result<()> {
        // Input goes to the window in front, which may be on another thread than the application's topmost.
        let is_a_sibling = |it: &Window| it.thread_and_pid().1 == Window(window).thread_and_pid().1;
        let window = Window::foreground().filter(is_a_sibling).unwrap_or(Window(window));
        while !threads::run(move || foreground::has_taken_input(window)).await? {
            tokio::time::sleep(RETRY_PACE).await;
        }
        Ok(())
    }

    async fn watch_user(&self) -> Result<Watch> {
        self.stop_listener.begin()
    }

    async fn clipboard(&self) -> Result<Option<String>> {
        rights::check_screen()?;
        threads::run(clipboard::text).await?
    }

    async fn set_clipboard(&self, text: &str) -> Result<()> {
        rights::check_screen()?;
        let text = text.to_owned();
        threads::run(move || clipboard::set_text(&text)).await?
    }

    async fn save_clipboard(&self) -> Result<ClipboardFormats> {
        rights::check_screen()?;
        threads::run(clipboard::save).await?
    }

    async fn restore_clipboard(&self, formats: ClipboardFormats) -> Result<()> {
        threads::run(move || clipboard::restore(formats)).await?
    }
}
