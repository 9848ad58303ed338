//! Reports the browser's network events to the session's log and to the tab that waits for them, and fetches bodies.

use base64::prelude::{BASE64_STANDARD, Engine};
use foveal_core::text::{shortened, truncated};
use foveal_protocol::command::REQUEST_TYPES;
use foveal_protocol::results::{Headers, SocketMessage, Timing};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Session;
use super::connection::Event;
use crate::network::headers::HeaderLines;
use crate::network::log::{CANCELLED, Entry, RequestLog};
use crate::page::network::{NewRequest, RequestKind, Requests};
use crate::page::tab::Tab;
use crate::page::tabs::Tabs;

/// How much of each tab's response bodies the browser keeps, in all and of one.
const KEPT_BYTES: usize = 64 << 20;
const LARGEST_KEPT_BODY: usize = 8 << 20;
/// A larger request body stays in the browser too.
const LARGEST_LOGGED_BODY: usize = 16 << 10;
const LONGEST_URL: usize = 8192;
const LONGEST_MESSAGE: usize = 16 << 10;

impl Session {
    /// Durable bodies outlast their page, and are kept even if the page never reads them.
    pub(super) fn follow_requests(&self, is_a_tab: bool) {
        let params = json!({
            "maxTotalBufferSize": KEPT_BYTES,
            "maxResourceBufferSize": LARGEST_KEPT_BODY,
            "maxPostDataSize": LARGEST_LOGGED_BODY,
            "enableDurableMessages": is_a_tab,
        });
        self.post("Network.enable", params);
    }

    pub async fn request_body(self, key: &str) -> Option<String> {
        let found: Value = self.call("Network.getRequestPostData", json!({"requestId": key})).await.ok()?;
        Some(shortened(found["postData"].as_str()?, LARGEST_KEPT_BODY).into())
    }

    pub async fn response_body(self, key: &str) -> Option<Vec<u8>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Body {
            body: String,
            base64_encoded: bool,
        }
        let Body { body, base64_encoded } =
            self.call("Network.getResponseBody", json!({"requestId": key})).await.ok()?;
        if base64_encoded { BASE64_STANDARD.decode(body).ok() } else { Some(body.into_bytes()) }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NetworkEvent {
    request_id: String,
    loader_id: String,
    frame_id: String,
    r#type: String,
    timestamp: f64,
    wall_time: f64,
    /// A WebSocket's.
    url: String,
    request: Request,
    response: Response,
    redirect_response: Option<Response>,
    headers: Headers,
    status_code: Option<u16>,
    data_length: u64,
    /// An event stream's.
    data: String,
    #[serde(alias = "errorMessage")]
    error_text: Option<String>,
    blocked_reason: Option<String>,
    cors_error_status: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request {
    method: String,
    url: String,
    headers: Headers,
    post_data: Option<String>,
    has_post_data: bool,
}

/// A response, or a WebSocket's message.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response {
    status: u16,
    status_text: String,
    protocol: String,
    headers: Headers,
    timing: Option<Phases>,
    opcode: u8,
    payload_data: String,
}

/// Milliseconds after `request_time`, or -1.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Phases {
    request_time: f64,
    dns_start: f64,
    dns_end: f64,
    connect_start: f64,
    connect_end: f64,
    ssl_start: f64,
    ssl_end: f64,
    send_start: f64,
    send_end: f64,
    receive_headers_end: f64,
}

/// `tab` is `None` for a shared worker.
pub(super) fn handle_network_event(tabs: &Tabs, tab: Option<&Tab>, event: &Event) -> Option<()> {
    let (name, params) = (event.method.strip_prefix("Network.")?, event.params::<NetworkEvent>()?);
    if let Some(tab) = tab {
        note_work(&mut tab.state().requests, name, event.session, &params);
    }
    let shared = &mut *tabs.shared();
    let failure = add_to_log(&mut shared.request_log, name, event.session, tab.map(|it| it.id), params)?;
    shared.console_log.add_message("request", &tabs.failure_line(failure));
    Some(())
}

fn note_work(requests: &mut Requests, name: &str, session: &str, params: &NetworkEvent) {
    match name {
        "requestWillBeSent" => {
            let kind = match params.r#type.as_str() {
                // A worker's requests have no loader, and no action waits for them.
                _ if params.loader_id.is_empty() => return,
                "Fetch" | "XHR" => RequestKind::Fetch,
                "Image" => RequestKind::Image,
                "Document" | "Script" | "Stylesheet" | "Font" => RequestKind::Resource,
                _ => return,
            };
            let (session, frame, loader) =
                (session.to_owned(), params.frame_id.clone(), params.loader_id.clone());
            let Request { method, url, .. } = &params.request;
            requests.start(
                params.request_id.clone(),
                method,
                url,
                NewRequest { kind, session, frame, loader },
            );
        }
        "responseReceived" | "dataReceived" => requests.receive(&params.request_id),
        "loadingFinished" | "loadingFailed" => requests.finish(&params.request_id),
        _ => {}
    }
}

/// Returns the request if this event is its failure.
fn add_to_log<'l>(
    log: &'l mut RequestLog,
    name: &str,
    session: &str,
    tab: Option<u64>,
    params: NetworkEvent,
) -> Option<&'l Entry> {
    let NetworkEvent { request_id: key, timestamp, request, response, .. } = params;
    let latest = log.latest(&key).map(|it| (it.id, it.has_sent_headers));
    let new = |kind, method: &str, url: &str| Entry {
        key: key.clone(),
        tab,
        session: session.into(),
        kind,
        method: method.into(),
        url: shortened(url, LONGEST_URL).into(),
        started: params.wall_time,
        clock: timestamp,
        ..Entry::default()
    };
    match name {
        "requestWillBeSent" if request.url.starts_with("data:") || request.url.starts_with("blob:") => {
            return None;
        }
        "requestWillBeSent" => {
            if let Some(((id, _), redirect)) = latest.zip(params.redirect_response) {
                log.update(id, |entry| {
                    note_response(entry, redirect, timestamp);
                    (entry.is_finished, entry.is_redirect) = (true, true);
                });
            }
            let kind = params.r#type.to_lowercase().replace("xhr", "fetch");
            log.add(Entry {
                request_headers: HeaderLines::of(&request.headers),
                request_body: request.post_data,
                has_request_body: request.has_post_data,
                ..new(
                    REQUEST_TYPES.into_iter().find(|it| *it == kind).unwrap_or("other"),
                    &request.method,
                    &request.url,
                )
            });
            return None;
        }
        "webSocketCreated" => {
            let now = jiff::Timestamp::now().as_duration().as_secs_f64();
            log.add(Entry { started: now, ..new("websocket", "GET", &params.url) });
            return None;
        }
        "requestWillBeSentExtraInfo" if latest.is_none_or(|(_, has_sent_headers)| has_sent_headers) => {
            log.early_facts(&key).sent_headers = Some(HeaderLines::of(&params.headers));
            return None;
        }
        "responseReceivedExtraInfo" if latest.is_none() => {
            log.early_facts(&key).response_headers = HeaderLines::of(&params.headers);
            return None;
        }
        _ => {}
    }
    let is_of_a_redirect = |it: &&Entry| {
        it.status == params.status_code
            && it.response_headers.get("location") == HeaderLines::of(&params.headers).get("location")
    };
    let redirect = params
        .status_code
        .filter(|it| (300..400).contains(it))
        .and_then(|_| log.redirect_before(&key))
        .filter(is_of_a_redirect);
    log.update(redirect.map(|it| it.id).or(latest.map(|it| it.0))?, |entry| {
        let ms = |entry: &Entry| (timestamp - entry.clock) * 1000.0;
        let message = |entry: &Entry, direction: &str, binary: bool, data: &str| SocketMessage {
            direction: direction.into(),
            ms: ms(entry) as u64,
            binary,
            data: shortened(data, LONGEST_MESSAGE).into(),
        };
        match name {
            "requestWillBeSentExtraInfo" => {
                (entry.request_headers, entry.has_sent_headers) = (HeaderLines::of(&params.headers), true)
            }
            "responseReceivedExtraInfo" => {
                entry.response_headers.complete_with(&HeaderLines::of(&params.headers))
            }
            "webSocketWillSendHandshakeRequest" => {
                (entry.request_headers, entry.clock) = (HeaderLines::of(&request.headers), timestamp)
            }
            "responseReceived" | "webSocketHandshakeResponseReceived" => {
                note_response(entry, response, timestamp)
            }
            "dataReceived" => entry.bytes += params.data_length,
            "webSocketFrameSent" => {
                entry.add_message(message(entry, "sent", response.opcode != 1, &response.payload_data))
            }
            "webSocketFrameReceived" => {
                entry.add_message(message(entry, "received", response.opcode != 1, &response.payload_data))
            }
            "eventSourceMessageReceived" => {
                entry.add_message(message(entry, "received", false, &params.data))
            }
            "webSocketClosed" => entry.is_finished = true,
            "loadingFinished" | "loadingFailed" | "webSocketFrameError" => {
                let cors = params.cors_error_status["corsError"].as_str().map(|it| format!("CORS: {it}"));
                let reason = cors.or(params.blocked_reason.filter(|it| it != "other"));
                let error = params.error_text.and_then(|error| match (error.as_str(), reason) {
                    // A download, and a response with no content, end in this way too.
                    ("net::ERR_ABORTED", _) => entry.status.is_none().then(|| CANCELLED.into()),
                    ("", reason) => reason.map(|it| format!("blocked: {it}")),
                    (_, Some(reason)) => Some(format!("{error} ({reason})")),
                    (_, None) => Some(truncated(&error, 200).into()),
                });
                // The browser's error page ends the same request once more, when it is left.
                entry.error = entry.error.take().or(error);
                let total = if entry.clock > 0.0 { tenths(ms(entry)).max(entry.timing.total) } else { 0.0 };
                entry.timing.receive = entry.status.map(|_| tenths(total - entry.timing.total));
                // A frame's or a worker's own document ends in its own session.
                (entry.timing.total, entry.is_finished, entry.session) = (total, true, session.into());
            }
            _ => {}
        }
    })
}

fn tenths(ms: f64) -> f64 {
    (ms.max(0.0) * 10.0).round() / 10.0
}

fn note_response(entry: &mut Entry, response: Response, clock: f64) {
    let earlier = std::mem::replace(&mut entry.response_headers, HeaderLines::of(&response.headers));
    entry.response_headers.complete_with(&earlier);
    (entry.status, entry.status_text, entry.protocol) =
        (Some(response.status), response.status_text, response.protocol);
    entry.timing = match response.timing.filter(|it| it.send_start >= 0.0) {
        None => Timing { total: tenths((clock - entry.clock) * 1000.0), ..Timing::default() },
        Some(it) => {
            let between = |start: f64, end: f64| (start >= 0.0).then(|| tenths(end - start));
            let queued = (it.request_time - entry.clock) * 1000.0;
            let first = [it.dns_start, it.connect_start]
                .into_iter()
                .find(|&start| start >= 0.0)
                .unwrap_or(it.send_start);
            Timing {
                blocked: Some(tenths(queued + first)),
                dns: between(it.dns_start, it.dns_end),
                connect: between(it.connect_start, it.connect_end),
                ssl: between(it.ssl_start, it.ssl_end),
                send: between(it.send_start, it.send_end),
                wait: between(it.send_end, it.receive_headers_end),
                receive: None,
                total: tenths(queued + it.receive_headers_end),
            }
        }
    };
}
