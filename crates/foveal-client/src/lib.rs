//! Sends commands to a session's daemon. The command line, the MCP server, the agent and the chat all use it.
//!
//! Make a [`Client`] for a [`SessionDir`], and call `send` for one command or `play` for a script. The client makes
//! paths absolute, holds a model's commands against its permissions, and starts the daemon when one is needed. It
//! links no browser or desktop code.
//!
//! Internal to foveal: this crate offers no stable API.

pub mod closing;
pub mod domain_list;
pub mod policy;
pub mod socket;

mod address;
mod client;
mod home;
mod play;
mod waiting;

pub use address::{to_url, without_login};
pub use client::{Client, Settings};
pub use home::{SessionDir, checked_name, home, working_folder};
pub use policy::is_a_working_folder;
pub use socket::Caller;
pub use waiting::DASHBOARD_LABEL;
