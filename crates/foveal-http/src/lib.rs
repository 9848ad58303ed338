//! Builds the HTTP client for a server that a user names, such as a model's API or a grid. Call `client` with
//! the server's URL and a redirect policy, usually `within_origin`. It sets up root certificates and proxies.
//!
//! Internal to foveal: this crate offers no stable API.

use std::sync::Arc;
use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use reqwest::Client;
use reqwest::redirect::Policy;
use url::{Host, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
pub const MOST_REDIRECTS: usize = 5;
pub const MOST_RETRIES: u32 = 4;

#[derive(Clone, Copy)]
pub struct RetryPolicy {
    pub silence: Duration,
    pub first_wait: Duration,
}

impl RetryPolicy {
    /// Returns the wait after so many retries. Each one doubles it.
    pub fn backoff(&self, retries: u32) -> Duration {
        self.first_wait * (1 << retries)
    }
}

/// Why a request got no complete response. It does not hold the URL, which may have secrets in it.
#[derive(Debug)]
pub struct NetworkError {
    pub message: String,
    /// `None` if the request failed after it had connected.
    pub connect_failure: Option<ConnectFailure>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ConnectFailure {
    UntrustedCertificate,
    /// The server's answer to the TLS handshake was not TLS.
    NotTls,
    TimedOut,
    Other,
}

impl From<reqwest::Error> for NetworkError {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let cause = root_cause(&error);
        let failure = match cause.downcast_ref() {
            Some(rustls::Error::InvalidCertificate(_)) => ConnectFailure::UntrustedCertificate,
            Some(rustls::Error::InvalidMessage(_)) => ConnectFailure::NotTls,
            _ if error.is_timeout() => ConnectFailure::TimedOut,
            _ => ConnectFailure::Other,
        };
        let connect_failure = (error.is_connect() || error.is_builder()).then_some(failure);
        Self { message: cause.to_string(), connect_failure }
    }
}

/// Returns a client for one server.
pub fn client(url: &Url, redirects: Policy) -> Result<Client> {
    let unusable = |cause: &(dyn std::error::Error + 'static)| {
        Error::new(Code::Unavailable, format!("no HTTP client could be set up: {}", root_cause(cause)))
            .hint("check SSL_CERT_FILE and the proxy variables")
    };
    let mut roots = rustls::RootCertStore::empty();
    // reqwest's own verifier heeds SSL_CERT_FILE on Linux only, and fails where there are no roots.
    if url.scheme() == "https" || !is_loopback(url) {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    }
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| unusable(&error))?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let builder = Client::builder()
        .tls_backend_preconfigured(tls)
        .user_agent(concat!("foveal/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .referer(false)
        .redirect(redirects);
    // llama-server says "keep-alive" and then hangs up, which loses the next request. Only TLS makes reuse worth it.
    let builder = if url.scheme() == "http" { builder.pool_max_idle_per_host(0) } else { builder };
    if is_loopback(url) { builder.no_proxy() } else { builder }.build().map_err(|error| unusable(&error))
}

/// Follows only redirects that keep the origin and the method, so that keys and bodies reach no other server.
pub fn within_origin() -> Policy {
    Policy::custom(|attempt| {
        let is_same = attempt.previous().iter().all(|url| url.origin() == attempt.url().origin());
        let keeps_method = matches!(attempt.status().as_u16(), 307 | 308);
        match is_same && keeps_method && attempt.previous().len() <= MOST_REDIRECTS {
            true => attempt.follow(),
            false => attempt.stop(),
        }
    })
}

/// Whether the URL names this machine. 0.0.0.0 counts, since servers print it and people copy it.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_unspecified(),
        Some(Host::Ipv6(ip)) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
        None => false,
    }
}

/// Returns the URL for display, without the login and the query, which may hold secrets.
pub fn display_url(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'))
}

/// Appends a path. Unlike `Url::join`, this keeps the base's last segment and its query.
pub fn join_path(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
    url
}

/// Returns the innermost error, since the outer ones only repeat the URL.
fn root_cause<'a>(error: &'a (dyn std::error::Error + 'static)) -> &'a (dyn std::error::Error + 'static) {
    // An `io::Error` does not give the error that it wraps as its source.
    let wrapped = error.downcast_ref::<std::io::Error>().and_then(|it| Some(it.get_ref()? as _));
    wrapped.or(error.source()).map_or(error, root_cause)
}
