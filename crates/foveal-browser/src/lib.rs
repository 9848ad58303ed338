//! A `Surface` on Chromium, over the DevTools protocol. The scripts that it injects are in `scripts/`.
//!
//! Internal to foveal: this crate offers no stable API.

mod attach;
mod browser;
mod bundle;
mod cache;
mod capture;
mod cdp;
mod console_log;
mod dialog;
mod download_file;
mod downloads;
mod evaluate;
mod fields;
mod installed;
mod json;
mod keyboard;
mod launch;
mod logins;
mod navigation;
mod network;
mod page_files;
mod pointer;
mod printing;
mod process;
mod remote;
mod rows;
mod settings;
mod shadow;
mod surface;
mod tab;
mod tabs;
mod walk;
mod world;

pub use browser::Browser;
pub use installed::find_browser;
pub use launch::{Launch, remove_profile};
pub use logins::Logins;
pub use remote::{RemoteHost, remote_arguments};
