//! The top of a run's report, and a persona's report over several runs.

use foveal_core::text::shortened;
use maud::{Markup, html};

use super::layout::ReportLayout;
use super::page::fold;
use super::words::{self, Tone};
use crate::record::{Blocker, Outcome, Persona, REPORT_FILE, Run, Usage};

const LONGEST_HEADING: usize = 240;
const LONGEST_TEXT: usize = 40_000;
const LONGEST_REMARK: usize = 1000;
const MOST_BLOCKERS: usize = 100;

pub fn of_run(run: &Run, layout: &ReportLayout) -> Markup {
    let (outcome, heading) = (&run.outcome, shortened(&run.goal, LONGEST_HEADING));
    html! {
        header.stack {
            p.muted { (byline(command_of(run), run)) }
            h1.said { (heading) }
            @if heading != run.goal { (fold("The whole goal", &run.goal, LONGEST_TEXT)) }
            @if let Some(persona) = &run.persona {
                p { "As " strong { bdi { (persona.name) } } @if !persona.background.is_empty() { ": " (persona.background) } }
                (jobs(persona))
            }
        }
        section.outcome.card.stack aria-label="Outcome" {
            (verdict(outcome))
            dl.figures { (figures(outcome.turns.into(), outcome.usage, outcome.seconds)) }
        }
        (fold("Instructions to the model", &run.instructions, LONGEST_TEXT))
        @if !outcome.stuck.is_empty() {
            h2 { "Where they got stuck" }
            (blockers(&outcome.stuck, ""))
        }
        h2 { "Turns" }
        @if layout.count == 0 { p.card.muted { "The run ended before its first turn." } }
        @if layout.index.len() > 3 { (index(layout)) }
        @if layout.largest.is_some() && !layout.is_exact() {
            p.muted {
                "To keep this file small, its pictures are reduced"
                @if layout.is_sampled() { ", and only some turns have one" }
                ". The files beside it are exactly what the model saw."
            }
        }
    }
}

pub fn of_persona(persona: &Persona, goals: &[(String, Run)]) -> Markup {
    let outcomes = || goals.iter().map(|it| &it.1.outcome);
    let reached = outcomes().filter(|it| it.status.reached_the_goal());
    let mut usage = Usage::default();
    outcomes().for_each(|it| usage.add(it.usage));
    html! {
        header.stack {
            @if let Some((_, first)) = goals.first() { p.muted { (byline("foveal persona", first)) } }
            h1.said { (persona.name) }
            @if !persona.background.is_empty() { p.said { (persona.background.trim()) } }
            (jobs(persona))
        }
        dl.card.figures {
            (figure("Goals reached", &format!("{} of {}", reached.count(), goals.len())))
            (figure("Times stuck", &outcomes().map(|it| it.stuck.len()).sum::<usize>().to_string()))
            (figures(outcomes().map(|it| u64::from(it.turns)).sum(), usage, outcomes().map(|it| it.seconds).sum()))
        }
        h2 { "Goals" }
        @if goals.is_empty() { p.card.muted { "No goal was tried." } }
        @for (subfolder, run) in goals {
            @let report = report_in(subfolder);
            article.card.stack {
                h3 { a.said href=(report) { (shortened(&run.goal, LONGEST_HEADING)) } }
                (verdict(&run.outcome))
                @if !run.outcome.stuck.is_empty() { (blockers(&run.outcome.stuck, &report)) }
                p.muted { (words::counted(run.outcome.turns.into(), "turn")) " · " (words::duration(run.outcome.seconds * 1000.0)) }
            }
        }
    }
}

/// Returns the relative URL of a goal's report, with the folder's name escaped.
fn report_in(subfolder: &str) -> String {
    let encoded =
        subfolder.bytes().map(|byte| match byte.is_ascii_alphanumeric() || b"-_./".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        });
    format!("./{}/{REPORT_FILE}", encoded.collect::<String>())
}

fn command_of(run: &Run) -> &'static str {
    match run {
        Run { upstream: Some(_), .. } => "foveal proxy",
        Run { session: Some(_), .. } => "foveal record",
        _ => "foveal run",
    }
}

fn byline(kind: &str, run: &Run) -> String {
    let mode = if run.upstream.is_some() || run.session.is_some() {
        String::new()
    } else {
        format!("{:?} mode", run.mode).to_lowercase()
    };
    let parts = [kind, &words::moment(&run.started), &run.model, &mode];
    parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" · ")
}

fn jobs(persona: &Persona) -> Markup {
    html! {
        @if !persona.jobs_to_be_done.is_empty() {
            ul aria-label="Jobs to be done" { @for job in &persona.jobs_to_be_done { li { (job) } } }
        }
    }
}

fn verdict(outcome: &Outcome) -> Markup {
    let verdict = words::status_label(outcome.status);
    html! {
        p.row { span.badge.(verdict.tone.class()) { (verdict.label) } span.muted { (verdict.meaning) } }
        @if let Some(answer) = outcome.answer.as_deref().filter(|it| !it.trim().is_empty()) {
            p.answer.said { (shortened(answer.trim(), LONGEST_TEXT)) }
        }
        @if let Some(error) = &outcome.error {
            div {
                p.said { (shortened(&error.message, LONGEST_TEXT)) }
                p.muted { (shortened(&error.hint, LONGEST_REMARK)) }
            }
        }
    }
}

fn figures(turns: u64, usage: Usage, seconds: f64) -> Markup {
    html! {
        (figure("Turns", &words::grouped(turns)))
        (figure("Time", &words::duration(seconds * 1000.0)))
        @if usage.total() > 0 {
            (figure("Tokens in", &words::tokens(usage.input, usage)))
            (figure("Tokens out", &words::tokens(usage.output, usage)))
        }
    }
}

fn figure(label: &str, value: &str) -> Markup {
    html! { div { dt { (label) } dd { (value) } } }
}

fn blockers(blockers: &[Blocker], report: &str) -> Markup {
    html! {
        ol.blockers.stack {
            @for blocker in blockers.iter().take(MOST_BLOCKERS) {
                li.callout.warn {
                    p.row {
                        a href={ (report) "#turn-" (blocker.turn) } { "Turn " (blocker.turn) }
                        @if let Some(at) = &blocker.at { bdi.muted { (shortened(at, LONGEST_HEADING)) } }
                    }
                    p.said { (shortened(&blocker.why, LONGEST_REMARK)) }
                    @if let Some(thought) = &blocker.thought { p.muted.said { q { (shortened(thought, LONGEST_REMARK)) } } }
                }
            }
            @if blockers.len() > MOST_BLOCKERS { li.muted { "And " (blockers.len() - MOST_BLOCKERS) " more, shown in their turns." } }
        }
    }
}

fn index(layout: &ReportLayout) -> Markup {
    html! {
        nav.index aria-label="Turns" {
            @for (turn, tone) in &layout.index {
                @let trouble = match tone { Tone::Bad => Some("an error"), Tone::Warn => Some("a notice"), _ => None };
                a.(tone.class()) href={ "#turn-" (turn) } title=[trouble.map(|it| format!("Turn {turn} has {it}"))] {
                    (turn) @if trouble.is_some() { "!" }
                }
            }
        }
    }
}
