//! Tracks requests, and tells those that an action caused from the page's own polling.

use std::collections::HashMap;
use std::time::Duration;

use foveal_core::text::shortened;
use serde::Deserialize;
use tokio::time::Instant;

use crate::cdp::Event;

/// A request this soon after input counts as caused by it, even to an address that the page also polls.
const INPUT_RESPONSE_WINDOW: Duration = Duration::from_millis(60);
/// A body that nobody reads never finishes, so silence after the headers counts as the end.
/// The page's hooks wait for a body that is being read.
const SILENCE_AFTER_HEADERS: Duration = Duration::from_millis(120);
const LONGEST_FOR_AN_IMAGE: Duration = Duration::from_millis(500);
/// An address asked for this often with no action behind it is being polled.
const POLLED_AFTER: u8 = 2;
/// An address that is requested this often within one action is being polled too.
const REPEATS_IN_AN_ACTION: u8 = 4;
const MOST_REMEMBERED: usize = 1000;
const LONGEST_URL: usize = 2000;

pub struct FailedRequest {
    pub method: String,
    pub url: String,
    pub cause: String,
}

impl Request {
    fn failure(&self, cause: String) -> FailedRequest {
        FailedRequest { method: self.sent.method.clone(), url: self.sent.url.clone(), cause }
    }
}

struct Request {
    sent: RequestLine,
    address: String,
    session: String,
    frame: String,
    loader: String,
    is_work: bool,
    is_fetch: bool,
    /// When to stop waiting for it, if not only when it ends.
    expires_at: Option<Instant>,
}

#[derive(Default)]
pub struct Requests {
    in_flight: HashMap<String, Request>,
    /// When the current action last gave input.
    acting_since: Option<Instant>,
    idle_counts: HashMap<String, u8>,
    finished_in_action: HashMap<String, u8>,
    /// Counts the starts and ends of work, so that a waiter can tell that nothing happened meanwhile.
    pub work_events: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NetworkEvent {
    request_id: String,
    #[serde(default)]
    loader_id: String,
    #[serde(default)]
    frame_id: String,
    #[serde(default)]
    r#type: String,
    request: Option<RequestLine>,
    response: Option<Response>,
    error_text: Option<String>,
}

#[derive(Deserialize)]
struct Response {
    status: u16,
}

#[derive(Deserialize)]
struct RequestLine {
    method: String,
    url: String,
}

impl Requests {
    pub fn begin_action(&mut self) {
        for request in self.in_flight.values_mut() {
            request.is_work = false;
            // A request that stays open between two actions is a long poll, and no action causes its next round.
            if request.is_fetch {
                self.idle_counts.insert(request.address.clone(), POLLED_AFTER);
            }
        }
        self.finished_in_action.clear();
        self.note_input();
    }

    pub fn note_input(&mut self) {
        self.acting_since = Some(Instant::now());
    }

    pub fn end_action(&mut self) {
        self.acting_since = None;
    }

    /// Whether any work is in flight.
    pub fn is_busy(&self) -> bool {
        let now = Instant::now();
        self.in_flight.values().any(|it| it.is_work && it.expires_at.is_none_or(|at| at > now))
    }

    /// Returns the next moment at which `is_busy` may turn false with no event.
    pub fn next_expiry(&self) -> Option<Instant> {
        let now = Instant::now();
        self.in_flight
            .values()
            .filter(|it| it.is_work)
            .filter_map(|it| it.expires_at)
            .filter(|&at| at > now)
            .min()
    }

    pub fn forget_session(&mut self, session: &str) {
        self.in_flight.retain(|_, it| it.session != session);
    }

    pub fn forget_frame(&mut self, frame: &str) {
        self.in_flight.retain(|_, it| it.frame != frame);
    }

    /// Forgets the requests of earlier main documents, for which no more events will come.
    pub fn keep_only(&mut self, loader: &str) {
        self.in_flight.retain(|_, it| it.loader == loader);
        self.idle_counts.clear();
        self.finished_in_action.clear();
    }

    /// Handles a network event. Returns the request if the event says that it failed.
    pub fn handle_event(&mut self, event: &Event) -> Option<FailedRequest> {
        match event.method {
            "Network.requestWillBeSent" => self.start(event.params()?, event.session).and(None),
            "Network.responseReceived" | "Network.dataReceived" => {
                let params: NetworkEvent = event.params()?;
                let request = self.in_flight.get_mut(&params.request_id)?;
                if request.is_fetch {
                    request.expires_at = Some(Instant::now() + SILENCE_AFTER_HEADERS);
                }
                params.response.filter(|it| it.status >= 400).map(|it| request.failure(it.status.to_string()))
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                let params: NetworkEvent = event.params()?;
                let request = self.in_flight.remove(&params.request_id)?;
                self.work_events += u64::from(request.is_work);
                if request.is_work
                    && count(&mut self.finished_in_action, &request.address) == REPEATS_IN_AN_ACTION
                {
                    self.idle_counts.insert(request.address.clone(), POLLED_AFTER);
                }
                // An aborted request was cancelled by the page itself.
                params
                    .error_text
                    .filter(|cause| cause != "net::ERR_ABORTED")
                    .map(|cause| request.failure(cause))
            }
            _ => None,
        }
    }

    fn start(&mut self, params: NetworkEvent, session: &str) -> Option<()> {
        let is_fetch = matches!(params.r#type.as_str(), "Fetch" | "XHR");
        let is_image = params.r#type == "Image";
        let matters = is_fetch
            || is_image
            || matches!(params.r#type.as_str(), "Document" | "Script" | "Stylesheet" | "Font");
        // A worker's script has no loader, and ends in a session that is not ours.
        (matters && !params.loader_id.is_empty()).then_some(())?;
        let mut sent = params.request?;
        sent.url = shortened(&sent.url, LONGEST_URL).into();
        let address = address_of(&sent.url);
        let is_polled =
            is_fetch && self.idle_counts.get(&address).is_some_and(|&count| count >= POLLED_AFTER);
        let is_work =
            self.acting_since.is_some_and(|since| !is_polled || since.elapsed() < INPUT_RESPONSE_WINDOW);
        if self.acting_since.is_none() && is_fetch {
            count(&mut self.idle_counts, &address);
        }
        self.work_events += u64::from(is_work);
        let expires_at = is_image.then(|| Instant::now() + LONGEST_FOR_AN_IMAGE);
        let (session, frame, loader) = (session.to_owned(), params.frame_id, params.loader_id);
        self.in_flight.insert(
            params.request_id,
            Request { sent, address, session, frame, loader, is_work, is_fetch, expires_at },
        );
        Some(())
    }
}

fn count(counts: &mut HashMap<String, u8>, address: &str) -> u8 {
    if counts.len() > MOST_REMEMBERED {
        counts.clear();
    }
    let count = counts.entry(address.to_owned()).or_default();
    *count = count.saturating_add(1);
    *count
}

/// Returns the URL without the digits of its query, where polls keep their clocks and counters.
fn address_of(url: &str) -> String {
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    path.chars().chain(query.chars().filter(|c| !c.is_ascii_digit())).take(300).collect()
}
