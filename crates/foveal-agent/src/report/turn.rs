//! One turn of a report: what the model saw, thought and did.

use foveal_core::error::Code;
use foveal_core::text::shortened;
use maud::{Markup, PreEscaped, html};

use super::actions::{self, ActionSummary};
use super::layout::{Loaded, ReportLayout};
use super::page::fold;
use super::words::{self, Tone};
use crate::record::{Run, TURNS_FILE, Turn, picture_file};

const LONGEST_PLACE: usize = 90;
const TAKEN_OVER: &str = "Before this turn, the user gave input of their own, which is not recorded.";
const MOST_NOTICES: usize = 8;

pub fn card(turn: &Turn, run: &Run, picture: Option<&Loaded>, layout: &ReportLayout) -> Markup {
    let limit = layout.text_limit();
    let thought = turn.thought.as_deref().map(str::trim).filter(|it| !it.is_empty());
    let blockers = run.outcome.stuck.iter().filter(|it| it.turn == turn.turn);
    let figure = picture.and_then(|it| figure(turn, it));
    html! {
        article.turn.card id={ "turn-" (turn.turn) } {
            header.row {
                h3 { "Turn " (turn.turn) }
                @if turn.replayed { span.badge.plain { "Replayed" } }
                @if let (Tone::Warn, Some(word)) = actions::verdict_of(turn) { span.badge.warn { (word) } }
                @if let Some(at) = &turn.at { bdi.muted { (shortened(at, LONGEST_PLACE)) } }
                span.muted.cost { (cost(turn)) }
            }
            @if let Some(figure) = &figure { (figure) }
            div.stack {
                @if turn.taken_over { (callout(Tone::Warn, "Take-over:", TAKEN_OVER, limit)) }
                @for hint in turn.hints.iter().take(MOST_NOTICES) { (callout(Tone::Plain, "The user's hint:", hint, limit)) }
                @if let Some(thought) = thought { p.said { (shortened(thought, limit)) } }
                @for blocker in blockers { (callout(Tone::Warn, "Stuck here:", &blocker.why, limit)) }
                @if !turn.actions.is_empty() {
                    ol.actions.stack { @for summary in actions::of(turn) { (action(&summary)) } }
                } @else if turn.error.is_none() {
                    p.muted { "No action: the model only watched." }
                }
                @if let Some(error) = &turn.error {
                    @let label = if turn.actions.is_empty() { "No action:" } else { "Broke off:" };
                    (callout(if error.code == Code::Stopped { Tone::Warn } else { Tone::Bad }, label, &error.message, limit))
                }
                @for notice in turn.notices.iter().take(MOST_NOTICES) { (callout(Tone::Warn, "Notice:", notice, limit)) }
                @if figure.is_none() && turn.picture.is_some() {
                    @let file = picture_file(turn.turn);
                    p.muted {
                        @if layout.is_sampled() { "The picture is in " a href=(file) { (file) } "." }
                        @else { "The picture, " (file) ", is missing or damaged." }
                    }
                }
            }
            footer.row {
                (fold("Instructions", turn.instructions.as_deref().unwrap_or_default(), limit))
                (fold("Story", &turn.story, limit))
                (fold("Prompt", &turn.prompt, limit))
                (fold("Thinking", turn.thinking.as_deref().unwrap_or_default(), limit))
                (fold("Reply", &turn.reply, limit))
                (fold("Timings", &timings(turn), limit))
            }
        }
    }
}

pub fn gap(count: usize) -> Markup {
    html! { p.callout.plain { (words::counted(count as u64, "turn")) " left out here. " (TURNS_FILE) " has them all." } }
}

fn callout(tone: Tone, label: &str, text: &str, limit: usize) -> Markup {
    html! { p.callout.(tone.class()) { strong { (label) } " " bdi.said { (shortened(text, limit)) } } }
}

fn figure(turn: &Turn, picture: &Loaded) -> Option<Markup> {
    // Base64 has nothing to escape, and is most of the report.
    let uri = PreEscaped(picture.uri()?);
    let (width, height) = (picture.pixels.width(), picture.pixels.height());
    Some(html! {
        figure {
            div.frame { img src=(uri) width=(width) height=(height) alt={ "What the model saw in turn " (turn.turn) }; }
            figcaption.row.muted {
                @if let Some(shown) = &turn.picture {
                    span { (if shown.focused { "Focused view, " } else { "" }) (shown.width) " × " (shown.height) }
                }
                label { input type="checkbox"; "Enlarge" }
            }
        }
    })
}

fn action(summary: &ActionSummary) -> Markup {
    let sign = match summary.tone {
        Tone::Good => "✓",
        Tone::Bad => "✕",
        Tone::Warn | Tone::Plain => "–",
    };
    html! {
        li.(summary.tone.class()) {
            span.sign role="img" aria-label=(summary.verdict) { (sign) }
            p { code { (summary.name) } " " bdi { (summary.given) } }
            @for (at, line) in summary.lines.iter().enumerate() {
                p.(if summary.tone == Tone::Bad && at == 0 { "fault" } else { "muted" }) { (line) }
            }
        }
    }
}

fn cost(turn: &Turn) -> String {
    let time = words::duration(turn.timings.total_ms);
    let [input, output] = [turn.usage.input, turn.usage.output].map(|it| words::tokens(it, turn.usage));
    if turn.usage.total() == 0 { time } else { format!("{input} tokens in, {output} out · {time}") }
}

fn timings(turn: &Turn) -> String {
    let times = turn.timings;
    [
        ("Looking", times.observe_ms),
        ("Model", times.model_ms),
        ("Acting", times.act_ms),
        ("In all", times.total_ms),
    ]
    .map(|(label, ms)| format!("{label:9}{}", words::duration(ms)))
    .join("\n")
}
