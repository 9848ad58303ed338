//! The system's hooks, each on a thread of its own: WinEvents for `Activity`, and the user's signals to stop.

use std::cell::OnceCell;
use std::sync::{Arc, Mutex, Weak, mpsc};

use foveal_core::error::{Error, Result};
use foveal_core::geometry::Point;
use foveal_core::lock;
use windows::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows::Win32::System::LibraryLoader::GetModuleHandleW;
use windows::Win32::UI::Accessibility::{HWINEVENTHOOK, SetWinEventHook, UnhookWinEvent};
use windows::Win32::UI::Input::KeyboardAndMouse::{VK_CONTROL, VK_MENU};
use windows::Win32::UI::WindowsAndMessaging::*;

use super::window::Window;
use super::{input, layout};
use crate::activity::Activity;
use crate::fail_safe::FailSafe;
use crate::screen::Watch;
use crate::threads;
use crate::windows::events::{RANGES, WinEvent, stop_signal};

/// In milliseconds. A hook on the mouse would slow the user's pointer, so that is looked at instead.
const POINTER_PACE: u32 = 15;
const IDLE_PACE: u32 = 1000;

thread_local! {
    /// A hook is given no argument of ours.
    static ACTIVITY: OnceCell<Weak<Activity>> = const { OnceCell::new() };
    static STOP_LISTENER: OnceCell<Arc<StopListener>> = const { OnceCell::new() };
}

/// Hooks are called while their thread looks for messages.
fn pump_while(pace: u32, mut goes_on: impl FnMut() -> bool) {
    while goes_on() {
        // SAFETY: the record outlives each call. The thread has no window to dispatch to.
        unsafe {
            MsgWaitForMultipleObjects(None, false, pace, QS_ALLINPUT);
            while PeekMessageW(&mut MSG::default(), None, 0, 0, PM_REMOVE).as_bool() {}
        }
    }
}

unsafe extern "system" fn on_event(
    _: HWINEVENTHOOK,
    number: u32,
    raw: HWND,
    object: i32,
    child: i32,
    _: u32,
    _: u32,
) {
    let Some(window) = Window::of(raw) else { return };
    let (pid, is_top_level) = (window.thread_and_pid().1, window.ancestor(GA_ROOT) == Some(window));
    let event = WinEvent { number, pid, window: window.0, is_top_level, object, child }.event();
    if let Some((activity, event)) = ACTIVITY.with(|it| it.get()?.upgrade()).zip(event) {
        activity.note(event);
    }
}

/// For as long as `activity` lives.
pub fn listen(activity: Weak<Activity>) -> Result<()> {
    threads::spawn("win-events", move || {
        ACTIVITY.with(|it| _ = it.set(activity.clone()));
        let flags = WINEVENT_OUTOFCONTEXT | WINEVENT_SKIPOWNPROCESS;
        // SAFETY: the callback has the hook's signature, and runs on this thread only.
        let hooks = RANGES
            .map(|(first, last)| unsafe { SetWinEventHook(first, last, None, Some(on_event), 0, 0, flags) });
        pump_while(IDLE_PACE, || activity.strong_count() > 0);
        // SAFETY: they are this thread's.
        let _ = hooks.map(|it| unsafe { UnhookWinEvent(it) });
    })
}

unsafe extern "system" fn on_key(code: i32, message: WPARAM, details: LPARAM) -> LRESULT {
    if code == HC_ACTION as i32 && matches!(message.0 as u32, WM_KEYDOWN | WM_SYSKEYDOWN) {
        // SAFETY: with this code, the system passes such a record.
        let key = unsafe { &*(details.0 as *const KBDLLHOOKSTRUCT) };
        let holds_both = input::is_down(VK_CONTROL.0) && input::is_down(VK_MENU.0);
        if let Some(signal) = stop_signal(key.vkCode, key.dwExtraInfo, holds_both) {
            STOP_LISTENER.with(|it| {
                it.get().map(|stop_listener| lock(&stop_listener.0).iter().for_each(|it| it.0.raise(signal)))
            });
        }
    }
    // SAFETY: the arguments are passed on as they came.
    unsafe { CallNextHookEx(None, code, message, details) }
}

/// Holds the fail-safe, and which signal it cannot see. It is empty while nobody watches.
#[derive(Default)]
pub struct StopListener(Mutex<Option<(FailSafe, Option<String>)>>);

fn check_pointer(fail_safe: &mut FailSafe) {
    if let Some(pointer) = layout::pointer() {
        fail_safe.see(pointer, layout::monitors);
    }
}

impl StopListener {
    /// Call this before sending any input. The lock is not held during the send, since the hook takes it then.
    pub fn expect(&self, next_move: Option<Point>) {
        let Some((fail_safe, _)) = &mut *lock(&self.0) else { return };
        check_pointer(fail_safe);
        match next_move {
            Some(to) => fail_safe.expect_move(to),
            None => fail_safe.expect_input(),
        }
    }

    /// All watches share one thread, which ends with the last of them.
    pub fn begin(self: &Arc<Self>) -> Result<Watch> {
        let mut slot = lock(&self.0);
        if let Some((fail_safe, gap)) = &*slot {
            return Ok(Watch { alarms: fail_safe.alarms(), gap: gap.clone() });
        }
        let (stop_listener, (tell, told)) = (self.clone(), mpsc::channel());
        threads::spawn("stop-watch", move || {
            STOP_LISTENER.with(|it| _ = it.set(stop_listener.clone()));
            // SAFETY: the callback has the hook's signature, and runs on this thread only.
            let hook = unsafe {
                SetWindowsHookExW(
                    WH_KEYBOARD_LL,
                    Some(on_key),
                    GetModuleHandleW(None).ok().map(Into::into),
                    0,
                )
            };
            let _ =
                tell.send(hook.as_ref().err().map(|cause| format!("the stop key is not watched: {cause}")));
            pump_while(POINTER_PACE, || {
                let mut slot = lock(&stop_listener.0);
                slot.take_if(|(fail_safe, _)| !fail_safe.has_listeners());
                slot.as_mut().map(|(fail_safe, _)| check_pointer(fail_safe)).is_some()
            });
            // SAFETY: it is this thread's.
            let _ = hook.map(|it| unsafe { UnhookWindowsHookEx(it) });
        })?;
        let gap = told.recv().map_err(|it| Error::io("watch the keyboard", it))?;
        let fail_safe = FailSafe::new(layout::pointer().unwrap_or_default(), &layout::monitors());
        let alarms = fail_safe.alarms();
        *slot = Some((fail_safe, gap.clone()));
        Ok(Watch { alarms, gap })
    }
}
