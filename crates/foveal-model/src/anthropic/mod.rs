//! Anthropic's Messages API.

mod pictures;
mod reply;
mod request;

pub(crate) use reply::take;
pub(crate) use request::body;
