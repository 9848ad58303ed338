//! Linux and macOS.

pub mod daemon;
mod family;
pub mod files;
pub mod keeper;
#[cfg(target_os = "macos")]
mod libproc;
pub mod piped_child;
pub mod processes;
#[cfg(not(target_os = "macos"))]
mod procfs;
pub mod socket;
pub mod user;

#[cfg(target_os = "macos")]
use libproc as table;
#[cfg(not(target_os = "macos"))]
use procfs as table;
