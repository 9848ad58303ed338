//! Sessions: the daemon that holds one, the client that every front end talks to it through, and
//! the one place that picks a back end. The socket's messages are internal too.
//!
//! Internal to foveal: this crate offers no stable API.

mod address;
mod client;
mod counter;
mod daemon;
mod home;
mod profile;
mod protocol;
mod session;

pub use client::{Client, Settings};
pub use daemon::serve;
pub use home::SessionDir;
pub use protocol::Caller;
