//! `network` and `route`.

use std::path::PathBuf;

use foveal_core::error::{Error, Result, refuse_if};
use foveal_core::url_pattern::UrlPattern;
use serde::{Deserialize, Serialize};

use crate::permissions::Permission;

const LONGEST_DELAY_MS: u64 = 600_000;
/// The kinds of requests, as replies name them.
pub const REQUEST_TYPES: [&str; 10] = [
    "document",
    "fetch",
    "script",
    "stylesheet",
    "image",
    "font",
    "media",
    "websocket",
    "eventsource",
    "other",
];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Network {
    /// Give this request in full, with its headers, bodies, timing and messages
    pub id: Option<u64>,
    /// Only URLs that fit this pattern, in which * is anything
    #[arg(long, value_name = "GLOB")]
    pub url: Option<String>,
    /// Only requests that got no answer, or a status of 400 or more
    #[arg(long)]
    pub failed: bool,
    /// Only requests with this method
    #[arg(long)]
    pub method: Option<String>,
    /// Only requests of these kinds; fetch includes XMLHttpRequest
    #[arg(long = "type", id = "type", value_name = "KINDS", value_delimiter = ',', value_parser = REQUEST_TYPES)]
    #[serde(rename = "type")]
    pub types: Vec<String>,
    /// Include earlier pages and other tabs; with an id, give the whole bodies
    #[arg(long)]
    pub all: bool,
    /// Save the requests to this HAR file, instead of listing them
    #[arg(long, value_name = "FILE")]
    pub har: Option<PathBuf>,
}

impl Network {
    pub fn pattern(&self) -> Result<Option<UrlPattern>> {
        self.url.as_deref().map(UrlPattern::parse).transpose()
    }

    pub(super) fn validate(&self) -> Result<()> {
        let alone = Self { id: self.id, all: self.all, ..Self::default() };
        refuse_if(
            self.id.is_some() && *self != alone,
            "an id names one request",
            "leave out the filters and --har",
        )?;
        self.pattern().map(drop)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Route {
    /// The URLs to handle, in which * is anything; with none, the routes are listed
    #[arg(value_name = "GLOB")]
    pub url: Option<String>,
    /// Answer with this status, and do not ask the server [default with a body: 200]
    #[arg(long, value_name = "N")]
    pub status: Option<u32>,
    /// Answer with this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub body: Option<String>,
    /// Answer with this file
    #[arg(long, value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// A header of the response, as "Name: value"; by itself it changes the server's response; may be repeated
    #[arg(long, value_name = "HEADER")]
    pub header: Vec<String>,
    /// A header to send to the server; may be repeated
    #[arg(long, value_name = "HEADER")]
    pub request_header: Vec<String>,
    /// Hold each request for this many milliseconds first
    #[arg(long, value_name = "MS")]
    pub delay: Option<u64>,
    /// Fail the requests, as a broken connection would; with --har, fail those that it lacks
    #[arg(long)]
    pub abort: bool,
    /// Answer from this HAR file
    #[arg(long, value_name = "FILE")]
    pub har: Option<PathBuf>,
    /// Only requests with this method
    #[arg(long)]
    pub method: Option<String>,
    /// Only this many requests
    #[arg(long, value_name = "N")]
    pub times: Option<u32>,
    /// Remove all routes, or those with this pattern
    #[arg(long)]
    pub clear: bool,
}

impl Route {
    pub fn only_lists(&self) -> bool {
        *self == Self::default()
    }

    /// Whether it makes up a response.
    pub fn answers(&self) -> bool {
        self.status.is_some() || self.body.is_some() || self.file.is_some()
    }

    pub fn pattern(&self) -> Result<UrlPattern> {
        UrlPattern::parse(self.url.as_deref().unwrap_or("*"))
    }

    pub(crate) fn permissions(&self) -> Vec<(Permission, &'static str)> {
        let has_headers = self.header.len() + self.request_header.len() > 0;
        let all = [
            (has_headers, Permission::Network, "change the headers of requests or responses"),
            // Either can make a page run a script of the model's.
            (self.har.is_some(), Permission::Eval, "replay a HAR file"),
            (!self.header.is_empty() && self.answers(), Permission::Eval, "choose the headers of a response"),
        ];
        all.into_iter().filter_map(|(is_given, needed, what)| is_given.then_some((needed, what))).collect()
    }

    pub(super) fn validate(&self) -> Result<()> {
        self.pattern()?;
        parse_headers(&self.header)?;
        parse_headers(&self.request_header)?;
        if self.clear || self.only_lists() {
            let alone = Self { url: self.url.clone(), clear: self.clear, ..Self::default() };
            return refuse_if(
                *self != alone,
                "--clear takes only a pattern",
                "add the new route by another command",
            );
        }
        let (has_headers, is_local) =
            (!self.header.is_empty(), self.answers() || self.har.is_some() || self.abort);
        let faults = [
            (
                self.url.is_none() && self.har.is_none(),
                "the route has no pattern",
                "give one, such as \"*/api/items\"",
            ),
            (self.body.is_some() && self.file.is_some(), "there are two bodies", "give --body or --file"),
            (
                self.har.is_some() && (self.answers() || has_headers),
                "a HAR file has its own responses",
                "leave out --status, --body, --file and --header",
            ),
            (
                self.abort && (self.answers() || has_headers),
                "an aborted request has no response",
                "give --abort, or a response",
            ),
            (
                is_local && !self.request_header.is_empty(),
                "no server would get the --request-header",
                "give it in a route of its own",
            ),
            (
                self.status.is_some_and(|it| !(200..600).contains(&it)),
                "--status is out of range",
                "give 200 to 599",
            ),
            (
                self.delay.is_some_and(|it| it > LONGEST_DELAY_MS),
                "--delay is over ten minutes",
                "give milliseconds, such as 2000",
            ),
            (self.times == Some(0), "--times is 0", "give 1 or more, or leave it out"),
            (
                !is_local && !has_headers && self.request_header.is_empty() && self.delay.is_none(),
                "the route would do nothing",
                "give --status, --body, --file, --header, --request-header, --delay or --abort",
            ),
        ];
        faults.into_iter().try_for_each(|(is_wrong, message, hint)| refuse_if(is_wrong, message, hint))?;
        self.body.as_deref().map_or(Ok(()), super::act::check_length)
    }
}

/// Parses the values of a flag for headers. Errors leave the value out, since it is often a key.
pub fn parse_headers(headers: &[String]) -> Result<Vec<(String, String)>> {
    let parse = |header: &String| {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let parts = header.split_once(':').map(|(name, value)| (name.trim(), value.trim()));
        let parts = parts.filter(|(name, value)| is_name(name) && !value.contains(char::is_control));
        let hint = "write it as \"Name: value\", on one line";
        let (name, value) = parts.ok_or_else(|| Error::bad_input("a --header is malformed", hint))?;
        Ok((name.to_owned(), value.to_owned()))
    };
    headers.iter().map(parse).collect()
}
