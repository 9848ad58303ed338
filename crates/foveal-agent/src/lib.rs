//! The agent: the turn loop, what it reads from a model's replies, its records, and their replay.
//!
//! Internal to foveal: this crate offers no stable API.

pub mod record;
pub mod reply;
pub mod report;
