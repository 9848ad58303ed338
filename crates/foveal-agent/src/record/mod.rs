//! What a run leaves in its folder.

mod format;

pub use format::*;
