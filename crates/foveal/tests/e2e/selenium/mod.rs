//! `--grid` on a real Selenium Grid. `scripts/test` leaves these out to stay quick: `scripts/test selenium::` runs them.

mod batches;
mod driving;
mod grid;
mod returning;
