//! The user, and their terminal and screen.

use std::io;
use std::os::windows::io::AsRawHandle;

use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows_sys::Win32::System::Console::{
    ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode, SetConsoleMode,
};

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
