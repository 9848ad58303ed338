//! macOS: elements from the Accessibility API, windows and input from Quartz, pixels from ScreenCaptureKit.
//!
//! Only `native` calls the system. All that decides anything is beside it, and is built and tested everywhere.

mod describe;
mod element_actions;
mod facts;
pub mod keys;
#[cfg(target_os = "macos")]
mod native;
pub mod object;
pub mod panes;
pub mod permission;
pub mod pixels;
pub mod quirks;
pub mod reader;
pub mod stack;
pub mod stop;
mod walk;

#[cfg(target_os = "macos")]
pub use native::{SCREENSHOT_COMMAND, connect, may_offer_a_tree, take_screenshot};

#[cfg(target_os = "macos")]
pub use crate::not_linux::{VARIABLES, VirtualDesktop, missing_packages, script_name, with_trees};
