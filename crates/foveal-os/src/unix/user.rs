//! The user, and their terminal and screen.

use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};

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

/// Opens the URL in the user's own browser. It may block until that browser is closed.
pub fn show_page(url: &str) -> Result<(), String> {
    let opener = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    let mut command = Command::new(opener);
    match command.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status() {
        Ok(status) if status.success() || status.code().is_none() => Ok(()),
        Ok(status) => Err(format!("{opener}: {status}")),
        Err(error) => Err(format!("{opener}: {error}")),
    }
}
