//! The daemon, a background process that keeps one session's browser and desktop open between commands.
//!
//! [`serve`] listens on the session's socket. `session` routes each request to `browsing` or `desktops`, which are
//! the only places that choose and start a back end. They then run the command on the engine.
//!
//! Internal to foveal: this crate offers no stable API.

mod browsing;
mod clipboard;
mod counter;
mod daemon;
mod desktops;
mod developer;
mod doctor;
mod engines;
mod grid;
mod launch;
mod logging;
mod oversight;
mod profile;
mod records;
mod remote;
mod session;
mod user_stop;

pub use daemon::serve;
pub use doctor::{examine_desktops, missing_toolkit_packages};
#[cfg(target_os = "macos")]
pub use foveal_desktop::macos::{SCREENSHOT_COMMAND, take_screenshot};
