//! Runs a `Command` on any `Surface`, and knows no back end.
//!
//! Make an [`Engine`] for a surface, and call `run` for each command. Commands that give input share one pipeline in
//! `act`: it resolves the target, checks that it can be used, sends the input, waits for the surface to settle, and
//! reports what changed. Reads, checks and pictures have a module each.
//!
//! Internal to foveal: this crate offers no stable API.

mod act;
mod application_text;
mod capabilities;
mod document;
mod engine;
mod execution;
mod expect;
mod inspect;
mod markdown_escapes;
mod observe;
mod outputs;
mod picture;
mod progress;
mod read;
mod seen;
mod table;

pub use engine::{Engine, RequestOptions, SharedCrop, Storage};
pub use outputs::Outputs;
pub use picture::{diff_files, read_image};
pub use progress::CommandProgress;
