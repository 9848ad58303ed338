//! The one owner of paused requests. It adds the headers of `open`, logs in to a proxy, and carries out the routes.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use foveal_core::error::Result;
use foveal_protocol::command::{Open, parse_headers};
use serde_json::{Value, json};
use url::Url;

use super::connection::Event;
use super::{Session, text_of};
use crate::network::routes::{Answer, Asked, HeaderList, Outcome};
use crate::page::tabs::Tabs;

const MOST_AWAITED_RESPONSES: usize = 1000;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Interception {
    /// Extra headers by origin, so that a key never goes to a third party.
    headers: BTreeMap<String, BTreeMap<String, String>>,
    proxy_login: Option<(String, String)>,
    pub has_routes: bool,
}

fn unescaped(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn origin_of(url: &str) -> String {
    Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}

impl Interception {
    pub fn add(&mut self, open: &Open) -> Result<()> {
        let basic =
            |auth: &String| ("authorization".into(), format!("Basic {}", BASE64_STANDARD.encode(auth)));
        for (name, value) in parse_headers(&open.header)?.into_iter().chain(open.auth.as_ref().map(basic)) {
            self.headers.entry(origin_of(&open.url)).or_default().insert(name.to_lowercase(), value);
        }
        if let Some(proxy) = open.proxy()?.filter(|proxy| !proxy.username().is_empty()) {
            self.proxy_login =
                Some((unescaped(proxy.username()), unescaped(proxy.password().unwrap_or_default())));
        }
        Ok(())
    }

    pub fn header_names(&self) -> Vec<String> {
        self.headers.values().flat_map(BTreeMap::keys).cloned().collect()
    }

    /// Only requests that may need a change are paused, since each pause is a round trip.
    pub(super) fn calls(&self) -> [(&'static str, Value); 2] {
        let urls = match self.has_routes || self.proxy_login.is_some() {
            true => vec!["*".to_owned()],
            false => self.headers.keys().map(|origin| format!("{origin}/*")).collect(),
        };
        let patterns = Vec::from_iter(urls.iter().map(|url| json!({"urlPattern": url})));
        let pausing = match patterns.is_empty() {
            true => ("Fetch.disable", json!({})),
            false => ("Fetch.enable", json!({"patterns": patterns, "handleAuthRequests": true})),
        };
        // What comes from the cache is never paused.
        [pausing, ("Network.setCacheDisabled", json!({"cacheDisabled": self.has_routes}))]
    }

    fn challenge_response(&self, challenge: &Value) -> Value {
        match self.proxy_login.as_ref().filter(|_| challenge["source"] == "Proxy") {
            Some((user, password)) => {
                json!({"response": "ProvideCredentials", "username": user, "password": password})
            }
            None => json!({"response": "CancelAuth"}),
        }
    }
}

pub(super) fn handle_paused_request(tabs: &Tabs, session: Session, event: &Event) -> Option<()> {
    let paused: Value = event.params()?;
    let (id, request, shared) = (text_of(&paused["requestId"]), &paused["request"], &mut *tabs.shared());
    let mut params = json!({"requestId": id});
    if event.method == "Fetch.authRequired" {
        params["authChallengeResponse"] =
            shared.settings.interception.challenge_response(&paused["authChallenge"]);
        session.post("Fetch.continueWithAuth", params);
        return Some(());
    }
    if paused.get("responseStatusCode").or(paused.get("responseErrorReason")).is_some() {
        let changes =
            shared.response_changes.remove(&id).filter(|_| paused["responseStatusCode"].is_number());
        let own = paused["responseHeaders"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|it| (text_of(&it["name"]), text_of(&it["value"])));
        match changes {
            Some(changes) => {
                (params["responseCode"], params["responseHeaders"]) =
                    (paused["responseStatusCode"].clone(), overridden(own, changes));
                session.post("Fetch.continueResponse", params);
            }
            None => session.post("Fetch.continueRequest", params),
        }
        return Some(());
    }
    let headers = Vec::from_iter(
        request["headers"].as_object()?.iter().map(|(name, value)| (name.to_lowercase(), text_of(value))),
    );
    let real_method =
        header(&headers, "access-control-request-method").filter(|_| request["method"] == "OPTIONS");
    let (url, method) = (request["url"].as_str()?, real_method.or(request["method"].as_str())?);
    let asked =
        Asked { method, url, body: request["postData"].as_str(), is_preflight: real_method.is_some() };
    let decision =
        shared.routes.decide(&asked).filter(|it| !asked.is_preflight || matches!(it.0, Outcome::Answer(_)));
    paused["networkId"]
        .as_str()
        .filter(|_| decision.is_some())
        .inspect(|key| shared.request_log.note_routed(key));
    let forward = Outcome::Forward { request_headers: Vec::new(), response_headers: Vec::new() };
    let (outcome, delay) = decision.unwrap_or((forward, Default::default()));
    let method = match outcome {
        Outcome::Abort => {
            params["errorReason"] = "Failed".into();
            "Fetch.failRequest"
        }
        Outcome::Answer(answer) => {
            let consent = Answer { status: 204, ..Answer::default() };
            let answer = if asked.is_preflight { &consent } else { &*answer };
            params["responseHeaders"] =
                response_headers(answer, &headers, method, paused["resourceType"].as_str()?);
            (params["responseCode"], params["body"]) = (answer.status.into(), answer.base64.as_str().into());
            // The browser refuses a status that it has no words for.
            params["responsePhrase"] = hyper::StatusCode::from_u16(answer.status)
                .ok()
                .and_then(|it| it.canonical_reason())
                .unwrap_or("Unknown")
                .into();
            "Fetch.fulfillRequest"
        }
        Outcome::Forward { request_headers, response_headers } => {
            let ours = shared.settings.interception.headers.get(&origin_of(url)).cloned().unwrap_or_default();
            let added = BTreeMap::from_iter(
                ours.into_iter().chain(request_headers.into_iter().map(|it| (it.0.to_lowercase(), it.1))),
            );
            if !added.is_empty() {
                params["headers"] = overridden(headers.iter().cloned(), added.into_iter().collect());
            }
            if !response_headers.is_empty() {
                if shared.response_changes.len() >= MOST_AWAITED_RESPONSES {
                    shared.response_changes.clear();
                }
                shared.response_changes.insert(id, response_headers);
                params["interceptResponse"] = true.into();
            }
            "Fetch.continueRequest"
        }
    };
    if delay.is_zero() || asked.is_preflight {
        session.post(method, params);
    } else {
        tokio::spawn(async move {
            tokio::time::sleep(delay).await;
            session.post(method, params);
        });
    }
    Some(())
}

fn header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    headers.iter().find(|it| it.0 == name).map(|it| it.1.as_str())
}

fn overridden(headers: impl Iterator<Item = (String, String)>, changes: HeaderList) -> Value {
    let kept =
        Vec::from_iter(headers.filter(|own| changes.iter().all(|it| !it.0.eq_ignore_ascii_case(&own.0))));
    kept.iter().chain(&changes).map(|(name, value)| json!({"name": name, "value": value})).collect()
}

/// A made-up response allows whichever origin has asked for it, unless it says otherwise.
fn response_headers(answer: &Answer, asked: &[(String, String)], method: &str, resource: &str) -> Value {
    let consent = header(asked, "origin").into_iter().flat_map(|origin| {
        let headers = header(asked, "access-control-request-headers").map(|it| ("headers", it));
        [("origin", origin), ("credentials", "true"), ("methods", method)].into_iter().chain(headers)
    });
    let mut own = answer.headers.clone();
    let kind = [("Script", "text/javascript; charset=utf-8"), ("Stylesheet", "text/css; charset=utf-8")]
        .into_iter()
        .find(|it| it.0 == resource);
    if let Some((_, kind)) = kind.filter(|_| answer.may_be_code) {
        own.iter_mut().filter(|it| it.0 == "content-type").for_each(|it| it.1 = kind.into());
    }
    overridden(consent.map(|(name, value)| (format!("access-control-allow-{name}"), value.to_owned())), own)
}
