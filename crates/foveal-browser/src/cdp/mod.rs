//! Everything that speaks the Chrome DevTools protocol. Raw calls are private to this module: the rest of the
//! crate uses its typed methods, and `events` reports what the browser does to the state in `page`.
//!
//! A method that is not `async` sends its call at once, even if the future that it returns is dropped.

mod browser;
mod connection;
pub mod events;
mod files;
mod input;
mod interception;
mod network;
mod runtime;
mod session;
mod settings;
pub mod transport;
mod workers;

pub use browser::Cookie;
pub use browser::Placement;
pub use connection::{CdpError, Connection};
pub use files::{DragStage, FileInput};
pub use interception::Interception;
pub use runtime::{AddedScript, Context, Evaluated, RemoteValue};
pub use session::{Clip, Session};
pub use settings::{SessionKind, Settings};

/// Returns a JSON string's text, or an empty string for any other value.
fn text_of(value: &serde_json::Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// Returns an error's description without its stack trace.
fn without_stack(description: &str) -> &str {
    description.split_once("\n    at ").map_or(description, |(message, _)| message)
}
