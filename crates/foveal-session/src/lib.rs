//! Sessions: the daemon that holds one, the client that every front end talks to it through, and
//! the one place that picks a back end. The socket's messages are internal too.
//!
//! Internal to foveal: this crate offers no stable API.

mod address;
mod borrowing;
mod browsing;
mod checkup;
mod client;
mod closing;
mod counter;
mod daemon;
mod desktops;
mod domain_list;
mod home;
mod launch;
mod play;
mod profile;
mod protocol;
mod session;
mod vigil;

pub use address::{to_url, without_login};
pub use borrowing::tells_of_a_lost_browser;
pub use checkup::examine_desktops;
pub use client::{Client, Settings};
pub use daemon::serve;
#[cfg(target_os = "macos")]
pub use foveal_desktop::macos::{PHOTOGRAPHER_COMMAND, photograph};
pub use foveal_engine::policy::is_a_working_folder;
pub use home::{SessionDir, home, working_folder};
pub use protocol::Caller;
