//! Linux: elements from AT-SPI, and windows, pixels and input from X11 or Wayland.

mod atspi;
mod login;
mod selection;
mod toolkits;
mod translate;
mod virtual_desktop;
pub mod wayland;
pub mod x11;

use std::fs::File;

use rustix::fs::{MemfdFlags, memfd_create};

pub use foveal_os::script_name;
pub use login::{VARIABLES, connect};
pub use toolkits::{may_offer_a_tree, missing_packages, with_trees};
pub use virtual_desktop::VirtualDesktop;

/// Returns a file of zeros that exists only in memory, for sharing with the display server.
fn memory_file(size: usize) -> std::io::Result<File> {
    let file = File::from(memfd_create("foveal", MemfdFlags::CLOEXEC)?);
    file.set_len(size as u64)?;
    Ok(file)
}
