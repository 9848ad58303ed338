//! Native applications, on a virtual desktop of each test's own.

mod applications;
mod chromium;
mod content;
mod controls;
pub mod desk;
mod faults;
mod launching;
mod quirks;
mod twins;
mod user_stop;
mod wayland;
mod windows;
