//! Windows: elements from UI Automation, MSAA or window messages; windows, pixels and input from Win32.
//!
//! Only `native` calls the system. The rest is mapping, which is compiled and tested everywhere.

pub mod arrangement;
pub mod classes;
pub mod coordinates;
pub mod denial;
pub mod describe;
pub mod events;
pub mod msaa;
#[cfg(windows)]
mod native;
pub mod records;
pub mod strokes;
pub mod top_levels;
pub mod uia;
pub mod widget;

#[cfg(windows)]
pub use native::login::{connect, may_offer_a_tree};

#[cfg(windows)]
pub use crate::not_linux::{VARIABLES, VirtualDesktop, missing_packages, script_name, with_trees};
