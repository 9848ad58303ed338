//! Answers `network`, and describes the failed requests in an action's reply.

use std::sync::Mutex;
use std::time::Duration;

use foveal_core::error::{Code, Error, Result};
use foveal_core::invisible::without_invisible;
use foveal_core::listing::{Omitted, count_within};
use foveal_core::lock;
use foveal_core::text::{one_line, shortened, truncated};
use foveal_protocol::command::Network;
use foveal_protocol::reply::Reply;
use foveal_protocol::results::{NetworkResult, RequestDetails, ResponseDetails, SocketMessage};
use futures_util::future::join_all;
use serde::Serialize;
use tokio::time::timeout;

use super::log::Entry;
use super::{Masking, har};
use crate::Browser;
use crate::page::tabs::Tabs;

/// Room for the reply's own words.
const CLOSING_WORDS: usize = 400;
const LONGEST_LISTED_URL: usize = 200;
const START_OF_A_BODY: usize = 160;
/// A page that a dialog or a script blocks may not give a body.
const LONGEST_FOR_A_BODY: Duration = Duration::from_secs(2);
const LONGEST_IN_AN_ACTION: Duration = Duration::from_millis(200);
const FORGOTTEN: &str = "older requests have been forgotten, to save memory";

fn json_size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |it| it.len()) + 1
}

impl Browser {
    /// `budget` is in bytes.
    pub async fn network(&self, network: &Network, masking: Masking<'_>, budget: usize) -> Result<Reply> {
        let budget = if network.all { usize::MAX } else { budget.saturating_sub(CLOSING_WORDS) };
        if let Some(id) = network.id {
            return self.describe_request(id, masking, budget).await;
        }
        let (ids, note) = self.matching_requests(network)?;
        let shared = self.tabs.shared();
        let own_headers = shared.settings.interception.header_names();
        let summary = |entry: &Entry| {
            let mut summary = entry.summary();
            let url = masking.for_request(entry, &own_headers).text(&summary.url);
            summary.url = if network.all { url } else { shortened(&url, LONGEST_LISTED_URL).into() };
            summary.error = summary.error.map(|error| self.tabs.cause_of(entry, error));
            summary
        };
        let newest_first = || ids.iter().rev().filter_map(|&id| shared.request_log.get(id)).map(summary);
        let count =
            if network.all { ids.len() } else { count_within(newest_first(), budget, |it| json_size(&it)) };
        let mut requests = Vec::from_iter(newest_first().take(count));
        requests.reverse();
        // A page may send a password's first letters, one more in each request.
        let mut urls = Vec::from_iter(requests.iter().map(|it| it.url.clone()));
        lock(masking.passwords).mask_log(&mut urls);
        requests.iter_mut().zip(urls).for_each(|(request, url)| request.url = url);
        let hint = "earlier requests; use --url, --type, --failed or --all".into();
        let omitted = Some(Omitted { count: ids.len() - requests.len(), hint }).filter(|it| it.count > 0);
        let result = NetworkResult {
            count: Some(ids.len()),
            requests: Some(requests),
            omitted,
            ..NetworkResult::default()
        };
        Ok(Reply { note, ..Reply::with(result) })
    }

    /// Returns a HAR file of the requests, and the reply that goes with it.
    pub async fn har(&self, network: &Network, masking: Masking<'_>) -> Result<(Vec<u8>, Reply)> {
        let (ids, note) = self.matching_requests(network)?;
        let (file, without_a_body) = har::write(&self.tabs, &ids, masking).await;
        let result =
            NetworkResult { count: Some(ids.len()), path: network.har.clone(), ..NetworkResult::default() };
        let mut reply = Reply { note, ..Reply::with(result) };
        if without_a_body > 0 {
            reply.add_note(format!(
                "it lacks the bodies of {without_a_body} response(s), which were too large to keep"
            ));
        }
        Ok((file, reply))
    }

    fn matching_requests(&self, network: &Network) -> Result<(Vec<u64>, Option<String>)> {
        let (pattern, tab) = (network.pattern()?, self.tab()?.id);
        let fits = |it: &&Entry| {
            (!network.failed || it.has_failed())
                && network.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(&it.method))
                && (network.types.is_empty() || network.types.iter().any(|kind| kind == it.kind))
                && pattern.as_ref().is_none_or(|pattern| pattern.matches(&it.url))
        };
        let log = &self.tabs.shared().request_log;
        let (entries, has_forgotten) = log.of_page((!network.all).then_some(tab));
        let is_the_browsers =
            |it: &&Entry| it.kind == "other" && it.url.ends_with("/favicon.ico") && !network.all;
        let ids = entries.filter(|it| !is_the_browsers(it)).filter(fits).map(|it| it.id).collect();
        Ok((ids, has_forgotten.then(|| FORGOTTEN.into())))
    }

    async fn describe_request(&self, id: u64, masking: Masking<'_>, budget: usize) -> Result<Reply> {
        let entry = self.tabs.request(id)?;
        let own_headers = self.tabs.shared().settings.interception.header_names();
        let mask = masking.for_request(&entry, &own_headers);
        let (sent, received) = tokio::join!(self.tabs.request_body(&entry), self.tabs.response_body(&entry));
        let received = received.map(String::from_utf8);
        let as_shown = |text: &str| mask.text(&without_invisible(text));
        let messages =
            entry.messages.iter().map(|it| SocketMessage { data: as_shown(&it.data), ..it.clone() });
        let whole = NetworkResult {
            request: Some(RequestDetails {
                id,
                method: entry.method.clone(),
                url: mask.text(&entry.url),
                r#type: entry.kind.into(),
                headers: mask.headers(&entry.request_headers),
                body: sent.as_deref().map(as_shown),
            }),
            response: Some(ResponseDetails {
                status: entry.status,
                error: entry.error.clone().map(|error| self.tabs.cause_of(&entry, error)),
                routed: entry.is_routed.then_some(true),
                bytes: entry.bytes,
                headers: mask.headers(&entry.response_headers),
                body: received.as_ref().and_then(|it| it.as_deref().ok()).map(as_shown),
            }),
            timing: Some(entry.timing),
            messages: matches!(entry.kind, "websocket" | "eventsource").then(|| messages.collect()),
            ..NetworkResult::default()
        };
        let mut reply = Reply::done();
        match received {
            Some(Err(_)) => reply.add_note("the response's body is no text; a HAR file has it"),
            None if entry.bytes > 0 && whole.messages.is_none() => {
                reply.add_note("the response's body was not kept: it is too large, or too old")
            }
            _ if entry.status.is_none() && !entry.is_finished => reply.add_note("no response has come yet"),
            _ => {}
        }
        if entry.messages_dropped > 0 {
            reply.add_note(format!("{} older messages have been forgotten", entry.messages_dropped));
        }
        let rooms = std::iter::successors(Some(budget), |room| Some(room / 5 * 4).filter(|&it| it > 0));
        let result = rooms
            .map(|room| cut_to(&whole, room))
            .find(|it| json_size(it) <= budget)
            .unwrap_or_else(|| cut_to(&whole, 0));
        if result != whole {
            reply.add_note("some of it is cut; --all gives everything");
        }
        Ok(Reply { result: result.into(), ..reply })
    }
}

/// Gives each body and the list of messages this many bytes, and each header a part of that.
fn cut_to(whole: &NetworkResult, room: usize) -> NetworkResult {
    let mut result = whole.clone();
    let cut = |text: &mut String, room: usize| *text = shortened(text, room.max(40)).into();
    result.request.iter_mut().for_each(|it| cut(&mut it.url, room / 4));
    let requests = result.request.iter_mut().map(|it| (&mut it.headers, &mut it.body));
    for (headers, body) in
        requests.chain(result.response.iter_mut().map(|it| (&mut it.headers, &mut it.body)))
    {
        body.iter_mut().for_each(|it| cut(it, room));
        headers.values_mut().for_each(|it| cut(it, room / 8));
        while headers.len() > (room / 20).max(4) {
            headers.pop_last();
        }
    }
    if let Some(messages) = &mut result.messages {
        messages.iter_mut().for_each(|it| cut(&mut it.data, room / 8));
        let kept = count_within(messages.iter().rev(), room, json_size);
        messages.drain(..messages.len() - kept);
    }
    result
}

impl Tabs {
    pub(super) fn request(&self, id: u64) -> Result<Entry> {
        let log = &self.shared().request_log;
        log.get(id).cloned().ok_or_else(|| {
            let why =
                if log.was_forgotten(id) { FORGOTTEN } else { "`network` lists the requests with their ids" };
            Error::new(Code::NotFound, format!("there is no request {id}")).hint(why)
        })
    }

    pub(super) async fn request_body(&self, entry: &Entry) -> Option<String> {
        if entry.request_body.is_some() || !entry.has_request_body {
            return entry.request_body.clone();
        }
        timeout(LONGEST_FOR_A_BODY, self.connection.session(&entry.session).request_body(&entry.key))
            .await
            .ok()?
    }

    pub(super) async fn response_body(&self, entry: &Entry) -> Option<Vec<u8>> {
        (entry.status.is_some() && !entry.is_redirect && entry.kind != "websocket").then_some(())?;
        let body =
            timeout(LONGEST_FOR_A_BODY, self.connection.session(&entry.session).response_body(&entry.key));
        // Of a body that was too large, the browser may give a part.
        body.await.ok()?.filter(|it| !it.is_empty() || entry.bytes == 0)
    }

    /// A domain that is not on the list only seems not to exist.
    pub fn cause_of(&self, entry: &Entry, cause: String) -> String {
        if entry.status.is_some() || entry.is_routed || self.domains.allows(&entry.url) {
            cause
        } else {
            "blocked by --allow-domain".into()
        }
    }

    pub fn failure_line(&self, entry: &Entry) -> String {
        let url = Masking { passwords: &Mutex::default(), hides_credentials: true }
            .for_request(entry, &[])
            .text(&entry.url);
        format!(
            "{} {}: {} (request {})",
            entry.method,
            shortened(&url, LONGEST_LISTED_URL),
            self.cause_of(entry, entry.outcome()),
            entry.id
        )
    }

    /// Returns a line for each failure since the last call. The session masks its passwords in them later.
    pub async fn failed_requests(&self) -> Vec<String> {
        let (failures, more) = self.shared().request_log.take_failures();
        let own_headers = self.shared().settings.interception.header_names();
        let line = async |entry: &Entry| {
            // The page itself shows a document's body.
            let has_a_body = entry.kind != "document" && entry.error.is_none();
            let body = if has_a_body {
                timeout(LONGEST_IN_AN_ACTION, self.response_body(entry)).await.ok().flatten()
            } else {
                None
            };
            let body = body.and_then(|it| String::from_utf8(it).ok()).unwrap_or_default();
            let masking = Masking { passwords: &Mutex::default(), hides_credentials: true };
            match start_of(&masking.for_request(entry, &own_headers).text(&truncated(&body, 20_000))) {
                start if start.is_empty() => self.failure_line(entry),
                start => format!("{}: {start}", self.failure_line(entry)),
            }
        };
        let mut lines = join_all(failures.iter().map(line)).await;
        lines.extend((more > 0).then(|| format!("… and {more} more")));
        lines
    }
}

/// Returns the start of a body, or the title of an HTML page. It ends between words, since half a password would not be masked.
fn start_of(body: &str) -> String {
    let title = || Some(body.split_once("<title>")?.1.split_once("</title>")?.0);
    let text = one_line(&without_invisible(
        body.trim_start().starts_with('<').then(title).flatten().unwrap_or(body),
    ));
    match truncated(&text, START_OF_A_BODY) {
        start if start.len() == text.len() => text,
        start => format!("{}…", start.trim_end_matches(|c| !" \"".contains(c))),
    }
}
