//! Anthropic's Messages API.

mod pictures;
mod reply;
mod request;

pub(crate) use reply::add_event;
pub(crate) use request::body;
