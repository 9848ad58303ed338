//! What `open` sets on every tab and frame: the screen, the locale, and headers for an origin.

use std::collections::BTreeMap;

use base64::Engine;
use foveal_core::error::{Error, Result};
use foveal_core::geometry::Size;
use foveal_protocol::command::{ColorScheme, Open};
use serde_json::{Value, json};
use url::Url;

use super::{CdpError, Session};

/// What is not set stays as the browser has it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    pub viewport: Option<Size>,
    scale: Option<f64>,
    insecure: bool,
    locale: Option<String>,
    timezone: Option<String>,
    color_scheme: Option<ColorScheme>,
    /// Extra headers by origin, so that a key never goes to a third party.
    headers: BTreeMap<String, BTreeMap<String, String>>,
    proxy_login: Option<(String, String)>,
}

fn unescaped(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl Settings {
    /// Returns these settings, overridden by those that `open` gives.
    pub fn updated(&self, open: &Open) -> Result<Self> {
        let mut headers = self.headers.clone();
        let basic = |auth: &String| {
            ("authorization".into(), format!("Basic {}", base64::prelude::BASE64_STANDARD.encode(auth)))
        };
        for (name, value) in open.headers()?.into_iter().chain(open.auth.as_ref().map(basic)) {
            headers.entry(origin_of(&open.url)).or_default().insert(name.to_lowercase(), value);
        }
        let proxy = open.proxy()?.filter(|proxy| !proxy.username().is_empty());
        let proxy_login =
            proxy.map(|it| (unescaped(it.username()), unescaped(it.password().unwrap_or_default())));
        Ok(Self {
            viewport: open.viewport.or(self.viewport),
            scale: open.scale.or(self.scale),
            insecure: open.insecure || self.insecure,
            locale: open.locale.as_ref().map(|tag| tag.replace('_', "-")).or(self.locale.clone()),
            timezone: open.timezone.clone().or(self.timezone.clone()),
            color_scheme: open.color_scheme.or(self.color_scheme),
            headers,
            proxy_login: proxy_login.or(self.proxy_login.clone()),
        })
    }

    /// Applies to a tab what differs from `old`, and fails if the browser refuses it.
    pub async fn apply_changes(&self, old: &Self, tab: &Session) -> Result<()> {
        for (method, params) in self.changes(old) {
            match tab.run(method, params).await {
                Err(CdpError::Refused(why)) if why.contains("Invalid") => {
                    return Err(Error::bad_input(why, "check --locale and --timezone"));
                }
                Err(CdpError::Refused(why)) if why.contains("already in effect") => {}
                other => other?,
            }
        }
        Ok(())
    }

    /// Sends to a tab what differs from `old`, and ignores the responses.
    pub fn post_changes(&self, old: &Self, tab: &Session) {
        self.changes(old).into_iter().for_each(|(method, params)| tab.post(method, params));
    }

    fn changes(&self, old: &Self) -> Vec<(&'static str, Value)> {
        let old = old.calls(true);
        self.calls(true).into_iter().filter(|call| !old.contains(call)).collect()
    }

    /// Returns the calls that put the settings into effect on a session.
    pub(super) fn calls(&self, is_tab: bool) -> Vec<(&'static str, Value)> {
        let mut calls = Vec::new();
        if is_tab && (self.viewport.is_some() || self.scale.is_some()) {
            // A size of zero keeps the window's own size.
            let Size { width, height } = self.viewport.unwrap_or(Size { width: 0, height: 0 });
            let mut metrics =
                json!({"width": width, "height": height, "screenWidth": width, "screenHeight": height});
            (metrics["deviceScaleFactor"], metrics["mobile"]) =
                (self.scale.unwrap_or(0.0).into(), false.into());
            calls.push(("Emulation.setDeviceMetricsOverride", metrics));
        }
        if is_tab && self.insecure {
            calls.push(("Security.setIgnoreCertificateErrors", json!({"ignore": true})));
        }
        if let Some(locale) = &self.locale {
            calls.push(("Emulation.setLocaleOverride", json!({"locale": locale})));
            calls
                .push(("Emulation.setUserAgentOverride", json!({"userAgent": "", "acceptLanguage": locale})));
        }
        calls.extend(
            self.timezone.iter().map(|zone| ("Emulation.setTimezoneOverride", json!({"timezoneId": zone}))),
        );
        if let Some(scheme) = self.color_scheme {
            calls.push((
                "Emulation.setEmulatedMedia",
                json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
            ));
        }
        calls.extend(self.interception());
        calls
    }

    /// Sends a service worker the settings that apply to its requests.
    pub fn post_to_worker(&self, worker: &Session) {
        self.interception().into_iter().for_each(|(method, params)| worker.post(method, params));
    }

    fn interception(&self) -> Option<(&'static str, Value)> {
        let urls = self.headers.keys().map(|origin| format!("{origin}/*"));
        let urls = urls.chain(self.proxy_login.as_ref().map(|_| "*".to_owned()));
        let patterns: Vec<Value> = urls.map(|url| json!({"urlPattern": url})).collect();
        (!patterns.is_empty())
            .then(|| ("Fetch.enable", json!({"patterns": patterns, "handleAuthRequests": true})))
    }

    /// Returns the call that resumes a paused request.
    pub(super) fn resume(&self, method: &str, paused: &Value) -> (&'static str, Value) {
        let mut params = json!({"requestId": paused["requestId"]});
        if method == "Fetch.authRequired" {
            params["authChallengeResponse"] =
                match self.proxy_login.as_ref().filter(|_| paused["authChallenge"]["source"] == "Proxy") {
                    Some((user, password)) => {
                        json!({"response": "ProvideCredentials", "username": user, "password": password})
                    }
                    None => json!({"response": "CancelAuth"}),
                };
            return ("Fetch.continueWithAuth", params);
        }
        if let Some(ours) =
            self.headers.get(&origin_of(paused["request"]["url"].as_str().unwrap_or_default()))
        {
            let theirs = paused["request"]["headers"].as_object().into_iter().flatten();
            let theirs = theirs.filter(|(name, _)| !ours.contains_key(&name.to_lowercase()));
            let all = theirs.map(|(name, value)| json!({"name": name, "value": value}));
            params["headers"] =
                all.chain(ours.iter().map(|(name, value)| json!({"name": name, "value": value}))).collect();
        }
        ("Fetch.continueRequest", params)
    }
}

fn origin_of(url: &str) -> String {
    Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}
