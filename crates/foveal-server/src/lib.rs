//! foveal's servers: MCP, the dashboard, the proxy, the chat and its applets, and the guard that they stand behind.
//!
//! Internal to foveal: this crate offers no stable API.

pub mod applets;
pub mod chat;
pub mod dashboard;
pub mod guard;
pub mod mcp;
pub mod opener;
pub mod proxy;

mod data_url;
mod sse;
mod web;
