//! foveal's commands and their replies, each defined once.
//!
//! Each module imports only from those that are named before it here. `permissions` says what a user allows a model.
//! `command::Command` is the grammar of the command line, of step files, of MCP tools and of the daemon's socket.
//! `results` has a type for each command's result, and `reply::Reply` is the whole answer. `definition` says what each
//! command needs, does, answers and may touch. `catalogue` lists the commands' keys as data, `steps` parses step
//! files, and `schema` turns all of this into JSON Schema.
//!
//! Internal to foveal: this crate offers no stable API.

pub mod catalogue;
pub mod choices;
pub mod command;
pub mod definition;
pub mod devices;
pub mod permissions;
pub mod reply;
pub mod results;
pub mod schema;
pub mod steps;
pub mod trigger;

mod masking;
