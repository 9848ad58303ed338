//! The user, and their terminal and screen.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::ptr::{null, null_mut};

use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows_sys::Win32::System::Com::{COINIT_APARTMENTTHREADED, CoInitializeEx};
use windows_sys::Win32::System::Console::{
    ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode, SetConsoleMode,
};
use windows_sys::Win32::UI::Shell::ShellExecuteW;
use windows_sys::Win32::UI::WindowsAndMessaging::SW_SHOWNORMAL;

use super::win32::wide;

/// `ShellExecuteW` reports an error with a result up to this value.
const LAST_SHELL_ERROR: usize = 32;

/// Always false, since Chromium's sandbox works for an administrator too.
pub fn is_root() -> bool {
    false
}

/// Whether a program started with these variables could show a window.
pub fn has_display(_: impl Fn(&str) -> bool) -> bool {
    true
}

/// Does nothing, since a daemon is started without a console.
pub fn leave_terminal() {}

/// Whether this process may read its terminal without being suspended.
pub fn is_in_the_foreground() -> bool {
    true
}

/// Whether standard error is a terminal that takes escape codes, which a console does once it is asked to.
pub fn can_rewrite_lines() -> bool {
    let (console, mut mode) = (io::stderr().as_raw_handle(), 0);
    // SAFETY: both calls only fail on a handle that is no console's.
    unsafe {
        GetConsoleMode(console, &mut mode) != 0
            && SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0
    }
}

/// Ctrl-C, Ctrl-Break, or the closing of the console.
pub async fn termination_requested() {
    match (ctrl_c(), ctrl_break(), ctrl_close()) {
        (Ok(mut interrupt), Ok(mut break_off), Ok(mut close)) => tokio::select! {
            _ = interrupt.recv() => {}
            _ = break_off.recv() => {}
            _ = close.recv() => {}
        },
        _ => std::future::pending().await,
    }
}

/// Opens the URL in the user's browser. Call it on a thread of its own, which it makes a COM apartment.
pub fn show_page(url: &str) -> Result<(), String> {
    let failed = |error: io::Error| format!("the default browser: {error}");
    let url = wide(url).map_err(failed)?;
    // SAFETY: the URL ends in a zero, and all the rest may be null.
    let outcome = unsafe {
        CoInitializeEx(null(), COINIT_APARTMENTTHREADED as u32);
        ShellExecuteW(null_mut(), null(), url.as_ptr(), null(), null(), SW_SHOWNORMAL)
    };
    if outcome.addr() > LAST_SHELL_ERROR { Ok(()) } else { Err(failed(io::Error::last_os_error())) }
}
