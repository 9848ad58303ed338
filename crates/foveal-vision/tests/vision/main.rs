//! The crate's behaviour, through its public API.

mod changed_area;
mod diff;
mod formats;
mod heat;
mod marks;
mod pictures;
mod sketch;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, with nothing written to disk.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
