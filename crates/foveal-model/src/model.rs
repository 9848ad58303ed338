//! A model that is ready to be asked, and the retries that one question may take.

use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use foveal_core::error::{Error, Result};
use foveal_core::lock;
use reqwest::Client;

use crate::answer::{Answer, Delta, End};
use crate::api::Api;
use crate::conversation::Request;
use crate::endpoint::Endpoint;
use crate::http::{MOST_RETRIES, RetryPolicy, display_url};
use crate::listing::Lister;
use crate::local::Server;
use crate::params::RequestParams;
use crate::provider::Provider;
use crate::receive::Body;
use crate::request_error::RequestError;
use crate::vision::VisionProfile;
use crate::{OnDelta, anthropic};

const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// Rate limits are counted by the minute, so they are waited for longer.
const RATE_LIMIT_FACTOR: u32 = 8;

pub struct Model {
    pub(crate) name: String,
    pub(crate) context: Option<u32>,
    pub(crate) vision: VisionProfile,
    pub(crate) endpoint: Endpoint,
    pub(crate) client: Client,
    pub(crate) retry_policy: RetryPolicy,
    /// The parameters with which the server last accepted a request.
    pub(crate) params: Mutex<RequestParams>,
    pub(crate) has_answered: AtomicBool,
    pub(crate) server: Option<Server>,
}

impl Model {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The window in tokens, if it was given or is known.
    pub fn context(&self) -> Option<u32> {
        self.context
    }

    /// Returns the cap on a reply's tokens that requests carry.
    pub fn reply_tokens(&self) -> u32 {
        lock(&self.params).reply_tokens
    }

    /// Returns the API key, so that it can be scrubbed from records. Errors never contain it.
    pub fn key(&self) -> Option<&str> {
        self.endpoint.key.as_ref().map(|key| key.value.as_str())
    }

    pub fn api(&self) -> Api {
        self.endpoint.api
    }

    /// Whether the server enlarges a Qwen model's picture to [`VisionProfile::for_pointing`] by itself.
    pub fn enlarges_pictures(&self) -> bool {
        self.endpoint.provider == Some(Provider::Ollama)
    }

    pub fn vision(&self) -> VisionProfile {
        self.vision
    }

    /// Whether the server is llama.cpp's. One that was given only by its address is asked.
    pub async fn takes_grammars(&self) -> bool {
        let lister =
            Lister { client: &self.client, endpoint: &self.endpoint, silence: self.retry_policy.silence };
        self.endpoint.api == Api::OpenAi
            && match self.endpoint.provider {
                Some(provider) => provider == Provider::LlamaCpp,
                None => lister.is_llama_cpp().await,
            }
    }

    /// Asks the model, with retries. Dropping the future closes the connection, which tells the server to stop.
    pub async fn ask(&self, request: &Request, on_delta: OnDelta<'_>) -> Result<Answer> {
        // A copy, so that a change that did not help is forgotten.
        let mut params = *lock(&self.params);
        let mut retries = 0;
        loop {
            let base = &self.endpoint.bases[params.base];
            let body = params.api.body(request, &self.name, &params)?;
            let mut post =
                self.client.post(params.api.url(base, &self.name)).header("content-type", "application/json");
            if let Some(betas) = (params.api == Api::Anthropic).then(|| anthropic::betas(&body)).flatten() {
                post = post.header("anthropic-beta", betas);
            }
            let post = self.endpoint.authorize(post).body(body.to_string());
            drop(body);
            let attempt =
                async { Body::of(post, self.retry_policy.silence).await?.reply(params.api, on_delta).await };
            let failure = match attempt.await {
                Ok(partial) => {
                    *lock(&self.params) = params;
                    self.has_answered.store(true, Ordering::Relaxed);
                    return Ok(self.with_corrected_end(partial.finish(&self.name, on_delta)));
                }
                Err(failure) => failure,
            };
            if let RequestError::Refused(api_error) = &failure
                && let Some(reason) = params.adapt_to(api_error, request, &self.endpoint)
            {
                on_delta(Delta::Retry { reason, cause: None, wait: Duration::ZERO });
                continue;
            }
            if let (Some(server), RequestError::Dropped(_) | RequestError::Unreachable(..)) =
                (&self.server, &failure)
                && let Some(exit_error) = server.exit_error_soon().await
            {
                return Err(exit_error);
            }
            let error = failure.explain(&self.endpoint, base);
            let Some(wait) = self.wait_after(&failure, retries) else { return Err(error) };
            if retries == MOST_RETRIES {
                let message = format!("{} (tried {} times)", error.message, retries + 1);
                return Err(Error { message, ..error });
            }
            retries += 1;
            on_delta(Delta::Retry { reason: error.message, cause: error.cause, wait });
            tokio::time::sleep(wait).await;
        }
    }

    /// Ends the llama-server that foveal started, if any, and waits for it. Dropping ends it too.
    pub async fn stop(self) {
        if let Some(server) = self.server {
            server.stop().await;
        }
    }

    /// Returns how long to wait before a retry, or `None` if a retry is of no use.
    fn wait_after(&self, failure: &RequestError, retries: u32) -> Option<Duration> {
        let backoff = self.retry_policy.backoff(retries);
        let wait = match failure {
            RequestError::Dropped(_) => backoff,
            // A server that has answered before may be restarting. One that never has is reported at once.
            RequestError::Unreachable(..) if self.has_answered.load(Ordering::Relaxed) => backoff,
            RequestError::Refused(it) if it.is_transient() => {
                it.retry_after.unwrap_or(if it.status == 429 { backoff * RATE_LIMIT_FACTOR } else { backoff })
            }
            _ => return None,
        };
        Some(wait.min(LONGEST_WAIT))
    }

    /// Chat Completions says `length` for a full window too, where a higher cap would not help.
    fn with_corrected_end(&self, answer: Answer) -> Answer {
        let is_full = answer.usage.zip(self.context).is_some_and(|(usage, context)| {
            usage.output < self.reply_tokens().into()
                && usage.input.saturating_add(usage.output) >= context.into()
        });
        if answer.end == End::CutOff && is_full { Answer { end: End::ContextFull, ..answer } } else { answer }
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Model({} at {})", self.name, display_url(&self.endpoint.bases[0]))
    }
}
