//! The logic of tabs and pages, which reaches the browser only through the typed methods of `cdp`.

mod capture;
pub mod console_log;
pub mod dialog;
mod download_file;
pub mod downloads;
pub mod input;
pub mod navigation;
pub mod network;
mod printing;
mod read;
mod rows;
pub mod tab;
pub mod tabs;
pub mod world;
