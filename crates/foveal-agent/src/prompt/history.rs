//! The earlier turns of `sight` and `tree` mode: the last few as they were said, and a line for each before them.

use std::collections::VecDeque;

use foveal_core::render::{self, Format};
use foveal_core::text::{one_line, shortened};

use super::tokens::estimate;
use super::{MESSAGE_TOKENS, paragraphs};
use crate::record::{Turn, outcome_line};

const TURNS_IN_FULL: usize = 5;
/// Turns are summed up in batches, so that most requests begin as the one before did, which a server has in its cache.
const MOST_IN_FULL: usize = 15;
const TURNS_KEPT: usize = 30;
const LONGEST_REPLY: usize = 2000;
const LONGEST_LINE: usize = 400;

struct Entry {
    reply: String,
    /// A short account of the turn's results.
    outcome: String,
    line: String,
}

/// The earlier turns, the latest first.
#[derive(Default)]
pub struct History {
    entries: VecDeque<Entry>,
    in_full: usize,
}

impl History {
    pub fn add(&mut self, turn: &Turn) {
        let outcome = match &turn.error {
            Some(error) => format!("No action: {}", error.message),
            None if turn.results.is_empty() => "No action.".into(),
            None => (1..)
                .zip(&turn.results)
                .map(|(number, it)| format!("{number}. {}\n", outcome_line(it)))
                .collect(),
        };
        let steps = turn.actions.iter().zip(&turn.results).map(|(action, result)| {
            let status = if result["ok"] == true { "ok" } else { "failed" };
            format!("{} {status}", render::inline(action, Format::Yaml))
        });
        let thought = one_line(&shortened(turn.thought.as_deref().unwrap_or_default(), LONGEST_LINE / 2));
        let steps =
            if turn.results.is_empty() { outcome.clone() } else { steps.collect::<Vec<_>>().join("; ") };
        let line = one_line(&format!("{}. {thought} {steps}", turn.turn));
        // Some services refuse an empty message.
        let reply = Some(turn.reply.trim()).filter(|it| !it.is_empty()).unwrap_or("(no reply)");
        self.in_full += 1;
        if self.in_full > MOST_IN_FULL {
            self.in_full = TURNS_IN_FULL;
            self.entries.truncate(TURNS_KEPT - 1);
        }
        self.entries.push_front(Entry {
            reply: shortened(reply, LONGEST_REPLY).into(),
            outcome,
            line: format!("{}\n", shortened(line.trim_end(), LONGEST_LINE)),
        });
    }

    pub fn last_outcome(&self) -> &str {
        self.entries.front().map_or("", |it| &it.outcome)
    }

    pub fn digest(&self) -> String {
        self.entries.iter().rev().map(|entry| entry.line.as_str()).collect()
    }

    /// Returns the tokens that the last turn alone would take.
    pub fn least(&self) -> u64 {
        self.entries.front().map_or(0, |entry| estimate(&entry.reply) + 2 * MESSAGE_TOKENS)
    }

    /// Returns the messages from the goal to `latest`, with true for the user's, and the tokens spent on history.
    pub fn messages(&self, goal: &str, latest: &str, room: u64) -> (Vec<(bool, String)>, u64) {
        let mut left = room;
        let mut spend = |tokens: u64| left.checked_sub(tokens).map(|rest| left = rest).is_some();
        let in_full = self.entries.iter().take(self.in_full).enumerate().take_while(|(age, entry)| {
            let outcome = if *age == 0 { 0 } else { estimate(&entry.outcome) };
            spend(estimate(&entry.reply) + 2 * MESSAGE_TOKENS + outcome)
        });
        let in_full = in_full.count();
        let older = self.entries.iter().skip(in_full).map(|it| it.line.as_str());
        let lines: Vec<&str> = older.take_while(|line| spend(estimate(line))).collect();
        let earlier: String = lines.into_iter().rev().collect();
        let earlier = if earlier.is_empty() { earlier } else { format!("Your earlier turns:\n{earlier}") };
        let mut messages =
            vec![(true, paragraphs(&[goal, &earlier, if in_full == 0 { latest } else { "" }]))];
        for (age, entry) in self.entries.iter().take(in_full).enumerate().rev() {
            messages.push((false, entry.reply.clone()));
            messages.push((true, if age == 0 { latest.into() } else { entry.outcome.clone() }));
        }
        (messages, room - left)
    }
}
