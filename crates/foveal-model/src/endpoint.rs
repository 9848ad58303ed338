//! Where a server is, and the credentials that may go to it.

use base64::prelude::{BASE64_STANDARD, Engine};
use foveal_core::error::{Code, Error, Result};
use foveal_core::secrets::Keys;
use foveal_core::text::{inert, one_line, shortened};
use foveal_os::Environment;
use percent_encoding::percent_decode_str;
use reqwest::RequestBuilder;
use reqwest::header::HeaderValue;
use url::Url;

use crate::api::Api;
use crate::choice::Choice;
use crate::http::{display_url, is_loopback, join_path};
use crate::provider::Provider;

pub(crate) const ANY_SERVER_KEY: &str = "FOVEAL_API_KEY";
const LONGEST_QUOTE: usize = 500;

/// A server and its credentials. It has no `Debug`, since it holds the key.
pub(crate) struct Endpoint {
    pub provider: Option<Provider>,
    pub api: Api,
    /// The base URLs to try, the likeliest first. There is always at least one.
    pub bases: Vec<Url>,
    pub key: Option<Key>,
    /// The user and password from the URL, as `Basic` authentication encodes them.
    login: Option<String>,
    secrets: Keys,
}

pub(crate) struct Key {
    pub variable: &'static str,
    pub value: String,
}

impl Endpoint {
    pub fn new(provider: Option<Provider>, api: Api, bases: Vec<Url>, key: Option<Key>) -> Self {
        let mut secrets = Keys::default();
        key.iter().for_each(|key| secrets.add(&key.value));
        Self { provider, api, bases, key, login: None, secrets }
    }

    pub fn chosen(choice: &Choice, environment: &Environment) -> Result<Self> {
        let given = choice.base_url.as_deref().map(parse).transpose()?;
        let provider = choice.provider.or(given.as_ref().and_then(Provider::at));
        let api = choice.api.unwrap_or_else(|| usual_api(provider, given.as_ref()));
        let mut bases = match &given {
            Some(url) => bases(url, api, provider),
            None => provider.map(Provider::bases).unwrap_or_default(),
        };
        if api == Api::OpenAi && Provider::Gemini.bases().first() == bases.first() {
            bases[0] = join_path(&bases[0], "openai");
        }
        let key = key(provider, &bases[0], environment)?;
        let mut endpoint = Self::new(provider, api, bases, key);
        given.iter().for_each(|url| endpoint.add_credentials(url));
        Ok(endpoint)
    }

    fn add_credentials(&mut self, url: &Url) {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (user, password) = (decoded(url.username()), url.password().map(decoded));
        if !user.is_empty() || password.is_some() {
            let login = BASE64_STANDARD.encode(format!("{user}:{}", password.as_deref().unwrap_or_default()));
            self.secrets.add(password.as_deref().unwrap_or(&user));
            self.secrets.add(&login);
            self.login = Some(login);
        }
        url.query_pairs().filter(|(name, _)| name != "api-version").for_each(|(_, it)| self.secrets.add(&it));
    }

    pub fn authorize(&self, mut request: RequestBuilder) -> RequestBuilder {
        let key = self.key.as_ref().map(|key| key.value.as_str());
        let mut authorization = self.login.as_ref().map(|login| format!("Basic {login}"));
        let mut own = None;
        match self.api {
            Api::Anthropic => {
                (request, own) = (request.header("anthropic-version", "2023-06-01"), Some("x-api-key"))
            }
            Api::Gemini => own = Some("x-goog-api-key"),
            _ => authorization = authorization.or(key.map(|key| format!("Bearer {key}"))),
        }
        for (name, value) in
            [("authorization", authorization.as_deref())].into_iter().chain(own.map(|name| (name, key)))
        {
            if let Some(mut value) = value.and_then(|it| HeaderValue::from_str(it).ok()) {
                value.set_sensitive(true);
                request = request.header(name, value);
            }
        }
        request
    }

    pub fn scrub(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.secrets.mask(&mut text);
        text
    }

    /// Prepares a server's words for a message. They are scrubbed first, since a cut could leave half a key.
    pub fn quote(&self, said: &str) -> String {
        inert(&shortened(&one_line(&self.scrub(said)), LONGEST_QUOTE))
    }
}

/// A provider's name with another address often means a gateway, and those speak Chat Completions.
fn usual_api(provider: Option<Provider>, given: Option<&Url>) -> Api {
    let is_elsewhere = provider.zip(given).is_some_and(|(provider, url)| !provider.owns(url));
    let path = given.map_or("", |it| it.path().trim_end_matches('/'));
    if let Some(named) = Api::of_path(path).filter(|_| provider != Some(Provider::Anthropic)) {
        return named;
    }
    match provider {
        Some(Provider::Anthropic) => Api::Anthropic,
        Some(Provider::Ollama) => Api::Ollama,
        Some(Provider::OpenAi) if !is_elsewhere => Api::Responses,
        Some(Provider::Gemini) if !is_elsewhere && !path.ends_with("/openai") => Api::Gemini,
        _ => Api::OpenAi,
    }
}

fn parse(text: &str) -> Result<Url> {
    let url = match text.contains("://") {
        true => Url::parse(text),
        false => Url::parse(&format!("http://{text}")).and_then(|url| match url.port() {
            None if !is_loopback(&url) => Url::parse(&format!("https://{text}")),
            _ => Ok(url),
        }),
    };
    // The text is not repeated: it may hold a password.
    let refusal = |cause: &dyn std::fmt::Display| {
        Error::bad_input(format!("the base URL cannot be used: {cause}"), "write it as http://HOST:PORT/v1")
    };
    match url {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Ok(_) => Err(refusal(&"it is neither http nor https")),
        Err(error) => Err(refusal(&error)),
    }
}

/// Returns the likeliest base of an OpenAI-compatible server, with the login and the query that were given.
pub fn base_url(text: &str) -> Result<Url> {
    let mut url = parse(text.trim())?;
    let bases = bases(&url, Api::OpenAi, Provider::at(&url));
    url.set_path(bases[0].path());
    Ok(url)
}

pub(crate) fn without_credentials(text: &str) -> String {
    parse(text).map_or_else(|error| error.message, |url| display_url(&url))
}

/// Returns the bases to try. People give one with or without its version, or the whole address of a request.
fn bases(given: &Url, api: Api, provider: Option<Provider>) -> Vec<Url> {
    let path = given.path().trim_end_matches('/');
    let is_version =
        |it: &str| it.strip_prefix('v').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let preset = provider.filter(|it| it.owns(given)).map(|it| it.bases()[0].path().to_owned());
    let whole =
        ["/chat/completions", "/messages", "/responses"].iter().find_map(|end| path.strip_suffix(end));
    let whole = whole.or(path.split_once("/models/").filter(|_| api == Api::Gemini).map(|it| it.0));
    let paths = match (whole, preset) {
        (Some(base), _) => vec![base.into()],
        (_, Some(preset)) if preset.starts_with(path) => vec![preset],
        _ if path.split('/').any(is_version) => vec![path.into()],
        _ if api == Api::Gemini => vec![format!("{path}/v1beta"), path.into()],
        _ if path.is_empty() || api == Api::Anthropic => vec![format!("{path}/v1"), path.into()],
        _ => vec![path.into(), format!("{path}/v1")],
    };
    let at = |path: String| {
        let mut url = given.clone();
        let _ = (url.set_username(""), url.set_password(None));
        url.set_path(&path);
        url
    };
    paths.into_iter().map(at).collect()
}

/// Finds the API key. A provider's key goes elsewhere only if the user named that provider, and never in the clear.
fn key(provider: Option<Provider>, base: &Url, environment: &Environment) -> Result<Option<Key>> {
    let own = provider.map(Provider::key_variables).unwrap_or_default();
    let is_own_host = provider.is_some_and(|it| it.is_hosted() && it.owns(base));
    let variables = match is_own_host {
        true => [own, &[ANY_SERVER_KEY]].concat(),
        false if base.scheme() == "https" || is_loopback(base) => [&[ANY_SERVER_KEY], own].concat(),
        false => vec![ANY_SERVER_KEY],
    };
    let value = |variable| environment.get(variable).map(str::trim).filter(|it| !it.is_empty());
    match variables.into_iter().find_map(|variable| Some((variable, value(variable)?))) {
        Some((variable, value)) if value.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') => {
            Ok(Some(Key { variable, value: value.into() }))
        }
        Some((variable, _)) => Err(Error::bad_input(
            format!("{variable} holds characters that no key has"),
            "copy the key again",
        )),
        None if is_own_host => {
            Err(Error::new(Code::Unavailable, format!("{} needs a key", display_url(base)))
                .hint(format!("set {}", own.join(" or "))))
        }
        None => Ok(None),
    }
}
