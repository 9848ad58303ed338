//! Drives Chromium as a `Surface`. Get a `Browser` from `launch`, `attach` or `connect_remote`, call `prepare` to
//! give it a tab, and hand it to the engine. `surface.rs` is the way in: it calls the logic in `page`, which
//! uses the DevTools protocol through `cdp`, and runs the scripts of `injected/` in each frame.
//!
//! Internal to foveal: this crate offers no stable API.

mod browser;
mod bundle;
mod cdp;
mod emulation;
mod installed;
mod json;
mod launch;
mod logins;
mod network;
mod page;
mod process;
mod remote;
mod running;
mod site_data;
mod snap;
mod surface;

pub use browser::Browser;
pub use installed::{DOWNLOADED_BROWSERS, downloaded_versions, find_browsers, program_of_download};
pub use launch::{Launch, hint_for_failure, remote_arguments, remove_profile};
pub use logins::Logins;
pub use network::{Masking, Routes, Rule};
pub use remote::RemoteHost;
pub use running::running_browsers;
