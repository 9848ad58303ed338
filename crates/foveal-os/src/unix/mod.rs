//! Linux and macOS.

pub mod daemon;
pub mod files;
#[cfg(target_os = "macos")]
mod libproc;
pub mod piped_child;
mod process_tree;
pub mod processes;
#[cfg(not(target_os = "macos"))]
mod procfs;
pub mod socket;
pub mod supervisor;
pub mod user;

#[cfg(target_os = "macos")]
use libproc as table;
#[cfg(not(target_os = "macos"))]
use procfs as table;
