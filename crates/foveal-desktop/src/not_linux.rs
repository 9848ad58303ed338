//! What the systems other than Linux share: a login has one desktop, and there are no virtual ones.

use std::path::Path;

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Size;
use foveal_os::Environment;

/// No variable selects a desktop.
pub const VARIABLES: [&str; 0] = [];
/// Toolkits offer their trees when they are first asked.
pub fn with_trees(environment: Environment) -> Environment {
    environment
}

pub fn missing_packages(_: Option<u32>) -> Vec<&'static str> {
    Vec::new()
}

pub fn script_name(_: u32) -> Option<String> {
    None
}

pub enum VirtualDesktop {}

impl VirtualDesktop {
    pub async fn start(_: Size, _: &Path, _: &Environment) -> Result<Self> {
        Err(Error::new(Code::Unsupported, "virtual desktops are for Linux only")
            .hint("leave out --virtual, to use your own desktop"))
    }

    pub fn environment(&self, _: &Environment) -> Environment {
        match *self {}
    }

    pub fn is_running(&self) -> bool {
        match *self {}
    }

    pub async fn end(&self) {}
}
