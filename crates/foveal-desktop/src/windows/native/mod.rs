//! The calls to Windows.
#![allow(unsafe_code)]

mod accessible;
mod automation;
mod capture;
mod clipboard;
mod com;
mod controls;
mod dpi;
mod foreground;
mod hooks;
mod input;
mod layout;
pub mod login;
mod object;
mod patterns;
mod process;
mod reader;
mod rights;
mod screen;
mod window;
