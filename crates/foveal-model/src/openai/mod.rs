//! Chat Completions, as OpenAI and the servers that follow it speak it.

mod reply;
mod request;

pub(crate) use reply::take;
pub(crate) use request::body;
