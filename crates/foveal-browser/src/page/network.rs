//! Tracks requests, and tells those that an action caused from the page's own polling.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

/// A request this soon after input counts as caused by it, even to an address that the page also polls.
const INPUT_RESPONSE_WINDOW: Duration = Duration::from_millis(60);
/// A body that nobody reads never finishes, so silence after the headers counts as the end.
/// The page's hooks wait for a body that is being read.
const SILENCE_AFTER_HEADERS: Duration = Duration::from_millis(120);
const LONGEST_FOR_AN_IMAGE: Duration = Duration::from_millis(500);
/// An address asked for this often with no action behind it is being polled.
const POLLED_AFTER: u8 = 2;
/// An address that is requested this often after one input is being polled too.
const REPEATS_AFTER_INPUT: u8 = 4;
const MOST_REMEMBERED: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum RequestKind {
    Fetch,
    Image,
    /// A document, a script, a style sheet or a font.
    Resource,
}

pub struct NewRequest {
    pub kind: RequestKind,
    pub session: String,
    pub frame: String,
    /// Identifies the document that made the request.
    pub loader: String,
}

struct Request {
    sent: NewRequest,
    address: String,
    /// The current action caused it, and so waits for it.
    is_work: bool,
    /// When to stop waiting for it, if not only when it ends.
    expires_at: Option<Instant>,
}

#[derive(Default)]
pub struct Requests {
    in_flight: HashMap<String, Request>,
    /// When the current action last gave input.
    acting_since: Option<Instant>,
    counts_while_idle: HashMap<String, u8>,
    finished_since_input: HashMap<String, u8>,
    /// Counts the starts and ends of work, so that a waiter can tell that nothing happened meanwhile.
    pub work_event_count: u64,
}

impl Requests {
    pub fn begin_action(&mut self) {
        for request in self.in_flight.values_mut() {
            // A request that stays open between two actions is a long poll, and no action causes its next round. The
            // page's hooks wait for those that input does cause.
            request.is_work = false;
            if request.sent.kind == RequestKind::Fetch {
                self.counts_while_idle.insert(request.address.clone(), POLLED_AFTER);
            }
        }
        self.note_input();
    }

    pub fn note_input(&mut self) {
        self.acting_since = Some(Instant::now());
        self.finished_since_input.clear();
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
        self.in_flight.retain(|_, it| it.sent.session != session);
    }

    pub fn forget_frame(&mut self, frame: &str) {
        self.in_flight.retain(|_, it| it.sent.frame != frame);
    }

    /// Forgets the requests of earlier main documents, for which no more events will come.
    pub fn forget_earlier_documents(&mut self, loader: &str) {
        self.in_flight.retain(|_, it| it.sent.loader == loader);
        self.counts_while_idle.clear();
        self.finished_since_input.clear();
    }

    /// Records that headers or data have arrived.
    pub fn receive(&mut self, id: &str) {
        if let Some(request) = self.in_flight.get_mut(id).filter(|it| it.sent.kind == RequestKind::Fetch) {
            request.expires_at = Some(Instant::now() + SILENCE_AFTER_HEADERS);
        }
    }

    pub fn finish(&mut self, id: &str) {
        if let Some(request) = self.in_flight.remove(id).filter(|it| it.is_work) {
            self.work_event_count += 1;
            count(&mut self.finished_since_input, &request.address);
        }
    }

    pub fn start(&mut self, id: String, method: &str, url: &str, sent: NewRequest) {
        let (is_fetch, is_image) = (sent.kind == RequestKind::Fetch, sent.kind == RequestKind::Image);
        let address = format!("{method} {}", address_of(url));
        let reaches =
            |counts: &HashMap<String, u8>, least: u8| counts.get(&address).is_some_and(|&it| it >= least);
        let is_polled = is_fetch
            && (reaches(&self.counts_while_idle, POLLED_AFTER)
                || reaches(&self.finished_since_input, REPEATS_AFTER_INPUT));
        let is_work =
            self.acting_since.is_some_and(|since| !is_polled || since.elapsed() < INPUT_RESPONSE_WINDOW);
        if self.acting_since.is_none() && is_fetch {
            count(&mut self.counts_while_idle, &address);
        }
        self.work_event_count += u64::from(is_work);
        let expires_at = is_image.then(|| Instant::now() + LONGEST_FOR_AN_IMAGE);
        self.in_flight.insert(id, Request { sent, address, is_work, expires_at });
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
