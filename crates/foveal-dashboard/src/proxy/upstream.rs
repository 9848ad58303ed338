//! The server that requests go on to.

use axum::body::Bytes;
use axum::http::header;
use axum::http::request::Parts;
use foveal_core::error::{Error, Result};
use foveal_model::{base_url, http};
use foveal_web::guard::{GuardedListener, secrets_match};
use reqwest::redirect::Policy;
use reqwest::{Client, Response};
use url::{Host, Url, form_urlencoded};

use super::error::ProxyError;
use super::{BASE_PATH, GEMINI_PATH, headers};

fn pairs_of(query: Option<&str>) -> impl Iterator<Item = &str> {
    query.into_iter().flat_map(|it| it.split('&'))
}

/// A key may go by any name, such as `code` or `sig`, so only an API's version counts as public.
fn is_public(pair: &str) -> bool {
    pair.split('=').next().is_some_and(|name| name.to_lowercase().ends_with("version"))
}

pub struct Upstream {
    base: Url,
    client: Client,
    /// The dashboard's token, which is never forwarded.
    token: String,
    /// The `Via` value that this proxy adds to requests, to detect a loop.
    via: String,
}

impl Upstream {
    pub fn at(address: &str, listener: &GuardedListener) -> Result<Self> {
        let base = base_url(address)?;
        let is_own_host = match base.host() {
            Some(Host::Ipv4(ip)) => ip == std::net::Ipv4Addr::LOCALHOST || ip.is_unspecified(),
            Some(Host::Domain(_)) => http::is_loopback(&base),
            _ => false,
        };
        if is_own_host && base.port_or_known_default() == Some(listener.port()) {
            return Err(Error::bad_input(
                format!("the upstream, {}, is this proxy itself", http::display_url(&base)),
                "give --upstream the model server's base URL, and --port another port",
            ));
        }
        let name = getrandom::u64().map_err(|error| Error::io("name the proxy", error))?;
        let client = http::client(&base, Policy::none())?;
        Ok(Self { base, client, token: listener.token().into(), via: format!("1.1 {name:016x}") })
    }

    /// Whether its URL has anything that is added only for a caller with the token.
    pub fn has_credentials(&self) -> bool {
        !self.base.username().is_empty()
            || self.base.password().is_some()
            || !pairs_of(self.base.query()).all(is_public)
    }

    /// Returns the URL without its login or query.
    pub(super) fn display_url(&self) -> String {
        http::display_url(&self.base)
    }

    pub(super) fn url_for(&self, head: &Parts) -> Result<Url, ProxyError> {
        let mut vias = head.headers.get_all(header::VIA).iter().filter_map(|it| it.to_str().ok());
        if vias.any(|it| it.contains(&self.via)) {
            return Err(ProxyError::looped());
        }
        let (mut url, base) = (self.base.clone(), self.base.path().trim_end_matches('/'));
        let (base, rest) = match head.uri.path().strip_prefix(GEMINI_PATH) {
            Some(rest) => (
                base.strip_suffix(BASE_PATH).map_or(base.into(), |root| format!("{root}{GEMINI_PATH}")),
                rest,
            ),
            None => (base.to_owned(), head.uri.path().strip_prefix(BASE_PATH).unwrap_or_default()),
        };
        url.set_path(&format!("{base}{rest}"));
        if !format!("{}/", url.path()).starts_with(&format!("{base}/")) {
            return Err(ProxyError::outside());
        }
        let is_the_token = |pair: &&str| {
            form_urlencoded::parse(pair.as_bytes())
                .any(|(key, it)| key == "token" && secrets_match(&it, &self.token))
        };
        let (tokens, given): (Vec<&str>, Vec<&str>) = pairs_of(head.uri.query()).partition(is_the_token);
        // Anyone on this machine can call the proxy, and only the token shows that it is its user.
        let is_the_user =
            !tokens.is_empty() || headers::keys(&head.headers).any(|key| secrets_match(&key, &self.token));
        if !is_the_user {
            let _ = (url.set_username(""), url.set_password(None));
        }
        let pairs = Vec::from_iter(
            pairs_of(self.base.query()).filter(|pair| is_the_user || is_public(pair)).chain(given),
        );
        url.set_query((!pairs.is_empty()).then(|| pairs.join("&")).as_deref());
        Ok(url)
    }

    /// Returns everything that may be a key to the upstream, and the dashboard's token.
    pub(super) fn keys_of(&self, head: &Parts) -> Vec<String> {
        let queries = [self.base.query(), head.uri.query()].into_iter().flatten();
        let pairs = queries.flat_map(|it| form_urlencoded::parse(it.as_bytes()));
        let in_urls = pairs.filter(|(name, _)| headers::is_credential_name(name)).map(|it| it.1.into_owned());
        let own = [self.base.password().unwrap_or(self.base.username()), &self.token].map(String::from);
        headers::keys(&head.headers).chain(in_urls).chain(own).collect()
    }

    /// Dropping the future, or the response, closes the connection.
    pub(super) async fn send(&self, url: Url, head: &Parts, body: Bytes) -> Result<Response, ProxyError> {
        let headers = headers::for_upstream(&head.headers, &self.token);
        let mut request = self.client.request(head.method.clone(), url).headers(headers);
        if !body.is_empty() || head.headers.contains_key(header::CONTENT_LENGTH) {
            request = request.header(header::CONTENT_LENGTH, body.len()).body(body);
        }
        let sent = request.header(header::VIA, &self.via).send().await;
        sent.map_err(|error| ProxyError::unreachable(&self.display_url(), error.into()))
    }
}
