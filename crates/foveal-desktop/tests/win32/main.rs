//! The Windows mapping, on every system. The trees were written here, and not recorded on Windows.

mod controls;
mod desktop;
mod elements;
mod input;
#[cfg(windows)]
mod numbers;
mod overlays;
mod top_levels;
mod ui;
