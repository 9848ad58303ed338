//! One application's windows, each read by the best interface that tells anything of it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use foveal_core::error::{Code, Error, Result};
use foveal_core::surface::Choice;
use foveal_core::text::excerpt;
use windows::Win32::UI::WindowsAndMessaging::WS_DISABLED;

use super::automation::Automation;
use super::com::{Apartment, PendingActions, is_a_timeout};
use super::controls::{self, Walk};
use super::object::{Object, ReadExtras};
use super::window::Window;
use super::{process, rights};
use crate::accessibility::Operation;
use crate::outline::{BlockingApp, Outline};
use crate::screen::{Handle, NativeWindow, WindowKind};
use crate::windows::arrangement;
use crate::windows::widget::Widget;

const PING: Duration = Duration::from_millis(500);
/// How long UI Automation is not tried on a window after it timed out there.
const UIA_BACKOFF: Duration = Duration::from_secs(30);

pub struct Reader {
    pid: u32,
    /// The objects of the last outline, each with its top-level window.
    objects: HashMap<String, (Window, Box<dyn Object>)>,
    automation: Option<Automation>,
    too_slow: HashMap<Window, Instant>,
    pending: PendingActions,
    /// Last, so that the objects are released first.
    _apartment: Apartment,
}

/// Returns the windows that answer. It blocks while none does, so that a command on a hung application times out.
fn await_answers(windows: &[&NativeWindow]) -> Vec<Handle> {
    loop {
        let mut threads = HashMap::new();
        let mut answers =
            |it: Window| *threads.entry(it.thread_and_pid().0).or_insert_with(|| it.answers_within(PING));
        let open: Vec<Window> = windows.iter().map(|it| Window(it.handle)).filter(|it| it.exists()).collect();
        let answering: Vec<Handle> = open.iter().filter(|&&it| answers(it)).map(|it| it.0).collect();
        if open.is_empty() || !answering.is_empty() {
            return answering;
        }
        std::thread::sleep(PING / 10);
    }
}

impl Reader {
    pub fn new(pid: u32) -> Self {
        let (_apartment, pending) = (Apartment::enter(), PendingActions::default());
        let automation = Automation::new(pending.clone()).ok();
        Self { pid, objects: HashMap::new(), automation, too_slow: HashMap::new(), pending, _apartment }
    }

    /// An action that has not returned blocks all else that UI Automation asks of its application. And one
    /// request fetches every row of a list, however long.
    fn by_automation(&mut self, window: Window) -> Option<(Widget, ReadExtras)> {
        self.too_slow.retain(|_, since| since.elapsed() < UIA_BACKOFF);
        let is_fit = || {
            !self.pending.any() && !self.too_slow.contains_key(&window) && !controls::has_a_long_list(window)
        };
        let mut extras = ReadExtras::default();
        match self.automation.as_ref().filter(|_| is_fit())?.read(window, &mut extras) {
            Ok(tree) => tree.has_content().then_some((tree, extras)),
            Err(cause) => {
                self.too_slow.extend(is_a_timeout(&cause).then(|| (window, Instant::now())));
                None
            }
        }
    }

    fn read(&mut self, window: Window) -> Result<(Widget, ReadExtras)> {
        if let Some(read) = self.by_automation(window) {
            return Ok(read);
        }
        let mut extras = ReadExtras::default();
        if self.too_slow.contains_key(&window) {
            extras.add_warning("UI Automation took too long, so some elements may be missing");
        }
        let tree = Walk::new(window, &self.pending, &mut extras).top_level(window)?;
        Ok((tree, extras))
    }

    fn object(&self, key: &str) -> Result<&dyn Object> {
        let found = self.objects.get(key).filter(|(window, _)| window.exists());
        found.map(|(_, object)| &**object).ok_or_else(|| Error::new(Code::Stale, "the element is gone"))
    }

    /// Messages would reach a window that a dialog has disabled, or one behind the lock screen.
    fn operable(&self, key: &str) -> Result<&dyn Object> {
        let (object, window) = (self.object(key)?, self.objects[key].0);
        rights::check(Some(window))?;
        if window.has(WS_DISABLED) {
            return Err(Error::new(
                Code::Covered,
                format!("the window {} takes no input now", excerpt(&window.title())),
            )
            .hint("answer or close its dialog first; `look` shows it"));
        }
        Ok(object)
    }
}

impl BlockingApp for Reader {
    fn name(&mut self) -> Option<String> {
        process::description(self.pid)
    }

    /// `Screen::await_input_taken` has waited for its queue already.
    fn catch_up(&mut self) -> bool {
        foveal_os::is_running(self.pid)
    }

    fn outline(&mut self, windows: &[NativeWindow]) -> Result<Outline> {
        let wanted: Vec<&NativeWindow> = windows.iter().filter(|it| it.kind != WindowKind::Notice).collect();
        wanted.iter().try_for_each(|it| rights::check_window(Window(it.handle)))?;
        let answering = await_answers(&wanted);
        let (mut trees, mut warnings, mut is_in_flux, mut is_cut_short) =
            (Vec::new(), Vec::new(), false, false);
        self.objects.clear();
        for native in wanted {
            let window = Window(native.handle);
            let read = answering.contains(&native.handle).then(|| self.read(window));
            match read {
                Some(Ok((tree, extras))) => {
                    // With nothing in it, it is a window to work by pixels.
                    trees.extend(tree.has_content().then_some((native.handle, tree)));
                    self.objects.extend(extras.objects.into_iter().map(|(key, it)| (key, (window, it))));
                    warnings.extend(extras.warnings);
                    is_in_flux |= extras.is_in_flux;
                    is_cut_short |= extras.is_cut_short;
                }
                _ if !window.exists() => is_in_flux = true,
                _ => warnings.push(format!("the window {} does not answer", excerpt(&native.title))),
            }
        }
        let outline = arrangement::outline(trees, windows, Window::foreground().map(|it| it.0));
        warnings.sort();
        warnings.dedup();
        Ok(Outline { warnings, is_in_flux, is_cut_short, ..outline })
    }

    fn operate(&mut self, key: &str, operation: Operation) -> Result<Option<Duration>> {
        Ok(self.operable(key)?.operate(operation)?.then_some(Duration::ZERO))
    }

    fn value(&mut self, key: &str) -> Result<String> {
        self.object(key)?.value()
    }

    fn choices(&mut self, key: &str) -> Result<Vec<Choice>> {
        self.object(key)?.choices()
    }
}
