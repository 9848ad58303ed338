//! The protocols that a server may speak, and the client for each.

use foveal_core::error::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::conversation::Request;
use crate::http::join_path;
use crate::params::RequestParams;
use crate::partial::PartialAnswer;
use crate::{OnDelta, anthropic, gemini, ollama, openai, responses};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[value(rename_all = "lower")]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// Chat Completions
    #[default]
    OpenAi,
    /// OpenAI's Responses
    Responses,
    /// Messages
    Anthropic,
    /// generateContent
    Gemini,
    /// /api/chat
    Ollama,
}

impl Api {
    /// Whether this is a vendor's own API. Each has a computer tool, and keeps the start of a request in a cache.
    pub fn is_a_vendors(self) -> bool {
        matches!(self, Self::Responses | Self::Anthropic | Self::Gemini)
    }

    /// Returns the API whose requests for a reply go to this path.
    pub fn of_path(path: &str) -> Option<Self> {
        let ends = [
            ("/chat/completions", Self::OpenAi),
            ("/responses", Self::Responses),
            ("/messages", Self::Anthropic),
            (":generateContent", Self::Gemini),
            (":streamGenerateContent", Self::Gemini),
        ];
        ends.into_iter().find(|(end, _)| path.trim_end_matches('/').ends_with(end)).map(|it| it.1)
    }

    pub(crate) fn url(self, base: &Url, model: &str) -> Url {
        match self {
            Self::OpenAi => join_path(base, "chat/completions"),
            Self::Responses => join_path(base, "responses"),
            Self::Anthropic => join_path(base, "messages"),
            Self::Gemini => {
                let model = model.strip_prefix("models/").unwrap_or(model);
                let mut url = join_path(base, &format!("models/{model}:streamGenerateContent"));
                url.query_pairs_mut().append_pair("alt", "sse");
                url
            }
            Self::Ollama => beside_v1(base, "api/chat"),
        }
    }

    pub(crate) fn body(self, request: &Request, model: &str, params: &RequestParams) -> Result<Value> {
        match self {
            Self::OpenAi => openai::body(request, model, params),
            Self::Responses => responses::body(request, model, params),
            Self::Anthropic => anthropic::body(request, model, params),
            Self::Gemini => gemini::body(request, model, params),
            Self::Ollama => Ok(ollama::body(request, model, params)),
        }
    }

    /// Adds an event of a stream, or a whole reply. An error says why the server broke the reply off.
    pub(crate) fn add_event(
        self,
        event: &Value,
        partial: &mut PartialAnswer,
        on_delta: OnDelta,
    ) -> Result<(), String> {
        partial.api = self;
        match self {
            Self::OpenAi => return openai::add_event(event, partial, on_delta),
            Self::Gemini => return gemini::add_event(event, partial, on_delta),
            Self::Responses => responses::add_event(event, partial, on_delta),
            Self::Anthropic => anthropic::add_event(event, partial, on_delta),
            Self::Ollama => ollama::add_event(event, partial, on_delta),
        }
        Ok(())
    }
}

/// Returns the address of one of a local server's own routes, which lie beside /v1.
pub(crate) fn beside_v1(base: &Url, path: &str) -> Url {
    let mut root = base.clone();
    root.set_path(base.path().trim_end_matches("/v1"));
    join_path(&root, path)
}
