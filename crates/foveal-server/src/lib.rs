//! foveal's servers: MCP, the dashboard, applets, and the guard that anything served over HTTP stands behind.
//!
//! Internal to foveal: this crate offers no stable API.

pub mod applets;
pub mod chat;
pub mod dashboard;
pub mod guard;
pub mod mcp;
pub mod opener;
pub mod web;
