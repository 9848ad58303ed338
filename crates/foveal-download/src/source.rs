//! Gets a file's size, checksum and bytes, from the Hugging Face hub or from a plain URL.
//!
//! The `hf-hub` crate would add some 70 crates to the build, with a second TLS library among them.

use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_http::{self as http, MOST_REDIRECTS, NetworkError, display_url, join_path};
use foveal_os::Environment;
use reqwest::redirect::Policy;
use reqwest::{Client, Method, Response};
use url::Url;

use crate::checksum::{Checksum, GIT_HASH_LENGTH, MD5_LENGTH};

const ENDPOINT: &str = "https://huggingface.co";
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

pub struct HubFile {
    pub repository: &'static str,
    pub name: &'static str,
    /// How to make foveal use a copy from elsewhere.
    pub manual_hint: &'static str,
}

pub(crate) struct DownloadError {
    pub error: Error,
    pub is_transient: bool,
}

impl From<Error> for DownloadError {
    fn from(error: Error) -> Self {
        Self { error, is_transient: false }
    }
}

pub(crate) struct Source {
    client: Client,
    url: Url,
    token: Option<String>,
    silence: Duration,
    /// The variable that names the server.
    variable: &'static str,
    /// The hub always gives a hash. Other servers need not.
    needs_a_hash: bool,
    manual_hint: &'static str,
}

/// Returns the URL that a variable gives, or else the usual one.
pub(crate) fn url_from(environment: &Environment, variable: &str, usual: &str) -> Result<Url> {
    let url = Url::parse(environment.get(variable).unwrap_or(usual).trim()).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| Error::bad_input(format!("{variable} is not a URL"), "write it as https://HOST"))
}

impl Source {
    pub fn at(
        url: Url,
        variable: &'static str,
        manual_hint: &'static str,
        silence: Duration,
    ) -> Result<Self> {
        let (client, silence) = (http::client(&url, Policy::none())?, silence.min(LONGEST_SILENCE));
        Ok(Self { client, url, token: None, silence, variable, needs_a_hash: false, manual_hint })
    }

    pub fn on_the_hub(file: &HubFile, environment: &Environment, silence: Duration) -> Result<Self> {
        let endpoint = url_from(environment, "HF_ENDPOINT", ENDPOINT)?;
        let url = join_path(&endpoint, &format!("{}/resolve/main/{}", file.repository, file.name));
        let token = environment.get("HF_TOKEN").map(|token| token.trim().into());
        Ok(Self { token, needs_a_hash: true, ..Self::at(url, "HF_ENDPOINT", file.manual_hint, silence)? })
    }

    /// The hub describes a large file in its redirect to the storage. A mirror serves the file itself.
    pub async fn checksum(&self) -> Result<Checksum, DownloadError> {
        let response = self.send(Method::HEAD, 0).await?;
        let header = |name: &str| response.headers().get(name)?.to_str().ok();
        let tag = header("x-linked-etag").or(header("etag")).unwrap_or_default();
        let tag = tag.trim_start_matches("W/").trim_matches('"').to_lowercase();
        // Google's storage gives a file's MD5 as its tag. Another server's tag may only look like one.
        let is_md5 = tag.len() == MD5_LENGTH && response.headers().contains_key("x-goog-hash");
        let has_its_length =
            if self.needs_a_hash { [GIT_HASH_LENGTH, 64].contains(&tag.len()) } else { is_md5 };
        let hash = Some(tag).filter(|it| has_its_length && it.bytes().all(|it| it.is_ascii_hexdigit()));
        match header("x-linked-size").or(header("content-length")).and_then(|it| it.parse().ok()) {
            Some(size) if hash.is_some() || !self.needs_a_hash => Ok(Checksum { size, hash }),
            _ => Err(self.wrong_server("the server gives no size and checksum for it").into()),
        }
    }

    /// Requests the file from `offset` on. Returns the response and where it starts, since a server may ignore that.
    pub async fn open(&self, offset: u64) -> Result<(Response, u64), DownloadError> {
        let response = self.send(Method::GET, offset).await?;
        let range = response.headers().get("content-range").and_then(|it| it.to_str().ok());
        let start = range.and_then(|it| it.strip_prefix("bytes ")?.split('-').next()?.parse().ok());
        match (response.status().as_u16(), start) {
            (206, Some(start)) if start <= offset => Ok((response, start)),
            (206, _) => Err(self.wrong_server("the server sent another part than was asked for").into()),
            _ => Ok((response, 0)),
        }
    }

    pub async fn chunk(&self, response: &mut Response) -> Result<Option<bytes::Bytes>, DownloadError> {
        self.with_timeout(response.chunk()).await
    }

    async fn send(&self, method: Method, offset: u64) -> Result<Response, DownloadError> {
        let mut url = self.url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let mut request =
                self.client.request(method.clone(), url.clone()).header("accept-encoding", "identity");
            if let Some(token) = self.token.as_ref().filter(|_| url.origin() == self.url.origin()) {
                request = request.bearer_auth(token);
            }
            if offset > 0 {
                request = request.header("range", format!("bytes={offset}-"));
            }
            let response = self.with_timeout(request.send()).await?;
            let (status, headers) = (response.status(), response.headers());
            let is_described = method == Method::HEAD && headers.contains_key("x-linked-size");
            if status.is_success() || (status.is_redirection() && is_described) {
                return Ok(response);
            }
            let next = headers.get("location").and_then(|it| url.join(it.to_str().ok()?).ok());
            match next.filter(|next| {
                status.is_redirection() && (next.scheme() == "https" || url.scheme() == "http")
            }) {
                Some(next) => url = next,
                None => {
                    let is_transient = status.is_server_error() || status == 429;
                    let cause = format!("the server answered {status}");
                    let error = match (is_transient, self.needs_a_hash) {
                        (true, _) => self.failure(&cause, "try again later"),
                        (false, true) => self.failure(&cause, "check HF_ENDPOINT and HF_TOKEN"),
                        (false, false) => self.wrong_server(&cause),
                    };
                    return Err(DownloadError { error, is_transient });
                }
            }
        }
        Err(self.wrong_server("the server redirects without end").into())
    }

    async fn with_timeout<T>(
        &self,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, DownloadError> {
        match tokio::time::timeout(self.silence, step).await {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(error)) => {
                let NetworkError { message, connect_failure } = error.into();
                Err(DownloadError { is_transient: connect_failure.is_none(), ..self.broken(&message) })
            }
            Err(_) => Err(self.broken("the server fell silent")),
        }
    }

    pub fn broken(&self, cause: &str) -> DownloadError {
        let error = self.failure(cause, "check the network and run this again to resume");
        DownloadError { error, is_transient: true }
    }

    pub fn wrong_server(&self, cause: &str) -> Error {
        self.failure(cause, &format!("check {}", self.variable))
    }

    pub fn failure(&self, cause: &str, hint: &str) -> Error {
        Error::new(Code::Unavailable, format!("could not download {}: {cause}", display_url(&self.url)))
            .hint(format!("{hint}, or get the files some other way and {}", self.manual_hint))
    }
}
