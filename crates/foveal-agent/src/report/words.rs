//! Formats statuses, numbers and times for a reader.

use crate::record::{Status, Usage};

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Good,
    Warn,
    Bad,
    Plain,
}

impl Tone {
    /// Returns the CSS class of this tone.
    pub fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Warn => "warn",
            Self::Bad => "bad",
            Self::Plain => "plain",
        }
    }
}

pub struct StatusLabel {
    pub label: &'static str,
    pub tone: Tone,
    pub meaning: &'static str,
}

pub fn status_label(status: Status) -> StatusLabel {
    let (label, tone, meaning) = match status {
        Status::Running => ("Unfinished", Tone::Plain, "The run is still going, or was killed."),
        Status::Done => ("Done", Tone::Good, "The model says that it reached the goal."),
        Status::GaveUp => ("Gave up", Tone::Bad, "The model found no way to the goal."),
        Status::MaxTurns => ("Out of turns", Tone::Bad, "The turns ran out before the goal was reached."),
        Status::TokenBudget => {
            ("Out of tokens", Tone::Bad, "The budget ran out before the goal was reached.")
        }
        Status::Stuck => ("Stuck", Tone::Bad, "The run went round in a loop that changed nothing."),
        Status::Stopped => ("Stopped", Tone::Plain, "The user stopped the run."),
        Status::Error => ("Error", Tone::Bad, "The run could not go on."),
        Status::Passed => ("Passed", Tone::Good, "Every replayed step had its recorded effect."),
        Status::Failed => ("Failed", Tone::Bad, "A replayed step did not have its recorded effect."),
        Status::Recorded => ("Recorded", Tone::Good, "These are the commands that the session was given."),
        Status::Healed => {
            ("Healed", Tone::Warn, "The replay failed, and a model took it from there to the goal.")
        }
    };
    StatusLabel { label, tone, meaning }
}

/// Formats a number with commas between the thousands.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub fn tokens(count: u64, usage: Usage) -> String {
    format!("{}{}", if usage.estimated { "≈ " } else { "" }, grouped(count))
}

pub fn duration(ms: f64) -> String {
    let seconds = (ms / 1000.0).round() as u64;
    match seconds {
        _ if ms < 999.5 => format!("{:.0} ms", ms.max(0.0)),
        ..60 => format!("{:.1} s", ms / 1000.0),
        60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        _ => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// Formats an RFC 3339 time in UTC, to the minute.
pub fn moment(started: &str) -> String {
    started.get(..16).map_or_else(|| started.into(), |it| it.replace('T', " ") + " UTC")
}
