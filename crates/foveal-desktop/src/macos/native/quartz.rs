//! Implements `Screen` on Quartz.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::{Point, Rect};
use foveal_core::keys::{Chord, Modifier};
use foveal_core::lock;
use foveal_core::surface::{Arrangement, Button};
use foveal_core::text::excerpt;
use foveal_vision::Picture;
use tokio::time::sleep;

use super::ax::Ax;
use super::input::{InputSender, main_thread};
use super::layout_reader::{LayoutRead, LayoutReader};
use super::poller::Poller;
use super::{layout, screenshot, system, watch, window_server};
use crate::macos::keys::Keymap;
use crate::macos::object::{Fault, Object};
use crate::macos::panes;
use crate::macos::permission::Login;
use crate::macos::stack;
use crate::screen::{
    ClipboardFormats, Handle, Layout, NativeWindow, Screen, Watch, WindowKind, typable, window_closed,
};
use crate::threads;

/// Nothing tells when a posted event has reached its application.
const DELIVERY: Duration = Duration::from_millis(25);
/// Events that come faster are dropped or merged.
const PACE: Duration = Duration::from_millis(2);
const KEYS_BETWEEN_CHECKS: usize = 8;
const NOTCHES_IN_AN_EVENT: i32 = 4;
/// A change of Space slides for most of a second.
const LONGEST_TO_ACTIVATE: Duration = Duration::from_secs(3);
const HIT_TIMEOUT: Duration = Duration::from_millis(250);

pub struct Quartz {
    layouts: Arc<LayoutReader>,
    was_trusted: bool,
    sender: Mutex<InputSender>,
    hit: Poller<Option<u32>>,
}

fn login() -> Result<Login> {
    let ended =
        || Error::new(Code::Gone, "the login has ended").hint("`close` the session, and log in again");
    let login = window_server::login().ok_or_else(ended)?;
    login.require_screen().map(|()| login)
}

fn require_input() -> Result<Login> {
    system::require_accessibility()?;
    login()
}

fn keymap() -> Result<Keymap> {
    Ok(layout::keymap(main_thread()?).unwrap_or_else(Keymap::us))
}

fn find(current: &LayoutRead, window: Handle) -> Result<&NativeWindow> {
    current.layout.window(window).ok_or_else(window_closed)
}

impl Quartz {
    pub fn new(layouts: Arc<LayoutReader>, was_trusted: bool) -> Self {
        Self { layouts, was_trusted, sender: Mutex::default(), hit: Poller::default() }
    }

    fn sender(&self) -> Result<MutexGuard<'_, InputSender>> {
        require_input().map(|_| lock(&self.sender))
    }

    async fn require_keyboard(&self, only_to: Option<Handle>) -> Result<()> {
        let (login, current) = (require_input()?, self.layouts.fresh().await?);
        login.require_keyboard(&current.stack, &current.layout, only_to, |pid| {
            system::name(pid).unwrap_or_default()
        })
    }

    async fn await_delivery(&self) {
        let last_input = lock(&self.sender).last_input;
        if let Some(rest) = last_input.and_then(|it| DELIVERY.checked_sub(it.elapsed())) {
            sleep(rest).await;
        }
    }
}

#[async_trait]
impl Screen for Quartz {
    fn describe(&self) -> String {
        "the macOS window server".into()
    }

    fn input(&self) -> Result<String> {
        let found = "by CGEvent, with the Accessibility permission";
        Ok(match require_input()?.secure_input {
            Some(pid) => {
                format!("{found}; the process {pid} has secure input on, so the stop keys are not heard")
            }
            None => found.into(),
        })
    }

    /// When the permission comes or goes, the desktop is connected anew.
    async fn is_connected(&self) -> bool {
        window_server::login().is_some() && system::is_trusted() == self.was_trusted
    }

    async fn layout(&self) -> Result<Layout> {
        Ok(self.layouts.fresh().await?.layout.clone())
    }

    async fn activate(&self, window: Handle) -> Result<()> {
        require_input()?;
        let current = self.layouts.fresh().await?;
        let wanted = find(&current, window)?;
        // A sheet comes with the window that it hangs from.
        let owner = |it: &&NativeWindow| find(&current, it.owner.filter(|_| it.modal)?).ok();
        let chain: Vec<Handle> =
            std::iter::successors(Some(wanted), owner).take(8).map(|it| it.handle).collect();
        let (pid, root) = (wanted.pid.unwrap_or_default(), chain[chain.len() - 1]);
        let places = current.stack.places_of(pid);
        match threads::run(move || panes::bring_forward(&Ax::application(pid), &places, root)).await? {
            Err(fault @ (Fault::NoAnswer | Fault::Forbidden)) => return Err(fault.into()),
            _ => system::activate(pid),
        }
        let began = Instant::now();
        loop {
            let current = self.layouts.fresh().await?;
            let (wanted, active) =
                (find(&current, window)?, current.layout.active.map(|it| find(&current, it)));
            // A panel may never take the keyboard.
            let is_acceptable = |it: &NativeWindow| {
                it.handle == window
                    || (it.pid == wanted.pid && (it.modal || wanted.kind != WindowKind::Normal))
            };
            if !wanted.hidden && active.is_some_and(|it| it.is_ok_and(is_acceptable)) {
                return Ok(());
            }
            if began.elapsed() > LONGEST_TO_ACTIVATE {
                let message = format!("macOS did not bring {} to the front", excerpt(&wanted.class));
                return Err(
                    Error::new(Code::Covered, message).hint("`look --desktop` shows what is in the way")
                );
            }
            sleep(DELIVERY).await;
        }
    }

    async fn close_window(&self, window: Handle) -> Result<()> {
        require_input()?;
        let current = self.layouts.fresh().await?;
        let pid = find(&current, window)?.pid.unwrap_or_default();
        let places = current.stack.places_of(pid);
        match threads::run(move || panes::close(&Ax::application(pid), &places, window)).await? {
            Ok(true) => Ok(()),
            Err(fault @ (Fault::NoAnswer | Fault::Forbidden)) => Err(fault.into()),
            _ => Err(Error::new(Code::Unsupported, "the window offers no close button")
                .hint("use one of its own buttons, or `press Mod+W`")),
        }
    }

    async fn arrange(&self, window: &NativeWindow, how: Arrangement) -> Result<()> {
        require_input()?;
        if window.hidden && how != Arrangement::Minimize {
            self.activate(window.handle).await?;
        }
        let current = self.layouts.fresh().await?;
        let monitors = &current.layout.monitors;
        let bounds = match how {
            Arrangement::Restore => return Ok(()),
            Arrangement::Minimize => None,
            Arrangement::Place(bounds) => Some(bounds),
            // The system keeps the window clear of the menu bar and the Dock.
            Arrangement::Maximize => {
                monitors.iter().find(|it| it.contains(window.bounds.center())).or(monitors.first()).copied()
            }
        };
        let (pid, handle) = (window.pid.unwrap_or_default(), window.handle);
        let places = current.stack.places_of(pid);
        Ok(threads::run(move || panes::place(&Ax::application(pid), &places, handle, bounds)).await??)
    }

    async fn capture(&self, region: Rect, in_front: &[Handle]) -> Result<Picture> {
        login()?;
        let left_out = stack::covers(&self.layouts.recent().await?.layout, in_front);
        screenshot::request(region, &left_out).await
    }

    async fn window_at(&self, point: Point) -> Result<Option<Handle>> {
        let hit = self.hit.ask(HIT_TIMEOUT, move || Ax::system().at(point).ok()?.pid()).await.flatten();
        let current = self.layouts.fresh().await?;
        Ok(current.stack.window_at(&current.layout, point, hit))
    }

    async fn move_pointer(&self, to: Point) -> Result<()> {
        self.sender()?.move_to(to)?;
        // A menu takes a press only on an item that it has seen the pointer enter.
        self.await_delivery().await;
        Ok(())
    }

    async fn click(&self, button: Button, count: u8, modifiers: &[Modifier]) -> Result<()> {
        self.sender()?.click(button, count, modifiers)
    }

    async fn hold_button(&self, down: bool) -> Result<()> {
        self.sender()?.hold(down)?;
        self.await_delivery().await;
        Ok(())
    }

    async fn turn_wheel(&self, mut across: i32, mut down: i32) -> Result<()> {
        while (across, down) != (0, 0) {
            let [right, lower] = [across, down].map(|it| it.clamp(-NOTCHES_IN_AN_EVENT, NOTCHES_IN_AN_EVENT));
            self.sender()?.turn_wheel(right, lower)?;
            (across, down) = (across - right, down - lower);
            sleep(PACE).await;
        }
        Ok(())
    }

    async fn press(&self, chord: &Chord, only_to: Option<Handle>) -> Result<()> {
        let strokes = keymap()?.chord(chord)?;
        self.await_delivery().await;
        self.require_keyboard(only_to).await?;
        lock(&self.sender).send_keys(&strokes)
    }

    async fn type_text(&self, text: &str, only_to: Option<Handle>) -> Result<()> {
        let (keymap, text) = (keymap()?, String::from_iter(typable(text)?));
        // Enter and Tab may take the keyboard elsewhere.
        for line in text.split_inclusive(['\n', '\r', '\t']) {
            self.await_delivery().await;
            for (count, character) in line.chars().enumerate() {
                if count % KEYS_BETWEEN_CHECKS == 0 {
                    self.require_keyboard(only_to).await?;
                }
                lock(&self.sender).send_keys(&keymap.typed(character))?;
                sleep(PACE).await;
            }
        }
        Ok(())
    }

    fn release_all(&self) {
        let _ = lock(&self.sender).hold(false);
    }

    async fn await_input_taken(&self, _: Handle) -> Result<()> {
        self.await_delivery().await;
        Ok(())
    }

    async fn watch_user(&self) -> Result<Watch> {
        system::require_accessibility()?;
        watch::begin().await
    }

    async fn clipboard(&self) -> Result<Option<String>> {
        Ok(threads::run(system::clipboard).await?.filter(|it| !it.is_empty()))
    }

    async fn set_clipboard(&self, text: &str) -> Result<()> {
        system::set_clipboard(text)
    }

    async fn save_clipboard(&self) -> Result<ClipboardFormats> {
        threads::run(system::save_clipboard).await
    }

    async fn restore_clipboard(&self, formats: ClipboardFormats) -> Result<()> {
        system::restore_clipboard(&formats);
        Ok(())
    }
}
