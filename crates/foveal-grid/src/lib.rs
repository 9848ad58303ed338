//! Leases a browser from a Selenium Grid. Call `Grid::find` to reach the grid, `Lease::take` to reserve a
//! browser, and `Lease::devtools` for the socket over which it is driven. Dropping the lease releases it.
//!
//! Internal to foveal: this crate offers no stable API.

mod devtools;
mod grid;
mod lease;
mod lease_process;
mod status;
mod upload;

pub use grid::{Grid, is_same_grid};
pub use lease::{Lease, LeaseError};
pub use lease_process::{LEASE_COMMAND, run_lease_process};
pub use status::GridStatus;
