//! Monitors and top-level windows. No window is sent a message, so none can hold this up.

use std::collections::HashMap;

use foveal_core::error::Result;
use foveal_core::geometry::{Point, Rect};
use foveal_core::surface::Arrangement;
use windows::Win32::Foundation::{LPARAM, POINT, RECT};
use windows::Win32::Graphics::Dwm::*;
use windows::Win32::Graphics::Gdi::{EnumDisplayMonitors, HDC, HMONITOR};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::BOOL;

use super::process;
use super::window::{Window, rect_of};
use crate::screen::{Layout, NativeWindow, window_closed};
use crate::windows::top_levels::{Cloak, STORE_FRAME, STORE_WINDOW, TopLevel, native_windows};

pub fn monitors() -> Vec<Rect> {
    unsafe extern "system" fn gather(_: HMONITOR, _: HDC, rect: *mut RECT, all: LPARAM) -> BOOL {
        // SAFETY: the system gives a rectangle, and `all` is the vector below.
        unsafe { (*(all.0 as *mut Vec<Rect>)).push(rect_of(*rect)) };
        true.into()
    }
    let mut all = Vec::new();
    // SAFETY: `gather` gets the vector that it expects.
    let _ = unsafe { EnumDisplayMonitors(None, None, Some(gather), LPARAM(&raw mut all as isize)) };
    all
}

/// `T` is the attribute's own type, which is plain data.
fn dwm_attribute<T: Default + Copy>(window: Window, attribute: DWMWINDOWATTRIBUTE) -> Option<T> {
    let mut value = T::default();
    // SAFETY: the call is told the value's size.
    unsafe { DwmGetWindowAttribute(window.raw(), attribute, (&raw mut value).cast(), size_of::<T>() as u32) }
        .ok()?;
    Some(value)
}

fn restored_rect(window: Window) -> Rect {
    let mut placement = WINDOWPLACEMENT { length: size_of::<WINDOWPLACEMENT>() as u32, ..Default::default() };
    // SAFETY: the record outlives the call, and tells its size.
    let _ = unsafe { GetWindowPlacement(window.raw(), &mut placement) };
    rect_of(placement.rcNormalPosition)
}

fn top_level(window: Window) -> TopLevel {
    let ((thread, pid), class) = (window.thread_and_pid(), window.class());
    let guest = || window.children().into_iter().find(|it| it.class() == STORE_WINDOW);
    TopLevel {
        handle: window.0,
        pid,
        thread,
        guest: (class == STORE_FRAME).then(guest).flatten().map(|it| it.thread_and_pid().1),
        class,
        title: window.title(),
        style: window.style(),
        extended_style: window.number(GWL_EXSTYLE),
        owner: window.related(GW_OWNER).map(|it| it.0),
        cloak: match dwm_attribute::<u32>(window, DWMWA_CLOAKED) {
            None | Some(0) => Cloak::None,
            Some(DWM_CLOAKED_APP) => Cloak::ByItself,
            Some(_) => Cloak::ByTheShell,
        },
        rect: if window.has(WS_MINIMIZE) { restored_rect(window) } else { window.rect() },
        frame: dwm_attribute(window, DWMWA_EXTENDED_FRAME_BOUNDS).map(rect_of),
    }
}

pub fn layout() -> Layout {
    let (mut all, foreground) = (Window::top_levels(), Window::foreground());
    // The Start menu and its like lie in a band of their own, which is not enumerated.
    if let Some(foreground) = foreground.filter(|it| !all.contains(it) && it.ancestor(GA_PARENT).is_some()) {
        all.insert(0, foreground);
    }
    let shown = all.into_iter().rev().filter(|it| it.has(WS_VISIBLE));
    let shown: Vec<TopLevel> = shown.map(top_level).filter(|it| it.pid != 0).collect();
    let (active, mut names) = (foreground.map(|it| it.0), HashMap::new());
    let program =
        |pid| names.entry(pid).or_insert_with(|| process::program_file(pid).unwrap_or_default()).clone();
    Layout {
        monitors: monitors(),
        scale: 1.0,
        windows: Some(native_windows(&shown, active, program)),
        active,
    }
}

/// The top-level window that a press there would go to.
pub fn window_at(point: Point) -> Option<Window> {
    // SAFETY: it takes a plain value, and sends no message to another thread's window.
    let found = unsafe { WindowFromPoint(POINT { x: point.x.floor() as i32, y: point.y.floor() as i32 }) };
    Window::of(found)?.ancestor(GA_ROOT).filter(|it| it.ancestor(GA_PARENT).is_some())
}

pub fn pointer() -> Option<Point> {
    let mut point = POINT::default();
    // SAFETY: `point` outlives the call.
    unsafe { GetCursorPos(&mut point) }.ok()?;
    Some(Point { x: point.x.into(), y: point.y.into() })
}

/// It does not wait for the window's thread.
pub fn arrange(native: &NativeWindow, how: Arrangement) -> Result<()> {
    let window = Window(native.handle);
    let command = match how {
        // A minimised window that was maximised would come back so from `SC_RESTORE`.
        Arrangement::Restore => SW_SHOWNORMAL,
        Arrangement::Maximize => SW_MAXIMIZE,
        Arrangement::Minimize => SW_MINIMIZE,
        Arrangement::Place(wanted) => {
            // The window's own rectangle includes borders that cannot be seen.
            let (own, shown) = (window.rect(), native.bounds);
            let [x, y] = [wanted.x + own.x - shown.x, wanted.y + own.y - shown.y].map(|it| it as i32);
            let size = [wanted.width + own.width - shown.width, wanted.height + own.height - shown.height];
            let ([width, height], flags) =
                (size.map(|it| it as i32), SWP_NOZORDER | SWP_NOACTIVATE | SWP_ASYNCWINDOWPOS);
            // SAFETY: it takes plain values.
            return unsafe { SetWindowPos(window.raw(), None, x, y, width, height, flags) }
                .map_err(|_| window_closed());
        }
    };
    // SAFETY: it takes plain values.
    let _ = unsafe { ShowWindowAsync(window.raw(), command) };
    Ok(())
}
