//! Giving a window the keyboard, and learning when it has taken its input.

use std::time::{Duration, Instant};

use foveal_core::error::{Code, Error, Result};
use foveal_core::text::excerpt;
use windows::Win32::Foundation::RECT;
use windows::Win32::Graphics::Gdi::{GetUpdateRect, InvalidateRect};
use windows::Win32::System::Threading::{AttachThreadInput, GetCurrentThreadId};
use windows::Win32::UI::Input::KeyboardAndMouse::SetFocus;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::input;
use super::window::Window;
use crate::screen::window_closed;

const ATTEMPT_TIMEOUT: Duration = Duration::from_millis(500);
const PAINT_TIMEOUT: Duration = Duration::from_millis(300);
const PING: Duration = Duration::from_millis(250);
const RECHECK: Duration = Duration::from_millis(2);

fn await_condition(longest: Duration, is_so: impl Fn() -> bool) -> bool {
    let began = Instant::now();
    while !is_so() {
        if began.elapsed() > longest {
            return false;
        }
        std::thread::sleep(RECHECK);
    }
    true
}

/// Threads that share an input queue wait for each other, so one that hangs is not joined.
fn sharing_input_with(window: Window, act: impl FnOnce()) {
    if !window.answers_within(PING) {
        return;
    }
    // SAFETY: these take plain values. Peeking gives this thread the queue that it needs to be attached.
    let attach = |is_on| unsafe {
        let _ = PeekMessageW(&mut MSG::default(), None, 0, 0, PM_NOREMOVE);
        let _ = AttachThreadInput(GetCurrentThreadId(), window.thread_and_pid().0, is_on);
    };
    attach(true);
    act();
    attach(false);
}

/// The foreground lock refuses a background process, unless that gave the last input or shares the front one's.
pub fn activate(window: Window) -> Result<()> {
    let owners = |it: Window| std::iter::successors(Some(it), |it| it.related(GW_OWNER)).take(64);
    let is_its_dialog =
        |it: &Window| it.has(WS_VISIBLE) && !it.has(WS_DISABLED) && owners(*it).any(|it| it == window);
    let dialog = window.has(WS_DISABLED).then(|| Window::top_levels().into_iter().find(is_its_dialog));
    let target = dialog.flatten().unwrap_or(window);
    // SAFETY: the system checks the handle, and neither call waits for the window.
    let ask = || unsafe {
        let _ = SetForegroundWindow(target.raw());
        let flags = SWP_NOMOVE | SWP_NOSIZE | SWP_NOACTIVATE | SWP_ASYNCWINDOWPOS;
        for it in owners(target).collect::<Vec<_>>().into_iter().rev() {
            let _ = SetWindowPos(it.raw(), Some(HWND_TOP), 0, 0, 0, 0, flags);
        }
    };
    if window.has(WS_MINIMIZE) {
        // SAFETY: the system checks the handle.
        let _ = unsafe { ShowWindowAsync(window.raw(), SW_RESTORE) };
        await_condition(2 * ATTEMPT_TIMEOUT, || !window.has(WS_MINIMIZE));
    }
    let has_it = || {
        Window::foreground().is_some_and(|it| owners(it).any(|it| it == window)) && !window.has(WS_MINIMIZE)
    };
    let ways: [&dyn Fn(); 2] = [
        &|| {
            input::claim_last_input();
            ask();
        },
        &|| Window::foreground().map_or_else(ask, |front| sharing_input_with(front, ask)),
    ];
    for way in ways {
        way();
        await_condition(ATTEMPT_TIMEOUT, || Window::foreground() == Some(target) || !target.exists());
        if has_it() {
            return Ok(());
        }
    }
    if !window.exists() {
        return Err(window_closed());
    }
    let holder = Window::foreground().map_or("no window".into(), |it| excerpt(&it.title()));
    Err(Error::new(
        Code::Covered,
        format!("{} did not come to the front, and {holder} has the keyboard", excerpt(&window.title())),
    )
    .hint("close an open menu or the Start menu, or use `action` and `set-value`, which need no focus"))
}

pub fn focus_control(control: Window) {
    // SAFETY: the system checks the handle.
    sharing_input_with(control, || _ = unsafe { SetFocus(Some(control.raw())) });
}

/// False if the window has not answered yet. A sent message overtakes input, but a window is told to paint only
/// when its queue is empty. So one pixel is marked for painting, and watched.
pub fn has_taken_input(window: Window) -> bool {
    if !window.answers_within(PING) {
        return !window.exists();
    }
    // SAFETY: the system checks the handle, and the rectangle outlives the call.
    let _ = unsafe {
        InvalidateRect(Some(window.raw()), Some(&RECT { left: 0, top: 0, right: 1, bottom: 1 }), false)
    };
    // SAFETY: the system checks the handle.
    await_condition(PAINT_TIMEOUT, || !unsafe { GetUpdateRect(window.raw(), None, false) }.as_bool());
    window.answers_within(PING) || !window.exists()
}
