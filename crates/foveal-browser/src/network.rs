//! Which requests are an action's work, and which are the page polling.

use std::collections::HashMap;
use std::time::Duration;

use foveal_core::text::shortened;
use serde::Deserialize;
use tokio::time::Instant;

use crate::cdp::Event;

/// A request this soon after input is its answer, even to an address that the page also polls.
const PROMPT: Duration = Duration::from_millis(60);
/// A body that nobody reads never finishes, so silence after the headers counts as the end.
/// The page's hooks wait for a body that is being read.
const SILENCE_AFTER_HEADERS: Duration = Duration::from_millis(120);
const LONGEST_FOR_AN_IMAGE: Duration = Duration::from_millis(500);
/// An address asked for this often with no action behind it is being polled.
const POLLED_AFTER: u8 = 2;
/// Within one action, it takes this many in a row.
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
    sent: Sent,
    address: String,
    session: String,
    frame: String,
    loader: String,
    is_work: bool,
    is_fetch: bool,
    /// When to stop waiting for it, if not only when it ends.
    given_up_at: Option<Instant>,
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
struct Notice {
    request_id: String,
    #[serde(default)]
    loader_id: String,
    #[serde(default)]
    frame_id: String,
    #[serde(default)]
    r#type: String,
    request: Option<Sent>,
    response: Option<Answered>,
    error_text: Option<String>,
}

#[derive(Deserialize)]
struct Answered {
    status: u16,
}

#[derive(Deserialize)]
struct Sent {
    method: String,
    url: String,
}

impl Requests {
    pub fn begin_action(&mut self) {
        for request in self.in_flight.values_mut() {
            request.is_work = false;
            // Still open between two actions: a long poll, whose next round is no action's doing.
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
        self.in_flight.values().any(|it| it.is_work && it.given_up_at.is_none_or(|at| at > now))
    }

    /// The next moment at which `is_busy` may turn false with no event.
    pub fn next_expiry(&self) -> Option<Instant> {
        let now = Instant::now();
        self.in_flight
            .values()
            .filter(|it| it.is_work)
            .filter_map(|it| it.given_up_at)
            .filter(|&at| at > now)
            .min()
    }

    pub fn forget_session(&mut self, session: &str) {
        self.in_flight.retain(|_, it| it.session != session);
    }

    pub fn forget_frame(&mut self, frame: &str) {
        self.in_flight.retain(|_, it| it.frame != frame);
    }

    /// A new main document: the old one's requests will never be heard of again.
    pub fn keep_only(&mut self, loader: &str) {
        self.in_flight.retain(|_, it| it.loader == loader);
        self.idle_counts.clear();
        self.finished_in_action.clear();
    }

    /// Gives the request, if this event says that it failed.
    pub fn hear(&mut self, event: &Event) -> Option<FailedRequest> {
        match event.method {
            "Network.requestWillBeSent" => self.start(event.params()?, event.session).and(None),
            "Network.responseReceived" | "Network.dataReceived" => {
                let notice: Notice = event.params()?;
                let request = self.in_flight.get_mut(&notice.request_id)?;
                if request.is_fetch {
                    request.given_up_at = Some(Instant::now() + SILENCE_AFTER_HEADERS);
                }
                notice.response.filter(|it| it.status >= 400).map(|it| request.failure(it.status.to_string()))
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                let notice: Notice = event.params()?;
                let request = self.in_flight.remove(&notice.request_id)?;
                self.work_events += u64::from(request.is_work);
                if request.is_work
                    && count(&mut self.finished_in_action, &request.address) == REPEATS_IN_AN_ACTION
                {
                    self.idle_counts.insert(request.address.clone(), POLLED_AFTER);
                }
                // The page itself called an aborted one off.
                notice
                    .error_text
                    .filter(|cause| cause != "net::ERR_ABORTED")
                    .map(|cause| request.failure(cause))
            }
            _ => None,
        }
    }

    fn start(&mut self, notice: Notice, session: &str) -> Option<()> {
        let is_fetch = matches!(notice.r#type.as_str(), "Fetch" | "XHR");
        let is_image = notice.r#type == "Image";
        let matters = is_fetch
            || is_image
            || matches!(notice.r#type.as_str(), "Document" | "Script" | "Stylesheet" | "Font");
        // A worker's script has no loader, and ends in a session that is not ours.
        (matters && !notice.loader_id.is_empty()).then_some(())?;
        let mut sent = notice.request?;
        sent.url = shortened(&sent.url, LONGEST_URL).into();
        let address = address_of(&sent.url);
        let is_polled =
            is_fetch && self.idle_counts.get(&address).is_some_and(|&count| count >= POLLED_AFTER);
        let is_work = self.acting_since.is_some_and(|since| !is_polled || since.elapsed() < PROMPT);
        if self.acting_since.is_none() && is_fetch {
            count(&mut self.idle_counts, &address);
        }
        self.work_events += u64::from(is_work);
        let given_up_at = is_image.then(|| Instant::now() + LONGEST_FOR_AN_IMAGE);
        let (session, frame, loader) = (session.to_owned(), notice.frame_id, notice.loader_id);
        self.in_flight.insert(
            notice.request_id,
            Request { sent, address, session, frame, loader, is_work, is_fetch, given_up_at },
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

/// The URL without the digits of its query, where polls keep their clocks and counters.
fn address_of(url: &str) -> String {
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    path.chars().chain(query.chars().filter(|c| !c.is_ascii_digit())).take(300).collect()
}
