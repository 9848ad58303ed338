//! Keeps the console's messages, and collects its errors for the next action's reply.

use std::collections::VecDeque;

use foveal_core::surface::ConsoleLevel;
use foveal_core::text::shortened;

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

    /// Returns the errors since the last call.
    pub fn take_errors(&mut self) -> Vec<String> {
        self.console.take()
    }
}
