//! The X11 screen against a real Xvfb, judged by what real clients saw.

#![cfg(target_os = "linux")]

mod capture;
mod client;
mod clipboard;
mod connection;
mod desktop;
mod events;
mod keyboard;
mod pointer;
mod watch;
mod windows;
