//! Which headers cross the proxy, and what it reads from them.

use axum::http::{HeaderMap, HeaderName, HeaderValue, header};

const CONVERSATION: &str = "x-foveal-conversation";
/// The SDKs of OpenAI and Anthropic put their count of retries in this header.
const RETRY_COUNT: &str = "x-stainless-retry-count";
const HOP_BY_HOP: [&str; 9] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];
/// The proxy handles these headers itself, or sets them again.
const NOT_FORWARDED: [&str; 4] = ["host", "content-length", "expect", CONVERSATION];

fn text(value: &HeaderValue) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(value.as_bytes())
}

/// The items of a header that is a list, in lower case.
pub fn listed(headers: &HeaderMap, name: HeaderName) -> Vec<String> {
    let values: Vec<_> = headers.get_all(name).iter().map(text).collect();
    values.iter().flat_map(|it| it.split(',')).map(|it| it.trim().to_lowercase()).collect()
}

fn end_to_end(headers: &HeaderMap) -> impl Iterator<Item = (&HeaderName, &HeaderValue)> {
    let named = listed(headers, header::CONNECTION);
    let is_hop = move |name: &str| HOP_BY_HOP.contains(&name) || named.iter().any(|it| it == name);
    headers.iter().filter(move |(name, _)| !is_hop(name.as_str()))
}

pub fn for_upstream(headers: &HeaderMap, token: &str) -> HeaderMap {
    let kept = end_to_end(headers).filter(|(name, _)| !NOT_FORWARDED.contains(&name.as_str()));
    let kept = kept.filter(|(name, value)| !holds_the_token(name, value, token));
    kept.map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn holds_the_token(name: &HeaderName, value: &HeaderValue, token: &str) -> bool {
    let given = text(value);
    is_credential_name(name.as_str()) && given.split_whitespace().any(|word| word == token)
        || name == header::REFERER && given.contains("token=")
}

pub fn for_client(headers: &HeaderMap) -> HeaderMap {
    let mut kept: HeaderMap = end_to_end(headers).map(|(name, it)| (name.clone(), it.clone())).collect();
    let kinds = listed(headers, header::CONTENT_TYPE);
    // The media type must match exactly, since a browser runs the scripts in a type such as `application/json+xml`.
    let is_data = |kind: &String| {
        matches!(kind.split(';').next().map(str::trim), Some("application/json" | "text/event-stream"))
    };
    // A page from the upstream would otherwise have the dashboard's origin, and with it the stored key.
    if kinds.is_empty() || !kinds.iter().all(is_data) {
        kept.append(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static("sandbox"));
    }
    kept
}

pub fn conversation(headers: &HeaderMap) -> Option<String> {
    headers.get(CONVERSATION).map(|it| text(it).trim().to_owned()).filter(|it| !it.is_empty())
}

pub fn says_retry(headers: &HeaderMap) -> bool {
    headers.get(RETRY_COUNT).and_then(|it| text(it).parse::<u32>().ok()).is_some_and(|count| count > 0)
}

pub fn is_credential_name(name: &str) -> bool {
    let name = name.to_lowercase();
    ["auth", "key", "token", "secret"].iter().any(|word| name.contains(word))
}

/// Returns the credentials in the headers, without a scheme such as `Bearer`.
pub fn keys(headers: &HeaderMap) -> impl Iterator<Item = String> {
    let values = headers.iter().filter(|(name, _)| is_credential_name(name.as_str()));
    values.filter_map(|(_, value)| text(value).split_whitespace().last().map(String::from))
}
