//! Anthropic's Messages API.

mod pictures;
mod reply;
mod request;
mod tools;

pub(crate) use reply::add_event;
pub(crate) use request::{betas, body};
