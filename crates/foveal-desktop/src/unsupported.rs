//! The stub for systems with no desktop back end: every entry point returns `unsupported`.

use std::sync::Arc;

use foveal_core::error::{Code, Error, Result};
use foveal_core::surface::IdSource;
use foveal_os::Environment;

use crate::Desktop;
pub use crate::not_linux::{VARIABLES, VirtualDesktop, missing_packages, script_name, with_trees};

pub async fn connect(_: &Environment, _: Arc<dyn IdSource>) -> Result<Desktop> {
    Err(Error::new(Code::Unsupported, "foveal drives desktops on Linux, Windows and macOS only")
        .hint("`open` a page in its browser"))
}

pub fn may_offer_a_tree(_: u32) -> bool {
    false
}
