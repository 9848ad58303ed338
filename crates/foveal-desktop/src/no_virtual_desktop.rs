//! `launch --virtual` on a system that has no private desktops.

use std::path::Path;

use foveal_core::error::{Code, Error, Result};
use foveal_core::geometry::Size;
use foveal_os::Environment;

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
