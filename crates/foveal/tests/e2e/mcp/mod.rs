//! `foveal mcp`, as its clients meet it.

pub mod peer;

mod clients;
mod http;
mod lifetime;
mod limits;
mod pictures;
mod policy;
mod protocol;
mod roots;
mod tools;
