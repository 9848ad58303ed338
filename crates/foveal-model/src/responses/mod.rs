//! OpenAI's Responses API.

mod reply;
mod request;

pub(crate) use reply::add_event;
pub(crate) use request::body;
