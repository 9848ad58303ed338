//! The macOS mapping and the shared outline, on every system. The trees were written here, and not recorded on a Mac.

mod desktop;
mod elements;
mod fake;
mod keys;
mod outline;
mod overlays;
mod screen;
