//! Smoke tests of the real binary that run on every system: Linux, macOS, Windows, and Wine.
//! They need a browser, and nothing else that is installed. `scripts/test-cross` gives Wine one.

mod harness;

mod browser;
mod front_ends;
mod lifetime;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
mod windows_rules;
