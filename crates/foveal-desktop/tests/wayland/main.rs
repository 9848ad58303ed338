//! The Wayland screen on real compositors, judged by what real applications saw.
#![cfg(target_os = "linux")]

mod capture;
mod clipboard;
mod connection;
mod desktop;
mod keyboard;
mod pointer;
mod sway;
mod windows;
