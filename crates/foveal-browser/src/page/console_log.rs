//! Keeps the console's messages, and collects errors and failed requests for the next action's reply.

use std::collections::VecDeque;

use foveal_core::domains::Domains;
use foveal_core::surface::ConsoleLevel;
use foveal_core::text::shortened;

use super::network::FailedRequest;

const MOST_LINES: usize = 5;
const MESSAGES_KEPT: usize = 200;
const LONGEST_MESSAGE: usize = 2000;
const LONGEST_LINE: usize = 300;

#[derive(Default)]
struct Lines {
    kept: Vec<String>,
    more: usize,
}

impl Lines {
    fn add(&mut self, line: &str) {
        let line = shortened(line, LONGEST_LINE).into_owned();
        if self.kept.contains(&line) {
            return;
        }
        if self.kept.len() < MOST_LINES { self.kept.push(line) } else { self.more += 1 }
    }

    fn take(&mut self) -> Vec<String> {
        let Self { mut kept, more } = std::mem::take(self);
        kept.extend((more > 0).then(|| format!("… and {more} more")));
        kept
    }
}

#[derive(Default)]
pub struct ConsoleLog {
    console: Lines,
    requests: Lines,
    log: VecDeque<Message>,
}

struct Message {
    level: ConsoleLevel,
    line: String,
    is_listed: bool,
}

impl ConsoleLog {
    pub fn add_message(&mut self, level: &str, line: &str) {
        if matches!(level, "error" | "assert") {
            self.console.add(line);
        }
        self.note(level, line);
    }

    fn note(&mut self, level: &str, line: &str) {
        if self.log.len() == MESSAGES_KEPT {
            self.log.pop_front();
        }
        let line = format!("{level}: {}", shortened(line, LONGEST_MESSAGE));
        let level = match level {
            "error" | "assert" | "request" => ConsoleLevel::Error,
            "warning" => ConsoleLevel::Warning,
            "debug" | "trace" => ConsoleLevel::Debug,
            _ => ConsoleLevel::Info,
        };
        self.log.push_back(Message { level, line, is_listed: false });
    }

    /// Returns the messages of this level or above: `all` of them, or those that have not been listed before.
    pub fn list(&mut self, least: ConsoleLevel, all: bool) -> Vec<String> {
        let wanted = self.log.iter_mut().filter(|it| it.level >= least);
        wanted
            .filter_map(|it| (all || !std::mem::replace(&mut it.is_listed, true)).then(|| it.line.clone()))
            .collect()
    }

    pub fn request_failed(&mut self, FailedRequest { method, url, cause }: FailedRequest, domains: &Domains) {
        let cause = if domains.allows(&url) { &cause } else { "blocked by --allow-domain" };
        // The browser asks for this by itself, on every site.
        if !url.ends_with("/favicon.ico") {
            let line = format!("{method} {}: {cause}", shortened(&url, 200));
            self.requests.add(&line);
            self.note("request", &line);
        }
    }

    /// Returns and clears the console errors and the failed requests.
    pub fn take(&mut self) -> (Vec<String>, Vec<String>) {
        (self.console.take(), self.requests.take())
    }
}
