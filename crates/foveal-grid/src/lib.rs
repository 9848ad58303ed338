//! Borrows a browser from a Selenium Grid, and gives it back. WebDriver is spoken only for that: the browser
//! is driven over its session's DevTools socket.
//!
//! Internal to foveal: this crate offers no stable API.

mod devtools;
mod grid;
mod holder;
mod lease;
mod survey;
mod upload;

pub use grid::{Grid, is_same_grid};
pub use holder::{HOLDER_COMMAND, hold};
pub use lease::{Lease, Refusal};
pub use survey::Survey;
