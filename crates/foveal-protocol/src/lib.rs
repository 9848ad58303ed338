//! foveal's commands and their replies, each defined once.
//!
//! `command::Command` is the grammar of the command line, of step files (`steps`), of MCP tools and of the daemon's
//! socket. `command::Definition` says what each command needs, does, answers and may touch. `reply::Reply` is the
//! answer to a command, and `results` has a type for each command's part of it. `catalogue` lists the commands' keys
//! as data, `schema` turns all of this into JSON Schema, and `permissions` says what a user allows a model.
//!
//! Internal to foveal: this crate offers no stable API.

pub mod catalogue;
pub mod choices;
pub mod command;
pub mod permissions;
pub mod reply;
pub mod results;
pub mod schema;
pub mod steps;
pub mod trigger;

mod masking;
