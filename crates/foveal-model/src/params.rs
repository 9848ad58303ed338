//! The parameters that a request carries besides the conversation, and how they adapt when a server refuses one.

use crate::api::Api;
use crate::api_error::ApiError;
use crate::conversation::Request;
use crate::endpoint::Endpoint;
use crate::provider::Provider;

const OLD_CAP: &str = "max_tokens";
const NEW_CAP: &str = "max_completion_tokens";
const UNSUPPORTED_PHRASES: [&str; 7] =
    ["unsupported", "not supported", "unknown", "unrecognized", "not permitted", "not allowed", "unexpected"];

#[derive(Clone, Copy)]
pub(crate) struct RequestParams {
    pub api: Api,
    /// The window, in tokens, which Ollama is told to set.
    pub context: Option<u32>,
    /// Which of the endpoint's bases to use.
    pub base: usize,
    pub reply_tokens: u32,
    pub cap_field: &'static str,
    may_change_cap: bool,
    pub temperature: Option<f64>,
    pub asks_for_usage: bool,
    pub asks_for_schema: bool,
    pub asks_for_detail: bool,
    /// Whether to ask for the model's thinking, and to send that of earlier turns back.
    pub asks_for_thinking: bool,
    pub marks_the_prefix: bool,
}

impl RequestParams {
    pub fn new(
        endpoint: &Endpoint,
        context: Option<u32>,
        reply_tokens: u32,
        temperature: Option<f64>,
    ) -> Self {
        let is_chat = endpoint.api == Api::OpenAi;
        let is_openai = is_chat && endpoint.provider == Some(Provider::OpenAi);
        Self {
            api: endpoint.api,
            context,
            base: 0,
            reply_tokens,
            // Ollama silently ignores the new name, whereas servers that refuse the old one say so.
            cap_field: if is_openai { NEW_CAP } else { OLD_CAP },
            may_change_cap: is_chat,
            temperature,
            asks_for_usage: !endpoint.api.is_a_vendors(),
            asks_for_schema: endpoint.api != Api::Anthropic,
            asks_for_detail: is_openai,
            asks_for_thinking: endpoint.api.is_a_vendors(),
            marks_the_prefix: endpoint.api == Api::Anthropic,
        }
    }

    /// Changes what the server may have refused, and returns the reason to retry. Each change is made once at most.
    pub fn adapt_to(
        &mut self,
        api_error: &ApiError,
        request: &Request,
        endpoint: &Endpoint,
    ) -> Option<String> {
        // A gateway or a proxy in front of Ollama may pass on only what is under /v1.
        if api_error.is_about_path() && self.api == Api::Ollama {
            self.api = Api::OpenAi;
            return Some("the server has no /api/chat".into());
        }
        if api_error.is_about_path() && self.base + 1 < endpoint.bases.len() {
            self.base += 1;
            return Some("the server has nothing at that path".into());
        }
        // llama-server answers 500 to a schema that it cannot make a grammar of.
        let is_about_grammar = api_error.status == 500 && api_error.mentions(&["schema", "grammar"]);
        if !api_error.is_about_request() && !is_about_grammar {
            return None;
        }
        let refused = if self.may_change_cap
            && api_error.mentions(&[self.cap_field])
            && api_error.mentions(&UNSUPPORTED_PHRASES)
        {
            self.may_change_cap = false;
            let other = if self.cap_field == OLD_CAP { NEW_CAP } else { OLD_CAP };
            std::mem::replace(&mut self.cap_field, other)
        } else if self.asks_for_usage && api_error.mentions(&["stream_options", "include_usage"]) {
            self.asks_for_usage = false;
            "stream_options"
        } else if self.temperature.is_some() && api_error.mentions(&["temperature"]) {
            self.temperature = None;
            "the temperature"
        } else if self.asks_for_thinking && api_error.mentions(&["thinking", "block_binding", "encrypted"]) {
            self.asks_for_thinking = false;
            "the model's thinking"
        } else if self.marks_the_prefix && api_error.mentions(&["cache_control"]) {
            self.marks_the_prefix = false;
            "cache_control"
        } else if self.asks_for_schema && request.schema.is_some() {
            // Servers have too many ways of saying this to look for one.
            self.asks_for_schema = false;
            "a request with a schema"
        } else {
            return None;
        };
        Some(format!("the server refuses {refused}"))
    }
}
