//! A `Surface` on Chromium, over the DevTools protocol. The scripts that it injects are in `scripts/`.
//!
//! Internal to foveal: this crate offers no stable API.

mod attach;
mod browser;
mod bundle;
mod capture;
mod cdp;
mod evaluate;
mod json;
mod keyboard;
mod launch;
mod navigation;
mod network;
mod pointer;
mod surface;
mod tab;
mod walk;
mod world;

pub use browser::Browser;
pub use launch::{Launch, find_browser};
pub use tab::Screen;
