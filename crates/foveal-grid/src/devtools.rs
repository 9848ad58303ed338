//! Connects to a leased browser's DevTools socket.

use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_http::{NetworkError, display_url, join_path};
use reqwest::redirect::Policy;
use reqwest::{StatusCode, Upgraded};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use url::Url;

use crate::grid::root_of;
use crate::lease::Lease;

const LONGEST_HANDSHAKE: Duration = Duration::from_secs(15);

impl Lease {
    /// Returns a connection whose WebSocket handshake is done.
    pub async fn devtools(&self) -> Result<Upgraded> {
        let Some(named) = self.granted.devtools.as_deref().and_then(|it| Url::parse(it).ok()) else {
            let message = format!("{} gave a browser with no DevTools address (se:cdp)", self.grid);
            return Err(Error::new(Code::Unsupported, message)
                .hint("foveal needs Selenium Grid 4 with Chrome or Edge, and nodes that do not turn `enable-cdp` off"));
        };
        let mut failures = Vec::new();
        for url in candidate_urls(&self.grid.url, &named, &self.granted.session) {
            let attempt = timeout(LONGEST_HANDSHAKE, self.handshake(&url)).await;
            match attempt.unwrap_or_else(|_| Err("no answer".into())) {
                Ok(socket) => return Ok(socket),
                Err(cause) => failures.push(format!("{} ({cause})", display_url(&url))),
            }
        }
        let message = format!("the grid's browser cannot be reached at {}", failures.join(", nor at "));
        Err(Error::new(Code::Unavailable, message).hint(
            "a proxy in front of the grid must pass WebSockets on, and its nodes need the right --grid-url",
        ))
    }

    async fn handshake(&self, url: &Url) -> Result<Upgraded, String> {
        let client = match url.origin() == self.grid.url.origin() {
            true => self.grid.client.clone(),
            false => foveal_http::client(url, Policy::none()).map_err(|error| error.message)?,
        };
        let request = client
            .get(url.clone())
            .header("connection", "Upgrade")
            .header("upgrade", "websocket")
            .header("sec-websocket-version", "13")
            .header("sec-websocket-key", generate_key());
        let cause = |error: reqwest::Error| NetworkError::from(error).message;
        match request.send().await.map_err(cause)? {
            response if response.status() == StatusCode::SWITCHING_PROTOCOLS => {
                response.upgrade().await.map_err(cause)
            }
            response => Err(format!("HTTP {}", response.status())),
        }
    }
}

/// Returns the URLs to try. A node often names an address that only the grid's own network knows, so the
/// user's host comes first. Only that gets the login, and a grid behind TLS is never left for plain text.
fn candidate_urls(grid: &Url, named: &Url, session: &str) -> Vec<Url> {
    let mut via_hub = grid.clone();
    via_hub.set_path(named.path());
    via_hub.set_query(named.query().or(grid.query()));
    let mut candidate_urls = vec![via_hub, join_path(&root_of(grid), &format!("session/{session}/se/cdp"))];
    let (mut direct, is_secure) = (named.clone(), matches!(named.scheme(), "wss" | "https"));
    let is_usable = direct.set_scheme(if is_secure { "https" } else { "http" }).is_ok();
    if is_usable && direct.origin() != grid.origin() && (is_secure || grid.scheme() == "http") {
        candidate_urls.push(direct);
    }
    candidate_urls.dedup();
    candidate_urls
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_login_stays_with_the_hub_and_tls_is_never_left() {
        let candidate_urls = |grid: &str, named: &str| {
            Vec::from_iter(
                candidate_urls(&grid.parse().unwrap(), &named.parse().unwrap(), "1")
                    .into_iter()
                    .map(String::from),
            )
        };
        assert_eq!(
            candidate_urls("http://me:pw@hub/wd/hub", "ws://node:5555/session/1/se/cdp"),
            ["http://me:pw@hub/session/1/se/cdp", "http://node:5555/session/1/se/cdp"]
        );
        assert_eq!(
            candidate_urls("https://hub/grid", "ws://node:5555/session/1/se/cdp"),
            ["https://hub/session/1/se/cdp", "https://hub/grid/session/1/se/cdp"]
        );
        assert_eq!(candidate_urls("https://hub", "wss://other/cdp/1?key=k")[2], "https://other/cdp/1?key=k");
    }
}
