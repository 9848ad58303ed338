//! Runs a `Command` on any `Surface`: resolve, check, act, settle, report. It knows no back end.
//!
//! Internal to foveal: this crate offers no stable API.

mod act;
mod capabilities;
mod document;
mod engine;
mod expect;
mod files;
mod job;
mod observe;
mod outputs;
mod picture;
mod progress;
mod read;

pub use engine::{Engine, RequestOptions, SharedCrop, Storage};
pub use files::{open_file, write_private, write_whole};
pub use outputs::Outputs;
pub use picture::{diff_files, read_image};
pub use progress::Progress;
