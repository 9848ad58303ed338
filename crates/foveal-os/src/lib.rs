//! The one seam between foveal and the operating system: private folders, the daemon's socket, and
//! the processes that foveal starts. Another system is one more module with the same items.
//!
//! Internal to foveal: this crate offers no stable API.

mod environment;
#[cfg(unix)]
mod keeper;
#[cfg(unix)]
mod unix;

pub use environment::Environment;
#[cfg(unix)]
pub use keeper::{KEEPER_COMMAND, Kept, Program, keep};
#[cfg(unix)]
pub use unix::{
    Listener, PipedChild, Stream, connect, create_private_dir, create_private_file, has_display, is_busy,
    is_in_the_foreground, is_root, is_runnable, is_running, is_stopped, leave_terminal, process_name,
    socket_folder, termination_requested,
};

#[cfg(not(unix))]
compile_error!("foveal runs on Linux and macOS only");

/// FNV-1a, for names that every version of foveal must arrive at alike.
pub fn stable_hash(path: &std::path::Path) -> u64 {
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    path.as_os_str().as_encoded_bytes().iter().fold(0xcbf2_9ce4_8422_2325, mix)
}
