//! Chat Completions, as OpenAI and the servers that follow it speak it.

mod reply;
mod request;

pub(crate) use reply::add_event;
pub(crate) use request::body;
