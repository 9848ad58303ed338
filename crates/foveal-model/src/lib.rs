//! Clients for language models: on any server that speaks one of the [`Api`]s, or on a llama-server that foveal starts.
//! Resolve the flags in a [`Choice`] to a [`Setup`], start that to get a [`Model`], and call [`Model::ask`] with a
//! [`Request`]. A [`VisionProfile`] says what the model's coordinates mean in a picture.
//!
//! Internal to foveal: this crate offers no stable API.

mod accumulator;
mod answer;
mod anthropic;
mod api;
mod api_error;
mod choice;
mod config;
mod conversation;
mod endpoint;
mod framing;
mod gemini;
mod listing;
mod local;
mod model;
mod ollama;
mod openai;
mod params;
mod partial;
mod provider;
mod receive;
mod request_error;
mod responses;
mod setup;
mod thinking;
mod vision;

pub use accumulator::{ReplyError, StreamAccumulator};
pub use answer::{Answer, Delta, End, Usage};
pub use api::Api;
pub use api_error::error_message_in;
pub use choice::Choice;
pub use conversation::{Image, Message, Part, ProviderData, Request, Screen, Tool, ToolCall};
pub use endpoint::base_url;
pub use foveal_http as http;
pub use local::find_llama_server;
pub use model::Model;
pub use provider::Provider;
pub use setup::Setup;
pub use thinking::without_thinking;
pub use vision::{Coords, VisionProfile};

/// A callback for a line of progress or a warning, for the user.
pub type Log<'a> = &'a (dyn Fn(&str) + Sync);
/// A callback for each piece of a reply as it arrives.
pub type OnDelta<'a> = &'a mut (dyn FnMut(Delta) + Send);
