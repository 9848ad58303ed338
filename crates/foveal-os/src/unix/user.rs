//! The user, and their terminal and screen.

use std::io::{self, IsTerminal};

use rustix::process::{geteuid, setsid};
use tokio::signal::unix::{SignalKind, signal};

pub fn is_root() -> bool {
    geteuid().is_root()
}

/// Whether a program started with these variables could show a window.
pub fn has_display(is_set: impl Fn(&str) -> bool) -> bool {
    cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Lets the daemon outlive the terminal, and the Ctrl-C, of the command that started it.
pub fn leave_terminal() {
    let _ = setsid();
}

/// Whether this process may read its terminal without being suspended.
pub fn is_in_the_foreground() -> bool {
    rustix::termios::tcgetpgrp(io::stdin()).is_ok_and(|group| group == rustix::process::getpgrp())
}

/// Whether standard error is a terminal that takes escape codes.
pub fn can_rewrite_lines() -> bool {
    io::stderr().is_terminal()
}

pub async fn termination_requested() {
    match (signal(SignalKind::terminate()), signal(SignalKind::interrupt())) {
        (Ok(mut terminate), Ok(mut interrupt)) => tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        },
        _ => std::future::pending().await,
    }
}
