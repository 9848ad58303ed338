//! Writes and reads HAR 1.2, the format in which browsers' tools save requests.

use base64::prelude::{BASE64_STANDARD, Engine};
use foveal_protocol::results::Headers;
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::Masking;
use super::log::Entry;
use super::masking::RequestMask;
use crate::page::tabs::Tabs;

/// Past this size of the file, further bodies are left out.
const MOST_BYTES_WITH_BODIES: usize = 40 << 20;
const BODIES_AT_ONCE: usize = 4;

/// Returns the file, and how many of its responses lack their body.
pub async fn write(tabs: &Tabs, ids: &[u64], masking: Masking<'_>) -> (Vec<u8>, usize) {
    let own_headers = tabs.shared().settings.interception.header_names();
    let creator = json!({"name": "foveal", "version": env!("CARGO_PKG_VERSION")});
    let mut file = format!(r#"{{"log":{{"version":"1.2","creator":{creator},"entries":["#).into_bytes();
    let with_bodies = |entry: Entry| async {
        let bodies = tokio::join!(tabs.request_body(&entry), tabs.response_body(&entry));
        (entry, bodies)
    };
    let entries = stream::iter(ids.iter().filter_map(|&id| tabs.request(id).ok()));
    let (mut entries, mut without_a_body, mut separator) =
        (entries.map(with_bodies).buffered(BODIES_AT_ONCE), 0, "\n");
    while let Some((entry, (sent, received))) = entries.next().await {
        let received = received.filter(|it| file.len() + it.len() <= MOST_BYTES_WITH_BODIES);
        without_a_body += usize::from(received.is_none() && entry.bytes > 0 && entry.messages.is_empty());
        let item = entry_json(&entry, sent, received, &masking.for_request(&entry, &own_headers));
        file.extend(format!("{}{item}", std::mem::replace(&mut separator, ",\n")).bytes());
    }
    file.extend(b"\n]}}\n");
    (file, without_a_body)
}

fn pairs<N: AsRef<str>, V: AsRef<str>>(pairs: impl Iterator<Item = (N, V)>) -> Value {
    pairs.map(|(name, value)| json!({"name": name.as_ref(), "value": value.as_ref()})).collect()
}

fn header_list(headers: &Headers) -> Value {
    pairs(headers.iter().flat_map(|(name, values)| values.split('\n').map(move |value| (name, value))))
}

fn cookie_list<'a>(cookies: impl Iterator<Item = &'a str>) -> Value {
    pairs(cookies.filter_map(|it| it.trim().split_once('=')))
}

fn entry_json(entry: &Entry, sent: Option<String>, received: Option<Vec<u8>>, mask: &RequestMask) -> Value {
    let (url, timing) = (mask.text(&entry.url), entry.timing);
    let [asked, answered] = [&entry.request_headers, &entry.response_headers].map(|it| mask.headers(it));
    let header = |headers: &Headers, name: &str| headers.get(name).cloned().unwrap_or_default();
    let version = if entry.protocol.is_empty() { "HTTP/1.1".into() } else { entry.protocol.to_uppercase() };
    let mut content = json!({"size": received.as_ref().map_or(entry.bytes, |it| it.len() as u64), "mimeType": header(&answered, "content-type")});
    match received.map(String::from_utf8) {
        Some(Ok(text)) => content["text"] = mask.text(&text).into(),
        Some(Err(binary)) => {
            (content["text"], content["encoding"]) =
                (BASE64_STANDARD.encode(binary.as_bytes()).into(), "base64".into())
        }
        None => {}
    }
    let started = jiff::Timestamp::from_millisecond((entry.started * 1000.0) as i64).unwrap_or_default();
    let phases = [timing.blocked, timing.dns, timing.connect, timing.send, timing.wait, timing.receive];
    let counted: f64 = phases.into_iter().flatten().sum();
    let wait = timing.wait.unwrap_or((timing.total - counted).max(0.0));
    let mut item = json!({
        "startedDateTime": format!("{started:.3}"),
        "time": counted + wait - timing.wait.unwrap_or(0.0),
        "request": {
            "method": entry.method,
            "url": url,
            "httpVersion": version,
            "cookies": cookie_list(header(&asked, "cookie").split(';')),
            "headers": header_list(&asked),
            "queryString": Url::parse(&url).map_or(json!([]), |url| pairs(url.query_pairs())),
            "headersSize": -1,
            "bodySize": sent.as_ref().map_or(0, String::len),
        },
        "response": {
            "status": entry.status.unwrap_or(0),
            "statusText": entry.status_text,
            "httpVersion": version,
            "cookies": cookie_list(header(&answered, "set-cookie").lines().filter_map(|it| it.split(';').next())),
            "headers": header_list(&answered),
            "content": content,
            "redirectURL": header(&answered, "location"),
            "headersSize": -1,
            "bodySize": -1,
        },
        "cache": {},
        "timings": {
            "blocked": timing.blocked.unwrap_or(-1.0),
            "dns": timing.dns.unwrap_or(-1.0),
            "connect": timing.connect.unwrap_or(-1.0),
            "ssl": timing.ssl.unwrap_or(-1.0),
            "send": timing.send.unwrap_or(0.0),
            "wait": wait,
            "receive": timing.receive.unwrap_or(0.0),
        },
        "_resourceType": entry.kind,
    });
    if let Some(text) = sent {
        item["request"]["postData"] =
            json!({"mimeType": header(&asked, "content-type"), "text": mask.text(&text)});
    }
    if let Some(error) = &entry.error {
        item["response"]["_error"] = error.as_str().into();
    }
    if entry.kind == "websocket" {
        let messages = entry.messages.iter().map(|it| {
            let (kind, time) = (if it.direction == "sent" { "send" } else { "receive" }, entry.started + it.ms as f64 / 1000.0);
            json!({"type": kind, "time": time, "opcode": if it.binary { 2 } else { 1 }, "data": mask.text(&it.data)})
        });
        item["_webSocketMessages"] = messages.collect();
    }
    item
}

#[derive(Deserialize)]
struct File {
    log: Log,
}

#[derive(Deserialize)]
struct Log {
    entries: Vec<SavedEntry>,
}

#[derive(Deserialize)]
pub struct SavedEntry {
    pub request: SavedRequest,
    pub response: SavedResponse,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedRequest {
    pub method: String,
    pub url: String,
    pub post_data: Option<Content>,
}

#[derive(Deserialize)]
pub struct SavedResponse {
    /// It is 0 or less if no response came.
    pub status: i32,
    #[serde(default)]
    pub headers: Vec<Pair>,
    #[serde(default)]
    pub content: Content,
}

#[derive(Deserialize)]
pub struct Pair {
    pub name: String,
    pub value: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Content {
    pub text: Option<String>,
    pub encoding: Option<String>,
    pub mime_type: Option<String>,
    pub size: Option<f64>,
}

/// Returns the entries, or why the text is no HAR file. The parser's own message could quote a cookie.
pub fn parse(text: &str) -> Result<Vec<SavedEntry>, String> {
    let file: File = crate::json::parse(text).map_err(|error| match error.is_data() {
        true => format!("line {} is not in the form of a HAR file, with `log.entries`", error.line()),
        false => format!("it is not JSON, from line {}", error.line()),
    })?;
    Some(file.log.entries).filter(|it| !it.is_empty()).ok_or_else(|| "it has no entries".into())
}
