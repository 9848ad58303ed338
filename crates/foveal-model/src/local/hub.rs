//! A client for the Hugging Face hub, which gets a file's size, checksum and bytes.
//!
//! The `hf-hub` crate would add some 70 crates to the build, with a second TLS library among them.

use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_os::Environment;
use reqwest::redirect::Policy;
use reqwest::{Client, Method, Response};
use url::Url;

use super::checksum::{Checksum, GIT_HASH_LENGTH};
use crate::http::{self, MOST_REDIRECTS, NetworkError, display_url, join_path};

const ENDPOINT: &str = "https://huggingface.co";
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

pub struct HubFile {
    pub repository: &'static str,
    pub name: &'static str,
    /// How to make foveal use a copy from elsewhere.
    pub manual_hint: &'static str,
}

pub(super) struct DownloadError {
    pub error: Error,
    pub is_transient: bool,
}

impl From<Error> for DownloadError {
    fn from(error: Error) -> Self {
        Self { error, is_transient: false }
    }
}

pub(super) struct Hub {
    client: Client,
    url: Url,
    token: Option<String>,
    silence: Duration,
    manual_hint: &'static str,
}

impl Hub {
    pub fn for_file(file: &HubFile, environment: &Environment, silence: Duration) -> Result<Self> {
        let endpoint = Url::parse(environment.get("HF_ENDPOINT").unwrap_or(ENDPOINT).trim()).ok();
        let endpoint = endpoint.filter(|url| matches!(url.scheme(), "http" | "https"));
        let endpoint = endpoint
            .ok_or_else(|| Error::bad_input("HF_ENDPOINT is not a URL", "write it as https://HOST"))?;
        Ok(Self {
            client: http::client(&endpoint, Policy::none())?,
            url: join_path(&endpoint, &format!("{}/resolve/main/{}", file.repository, file.name)),
            token: environment.get("HF_TOKEN").map(|token| token.trim().into()),
            silence: silence.min(LONGEST_SILENCE),
            manual_hint: file.manual_hint,
        })
    }

    /// The hub describes a large file in its redirect to the storage. A mirror serves the file itself.
    pub async fn checksum(&self) -> Result<Checksum, DownloadError> {
        let response = self.send(Method::HEAD, 0).await?;
        let header = |name: &str| response.headers().get(name)?.to_str().ok();
        let tag = header("x-linked-etag").or(header("etag")).unwrap_or_default();
        let sha256 = tag.trim_start_matches("W/").trim_matches('"').to_lowercase();
        let size = header("x-linked-size").or(header("content-length")).and_then(|it| it.parse().ok());
        match size {
            Some(size)
                if [GIT_HASH_LENGTH, 64].contains(&sha256.len())
                    && sha256.bytes().all(|it| it.is_ascii_hexdigit()) =>
            {
                Ok(Checksum { size, sha256 })
            }
            _ => Err(self.failure("the hub gives no size and SHA-256 for it", "check HF_ENDPOINT").into()),
        }
    }

    /// Requests the file from `offset` on. Returns the response and where it starts, since a server may ignore that.
    pub async fn open(&self, offset: u64) -> Result<(Response, u64), DownloadError> {
        let response = self.send(Method::GET, offset).await?;
        let range = response.headers().get("content-range").and_then(|it| it.to_str().ok());
        let start = range.and_then(|it| it.strip_prefix("bytes ")?.split('-').next()?.parse().ok());
        match (response.status().as_u16(), start) {
            (206, Some(start)) if start <= offset => Ok((response, start)),
            (206, _) => {
                Err(self.failure("the hub sent another part than was asked for", "check HF_ENDPOINT").into())
            }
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
                    let hint =
                        if is_transient { "try again later" } else { "check HF_ENDPOINT and HF_TOKEN" };
                    let error = self.failure(&format!("the hub answered {status}"), hint);
                    return Err(DownloadError { error, is_transient });
                }
            }
        }
        Err(self.failure("the hub redirects without end", "check HF_ENDPOINT").into())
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
            Err(_) => Err(self.broken("the hub fell silent")),
        }
    }

    pub fn broken(&self, cause: &str) -> DownloadError {
        let error = self.failure(cause, "check the network and run this again to resume");
        DownloadError { error, is_transient: true }
    }

    pub fn failure(&self, cause: &str, hint: &str) -> Error {
        Error::new(Code::Unavailable, format!("could not download {}: {cause}", display_url(&self.url)))
            .hint(format!("{hint}, or get the files some other way and {}", self.manual_hint))
    }
}
