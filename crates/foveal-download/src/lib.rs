//! Downloads what is too large to be a part of the binary. Make a `Store` for a folder, and ask it for a file of the
//! Hugging Face hub with `get`, or for Chrome for Testing with `install_chrome`.
//!
//! Internal to foveal: this crate offers no stable API.

mod checksum;
mod chrome;
mod source;
mod store;

pub use source::HubFile;
pub use store::Store;
