//! What foveal needs from the operating system, with one API for Unix and Windows. Write files with `write_whole`
//! and `create_private_dir`, reach a daemon with `Listener` and `connect`, and start a program with `Supervised`,
//! which ends it and its descendants with the session. The modules `unix` and `windows` define the same items.
//!
//! Internal to foveal: this crate offers no stable API.

mod atomic_file;
mod blocking;
mod environment;
mod memory;
mod names;
mod port;
mod program;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

pub use atomic_file::{AtomicFile, write_private, write_whole};
pub use blocking::{files_under, on_own_thread, open_file};
pub use environment::Environment;
pub use memory::release_free_memory;
pub use names::{is_device_name, is_plain_name, stable_hash};
pub use port::ReservedPort;
pub use program::{DaemonStart, Program, SUPERVISOR_COMMAND};
pub use system::daemon::{Lifeline, start_daemon};
pub use system::files::{create_private_dir, create_private_file, is_runnable, try_lock};
pub use system::piped_child::PipedChild;
pub use system::processes::{children_of, is_busy, is_running, is_stopped, kill, parent_of, process_name};
pub use system::socket::{Listener, Stream, connect};
pub use system::supervisor::{Supervised, supervise};
pub use system::user::{
    can_rewrite_lines, has_display, is_in_the_foreground, is_root, leave_terminal, termination_requested,
};
#[cfg(target_os = "linux")]
pub use unix::processes::script_name;
#[cfg(unix)]
pub use unix::socket::socket_folder;
