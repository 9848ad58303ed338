//! The logic of tabs and pages, which reaches the browser only through the typed methods of `cdp`.

mod capture;
pub mod console_log;
pub mod dialog;
mod download_file;
pub mod downloads;
mod input;
pub mod navigation;
pub mod network;
pub mod permissions;
mod printing;
mod read;
mod recent;
mod rows;
pub mod tab;
pub mod tabs;
mod text_input;
pub mod uploads;
pub mod world;
