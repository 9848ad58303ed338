//! The session's requests, within a bound on memory. Response bodies stay in the browser until they are asked for.

use std::collections::{HashMap, VecDeque};

use foveal_protocol::results::{RequestSummary, SocketMessage, Timing};

use super::headers::HeaderLines;

/// Past this, the oldest requests are forgotten.
const MOST_BYTES: usize = 24 << 20;
const MOST_MESSAGE_BYTES: usize = 1 << 20;
const MOST_EARLY_FACTS: usize = 1000;
const MOST_FAILURES_TOLD: usize = 5;
/// The error of a request that the page itself has cancelled, which is no failure.
pub const CANCELLED: &str = "cancelled";

#[derive(Debug, Clone, Default)]
pub struct Entry {
    pub id: u64,
    /// The browser's id, which the requests of a chain of redirects share.
    pub key: String,
    /// `None` for a shared worker's.
    pub tab: Option<u64>,
    /// The session that can give its bodies.
    pub session: String,
    pub kind: &'static str,
    pub method: String,
    pub url: String,
    pub protocol: String,
    /// In seconds since 1970.
    pub started: f64,
    /// The same moment on the browser's own clock.
    pub clock: f64,
    pub request_headers: HeaderLines,
    pub request_body: Option<String>,
    pub has_request_body: bool,
    pub status: Option<u16>,
    pub status_text: String,
    pub response_headers: HeaderLines,
    pub bytes: u64,
    pub error: Option<String>,
    pub timing: Timing,
    pub is_finished: bool,
    pub is_routed: bool,
    /// A redirect has no body that the browser could give.
    pub is_redirect: bool,
    /// The headers are those that were sent, with cookies, and not only those that the page gave.
    pub has_sent_headers: bool,
    pub messages: VecDeque<SocketMessage>,
    pub message_bytes: usize,
    pub messages_dropped: usize,
}

impl Entry {
    pub fn has_failed(&self) -> bool {
        self.status.is_some_and(|it| it >= 400) || self.error.as_ref().is_some_and(|it| it != CANCELLED)
    }

    /// Returns the status, or what went wrong instead.
    pub fn outcome(&self) -> String {
        let error = self.error.clone().filter(|it| it != CANCELLED);
        error.or(self.status.map(|it| it.to_string())).unwrap_or_default()
    }

    /// The browser asks for an icon by itself, on every site.
    fn is_worth_telling(&self) -> bool {
        self.has_failed() && !matches!(self.kind, "other" | "media") && !self.url.ends_with("/favicon.ico")
    }

    pub fn add_message(&mut self, message: SocketMessage) {
        let size = |it: &SocketMessage| it.data.len() + size_of::<SocketMessage>();
        self.message_bytes += size(&message);
        self.messages.push_back(message);
        while self.message_bytes > MOST_MESSAGE_BYTES {
            self.message_bytes -= self.messages.pop_front().as_ref().map_or(self.message_bytes, size);
            self.messages_dropped += 1;
        }
    }

    pub fn summary(&self) -> RequestSummary {
        RequestSummary {
            id: self.id,
            method: self.method.clone(),
            url: self.url.clone(),
            status: self.status,
            r#type: self.kind.into(),
            error: self.error.clone(),
            bytes: Some(self.bytes).filter(|&it| it > 0),
            ms: (self.is_finished || self.status.is_some()).then_some(self.timing.total.round() as u64),
            routed: self.is_routed.then_some(true),
        }
    }

    fn weight(&self) -> usize {
        let texts = self.url.len() + self.request_body.as_ref().map_or(0, String::len) + self.message_bytes;
        size_of::<Self>() + texts + self.request_headers.bytes() + self.response_headers.bytes()
    }
}

/// What the browser has told of a request before it told of the request itself.
#[derive(Default)]
pub struct EarlyFacts {
    pub sent_headers: Option<HeaderLines>,
    pub response_headers: HeaderLines,
    pub is_routed: bool,
}

#[derive(Default)]
pub struct RequestLog {
    entries: VecDeque<Entry>,
    forgotten: u64,
    bytes: usize,
    /// The latest request with each of the browser's ids.
    ids: HashMap<String, u64>,
    early: HashMap<String, EarlyFacts>,
    /// The first request of each tab's present page.
    page_starts: HashMap<u64, u64>,
    /// The failures since the last action's reply, and how many more there were.
    failures: (Vec<u64>, usize),
}

impl RequestLog {
    pub fn add(&mut self, mut entry: Entry) {
        let EarlyFacts { sent_headers, response_headers, is_routed } =
            self.early.remove(&entry.key).unwrap_or_default();
        entry.has_sent_headers = sent_headers.is_some();
        entry.request_headers = sent_headers.unwrap_or(entry.request_headers);
        entry.id = self.forgotten + self.entries.len() as u64 + 1;
        (entry.response_headers, entry.is_routed) = (response_headers, is_routed);
        self.ids.insert(entry.key.clone(), entry.id);
        self.bytes += entry.weight();
        self.entries.push_back(entry);
        self.forget_oldest();
    }

    fn forget_oldest(&mut self) {
        while let Some(old) = self.entries.pop_front_if(|_| self.bytes > MOST_BYTES) {
            if self.ids.get(&old.key) == Some(&old.id) {
                self.ids.remove(&old.key);
            }
            (self.bytes, self.forgotten) = (self.bytes - old.weight(), old.id);
        }
    }

    pub fn get(&self, id: u64) -> Option<&Entry> {
        self.entries.get(usize::try_from(id.checked_sub(self.forgotten + 1)?).ok()?)
    }

    pub fn latest(&self, key: &str) -> Option<&Entry> {
        self.get(*self.ids.get(key)?)
    }

    /// Returns the redirect that led to the latest request with this key.
    pub fn redirect_before(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().rev().filter(|it| it.key == key).find(|it| it.is_redirect)
    }

    /// Changes a request. Returns it if it has failed by that, and the failure is one to tell.
    pub fn update(&mut self, id: u64, change: impl FnOnce(&mut Entry)) -> Option<&Entry> {
        let entry = self.entries.get_mut(usize::try_from(id.checked_sub(self.forgotten + 1)?).ok()?)?;
        let (weight, had_failed) = (entry.weight(), entry.has_failed());
        change(entry);
        self.bytes = self.bytes + entry.weight() - weight;
        let is_news = entry.is_worth_telling() && !had_failed;
        self.forget_oldest();
        is_news.then_some(())?;
        let sameness = |id: u64| self.get(id).map(|it| (&it.method, &it.url, it.outcome()));
        if self.failures.0.iter().all(|&told| sameness(told) != sameness(id)) {
            if self.failures.0.len() < MOST_FAILURES_TOLD {
                self.failures.0.push(id)
            } else {
                self.failures.1 += 1
            }
        }
        self.get(id)
    }

    pub fn early_facts(&mut self, key: &str) -> &mut EarlyFacts {
        if self.early.len() >= MOST_EARLY_FACTS {
            self.early.clear();
        }
        self.early.entry(key.into()).or_default()
    }

    pub fn note_routed(&mut self, key: &str) {
        match self.latest(key).filter(|it| !it.is_finished).map(|it| it.id) {
            Some(id) => _ = self.update(id, |entry| entry.is_routed = true),
            None => self.early_facts(key).is_routed = true,
        }
    }

    /// `key` is that of the request for the new document.
    pub fn begin_page(&mut self, tab: u64, key: &str) {
        let first =
            self.ids.contains_key(key).then(|| self.entries.iter().find(|it| it.key == key)).flatten();
        self.page_starts
            .insert(tab, first.map_or(self.forgotten + self.entries.len() as u64 + 1, |it| it.id));
    }

    /// Returns the requests of a tab's present page, or with `None` all, and whether older ones were forgotten.
    pub fn of_page(&self, tab: Option<u64>) -> (impl DoubleEndedIterator<Item = &Entry>, bool) {
        let start = tab.and_then(|tab| self.page_starts.get(&tab)).copied().unwrap_or(1);
        let is_its = move |it: &&Entry| it.id >= start && it.tab.zip(tab).is_none_or(|(own, tab)| own == tab);
        (self.entries.iter().filter(is_its), self.forgotten >= start)
    }

    pub fn was_forgotten(&self, id: u64) -> bool {
        (1..=self.forgotten).contains(&id)
    }

    /// Returns the failures that have not been told, and how many more there were.
    pub fn take_failures(&mut self) -> (Vec<Entry>, usize) {
        let (ids, more) = std::mem::take(&mut self.failures);
        (ids.into_iter().filter_map(|id| self.get(id).cloned()).collect(), more)
    }
}
