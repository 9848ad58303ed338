//! The session's requests: their log, what `network` reports of it, HAR files, and the routes that handle them.

mod har;
pub mod headers;
pub mod log;
mod masking;
mod report;
pub mod routes;

pub use masking::Masking;
pub use routes::{Routes, Rule};
