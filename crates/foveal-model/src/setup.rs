//! A resolved choice, and how it becomes a model that can be asked.

use std::fmt;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use foveal_core::error::Result;
use foveal_os::Environment;
use url::Url;

use crate::api::Api;
use crate::choice::Choice;
use crate::endpoint::Endpoint;
use crate::http::RetryPolicy;
use crate::listing::Lister;
use crate::model::Model;
use crate::params::RequestParams;
use crate::provider::Provider;
use crate::vision::VisionProfile;
use crate::{Log, http, local};

const SILENCE: Duration = Duration::from_secs(300);
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// Ollama's window on a machine with under 24 GiB of video memory.
const OLLAMA_CONTEXT: u32 = 4096;
/// The window that Ollama is asked for, if it can be and the model is not loaded.
const WANTED_OLLAMA_CONTEXT: u32 = 16_384;
const REPLY_TOKENS: u32 = 4096;
/// Hosted models think at length, and that counts toward the cap.
const HOSTED_REPLY_TOKENS: u32 = 8192;

pub(crate) enum Source {
    Server(Endpoint),
    Local { home: PathBuf, environment: Environment },
}

pub struct Setup {
    source: Source,
    choice: Choice,
    retry_policy: RetryPolicy,
}

impl Setup {
    pub(crate) fn new(source: Source, choice: Choice) -> Self {
        let silence =
            choice.model_timeout.and_then(|it| Duration::try_from_secs_f64(it).ok()).unwrap_or(SILENCE);
        Self { source, choice, retry_policy: RetryPolicy { silence, first_wait: FIRST_WAIT } }
    }

    /// Returns the flags, the variables and the config file, combined.
    pub fn choice(&self) -> &Choice {
        &self.choice
    }

    /// Whether foveal serves the model itself.
    pub fn is_local(&self) -> bool {
        matches!(self.source, Source::Local { .. })
    }

    /// Returns the addresses at which the server is looked for, in order, without any credentials.
    pub fn addresses(&self) -> Vec<String> {
        self.endpoint().iter().flat_map(|it| &it.bases).map(http::display_url).collect()
    }

    /// Returns the name of the variable whose key the server gets.
    pub fn key_variable(&self) -> Option<&'static str> {
        self.endpoint()?.key.as_ref().map(|key| key.variable)
    }

    /// Looks for the server on these ports of its host, in place of its usual ones.
    #[must_use]
    pub fn with_ports(mut self, first: u16, others: &[u16]) -> Self {
        if let Source::Server(endpoint) = &mut self.source {
            let on = |&port: &u16| {
                let mut base: Url = endpoint.bases[0].clone();
                let _ = base.set_port(Some(port));
                base
            };
            endpoint.bases = [first].iter().chain(others).map(on).collect();
        }
        self
    }

    /// Sets the wait before a first retry, for when the server names none.
    #[must_use]
    pub fn with_first_wait(mut self, wait: Duration) -> Self {
        self.retry_policy.first_wait = wait;
        self
    }

    pub(crate) fn api(&self) -> Option<Api> {
        self.endpoint().map(|it| it.api)
    }

    fn endpoint(&self) -> Option<&Endpoint> {
        match &self.source {
            Source::Server(endpoint) => Some(endpoint),
            Source::Local { .. } => None,
        }
    }

    /// A hosted service or a bare --base-url whose model was named is not contacted until it is asked.
    pub async fn start(self, log: Log<'_>) -> Result<Model> {
        let Self { source, choice, retry_policy } = self;
        let (mut endpoint, wanted, server) = match source {
            Source::Server(endpoint) => (endpoint, choice.model.clone(), None),
            Source::Local { home, environment } => {
                let (server, name) = local::serve(&choice, &home, &environment, retry_policy, log).await?;
                (server.endpoint(), Some(name), Some(server))
            }
        };
        let client = http::client(&endpoint.bases[0], http::within_origin())?;
        let (name, served_context) = match wanted {
            Some(name) if endpoint.provider.is_none_or(Provider::is_hosted) => (name, None),
            wanted => {
                let lister = Lister { client: &client, endpoint: &endpoint, silence: retry_policy.silence };
                let (base, served) = lister.find(wanted.as_deref()).await?;
                if let Some(base) = base {
                    endpoint.bases = vec![base];
                }
                (served.name, served.context)
            }
        };
        let lister = Lister { client: &client, endpoint: &endpoint, silence: retry_policy.silence };
        let context = match endpoint.api == Api::Ollama && lister.has_ollamas_routes().await {
            true => choice.context.or(served_context).or(Some(WANTED_OLLAMA_CONTEXT)),
            false => context(choice.context, served_context, endpoint.provider, log),
        };
        let reply_tokens = reply_tokens(choice.max_reply_tokens, context, endpoint.provider, log);
        Ok(Model {
            vision: VisionProfile::of(&name, choice.coords),
            params: Mutex::new(RequestParams::new(&endpoint, context, reply_tokens, choice.temperature)),
            has_answered: server.is_some().into(),
            name,
            context,
            endpoint,
            client,
            retry_policy,
            server,
        })
    }
}

fn context(given: Option<u32>, served: Option<u32>, provider: Option<Provider>, log: Log) -> Option<u32> {
    match (given, served) {
        (Some(given), Some(served)) if given > served => {
            log(&format!(
                "--context is {given}, but the server's window is {served} tokens, so that is used"
            ));
            Some(served)
        }
        (None, None) if provider == Some(Provider::Ollama) => {
            log(&format!(
                "Ollama silently drops what its window cannot hold, so prompts are kept within its default of \
                 {OLLAMA_CONTEXT} tokens. For more, start it with OLLAMA_CONTEXT_LENGTH=N and give --context N"
            ));
            Some(OLLAMA_CONTEXT)
        }
        _ => given.or(served),
    }
}

fn reply_tokens(given: Option<u32>, context: Option<u32>, provider: Option<Provider>, log: Log) -> u32 {
    let room = context.unwrap_or(u32::MAX);
    let default = if provider.is_some_and(Provider::is_hosted) { HOSTED_REPLY_TOKENS } else { REPLY_TOKENS };
    match given {
        Some(given) if given > room / 2 => {
            log(&format!("replies are capped at {} tokens, which is half the window", room / 2));
            room / 2
        }
        Some(given) => given,
        None => default.min(room / 4),
    }
}

impl fmt::Debug for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Setup").field("choice", &self.choice).field("addresses", &self.addresses()).finish()
    }
}
