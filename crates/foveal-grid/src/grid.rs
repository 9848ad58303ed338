//! A grid's address, and WebDriver calls to it. Its login is in no message.

use std::fmt;

use foveal_core::error::{Code, Error, Result};
use foveal_core::secrets::Keys;
use foveal_core::text::{one_line, shortened};
use foveal_http::{ConnectFailure, NetworkError, display_url, join_path, within_origin};
use reqwest::{Client, Method, RequestBuilder, StatusCode};
use serde_json::Value;
use url::Url;

const OLD_PREFIX: &str = "/wd/hub";
const LARGEST_ANSWER: usize = 32 << 20;
const LONGEST_REASON: usize = 400;
const ADDRESS_HINT: &str = "give the address of a Selenium Grid 4, such as http://localhost:4444";

#[derive(Clone)]
pub struct Grid {
    /// The address, including any login.
    pub(crate) url: Url,
    pub(crate) client: Client,
}

#[derive(Debug)]
pub(crate) enum GridError {
    Unreachable(NetworkError),
    Unauthorized,
    /// What answered does not speak WebDriver.
    NotWebDriver(StatusCode),
    /// WebDriver's name for the error, and its cause.
    Refused {
        kind: String,
        reason: String,
    },
}

/// Returns the grid's base URL, without the suffixes that people copy along with it.
pub(crate) fn root_of(url: &Url) -> Url {
    let mut path = url.path().trim_end_matches('/');
    for end in ["/ui/index.html", "/ui", "/status", OLD_PREFIX] {
        path = path.strip_suffix(end).unwrap_or(path);
    }
    let mut root = url.clone();
    root.set_path(path);
    root.set_fragment(None);
    root
}

pub fn is_same_grid(a: &Url, b: &Url) -> bool {
    display_url(&root_of(a)) == display_url(&root_of(b))
}

impl Grid {
    pub(crate) fn at(url: Url) -> Result<Self> {
        Ok(Self { client: foveal_http::client(&url, within_origin())?, url })
    }

    /// Returns the two base URLs to try, the likelier first. A proxy in front may serve only one.
    pub(crate) fn candidates(url: &Url) -> Result<[Self; 2]> {
        let plain = Self::at(root_of(url))?;
        let prefixed = Self { url: join_path(&plain.url, &OLD_PREFIX[1..]), ..plain.clone() };
        Ok(if url.path().contains(OLD_PREFIX) { [prefixed, plain] } else { [plain, prefixed] })
    }

    /// reqwest moves the URL's login into a header.
    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, join_path(&self.url, path))
    }

    pub(crate) fn post(&self, path: &str, body: &Value) -> RequestBuilder {
        // The grid refuses a body whose type names no charset.
        let request = self.request(Method::POST, path);
        request.header("content-type", "application/json; charset=utf-8").body(body.to_string())
    }

    /// Sends the request, and returns the response's `value`.
    pub(crate) async fn call(&self, request: RequestBuilder) -> Result<Value, GridError> {
        let unreachable = |error: reqwest::Error| GridError::Unreachable(error.into());
        let mut response = request.send().await.map_err(unreachable)?;
        let (status, mut body) = (response.status(), Vec::new());
        if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            return Err(GridError::Unauthorized);
        }
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            body.extend(chunk);
            if body.len() > LARGEST_ANSWER {
                return Err(GridError::NotWebDriver(status));
            }
        }
        let mut answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        let value = answer.get_mut("value").ok_or(GridError::NotWebDriver(status))?.take();
        match value["error"].as_str() {
            Some(kind) => Err(GridError::Refused {
                kind: kind.into(),
                reason: self.cause_of(value["message"].as_str().unwrap_or(kind)),
            }),
            None => Ok(value),
        }
    }

    /// Extracts the cause from an error, without the grid's prefixes, build details or secrets.
    fn cause_of(&self, message: &str) -> String {
        let own_lines = ["Host info:", "Build info:", "Capabilities "];
        let lines = message.lines().take_while(|line| !own_lines.iter().any(|it| line.starts_with(it)));
        let text = one_line(&lines.collect::<Vec<_>>().join(" "));
        let cause = text.rsplit("Message: ").next().unwrap_or_default();
        let mut cause = cause.replace("Could not start a new session. ", "");
        let mut secrets = Keys::default();
        for secret in self.url.password().into_iter().chain(self.url.query()) {
            secrets.add(secret);
            secrets.add(&percent_encoding::percent_decode_str(secret).decode_utf8_lossy());
        }
        secrets.mask(&mut cause);
        shortened(&cause, LONGEST_REASON).into()
    }

    pub(crate) fn to_error(&self, failure: GridError) -> Error {
        let error = |message: String, hint: &str| Error::new(Code::Unavailable, message).hint(hint);
        match failure {
            GridError::Unreachable(cause)
                if cause.connect_failure == Some(ConnectFailure::UntrustedCertificate) =>
            {
                error(
                    format!("{self} is not trusted: {}", cause.message),
                    "set SSL_CERT_FILE to the certificate of the authority that signed the grid's",
                )
            }
            GridError::Unreachable(cause) => error(
                format!("{self} does not answer: {}", cause.message),
                "check that it is running, and its address, port and scheme",
            ),
            GridError::Unauthorized => error(
                match self.url.username() {
                    "" => format!("{self} needs a login"),
                    _ => format!("{self} refused the login"),
                },
                "give it as https://USER:PASSWORD@HOST, with special characters percent-encoded",
            ),
            GridError::NotWebDriver(status) => error(
                format!("what answers at {} is not a Selenium Grid (HTTP {status})", display_url(&self.url)),
                ADDRESS_HINT,
            ),
            GridError::Refused { reason, .. } => {
                error(format!("{self} refused: {reason}"), "the logs of its hub and nodes say more")
            }
        }
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the grid at {}", display_url(&self.url))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_is_the_same_however_its_address_was_copied() {
        let url = |text: &str| Url::parse(text).unwrap();
        for end in ["", "/", "/wd/hub", "/wd/hub/", "/ui/#/sessions", "/status", "/wd/hub/status"] {
            assert!(is_same_grid(&url("http://hub:4444/a"), &url(&format!("http://me:pw@hub:4444/a{end}"))));
        }
        assert!(!is_same_grid(&url("http://hub:4444/a"), &url("http://hub:4444/b")));
    }
}
