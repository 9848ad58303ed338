//! Why one request failed, and the message and hint that explain it to the user.

use std::time::Duration;

use foveal_core::error::{Cause, Code, Error};
use url::Url;

use crate::api_error::ApiError;
use crate::endpoint::{ANY_SERVER_KEY, Endpoint};
use crate::http::{ConnectFailure, NetworkError, display_url, is_loopback};
use crate::provider::Provider;

const CHECK_ADDRESS: &str = "check --base-url, which usually ends in /v1, and --api";

pub(crate) enum RequestError {
    Unreachable(ConnectFailure, String),
    /// The reply broke off.
    Dropped(String),
    Silent(Duration),
    Refused(ApiError),
    Redirected(String),
    /// The response is not a model's reply.
    Unreadable(String),
    TooLarge {
        megabytes: usize,
    },
}

impl From<reqwest::Error> for RequestError {
    fn from(error: reqwest::Error) -> Self {
        match error.into() {
            NetworkError { message, connect_failure: Some(failure) } => Self::Unreachable(failure, message),
            NetworkError { message, .. } => Self::Dropped(message),
        }
    }
}

impl RequestError {
    pub fn explain(&self, endpoint: &Endpoint, base: &Url) -> Error {
        let at = display_url(base);
        let (message, hint) = match self {
            Self::Unreachable(failure, cause) => {
                // A plain server answers a TLS greeting with nonsense, or waits for more.
                let may_be_plain = *failure == ConnectFailure::NotTls
                    || (base.scheme() == "https"
                        && is_loopback(base)
                        && *failure == ConnectFailure::TimedOut);
                let hint = match endpoint.provider {
                    _ if *failure == ConnectFailure::UntrustedCertificate => {
                        "set SSL_CERT_FILE to a file with the server's root certificate"
                    }
                    _ if may_be_plain => "if the server has no TLS, begin --base-url with http://",
                    Some(provider) if !provider.is_hosted() || provider.owns(base) => provider.how_to_reach(),
                    _ => "start the server, or check --base-url",
                };
                (format!("could not reach {at}: {}", endpoint.quote(cause)), hint.into())
            }
            Self::Dropped(cause) => (
                format!("the reply from {at} broke off: {}", endpoint.quote(cause)),
                "try again, and see the server's log: it may have run out of memory".into(),
            ),
            Self::Silent(time) => (
                format!("{at} was silent for {} s", time.as_secs_f64()),
                "if the model is only slow, give a longer --model-timeout".into(),
            ),
            Self::Refused(api_error) => {
                let text = Some(endpoint.quote(&api_error.text)).filter(|it| !it.is_empty());
                let text = text.map(|it| format!(": {it}")).unwrap_or_default();
                (format!("{at} answered {}{text}", api_error.status), hint_for(api_error, endpoint))
            }
            Self::Redirected(to) => (
                format!("{at} redirects to {}, where foveal does not follow", endpoint.quote(to)),
                "if you trust that address, give it as --base-url".into(),
            ),
            Self::Unreadable(what) => {
                (format!("{at} sent no model's reply, but {}", endpoint.quote(what)), CHECK_ADDRESS.into())
            }
            Self::TooLarge { megabytes } => (
                format!("the reply from {at} is over {megabytes} MB"),
                "the server ignores the cap on a reply's tokens: set one there, or try another model".into(),
            ),
        };
        let cause = if let Self::Refused(api_error) = self { cause_of(api_error) } else { None };
        Error { cause, ..Error::new(Code::ModelError, message).hint(hint) }
    }
}

/// Returns what a caller could change in its request to get past this refusal.
fn cause_of(api_error: &ApiError) -> Option<Cause> {
    let is_a_refusal = matches!(api_error.status, 400 | 404 | 422)
        || (api_error.status >= 500 && api_error.mentions(&["support", "require", "implemented", "enable"]));
    if api_error.is_about_billing() {
        None
    } else if api_error.is_about_context() || api_error.status == 413 {
        Some(Cause::RequestTooLong)
    } else if api_error.is_about_images() {
        Some(Cause::ModelTakesNoPictures)
    } else {
        let is_about_tools = api_error.mentions(&["tool", "function call", "function_call", "functions"]);
        (is_a_refusal && is_about_tools).then_some(Cause::ModelTakesNoTools)
    }
}

fn hint_for(api_error: &ApiError, endpoint: &Endpoint) -> String {
    let hint = match api_error.status {
        _ if api_error.is_about_billing() => "the account is out of credit: see its billing page",
        _ if api_error.is_about_context() => {
            "give the model's window as --context N, so that prompts keep within it, or serve it with a larger one"
        }
        _ if api_error.is_about_images() => {
            "this model takes no pictures: use --mode tree, or a vision model"
        }
        _ if api_error.is_about_key() => {
            return match &endpoint.key {
                Some(key) => format!("check the key in {}", key.variable),
                None => format!("set {ANY_SERVER_KEY} to this server's key"),
            };
        }
        _ if api_error.is_about_path() => CHECK_ADDRESS,
        403 => "check that the key may use this model, and that no proxy stands in the way",
        404 if endpoint.provider == Some(Provider::Ollama) => {
            "check --model against `ollama list`, or `ollama pull` it"
        }
        404 => "check --model; without it, foveal lists the server's models",
        413 => "send fewer or smaller pictures, or give a smaller --context",
        429 => "wait a while, or raise the account's rate limit",
        500.. => "try again later, or see the server's log",
        _ if api_error.mentions(&["max_tokens", "max_completion_tokens"]) => {
            "give a smaller --max-reply-tokens"
        }
        _ if api_error.mentions(&["tool"]) => "use a model, and a server set up, for tool calls",
        _ => "check --model, and what the server's message names",
    };
    hint.into()
}
