//! Windows 10 and later.
#![allow(unsafe_code)]

pub mod daemon;
pub mod files;
mod job;
pub mod piped_child;
pub mod processes;
mod security;
pub mod socket;
mod spawn;
pub mod supervisor;
pub mod user;
mod win32;
